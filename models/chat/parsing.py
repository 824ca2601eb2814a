"""Reading replies as models really write them: after their thinking, in fences, amid prose."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, JsonValue, ValidationError

Reply = TypeVar("Reply", bound=BaseModel)

_TAGS = "think|thinking|thought|reasoning"
_LANDMARK = re.compile(rf"<(?P<opens>{_TAGS})>|(?P<closes></(?:{_TAGS})>)|\{{(?=\s*[\"}}])", re.IGNORECASE)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])', re.DOTALL)
_STRUCTURE = re.compile(rf'[{{}}]|(?P<outside>```|</(?:{_TAGS})>)|"(?:(?!</(?:{_TAGS})>)[^"\\\n]|\\.)*"?')
_DECODER = json.JSONDecoder(strict=False)


def without_thinking(text: str) -> str:
    return _scan(text)[0]


def plain_text(text: str) -> str:
    if not text:
        raise ValueError("it was empty")
    return text


def json_objects(text: str) -> list[dict[str, JsonValue]]:
    """The reply's outermost objects, likeliest first: those in a fence, then the later ones."""
    answer, objects = _scan(text)
    if not objects:
        mended = _STRING_OR_LAST_COMMA.sub(lambda match: re.sub(r"(\\\\)|\\(?=')", r"\1", match[1] or ""), answer)
        answer, objects = _scan(mended)
    if not objects:
        raise ValueError("it held no complete JSON object" if answer else "it was empty")
    return [value for _, value in sorted(objects, key=lambda found: found[0])][::-1]


def parse_reply(text: str, schema: type[Reply]) -> Reply:
    """The ValueError says what to correct."""
    problems: list[str] = []
    for value in json_objects(text):
        try:
            return schema.model_validate(value)
        except ValidationError as error:
            problems.append(describe(error))
    raise ValueError(problems[0])


def describe(error: ValidationError) -> str:
    problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()[:3])
    return "; ".join(problem.removeprefix(": ") for problem in problems)


def _scan(text: str) -> tuple[str, list[tuple[bool, dict[str, JsonValue]]]]:
    """The text outside thinking tags, and its objects with whether each is fenced. A tag inside JSON is only text."""
    kept: list[str] = []
    objects: list[tuple[bool, dict[str, JsonValue]]] = []
    start = position = 0
    while match := _LANDMARK.search(text, position):
        if match["opens"]:
            kept.append(text[start : match.start()])
            end = re.compile(f"</{match['opens']}>", re.IGNORECASE).search(text, match.end())
            start = position = end.end() if end else len(text)
        elif match["closes"]:  # the server's chat template opened it
            kept, objects = [], []
            start = position = match.end()
        else:
            value, position = _decode(text, match.start())
            if value is not None:
                objects.append(("```" in text[max(0, match.start() - 12) : match.start()], value))
    return "".join([*kept, text[start:]]).strip(), objects


def _decode(text: str, start: int) -> tuple[dict[str, JsonValue] | None, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        return None, _end_of_broken_object(text, start)


def _end_of_broken_object(text: str, start: int) -> int:
    """Skipping it whole keeps a part of it from passing for the reply."""
    depth = 0
    for match in _STRUCTURE.finditer(text, start):
        if match["outside"]:
            return match.start()
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if depth == 0:
            return match.end()
    return len(text)


def strict_schema(schema: type[BaseModel]) -> dict[str, Any]:
    """The least that OpenAI's strict mode accepts. The prompt explains the fields, since some servers ignore this."""
    whole = schema.model_json_schema()

    def bare(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return bare(whole["$defs"][node["$ref"].rpartition("/")[2]])
        if node["type"] == "object":
            fields = {name: bare(field) for name, field in node["properties"].items()}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        return {"type": "array", "items": bare(node["items"])} if node["type"] == "array" else {"type": node["type"]}

    return bare(whole)
