"""Stored logins, in the shape of Playwright's storage state."""

import json
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import ConfigDict, Field, ValidationError, model_validator

from ....errors import SetupError
from ....files import read_text, write_atomically
from ....formats import check_version
from ....state import Record

FORMAT_VERSION = 1
_LARGEST_FILE = 50_000_000
_NOT_IN_SECONDS = 1e12  # a later expiry is in milliseconds
_SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None", "unspecified": None, "": None}


class _Stored(Record):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)


class Cookie(_Stored):
    name: str
    value: str = Field(repr=False)
    domain: str = Field(min_length=1)  # with a leading dot, it covers subdomains
    path: str = "/"
    expires: float = Field(default=-1, allow_inf_nan=False)
    http_only: bool = Field(default=False, alias="httpOnly")
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] | None = Field(default=None, alias="sameSite")
    partition: str | None = Field(default=None, alias="partitionKey")  # the top-level site
    is_cross_site: bool | None = Field(default=None, alias="_crHasCrossSiteAncestor")

    @model_validator(mode="before")
    @classmethod
    def _from_any_dialect(cls, given: Any) -> Any:
        """Extensions write cookies as the WebExtensions API does. Puppeteer and Selenium differ a little too."""
        if not isinstance(given, dict):
            return given
        fields = {key: value for key, value in cast("dict[str, Any]", given).items() if value is not None}
        fields.setdefault("expires", fields.get("expirationDate", fields.get("expiry", -1)))
        if isinstance(fields["expires"], int | float) and fields["expires"] > _NOT_IN_SECONDS:
            fields["expires"] /= 1000
        if fields.get("session") is True:
            fields["expires"] = -1
        if "sameSite" in fields:
            fields["sameSite"] = _SAME_SITE.get(str(fields["sameSite"]).lower(), fields["sameSite"])
        if isinstance(fields.get("hostOnly"), bool) and isinstance(fields.get("domain"), str):
            fields["domain"] = ("" if fields["hostOnly"] else ".") + fields["domain"].lstrip(".")
        if isinstance(fields.get("partitionKey"), dict):
            key = fields["partitionKey"]
            fields |= {
                "partitionKey": key.get("topLevelSite"),
                "_crHasCrossSiteAncestor": key.get("hasCrossSiteAncestor"),
            }
        return fields

    def for_browser(self) -> dict[str, Any]:
        fields = self.model_dump(exclude_none=True, exclude={"partition", "is_cross_site"})
        if self.expires < 0:
            del fields["expires"]
        if self.same_site == "None" and not self.secure:  # Firefox keeps such a cookie, and Chromium would refuse it
            del fields["sameSite"]
        if self.partition:
            is_cross_site = self.is_cross_site is not False
            fields["partitionKey"] = {"topLevelSite": self.partition, "hasCrossSiteAncestor": is_cross_site}
        return fields


class Item(_Stored):
    name: str
    value: str


class OriginStorage(_Stored):
    origin: str
    local: list[Item] = Field(default=[], alias="localStorage")
    session: list[Item] = Field(default=[], alias="sessionStorage")


class Login(_Stored):
    version: int = Field(default=FORMAT_VERSION, le=FORMAT_VERSION)
    cookies: list[Cookie]
    origins: list[OriginStorage] = []


class OldAnswer(_Stored):
    """What a write was answered, for a rebuilt page that makes it again."""

    status: int | None
    headers: list[tuple[str, str]]
    text: str


class Place(Login):
    """A login, and where the session was."""

    url: str = ""
    tab: str = ""
    answers: dict[str, OldAnswer] = {}  # by the write's id


def read_login(source: Path | Login) -> Login:
    if isinstance(source, Login):
        return source
    text = read_text(source, _LARGEST_FILE)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{source} is not a storage state, nor any JSON: {error}.") from None
    return login_from(data, str(source))


def write_login(login: Login, path: Path) -> None:
    file = path.expanduser()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, login.model_dump_json(indent=1, exclude_none=True))
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None


def login_from(data: object, name: str) -> Login:
    """A storage state, or the bare list of cookies that an extension exports."""
    try:
        return Login.model_validate({"cookies": data} if isinstance(data, list) else data)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["loc"] == ("version",) and isinstance(problem["input"], int):
            check_version(problem["input"], FORMAT_VERSION, name)
        where = ".".join(map(str, problem["loc"]))
        cause = f"{where}: {problem['msg']}" if where else "it holds neither an object nor a list of cookies"
        raise SetupError(f"{name} is not a storage state: {cause}.") from None
