"""Which file a name means. It is chosen from the run's downloads, the user's files and the page's own links."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from ..deeds.addresses import link_reason
from ..documents.content import FileError
from ..links import is_page, without_credentials
from ..tools.environment import Files, HasFiles
from ..tools.loop import wait
from .run import Run

_COUNTER = re.compile(r" \(\d+\)(?=(\.[^.]*)?$)")  # which a download gets when its name is taken
_SUFFIX = re.compile(r"\*?\.?(csv|tsv|xlsx|jsonl?|pdf|docx|txt)|\*?\.(\w{1,6})|\*?")
_NAMES_LISTED = 20


class Found(NamedTuple):
    path: Path
    address: str = ""  # from which it was just fetched
    note: str = ""


class _Link(NamedTuple):
    address: str
    label: str = ""
    ref: int | None = None
    says_pdf: bool = False

    @property
    def file(self) -> str:
        return unquote(PurePosixPath(urlsplit(self.address).path).name)

    @property
    def is_pdf(self) -> bool:
        return self.says_pdf or self.file.lower().endswith(".pdf") or self.label.lower().endswith(".pdf")


def file_named(name: str, run: Run) -> Found:
    """Raises FileError, with what there is."""
    page, session = run.observe(), run.session  # a download may have ended while the model thought
    files = session.files if isinstance(session, HasFiles) else None
    paths = dict.fromkeys(map(Path, [*(each for each in page.downloads if each not in run.downloads), *run.downloads]))
    downloads = [path for path in paths if not path.is_symlink()]
    own = _downloads_named(name, downloads, run)
    if files and name and not own and (listed := files.listed(name)):
        return Found(listed)
    if not own and (suffix := _SUFFIX.fullmatch(name.lower())):
        return _latest(f".{ending}" if (ending := suffix[1] or suffix[2]) else "", downloads, files, run)
    links = _links(files, run) if not own or own[0].suffix.lower() == ".pdf" else []
    meant = _links_named(name, links, page.url)
    if own and (len(meant) != 1 or _came_from(meant[0], own[0], run)):
        newer = [path for path in downloads[downloads.index(own[0]) + 1 :] if _plain(path) == _plain(own[0])]
        return Found(own[0], note=f"a later download is called {newer[-1].name}" if newer else "")
    if files and len(meant) == 1:
        return _fetched(meant[0], files, run)
    if meant:
        raise FileError(f"{len(meant)} links fit. Give the address of one: {_listed([_shown(each) for each in meant])}")
    raise FileError(f"there is no such file. {_what_there_is(downloads, files, links)}")


def _plain(path: Path) -> str:
    return _COUNTER.sub("", path.name).casefold()


def _downloads_named(name: str, downloads: Sequence[Path], run: Run) -> list[Path]:
    """The best first. The site's name for a file will do, whatever number it got here."""
    latest_first, wanted = downloads[::-1], name.casefold()
    was_its_path = any(name in step.result.downloads for step in run.log.steps)  # on another worker
    return [
        *(path for path in latest_first if name in (str(path), path.name)),
        *(path for path in latest_first if wanted in (path.name.casefold(), _plain(path))),
        *(path for path in latest_first if was_its_path and path.name == Path(name).name),
    ]


def _came_from(link: _Link, download: Path, run: Run) -> bool:
    """Two pages may each link an `invoice.pdf` of their own."""
    steps = [step for step in run.log.steps if not step.refused]
    bringing = [step for step in steps if download.name in (Path(path).name for path in step.result.downloads)]
    followed = {step.target.href for step in bringing if step.target}
    fetched = {each.address for each in run.library.latest_first().values() if each.name == download.name}
    is_new = bool(bringing) and bringing[-1] is steps[-1]
    return is_new or link.address in followed or without_credentials(link.address) in fetched


