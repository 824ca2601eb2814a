"""What every exported script carries with it. sira copies this file's text, and never imports it."""

import argparse
import base64
import hmac
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Any, NoReturn
from urllib.parse import parse_qsl, quote, urljoin, urlsplit

from playwright.sync_api import BrowserContext, Dialog, Download, Error, Locator, Page, Request, sync_playwright

from ...world.procedures.shapes import has_shape, is_about
from ...world.procedures.values import Changes, Value, changes_of, listed, spelled, substitute
from .controls import change, choose, write
from .locating import FIT, in_the_row, is_drawn, leading_to, named_after, ways
from .saving import Save, Saves

TEXT = """function text(root = document) {
  const all = [...root.querySelectorAll("*")], fields = all.filter((one) => one.type !== "password");
  const shown = [...(root.body ? [root.body] : root.children)].map((one) => one.innerText);
  return [...shown, ...fields.map((one) => (one.shadowRoot ? text(one.shadowRoot) : one.value))].join(" ");
}"""
SCROLL = """(element, way) => {
  const x = { left: -0.8, right: 0.8 }[way] ?? 0, y = { up: -0.8, down: 0.8, top: -1e4, bottom: 1e4 }[way] ?? 0;
  const room = (node) => node.scrollHeight > node.clientHeight && /auto|scroll/.test(getComputedStyle(node).overflow);
  const page = document.scrollingElement, whole = element === document.documentElement;
  let area = whole && page.scrollHeight <= page.clientHeight ? [...page.querySelectorAll("*")].find(room) : element;
  while (area && area !== page && !room(area) && !x) area = area.parentElement;
  (area ??= page).scrollBy({ left: x * area.clientWidth, top: y * area.clientHeight, behavior: "instant" });
}"""
UNNAMED_ROLES = ("clickable", "draggable", "dropzone", "hoverable", "scrollarea", "file")


