"""JSON Lines and YAML. Values stay as they were written: 007 keeps its zeros, and `no` is a word."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import yaml

from ...documents.content import RowError
from ...documents.records import values_in
from ...errors import SetupError
from .rows import MAX_COLUMNS, Row, check_count, column_name

_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]\ufeff]|(?://|#).*)*")  # so that a JSON array reads the same
_NO_COMMENT = re.compile(r"[ \t]+#(\w| ?\d).*")
_YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DEEPEST = 4  # a file's tasks, a task, its data, a list of values


@dataclass(frozen=True)
class _Mapping:
    """Pairs, so that a key given twice is noticed."""

    pairs: list[tuple[str, Any]]


def read_json_lines(text: str) -> list[Row]:
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_Mapping)
    rows: list[Row] = []
    for number, value in values_in(text, decoder, _BETWEEN_OBJECTS):
        rows.append(_row(number, value))
        check_count(len(rows))
    return rows


def read_yaml(text: str) -> list[Row]:
    """A list of tasks; or `tasks:` with that list, beside values that all of them share."""
    rows: list[Row] = []
    try:
        _check_yaml(text)
        for document in cast(Iterator[yaml.Node], cast(Any, yaml).compose_all(text, _YAML_LOADER)):
            tasks, shared = _split_document(document)
            for task in tasks:
                if (value := _plain(task)) is not None:
                    row = _row(_line(task), value)
                    rows.append(Row(row.number, shared | row.cells))
                check_count(len(rows))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"this is not valid YAML ({getattr(error, 'problem', None) or 'it has a forbidden character'})."
        raise RowError(mark.line + 1 if mark else 1, cause) from None
    return rows


def _check_yaml(text: str) -> None:
    """From the parser's events, before anything is built: that is slow, and deep nesting crashes it."""
    items, lines = 0, re.split("[\n\x85\u2028\u2029]", text)
    is_list: list[bool] = []
    for event in cast(Iterator[Any], cast(Any, yaml).parse(text, _YAML_LOADER)):
        if isinstance(event, yaml.NodeEvent) and is_list in ([True], [False, True]):
            items += 1
            check_count(items if len(is_list) == 1 else items - MAX_COLUMNS)
        if isinstance(event, yaml.CollectionStartEvent):
            is_list.append(isinstance(event, yaml.SequenceStartEvent))
        elif isinstance(event, yaml.CollectionEndEvent):
            is_list.pop()
        if len(is_list) > 2 * _DEEPEST:
            raise RowError(_line(event), "this is nested too deeply.")
        if isinstance(event, yaml.ScalarEvent):
            _check_uncut(event, lines)


def _check_uncut(event: Any, lines: list[str]) -> None:
    """YAML takes the rest of `Cancel order #1042` for a comment."""
    line: int = event.end_mark.line
    if not event.style and line < len(lines) and (cut := _NO_COMMENT.match(lines[line], event.end_mark.column)):
        cause = f"{cut[0].strip()[:60]!r} would be dropped as a comment."
        raise RowError(line + 1, f"{cause} Put the value in quotes, or the comment on a line of its own.")


def _split_document(document: yaml.Node) -> tuple[list[yaml.Node], dict[str, str]]:
    if isinstance(document, yaml.SequenceNode):
        return document.value, {}
    pairs = _pairs(document) if isinstance(document, yaml.MappingNode) else []
    tasks = next((node for key, node in pairs if column_name(key) == "tasks"), None)
    if tasks is None:
        return [document], {}
    if not isinstance(tasks, yaml.SequenceNode):
        raise SetupError("`tasks` must be a list.")
    shared: list[tuple[str, Any]] = []
    for key, node in pairs:
        if node is not tasks:
            value = _plain(node)
            shared += value.pairs if column_name(key) == "defaults" and isinstance(value, _Mapping) else [(key, value)]
    return tasks.value, _row(_line(document), _Mapping(shared)).cells


def _line(node: Any) -> int:
    return node.start_mark.line + 1


def _pairs(node: yaml.MappingNode) -> list[tuple[str, yaml.Node]]:
    """With those of `<<: *anchor`, unless the mapping has its own."""
    own = [(str(key.value), value) for key, value in node.value if key.tag != "tag:yaml.org,2002:merge"]
    merged = yaml.MappingNode(node.tag, list(node.value), node.start_mark)
    yaml.constructor.SafeConstructor().flatten_mapping(merged)  # pyright: ignore
    inherited = {str(key.value): value for key, value in merged.value}
    return [*own, *((key, value) for key, value in inherited.items() if key not in dict(own))]


def _plain(node: yaml.Node, depth: int = 1) -> object:
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag == "tag:yaml.org,2002:null" else node.value
    if depth >= _DEEPEST or len(node.value) > MAX_COLUMNS:
        raise RowError(_line(node), f"this is nested too deeply, or has over {MAX_COLUMNS} entries.")
    if isinstance(node, yaml.MappingNode):
        return _Mapping([(key, _plain(value, depth + 1)) for key, value in _pairs(node)])
    return [_plain(item, depth + 1) for item in node.value]


def _row(number: int, task: object) -> Row:
    if isinstance(task, str):
        return Row.of(number, [("goal", task)])
    if not isinstance(task, _Mapping):
        raise RowError(number, "a task must be a goal, or keys with values.")
    pairs: list[tuple[str, object]] = []
    for key, value in task.pairs:
        pairs += value.pairs if column_name(key) == "data" and isinstance(value, _Mapping) else [(key, value)]
    return Row.of(number, ((key, _text(number, key, value)) for key, value in pairs))


def _text(number: int, key: str, value: object) -> str:
    items = cast(list[object], value) if isinstance(value, list) else [value]
    if any(isinstance(item, list | _Mapping) for item in items):
        raise RowError(
            number, f"{key!r} must be text, a number or a list of them. In YAML, quote text that starts with {{."
        )
    return "\n".join(json.dumps(item) if isinstance(item, bool) else str(item) for item in items if item is not None)
