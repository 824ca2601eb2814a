"""Generated pages of a given size, for the browser layer's benchmarks."""

from pathlib import Path

_COUNTER = '<h1>Stock</h1><p><button onclick="count.textContent++">Count</button> Clicks: <b id="count">0</b></p>'
_CONTROLS = (
    '<a href="/item/{0}">Item {0}</a>',
    '<button onclick="this.blur()">Pick {0}</button>',
    '<input aria-label="Amount {0}" size="4">',
)


def write_page(folder: Path, controls: int) -> str:
    """A counting button, then rows of prose with a link, a button or a field each. Returns the page's path."""
    rows = (f"<div>Shelf {n} holds {n % 17} boxes. {_CONTROLS[n % 3].format(n)}</div>" for n in range(1, controls))
    (folder / f"{controls}.html").write_text(f"<!doctype html><title>Stock</title>{_COUNTER}{''.join(rows)}")
    return f"/{controls}.html"
