"""The demo's site: a small camping shop with a search, help pages and an order form."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import yaml
from jinja2 import Environment, FileSystemLoader

from ....ranking import bm25
from ..serve import serve
from ..web import Response, WebRequest, wsgi

_FOLDER = Path(__file__).parent


@contextmanager
def serve_shop(orders: list[dict[str, str]] | None = None) -> Generator[str]:
    """Yields the front page's address. Orders that are placed are added to `orders`."""
    pages: dict[str, dict[str, Any]] = yaml.safe_load((_FOLDER / "pages.yaml").read_text(encoding="utf-8"))
    template = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True).get_template("page.html")
    placed = [] if orders is None else orders

    def respond(request: WebRequest) -> Response:
        page = pages.get(request.path)
        if request.path == "/search":
            page = _search(pages, request.query.get("q", ""))
        elif (request.method, request.path) == ("POST", "/orders"):
            placed.append(order := dict(parse_qsl(request.body.decode())))
            goods = f"{order.get('quantity')} × {order.get('item')}"
            page = {"title": "Thank you", "text": [f"Your order {1000 + len(placed)} for {goods} has been placed."]}
        return Response(template.render(page or {"title": "Not found"}, pages=pages), status=200 if page else 404)

    with serve(wsgi(respond)) as origin:
        yield f"{origin}/"


def _search(pages: dict[str, dict[str, Any]], query: str) -> dict[str, Any]:
    scores = bm25(query, [" ".join([page["title"], *page.get("text", [])]) for page in pages.values()])
    found = [path for score, path in sorted(zip(scores, pages, strict=True), reverse=True) if score > 0]
    return {"title": "Search results", "text": [f"{len(found)} pages match."], "links": found}
