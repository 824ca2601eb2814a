"""Python's memory over a long session of observing, clicking, typing and navigating."""

import argparse
import asyncio
import gc
import tempfile
from pathlib import Path

import psutil

from ..tools.browser import Browser
from .browser_pages import write_page
from .sites.serve import serve


async def measure(steps: int) -> None:
    print("| Step | Resident memory, MB | Python objects |\n|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="sira-bench-") as name, serve(Path(name)) as origin:
        url = origin + write_page(Path(name), 500)
        async with Browser(url, timeout=60).session() as page:
            for step in range(1, steps + 1):
                button, *others = (await page.observe()).elements
                field = next(element for element in others if element.role == "textbox")
                if step % 5 == 0:
                    result = await page.act("navigate", url=f"{url}?step={step}")
                elif step % 5 == 3:
                    result = await page.act("type", ref=field.ref, text=step)
                else:
                    result = await page.act("click", ref=button.ref)
                if not result.ok:
                    raise RuntimeError(result.error)
                if step % 50 == 0:
                    gc.collect()
                    resident = psutil.Process().memory_info().rss / 1e6
                    print(f"| {step} | {resident:.1f} | {len(gc.get_objects()):,} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300)
    asyncio.run(measure(parser.parse_args().steps))


if __name__ == "__main__":
    main()
