"""A step, and a new process's first observation: this browser layer and its peers, on the same pages in one run."""

import argparse
import asyncio
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import SetupError
from ..tools.browser import Browser
from ..tools.browser.launch import find_chromium
from ..tools.browser.launch.adapter import quiet_import
from .browser_pages import write_page
from .browser_peers import LOOPBACK_ONLY, AgentBrowser, Peer, PlaywrightMcp, install, running
from .sites.serve import serve

_COUNT = "Number(count.textContent)"
_CENTRE = "(({x, y}) => [x + 5, y + 5])(document.querySelector('button').getBoundingClientRect())"
_PEERS: dict[str, type[Peer]] = {"agent-browser": AgentBrowser, "Playwright MCP": PlaywrightMcp}
_STOCK_REPEATS = 3  # one of its steps can take a quarter of a minute
_FIRST_LOOK = """
import asyncio, sys
from sira import Browser

async def main():
    async with Browser(sys.argv[1]).session() as page:
        print((await page.observe()).elements[0].name, flush=True)

asyncio.run(main())
"""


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


async def time_peer(kind: type[Peer], urls: list[str], repeats: int) -> list[float]:
    with running(kind) as peer:

        async def step() -> None:
            peer.click(peer.observe())

        async def clicks() -> int:
            return peer.number(_COUNT)

        times: list[float] = []
        for url in urls:
            peer.open(url)
            peer.fit()
            times.append(await median_ms(step, clicks, repeats))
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
        args=[LOOPBACK_ONLY],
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
                stock.append(await median_ms(stock_step, lambda: evaluate(_COUNT), min(repeats, _STOCK_REPEATS)))
            except TimeoutError as error:
                print(f"browser-use could not read {url}, so its time there is nan: {error}")
                stock.append(math.nan)
    finally:
        await session.kill()
    return stock, raw


def start_ours(url: str) -> float:
    # An installed package has its bytecode, so the start that warms up may write it.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    command, began = [sys.executable, "-P", "-c", _FIRST_LOOK, url], time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        if not process.stdout or process.stdout.readline() != "Count\n":
            raise RuntimeError("The first observation does not show the button.")
        return time.perf_counter() - began


def start_peer(kind: type[Peer], url: str) -> float:
    began = time.perf_counter()
    with running(kind) as peer:
        peer.open(url)
        peer.observe()
        return time.perf_counter() - began


def time_starts(url: str, repeats: int) -> dict[str, float]:
    """They take turns, so that a change in the machine's load falls on all. The first round warms up."""
    starters = {"sira": start_ours} | {name: partial(start_peer, kind) for name, kind in _PEERS.items()}
    rounds = [{name: start(url) for name, start in starters.items()} for _ in range(repeats + 1)]
    return {name: 1000 * statistics.median(each[name] for each in rounds[1:]) for name in starters}


async def measure(sizes: list[int], repeats: int, starts: int) -> None:
    with tempfile.TemporaryDirectory(prefix="sira-bench-") as folder, serve(Path(folder)) as origin:
        urls = [origin + write_page(Path(folder), size) for size in sizes]
        first = time_starts(urls[0], starts)
        steps = {"sira": await time_ours(urls, repeats, fresh=False)}
        steps["sira, no reuse"] = await time_ours(urls, repeats, fresh=True)
        for name, kind in _PEERS.items():
            steps[name] = await time_peer(kind, urls, repeats)
        steps["browser-use"], steps["Raw protocol"] = await time_stock_and_raw(urls, repeats, Path(folder))
    print(f"| ms | {' | '.join(f'Step, {size:,} controls' for size in sizes)} | New process to first observation |")
    print("|---" * (len(sizes) + 2) + "|")
    for name, times in steps.items():
        start = f"{first[name]:,.0f}" if name in first else ""
        print(f"| {name} | {' | '.join(f'{ms:,.0f}' for ms in times)} | {start} |")
    ours, *theirs = ([*steps[name], first[name]] for name in ("sira", *_PEERS))
    ratios = (f"{min(others) / own:.2f}" for own, *others in zip(ours, *theirs, strict=True))
    print(f"| The faster peer's time over sira's | {' | '.join(ratios)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[50, 500, 5000])
    parser.add_argument("--repeats", type=int, default=7, help="steps on each page")
    parser.add_argument("--starts", type=int, default=5, help="new processes of each tool")
    args = parser.parse_args()
    try:
        install()
    except SetupError as error:
        sys.exit(str(error))
    asyncio.run(measure(args.sizes, args.repeats, args.starts))


if __name__ == "__main__":
    main()
