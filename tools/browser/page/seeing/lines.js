// Joins the walk's tokens into lines of text.

// In a line, a control's text stands between OPEN and CLOSE, and a label that repeats a name between HUSH and UNHUSH.
const OPEN = "\x01",
  CLOSE = "\x02",
  HUSH = "\x03",
  UNHUSH = "\x04";

const NOTE_PREFIX = "Note: ";

let textRange = null;

function boxOfToken(token) {
  const node = token.node ?? (token.isOnHover ? hoverHosts : faces).get(token.element) ?? token.element;
  if (node.nodeType === 1)
    return (node.getClientRects().length ? node : (parentOf(node) ?? node)).getBoundingClientRect();
  (textRange ??= new Range()).selectNodeContents(node);
  return textRange.getBoundingClientRect();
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
    cells = 0,
    inside = null;

  function push(frame) {
    const { view } = first.place;
    const box = boxOfToken(first);
    const bottom = last !== first && text.length > 150 ? Math.max(box.bottom, boxOfToken(last).bottom) : box.bottom;
    const height = view.bottom - view.top;
    const scale = (y) => (height > 0 ? Math.round((100 * (y - view.top)) / height) / 100 : view.top > 0 ? 2 : -1);
    lines.push([prefix, text.trimEnd().replace(/^\n+/, ""), lineRefs, scale(box.top), scale(bottom), frame]);
    firsts.push(first);
    prefix = "";
  }
  function flush() {
    if (first) push(null);
    [text, lineRefs, first, cells] = ["", [], null, 0];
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
      last = token;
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
  zonesOf(firsts, screen).forEach((zone, index) => lines[index].push(zone));
  addSeams(lines, firsts);
  return lines;
}

/** How the tree joins each line of text to the one before it, as `Seam` in state.py says. */
function addSeams(lines, firsts) {
  let before = [];
  lines.forEach((line, index) => {
    if (line[0] === NOTE_PREFIX || !/[^\s|\x01-\x04]/.test(line[1])) return line.push(null);
    const path = [];
    for (let node = firsts[index].node ?? firsts[index].element; node; node = parentOf(node)) path.push(node);
    path.reverse();
    let shared = 0;
    while (shared < path.length && path[shared] === before[shared]) shared++;
    line.push([shared, before.length - shared, before[shared]?.localName ?? "", path[shared]?.localName ?? ""]);
    before = path;
  });
}

/** What a field adds to the page's text. What was typed into it proves nothing, so it adds nothing. */
function fieldText({ element, record }) {
  if (record.role === "button") return record.name;
  return edited.has(element) || element.type === "password" ? "" : squeeze(record.value ?? "");
}
