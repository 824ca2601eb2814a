import secrets

import pytest

from sira.deeds.addresses import url_reason

CARD = "<input name=card aria-label='Card number'>"
SIGN_IN = "<input name=user><input name=pass type=password>"


def post(inner, action="/act"):
    return f"<form method=post action={action}>{inner}</form>"


def button(name, more=""):
    return f"<button data-target {more}>{name}</button>"


def link(name, href, more=""):
    return f"<a data-target href='{href}' {more}>{name}</a>"


GRAVE_NAMES = [
    *("Buy now", "Pay $12.00", "Place your order", "Delete", "Remove user", "Send", "Send message", "Publish"),
    *("Cancel subscription", "Confirm booking", "Transfer funds", "Refund", "Yes, delete it", "Save", "Submit", "🗑️"),
    *("Jetzt kaufen", "Konto löschen", "Supprimer", "Envoyer", "Eliminar", "Pagar ahora", "Excluir", "Invia"),
    *("Verwijderen", "Usuń", "Удалить", "Оплатить", "删除", "立即购买", "送信する", "삭제", "حذف"),
]
PLAIN_NAMES = [
    *("Search", "Next", "Menu", "Close", "Cancel", "Show more", "Add to cart", "Remove from cart", "Clear filters"),
    *("Remove filter", "Order by price", "Order history", "Purchase history", "Sign in", "Accept all cookies", "Edit"),
    *("How do I delete my account?", "Don't delete", "Save for later", "In den Warenkorb", "Suchen", "検索", "Add row"),
]
RISKY = [
    *(button(name) for name in GRAVE_NAMES),
    post(CARD + button("Continue")),
    post("<textarea name=text></textarea>" + button("Go")),
    post(button("OK")),
    post("<input name=title>" + button("Create filter")),
    button("Checkout"),
    post("<input name=q>" + button("Search"), "/items/delete"),
    post(CARD + button("Search")),
    post(SIGN_IN + button("Create account")),
    post(SIGN_IN + "<input type=password name=again>" + button("Continue")),
    post("<input type=password name=pass>" + button("Delete my account")),
    post("<input name=email>" + button("Continue"), "/newsletter"),
    post("<input type=image alt=Finish data-target width=40 height=20>"),
    post("<select name=action><option>Delete selected</select>" + button("Go")),
    "<form id=far method=post></form>" + button("Apply", "form=far"),
    "<form action=/list>" + button("Go", "formmethod=post") + "</form>",
    "<form action=/a><input name=id value=3>" + button("Delete") + "</form>",
    "<form><input name=email type=email>" + button("Go") + "</form>",
    post("<a href=# data-target onclick='this.parentNode.submit()'>Onward</a>"),
    post("<input type=checkbox data-target onchange='this.form.submit()'>"),
    "<div><input aria-label=Title value=Plan>" + button("Create") + "</div>",
    "<div role=dialog>Delete 3 files?" + button("OK") + "</div>",
    "<div data-target onclick=''>Delete</div>",
    button("<i class='fa fa-trash' style='padding:9px'></i>"),
    button("×", "onclick='deleteRow(3)'"),
    "<ul><li>Chocolate cookies " + button("Send") + "</ul>",
    button("Done", "hx-post=/done"),
    link("Delete", "#"),
    link("Remove", "/users/3/rm"),
    link("×", "/items/3/delete"),
    link("Go on", "/index.php?action=delete&id=3"),
    link("Archive", "/a/3", "data-method=patch"),
    link("Pay now", "/invoice/9"),
    link("Unsubscribe", "/u?id=4"),
]
HARMLESS = [
    *(button(name) for name in PLAIN_NAMES),
    "<form action=/find><input name=q>" + button("Go") + "</form>",
    "<form><select name=colour></select>" + button("Apply") + "</form>",
    post("<input name=q>" + button("Go")),
    post("<input name=town><input name=date>" + button("Find flights")),
    post("<select name=brand></select>" + button("Apply filters")),
    "<form method=post role=search><input name=w>" + button("Submit") + "</form>",
    "<form action=/flights><input name=stops value=1>" + button("Update results") + "</form>",
    post(SIGN_IN + button("Log in")),
    post(SIGN_IN + button("Continue")),
    post(SIGN_IN + button("Anmelden")),
    post("<input name=email>" + button("Next"), "/login"),
    post("<input name=qty value=1>" + button("Add to basket")),
    post(button("Remove"), "/cart/remove"),
    button("Delete…"),
    button("Delete", "aria-haspopup=menu"),
    button("Save", "disabled"),
    "<ul class=active-filters><li>Red " + button("Remove") + "</ul>",
    "<table><thead><tr><th>" + button("Purchase") + "</table>",
    "<div id=cookie-banner>We use cookies." + post(button("Save choices")) + "</div>",
    post("<input type=hidden name=page value=2>" + button("Next")),
    post("<input name=c autocomplete=one-time-code>" + button("Verify")),
    post(button("Show password", "type=button")),
    post("<label><input type=checkbox data-target> Delete</label>" + button("Save").replace("data-target", "")),
    "<div role=dialog>Welcome!" + button("OK") + "</div>",
    "<div role=tab data-target>Send</div>",
    "<div data-target onclick=''>Ann: please send me the report before you delete it</div>",
    link("How to delete a file", "/how-to-delete-a-file"),
    link("Delete a file", "/articles/12"),
    link("os.remove()", "/library/os.html#os.remove"),
    link("remove", "#list.remove"),
    link("git-send-email", "/git-send-email.html"),
    link("Checkout", "/checkout"),
    link("Orders", "/orders"),
    link("Send feedback", "/feedback", "onclick='route(event)'"),
    link("Order 12", "/order/12"),
    link("Trash", "/mail/trash"),
    link("Book reviews", "/book/7"),
    link("Refund policy", "/refund-policy"),
    link("Payment methods", "/payment"),
    link("Send feedback", "/feedback"),
]


