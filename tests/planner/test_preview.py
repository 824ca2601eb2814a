"""What a preview fetches, what it leaves alone, and when it abstains."""

import itertools

import pytest

from sira.links import looks_read_only
from sira.tools.browser.preview.fetch import MAX_BYTES, Previewer
from support.site import Reply, Site, redirect

PROSE = "<h1>Returns</h1><p>Send it back within thirty days for a refund.</p>"


@pytest.fixture
async def previewer():
    previewer = Previewer(lambda url: "/barred" not in url)
    yield previewer
    await previewer.aclose()


async def test_it_reads_text_rows_and_links_but_nothing_hidden(site, previewer):
    site["/a/b"] = """<title>Café</title><style>.x {display: none}</style><nav><a href="../c">Up</a></nav>
    <h1>Prices</h1><table><tr><th>Item<th>Cost<tr><td><a href=d#top>Tea</a><td>€2</table>
    <p hidden>one</p><p class=x>two</p><p style="opacity:0">three</p><!-- four --><template>five</template>"""
    page = await previewer.fetch(site.url("/a/b"), site.url())
    assert (page.title, page.full_text) == ("Café", "Up\nPrices\nItem | Cost\nTea | €2")
    assert [(link.href, link.landmark) for link in page.elements] == [
        (site.url("/c"), "nav"),
        (site.url("/a/d#top"), ""),
    ]
    assert previewer.loads == 1


async def test_it_announces_itself_and_keeps_no_cookie(site, previewer):
    site["/old"], site["/new"] = redirect("/new", Set_Cookie="id=1"), PROSE
    assert (await previewer.fetch(site.url("/old"), site.url())).url == site.url("/new")
    assert [(hit.headers["Sec-Purpose"], hit.headers["Cookie"]) for hit in site.hits] == [("prefetch", None)] * 2


async def test_a_redirect_is_held_to_the_same_rules(site, previewer):
    with Site({"/": PROSE}) as other:
        for target in (other.url(), "/barred", "/logout", "/hop"):
            site["/hop"] = redirect(target)
            assert await previewer.fetch(site.url("/hop"), site.url()) is None
        assert await previewer.fetch(other.url(), site.url()) is None
    assert other.hits == []
    assert {hit.path for hit in site.hits} == {"/hop"}


@pytest.mark.parametrize(
    "reply",
    [
        Reply(PROSE, 403),
        Reply(PROSE, headers={"Content-Type": "application/pdf"}),
        "<h1>Members</h1><form><input name=u><input type=password></form>",
        "<p>Please log in to see your orders.</p>",
        "<nav><a href=/>Home</a></nav><div id=root></div><script src=app.js></script>",
        "<h1>Your orders, all in one place, for ever</h1><p>Loading…</p><script src=app.js></script>",
        "",
    ],
)
async def test_it_abstains_where_the_browser_would_see_something_else(site, previewer, reply):
    site["/page"] = reply
    assert await previewer.fetch(site.url("/page"), site.url()) is None


async def test_an_endless_page_is_cut(site, previewer):
    site["/page"] = Reply(itertools.repeat(f"<p>{'word ' * 2000}</p>".encode()))
    page = await previewer.fetch(site.url("/page"), site.url())
    assert MAX_BYTES / 2 < len(page.full_text) <= MAX_BYTES


@pytest.mark.parametrize(
    "path",
    [
        "/logout",
        "/account/signOut.html",
        "/items/3/delete/",
        "/cart/add?id=3",
        "/index.php?action=remove&id=3",
        "/add-to-basket/7",
        "/mail/unsubscribe",
        "/welcome?token=abc",
        "/konto/l%C3%B6schen",
        "/issues/7/close",
        "/c.php?action=trashcomment&c=7",
        "/mod.php?hide=7&sesskey=Ab12",
        "/l/9f86d081884c7d659a2feaa0c55ad015",
        "/#/orders",
        "/manual.pdf",
    ],
)
async def test_a_link_that_may_act_or_is_no_document_is_never_fetched(site, previewer, path):
    assert await previewer.fetch(site.url(path), site.url("/start")) is None
    assert (site.hits, previewer.loads) == ([], 0)


@pytest.mark.parametrize("path", ["/git-reset.html", "/help/how-to-cancel-an-order", "/search?q=delete", "/payments"])
def test_a_page_about_an_action_is_no_action(path):
    assert looks_read_only(f"http://shop.test{path}")
