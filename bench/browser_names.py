"""The names of controls on the five apps' pages, against those in Chromium's own accessibility tree."""

import argparse
import asyncio
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import SetupError
from ..tools.browser import Browser
from ..tools.browser.errors import ProtocolError
from ..tools.browser.seeing.snapshot import LONGEST_NAME
from ..tools.browser.session import BrowserSession
from ..tools.browser.tabs.tab import Tab
from .apps.app import App
from .apps.catalogue import APPS
from .apps.running import freshly_seeded

# For an app with a login, the first page is its form.
PAGES = {
    "redmine": (
        "/login /projects/web-shop /projects/web-shop/issues /issues/1 /projects/web-shop/issues/new /time_entries"
        " /my/account /users /settings"
    ),
    "wordpress": (
        "/wp-login.php /wp-admin/ /wp-admin/edit.php /wp-admin/post.php?post=1&action=edit /wp-admin/edit-comments.php"
        " /wp-admin/users.php /wp-admin/options-discussion.php /wp-admin/upload.php /?p=1"
    ),
    "gitea": (
        "/user/login / /northwind/billing /northwind/billing/issues /northwind/billing/issues/1"
        " /northwind/billing/issues/new /northwind/billing/_edit/main/config/settings.yaml /northwind/billing/settings"
    ),
    "mlflow": "/ /#/experiments /#/experiments/1/runs /#/models",
    "streamlit": "/",
}
_ICON_GLYPHS = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_SETTLE_SECONDS = 1


class Pair(NamedTuple):
    page: str
    role: str
    ours: str
    theirs: str


@dataclass(frozen=True)
class Tally:
    pairs: Sequence[Pair]

    @property
    def named(self) -> list[Pair]:
        """Where Chromium has no name we guess one, so there is nothing to compare. Those are counted apart."""
        return [pair for pair in self.pairs if pair.theirs]

    @property
    def unequal(self) -> list[Pair]:
        return [pair for pair in self.named if pair.ours != pair.theirs]

    @property
    def share_equal(self) -> float:
        return 1 - len(self.unequal) / len(self.named)

    def row(self, title: str) -> str:
        colons = sum(pair.theirs.removesuffix(":").strip() == pair.ours for pair in self.unequal)
        counts = (len(self.pairs), len(self.pairs) - len(self.named), len(self.named) - len(self.unequal))
        return f"| {title} | {' | '.join(map(str, counts))} | {len(self.unequal)} ({colons}) | {self.share_equal:.1%} |"


def comparable(name: str) -> str:
    """Without an icon font's glyphs, which are no text, and with single spaces."""
    return " ".join(_ICON_GLYPHS.sub("", name).split())[: LONGEST_NAME - 1]


async def names_on(page: BrowserSession) -> list[Pair]:
    seen = await page.observe()
    tab = await page._tabs.current()  # pyright: ignore[reportPrivateUsage]
    await tab.send("Accessibility.enable")  # or the tree is built anew for each name
    theirs = await asyncio.gather(*(_chromiums_name(tab, one.ref) for one in seen.elements))
    await tab.send("Accessibility.disable")
    return [
        Pair(seen.url, one.role, comparable(one.name), comparable(name))
        for one, name in zip(seen.elements, theirs, strict=True)
        if name is not None
    ]


async def _chromiums_name(tab: Tab, ref: int) -> str | None:
    """Empty also for what the tree leaves out, such as a hidden input. None for an element that has gone."""
    for frame in tab.live_frames():
        with suppress(ProtocolError):
            element = await tab.run("(ref) => __sira.elementOf(ref)", [{"value": ref}], frame)
            asked = {"objectId": element["objectId"], "fetchRelatives": False}
            (node, *_) = (await tab.send("Accessibility.getPartialAXTree", frame, **asked))["nodes"]
            return node.get("name", {}).get("value", "")
    return None


async def names_in(app: App) -> Tally:
    pairs: list[Pair] = []
    async with Browser(allowed_domains=[app.origin], timeout=60).session() as page:
        for index, path in enumerate(PAGES[app.name].split()):
            result = await page.act("navigate", url=app.origin + path)
            if not result.ok:
                raise SetupError(f"Cannot open {path} of {app.name}: {result.error}")
            await _wait_until_drawn(page)
            pairs += await names_on(page)
            if app.username and not index:
                await _log_in(page, app)
    return Tally(pairs)


async def _wait_until_drawn(page: BrowserSession) -> None:
    count = -1
    while count != (count := len((await page.observe()).elements)):
        await page.act("wait", seconds=_SETTLE_SECONDS)


async def _log_in(page: BrowserSession, app: App) -> None:
    fields = [one for one in (await page.observe()).elements if one.role == "textbox"]
    password = next(one for one in fields if one.input_type == "password")
    await page.act("type", ref=fields[fields.index(password) - 1].ref, text=app.username)
    await page.act("type", ref=password.ref, text=app.password + "\n")
    if any(one.input_type == "password" for one in (await page.observe()).elements):
        raise SetupError(f"{app.name} did not accept the login of {app.username}.")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m sira.bench.browser_names", description=__doc__)
    parser.add_argument("--apps", nargs="+", choices=list(APPS), default=list(APPS))
    parser.add_argument("--differences", action="store_true", help="list the names that differ")
    args = parser.parse_args()
    try:
        tallies = {name: asyncio.run(names_in(freshly_seeded(APPS[name]))) for name in args.apps}
    except SetupError as error:
        print(error, file=sys.stderr)
        return 2
    total = Tally([pair for tally in tallies.values() for pair in tally.pairs])
    print("| App | Controls | Unnamed by Chromium | Equal | Unequal (only by a final colon) | Equal, of the named |")
    print("|---" * 6 + "|")
    print(*(tally.row(name) for name, tally in {**tallies, "all": total}.items()), sep="\n")
    for pair in dict.fromkeys(total.unequal) if args.differences else ():
        print(f"{pair.page} {pair.role}: {pair.ours!r}, not {pair.theirs!r}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
