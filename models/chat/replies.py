"""What the model replies with. The prompts explain the fields; only what cannot be done without is required."""

from typing import Annotated, Any, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Lines = Annotated[list[str], BeforeValidator(_listed)]


class Reply(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, value: object) -> object:
        if not isinstance(value, dict):
            return value
        return {name: item for name, item in cast(dict[str, Any], value).items() if item is not None}


class Noted(Reply):
    text: str
    quote: str = ""


class Option(Reply):
    intent: str = ""
    commands: Lines = []
    confidence: float = Field(1.0, ge=0)
    risky: bool = False
    sends: Lines = []


class Plan(Reply):
    belief: str = ""
    checklist: Lines = []
    findings: list[Noted] = []
    wrong: Lines = []
    options: list[Option] = Field(min_length=1)


class Change(Reply):
    option: int
    change: Words
    effect: str = ""


class Changes(Reply):
    predictions: list[Change] = Field(min_length=1)


class Score(Reply):
    option: int
    reason: str = ""
    score: float = Field(ge=0, le=1)


class Scores(Reply):
    scores: list[Score] = Field(min_length=1)


class Mark(Reply):
    option: int
    score: float = Field(ge=0, le=1)


class ScoredPlan(Plan):
    scores: list[Mark] = []


class Intention(Reply):
    thoughts: str = ""
    intent: Words


class Group(Reply):
    members: list[int]


class Groups(Reply):
    groups: list[Group] = Field(min_length=1)


class Assessment(Reply):
    thoughts: str = ""
    success: bool
    on_track: bool


class Grounding(Reply):
    command: Words


class Check(Reply):
    reason: str = ""
    met: bool


class Extraction(Reply):
    found: bool
    answer: str = ""
    quote: str = ""
