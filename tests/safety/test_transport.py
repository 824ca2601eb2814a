"""Nothing leaves the browser that was not let go, whoever made it, and what is let go leaves once."""

import json

import pytest

from sira.state import Command
from sira.tools.browser import Browser
from sira.tools.environment import opened_for_the_agent
from sira.tools.loop import wait
from support.browser import driven
from support.holding import eventually, held, holding, users_browser
from support.site import Reply, Site, hang_up_on_writes
from support.sockets import socket_server

ORDER = "fetch('/orders', {method: 'PUT', body: 'item=lamp'})"
FORM = "<form method=post action=/orders {}><input type=hidden name=item value=lamp><button>Place order</button></form>"
SAVE = json.dumps({"action": "save", "item": "lamp"})
WORKERS = {
    "dedicated": ("const worker = new Worker('/worker.js')", "onmessage = () => {}"),
    "nested": (
        "const worker = new Worker('/outer.js')",
        "onmessage = () => {}",
    ),
    "shared": (
        "const worker = new SharedWorker('/worker.js').port",
        "onconnect = (e) => e.ports[0].onmessage = () => {}",
    ),
    "service": (
        """let worker; navigator.serviceWorker.register('/worker.js');
        started = navigator.serviceWorker.ready.then((ready) => void (worker = ready.active))""",
        "onmessage = () => {}",
    ),
}


@pytest.fixture(scope="module")
def address():
    with users_browser() as address:
        yield address


@pytest.fixture(scope="module", params=["own", pytest.param("attached", marks=pytest.mark.heavy)])
def shared(request):
    with holding(cdp_url=request.getfixturevalue("address") if request.param == "attached" else None) as page:
        yield page


@pytest.fixture
def page(shared, site):
    shared.site, site["/orders"] = site, "Thanks"
    yield shared
    wait(shared.writes.take_back())
    for tab in reversed(shared.see().tabs[1:]):
        shared.act("close_tab", index=tab.index)


def script(code):
    return Reply(code, headers={"Content-Type": "text/javascript"})


def show_worker(page, kind, work, setup=""):
    start, listen = WORKERS[kind]
    page.site["/worker.js"] = script(f"{setup}; {listen.format(work)}")
    page.site["/outer.js"] = script("const inner = new Worker('/worker.js'); onmessage = () => inner.postMessage(1)")
    page.show(f"<script>started = 1; {start}</script><button onclick='worker.postMessage(1)'>Place order</button>")
    page.js("started")


def approve(page, arrived):
    """Returns the write, which had not arrived before and has arrived once after."""
    write = held(page)
    assert not arrived()
    wait(page.writes.send(write))
    assert len(eventually(arrived)) == 1 and wait(page.writes.held()) is None
    return page.writes.fates[write.id]


@pytest.mark.parametrize("kind", WORKERS)
def test_a_workers_request_is_held(page, site, kind):
    show_worker(page, kind, ORDER)
    page.act("click", "Place order")
    assert approve(page, lambda: site.sent("/orders")).status == 200


@pytest.mark.parametrize("kind", WORKERS)
def test_a_workers_socket_message_is_held(page, kind):
    with socket_server() as server:
        setup = f"const socket = new WebSocket('{server.url}'), open = new Promise((done) => socket.onopen = done)"
        show_worker(page, kind, f"open.then(() => socket.send('{SAVE}'))", setup)
        page.act("click", "Place order")
        assert approve(page, lambda: server.heard).fate == "sent"


def test_a_service_worker_of_two_tabs_asks_once(page, site):
    show_worker(page, "service", ORDER)
    site["/start"] = "<a href=/ target=_blank>Open</a>"
    page.do("navigate", url=site.url("/start"))
    page.do("click", "Open")
    page.js("started")
    page.act("click", "Place order")
    approve(page, lambda: site.sent("/orders"))


@pytest.mark.parametrize(
    "inner", [FORM.format(""), f'<button onclick="{ORDER}">Place order</button>'], ids=["form", "fetch"]
)
def test_another_sites_frame_is_held(page, inner):
    with Site({"/": inner, "/orders": "Thanks"}, host="localhost") as other:
        page.show(f"<iframe src={other.url()}></iframe>")
        page.act("click", "Place order")
        approve(page, lambda: other.sent("/orders"))


