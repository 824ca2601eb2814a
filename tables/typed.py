"""A list in the user's schema, filled from a table. A template names the column for each of an item's fields."""

import re
from collections.abc import Callable, Mapping
from typing import Any, cast

from pydantic import JsonValue

from .cells import Value
from .table import Table

Schema = Mapping[str, Any]
EACH_ROW = "$each_row"
_DEEPEST = 4
_DESCRIPTION = 120


def shape_of(schema: Schema, root: Schema | None = None, depth: int = 0) -> str:
    """In a line, such as {issues: [{id: integer, title: string}]}."""
    root = root or schema
    schema = _resolved(schema, root)
    if depth > _DEEPEST:
        return "…"
    if "items" in schema:
        return f"[{shape_of(schema['items'], root, depth + 1)}]"
    if fields := schema.get("properties"):
        return "{" + ", ".join(_field(name, part, root, depth) for name, part in fields.items()) + "}"
    kind = "|".join(map(str, schema.get("enum", ()))) or schema.get("format") or _kind(schema) or "any"
    return kind + "?" * bool(schema.get("or_null"))


def _field(name: str, schema: Any, root: Schema, depth: int) -> str:
    about = " ".join(_resolved(schema, root).get("description", "").split())[:_DESCRIPTION]
    return f"{name}: {shape_of(schema, root, depth + 1)}" + f" ({about})" * bool(about)


def has_a_list(schema: Schema) -> bool:
    return "[" in re.sub(r" \([^)]*\)", "", shape_of(schema))


def by_names(schema: Schema, table: Table) -> JsonValue:
    """The template, if the schema holds only a list, whose fields are named as columns are. Otherwise None."""
    outer, wrappers = _resolved(schema, schema), list[str]()
    while len(outer.get("properties", ())) == 1 and len(wrappers) < _DEEPEST:
        ((name, part),) = outer["properties"].items()
        outer, wrappers = _resolved(part, schema), [name, *wrappers]
    if "items" not in outer:
        return None
    columns = {_bare(name): name for name in reversed(table.names)}
    fields: dict[str, Any] = _resolved(outer["items"], schema).get("properties", {})
    if fields and all(_bare(name) in columns for name in fields) and len(columns) == len(table.names):
        template: JsonValue = {EACH_ROW: {name: columns[_bare(name)] for name in fields}}
    elif not fields and len(table.names) == 1:
        template = {EACH_ROW: table.names[0]}
    else:
        return None
    for name in wrappers:
        template = {name: template}
    return template


def filled(value: JsonValue, table: Table, schema: Schema, root: Schema | None = None) -> JsonValue:
    """With the table's rows in place of each template. The ValueError names a column that is not there."""
    root = root or schema
    schema = _resolved(schema, root)
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict) and EACH_ROW in value[0]:
        value = value[0]
    if isinstance(value, list):
        return [filled(item, table, schema.get("items", {}), root) for item in value]
    if not isinstance(value, dict):
        return value
    if EACH_ROW in value:
        item_of = _reader(value[EACH_ROW], table, schema.get("items", {}), root)
        return [item_of(index) for index in range(len(table.rows))]
    return {name: filled(item, table, schema.get("properties", {}).get(name, {}), root) for name, item in value.items()}


def _reader(template: JsonValue, table: Table, schema: Schema, root: Schema) -> Callable[[int], JsonValue]:
    schema = _resolved(schema, root)
    if template is None:
        return lambda _: None
    if isinstance(template, dict):
        fields = schema.get("properties", {})
        readers = {name: _reader(part, table, fields.get(name, {}), root) for name, part in template.items()}
        return lambda row: {name: read(row) for name, read in readers.items()}
    if template not in table.names:
        raise ValueError(f"{template!r} is no column: name one of {', '.join(map(repr, table.names))}, or write null")
    column = table.names.index(str(template))
    return lambda row: _as_wanted(table.rows[row][column], table.cells[row][column], schema, root)


def _as_wanted(value: Value, shown: Value, schema: Schema, root: Schema) -> JsonValue:
    text, kind = "" if shown is None else str(shown), _kind(schema)
    if kind == "array":
        item = _resolved(schema.get("items", {}), root)
        return [_as_wanted(part, part, item, root) for part in map(str.strip, re.split(r"\n|[,;] ", text)) if part]
    if choices := schema.get("enum"):
        return next((each for each in choices if _bare(str(each)) == _bare(text)), text or None)
    if kind == "string" and schema.get("format") not in ("date", "date-time"):
        return text if text or not schema.get("or_null") else None
    if value is None or not text.strip():
        return None
    if kind == "boolean":
        return {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}.get(_bare(text), text)
    if kind == "integer" and (digits := re.fullmatch(r"#?(-?\d+)(?:\.0)?", str(value))):
        return int(digits[1])
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d ", value) and kind == "string":
        return value[:10] if schema["format"] == "date" else value.replace(" ", "T")
    return value


def _kind(schema: Schema) -> str:
    kinds: list[str] = schema["type"] if isinstance(schema.get("type"), list) else [schema.get("type", "")]
    return next((kind for kind in kinds if kind != "null"), "")


def _resolved(schema: object, root: Schema, depth: int = 0) -> Schema:
    """Past references, and past the null of an optional value."""
    if not isinstance(schema, Mapping) or depth > 2 * _DEEPEST:
        return {}
    given = cast(Schema, schema)
    own = {key: given[key] for key in ("description",) if key in given}
    if "$ref" in given:
        target: Any = root
        for step in given["$ref"].split("/")[1:]:
            target = target.get(step, {})
        return {**_resolved(target, root, depth + 1), **own}
    options = [_resolved(each, root, depth + 1) for key in ("anyOf", "oneOf", "allOf") for each in given.get(key, ())]
    if real := [each for each in options if each.get("type") != "null"]:
        return {**real[0], **own, "or_null": len(real) < len(options)}
    return {**given, "or_null": "null" in given.get("type", "")}


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
