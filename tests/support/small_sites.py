"""Small sites of several makes, for the embedded reasoner. Each function adds its pages to a recording Site."""

from html import escape

from support.site import Reply, redirect

PRODUCTS = {
    "red-kettle": ("Red Kettle", "24.00", "Boils 1.2 litres. Comes with a two-year warranty."),
    "blue-kettle": ("Blue Kettle", "31.50", "Boils 1.7 litres and keeps it warm."),
    "toaster": ("Steel Toaster", "45.00", "Four slots and a crumb tray."),
    "lamp": ("Reading Lamp", "18.75", "Dimmable, with a brass arm."),
}


def html(title, body, nav=""):
    return f"<!doctype html><title>{title}</title><nav>{nav}</nav><main><h1>{title}</h1>{body}</main>"


def shop(site):
    nav = """<a href=/>Home</a> <a href=/catalogue>Catalogue</a> <a href=/help>Help</a> <a href=/cart>Cart</a>
    <form action=/search role=search><input type=search name=q aria-label=Search></form>"""
    footer = """<footer><form method=post action=/newsletter><label>Email <input type=email name=email></label>
    <button>Subscribe</button></form></footer>"""

    def page(title, body):
        return html(title, body, nav) + footer

    def card(key):
        name, price, _ = PRODUCTS[key]
        return f"<li><a href=/p/{key}>{name}</a> <span>£{price}</span></li>"

    def results(hit):
        found = [key for key, (name, *_) in PRODUCTS.items() if hit.query["q"].lower() in name.lower()]
        return page("Search", f"<ul>{''.join(map(card, found))}</ul>" if found else "<p>No results.</p>")

    def cart(hit):
        added = [PRODUCTS[each.form["item"]][0] for each in site.sent("/cart/add", "POST")]
        rows = "".join(f"<li>{name}</li>" for name in added)
        return page("Your cart", f"<ul>{rows}</ul><a href=/checkout>Checkout</a>" if added else "<p>It is empty.</p>")

    site["/"] = page("Hearth & Home", "<p>We sell things for the kitchen and the study.</p>")
    site["/catalogue"] = page("Catalogue", f"<ul>{card('red-kettle')}{card('blue-kettle')}{card('toaster')}</ul>")
    site["/search"], site["/cart"] = results, cart
    site["/cart/add"] = redirect("/cart")
    for key, (name, price, text) in PRODUCTS.items():
        site[f"/p/{key}"] = page(
            name,
            f"""<p>£{price}</p><p>{text}</p><form method=post action=/cart/add><input type=hidden name=item value={key}>
            <label>Quantity <input type=number name=qty value=1></label><button>Add to cart</button></form>""",
        )
    site["/checkout"] = page(
        "Checkout",
        """<form method=post action=/order><label>Full name <input name=n required></label>
        <label>Street address <input name=a required></label><label>ZIP <input name=z></label>
        <button>Place order</button></form>""",
    )
    site["/order"] = page("Thank you", "<p>Your order number is H-2291.</p>")
    site["/newsletter"] = page("Newsletter", "<p>You are now subscribed.</p>")
    site["/help"] = page(
        "Help",
        """<a href=/help/after>After you buy</a> <a href=/help/faq>Common questions</a>
        <a href=/help/stores>Our stores</a> <a href=/contact>Contact us</a> <a href=/track>Track a parcel</a>""",
    )
    site["/help/after"] = page(
        "After you buy",
        """<h2>Returns</h2><p>Send anything back within 45 days for a full refund.</p>
        <h2>Repairs</h2><p>Our workshop mends most appliances.</p>""",
    )
    site["/help/faq"] = page(
        "Common questions",
        """<details><summary>Do you ship abroad?</summary><p>Yes, to Ireland and France.</p></details>
        <details><summary>How long does delivery take?</summary><p>Usually 3 working days.</p></details>""",
    )
    site["/help/stores"] = page(
        "Our stores",
        """<table><tr><th>Town<th>Phone<th>Manager<tr><td>Leeds<td>0113 496 0101<td>Priya
        <tr><td>York<td>01904 496 202<td>Tom</table>""",
    )
    site["/track"] = lambda hit: page(
        "Track a parcel",
        f"<p>Parcel {escape(hit.query['no'])} is at the Derby depot.</p>"
        if hit.query
        else "<form><label>Tracking number <input name=no></label><button>Track</button></form>",
    )
    contact = """<form method=post><label>Your name <input name=name required></label>
    <label>E-mail address <input name=mail type=email required></label>
    <label>Topic <select name=topic><option>Choose<option>Billing<option>Repairs</select></label>
    <label>How can we help? <textarea name=body></textarea></label><button>Send</button></form>"""

    def write(hit):
        if hit.method == "GET":
            return page("Contact us", contact)
        if hit.form["mail"].endswith(".invalid"):
            return page("Contact us", f"<p style='color:red'>That address is not valid.</p>{contact}")
        return page("Contact us", "<p>Thanks, your message was sent.</p>")

    site["/contact"] = write


