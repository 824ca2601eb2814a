from sira.settings import Settings
from sira.state import Element, Observation
from sira.world.frontier import MAX_PLACES, Frontier

SITE = "http://shop.test"


def page(path, links):
    elements = [
        Element(ref=ref, role="link", name=name, href=href if "://" in href else SITE + href)
        for ref, (name, href) in enumerate(links.items())
    ]
    return Observation(url=SITE + path, elements=elements)


def frontier():
    return Frontier(Settings(), "refunds", lambda texts: [0.5 * ("Refunds" in text) for text in texts])


def test_a_link_that_was_passed_stays_until_it_is_visited():
    links = frontier()
    links.saw(
        page("/", {"Tents": "/tents", "Refunds": "/r#top", "Log out": "/logout", "Refunds too": "http://x.test/"})
    )
    links.saw(page("/tents", {"Dome": "/dome"}))
    assert [place.id for place in links.places(9)] == [f"{SITE}/r", f"{SITE}/dome"]
    assert links.probability(f"{SITE}/r") == links.beliefs.probability(f"{SITE}/r") > 0.9
    links.saw(page("/r", {}))
    assert [place.id for place in links.places(9)] == [f"{SITE}/dome"]
    assert links.probability(f"{SITE}/r") is None


def test_thousands_of_links_are_bounded_and_the_best_survives():
    links = frontier()
    for number in range(8):
        many = {f"Item {index}": f"/{number}/{index}" for index in range(900)}
        links.saw(page(f"/list/{number}", many | ({"Refunds": "/r"} if number == 0 else {})))
        assert len(links.beliefs.places) <= MAX_PLACES
    assert links.places(1)[0].id == f"{SITE}/r"