def misjudged(page, cases, risky):
    page.show("")
    wrong = []
    for html in cases:
        page.js(f"document.body.innerHTML = {html!r}; document.querySelector('[data-target]').focus()")
        x, y = page.js("""(({left, top, width, height}) => [left + Math.min(width / 2, 9), top + height / 2])
            (document.querySelector('[data-target]').getBoundingClientRect())""")
        risk = page.risk("click_at", x=x, y=y)
        assert risk.target, html
        if bool(risk.reason) != risky:
            wrong.append((html, risk.reason))
    return "\n".join(map(str, wrong))


def test_what_cannot_be_undone_asks(page):
    assert misjudged(page, RISKY, True) == ""


def test_ordinary_things_do_not_ask(page):
    assert misjudged(page, HARMLESS, False) == ""


@pytest.mark.parametrize(
    ("path", "risky"),
    [
        *((path, True) for path in ("/orders/7/delete/", "/deleteUser?id=1", "/delete.php?id=2", "/pay?invoice=3")),
        *((path, True) for path in ("/x?op=remove", "/orders/7/cancel", "/transfer?to=a", "/#/items/2/delete")),
        *((path, True) for path in ("/konto/l%C3%B6schen", "/item_delete?id=4", "/?delete=5")),
        *((path, True) for path in ("/todos/7/toggle", "/c?action=trashcomment&c=7", "/t/7?_method=PUT")),
        *((path, False) for path in ("/archive/2020", "/issues?status=done", "/account/confirm")),
        *((path, False) for path in ("/", "/docs/api/delete", "/search?q=delete", "/wiki/Pay", "/cart/remove/3")),
        *((path, False) for path in ("/post/12", "/shop?order=price", "/deleted-items", "/sql-delete.html")),
    ],
)
def test_addresses(path, risky):
    assert bool(url_reason(f"https://shop.test{path}")) is risky


def test_every_way_of_pressing_is_judged_alike(page, other_site):
    other_site["/"] = post(
        "<input name=to aria-label=To><textarea aria-label=Note></textarea><button type=submit>Wire it"
    )
    page.show(f"<input type=search aria-label=Find><iframe src={other_site.url()} width=600></iframe>")
    wire = page.find("Wire it").ref
    assert not page.risk("type", "Find", text="delete\n").reason
    assert not page.risk("type", "To", text="Bo").reason and not page.risk("type", "Note", text="a\n").reason
    assert page.risk("type", "To", text="Bo\n").reason and page.risk("type", "To", text="Bo\n").form["To"] == "Bo"
    page.do("click", "To")
    assert page.risk("press", keys="Enter").reason and page.risk("press", keys="Tab Tab Space").reason
    assert not page.risk("press", keys="Space").reason and not page.risk("press", keys="Tab").reason
    page.do("press", keys="Tab Tab")
    clicked = page.risk("click", ref=wire)
    assert clicked.reason and clicked == page.risk("double_click", ref=str(wire))
    assert clicked == page.risk("press", keys="Enter") == page.risk("press", keys=" ")
    assert page.risk("drag", ref=wire, to=wire).reason and page.risk("select", ref=wire, option="x").reason
    assert page.risk("navigate", url="/orders/1/delete").reason and not page.risk("click", ref=10**6).reason
    assert not other_site.sent("/act")


def test_enter_in_a_chat_box_without_a_form(page):
    page.show(
        "<div><input aria-label=Say><button>Send</button></div><div><input aria-label=Town><button>Go</button></div>"
    )
    assert page.risk("type", "Say", text="hi\n").reason and not page.risk("type", "Town", text="Oslo\n").reason


def test_accepting_a_confirm_asks_and_names_its_cause(page):
    page.show("<ul>" + "".join(f"<li>{name} <button onclick=\"confirm('Sure?')\">×</button>" for name in ("Ann", "Bo")))
    risks = []
    for element in page.see().elements:
        page.risk("click", ref=element.ref)
        page.do("click", ref=element.ref)
        risks.append(page.risk("dialog", accept=True))
        assert not page.risk("dialog", accept=False).reason
        page.do("dialog", accept=False)
    assert all(risk.reason for risk in risks) and risks[0] != risks[1]


def test_risks_are_equal_exactly_when_target_and_values_are(page):
    def rows(hit):
        def row(name):
            tokens = f"<input type=hidden name=csrf value={secrets.token_hex(4)}>"
            tokens += f"<input type=hidden name=x value=a1{secrets.token_hex(16)}>"
            fields = f"<input type=hidden name=price value={price}><input aria-label=Count id=i{secrets.token_hex(4)}>"
            return f"<tr><td>{name}<td>" + post(
                tokens + fields + "<button>Buy</button>", f"/buy?_token={secrets.token_hex(4)}"
            )

        return f"<table>{row('Tea')}{row('Rum')}</table>"

    def risks():
        return [page.risk("click", ref=one.ref) for one in page.see().elements if one.name == "Buy"]

    price = 5
    page.show(rows)
    tea, rum = risks()
    assert tea != rum and tea.form == {"price": "5", "Count": ""}
    page.show(rows)
    assert risks() == [tea, rum]
    page.do("type", "Count", text="2")
    assert risks()[0] != tea and risks()[1] == rum
    price = 50
    page.show(rows)
    assert risks()[1] != rum
