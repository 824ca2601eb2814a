"""Replies over a WebSocket are waited for. Heartbeats, tickers and messages that get no reply are not."""

import itertools
import time

import pytest

from support.sockets import socket_server


def dashboard(page, server, script="", ask="socket.send(name)"):
    """A message is shown as the figure, unless it is an order for the page."""
    page.show(f"""<main id=app style="height:100vh"><button onclick="ask('west')">West</button>
        <button onclick="ask('east')">East</button><p id=figure>Revenue 1000</p><p id=price></p></main><script>
        const socket = new WebSocket("{server.url}"), ask = (name) => {ask};
        opened = new Promise((done) => socket.onopen = done);
        socket.onmessage = ({{data}}) => {{
          if (data.startsWith("state ")) app.dataset.state = data.slice(6);
          else if (data.startsWith("price ")) price.innerText = data;
          else if (!["ok", "pong"].includes(data)) figure.innerText = data;
        }}; {script}</script>""")
    page.js("opened")


def in_turn(*steps):
    """Sends each text, and sleeps for each number."""

    def answer(message, send):
        for step in steps:
            send(step.format(message)) if isinstance(step, str) else time.sleep(step)

    return answer


def heavy(*steps):
    return pytest.param(steps, marks=pytest.mark.heavy)


@pytest.mark.parametrize(
    "steps",
    [
        (0.8, "Revenue {}"),
        heavy("ok", 2, "Revenue {}"),
        heavy("Started", 0.5, "Halfway", 0.5, "Revenue {}"),
        heavy("state running", "Started", 5.5, "Revenue {}", "state idle"),
    ],
    ids=["late", "acknowledged", "in parts", "busy"],
)
def test_the_whole_reply_is_waited_for(page, steps):
    with socket_server(in_turn(*steps)) as server:
        dashboard(page, server)
        for _ in range(2):
            page.js("figure.innerText = 'Revenue 1000'")
            assert page.do("click", "West").summary == "appeared: Revenue west; gone: Revenue 1000"
        assert "still" not in page.see().text


@pytest.mark.heavy
@pytest.mark.parametrize(
    "ask",
    [
        "setTimeout(() => socket.send(name), 300)",
        "socket.send(new TextEncoder().encode(name))",
        "{ own = new WebSocket(socket.url); own.onmessage = socket.onmessage; own.onopen = () => own.send(name) }",
    ],
    ids=["debounced", "binary", "new socket"],
)
def test_however_the_question_is_sent(page, ask):
    with socket_server(in_turn(0.8, "Revenue 7")) as server:
        dashboard(page, server, ask=ask)
        assert "Revenue 7" in page.do("click", "West").summary


def test_a_page_that_is_filled_over_a_socket_is_waited_for(page):
    with socket_server(greet=lambda send: time.sleep(1) or send("Revenue 7")) as server:
        script = f"new WebSocket('{server.url}').onmessage = ({{data}}) => document.body.innerText = data"
        assert page.show(f"<body><script>{script}</script>").text == "Revenue 7"


@pytest.mark.heavy
def test_a_kind_of_message_that_gets_no_reply_is_waited_for_once(page):
    with socket_server(lambda message, send: message == "east" and in_turn(1, "Revenue 7")(message, send)) as server:
        dashboard(page, server)
        first, second = page.do("click", "West"), page.do("click", "West")
        assert "no reply has come" in first.summary and first.changed
        assert second.summary == "nothing changed"
        assert "Revenue 7" in page.do("click", "East").summary and server.heard == ["west", "west", "east"]


@pytest.mark.parametrize(
    "beat",
    [
        "setInterval(() => socket.readyState && socket.send('ping'), 40)",
        "(async () => { await opened; for (let n = 0; ; n++)"
        " await new Promise((go) => setTimeout(go, 40, socket.send(`ping ${n}`))) })()",
    ],
    ids=["interval", "loop"],
)
def test_heartbeats_are_not_waited_for(page, beat):
    """None is answered, so an action that had waited for one would say so."""
    with socket_server() as server:
        dashboard(page, server, beat, ask="figure.after(name)")
        assert page.do("click", "West").summary == "appeared: west" and len(server.heard) > 2


@pytest.mark.heavy
def test_a_ticker_neither_passes_for_the_reply_nor_prolongs_it(page):
    def tick(send):
        for number in itertools.count():
            send(f"price {number}")
            time.sleep(0.1)

    with socket_server(in_turn(2, "Revenue 7"), greet=tick) as server:
        dashboard(page, server)
        summary = page.do("click", "West").summary
        assert "Revenue 7" in summary and "still" not in summary and "still" not in page.see().text


@pytest.mark.heavy
def test_a_reply_that_streams_on_is_said_to(page):
    def stream(message, send):
        for letters in itertools.product("abcdefgh", repeat=4):
            send("".join(letters))
            time.sleep(0.1)

    with socket_server(stream) as server:
        dashboard(page, server)
        assert "still changing" in page.do("click", "West").summary
        assert page.see().text.startswith("The page is still changing")
