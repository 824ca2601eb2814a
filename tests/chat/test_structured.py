import datetime
import json
from typing import Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from sira.errors import SetupError, UnusableReply
from sira.models.chat import ChatReasoner
from sira.models.chat.json_schema import schema_model
from sira.models.chat.structured import with_gaps
from support.model import FakeModel
from support.situation import situation


class Seller(BaseModel):
    model_config = ConfigDict(frozen=True)
    name: str
    rating: float = Field(ge=0, le=5)


class Offer(BaseModel):
    title: str = Field(alias="productTitle")
    price: float
    was: float
    until: datetime.date
    state: Literal["new", "used"]
    sellers: list[Seller]
    maker: Seller | None = None
    currency: str = "EUR"

    @field_validator("price", mode="before")
    @classmethod
    def _without_sign(cls, value):
        return value.strip("€")

    @model_validator(mode="after")
    def _is_reduced(self):
        assert self.price < self.was
        return self


class Category(BaseModel):
    name: str
    size: int
    children: list["Category"] = []


SCHEMA = {
    "type": "object",
    "properties": {
        "price": {"type": "number", "minimum": 0},
        "in stock": {"type": "boolean"},
        "json": {"type": "string"},
        "sellers": {"type": "array", "items": {"$ref": "#/$defs/seller"}},
    },
    "required": ["price", "in stock", "sellers"],
    "additionalProperties": False,
    "$defs": {"seller": {"type": "object", "properties": {"name": {}, "tier": {"enum": [1, 2]}}, "required": ["tier"]}},
}


def structured(schema, *replies):
    with FakeModel(formatter=list(replies)) as model:
        return ChatReasoner(model.chat()).structure(situation(), "A kettle at 24 euros.", schema), model.requests


def test_missing_values_stay_empty_even_when_required():
    reply = {"productTitle": "Kettle", "price": "€24", "was": None, "until": "2030-01-02", "maker": {"name": "Acme"}}
    offer, [request] = structured(Offer, reply)
    assert (type(offer), type(offer.maker)) == (Offer, Seller)
    assert offer.model_dump(mode="json", warnings="error") == {
        **{"title": "Kettle", "price": 24.0, "was": None, "until": "2030-01-02", "state": None, "sellers": []},
        **{"maker": {"name": "Acme", "rating": None}, "currency": "EUR"},
    }
    assert "productTitle" in request.text
    assert "response_format" not in request.body


def test_a_wrong_value_is_repaired_and_never_let_through():
    wrong = {"sellers": [{"rating": 9}]}
    offer, requests = structured(Offer, wrong, {"sellers": [{"rating": 4}]})
    assert offer.sellers[0].rating == 4
    assert "sellers.0.rating" in requests[1].text
    for reply in (wrong, {"result": {"price": "24"}}):
        with pytest.raises(UnusableReply):
            structured(Offer, reply)


def test_a_rule_across_fields_holds_once_they_are_all_there():
    whole = {"productTitle": "K", "price": "30", "was": 20, "until": "2030-01-02", "state": "new", "sellers": []}
    with pytest.raises(ValueError, match="ssert"):
        with_gaps(Offer, whole)


def test_a_model_that_holds_itself_may_have_gaps_at_any_depth():
    tree = with_gaps(Category, {"name": "A", "children": [{"name": "B", "children": [{"size": 1}]}]})
    leaf = tree.children[0].children[0]
    assert (type(leaf), leaf.name, leaf.size, tree.size) == (Category, None, 1, None)


def test_a_json_schema_is_shown_checked_and_filled():
    result, requests = structured(schema_model(SCHEMA), {"price": -1}, {"price": 24, "sellers": [{"name": "Acme"}]})
    expected = {"price": 24, "in stock": None, "json": None, "sellers": [{"name": "Acme", "tier": None}]}
    assert json.dumps(result.model_dump(mode="json")) == json.dumps(expected)
    assert json.dumps(SCHEMA) in requests[0].text
    assert "$.price" in requests[1].text


@pytest.mark.parametrize("wrong", [{"sellers": [{"tier": 3}]}, {"colour": "red"}, {"in stock": "yes"}])
def test_every_rule_of_a_json_schema_counts(wrong):
    with pytest.raises(ValueError, match=r"\$"):
        with_gaps(schema_model(SCHEMA), wrong)


@pytest.mark.parametrize(("reply", "expected"), [({"result": ["a"]}, ["a"]), ({"result": None}, []), ('["a"]', ["a"])])
def test_a_json_schema_may_describe_a_list(reply, expected):
    result, _ = structured(schema_model({"type": "array", "items": {"type": "string"}}), reply)
    assert result.model_dump() == expected


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ([], "not a JSON Schema"),
        ({"price": "number"}, "not a JSON Schema"),
        ({"type": "object", "properties": {"price": {"type": "money"}}}, "properties.price.type"),
        ({"type": "array", "items": {"$ref": "#/$defs/gone"}}, "not in it"),
        ({"$ref": "#"}, "only to itself"),
    ],
)
def test_a_bad_schema_is_refused(schema, cause):
    with pytest.raises(SetupError, match=cause):
        schema_model(schema)


def test_a_schema_fetches_nothing(site):
    with pytest.raises(SetupError, match="not in it"):
        schema_model({"$ref": site.url("/schema.json")})
    assert not site.hits
