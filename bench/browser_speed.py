"""Observe plus click: this browser layer, stock browser-use and the raw protocol, on the same pages in one run."""

import argparse
import asyncio
import math
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from ..tools.browser import Browser
from ..tools.browser.launch import find_chromium
from ..tools.browser.launch.adapter import quiet_import
from .browser_pages import write_page
from .sites.serve import serve

_COUNT = "Number(count.textContent)"
_CENTRE = "(({x, y}) => [x + 5, y + 5])(document.querySelector('button').getBoundingClientRect())"


async def median_ms(step: Callable[[], Awaitable[None]], clicks: Callable[[], Awaitable[int]], repeats: int) -> float:
    """After one step to warm up. A step counts only if the page counted its click."""
    before = await clicks()
    await step()
    seconds: list[float] = []
    for _ in range(repeats):
        began = time.perf_counter()
        await step()
        seconds.append(time.perf_counter() - began)
    if await clicks() != before + repeats + 1:
        raise RuntimeError("A click was lost.")
    return 1000 * statistics.median(seconds)


async def time_ours(urls: list[str], repeats: int, *, fresh: bool) -> list[float]:
    """A click ends with a look at the page, which `observe` reuses. `fresh` makes it look again."""
    async with Browser(timeout=60).session() as page:

        async def step() -> None:
            if fresh:
                await page.evaluate("0")
            seen = await page.observe()
            await page.act("click", ref=seen.elements[0].ref)

        times: list[float] = []
        for url in urls:
            await page.act("navigate", url=url)
            times.append(await median_ms(step, lambda: page.evaluate(_COUNT), repeats))
        return times


async def time_stock_and_raw(urls: list[str], repeats: int, folder: Path) -> tuple[list[float], list[float]]:
    with quiet_import():
        from browser_use import BrowserProfile, BrowserSession, Tools

    profile = BrowserProfile(
        executable_path=find_chromium(),
        headless=True,
        chromium_sandbox=False,
        enable_default_extensions=False,
        user_data_dir=folder / "browser-use-user-data-dir-bench",
        downloads_path=folder,
        viewport={"width": 1280, "height": 800},  # pyright: ignore[reportArgumentType]
        args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    )
    session: Any = BrowserSession(browser_profile=profile)
    tools: Any = Tools[None]()

    async def send(method: str, **params: object) -> Any:
        target = await session.get_or_create_cdp_session()
        return await target.cdp_client.send_raw(method, params, session_id=target.session_id)

    async def evaluate(expression: str) -> Any:
        return (await send("Runtime.evaluate", expression=expression, returnByValue=True))["result"]["value"]

    async def stock_step() -> None:
        state = await session.get_browser_state_summary(include_screenshot=False)
        state.dom_state.llm_representation()
        buttons = [key for key, node in state.dom_state.selector_map.items() if node.tag_name == "button"]
        if not buttons:
            raise TimeoutError(state.state_error)
        await tools.click(index=buttons[0], browser_session=session)

    async def raw_step() -> None:
        await send("DOMSnapshot.captureSnapshot", computedStyles=["display", "visibility", "cursor"])
        x, y = await evaluate(_CENTRE)
        for kind in ("mousePressed", "mouseReleased"):
            await send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    stock: list[float] = []
    raw: list[float] = []
    try:
        await session.start()
        for url in urls:
            await session.navigate_to(url)
            while await evaluate("document.readyState") != "complete":
                await asyncio.sleep(0.1)
            raw.append(await median_ms(raw_step, lambda: evaluate(_COUNT), repeats))
            try:
                stock.append(await median_ms(stock_step, lambda: evaluate(_COUNT), repeats))
            except TimeoutError as error:
                print(f"browser-use could not read {url}, so its time there is nan: {error}")
                stock.append(math.nan)
    finally:
        await session.kill()
    return stock, raw


async def measure(sizes: list[int], repeats: int) -> None:
    with tempfile.TemporaryDirectory(prefix="sira-bench-") as name, serve(Path(name)) as origin:
        urls = [origin + write_page(Path(name), size) for size in sizes]
        ours = await time_ours(urls, repeats, fresh=False)
        fresh = await time_ours(urls, repeats, fresh=True)
        stock, raw = await time_stock_and_raw(urls, repeats, Path(name))
    print("| Controls | browser-use, ms | sira, ms | Faster | sira, no reuse, ms | Faster | Raw protocol, ms |")
    print("|---" * 7 + "|")
    for size, theirs, reused, afresh, floor in zip(sizes, stock, ours, fresh, raw, strict=True):
        cells = f"{reused:,.0f} | {theirs / reused:.1f}x | {afresh:,.0f} | {theirs / afresh:.1f}x"
        print(f"| {size:,} | {theirs:,.0f} | {cells} | {floor:,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[50, 500, 5000])
    parser.add_argument("--repeats", type=int, default=7)
    args = parser.parse_args()
    asyncio.run(measure(args.sizes, args.repeats))


if __name__ == "__main__":
    main()