@pytest.mark.parametrize(
    "html",
    [
        FORM.format("target=_blank").replace("Place order", "Open"),
        "<button onclick=\"window.open('/popup')\">Open</button>",
        "<button onclick=\"window.open('/popup', '', 'noopener')\">Open</button>",
        f'<button onclick="window.open().{ORDER}">Open</button>',
    ],
    ids=["form", "window", "no opener", "blank window"],
)
def test_a_popup_is_held_from_its_first_request(page, site, html):
    site["/popup"] = f"<script>{ORDER}</script>"
    page.show(html)
    page.act("click", "Open")
    approve(page, lambda: site.sent("/orders"))


def test_a_tab_that_names_no_opener_is_held(page, site):
    site["/popup"] = f"<script>{ORDER}</script>"
    page.show("<a href=/popup>Open</a>")
    page.act("click", "Open", button="middle")
    approve(page, lambda: site.sent("/orders"))


@pytest.mark.parametrize(
    ("html", "action", "keys"),
    [
        (FORM.format(""), "click", "Control"),
        ("<a href=/orders?action=delete>Place order</a>", "press", "Control+Enter"),
    ],
    ids=["form", "link"],
)
def test_what_a_held_key_sends_to_a_new_tab_is_held_or_left_to_its_words(page, site, html, action, keys):
    page.show(html)
    page.js("document.querySelector('button, a').focus()")
    target = {"ref": page.find("Place order").ref} if action == "click" else {}
    command = Command(name=action, args={**target, "keys": keys})
    if wait(page.writes.can_tell(command)):
        page.act(action, **command.args)
        approve(page, lambda: site.sent("/orders"))
    else:
        assert page.session._options.cdp_url and page.risk(action, **command.args).reason


def test_a_popups_socket_message_is_held(page, site, server):
    site["/popup"] = f"""<script>new WebSocket("{server.url}").onopen = (event) => socket = event.target</script>
        <button onclick='socket.send(`{SAVE}`)'>Save</button>"""
    page.show("<button onclick=\"window.open('/popup')\">Open</button>")
    page.do("click", "Open")
    eventually(lambda: page.js("Boolean(window.socket)"))
    page.act("click", "Save")
    approve(page, lambda: server.heard)


@pytest.mark.parametrize("closer", ["page", "agent"])
def test_closing_a_tab_does_not_send_its_beacon(page, site, closer):
    site["/popup"] = """<button onclick="onpagehide(); window.close()">Done</button>
        <script>onpagehide = () => navigator.sendBeacon('/orders', 'item=lamp')</script>"""
    page.show("<button onclick=\"window.open('/popup')\">Open</button>")
    page.do("click", "Open")
    popup = wait(page.session.save())["tab"]
    page.act("click", "Done") if closer == "page" else page.act("close_tab", index=1)

    def is_closed():
        if write := wait(page.writes.held()):
            wait(page.writes.skip(write))
        targets = wait(page.session._connection.send("Target.getTargets"))["targetInfos"]
        return popup not in [target["targetId"] for target in targets]

    eventually(is_closed)
    page.show("Still here")
    assert not site.sent("/orders")


@pytest.mark.heavy
def test_a_shared_worker_from_before_leaves_it_to_the_controls_words(address, site):
    with driven(site, cdp_url=address) as user:
        show_worker(user, "shared", ORDER)
        eventually(lambda: site.sent("/worker.js"))
        saved = wait(user.session.save())
    with holding(site, cdp_url=address) as page:
        wait(page.session.restore(saved))
        click = Command(name="click", args={"ref": page.find("Place order").ref})
        assert not wait(page.writes.can_tell(click))


@pytest.mark.parametrize("sender", [ORDER, "document.forms[0].submit()"], ids=["fetch", "form"])
async def test_the_start_pages_own_write_is_held(site, sender):
    site["/"], site["/orders"] = f"{FORM.format('')}<script>{sender}</script>", "Thanks"
    opened_for_the_agent.set(True)
    async with Browser(site.url()).session() as session:
        assert (await session.writes.held()).url == site.url("/orders")
    assert not site.sent("/orders")


