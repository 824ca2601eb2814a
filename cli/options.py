"""The flags that commands share."""

import json
import math
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ..errors import SetupError
from ..files import read_text

if TYPE_CHECKING:
    from ..runner.job import Job

_MAX_SCHEMA_BYTES = 1_000_000


class _Flags(Protocol):
    """A parser, or one of its groups."""

    def add_argument(self, *names: str, **keywords: Any) -> object: ...


def add_model_flags(parser: ArgumentParser, *, several_modes: bool = False) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", metavar="M", help='such as openai:NAME, anthropic:NAME or "embedded"')
    group.add_argument("--base-url", metavar="U", help="an OpenAI-compatible endpoint")
    modes = "adaptive (default), paper, reactive, instruct, react or reflact"
    if several_modes:
        group.add_argument("--mode", metavar="M", action="append", help=f"{modes}; several are compared")
    else:
        group.add_argument("--mode", metavar="M", help=modes)
    group.add_argument("--set", metavar="KEY=VALUE", action="append", default=[], help="change a setting")
    group.add_argument("--json", action="store_true", help="print the result as one JSON object")


def add_task_flags(parser: ArgumentParser) -> None:
    task = parser.add_argument_group("task")
    task.add_argument("--url", help="the page to start on")
    task.add_argument("--data", metavar="KEY=VALUE", action="append", default=[], help="a value for forms")
    task.add_argument(
        "--secret",
        metavar="ENV_NAME[@ORIGIN]",
        action="append",
        default=[],
        help="an environment variable to type but never show; only on the start URL's origin, or the one given. "
        "A value of totp:KEY or otpauth://totp/... types the current one-time code",
    )
    task.add_argument("--knowledge", metavar="FILE", action="append", default=[], help="advice: a text file or folder")
    task.add_argument("--schema", metavar="FILE", help="a JSON Schema for the result")
    task.add_argument("--max-steps", metavar="N", type=int, help="at most this many actions (default 30)")
    task.add_argument("--yes", action="store_true", help="approve every write, except a repeat")
    add_restraint_flags(task)
    browser = parser.add_argument_group("browser")
    browser.add_argument("--allow-domain", metavar="D", action="append", default=[], help="reach only these domains")
    browser.add_argument("--upload", metavar="FILE", action="append", default=[], help="a file that may be uploaded")
    browser.add_argument("--downloads", metavar="DIR", help="where downloads go")
    browser.add_argument("--headed", action="store_true", help="show the browser's window")
    browser.add_argument("--profile", metavar="DIR", help="a browser profile that keeps logins")
    browser.add_argument(
        "--storage-state", metavar="FILE", help="a login from `sira login`, Playwright or a cookie extension"
    )
    browser.add_argument("--cdp-url", metavar="URL", help="attach to a running browser, which is left open")
    browser.add_argument("--viewport", metavar="WIDTHxHEIGHT", help="the page's size in pixels (default 1280x800)")
    add_timeout_flag(browser)
    browser.add_argument("--rehearse", action="store_true", help="use spare tabs with --profile or --cdp-url too")
    add_connection_flags(browser)


def add_restraint_flags(flags: _Flags) -> None:
    flags.add_argument("--read-only", action="store_true", help="refuse every write, even with --yes")
    flags.add_argument("--dry-run", action="store_true", help="stop at the first write, and show it without sending it")


def add_rows_flag(flags: _Flags) -> None:
    flags.add_argument("--rows", metavar="FILE", type=_rows_file, help="write the result's rows: .csv, .xlsx or .jsonl")


def _rows_file(name: str) -> Path:
    from ..tables.saving import check_destination

    try:
        check_destination(path := Path(name).expanduser())
    except SetupError as error:
        raise ArgumentTypeError(str(error)) from None
    return path


def add_timeout_flag(flags: _Flags) -> None:
    flags.add_argument("--page-timeout", metavar="SECONDS", type=float, help="how long a server may take (default 30)")


def add_connection_flags(flags: _Flags) -> None:
    flags.add_argument("--proxy", metavar="URL")
    flags.add_argument(
        "--basic-auth",
        metavar="ENV_NAME[@ORIGIN]",
        help="an environment variable that holds user:password; only for the start URL's origin, or the one given",
    )
    flags.add_argument("--ignore-https-errors", action="store_true", help="accept certificates that are not trusted")


