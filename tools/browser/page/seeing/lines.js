// Joins the walk's tokens into lines of text.

// In a line, a control's text stands between OPEN and CLOSE, and a label that repeats a name between HUSH and UNHUSH.
const OPEN = "\x01",
  CLOSE = "\x02",
  HUSH = "\x03",
  UNHUSH = "\x04";

const NOTE_PREFIX = "Note: ";
const SHORT_LINE = 150;

let textRange = null;

function boxOfToken(token) {
  const node = token.node ?? (token.isOnHover ? hoverHosts : faces).get(token.element) ?? token.element;
  if (node.nodeType === 1)
    return (node.getClientRects().length ? node : (parentOf(node) ?? node)).getBoundingClientRect();
  (textRange ??= new Range()).selectNodeContents(node);
  return textRange.getBoundingClientRect();
}

/** A control has been measured already. If it is views away, so is the short line that it is in. */
function farBox(control, first) {
  if (!control?.certain || !control.box) return null;
  const { box, place } = control;
  const isFar = box.top > place.view.bottom + 2 * walked.height || box.bottom < place.view.top - 2 * walked.height;
  return isFar && place.view === first.place.view && place.layer === first.place.layer ? box : null;
}

function shareOf({ top, bottom }, y) {
  return bottom > top ? Math.round((100 * (y - top)) / (bottom - top)) / 100 : top > 0 ? 2 : -1;
}

/** Each line is [prefix, text, refs, top, bottom, frame id, zone, seam]. The view runs from 0 to 1. */
function linesOf(tokens, screen) {
  const lines = [];
  const firsts = [];
  let text = "",
    lineRefs = [],
    prefix = "",
    first = null,
    last = null,
    lastControl = null,
    cells = 0,
    inside = null;

  function push(frame) {
    const { view } = first.place;
    const box = (!cells && text.length <= SHORT_LINE && farBox(lastControl, first)) || boxOfToken(first);
    const isLong = last !== first && text.length > SHORT_LINE;
    const bottom = isLong ? Math.max(box.bottom, boxOfToken(last).bottom) : box.bottom;
    const from = shareOf(view, box.top);
    const to = shareOf(view, bottom);
    const side = from >= 1 ? 2 : to < 0 ? -1 : null; // a line out of view is the same line when it has moved
    const words = text[0] === "\n" ? text.trimEnd().replace(/^\n+/, "") : text.trimEnd();
    lines.push([prefix, words, lineRefs, side ?? from, side ?? to, frame, "", null]);
    firsts.push(first);
    prefix = "";
  }
  function flush() {
    if (first) push(null);
    if (first) lineRefs = [];
    text = "";
    first = lastControl = null;
    cells = 0;
  }
  function space() {
    if (text && !/[\s\x01]$/.test(text)) text += " ";
  }

  for (const token of tokens) {
    if (token.kind === TEXT) {
      if (!token.text) continue;
      const words = !token.keepsLines && (!text || /[\s\x01]$/.test(text)) ? token.text.trimStart() : token.text;
      if (!inside && text.endsWith(CLOSE) && !token.keepsLines && /^[\p{L}\p{N}]/u.test(words) && last?.isField)
        text += " ";
      const isHushed =
        !inside &&
        token.place.labelled &&
        records.get(token.place.labelled)?.name.includes(squeeze(words).replace(/\s*:$/, ""));
      text += isHushed ? HUSH + words + UNHUSH : words;
      if (/\S/.test(words)) first ??= token;
      last = token;
    } else if (token.kind === CONTROL) {
      if (text.endsWith(CLOSE) || token.isField) space();
      lineRefs.push(token.record.ref);
      text += OPEN + (token.isField ? fieldText(token) : "") + (token.isAtomic ? "" : CLOSE + " ");
      first ??= token;
      last = lastControl = token;
      if (token.isAtomic) inside = token;
    } else if (token.kind === END) {
      text = text.endsWith(" ") ? text.trimEnd() + CLOSE + " " : text + CLOSE;
      inside = null;
    } else if (token.kind === FRAME && !inside) {
      flush();
      first = last = token;
      push(frameIds.get(token.element) ?? "");
      first = null;
    } else if (token.kind === NOTE && !inside) {
      flush();
      [prefix, text, first, last] = [NOTE_PREFIX, partNoteText(token), token, token];
      flush();
    } else if (token.inRow && !inside) {
      text = cells++ ? text.trimEnd() + " | " : text;
    } else if (token.kind === SPACE || inside) {
      space();
    } else {
      flush();
      if (token.prefix || token.closes) prefix = token.prefix ?? "";
    }
  }
  flush();
  zonesOf(firsts, screen).forEach((zone, index) => (lines[index][6] = zone));
  addSeams(lines, firsts);
  return lines;
}

/** How the tree joins each line of text to the one before it, as `Seam` in state.py says. */
function addSeams(lines, firsts) {
  const paths = new Map([[null, []]]);
  const pathOf = (node) => {
    const parent = parentOf(node);
    if (!paths.has(parent)) paths.set(parent, pathOf(parent));
    return [...paths.get(parent), node];
  };
  let before = [];
  lines.forEach((line, index) => {
    if (line[0] === NOTE_PREFIX || !/[^\s|\x01-\x04]/.test(line[1])) return;
    const first = firsts[index];
    const path = (first.path ??= pathOf(first.node ?? first.element));
    let shared = 0;
    while (shared < path.length && path[shared] === before[shared]) shared++;
    line[7] = [shared, before.length - shared, before[shared]?.localName ?? "", path[shared]?.localName ?? ""];
    before = path;
  });
}

/** What a field adds to the page's text. What was typed into it proves nothing, so it adds nothing. */
function fieldText({ element, record }) {
  if (record.role === "button") return record.name;
  return edited.has(element) || element.type === "password" ? "" : squeeze(record.value ?? "");
}
