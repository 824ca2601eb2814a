"""How opening a file grows with its size: `python -m sira.bench.file_scaling`.

A scripted server opens the file and then finishes, in a whole run. This says nothing about accuracy.
"""

import argparse
import json
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from ..errors import SiraError
from ..graph.agent import create_sira
from ..tools.browser import Browser
from .agents.traffic import request_text
from .episodes import benchmark_home
from .sample_files import pdf, workbook
from .sites.serve import serve
from .sites.web import Response, WebRequest, as_json, wsgi
from .table import markdown_table

_FEE = "The late fee is 35 euros."


@dataclass
class Script:
    """The model, and the memory that is taken between its first two requests."""

    commands: list[str]
    has_parser: bool = True  # looking for it takes CPU time
    arrivals: list[float] = field(default_factory=list[float])
    texts: list[str] = field(default_factory=list[str])
    parser: int = 0
    growth: int = 0

    def model(self, request: WebRequest) -> Response:
        self.arrivals.append(time.perf_counter())
        self.texts.append(request_text(json.loads(request.body)))
        if len(self.texts) == 1:
            threading.Thread(target=self._watch, daemon=True).start()
        option = {"intent": "Go on.", "commands": self.commands[len(self.texts) - 1 :][:1], "confidence": 1}
        reply = {"options": [option]} if option["commands"] else {"reason": "It is there.", "met": True}
        choice = {"index": 0, "message": {"role": "assistant", "content": json.dumps(reply)}, "finish_reason": "stop"}
        return as_json({"id": "0", "object": "chat.completion", "created": 0, "model": "scripted", "choices": [choice]})

    def _watch(self) -> None:
        own = psutil.Process()
        before = own.memory_info().rss
        while len(self.arrivals) < 2:
            self.growth = max(self.growth, own.memory_info().rss - before)
            with suppress(psutil.Error):
                children = own.children() if self.has_parser else []
                parsers = (each for each in children if "sira.documents.worker" in each.cmdline())
                self.parser = max([self.parser, *(each.memory_info().rss for each in parsers)])
            time.sleep(0.03)


def _samples(rows: list[int], pages: list[int]) -> Iterator[tuple[str, int, bytes]]:
    header = ["Code", "Customer", "City", "Day", "Count", "Amount", "Status", "Note"]
    for suffix in ("csv", "xlsx"):
        for size in rows:
            lines: list[Sequence[object]] = [header]
            lines += [
                [f"{n:07}", f"Customer {n % 977}", "Lyon", f"2031-03-{n % 28 + 1:02}", n % 9, n / 4, "Paid", f"No. {n}"]
                for n in range(size)
            ]
            text = "\n".join(",".join(map(str, line)) for line in lines)
            yield suffix, size, text.encode() if suffix == "csv" else workbook(Orders=lines)
    for size in pages:
        clauses = [
            [f"Clause {n}.{line} holds as the parties agreed, in full." for line in range(55)] for n in range(size)
        ]
        clauses[-7 % size].append(_FEE)
        yield "pdf", size, pdf(*map("\n".join, clauses))


def measure(path: Path, size: int) -> list[str]:
    is_pdf = path.suffix == ".pdf"
    script = Script([f'open_file("{path.name}")', f'finish("35", ["{_FEE}"])' if is_pdf else 'finish("All", [], "t1")'])
    with serve(wsgi(script.model)) as server:
        model = ChatOpenAI(model="scripted", base_url=server, api_key=SecretStr("none"))
        result = create_sira(model, Browser(upload_paths=[path])).invoke({"messages": "Find the late fee."})["result"]
    if result.status != "success" or not (_FEE in script.texts[1] if is_pdf else len(result.rows) == size):
        raise SiraError(f"{path.name} was not read whole: {result.reason}")
    memory = [f"{each / 1e6:,.0f}" for each in (script.parser, script.growth)]
    seconds, characters = script.arrivals[1] - script.arrivals[0], sum(map(len, script.texts))
    return [path.suffix[1:], f"{size:,}", f"{seconds:.2f}", *memory, str(len(script.texts)), f"{characters:,}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sira.bench.file_scaling", description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[1_000, 10_000])
    parser.add_argument("--pages", type=int, nargs="*", default=[50, 500])
    args = parser.parse_args()
    rows = [["File", "Rows or pages", "Seconds", "Parser, MB", "Run's growth, MB", "Requests", "Characters"]]
    with tempfile.TemporaryDirectory() as home, benchmark_home(Path(home)):
        for suffix, size, content in _samples(args.rows, args.pages):
            (path := Path(home, f"sample.{suffix}")).write_bytes(content)
            rows.append(measure(path, size))
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
