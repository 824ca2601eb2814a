"""How the time and Python memory of one observation grow with the page."""

import argparse
import asyncio
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path

from ..tools.browser import Browser
from ..tools.browser.session import BrowserSession
from .browser_pages import write_page
from .sites.serve import serve


async def observe_afresh(page: BrowserSession) -> tuple[float, int]:
    await page.evaluate("0")  # after a script no earlier look at the page is reused
    began = time.perf_counter()
    seen = await page.observe()
    return time.perf_counter() - began, len(seen.elements)


async def measure(sizes: list[int]) -> None:
    print("| Controls | Listed | Observe, ms | µs per control | Peak memory, MB | KB per control |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory(prefix="sira-bench-") as name, serve(Path(name)) as origin:
        for size in sizes:
            async with Browser(origin + write_page(Path(name), size), timeout=60).session() as page:
                await page.observe()
                seconds = statistics.median([(await observe_afresh(page))[0] for _ in range(3)])
                tracemalloc.start()
                _, listed = await observe_afresh(page)
                peak = tracemalloc.get_traced_memory()[1]
                tracemalloc.stop()
            times, memory = (
                f"{seconds * 1e3:,.0f} | {seconds * 1e6 / size:.0f}",
                f"{peak / 1e6:.1f} | {peak / 1e3 / size:.1f}",
            )
            print(f"| {size:,} | {listed:,} | {times} | {memory} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[500, 5000, 25000, 50000])
    asyncio.run(measure(parser.parse_args().sizes))


if __name__ == "__main__":
    main()
