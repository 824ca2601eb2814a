"""The report as an object that a notebook shows and a script saves."""

import html
import time
from functools import cache
from pathlib import Path
from typing import cast

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from ...errors import SetupError
from ...state import Result
from ..store import find_run, read_journal
from .story import tell

_DEFAULT_FILE = "report.html"


class Report:
    """A run as it stood when the report was made. As a notebook cell's value, it shows itself."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._story = tell(read_journal(folder), folder)

    @property
    def html(self) -> str:
        return _template().render(story=self._story, framed=False)

    def save(self, path: str | Path | None = None) -> Path:
        """Write the file, by default into the run's folder, and give its path."""
        target = self._folder / _DEFAULT_FILE if path is None else Path(path).expanduser()
        target = target / _DEFAULT_FILE if target.is_dir() else target
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(self.html, encoding="utf-8")
        except OSError as error:
            raise SetupError(f"Cannot write {target}: {error.strerror}.") from None
        return target

    def _repr_html_(self) -> str:
        # In a frame, so that its styles and the notebook's leave each other alone.
        page = html.escape(_template().render(story=self._story, framed=True))
        return (
            f'<iframe title="sira report" srcdoc="{page}" sandbox="allow-popups allow-popups-to-escape-sandbox"'
            ' style="width:100%;height:760px;border:1px solid #8885;border-radius:10px"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Report of run {self._folder.name}>"


def report(run: str | Path | Result) -> Report:
    """The report of a run, given by its id, its folder or its `Result`."""
    return Report(find_run(run.run_dir if isinstance(run, Result) else run))


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = {"duration": _duration, "money": _money, "percent": _percent, "date": _date, "number": "{:,}".format}
    cast(dict[str, object], environment.filters).update(filters)
    return environment.get_template("report.html")


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else f"{seconds // 60:.0f} min {int(seconds % 60)} s"


def _money(dollars: float | None) -> str:
    return "unknown" if dollars is None else f"${dollars:.{4 if 0 < dollars < 1 else 2}f}"


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def _date(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(moment))