def connection_keywords(args: Namespace) -> dict[str, Any]:
    """For a job's `browser`, which is stored: it names the variable for basic auth, and never holds its value."""
    auth = args.basic_auth
    if auth and not re.fullmatch(r"\w+(@https?://[^@]+)?", auth):
        raise SetupError(
            "--basic-auth takes the name of an environment variable that holds user:password, and not the value. "
            "An origin may follow, as in NAME@https://example.com."
        )
    if auth and "@" not in auth and args.url:  # so that no later address, such as a replay's, can move it
        from ..tools.browser.traffic.allowlist import with_scheme
        from ..tools.secrets import origin_of

        auth = f"{auth}@{origin_of(with_scheme(args.url))}"
    keywords = {"proxy": args.proxy, "basic_auth": auth, "ignore_https_errors": args.ignore_https_errors}
    return {key: value for key, value in keywords.items() if value}


def timeout_keywords(args: Namespace) -> dict[str, Any]:
    if args.page_timeout is not None and not 0 < args.page_timeout < math.inf:
        raise SetupError(f"--page-timeout takes a positive number of seconds, but got {args.page_timeout:g}.")
    return {} if args.page_timeout is None else {"timeout": args.page_timeout}


def pairs(given: list[str], flag: str) -> dict[str, str]:
    for pair in given:
        if "=" not in pair or not pair.partition("=")[0].strip():
            raise SetupError(f"{flag} takes KEY=VALUE, but got {pair!r}.")
    return {key.strip(): value for key, _, value in (pair.partition("=") for pair in given)}


def settings_from(args: Namespace) -> dict[str, Any]:
    settings: dict[str, Any] = {key: _setting(key, text) for key, text in pairs(args.set, "--set").items()}
    if getattr(args, "max_steps", None) is not None:
        settings["max_steps"] = args.max_steps
    return settings | {name: True for name in ("read_only", "dry_run", "rows") if getattr(args, name, False)}


def job_from(args: Namespace, goal: str) -> "Job":
    from ..runner.job import Job

    browser: dict[str, Any] = {
        "allowed_domains": args.allow_domain,
        "upload_paths": [_absolute(path) for path in args.upload],
        "downloads": args.downloads and _absolute(args.downloads),
        "profile": args.profile and _absolute(args.profile),
        "storage_state": args.storage_state and _absolute(args.storage_state),
        "cdp_url": args.cdp_url,
        "viewport": args.viewport and _size(args.viewport),
        "rehearse": args.rehearse or None,
        **connection_keywords(args),
        **timeout_keywords(args),
    }
    return Job(
        goal=goal,
        url=args.url,
        data=pairs(args.data, "--data"),
        secrets=args.secret,
        model=args.model,
        base_url=args.base_url,
        mode=args.mode or "adaptive",
        settings=settings_from(args),
        knowledge=[_absolute(path) for path in args.knowledge],
        result_schema=_schema(args.schema) if args.schema else None,
        yes=args.yes,
        browser={key: value for key, value in browser.items() if value} | ({"headless": False} if args.headed else {}),
    )


def overlaid(stored: "Job", given: "Job") -> "Job":
    """A stored job, changed by the flags that were given."""
    changes = given.model_dump(exclude={"goal"}, exclude_defaults=True)
    merged = {key: getattr(stored, key) | getattr(given, key) for key in ("settings", "data", "browser")}
    return stored.model_copy(update=changes | merged)


def _setting(key: str, text: str) -> Any:
    """Pydantic reads numbers and switches from text, so only objects and "none" need help."""
    if text.lstrip().startswith(("{", "[")):
        try:
            return json.loads(text)
        except ValueError as error:
            raise SetupError(f"The value of setting {key} is not valid JSON: {error}.") from None
    return None if text.lower() in ("none", "null") and key.startswith(("max_", "output_cap")) else text


def _size(text: str) -> list[int]:
    match = re.fullmatch(r"\s*([0-9]{1,6})\s*[xX×,]\s*([0-9]{1,6})\s*", text)
    if not match:
        raise SetupError(f"--viewport takes a size such as 1920x1080, but got {text!r}.")
    return [int(match[1]), int(match[2])]


def _schema(path: str) -> dict[str, Any]:
    try:
        schema = json.loads(read_text(path, _MAX_SCHEMA_BYTES))
    except json.JSONDecodeError as error:
        raise SetupError(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(schema, dict):
        raise SetupError(f"{path} must hold a JSON Schema object.")
    return schema  # pyright: ignore[reportUnknownVariableType]


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())
