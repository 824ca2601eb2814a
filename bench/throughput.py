"""How many tasks `sira batch` gets through, and in how much memory.

    python -m sira.bench.throughput --tasks 24 --on 1 2 ray

Each task opens a page and answers from it. Each batch runs twice: with a new browser for each task, and reusing one.
The model is a script that replies at once, so this measures the runner and says nothing about accuracy.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import psutil

from ..errors import SiraError
from ..runner.batch.results import JSON_FILE
from .local_cluster import local_cluster
from .sites.serve import serve
from .sites.web import Response, WebRequest, wsgi

_SECONDS_BETWEEN_SAMPLES = 3
_MEGABYTE = 1_000_000


@dataclass
class Measurement:
    passed: int = 0
    seconds: float = 0.0
    first_result: float = 0.0  # seconds after the start
    all_bytes: int = 0  # the peak of every process together, browsers included
    parent_bytes: int = 0
    largest_bytes: int = 0  # of any one Python process


def measure(tasks: int, where: str, *, reuse: bool = True) -> Measurement:
    """`where` is a number of worker processes, or "ray" for two nodes of one CPU each."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        origin = stack.enter_context(serve(wsgi(_respond)))
        rows = "".join(f"Find the shelf of part {n},{origin}/part?n={n},shelf {n}\n" for n in range(tasks))
        (folder / "tasks.csv").write_text(f"goal,url,expect\n{rows}")
        os.environ.update(SIRA_HOME=str(folder / "home"), OPENAI_API_KEY="unused", SIRA_REUSE_BROWSER=str(int(reuse)))
        flags = ["--ray", stack.enter_context(local_cluster()).address] if where == "ray" else ["--workers", where]
        flags += ["--model", "scripted", "--base-url", f"{origin}/v1", "--out", str(folder), "--json"]
        log = stack.enter_context((folder / "log").open("w+"))
        command = [sys.executable, "-P", "-m", "sira", "batch", str(folder / "tasks.csv"), *flags]
        batch = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log))
        stack.callback(batch.terminate)
        measurement = _watch(batch, lambda: (folder / JSON_FILE).stat().st_size > 0)
        if not (summary := batch.communicate()[0]):
            raise SiraError(f"The batch failed: {(folder / 'log').read_text()[-500:]}")
        measurement.passed = json.loads(summary)["passed"]
        return measurement


def _watch(batch: subprocess.Popen[bytes], has_result: Callable[[], bool]) -> Measurement:
    measurement, began, sampled = Measurement(), time.monotonic(), -_SECONDS_BETWEEN_SAMPLES
    while batch.poll() is None:
        time.sleep(0.1)
        measurement.seconds = time.monotonic() - began
        with suppress(FileNotFoundError):
            if not measurement.first_result and has_result():
                measurement.first_result = measurement.seconds
        if measurement.seconds - sampled >= _SECONDS_BETWEEN_SAMPLES:
            sampled = measurement.seconds
            _sample_memory(measurement, batch.pid)
    return measurement


def _sample_memory(peak: Measurement, parent: int) -> None:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)  # shared pages count once
            if process.pid == parent:
                peak.parent_bytes = max(peak.parent_bytes, memory.rss)
            elif process.exe() == psutil.Process().exe():
                peak.largest_bytes = max(peak.largest_bytes, memory.rss)
    peak.all_bytes = max(peak.all_bytes, total)


def _respond(request: WebRequest) -> Response:
    if request.path == "/part":
        return Response(f"<title>Part</title><p>It lies on shelf {int(request.query['n'])}.</p>")
    return Response(_completion(request.body), "application/json") if request.body else Response("", status=404)


def _completion(body: bytes) -> str:
    place = "".join(re.findall(r"It lies on shelf \d+\.", body.decode())[-1:])
    option = {"intent": "Answer", "commands": [f'finish("{place}", ["{place}"])'], "confidence": 1}
    # One reply that the policy and the verifier can both read.
    content = {"belief": "On the way.", "options": [option], "met": True, "reason": "The page says so."}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": json.dumps(content)}}
    return json.dumps({"model": "scripted", "choices": [choice]})


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Measure the rate and memory of `sira batch`.")
    parser.add_argument("--tasks", type=int, nargs="+", default=[24], help="the sizes of the batches")
    parser.add_argument("--on", nargs="+", default=["1", "2", "ray"], help='numbers of workers, or "ray"')
    parser.add_argument("--browser", nargs="+", choices=["new", "reused"], default=["new", "reused"])
    args = parser.parse_args(argv)
    columns = "On | Browser | Tasks | Passed | Seconds | First result, s | Tasks a minute"
    print(f"| {columns} | All, MB | Parent, MB | Worker, MB |")
    print("|---" * 10 + "|")
    for where, tasks, browser in product(args.on, args.tasks, args.browser):
        got = measure(tasks, where, reuse=browser == "reused")
        name = "Ray, 2 nodes" if where == "ray" else f"{where} worker{'s' * (where != '1')}"
        times = [got.seconds, got.first_result, 60 * tasks / got.seconds]
        memory = [size // _MEGABYTE for size in (got.all_bytes, got.parent_bytes, got.largest_bytes)]
        cells = [name, browser, tasks, got.passed, *(f"{value:.1f}" for value in times), *memory]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
