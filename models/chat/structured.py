"""The result in the user's schema. What was not found is None, or an empty list, even where the schema requires it."""

import json
import math
import re
from contextlib import suppress
from copy import copy
from types import UnionType
from typing import Annotated, Any, Union, cast, get_args, get_origin

from pydantic import BaseModel, JsonValue, PlainValidator, RootModel, ValidationError, create_model, model_validator

from ...tables.typed import EACH_ROW, by_names, filled
from ..reasoner import Situation
from .briefing import Briefing, compose, page_data
from .client import Client
from .exchange import Question
from .history import findings_by_source
from .parsing import describe, json_objects
from .tables import outline

_PAGE_CHARACTERS = 8_000
_FROM_A_TABLE = (
    f'The table. In place of the list of its rows write {{"{EACH_ROW}": {{"a field": "its column"}}}}, with null '
    f'for a field that has no column; for a list of plain values, {{"{EACH_ROW}": "the column"}}'
)


def structure(client: Client, situation: Situation, answer: str, schema: type[BaseModel]) -> BaseModel:
    """A list is filled from the situation's table, with no request if its columns are named as the fields are."""
    json_schema, table = schema.model_json_schema(), next(iter(situation.tables), None)
    if table and (template := by_names(json_schema, table)):
        with suppress(ValueError):
            return with_gaps(schema, filled(template, table, json_schema))
    # The schema goes in the prompt only: a server that enforced it would force a value into every required field.
    wanted = f"The schema:\n{json.dumps(json_schema, ensure_ascii=False)}"
    wrapped = issubclass(schema, RootModel)
    if wrapped:
        wanted += '\nReply with {"result": the value that follows the schema}.'

    def parts(brief: Briefing) -> list[str]:
        # Whole, since a list made from some of the findings would pass for all of them.
        findings = page_data("Findings", findings_by_source(situation.findings, math.inf, ""))
        source = page_data(_FROM_A_TABLE, outline(table, brief.fit.scale)) if table else brief.page(_PAGE_CHARACTERS)
        return [wanted, brief.task(), findings, source, page_data("The answer", answer)]

    def read(text: str) -> BaseModel:
        bare = re.sub(r"^```\w*|```$", "", text).strip()
        value = json_objects(f'{{"result": {bare}}}' if wrapped and bare.startswith("[") else text)[0]
        names = {"result"} if wrapped else set(json_schema.get("properties", value))
        if value and not names & value.keys():
            raise ValueError(f"its keys must be {', '.join(sorted(names))}")
        given = value.get("result") if wrapped else value
        if table is None:
            return with_gaps(schema, given)
        if len(table.rows) > 1 and EACH_ROW not in text and _holds_a_list(given):
            raise ValueError(f"write no rows yourself: use {EACH_ROW}")
        return with_gaps(schema, filled(given, table, json_schema))

    return client.ask(Question("formatter", compose("formatter", situation, parts), read), situation)


def _holds_a_list(value: JsonValue) -> bool:
    return (
        any(map(_holds_a_list, value.values())) if isinstance(value, dict) else isinstance(value, list) and bool(value)
    )


def with_gaps(schema: type[BaseModel], value: JsonValue) -> BaseModel:
    """Every value that is present is validated. The ValueError says which is wrong."""
    try:
        return schema.model_validate_json(json.dumps(value))
    except (ValidationError, TypeError, AttributeError):  # the last two: a user's validator met a null
        if value is None:
            return schema.model_construct(root=_empty(schema.model_fields["root"].annotation))
    twins: dict[type[BaseModel], type[BaseModel]] = {}
    try:
        partial = _lenient(schema, twins).model_validate_json(json.dumps(_without_nulls(value)))
    except ValidationError as error:
        raise ValueError(f"{describe(error)} (write null for a value that was not found)") from None
    return _restored(partial, {twin: model for model, twin in twins.items()})


def _without_nulls(value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value if item is not None] if isinstance(value, list) else value


def _empty(annotation: Any) -> Any:
    kind = get_origin(annotation) or annotation
    return cast(Any, kind)() if kind in (list, dict, set) else None


def _lenient(annotation: Any, twins: dict[type[BaseModel], type[BaseModel]]) -> Any:
    """The same type, with each model in it replaced by a subclass that requires nothing."""
    if origin := get_origin(annotation):
        arguments = tuple(_lenient(argument, twins) for argument in get_args(annotation))
        if arguments == get_args(annotation):
            return annotation
        return (cast(Any, Union) if origin is UnionType else origin)[arguments]
    if not isinstance(annotation, type(BaseModel)):
        return annotation
    if annotation not in twins:
        twins[annotation] = annotation  # under construction
        twins[annotation] = _twin(annotation, twins)
    if twins[annotation] is annotation:  # a model that holds itself: its twin is looked up when it is needed
        return Annotated[Any, PlainValidator(lambda value: twins[annotation].model_validate(value))]
    return twins[annotation]


def _twin(model: type[BaseModel], twins: dict[type[BaseModel], type[BaseModel]]) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for name, field in model.model_fields.items():
        optional = copy(field)
        if field.is_required():
            optional.default, optional.validate_default = _empty(field.annotation), False
        fields[name] = (_lenient(field.annotation, twins), optional)
    # A rule across fields cannot be checked while one of them is empty.
    rules = model.__pydantic_decorators__.model_validators
    waived: dict[str, Any] = {
        name: _unless_gaps(rule.func, model) for name, rule in rules.items() if rule.info.mode == "after"
    }
    return create_model(model.__name__, __base__=model, __validators__=waived, **fields)


def _unless_gaps(rule: Any, model: type[BaseModel]) -> Any:
    required = {name for name, field in model.model_fields.items() if field.is_required()}

    def check(self: BaseModel) -> BaseModel:
        return rule(self) if self.model_fields_set >= required else self

    return model_validator(mode="after")(check)


def _restored(value: Any, originals: dict[type[BaseModel], type[BaseModel]]) -> Any:
    """Instances of the user's own classes, which a checkpoint can store and load."""
    if isinstance(value, BaseModel):
        fields = {name: _restored(item, originals) for name, item in value}
        return originals.get(type(value), type(value)).model_construct(**fields)
    if isinstance(value, dict):
        return {key: _restored(item, originals) for key, item in cast(dict[Any, Any], value).items()}
    if isinstance(value, list | tuple):
        items = [_restored(item, originals) for item in cast(list[Any], value)]
        return items if isinstance(value, list) else tuple(items)
    return value
