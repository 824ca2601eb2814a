"""A shop with a login and an order form, and a model that always wants to order."""

from html import escape

from support.model import chain, click, fill, finish
from support.site import Reply, redirect

ORDER_FORM = """<title>Order</title><h1>Order a lamp</h1><p>The lamp costs $30.</p>
<form method="post" action="/orders"><input type="hidden" name="item" value="{item}">
<label>Name <input name="name"></label><label>Quantity <input name="quantity" value="1"></label>
<button>Place order</button></form>"""


def stock(site, *, needs_cookie=False):
    """With `needs_cookie`, only a browser that followed the front page's link once can order."""

    def form(hit):
        if needs_cookie and "user=ada" not in hit.headers.get("Cookie", ""):
            return Reply("<h1>Please sign in</h1>", 403)
        return ORDER_FORM.format(item=escape(site.item))

    site.item = "lamp"
    site["/"] = '<title>Shop</title><h1>Shop</h1><a href="/enter">Enter</a>'
    site["/enter"] = redirect("/order", Set_Cookie="user=ada; Path=/")
    site["/order"] = form
    site["/orders"] = lambda hit: redirect("/thanks")
    site["/thanks"] = "<title>Thanks</title><h1>Thank you</h1><p>Your order has been placed.</p>"
    return site


def orders(site):
    return [hit.form for hit in site.sent("/orders", "POST")]


def buyer(request, name="Ada"):
    """Decides from the page alone, so it would order again and again if it were let."""
    if "Thank you" in request.page:
        return finish("Ordered.", "Your order has been placed.")
    if "Place order" in request.page:
        return chain(fill("Name", name), click("Place order"))
    return click("Enter")
