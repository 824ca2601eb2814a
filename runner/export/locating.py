"""How an exported script tells controls apart. sira copies this file's text, and never imports it."""

import json
import re
from collections.abc import Sequence
from typing import Any

from playwright.sync_api import Frame, Locator

from ...world.procedures.shapes import has_shape, is_named_after, plain_words, stands_alone

# How well the text around a control fits the text that was around it then: [likeness, share of those words present].
FIT = """(element, near) => {
  const words = (text) => new Set(text.toLowerCase().match(/[\\p{L}\\p{N}]+/gu) ?? []);
  const wanted = words(near);
  const fit = (node) => {
    const parts = [...node.querySelectorAll("*")].slice(0, 200);
    const extra = parts.map((part) => `${part.value ?? ""} ${part.alt ?? ""} ${part.ariaLabel ?? ""}`);
    const shown = words(node.innerText ?? ""), all = new Set([...shown, ...words(extra.join(" "))]);
    const leaves = words(parts.map((part) => (part.children.length ? "" : part.textContent)).join(" "));
    const shared = [...wanted].filter((word) => all.has(word) || leaves.has(word)).length;
    return wanted.size ? [shared / (wanted.size + Math.max(shown.size - shared, 0)), shared / wanted.size] : [1, 1];
  };
  const headings = [...document.querySelectorAll("h1,h2,h3,h4,h5,h6,[role=heading]")];
  const around = headings.filter((one) => one.compareDocumentPosition(element) & 4).slice(-1);
  for (let node = element; (node = node.parentElement ?? node.getRootNode().host); ) around.push(node);
  return around.map(fit).sort((one, other) => other[0] - one[0])[0];
}"""
# The texts of the control's own row: a row by its markup, else the largest box that holds no namesake.
ROW = """(element) => {
  const kin = (node) => [...node.querySelectorAll(element.localName)].filter((one) =>
    one.textContent === element.textContent && one.type === element.type && one.ariaLabel === element.ariaLabel);
  let row = element.closest("tr,[role=row],li,article");
  for (let node = element; !row; node = node.parentElement)
    if (!node.parentElement || node.parentElement === document.body || kin(node.parentElement).length > 1) row = node;
  const walker = document.createTreeWalker(row, 4), texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode.data);
  for (const one of row.querySelectorAll("*")) texts.push(one.value, one.alt, one.ariaLabel, one.title);
  return texts.filter((text) => typeof text === "string");
}"""
NAMES = """(elements) => elements.map((one) =>
  [one.ariaLabel, one.innerText, one.labels?.[0]?.innerText, one.title, one.value].filter((t) => t?.trim))"""


def in_the_row(found: list[Locator], cells: Sequence[str], words: str) -> list[Locator]:
    """Only if it is the one such row."""
    rows = [(one, one.evaluate(ROW)) for one in found]
    rows = [(one, texts) for one, texts in rows if set(plain_words(words)) <= set(plain_words(" ".join(texts)))]
    named = [one for one, texts in rows if all(stands_alone(cell, " | ".join(texts)) for cell in cells)]
    spread = [one for one, texts in rows if all(any(stands_alone(cell, text) for text in texts) for cell in cells)]
    return spread if len(spread) == 1 else named if len(named) == 1 else []


def named_after(frames: Sequence[Frame], role: Any, value: str, frame: str) -> Locator | None:
    """Of links, those that lead to one address are one."""
    likely = [each.get_by_role(role, name=value) for each in frames]
    likely += [] if any(each.count() for each in likely) else [each.get_by_text(value, exact=True) for each in frames]
    pairs = [pair for each in likely for pair in zip(each.all(), each.evaluate_all(NAMES), strict=False)]
    for how in ("", frame):
        found = [one for one, names in pairs if any(is_named_after(name, value, how, role) for name in names)]
        found = [one for one in found if one.is_visible()]
        hrefs = {one.get_attribute("href") or index for index, one in enumerate(found)}
        if found:
            return found[0] if len(hrefs) == 1 else None
    return None


def leading_to(found: list[Locator], shape: str) -> list[Locator]:
    return [one for one in found if has_shape(one.evaluate("(one) => String(one.href ?? '')"), shape)] or found


def ways(
    frame: Frame, role: Any, name: str, field: str, href: str, loosely: bool, hidden: bool
) -> list[Locator | None]:
    """From the surest way to find a control to the loosest."""
    label = re.compile(rf"^\s*{re.escape(name)}\s*:?\s*$")
    words = r"[\d\s(),.]+".join(map(re.escape, name.split())).replace("/", r"\/")
    counted = role in ("link", "tab") and not re.search(r"\d", name) and re.compile(rf"^[\d\W]*{words}[\d\W]*$")
    field, href, value = (json.dumps(text, ensure_ascii=False) for text in (field, href, name))
    by_field = frame.locator(f"[name={field}], [id={field}]")
    by_role = frame.get_by_role(role, name=counted or name, exact=True, include_hidden=hidden)
    sure = [by_role.and_(by_field), by_role.and_(frame.locator(f"[href$={href}]")), by_role]
    sure += [frame.get_by_label(label), frame.get_by_placeholder(name, exact=True)]
    hints = ("title", "alt", "value", "id", "name", "data-testid", "data-action", "data-tooltip", "data-icon")
    icon = "".join(f'[class*="{word}"]' for word in re.findall(r"[a-z]+", name)) or ":not(*)"
    loose = [frame.get_by_text(name, exact=True), frame.locator(", ".join(f"[{hint}={value}]" for hint in hints))]
    loose += [frame.locator(f"{icon}, img[src*={value}]")]
    return [*(sure if name else []), *([by_field, *(loose if name else [])] if loosely else [])]


def is_drawn(control: Locator) -> bool:
    return control.evaluate(
        "(one) => one.checkVisibility({ visibilityProperty: true }) && one.getBoundingClientRect().right + scrollX > 0"
        " && getComputedStyle(one).pointerEvents !== 'none'"
    )
