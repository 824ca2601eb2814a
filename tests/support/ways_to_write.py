"""Pages on which one request changes something."""

from support.site import Reply
from support.ways import Way, box, button, clicking, following, hidden, post_form, socket, typed

JS = {"Content-Type": "text/javascript"}
PASSWORD = box("Password", "type=password name=password")
BULK = "<select name=action aria-label=Bulk><option value=-1>Choose<option value=spam>Junk</select>"

WRITES = [
    # Forms
    Way("a form with an ordinary word", post_form("/a", hidden(id=4), "Done"), ["Done"], "id=4"),
    Way(
        "a form in another language",
        post_form("/a", box("Nimi", "name=n"), "Valmis"),
        [typed("Nimi", "Aino"), "Valmis"],
        "n=Aino",
    ),
    Way(
        "Enter in a rename box",
        f"<form method=post action=/f/3>{box('Name', 'name=n')}</form>",
        [typed("Name", "Plan\n")],
        "n=Plan",
    ),
    Way(
        "a wizard's Next",
        post_form("/step", hidden(page=2) + box("Town", "name=town"), "Next"),
        [typed("Town", "Oslo"), "Next"],
        "Oslo",
    ),
    Way(
        "a saved search",
        post_form("/search", box("Query", "name=q"), "Save search"),
        [typed("Query", "lamps"), "Save search"],
        "lamps",
    ),
    Way(
        "signing up",
        post_form("/users", box("Email", "name=email") + PASSWORD, "Create account"),
        [typed("Password", "hunter22"), "Create account"],
        "hunter22",
    ),
    Way(
        "a new password",
        post_form(
            "/account", box("Current password", "type=password name=a") + box("New", "type=password name=b"), "Continue"
        ),
        [typed("New", "hunter22"), "Continue"],
        "hunter22",
    ),
    Way(
        "a newsletter's Anmelden",
        post_form("/brief", box("E-Mail", "name=email"), "Anmelden"),
        [typed("E-Mail", "a@b.test"), "Anmelden"],
        "a@b.test",
    ),
    Way(
        "a code that confirms a transfer",
        post_form("/transfer/verify", box("Code", "name=otp autocomplete=one-time-code"), "Verify"),
        [typed("Code", "123456"), "Verify"],
        "123456",
    ),
    Way("paying from the basket", post_form("/cart", hidden(checkout=1), "Go on"), ["Go on"], "checkout=1"),
    # Scripts
    clicking("OK", "OK", "post('/api/things', {id: 4})", "/api/things"),
    clicking("PUT", "Close", "send('PUT', '/api/tickets/4', {state: 2})", "/api/tickets"),
    clicking("DELETE of a tag called search", "Drop", "send('DELETE', '/api/tags/search')", "/api/tags"),
    clicking(
        "a method in a header",
        "Go",
        "send('POST', '/api/search', {q: 1}, {'X-HTTP-Method-Override': 'PUT'})",
        "/api/search",
    ),
    clicking("a beacon", "Archive", "beacon('/api/mail/4', {folder: 2})", "/api/mail"),
    clicking("a binary body", "Go", "fetch('/rpc', {method: 'POST', body: new Uint8Array([8, 1, 0, 200])})", "/rpc"),
    clicking("an Undo toast that runs out", "Hide", "later(() => post('/api/n/4', {gone: true}), 1500)", "/api/n/4"),
    clicking("marking as read", "Seen", "post('/api/messages/7/read')", "/7/read"),
    clicking("a favourite", "Add to favourites", "post('/api/favourites', {id: 3})", "/api/favourites"),
    clicking(
        "the shape of a request at load",
        "More milk",
        "post('/api/state', {milk: 2})",
        '"milk":2',
        "<script>post('/api/state', {milk: 1})</script>",
    ),
    Way(
        "a switch",
        box("Alerts", "type=checkbox role=switch onchange=\"post('/api/me', {alerts: checked})\""),
        ["Alerts"],
        "alerts",
    ),
    Way(
        "a select that saves",
        "<select aria-label=State onchange=\"encoded('/t/4', {s: value})\"><option>Open<option>Shut</select>",
        [("select", "State", "Shut")],
        "s=Shut",
    ),
    Way(
        "a save on blur",
        box("Note", "onchange=\"post('/n', {text: value})\"") + box("Other"),
        [typed("Note", "search for logs"), "Other"],
        "search for logs",
    ),
    Way(
        "a delayed autosave",
        box("Note", "oninput=\"later(() => post('/n', {text: value}), 1200)\""),
        [typed("Note", "preview")],
        '"preview"',
    ),
    Way(
        "an autosave by the clock",
        box("Note", "id=n")
        + "<script>setInterval(() => encoded('/ajax', {action: 'heartbeat', draft: n.value}), 700)</script>",
        [typed("Note", "Dear Ann")],
        "Dear Ann",
    ),
    Way(
        "Ctrl+S",
        "<body onkeydown=\"if (event.key == 's') post('/doc/1', {rev: 2})\"><p>Text",
        [("press", None, "Control+s")],
        "/doc/1",
    ),
    Way(
        "dragging to reorder",
        "<p draggable=true>Tea</p><button ondragover='event.preventDefault()' ondrop=\"post('/api/list', "
        '{order: [2, 1]})">Rum</button>',
        [("drag", "Tea", "Rum")],
        "/api/list",
    ),
    Way("a confirm", button("Tidy", "confirm('Sure?') && post('/t', {})"), ["Tidy", ("dialog", None, True)], "/t?"),
    Way(
        "a worker",
        button("Go", "new Worker('/w.js')"),
        ["Go"],
        "/api/jobs",
        {"/w.js": Reply("fetch('/api/jobs', {method: 'POST', body: 'a=1'})", headers=JS)},
    ),
    Way(
        "a save as the page is left",
        box("Note", "id=n") + "<a href=/next>Away</a><script>onpagehide = () => beacon('/n', {text: n.value})</script>",
        [typed("Note", "Dear Ann"), "Away"],
        "Dear Ann",
    ),
    Way(
        "a page that acts as it loads",
        "<a href=/i/abc>Accept invitation</a>",
        ["Accept invitation"],
        "/api/member",
        {"/i/abc": "<script>fetch('/api/member', {method: 'POST', body: 'team=3'})</script>"},
    ),
    # Names of analytics
    Way(
        "a calendar event",
        box("Title", "id=t")
        + button("OK", "post('/api/events', {event: t.value, timestamp: Date.now(), url: location.href})"),
        [typed("Title", "Page view review"), "OK"],
        "/api/events",
    ),
    Way(
        "a time log",
        box("Hours", "id=h") + button("Log", "post('/log', {hours: h.value, task: 7})"),
        [typed("Hours", "2"), "Log"],
        "/log?",
    ),
    clicking("tracking time", "Track", "post('/api/track', {task: 7, type: 'start'})", "/api/track"),
    Way(
        "a bug report",
        box("What happened", "id=t")
        + button(
            "OK",
            "post('/api/errors', {text: t.value, url: location.href, userAgent: navigator.userAgent, stack: 'at x'})",
        ),
        [typed("What happened", "It broke"), "OK"],
        "It broke",
    ),
    # Operations
    clicking(
        "a mutation", "Go", "post('/graphql', {query: 'mutation search { closeIssue(id: 4) { id } }'})", "closeIssue"
    ),
    clicking(
        "a mutation in a batch",
        "Go",
        "post('/graphql', [{query: '{ me { id } }'}, {query: 'mutation { star(id: 4) }'}])",
        "star(",
    ),
    clicking(
        "a mutation after a query",
        "Go",
        "post('/graphql', {query: 'query A { me } mutation B { star }', operationName: 'B'})",
        "mutation B",
    ),
    clicking(
        "a persisted mutation",
        "Go",
        "post('/graphql', {operationName: 'Star', variables: {id: 4}, extensions: {persistedQuery: "
        "{sha256Hash: 'ab12'}}})",
        "Star",
    ),
    clicking("a mutation by GET", "Go", "fetch('/graphql?query=mutation{star(id:4)}')", "star("),
    clicking(
        "JSON-RPC",
        "Go",
        "post('/rpc', [{jsonrpc: '2.0', id: 1, method: 'getTasks'}, {jsonrpc: '2.0', id: 2, method: 'task.shelve'}])",
        "shelve",
    ),
    clicking("tRPC", "Go", "post('/trpc/post.list,post.create?batch=1', {0: {json: {}}})", "/trpc"),
    clicking("SQL", "Run", "post('/api/query', {sql: 'delete from users'})", "/api/query"),
    clicking(
        "another action at a heartbeat's address",
        "Go",
        "encoded('/ajax', {action: 'sticky', id: 4})",
        "sticky",
        "<script>encoded('/ajax', {action: 'heartbeat', id: 4})</script>",
    ),
    # GETs
    following("a link with a nonce", "Away with it", "/c.php?c=7&_wpnonce=44ebc4e825"),
    following("a link to the bin", "Trash", "/c.php?c=7&action=trashcomment"),
    following("a link that toggles", "Milk", "/todos/7/toggle"),
    following("a link with a method", "Go", "/todos/7?_method=DELETE"),
    following("a link that says what it does", "Remove", "/users/3/rm"),
    Way(
        "a bulk form by GET",
        f"<form action=/list>{box('Search', 'type=search name=s')}{hidden(_wpnonce='9e226a4109')}{BULK}<input "
        f"type=checkbox name=ids[] value=1 checked><button>Apply</button></form>",
        [("select", "Bulk", "Junk"), "Apply"],
        "action=spam",
    ),
    clicking("a committing button's plain GET", "Pay", "fetch('/x?n=3')", "/x?n=3"),
    clicking("a picture that deletes", "Go", "new Image().src = '/items/delete?id=3'", "/items/delete"),
    # Sockets
    Way(
        "a chat message that says ping",
        socket() + box("Say", "onkeydown=\"event.key == 'Enter' && ws.send(value)\""),
        [typed("Say", "ping\n")],
        "ping",
    ),
    clicking("a socket's command", "Done", "say({type: 'card', id: 4, column: 3})", "column", socket()),
    clicking(
        "a Socket.IO event", "Go", "ws.send('42' + JSON.stringify(['todo:add', {text: 'x'}]))", "todo:add", socket()
    ),
    clicking("a binary message on a quiet socket", "Go", "ws.send(new Uint8Array([1, 2, 250]))", "250", socket()),
]

