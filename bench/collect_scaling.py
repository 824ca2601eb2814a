"""How collecting a list grows with its length: `python -m sira.bench.collect_scaling`.

A scripted server collects the list and then finishes, in a whole run. This says nothing about accuracy.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from ..errors import SiraError
from ..graph.agent import create_sira
from ..tools.browser import Browser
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


_SITES = {"paged": _paged, "virtual": _virtual}


def measure(kind: str, size: int) -> list[str]:
    script = Script(["collect()", 'finish("All", [], "t1")'])
    with (
        tempfile.TemporaryDirectory() as home,
        benchmark_home(Path(home)),
        serve(wsgi(script.model)) as server,
        serve(wsgi(partial(_SITES[kind], size))) as site,
    ):
        model = ChatOpenAI(model="scripted", base_url=server, api_key=SecretStr("none"))
        result = create_sira(model, Browser(site)).invoke({"messages": "List the orders."})["result"]
    if result.status != "success" or [row["Order"] for row in result.rows] != list(range(size)):
        raise SiraError(f"The {kind} list was not read whole: {result.reason}")
    seconds, characters = script.arrivals[1] - script.arrivals[0], sum(map(len, script.texts))
    return [
        kind,
        f"{size:,}",
        f"{seconds:.1f}",
        f"{script.growth / 1e6:.0f}",
        str(len(script.texts)),
        f"{characters:,}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sira.bench.collect_scaling", description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000, 10_000])
    sizes = parser.parse_args().rows
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # memory that one run freed would hide the next one's
        rows = [fresh.submit(measure, kind, size).result() for kind in _SITES for size in sizes]
    print(markdown_table([["List", "Rows", "Seconds", "Run's growth, MB", "Requests", "Characters"], *rows]))


if __name__ == "__main__":
    main()
