"""sira graph"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import SetupError

_FORMATS = {".png": "png", ".svg": "svg", ".txt": "text", ".mmd": "mermaid", ".mermaid": "mermaid"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=sorted(set(_FORMATS.values())), help="default: by --out, else mermaid")
    parser.add_argument("--out", metavar="FILE", type=Path, help="write a .png, .svg, .txt or .mmd file")


def main(args: Namespace) -> int:
    kind = args.format or (_FORMATS.get(args.out.suffix.lower()) if args.out else "mermaid")
    if kind is None:
        raise SetupError(f"Cannot tell the format of {args.out}: end its name in {', '.join(_FORMATS)}.")
    if kind == "png" and args.out is None:
        raise SetupError("A PNG needs a file: add --out graph.png.")
    drawing = _draw(kind)
    if args.out is None:
        print(drawing.decode(), end="")
        return 0
    try:
        args.out.parent.mkdir(parents=True, exist_ok=True)
        args.out.write_bytes(drawing)
    except OSError as error:
        raise SetupError(f"Cannot write {args.out}: {error.strerror}.") from None
    print(args.out)
    return 0


def _draw(kind: str) -> bytes:
    from ..graph.agent import create_sira
    from ..graph.drawing.layout import lay_out
    from ..graph.drawing.picture import draw_png, draw_svg
    from ..graph.drawing.text import draw_text

    graph = create_sira("embedded").get_graph(xray=True)  # every model and mode has the same graph
    if kind == "mermaid":
        return graph.draw_mermaid().encode()
    layout = lay_out(graph)
    return (
        draw_png(layout) if kind == "png" else draw_svg(layout) if kind == "svg" else f"{draw_text(layout)}\n".encode()
    )
