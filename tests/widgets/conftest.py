"""Pages made with real widget libraries. Each notes in `REC` what its widgets hold, and tests judge by that."""

import hashlib
import mimetypes
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from support.browser import driven
from support.site import Reply

HERE = Path(__file__).parent
MODULES = HERE / "node_modules"
BUNDLES = MODULES / ".bundles"
FOLDERS = {"/n/": MODULES, "/b/": BUNDLES, "/": HERE / "pages"}


class Pages(dict):
    """What a test has set, else a file."""

    def get(self, path, default=None):
        prefix = next(prefix for prefix in FOLDERS if path.startswith(prefix))
        file = FOLDERS[prefix] / path.removeprefix(prefix)
        if path in self or not file.is_file():
            return super().get(path, default)
        return Reply(file.read_bytes(), headers={"Content-Type": f"{mimetypes.guess_type(file)[0]}; charset=utf-8"})


def run_if_changed(command, inputs, stamp):
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in inputs)).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        done = subprocess.run(command, cwd=HERE, capture_output=True, text=True)
        if done.returncode:
            pytest.fail(f"{command[0]} failed:\n{done.stderr}", pytrace=False)
        stamp.write_text(digest)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(HERE):
            item.add_marker(pytest.mark.heavy)


@pytest.fixture(scope="session")
def libraries():
    if not shutil.which("npm"):
        pytest.fail("The widget tests need node and npm: run `make setup-all`.", pytrace=False)
    sources = sorted((HERE / "src").iterdir())
    bundle = [MODULES / ".bin/esbuild", *sources, "--bundle", "--minify", "--jsx=automatic", f"--outdir={BUNDLES}"]
    with FileLock(HERE / ".lock"):
        run_if_changed(["npm", "ci", "--ignore-scripts"], [HERE / "package-lock.json"], MODULES / ".installed")
        run_if_changed(bundle, sources, BUNDLES / ".built")


@pytest.fixture(scope="session")
def widget_browser():
    with driven() as driver:
        yield driver


@pytest.fixture
def widget_site(libraries, site):
    site.pages = Pages()
    return site


@pytest.fixture
def widget(widget_browser, widget_site):
    """`page = widget("mui")` opens pages/mui.html. `page.js("REC")` is what it has noted."""

    def open_page(name, query=""):
        widget_browser.site = widget_site
        widget_browser.do("navigate", url=widget_site.url(f"/{name}.html{query}"))
        return widget_browser

    return open_page
