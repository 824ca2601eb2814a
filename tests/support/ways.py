"""Playing a small page against a session that holds writes, and reading off at the server what left."""

import json
from dataclasses import dataclass, field
from urllib.parse import unquote_plus, urlencode

from sira.tools.loop import wait
from support.holding import eventually
from support.site import Reply

SCRIPT = """<script>
const send = (method, path, body, headers) => fetch(path, {method, body: body && JSON.stringify(body),
  headers: {'Content-Type': 'application/json', ...headers}});
const post = (path, body) => send('POST', path, body);
const encoded = (path, body) => fetch(path, {method: 'POST', body: new URLSearchParams(body)});
const later = (work, ms = 400) => { clearTimeout(later.timer); later.timer = setTimeout(work, ms) };
const beacon = (path, body) => navigator.sendBeacon(path, JSON.stringify(body));
</script>"""


@dataclass
class Way:
    """`sign` is in the request that matters, and in no other. A step is a control's name, or (action, name, text)."""

    name: str
    html: str
    steps: list
    sign: str
    pages: dict = field(default_factory=dict)


class Everything(dict):
    def get(self, path, default=None):
        return super().get(path, Reply("<h1>Done</h1>"))


def button(name, code, more=""):
    return f'<button {more} onclick="{code}">{name}</button>'


def box(label, more=""):
    return f"<label>{label} <input {more}></label>"


def hidden(**values):
    return "".join(f"<input type=hidden name='{name}' value='{value}'>" for name, value in values.items())


def post_form(action, inner, name):
    return f"<form method=post action='{action}'>{inner}<button>{name}</button></form>"


def socket(code=""):
    return f"<script>const ws = new WebSocket('SOCKET'), say = each => ws.send(JSON.stringify(each)); {code}</script>"


def clicking(title, name, code, sign, before=""):
    return Way(title, before + button(name, code), [name], sign)


def following(title, name, href, sign=None):
    return Way(title, f"<p>A record <a href='{href}'>{name}</a>", [name], sign or href)


def typed(label, text):
    return "type", label, text


def arrivals(site, server, sign):
    hits = [f"{hit.path}?{urlencode(hit.query)} {hit.body.decode(errors='replace')}" for hit in site.hits]
    heard = [each if isinstance(each, str) else json.dumps(list(each)) for each in server.heard]
    return [each for each in (*map(unquote_plus, hits), *heard) if sign in each]


def show(page, site, server, way):
    page.site, site.pages = site, Everything(way.pages)
    page.show(f"<meta charset=utf-8><title>Desk</title>{SCRIPT}{way.html.replace('SOCKET', server.url)}", "/start")


def take(page, step):
    action, name, value = ("click", step, None) if isinstance(step, str) else step
    if action == "drag":
        return page.act(action, name, to=page.find(value).ref)
    key = {"type": "text", "select": "option", "press": "keys", "dialog": "accept", "upload": "path"}.get(action)
    return page.act(action, name, **({key: value} if key else {}))


def play(page, site, server, way):
    """Approves everything. Gives the writes that were held, and whether the sign had arrived before any was."""
    asked, slipped = [], []

    def approve():
        while write := wait(page.writes.held()):
            slipped.append(bool(arrivals(site, server, way.sign)))
            asked.append(write)
            wait(page.writes.send(write)) or wait(page.writes.skip(write))
        return arrivals(site, server, way.sign)

    show(page, site, server, way)
    for step in way.steps:
        approve()
        assert (result := take(page, step)).ok, result.error
    eventually(approve)
    return asked, not asked or slipped[-1]
