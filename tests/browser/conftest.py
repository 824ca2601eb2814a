import pytest

from support.browser import driven
from support.site import Site


@pytest.fixture(scope="session")
def uploads(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uploads")
    (folder / "cv.txt").write_text("my life so far")
    return folder


@pytest.fixture(scope="session")
def shared_browser(tmp_path_factory, uploads):
    with driven(downloads=tmp_path_factory.mktemp("downloads"), upload_paths=[uploads]) as driver:
        yield driver


@pytest.fixture
def page(shared_browser, site):
    """One browser serves many tests. Each has a site, and so an origin, of its own."""
    shared_browser.site = site
    yield shared_browser
    if shared_browser.see().dialog is not None:
        shared_browser.act("dialog", accept=False)
    for tab in reversed(shared_browser.see().tabs[1:]):
        shared_browser.act("close_tab", index=tab.index)


@pytest.fixture
def other_site():
    """Another site to the browser, so that its frames run in another process."""
    with Site(host="localhost") as served:
        yield served