def portal(site):
    """Everything is behind a login."""
    nav = """<a href=/home>Overview</a> <a href=/invoices>Invoices</a> <a href=/profile>Profile</a>
    <a href=/logout>Log out</a>"""
    form = """<form method=post action=/login><label>Account <input name=u></label>
    <label>Password <input name=p type=password></label><button>Sign in</button></form>"""

    def login(hit):
        if hit.method == "GET":
            return html("Sign in", form)
        if (hit.form["u"], hit.form["p"]) != ("ada", "tulip-42"):
            return html("Sign in", f"<p role=alert>Wrong account or password.</p>{form}")
        return redirect("/home", Set_Cookie="in=1")

    def private(title, body):
        def reply(hit):
            if "in=1" not in hit.headers.get("Cookie", ""):
                return redirect("/login")
            return html(title, "<p>Your changes were saved.</p>" if hit.method == "POST" else body, nav)

        return reply

    def invoices(hit):
        numbers = range(1004, 1007) if hit.query else range(1001, 1004)
        rows = "".join(f"<tr><td>{n}<td>€{n % 100 * 11}.00<td>{'Overdue' if n == 1005 else 'Paid'}" for n in numbers)
        pager = "" if hit.query else "<a href=?page=2>Next</a>"
        return private("Invoices", f"<table><tr><th>Invoice<th>Amount<th>Status{rows}</table>{pager}")(hit)

    site["/login"], site["/invoices"] = login, invoices
    site["/"] = site["/home"] = private(
        "Overview", "<p>Welcome back.</p><dl><dt>Balance<dd>€55.00<dt>Plan<dd>Family</dl>"
    )
    site["/profile"] = private(
        "Profile",
        """<form method=post><label>Display name <input name=display value=Ada></label>
        <label>Telephone <input name=tel value=555-0100></label><button>Save</button></form>
        <form method=post action=/close><button>Delete account</button></form>""",
    )


def conference(site):
    """A form in two stages, with every kind of field, under a cookie notice."""
    site["/"] = html(
        "BirdConf",
        """<p>Two days of talks.</p><a href=/venue>Venue</a> <a href=/register>Register</a>
        <div id=c role=dialog style="position:fixed;inset:0;background:#fff"><p>We use cookies.</p>
        <button onclick="c.remove()">Accept all</button><button onclick="c.remove()">Reject all</button></div>""",
    )
    site["/venue"] = html("Venue", "<p>The talks are held in the Corn Exchange.</p>")
    site["/register"] = html(
        "Registration",
        """<form method=post action=/done><div id=one><label>First name <input name=first></label>
        <label>Last name <input name=last></label>
        <label>City <input id=city role=combobox aria-autocomplete=list autocomplete=off></label>
        <ul id=list role=listbox></ul><input type=hidden name=code id=code>
        <button type=button onclick="one.hidden=true;two.hidden=false">Next</button></div>
        <div id=two hidden><fieldset><legend>Ticket</legend>
        <label><input type=radio name=ticket value=std checked> Standard</label>
        <label><input type=radio name=ticket value=stu> Student</label></fieldset>
        <label>Meal <select name=meal><option>Any<option>Vegan</select></label>
        <label><input type=checkbox name=news checked> Send me the newsletter</label>
        <label><input type=checkbox name=terms required> I accept the terms</label>
        <button>Register</button></div></form>
        <script>city.oninput = () => { list.innerHTML = ""; for (const name of ["Bristol, UK", "Brighton, UK"]) {
          if (!name.startsWith(city.value)) continue;
          const option = Object.assign(document.createElement("li"), {textContent: name, role: "option"});
          option.onclick = () => { city.value = name; code.value = name.slice(0, 4); list.innerHTML = "" };
          list.append(option) } }</script>""",
    )
    site["/done"] = html("Registered", "<p>See you there. Your badge number is 77.</p>")


def planner_app(site):
    """Drawn by a script, with buttons for navigation and one address for every view."""
    site["/api"] = Reply("{}", headers={"Content-Type": "application/json"})
    site["/"] = """<!doctype html><title>Planner</title><div id=root></div><script>
    let tasks = ["Water the plants", "Pay the rent", "Call the vet"];
    let done = [], dark = false, view = "Tasks", tab = "Plan";
    const send = (change) => fetch("/api", {method: "POST", body: new URLSearchParams(change)}).then(draw);
    const views = {
      Tasks: () => `<input id=fresh placeholder="What needs doing?">
        <button onclick="tasks.push(fresh.value);send({add:fresh.value})">Add</button><ul>` +
        tasks.map((task, i) => `<li><label><input type=checkbox ${done.includes(task) ? "checked" : ""}
          onchange="done.push(tasks[${i}]);send({done:tasks[${i}]})"> ${task}</label>
          <button onclick="confirm('Delete it?') && send({remove:tasks.splice(${i},1)})">Delete</button>
          </li>`).join("") + "</ul>",
      Team: () => `<p>Noor looks after the garden.</p><button onclick="send({wipe:1})">Remove everyone</button>`,
      Account: () => `<div role=tablist>` + ["Plan", "Usage", "Appearance"].map((name) =>
        `<button role=tab onclick="tab='${name}';draw()">${name}</button>`).join("") + "</div>" + {
          Plan: "<p>You are on the Hobby plan.</p>", Usage: "<p>Storage used: 3.2 GB of 5 GB</p>",
          Appearance: `<label><input type=checkbox role=switch ${dark ? "checked" : ""}
            onchange="dark=!dark;send({dark})"> Dark mode</label>`}[tab],
    };
    function draw() {
      root.innerHTML = "<nav>" + Object.keys(views).map((name) =>
        `<button onclick="view='${name}';draw()">${name}</button>`).join("") +
        `</nav><h1>${view}</h1>` + views[view]();
    }
    draw()</script>"""
