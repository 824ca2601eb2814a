from pathlib import Path

import pytest

PAGES = sorted(page.stem for page in Path(__file__).with_name("pages").glob("*.html"))


@pytest.mark.parametrize("name", PAGES)
def test_every_script_and_style_of_a_page_is_served(widget, name):
    site = widget(name).site
    assets = [hit.path for hit in site.hits if hit.path.endswith((".js", ".css"))]
    assert assets and [path for path in assets if site.pages.get(path) is None] == []
