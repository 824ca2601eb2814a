"""Puts a snapshot and the state of the browser around it into the record that the agent gets."""

from ....links import without_credentials
from ....state import Observation, Passage, Preview
from ....state import Tab as TabRecord
from ...secrets import Vault
from ..options import Options
from ..redaction import redact_all
from ..tabs.news import News
from ..tabs.tab import Tab
from ..tabs.tracker import Tabs
from .snapshot import Snapshot, clip
from .text import page_text


def observation_of(
    snapshot: Snapshot, tab: Tab, tabs: Tabs, news: News, downloads: list[str], known_downloads: int, options: Options
) -> Observation:
    redact = options.vault.redact
    listed = [
        TabRecord(
            index=index,
            url=redact(each.url),
            title=snapshot.title if each is tab else clip(redact(each.title), 300),
            active=each is tab,
        )
        for index, each in enumerate(tabs.open)
    ]
    dialog = redact(tab.dialog.message) if tab.dialog else None
    alerts = [redact(message) for message in news.alerts]
    notices = [*news.cautions, *(f"An alert said: {clip(message, 300)}" for message in alerts[-3:])]
    if tab.dialog and dialog is not None:
        notices.insert(0, f"A {tab.dialog.kind} dialog is open. Answer it with dialog(): {clip(dialog, 500)}")
    if len(listed) > 1:
        names = (
            f"{one.index}{' (this one)' * one.active} {clip(without_credentials(one.title or one.url), 50)}"
            for one in listed
        )
        notices.append(f"Tabs: {'; '.join(names)}")
    notices += [f"Downloaded: {path}" for path in downloads[known_downloads:]]
    head = clip("\n".join(notices), options.text_budget // 3) + "\n\n" if notices else ""
    said = [Passage(text=message) for message in [*alerts, dialog] if message]
    return Observation(
        url=snapshot.url,
        title=snapshot.title,
        passages=[*said, *snapshot.passages],
        elements=list(snapshot.elements.values()),
        text=clip(head + page_text(snapshot, options.text_budget - len(head)), options.text_budget),
        status=tab.status,
        dialog=dialog,
        downloads=list(downloads),
        tabs=listed,
        alerts=list(dict.fromkeys(snapshot.alerts)),
    )


def redacted_preview(preview: Preview, vault: Vault) -> Preview:
    return Preview.model_validate(redact_all(preview.model_dump(), vault)) if vault.names else preview
