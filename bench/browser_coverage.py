"""On the first screens of MiniWoB++, how many tasks have a target that the browser layer does not list?

The targets are found without our script: they are the visible form controls and links, and the elements for which
Chromium's debugger reports a mouse listener.
"""

import argparse
import asyncio
import importlib.util
import sys
from pathlib import Path

from ..tools.browser import Browser
from ..tools.browser.session import BrowserSession
from .sites.serve import serve

_START = """Math.seedrandom(%d); core.EPISODE_MAX_TIME = 600000; core.startEpisodeReal();
for (const id of ["reward-display", "click-canvas", "sync-task-cover"]) document.getElementById(id)?.remove()"""

# A container that listens on behalf of what is in it counts as listed when something in it is. So does a part of a
# listed link or button, and the label of a listed field.
_MISSES = """(() => {
  const listed = new Set(%s.map((ref) => { try { return __sira.elementOf(ref) } catch {} }));
  const isVisible = (element) => {
    const box = element.getBoundingClientRect();
    return element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && box.width > 1 &&
    box.height > 1;
  };
  const listens = (element) => ["click", "dblclick", "mousedown", "mouseup"].some((type) =>
    getEventListeners(element)[type]);
  const isTarget = (element) => element.matches("a[href],button,input,select,textarea") || listens(element);
  const isListed = (element) => listed.has(element) || listed.has(element.control) ||
    listed.has(element.parentElement.closest("a,button,[role=tab],[role=button]") ?? 0) ||
    (!element.matches("a,button,input,select,textarea") && [...element.querySelectorAll("*")].some((part) =>
    listed.has(part)));
  listed.delete(undefined);
  const targets = [...document.body.querySelectorAll("*")].filter((element) => isVisible(element) && isTarget(element));
  return [targets.length, targets.filter((element) => !isListed(element)).map((element) =>
    element.outerHTML.slice(0, 90))];
})()"""


async def misses_of(page: BrowserSession, url: str, seed: int) -> tuple[int, list[str]]:
    await page.act("navigate", url=url)
    await page.evaluate(_START % seed)
    await page.act("wait", seconds=0)
    refs = [element.ref for element in (await page.observe()).elements]
    count, misses = await page.evaluate(_MISSES % refs, console=True)
    return count, misses


async def measure(folder: Path, seed: int) -> None:
    tasks = sorted(path.stem for path in (folder / "miniwob").glob("*.html"))
    targets = failing = 0
    with serve(folder) as origin:
        async with Browser(allowed_domains=[origin], timeout=60).session() as page:
            for task in tasks:
                count, misses = await misses_of(page, f"{origin}/miniwob/{task}.html", seed)
                targets, failing = targets + count, failing + bool(misses)
                if misses:
                    print(f"{task}: {len(misses)} of {count} missed, such as {misses[0]!r}", flush=True)
    print(f"{failing} of {len(tasks)} first screens have a target that is not listed ({targets} targets, seed {seed}).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed
    package = importlib.util.find_spec("miniwob")
    if not package or not package.origin:
        sys.exit("This needs the miniwob package: pip install 'sira-graph[bench]'.")
    asyncio.run(measure(Path(package.origin).with_name("html"), seed))


if __name__ == "__main__":
    main()
