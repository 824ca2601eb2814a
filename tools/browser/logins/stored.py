"""Stored logins, in the shape of Playwright's storage state."""

from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field, ValidationError

from ....errors import SetupError
from ....files import read_text
from ....state import Record

_LARGEST_FILE = 50_000_000


class _Stored(Record):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)


class Cookie(_Stored):
    name: str
    value: str
    domain: str
    path: str = "/"
    expires: float = Field(default=-1, allow_inf_nan=False)
    http_only: bool = Field(default=False, alias="httpOnly")
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] | None = Field(default=None, alias="sameSite")


class Item(_Stored):
    name: str
    value: str


class OriginStorage(_Stored):
    origin: str
    local: list[Item] = Field(default=[], alias="localStorage")
    session: list[Item] = Field(default=[], alias="sessionStorage")


class Login(_Stored):
    version: int = Field(default=1, le=1)
    cookies: list[Cookie]
    origins: list[OriginStorage] = []


class Place(Login):
    """A login, and where the session was."""

    url: str = ""
    tab: str = ""


def read_login(path: Path) -> Login:
    try:
        return Login.model_validate_json(read_text(path, _LARGEST_FILE))
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        where = ".".join(map(str, problem["loc"]))
        raise SetupError(f"{path} is not a storage state: {where}{': ' * bool(where)}{problem['msg']}.") from None
