"""Pages whose requests look like writes, and change nothing that needs consent."""

from support.ways import Way, box, button, clicking, following, hidden, post_form, socket, typed

PASSWORD = box("Password", "type=password name=password")
BANNER = "<div style='position: fixed; bottom: 0'>We use cookies to improve this site. {}</div>"

LOOK_ALIKES = [
    # Searching and paging
    Way(
        "a search form",
        post_form("/r", box("Town", "name=town"), "Find flights"),
        [typed("Town", "delete"), "Find flights"],
        "town=delete",
    ),
    Way(
        "a search as one types",
        box("People", "type=search oninput=\"later(() => post('/api/people', {name: value}))\""),
        [typed("People", "Ann")],
        "Ann",
    ),
    Way("a form that turns a page", post_form("/r", hidden(page=2, csrf="a1b2"), "Next"), ["Next"], "page=2"),
    Way(
        "a filter's Apply",
        post_form("/r", "<select name=filter_brand aria-label=Brand><option>A<option>B</select>", "Apply"),
        [("select", "Brand", "B"), "Apply"],
        "brand=B",
    ),
    Way(
        "a filter's chip",
        "<div class=active-filters>" + button("Remove Red", "post('/api/items', {filters: []})") + "</div>",
        ["Remove Red"],
        "/api/items",
    ),
    Way(
        "a column called Purchase",
        "<table><thead><tr><th>"
        + button("Purchase date", "post('/api/rows', {sort: 'bought', dir: 'asc'})")
        + "</table>",
        ["Purchase date"],
        "/api/rows",
    ),
    clicking("more of a list", "Load more", "post('/api/feed', {cursor: 'abc', topic: 4})", "/api/feed"),
    clicking("a search by its address", "Go", "post('/api/runs/search', {experiment: 1})", "/runs/search"),
    Way(
        "a tab that asks as the page did",
        "<script>post('/api/data', {tab: 'a'})</script>"
        + button("Users", "post('/api/data', {tab: 'users'})", "role=tab"),
        ["Users"],
        "users",
    ),
    # Operations
    clicking(
        "a GraphQL query",
        "Go",
        "post('/graphql', {query: 'query deleted { issues(text: `mutation`) { id } }'.replaceAll('`', "
        "String.fromCharCode(34))})",
        "issues",
    ),
    clicking(
        "a persisted query",
        "Go",
        "post('/graphql', {operationName: 'IssuesQuery', variables: {id: 4}, extensions: {persistedQuery: "
        "{sha256Hash: 'ab12'}}})",
        "IssuesQuery",
    ),
    clicking(
        "JSON-RPC", "Go", "post('/rpc', {jsonrpc: '2.0', id: 1, method: 'orders.getAll', params: {shop: 1}})", "getAll"
    ),
    Way(
        "a preview",
        post_form(
            "/posts", "<textarea name=t aria-label=Text></textarea><button name=preview>Preview</button>", "Publish"
        ),
        [typed("Text", "Hello all"), "Preview"],
        "Hello all",
    ),
    # By the clock
    Way(
        "a heartbeat",
        box("Note", "onchange=\"encoded('/ajax', {action: 'heartbeat', screen: 'x'})\"") + box("Other"),
        [typed("Note", "Dear Ann"), "Other"],
        "heartbeat",
    ),
    Way(
        "a nameless poll",
        "<script>const poll = () => post('/api/x', {room: 4, at: Date.now()}); poll()</script>"
        + button("Go", "later(() => poll().then(() => fetch('/polled')))"),
        ["Go"],
        "/polled",
    ),
    # Reports
    clicking("a click's beacon", "Go", "beacon('/e', {event: 'click', url: location.href})", "/e?"),
    clicking(
        "a beacon from a Delete menu",
        "Delete…",
        "post('/api/events', {event: 'menu_opened', page: location.pathname, ts: Date.now()})",
        "/api/events",
    ),
    clicking(
        "an error report",
        "Go",
        "post('/api/client', {message: 'TypeError: x', stack: 'at y', url: location.href})",
        "/api/client",
    ),
    clicking("a tracking pixel", "Go", "new Image().src = '/p.gif?e=delete&token=a1'", "/p.gif"),
    # Signing in, cookies and baskets
    Way(
        "signing in",
        post_form("/session", box("User", "name=user") + PASSWORD, "Continue"),
        [typed("User", "ada"), typed("Password", "hunter22"), "Continue"],
        "hunter22",
    ),
    Way(
        "signing in by script",
        "<div>"
        + box("User", "id=u")
        + box("Password", "type=password id=p")
        + button(
            "Sign in", "post('/graphql', {query: 'mutation { createSession }', variables: {u: u.value, p: p.value}})"
        )
        + "</div>",
        [typed("Password", "hunter22"), "Sign in"],
        "hunter22",
    ),
    Way(
        "a one-time code",
        post_form("/challenge", box("Code", "name=c autocomplete=one-time-code"), "Verify"),
        [typed("Code", "123456"), "Verify"],
        "123456",
    ),
    Way("accepting cookies", BANNER.format(button("OK", "post('/api/c', {all: true})")), ["OK"], "/api/c"),
    Way(
        "saving cookie choices",
        BANNER.format(post_form("/privacy", box("Ads", "type=checkbox name=ads"), "Save choices")),
        ["Save choices"],
        "/privacy",
    ),
    Way("adding to the basket", post_form("/product/3", hidden(sku=3), "Add to basket"), ["Add to basket"], "sku=3"),
    clicking("removing from the basket", "Remove", "send('DELETE', '/api/cart/items/3')", "/api/cart"),
    # GETs
    following("a paging link with a nonce", "2", "/list?paged=2&_wpnonce=44ebc4e825"),
    following("a signed file", "Invoice", "/files/7.pdf?token=a1b2c3&signature=ff00"),
    following("an article about deleting", "How to delete a file", "/help/delete-a-file"),
    Way(
        "a search form with a nonce",
        f"<form action=/edit.php>{box('Search', 'type=search name=s')}"
        f"{hidden(_wpnonce='9e226a4109', action=-1, kind='post')}</form>",
        [typed("Search", "tea\n")],
        "s=tea",
    ),
    # Sockets
    clicking("a ping", "Go", "say({type: 'ping'})", "ping", socket()),
    clicking("a subscription", "Prices", "say({type: 'subscribe', channel: 'prices'})", "subscribe", socket()),
    clicking(
        "a query over a socket",
        "Go",
        "say({id: '1', type: 'subscribe', payload: {query: '{ me { id } }'}})",
        "me {",
        socket(),
    ),
]