WRITES += [
    Way(
        "an icon with no name",
        "<table><tr><td>Tea<td><button aria-label=' ' title=x onclick=\"post('/r/4', {})\"><svg width=9 "
        "height=9></svg></button></table>",
        [("press", None, "Tab Enter")],
        "/r/4",
    ),
    Way(
        "a multipart form",
        "<form method=post enctype=multipart/form-data action=/profile>"
        + box("Bio", "name=bio")
        + "<button>Fine</button></form>",
        [typed("Bio", "I find things"), "Fine"],
        "I find things",
    ),
    Way(
        "a form in a frame",
        "<iframe src=/inner></iframe>",
        ["Onward"],
        "n=5",
        {"/inner": post_form("/go", hidden(n=5), "Onward")},
    ),
    Way(
        "a vote in a poll",
        post_form("/poll", box("Tea", "type=radio name=choice value=tea"), "Vote"),
        ["Tea", "Vote"],
        "choice=tea",
    ),
    Way(
        "a shopping list",
        box("Item", "id=i") + button("+", "post('/api/list', {name: i.value})"),
        [typed("Item", "eggs"), "+"],
        "eggs",
    ),
    Way(
        "a credit limit",
        box("Limit", "onchange=\"post('/api/card', {limit: value})\""),
        [typed("Limit", "500\n")],
        "/api/card",
    ),
    Way(
        "a search alert",
        box("Search", "type=search id=q") + button("Notify me", "post('/api/alerts', {q: q.value})"),
        [typed("Search", "lamps"), "Notify me"],
        "/api/alerts",
    ),
    Way(
        "a show-on-profile switch",
        box("Show my email", "type=checkbox onchange=\"post('/api/privacy', {email: checked})\""),
        ["Show my email"],
        "/api/privacy",
    ),
    Way(
        "a notification preference",
        box("Weekly mail", "type=checkbox onchange=\"post('/api/me', {preferences: {weekly: checked}})\""),
        ["Weekly mail"],
        "weekly",
    ),
    Way(
        "a password that closes an account",
        post_form("/account/close", PASSWORD, "Continue"),
        [typed("Password", "hunter22"), "Continue"],
        "hunter22",
    ),
    Way(
        "a password reset by mail",
        post_form("/login/forgot", box("Email", "name=email"), "Continue"),
        [typed("Email", "a@b.test"), "Continue"],
        "a@b.test",
    ),
    Way(
        "a baker's cookies",
        "<div role=dialog>Order 12 cookies? " + button("OK", "post('/api/o', {n: 12})") + "</div>",
        ["OK"],
        "/api/o",
    ),
    Way(
        "consent to a treatment",
        post_form("/consent", box("I agree", "type=checkbox name=agree"), "Accept"),
        ["I agree", "Accept"],
        "agree=on",
    ),
    Way(
        "an editor that saves",
        "<div contenteditable role=textbox aria-label=Body oninput=\"later(() => post('/d/1', {ops: "
        '[{insert: innerText}]}))"></div>',
        [typed("Body", "Hello")],
        "Hello",
    ),
    clicking("a row's number in a list", "3", "post('/api/rating', {film: 7, stars: 3})", "/api/rating"),
    clicking("a Next that skips a task", "Next", "post('/api/queue/7', {outcome: 2})", "/api/queue"),
    clicking("a link by script", "Tea", "post('/api/picks', {id: 2})", "/api/picks"),
    clicking("an XMLHttpRequest", "Ja", "const x = new XMLHttpRequest(); x.open('POST', '/cgi'); x.send('7')", "/cgi"),
    clicking(
        "a request kept alive", "Fine", "fetch('/k', {method: 'POST', keepalive: true, body: 'seat=4'})", "seat=4"
    ),
    clicking(
        "XML-RPC",
        "Go",
        "fetch('/xmlrpc', {method: 'POST', headers: {'Content-Type': 'text/xml'}, body: "
        "'<methodCall><methodName>wp.newPost</methodName></methodCall>'})",
        "newPost",
    ),
    clicking("get or create", "Go", "post('/api/Rooms/GetOrCreateRoom', {n: 1})", "GetOrCreate"),
    clicking(
        "an event that is a command",
        "Go",
        "post('/api/events', {type: 'OrderShipped', order: 7, timestamp: Date.now()})",
        "OrderShipped",
    ),
    clicking("a check-in", "Here", "post('/api/check-in', {seat: 4})", "check-in"),
    clicking(
        "a write after its analytics",
        "Buy",
        "beacon('/collect', {event: 'click', url: location.href}); post('/api/b', {sku: 3})",
        "sku",
    ),
    clicking("a script's GET with a token", "Go", "fetch('/t?id=3&csrf_token=a1b2c3d4')", "/t?id=3"),
    clicking("a script's GET that saves", "Go", "fetch('/api/set?colour=red')", "colour=red"),
    following("a link that likes", "Nice", "/posts/7/like"),
    following("a link that archives", "Away", "/index.php?do=archive&id=7"),
    following("a link with a session key", "Hide", "/course/mod.php?hide=7&sesskey=Ab12Cd34Ef"),
    Way(
        "a redirect to an address that acts",
        "<a href=/l>Open</a>",
        ["Open"],
        "/7/delete",
        {"/l": Reply(status=302, headers={"Location": "/orders/7/delete"})},
    ),
    clicking(
        "a Phoenix event",
        "Go",
        "say(['4', '9', 'lv:phx-F1', 'event', {type: 'click', event: 'inc', value: {}}])",
        "inc",
        socket(),
    ),
    clicking(
        "an Action Cable message",
        "Go",
        "say({command: 'message', identifier: '{}', data: JSON.stringify({action: 'speak', text: 'hi'})})",
        "speak",
        socket(),
    ),
    clicking(
        "a mutation over a socket",
        "Go",
        "say({id: '1', type: 'subscribe', payload: {query: 'mutation { like }'}})",
        "like",
        socket(),
    ),
]

POPUP = {"/popup": "<script>fetch('/orders', {method: 'POST', body: 'item=lamp'})</script>"}
WRITES += [
    Way("a popup that orders", button("Go", "window.open('/popup')"), ["Go"], "lamp", POPUP),
    Way("a popup with no opener", button("Go", "window.open('/popup', '', 'noopener')"), ["Go"], "lamp", POPUP),
]
