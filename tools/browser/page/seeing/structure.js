// What an element's tokens amount to, once its content has been walked: a heading, a row, an item or an error.

const LONGEST_ROW = 3000;
const ERROR_CLASS = /(^|[\s_-])(errors?|errorlist|errornote|errormessage|errormsg|danger|invalid)($|[\s_-])/i;
const CALM_CLASS = /success|info|notice|admonition|badge|label-|btn/i;
const CALM_TEXT = /success|\b(saved|added|updated|created|sent|thank|welcome|done|complete)/i;
const ERROR_TEXT = /\b(not|no|error|fail\w*|invalid|unable|cannot|must|required|wrong|unsuccess\w*)\b|n['’]t\b/i;

function prefixOf(element, tag, role, display, outer) {
  if (/^h[1-6]$/.test(tag)) return "#".repeat(Number(tag[1])) + " ";
  if (role === "heading") return "#".repeat(Math.min(6, Number(attribute(element, "aria-level")) || 2)) + " ";
  if (display !== "list-item" || tag === "summary") return "";
  const list = element.parentElement;
  if (list?.localName !== "ol" || list.reversed || getComputedStyle(element).listStyleType !== "decimal") return "- ";
  doubt();
  outer.number = element.value || (outer.number ?? list.start - 1) + 1;
  return `${outer.number}. `;
}

/** A table row, or a short row of flex items, stays on one line. */
function joinRow(element, style, display, role, size, start) {
  const isRow = display === "table-row" || role === "row";
  if (isRow ? !fitsOneLine(element, size) : display !== "flex" || size > 200) return;
  if (!isRow && (style.flexDirection !== "row" || checked(isTall, element))) return;
  joinLines(start.token + 1, walked.tokens.length);
  if (isRow) markAsRow(start.token);
}

const isTall = (element) => element.offsetHeight > 100;
const markAsRow = (at) => (walked.tokens[at] = edgeToken(walked.tokens[at].kind, "| ", false));

const fitsOneLine = (row, size) => size <= LONGEST_ROW && !row.querySelector("table,iframe");

function joinLines(from, to) {
  for (let index = from; index < to; index++) {
    const { kind, prefix, closes } = walked.tokens[index];
    if (kind === BREAK) walked.tokens[index] = edgeToken(SPACE, prefix, closes);
    else if (kind === CELL) walked.tokens[index] = edgeToken(CELL, prefix, closes, true);
  }
}

/** Stops after `limit` characters, but never within a token, which may hold a secret. */
function textBetween(from, to, limit = Infinity) {
  let text = "";
  for (let index = from; index < to && text.length < limit; index++) {
    const token = walked.tokens[index];
    text += token.kind === TEXT ? token.text : token.kind === CONTROL || token.kind === END ? "" : " ";
  }
  return squeeze(text);
}

function noteContext(element, tag, role, start) {
  const isLike = (other) => other && isAlike(other, element);
  const isItem = /^(tr|li|article|fieldset)$/.test(tag) || /^(row|listitem|article|group)$/.test(role);
  if (
    !isItem &&
    !(
      /^(div|p|section|form|dd)$/.test(tag) &&
      (isLike(element.previousElementSibling) || isLike(element.nextElementSibling))
    )
  )
    return;
  const waiting = walked.controls
    .slice(start.control)
    .filter((control) => !control.context && (tag !== "p" || control.role !== "link"));
  if (!waiting.length) return;
  const text = textBetween(start.token, walked.tokens.length);
  const named = walked.controls
    .slice(start.control)
    .filter((control) => control.isAtomic && (!isItem || control.role !== "link"));
  const ownText = named.reduce((rest, control) => rest.replace(textBetween(control.at, control.end), ""), text);
  if (!/[\p{L}\p{N}]/u.test(ownText) && tag !== "tr") return;
  for (const control of waiting) if (textBetween(control.at, control.end, SHORT_TEXT) !== text) control.context = text;
}

function noteAlert(element, role, start) {
  const classes = attribute(element, "class");
  const isMarked = ERROR_CLASS.test(classes) || ERROR_CLASS.test(attribute(element, "id"));
  if ((role !== "alert" && !isMarked) || CALM_CLASS.test(classes) || walked.alerts.length > start.alert) return;
  if (
    walked.controls.slice(start.control).some((control) => control.isField) ||
    element.matches("label,section,h1,h2,h3,dt,dl")
  )
    return;
  const text = textBetween(start.token, walked.tokens.length);
  if (/[\p{L}]{2}/u.test(text) && (isMarked || !CALM_TEXT.test(text) || ERROR_TEXT.test(text)))
    walked.alerts.push(text);
}
