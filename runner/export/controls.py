"""How an exported script types and chooses. sira copies this file's text, and never imports it."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from playwright.sync_api import Error, Locator

from ...tools.browser.acting.formats import holds, spellings
from ...tools.browser.acting.markup import as_html, unmarked

# Editors indent and close brackets as keys arrive, but leave a paste alone; and they copy more than they draw.
TRANSFER = """(element, [type, content]) => {
  const clipboardData = new DataTransfer();
  for (const [kind, text] of Object.entries(content)) clipboardData.setData(kind, text);
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  const isTaken = !element.ownerDocument.activeElement.dispatchEvent(event);
  if (type === "paste" && !isTaken) document.execCommand("insertText", false, content["text/plain"]);
  const isRich = element.isContentEditable && (!isTaken || clipboardData.types.includes("text/html"));
  return isRich ? null : isTaken ? clipboardData.getData("text/plain") : element.value;
}"""
SELECT_PART = """(element, [old, keptStart, keptEnd]) => {
  const texts = document.createTreeWalker(element, 4), letters = [];
  for (let node; (node = texts.nextNode()); )
    for (let at = 0; at < node.length; at++) if (/\\S/.test(node.data[at])) letters.push([node, at]);
  const whole = letters.map(([node, at]) => node.data[at]).join(""), bare = old.replace(/\\s/g, "");
  const start = bare ? whole.indexOf(bare) : whole.length;
  if (start < 0 || (bare && whole.includes(bare, start + 1))) return false;
  const behind = (index) => (index ? [letters[index - 1][0], letters[index - 1][1] + 1] : [element, 0]);
  const [first, last] = [start + keptStart, start + bare.length - keptEnd];
  getSelection().setBaseAndExtent(...(first < last ? letters[first] : behind(first)), ...behind(last));
  return true;
}"""
# The box that is drawn for a control, which may itself be tiny or out of sight.
FACE = """(element) => {
  const isDrawn = (one) => one.offsetWidth > 9 && one.offsetHeight > 3 && one.checkVisibility({ checkOpacity: true });
  while (element.parentElement && !isDrawn(element)) element = element.parentElement;
  element.scrollIntoView({ block: "nearest" });
  return element;
}"""
NOTE_SHOWN = """() => { window.shownBefore = new Set([...document.all].filter((one) => one.checkVisibility())) }"""
# The option with that text: by its role, else among what opening the list has shown. Without one, the list scrolls.
OPTION = """async (control, [wanted, mayScroll]) => {
  const fold = (text) => text.replace(/\\s+/g, " ").trim().toLowerCase(), text = fold(wanted);
  const isChosen = (one) =>
    Boolean(one.closest("[aria-checked=true],[aria-multiselectable=true] [aria-selected=true]"));
  for (let turn = 0; ; turn++) {
    const shown = [...document.all].filter((one) => one.offsetWidth > 1 && one.checkVisibility() && one.innerText);
    const marked = shown.filter((one) => one.matches("[role=option],[role^=menuitem],[role=treeitem]"));
    const fresh = shown.filter((one) => !window.shownBefore?.has(one) && !one.contains(control));
    const rows = [...marked, ...fresh.reverse()];
    const found = rows.find((one) => fold(one.innerText) === text);
    if (found) return isChosen(found) || found;
    const like = rows.find((one) => [...",(–- "].some((sign) => fold(one.innerText).startsWith(text + sign)));
    let list = marked.at(-1) ?? fresh[0];
    while (list && list.scrollHeight <= list.clientHeight + 4) list = list.parentElement;
    const before = list?.scrollTop;
    if (mayScroll && list && !list.contains(control)) list.scrollTop = turn ? before + list.clientHeight * 0.8 : 0;
    if (!mayScroll || (turn && list?.scrollTop === before)) return (mayScroll && like) || null;
    await new Promise((resolve) => setTimeout(resolve, 60));
  }
}"""
PICKED_TYPES = ("date", "time", "datetime-local", "month", "week", "color", "range")


def click_face(control: Locator) -> None:
    face = control.evaluate_handle(FACE).as_element()
    (face or control).click(force=True)


def is_editor(control: Locator) -> bool:
    """Editable, or a field that only takes the keys for text that is drawn elsewhere."""
    return control.evaluate(
        """(one) => (one.isContentEditable && one.role !== "spinbutton") || Boolean(one.editContext) ||
          (one.localName === "textarea" && (getComputedStyle(one).zIndex < 0 || one !== ("""
        + FACE
        + ")(one)))"
    )


def write(control: Locator, text: str) -> None:
    tag, kind, most = control.evaluate("(one) => [one.localName, one.type, one.maxLength]")
    if is_editor(control):
        select_all(control)
        if not text:
            return control.page.keyboard.press("Backspace")
        return paste(control, text)
    if tag != "input" and control.get_attribute("aria-valuenow") and not control.get_attribute("contenteditable"):
        for _ in range(500):
            if not (gap := float(text) - float(control.get_attribute("aria-valuenow") or 0)):
                break
            control.press("ArrowRight" if gap > 0 else "ArrowLeft")
    elif kind in PICKED_TYPES:
        control.fill(text.lower() if kind == "color" else text.strip().replace(" ", "T"), force=True)
        if kind == "range" and control.evaluate(f"(one) => one !== ({FACE})(one)"):  # it reports when a key lets go
            control.press("ArrowDown")
            control.press("ArrowUp" if float(control.input_value()) != float(text) else "Home")
    else:
        write_line(control, text, is_box=tag == "input" and 0 < (most or 0) < len(text))
    return None


def write_line(control: Locator, text: str, *, is_box: bool) -> None:
    written = spellings(text, control.get_attribute("placeholder") or "")
    for by_keys, spelling in [(True, written[0]), (False, written[0]), *((True, each) for each in written[1:])]:
        keyed = re.split(r"[\n\t]", spelling[-60:])[-1] if by_keys else ""  # for fields that suggest or format
        control.fill(spelling.removesuffix(keyed), force=True)
        control.page.keyboard.type(re.sub(r"[\s/.()-]", "", keyed) if is_box else keyed, delay=20)
        with suppress(Error):  # the page may have moved on
            held = control.evaluate(
                "(one) => one.matches(':focus') ? (one.value ?? one.innerText) : null", timeout=1000
            )
            if held is not None and not holds(held, spelling):
                continue
        return
    raise LookupError("the text did not stick")


def select_all(control: Locator) -> None:
    if not control.evaluate("(one) => one.matches(':focus')"):
        click_face(control)
    # In a block editor, Control+a in an empty block selects every block.
    if control.evaluate("(one) => !one.isContentEditable || /[^\\s\\ufeff]/.test(one.innerText)"):
        control.page.keyboard.press("ControlOrMeta+a")
    control.page.wait_for_timeout(100)


def paste(control: Locator, text: str) -> None:
    html = f'<meta charset="utf-8">{as_html(text, keeps_empty_lines=False)}'
    is_rich = control.evaluate("(one) => one.isContentEditable")
    control.evaluate(TRANSFER, ["paste", {"text/plain": text} | ({"text/html": html} if is_rich else {})])


def change(control: Locator, old: str, text: str) -> None:
    if is_editor(control):
        select_all(control)
        whole = control.evaluate(TRANSFER, ["copy", {}])
        control.page.keyboard.press("ArrowRight")
    else:
        whole = control.input_value()
    if whole is None:
        return change_rich_text(control, old, text)
    if old and whole.count(old) != 1:
        raise LookupError(f"the field does not hold {old!r} exactly once")
    return write(control, whole.replace(old, text) if old else whole + text)


def change_rich_text(control: Locator, old: str, text: str) -> None:
    """The words that stay are left alone, and so keep their formatting."""
    is_plain = unmarked(text) == text
    before, after = (re.findall(r"\s*\S+", each) for each in (unmarked(old), text))
    kept = [0, 0]
    for end in (0, -1) if is_plain else ():
        while len(before) > 1 and len(after) > 1 and before[end] == after[end]:
            kept[end] += len(before.pop(end).strip())
            after.pop(end)
    if not control.evaluate(SELECT_PART, [unmarked(old), *kept]):
        raise LookupError(f"the editor does not hold {old!r} exactly once")
    control.page.wait_for_timeout(100)
    text = "".join(after).lstrip(" ") if old else text
    if not text:
        control.page.keyboard.press("Backspace")
    for index, line in enumerate(text.split("\n")):
        if index:
            control.page.keyboard.press("Enter")
        if line:
            (control.page.keyboard.insert_text if is_plain else partial(paste, control))(line)


def choose(control: Locator, wanted: tuple[str, ...], settle: Callable[[], None]) -> None:
    """In a scripted dropdown, by looking, then by its search box, then by scrolling."""
    widget = control.element_handle()  # its name may change with the choice
    face, option = widget.evaluate_handle(FACE).as_element() or widget, None
    was_open = is_open = widget.get_attribute("aria-expanded") == "true"
    for text in wanted:
        if not is_open:
            widget.evaluate(NOTE_SHOWN)
            face.click(force=True)
            settle()
        found = widget.evaluate_handle(OPTION, [text, False])
        if not found.evaluate("Boolean") and widget.evaluate(
            "() => document.activeElement.matches('input:read-write')"
        ):
            control.page.keyboard.press("ControlOrMeta+a")
            control.page.keyboard.type(text)
            control.page.wait_for_timeout(600)  # a search waits for more keys before it asks the server
            settle()
        found = widget.evaluate_handle(OPTION, [text, True])
        if not found.evaluate("Boolean"):
            raise LookupError(f"the dropdown has no option {text!r}")
        if option := found.as_element():
            option.click()
            settle()
        is_open = False
        with suppress(Error):  # the choice may have loaded another page
            stated = widget.get_attribute("aria-expanded")
            is_open = stated == "true" if stated else not option or option.is_visible()
    ways = [partial(control.page.keyboard.press, "Escape"), partial(face.click, force=True)]
    ways.append(partial(widget.evaluate, "() => document.activeElement.blur()"))
    for close in ways if is_open and not was_open else ():  # many save their choices as they close
        close()
        settle()
        if not (widget.get_attribute("aria-expanded") == "true" or (option and option.is_visible())):
            break
