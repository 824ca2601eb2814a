import pytest

from sira.bench.sites.admin import serve_admin
from support.browser import driven

pytestmark = pytest.mark.heavy


def test_a_record_is_created_edited_and_deleted():
    with serve_admin() as admin, driven(start_url=admin.url, secrets={"PASSWORD": admin.password}) as page:

        def ours():
            return [book for book in admin.rows("store_book") if book["title"] == "Tides"]

        untouched = admin.dump()
        page.do("type", "Username", text=admin.username)
        assert not page.risk("type", "Password", text="{{PASSWORD}}\n").reason
        page.do("type", "Password", text="{{PASSWORD}}\n")
        page.do("click", "Books")
        page.do("click", "Add book")
        page.do("type", "Title", text="Tides")
        page.do("click", "Save")
        assert any(alert.startswith("Price: This field is required") for alert in page.see().alerts)
        author = admin.rows("store_author")[3]
        page.do("select", "Author", option=author["name"])
        page.do("select", "Publisher", option="Driftwood Books")
        genres = next(one for one in page.see().elements if "Poetry" in one.options)
        page.do("select", ref=genres.ref, option=["Poetry", "Travel"])
        page.do("click", "Choose selected genres")
        page.do("type", "Published", text="2020-05-17")
        page.do("type", "Price", text="12.50")
        assert page.risk("click", "Save").reason
        page.do("click", "Save")
        (book,) = ours()
        assert (book["author_id"], book["published"], book["price"]) == (author["id"], "2020-05-17", 12.5)
        assert sum(row["book_id"] == book["id"] for row in admin.rows("store_book_genres")) == 2

        page.do("click", "Tides")
        page.do("type", "Stock", text="9")
        page.do("click", "In print")
        page.do("click", "Save and continue editing")
        assert (ours()[0]["stock"], ours()[0]["in_print"]) == (9, 0)

        page.do("click", "Delete")
        assert page.risk("click", "Yes, I’m sure").reason
        page.do("click", "Yes, I’m sure")
        assert admin.dump() == untouched


def test_each_admin_has_a_database_of_its_own():
    with serve_admin() as one, serve_admin() as other:
        assert one.database != other.database and one.dump() == other.dump() and one.rows("store_order")
