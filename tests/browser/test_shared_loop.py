"""All sessions share one event loop, and LangGraph's development server refuses a blocking call on any loop."""

import subprocess
import sys

from support.site import Reply

SCRIPT = """
import asyncio, sys
from pathlib import Path
from blockbuster import BlockBuster
from sira import Browser

url, folder = sys.argv[1], Path(sys.argv[2])
browser = Browser(
    url, allowed_domains=[url], secrets={"PW": "zq7-walrus"}, upload_paths=[folder], downloads=folder / "in",
    profile=folder / "profile", storage_state=folder / "login.json", har_path=folder / "run.har", timeout=60,
)

async def main():
    async with browser.session() as page:
        field, file, link = (element.ref for element in (await page.observe()).elements)
        for name, args in [
            ("type", {"ref": field, "text": "{{PW}}"}), ("upload", {"ref": file, "path": "link.json"}),
            ("click", {"ref": link}), ("read", {"query": "Get"}),
        ]:
            assert (result := await page.act(name, **args)).ok, result.error
        assert await page.preview(url + "next") and await page.screenshot(refs=True) and await page.scan()
        await page.restore(await page.save())
        await page.save_login(folder / "saved" / "login.json")

guard = BlockBuster()
guard.activate()
for name, function in guard.functions.items():  # what that server lets pass too
    if name.startswith("os.path.") or name in ("os.stat", "os.listdir", "threading.Lock.acquire"):
        function.deactivate()
asyncio.run(main())
"""


def test_a_session_makes_no_blocking_call_on_its_loop(site, tmp_path):
    """In a new process, so that first imports count."""
    site["/"] = "<input aria-label=Password><input type=file aria-label=File><a href=/file>Get</a>"
    site["/file"], site["/next"] = Reply("a,b", headers={"Content-Disposition": "attachment; filename=a.csv"}), "Next"
    (tmp_path / "login.json").write_text('{"cookies": []}')
    (tmp_path / "link.json").symlink_to(tmp_path / "login.json")
    done = subprocess.run([sys.executable, "-c", SCRIPT, site.url(), tmp_path], capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, done.stderr
    assert all((tmp_path / name).exists() for name in ("in/a.csv", "run.har", "saved/login.json"))