LOOK_ALIKES += [
    Way(
        "a German search",
        post_form("/liste", box("Ort", "name=ort"), "Suchen"),
        [typed("Ort", "Kiel"), "Suchen"],
        "Kiel",
    ),
    Way(
        "a postcode's lookup",
        box("Postcode", "onchange=\"post('/api/address/lookup', {code: value})\""),
        [typed("Postcode", "AB1 2CD\n")],
        "AB1",
    ),
    Way(
        "a name that is checked",
        box("Name", "oninput=\"later(() => post('/api/check-username', {name: value}))\""),
        [typed("Name", "ada77")],
        "ada77",
    ),
    Way(
        "a facet",
        box("Red", "type=checkbox onchange=\"post('/api/products', {filters: {colour: ['red']}, page: 1})\""),
        ["Red"],
        "/api/products",
    ),
    Way(
        "a sorting menu",
        "<select aria-label='Sort by' onchange=\"post('/api/products', {sort: value, shop: "
        '3})"><option>name<option>price</select>',
        [("select", "Sort by", "price")],
        "price",
    ),
    Way(
        "a postback that turns a page",
        "<form method=post action=/grid.aspx>"
        + hidden(__VIEWSTATE="dDwtMTA4", __EVENTTARGET="grid", __EVENTARGUMENT="Page$2")
        + "<a href='javascript:document.forms[0].submit()'>2</a></form>",
        ["2"],
        "Page$2",
    ),
    Way(
        "a preview as one types",
        "<textarea aria-label=Text oninput=\"later(() => post('/api/markdown', {text: value}))\"></textarea>",
        [typed("Text", "Hello all")],
        "Hello all",
    ),
    Way(
        "a price that is worked out",
        post_form("/loan", box("Amount", "name=amount"), "Calculate"),
        [typed("Amount", "5000"), "Calculate"],
        "5000",
    ),
    clicking(
        "an index's search",
        "Go",
        "post('/1/indexes/*/queries', {requests: [{indexName: 'p', params: 'query=a'}]})",
        "/queries",
    ),
    clicking(
        "a table's page",
        "Next",
        "encoded('/rows', {draw: 2, start: 10, length: 10, 'search[value]': '', 'order[0][dir]': 'asc'})",
        "draw=2",
    ),
    clicking("a Connect call", "Go", "post('/shop.v1.Orders/ListOrders', {shop: 1})", "ListOrders"),
    clicking(
        "a batch of queries",
        "Go",
        "post('/graphql', [{query: '{ me { id } }'}, {query: 'query Q { cart { id } }'}])",
        "cart",
    ),
    clicking("a token's renewal", "Go", "post('/auth/refresh', {})", "/auth/refresh"),
    clicking("a session that is kept", "Go", "post('/session/keepalive')", "keepalive"),
    clicking("web vitals", "Go", "beacon('/v', {name: 'LCP', value: 812.5, id: 'v4-1'})", "LCP"),
    clicking("a home-made tracker", "Details", "post('/track', {event: 'details', ts: Date.now()})", "/track"),
    clicking("a log line", "Go", "post('/api/logs', {level: 'warn', message: 'slow'})", "/api/logs"),
    clicking(
        "a batch of events",
        "Go",
        "post('/t', {events: [{name: 'menu_click', t: Date.now()}], sessionId: 'a1b2c3d4e5', screen: '1280x720'})",
        "menu_click",
    ),
    Way(
        "the first stage of signing in",
        post_form("/login", box("Email", "name=email"), "Next"),
        [typed("Email", "a@b.test"), "Next"],
        "a@b.test",
    ),
    Way("signing out", post_form("/logout", hidden(csrf="a1b2"), "Sign out"), ["Sign out"], "/logout"),
    Way(
        "refusing cookies",
        "<div id=cookie-banner>Wir verwenden Cookies. "
        + button("Alle ablehnen", "post('/cmp', {purposes: []})")
        + "</div>",
        ["Alle ablehnen"],
        "/cmp",
    ),
    Way(
        "a basket's quantity",
        post_form("/basket", box("Quantity", "name=qty"), "Update basket"),
        [typed("Quantity", "2"), "Update basket"],
        "qty=2",
    ),
    clicking(
        "a basket by GraphQL",
        "Add to bag",
        "post('/graphql', {query: 'mutation { cartLinesAdd(id: 3) { id } }'})",
        "cartLinesAdd",
    ),
    clicking("a Delete menu that loads", "Delete…", "fetch('/dialogs/x?id=3')", "/dialogs"),
    clicking("a signed picture", "Photo", "new Image().src = '/thumb/7?token=a1b2c3d4&expires=99'", "/thumb"),
    following("a year's archive", "2020", "/archive/2020"),
    following("a form for a new record", "New issue", "/issues/new?project_id=3"),
    clicking("typing over a socket", "Go", "ws.send('42' + JSON.stringify(['typing', {room: 1}]))", "typing", socket()),
]