def _latest(suffix: str, downloads: Sequence[Path], files: Files | None, run: Run) -> Found:
    """The PDF that the tab itself shows, the latest download, or else the one file that there is."""
    links, here = _links(files, run), run.observation.url.partition("#")[0]
    if (
        files
        and suffix in ("", ".pdf")
        and (shown := [each for each in links if each.says_pdf and each.address == here])
    ):
        return _fetched(shown[0], files, run)
    if fitting := [path for path in downloads if path.name.lower().endswith(suffix)]:
        return Found(fitting[-1])
    pdfs = list({each.address: each for each in links if each.is_pdf and suffix in ("", ".pdf")}.values())
    listed = [name for name in files.listing() if name.lower().endswith(suffix)] if files else []
    if files and len(pdfs) + len(listed) == 1:
        return Found(path) if listed and (path := files.listed(listed[0])) else _fetched(pdfs[0], files, run)
    raise FileError(
        f"no {f'{suffix} ' * bool(suffix)}file has been downloaded. {_what_there_is(downloads, files, links)}"
    )


def _links(files: Files | None, run: Run) -> list[_Link]:
    embedded = [_Link(each.address, says_pdf=each.says_pdf) for each in (wait(files.embedded()) if files else ())]
    hrefs = (_Link(each.href or "", each.name, each.ref) for each in run.observation.elements)
    links = [*embedded, *(link for link in hrefs if link.address.startswith("http"))]
    return [link._replace(address=link.address.partition("#")[0]) for link in links if _is_valid(link.address)]


def _is_valid(address: str) -> bool:
    try:
        return bool(urlsplit(address))
    except ValueError:
        return False


def _links_named(name: str, links: Sequence[_Link], page: str) -> list[_Link]:
    """By address, as the page's text shows it; failing that by file name, by words, or by number."""
    try:
        address = unquote(urljoin(page, name.partition("#")[0]))
    except ValueError:
        address = name

    def is_at(link: _Link) -> bool:
        forms = [unquote(link.address), unquote(without_credentials(link.address))]
        is_cut = address.endswith("…") and forms[1].startswith(address[:-1])
        return address in forms or name == link.address or is_cut or address == forms[0].partition("?")[0]

    wanted = name.casefold()
    for fitting in (
        [link for link in links if address == unquote(link.address)],
        [link for link in links if is_at(link)],
        [link for link in links if link.file.casefold() == wanted and "." in wanted],
        [link for link in links if link.label.casefold() == wanted],
        [link for link in links if str(link.ref) == name],
    ):
        if fitting:
            return list({link.address: link for link in sorted(fitting, key=_acts)}.values())
    return []


def _acts(link: _Link) -> str:
    return link_reason(link.label, link.address) or ""


def _fetched(link: _Link, files: Files, run: Run) -> Found:
    if reason := _acts(link):
        raise FileError(f"its link is not fetched, as {reason}.")
    if link.address.startswith("http") and not (link.is_pdf or is_page(link.address)):
        raise FileError("only a PDF is fetched. Click its link to download it, then open it.")
    path = Path(wait(files.fetch(link.address)))
    run.observe()  # so that it is kept with the run's downloads
    return Found(path, without_credentials(link.address) if link.address.startswith("http") else "")


def _shown(link: _Link) -> str:
    return without_credentials(link.address)


def _what_there_is(downloads: Sequence[Path], files: Files | None, links: Sequence[_Link]) -> str:
    groups = {
        "Downloads": [path.name for path in reversed(downloads)],
        "The user's files": list(files.listing()) if files else [],
        "PDFs on this page": list(dict.fromkeys(_shown(link) for link in links if link.is_pdf)),
    }
    told = [f"{title}: {_listed(names)}" for title, names in groups.items() if names]
    return " ".join(told) or "Only a download, a PDF that this page links or a file of the user's can be opened."


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMES_LISTED} more" * (len(names) > _NAMES_LISTED)
    return f"{', '.join(names[:_NAMES_LISTED])}{more}."
