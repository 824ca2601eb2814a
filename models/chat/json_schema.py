"""A JSON Schema as a pydantic model, for results whose shape is given in a file."""

import keyword
from collections.abc import Iterator, Mapping
from typing import Any, cast

from jsonschema import Draft202012Validator, SchemaError, ValidationError
from jsonschema.validators import validator_for
from pydantic import BaseModel, ConfigDict, Field, JsonValue, RootModel, create_model, model_validator
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from ...errors import SetupError

_SHAPING = {"type", "properties", "items", "$ref", "enum", "const", "anyOf", "oneOf", "allOf"}
_SCALARS: dict[str, Any] = {"string": str, "integer": int, "number": int | float, "boolean": bool}


def schema_model(json_schema: Mapping[str, Any]) -> type[BaseModel]:
    """Values are checked against the schema itself. Any of them may be null or absent, which means not found."""
    schema = _checked(json_schema)
    validator = validator_for(schema, Draft202012Validator)(schema, registry=Registry[Any]())

    def check(value: Any) -> Any:
        for error in validator.iter_errors(value):
            if not _is_gap(error):
                raise ValueError(f"{error.json_path}: {error.message[:200]}")
        return _filled(value, schema, schema)

    def given_schema(*_: object, **__: object) -> dict[str, Any]:
        return schema

    validators: dict[str, Any] = {"_check": model_validator(mode="before")(staticmethod(check))}
    properties = _resolved(schema, schema).get("properties")
    if properties:
        config = ConfigDict(extra="allow", serialize_by_alias=True, protected_namespaces=())
        fields = {_field_name(name, index): _field(name, part) for index, (name, part) in enumerate(properties.items())}
        base = create_model("Result", __config__=config, __validators__=validators, **fields)
    else:
        base = create_model("Result", __base__=RootModel[JsonValue], __validators__=validators)
    members: dict[str, Any] = {"model_json_schema": staticmethod(given_schema), "__module__": __name__}
    return cast(type[BaseModel], type("Result", (base,), members))


def _checked(given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping) or not _SHAPING & cast(Mapping[str, Any], given).keys():
        raise SetupError(
            'The schema is not a JSON Schema: it needs a "type" or "properties", as in {"type": "object"}.'
        )
    schema = dict(cast(Mapping[str, Any], given))
    if not isinstance(schema.get("$schema", ""), str):
        raise SetupError("The schema is not valid at $schema: it must be text.")
    try:
        validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        raise SetupError(f"The schema is not valid at {error.json_path}: {error.message[:200]}.") from None
    for reference in _references(schema):
        _resolved({"$ref": reference}, schema)
    return schema


def _references(node: JsonValue) -> Iterator[str]:
    if isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
        yield reference
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _references(child)


def _resolved(node: Any, root: dict[str, Any]) -> dict[str, Any]:
    """Nothing is fetched: a reference must lead to a part of the same schema."""
    resolver = Registry[Any]().resolver_with_root(DRAFT202012.create_resource(root))
    followed: list[str] = []
    while isinstance(node, dict) and (reference := cast(dict[str, Any], node).get("$ref")):
        if reference in followed:
            raise SetupError(f"The schema's reference {reference!r} leads only to itself.")
        followed.append(reference)
        try:
            node = resolver.lookup(reference).contents
        except Unresolvable:
            raise SetupError(f"The schema refers to {reference!r}, which is not in it.") from None
    return cast(dict[str, Any], node) if isinstance(node, dict) else {}


def _is_gap(error: ValidationError) -> bool:
    if (
        error.instance is None
        or error.validator == "required"
        or (error.validator == "minItems" and not error.instance)
    ):
        return True
    branches: dict[object, list[ValidationError]] = {}
    for inner in error.context or []:  # anyOf and oneOf
        branches.setdefault(inner.relative_schema_path[0], []).append(inner)
    return any(all(map(_is_gap, branch)) for branch in branches.values())


def _filled(value: JsonValue, node: Any, root: dict[str, Any]) -> JsonValue:
    """With every property that the schema names."""
    schema = _resolved(node, root)
    if isinstance(value, list):
        return [_filled(item, schema.get("items"), root) for item in value]
    if isinstance(value, dict):
        return value | {
            name: _filled(value.get(name), part, root) for name, part in schema.get("properties", {}).items()
        }
    return [] if value is None and schema.get("type") == "array" else value


def _field_name(name: str, index: int) -> str:
    usable = name.isidentifier() and not keyword.iskeyword(name) and not name.startswith(("_", "model_"))
    return name if usable and not hasattr(BaseModel, name) else f"property_{index}_"


def _field(name: str, part: Any) -> Any:
    described = cast(dict[str, Any], part) if isinstance(part, dict) else {}
    scalar = _SCALARS.get(str(described.get("type")))
    return (scalar | None if scalar else JsonValue, Field(None, alias=name, description=described.get("description")))
