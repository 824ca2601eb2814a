"""Fills a user's schema from the answer and from the labelled lines of the page."""

import re

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from ...state import Page
from .vocabulary import coverage, terms

_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
_PRICE = re.compile(r"[$€£¥₹] ?\d[\d,]*(?:\.\d+)?")
_SHAPES = {
    "price": _PRICE,
    "email": re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "phone": re.compile(r"\+?\d[\d ().-]{5,}\d"),
}


def fill_schema(schema: type[BaseModel], answer: str, page: Page) -> BaseModel:
    """Raises ValidationError when a field that cannot be empty was not found."""
    lines = [*re.split(r"\n|; ", answer), *(passage.text for passage in page.passages)]
    pairs = [pair for line in lines if len(pair := re.split(r": | \| ", line)) == 2]
    values: dict[str, object] = {}
    for name, field in schema.model_fields.items():
        text = _text_for(name, pairs, answer, page) or (answer if len(schema.model_fields) == 1 else None)
        value = None if text is None else _converted(text, field)
        if value is not None or field.is_required():
            values[field.alias or name] = value
    return schema.model_validate(values)


def _text_for(name: str, pairs: list[list[str]], answer: str, page: Page) -> str | None:
    if labelled := [value for label, value in pairs if coverage(name, label) == 1]:
        return labelled[0]
    for kind, shape in _SHAPES.items():
        if coverage(kind, name) and (found := shape.search(answer)):
            return found[0]
    heading = next((passage.heading for passage in page.passages if passage.text and passage.text in answer), "")
    known = {"answer summary text quote": answer, "url source": page.url, "title": page.title, "name": heading}
    return next((text for names, text in known.items() if set(terms(names)) & set(terms(name))), None)


def _converted(text: str, field: FieldInfo) -> object:
    adapter: TypeAdapter[object] = TypeAdapter(field.annotation)
    numbers = _NUMBER.findall(text)
    for form in (text, *([numbers[0].replace(",", "")] if len(numbers) == 1 else []), text.splitlines()):
        try:
            return adapter.validate_python(form)
        except ValidationError:
            continue
    return None
