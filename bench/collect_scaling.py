"""How collecting a list grows with its length: `python -m sira.bench.collect_scaling`.

A scripted server collects the list and then finishes, in a whole run. This says nothing about accuracy.
"""

import argparse
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from ..errors import SiraError
from ..graph.agent import create_sira
from ..tools.browser import Browser
from ..tools.loop import wait
from .episodes import benchmark_home
from .file_scaling import Script
from .sites.serve import serve
from .sites.web import Response, WebRequest, wsgi
from .table import markdown_table

_PER_PAGE = 100
_HEADERS = ("Order", "Customer", "City", "Count", "Amount")
_VIRTUAL = """<style>[role=row] { display: flex; height: 20px } [role=row] > * { width: 150px }</style>
<div role=grid aria-rowcount=%d><div role=row aria-rowindex=1>%s</div>
<div id=view style="height: 600px; overflow: auto"><div id=rows style="height: %dpx; box-sizing: border-box">
</div></div></div><script>
const cells = (n) => [n, `Customer ${n %% 977}`, "Lyon", n %% 9, n / 4]
  .map((text) => `<div role=gridcell>${text}</div>`);
(view.onscroll = () => {
  const first = Math.floor(view.scrollTop / 20), drawn = [...Array(35).keys()].map((n) => first + n);
  rows.style.paddingTop = `${20 * first}px`;
  rows.innerHTML = drawn.filter((n) => n < %d)
    .map((n) => `<div role=row aria-rowindex=${n + 2}>${cells(n).join("")}</div>`).join("");
})()</script>"""
_LOAD_MORE = f"""<table><thead><tr><th>{"<th>".join(_HEADERS)}<tbody id=rows></table>
<button id=end onclick=load()>Load more</button><script>
const draw = (cells) => `<tr><td>${{cells.join("<td>")}}`</script>"""
_ENDLESS = f"""<div id=rows></div><p id=end>.</p><script>const names = {list(_HEADERS)};
const field = (cell, at) => `<span data-label=${{names[at]}}>${{cell}}</span>`;
const draw = (cells) => `<article class=order>${{cells.map(field).join(" ")}}</article>`;
new IntersectionObserver(([one]) => one.isIntersecting && load()).observe(end)</script>"""
_LOADING = """const size = %d;
function load() {
  const added = Array.from({length: %d}, (_, n) => rows.childElementCount + n).filter((n) => n < size);
  const cells = (n) => [`<a href=/orders/${n}>${n}</a>`, `Customer ${n %% 977}`, "Lyon", n %% 9, n / 4];
  rows.insertAdjacentHTML("beforeend", added.map((n) => draw(cells(n))).join(""));
  end.hidden = rows.childElementCount >= size;
}
load()"""
_ONE_LOAD = """(async () => {
  const drawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  end.scrollIntoView();
  await drawn();
  end.click();
  await drawn();
  return !end.hidden;
})()"""


def _paged(size: int, request: WebRequest) -> Response:
    start = int(request.query.get("from", 0))
    end = min(start + _PER_PAGE, size)
    rows = (
        f"<tr><td><a href=/orders/{n}>{n}</a><td>Customer {n % 977}<td>Lyon<td>{n % 9}<td>{n / 4}"
        for n in range(start, end)
    )
    pager = f"<p>{start + 1}–{end} of {size}</p>" + f"<a href=?from={end}>Next</a>" * (end < size)
    return Response(f"<!doctype html><table><tr><th>{'<th>'.join(_HEADERS)}{''.join(rows)}</table>{pager}")


def _virtual(size: int, _: WebRequest) -> Response:
    headers = "".join(f"<div role=columnheader>{name}</div>" for name in _HEADERS)
    return Response("<!doctype html>" + _VIRTUAL % (size + 1, headers, 20 * size, size))


def _growing(page: str, size: int, _: WebRequest) -> Response:
    return Response(f"<!doctype html>{page}<script>{_LOADING % (size, _PER_PAGE)}</script>")


_GROWING = {"load more": _LOAD_MORE, "endless": _ENDLESS}
_SITES = {"paged": _paged, "virtual": _virtual} | {kind: partial(_growing, page) for kind, page in _GROWING.items()}


def _cpu_seconds() -> tuple[float, float]:
    """Python's and the browser's."""
    browser = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            browser += sum(process.cpu_times()[:4])
    return time.process_time(), browser


async def _page_alone(site: str) -> float:
    """What it costs the browser to show these rows, load by load, with nobody reading them."""
    async with Browser(site).session() as session:
        before = _cpu_seconds()[1]
        while await session.evaluate(_ONE_LOAD):
            pass
        return _cpu_seconds()[1] - before


def measure(kind: str, size: int) -> list[str]:
    script, spent = Script(["collect()", 'finish("All", [], "t1")'], has_parser=False), list[tuple[float, float]]()

    def reply(request: WebRequest) -> Response:
        spent.append(_cpu_seconds())
        return script.model(request)

    with (
        tempfile.TemporaryDirectory() as home,
        benchmark_home(Path(home)),
        serve(wsgi(reply)) as server,
        serve(wsgi(partial(_SITES[kind], size))) as site,
    ):
        model = ChatOpenAI(model="scripted", base_url=server, api_key=SecretStr("none"))
        result = create_sira(model, Browser(site)).invoke({"messages": "List the orders."})["result"]
        alone = f"{wait(_page_alone(site)):.1f}" if kind in _GROWING else ""
    if result.status != "success" or [row["Order"] for row in result.rows] != list(range(size)):
        raise SiraError(f"The {kind} list was not read whole: {result.reason}")
    seconds, characters = script.arrivals[1] - script.arrivals[0], sum(map(len, script.texts))
    return [
        kind,
        f"{size:,}",
        f"{seconds:.1f}",
        *(f"{after - before:.1f}" for before, after in zip(spent[0], spent[1], strict=True)),
        alone,
        f"{script.growth / 1e6:.0f}",
        str(len(script.texts)),
        f"{characters:,}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sira.bench.collect_scaling", description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--lists", nargs="+", choices=list(_SITES), default=list(_SITES))
    args = parser.parse_args()
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # memory that one run freed would hide the next one's
        rows = [fresh.submit(measure, kind, size).result() for kind in args.lists for size in args.rows]
    times = ["Seconds", "Python's CPU", "Browser's CPU", "For the page alone"]
    print(markdown_table([["List", "Rows", *times, "Run's growth, MB", "Requests", "Characters"], *rows]))


if __name__ == "__main__":
    main()