class Site:
    """The browser, following the open tab and looking into its frames."""

    def __init__(
        self, context: BrowserContext, options: argparse.Namespace, secrets: dict[str, list[str]], changes: Changes
    ) -> None:
        self.context, self.options, self.secrets, self.changes = context, options, secrets, changes
        self.given = dict(changes.values)
        self.answers: list[tuple[bool, str | None]] = []
        self.downloads: list[Download] = []
        self.requests: set[Request] = set()
        self.seen: list[str] = []
        self.saves = Saves(context)
        self.careful = False
        context.on("dialog", self._answer)
        context.on("page", lambda page: page.on("download", lambda download: self.downloads.append(download)))
        context.on("request", lambda request: self.requests.add(request))
        context.on("requestfinished", lambda request: self.requests.discard(request))
        context.on("requestfailed", lambda request: self.requests.discard(request))
        self.trail = [context.new_page()]

    @property
    def page(self) -> Page:
        return next(page for page in reversed([*self.context.pages, *self.trail]) if not page.is_closed())

    def step(self, title: str) -> None:
        if self.careful:  # a page may take a moment to send what was done
            self.saves.busy_until = max(self.saves.busy_until, time.monotonic() + 1)
        self.settle()
        self.careful = False
        print(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", title), file=sys.stderr)

    def filled(self, template: str) -> str:
        return Template(template).substitute(spelled(self.given))

    def values(self, name: str) -> list[str]:
        return listed(self.given[name])

    def each(self, name: str) -> Iterator[str]:
        for value in filter(None, listed(self.changes.values[name])):
            self.given[name] = value
            yield value
            self.settle()
        self.given[name] = self.changes.values[name]

    def at(self, shape: str, *names: str) -> None:
        """The kind of page on which the next step was done, and about these values."""
        self.until(lambda: has_shape(self.page.url, shape), f"the page is not of the kind {shape!r}")
        for value in (self.reveal(each) for name in names for each in self.values(name)[:1] if each):
            self.until(
                lambda v=value: is_about(v, self.page.url, self.page.title()), f"the page is not about {value!r}"
            )

    def picked_for(self, *names: str) -> None:
        """What the next step acts on was picked by judgement, which a script lacks."""
        if changed := [name for name in names if name in self.changes.changed]:
            raise LookupError(f"what this step acts on was picked for another {changed[0]}")

    def irreversible(self, what: str) -> None:
        """Goes on only with --yes, or a yes at the terminal."""
        self.careful = True
        if self.options.yes or (sys.stdin.isatty() and input(f"{what!r} cannot be undone. Go on? [y/N] ") == "y"):
            return
        stop(3, f"Stopped before {what!r}, which cannot be undone. Run with --yes to allow it.")

    def next_save(self, method: str, path: str) -> Save:
        self.saves.expected.append(save := Save(method, path))
        return save

    def await_save(self, save: Save, *, or_go_on: bool = False) -> None:
        """Some pages save seconds after an action."""
        deadline = time.monotonic() + (min(12, self.options.timeout) if or_go_on else self.options.timeout)
        while save.status is None and time.monotonic() < deadline:
            self.pause()
        if save.status is None and not or_go_on:
            raise LookupError(f"the page did not save with {save.name!r}, or got no answer")
        if (save.status or 0) >= 400:
            raise LookupError(f"the site answered {save.name!r} with HTTP {save.status}")

    def hand_over(self, reason: str) -> None:
        if not (self.options.headed and sys.stdin.isatty()):
            stop(3, f"A person is needed here ({reason!r}). Run with --headed, in a terminal.")
        input(f"{reason!r}. Press Enter when it is done. ")

    def goto(self, url: str) -> None:
        url = urljoin(self.page.url, url) if url.startswith("/") else url
        self.page.goto(self.reveal(url, url, lambda value: quote(value, safe="")), wait_until="domcontentloaded")

    def find_named(self, role: Any, value: str, *, frame: str = "") -> Locator:
        shown = self.reveal(value)
        return self.until(
            lambda: named_after(self.page.frames, role, shown, frame), f"there is no one {role} {value!r}"
        )

    def find(
        self,
        role: Any,
        name: str,
        *,
        field: str = "",
        href: str = "",
        leads_to: str = "",
        near: str = "",
        is_a_row: bool = False,
        cells: Sequence[str] = (),
        nth: int = 0,
    ) -> Locator:
        """`near` is the row or heading that the control was in; `nth` counts among those that are still alike."""
        began, shown, near = time.monotonic(), self.reveal(name), self.reveal(near)

        def look(loosely: bool, hidden: bool) -> Locator | None:
            for way in zip(
                *(ways(frame, role, shown, field, href, loosely, hidden) for frame in self.page.frames), strict=True
            ):
                found = [one for locator in way if locator for one in locator.all() if hidden or one.is_visible()]
                found = leading_to(found, leads_to) if leads_to and len(found) > 1 else found
                is_careful = self.careful and not self.changes.changed
                if cells or is_a_row:
                    found = in_the_row(found, [*map(self.reveal, cells)], near)
                elif near and (len(found) > 1 or is_careful):
                    fits = [one.evaluate(FIT, near) for one in found]
                    # What cannot be undone is never done to a row that is merely similar.
                    best = max((fit for fit in fits if fit[1] == 1 or not is_careful), default=None)
                    found = [one for one, fit in zip(found, fits, strict=True) if fit == best]
                if len(found) > nth:
                    return found[nth]
            return None

        def look_everywhere() -> Locator | None:
            is_late = time.monotonic() - began > min(3, self.options.timeout / 2)
            found = look(is_late or role in UNNAMED_ROLES, hidden=role == "file")
            # Each row may have such a control that shows only under the pointer, which is now on another row.
            hidden = look(False, hidden=True) if (found and near) or (is_late and not found) else None
            if hidden and (not found or hidden.evaluate(FIT, near) > found.evaluate(FIT, near)):
                self.uncover(hidden)
                return hidden if not found or is_drawn(hidden) else found
            return found

        row = near or " ".join(cells)
        control = self.until(look_everywhere, f"there is no {role} {name!r}" + (f" near {row!r}" if row else ""))
        if role != "file":
            self.uncover(control)
        return control

    def uncover(self, control: Locator) -> None:
        """Hovers over what holds a control that is only shown under the pointer, from the outside in."""
        holders = control.locator("xpath=ancestor::*[ancestor::body]").all()[-6:]
        for holder in holders if not is_drawn(control) else ():
            if is_drawn(holder) and not is_drawn(control):
                holder.hover(force=True)
                self.page.wait_for_timeout(200)

    def type(self, control: Locator, text: str) -> None:
        control = inner_field(control)
        tag, origin = control.evaluate("(one) => [one.localName, origin]")
        enters = tag == "input" and text.endswith("\n")
        write(control, self.reveal(text.rstrip("\n") if enters else text, origin))
        if enters:
            self.page.keyboard.press("Enter")

    def edit(self, control: Locator, old: str, text: str) -> None:
        origin = control.evaluate("() => origin")
        change(inner_field(control), self.reveal(old, origin), self.reveal(text, origin))

    def select(self, control: Locator, *wanted: str) -> None:
        options = control.evaluate("(one) => one.options && [...one.options].map((o) => [o.label, o.value])")
        if options:
            control.select_option(
                index=[self.until(lambda text=text: choice(options, text), text)[0] for text in wanted]
            )
        elif control.get_attribute("list"):
            self.type(control, wanted[0])
        else:
            choose(control, wanted, self.settle)

    def upload(self, control: Locator, *paths: str) -> None:
        if control.get_attribute("type") == "file":
            return control.set_input_files(paths)
        with self.page.expect_file_chooser() as chooser:
            control.click()
        return chooser.value.set_files(paths)

    def scroll(self, direction: str, area: Locator | None = None) -> None:
        (area or self.page.locator(":root")).evaluate(SCROLL, direction)

    def drag(self, start: Locator | tuple[float, float], end: Locator | tuple[float, float]) -> None:
        for place, button in ((start, self.page.mouse.down), (end, self.page.mouse.up)):
            if isinstance(place, Locator):
                place.scroll_into_view_if_needed()
                box = self.until(place.bounding_box, "what is dragged is not shown")
                place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
            self.page.mouse.move(*place, steps=10)
            button()

    def follow_new_tab(self) -> None:
        new = self.until(lambda: [page for page in self.context.pages if page not in self.trail], "no tab opened")
        self.trail += new

    def switch_tab(self, index: int) -> None:
        self.trail.append(self.until(lambda: self.context.pages[index:], f"there is no tab {index}")[0])
        self.page.bring_to_front()

    def answer_dialog(self, accept: bool, text: str | None = None) -> None:
        """For the next confirm or prompt. One that was not foreseen is dismissed."""
        self.answers.append((accept, text))

    def expect(self, words: str) -> None:
        """On a page that was seen. Numbers among words may differ, as an order's does; today's text is printed."""
        words = substitute(words, self.changes.texts)
        parts = re.findall(r"\d+|[^\W\d_]+", self.reveal(words)) or [words]
        free = not all(part.isdigit() for part in parts)
        pattern = r"[\W_]*".join(r"\d+(?:[.,]\d+)*" if free and part.isdigit() else re.escape(part) for part in parts)

        def look() -> re.Match[str] | None:
            return re.search(rf"(?i)(?<!\d){pattern}(?!\d)", "\n".join([self.text(), *reversed(self.seen)]))

        print(self.hide(" ".join(self.until(look, f"no page said {words!r}")[0].split())))

    def settle(self) -> None:
        deadline, quiet = time.monotonic() + min(5, self.options.timeout), 0
        while quiet < 3 and time.monotonic() < deadline:
            self.pause()
            quiet = 0 if self.requests or time.monotonic() < self.saves.busy_until else quiet + 1
        self.requests.clear()  # a stream never ends
        with suppress(Error):
            self.seen.append(self.text())

    def text(self) -> str:
        return "\n".join(frame.evaluate(f"({TEXT})()") for frame in self.page.frames if frame.url)

    def until(self, look: Callable[[], Any], complaint: str) -> Any:
        deadline = time.monotonic() + self.options.timeout
        while True:
            with suppress(Error):  # the page may be on its way
                if found := look():
                    return found
            if time.monotonic() > deadline:
                raise LookupError(f"{complaint} at {self.page.url}")
            self.pause()

    def pause(self) -> None:
        with suppress(Error):  # the tab may close itself
            self.page.wait_for_timeout(50)

    def reveal(self, text: str, url: str | None = None, escape: Callable[[str], str] = str) -> str:
        """Fill in {{NAME}}. With `url`, the text is about to be sent there."""
        for name, origins in self.secrets.items():
            if url is not None and f"{{{{{name}}}}}" in text and origin_of(url) not in map(origin_of, origins):
                raise LookupError(f"the secret {name} may not go to {origin_of(url)}: see SECRETS in this script")
            text = text.replace(f"{{{{{name}}}}}", escape(secret_value(name)))
        return text

    def hide(self, text: str) -> str:
        for name in self.secrets:
            value = secret_value(name)
            for spelling in (os.environ[name], value, quote(value, safe=""), repr(value)[1:-1]):
                text = text.replace(spelling, f"{{{{{name}}}}}")
        return text

    def _answer(self, dialog: Dialog) -> None:
        self.seen.append(dialog.message)
        accept, text = self.answers.pop(0) if self.answers and dialog.type != "alert" else (False, None)
        if accept:
            dialog.accept(dialog.default_value if text is None else self.reveal(text, self.page.url))
        else:
            dialog.dismiss()


def inner_field(control: Locator) -> Locator:
    inner = control.locator("input:not([type=hidden]), textarea:not([readonly]), [contenteditable=true]")
    return inner if inner.count() == 1 else control


def secret_value(name: str) -> str:
    """The variable's value, or the present code when it is a TOTP key (RFC 6238)."""
    scheme, _, rest = os.environ[name].strip().partition(":")
    if scheme.lower() not in ("totp", "otpauth") or not rest:
        return os.environ[name]
    fields = {"secret": rest} if scheme.lower() == "totp" else dict(parse_qsl(rest.partition("?")[2]))
    try:
        key, digits = re.sub(r"[\s=-]", "", fields["secret"]).upper(), int(fields.get("digits", 6))
        counter = (int(time.time()) // int(fields.get("period", 30))).to_bytes(8, "big")
        digest = hmac.digest(base64.b32decode(key + "=" * (-len(key) % 8)), counter, fields.get("algorithm", "sha1"))
    except (KeyError, ValueError, ZeroDivisionError):
        stop(2, f"{name} is not a usable TOTP key.")
    start = digest[-1] & 15
    return str((int.from_bytes(digest[start : start + 4], "big") & 0x7FFFFFFF) % 10**digits).zfill(digits)


def choice(options: list[list[str]], wanted: str) -> list[int]:
    """By text, else by value, else by how the text starts."""
    texts, text = [" ".join(label.casefold().split()) for label, _ in options], " ".join(wanted.casefold().split())
    tests = ([one == text for one in texts], [value == wanted for _, value in options])
    return [test.index(True) for test in (*tests, [one.startswith(text) for one in texts]) if any(test)]


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.hostname}:{parts.port or (443 if parts.scheme == 'https' else 80)}"


def stop(code: int, reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(code)


def changes_from(pairs: Sequence[str], values: dict[str, Value]) -> Changes:
    data = {key: value for key, _, value in (pair.partition("=") for pair in pairs)}
    by_name = {key: value for key, value in data.items() if key in values}
    changes = changes_of(values, by_name, {key: value for key, value in data.items() if key not in values})
    if unknown := [*changes.unplaced, *(pair for pair in pairs if "=" not in pair)]:
        stop(2, f"No step uses {unknown[0]!r}. Give --data NAME=VALUE with one of: {', '.join(values) or 'none'}.")
    return changes


def main(steps: Callable[[Site], None], secrets: dict[str, list[str]], values: dict[str, Value]) -> None:
    parser = argparse.ArgumentParser(description="Repeat a task in Chromium.")
    parser.add_argument("--yes", action="store_true", help="allow the steps that cannot be undone")
    parser.add_argument("--data", metavar="NAME=VALUE", action="append", default=[], help="change one of VALUES")
    parser.add_argument("--headed", action="store_true", help="show the browser's window")
    parser.add_argument("--storage-state", metavar="FILE", help="a saved login")
    parser.add_argument("--downloads", metavar="DIR", type=Path, default="downloads")
    parser.add_argument("--timeout", metavar="SECONDS", type=float, default=30, help="for each step")
    options = parser.parse_args()
    changes = changes_from(options.data, values)
    if missing := [name for name in secrets if not os.environ.get(name)]:
        stop(2, f"Set {', '.join(missing)} in the environment.")
    with sync_playwright() as playwright:
        programs = (playwright.chromium.executable_path, "chromium", "chromium-browser", "google-chrome")
        program = os.environ.get("SIRA_CHROMIUM") or next(filter(None, map(shutil.which, programs)), None)
        try:
            browser = playwright.chromium.launch(executable_path=program, headless=not options.headed)
            context = browser.new_context(viewport={"width": 1280, "height": 800}, storage_state=options.storage_state)
        except (Error, OSError, ValueError) as error:
            stop(2, f"Chromium did not start (`playwright install chromium` gets one): {str(error).splitlines()[0]}")
        if not options.headed:  # such a browser has a clipboard of its own
            context.grant_permissions(["clipboard-read", "clipboard-write"])
        context.set_default_timeout(1000 * options.timeout)
        site = Site(context, options, secrets, changes)
        try:
            steps(site)
            site.until(lambda: not site.answers, "a dialog did not open")
            for download in site.downloads:
                download.save_as(options.downloads / Path(download.suggested_filename).name)
        except (Error, LookupError, OSError) as error:
            stop(1, f"Failed: {site.hide(str(error)).splitlines()[0]}")