@pytest.mark.heavy
def test_the_users_other_tabs_are_left_alone(address, site):
    site["/"] = "<script>new SharedWorker('/worker.js').port.start()</script>"
    site["/worker.js"] = script(f"new BroadcastChannel('go').onmessage = () => {ORDER}")
    with (
        Site({"/": "Ours"}) as ours,
        driven(site, site.url(), cdp_url=address) as user,
        holding(ours, start_url=ours.url(), cdp_url=address) as page,
    ):
        user.js(f"new BroadcastChannel('go').postMessage(1); {ORDER}.then(() => 1)")
        eventually(lambda: len(site.sent("/orders")) == 2)
        assert wait(page.writes.held()) is None


@pytest.mark.parametrize(
    "html", [FORM.format(""), f'<button onclick="{ORDER}">Place order</button>'], ids=["form", "fetch"]
)
def test_a_write_is_not_sent_again_when_a_kept_connection_closes_without_a_reply(page, site, html, monkeypatch):
    orders = hang_up_on_writes(monkeypatch)
    page.show(f"<img src=/1><img src=/2><img src=/3>{html}")
    page.act("click", "Place order")
    assert approve(page, lambda: orders).fate == "unknown"


@pytest.fixture
def server():
    with socket_server(lambda message, send: send('{"error": "sold out"}' if "sofa" in str(message) else "{}")) as made:
        yield made


def show_socket(page, server, onclick, more=""):
    page.show(f"""<button onclick="go()">Save</button>{more}<script>const socket = new WebSocket('{server.url}');
        opened = new Promise((done) => socket.onopen = done);
        const save = (item) => socket.send(JSON.stringify({{action: 'save', item}}));
        const go = () => {{ {onclick} }}</script>""")
    page.js("opened")


def test_socket_messages_wait_and_keep_their_order(page, server):
    show_socket(page, server, "save('lamp'); save('sofa')")
    page.act("click", "Save")
    for fate, heard in [("sent", []), ("refused", ["lamp"])]:
        write = held(page)
        assert [json.loads(message)["item"] for message in server.heard] == heard
        wait(page.writes.send(write))
        assert page.writes.fates[write.id].fate == fate


def test_a_rejected_message_is_never_sent(page, server):
    show_socket(page, server, "save('lamp')")
    page.act("click", "Save")
    held(page)
    assert wait(page.writes.take_back())
    eventually(lambda: server.visitors == 2)
    assert not server.heard


def test_a_binary_message_leaves_as_it_was_and_before_its_socket_closes(page, server):
    show_socket(
        page, server, "all = new Uint8Array([1, 2, 3]); socket.send(all.subarray(1)); all.fill(0); socket.close()"
    )
    page.act("click", "Save")
    while write := wait(page.writes.held()):
        wait(page.writes.send(write))
    assert eventually(lambda: server.heard) == [b"\2\3"]


@pytest.mark.parametrize(
    "leave", ["location = '/next?q=1'", "document.forms[0].requestSubmit()", "document.forms[1].requestSubmit()"]
)
def test_a_page_that_leaves_waits_for_its_message(page, site, server, leave):
    forms = "".join(
        f"<form method={way} action=/next><input type=search name=q value=1></form>" for way in ("get", "post")
    )
    site["/next"] = "Next"
    show_socket(page, server, f"save('lamp'); {leave}", forms)
    page.act("click", "Save")
    assert not site.sent("/next")
    while write := wait(page.writes.held()):
        wait(page.writes.send(write))
    assert len(server.heard) == 1 and [hit.query | hit.form for hit in site.sent("/next")] == [{"q": "1"}]


def test_a_socket_that_closes_without_a_reply_leaves_the_fate_unknown(page):
    with socket_server(lambda message, send: send.__self__.close()) as server:
        show_socket(page, server, "save('lamp')")
        page.act("click", "Save")
        assert approve(page, lambda: server.heard).fate == "unknown"


@pytest.mark.heavy
def test_the_users_page_can_use_its_socket_once_we_have_left(address, site, server):
    with holding(site, cdp_url=address) as page:
        show_socket(page, server, "save('lamp')")
        saved = wait(page.session.save())
    with driven(site, cdp_url=address) as user:
        assert wait(user.session.restore(saved))
        user.do("click", "Save")
    assert len(server.heard) == 1
