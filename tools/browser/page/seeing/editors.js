// The text of editors: of an editable element with its structure, and of a code editor as it is drawn.

const INLINE_MARKS = { __proto__: null, b: "**", strong: "**", i: "*", em: "*", s: "~~", del: "~~", code: "`" };
const SAME_LINE = 4;

let editorsByFace = new Map(); // the box in which a code editor draws -> its field

const isEditor = (element) =>
  Boolean(element.editContext) || (element.isContentEditable && !element.parentElement?.isContentEditable);
const isFieldElement = (element) => element.matches("input,select,textarea") || isEditor(element);
const isDrawnEditor = (field) => editorsByFace.get(faces.get(field)) === field;
const visibleCharacters = (text) => text.replace(/\xa0/g, " ").replace(/[\u200b\u200c\ufeff\x00-\x08]/g, "");

/** The drawn text may come before the field, so editors are found before the walk. */
function noteDrawnEditors(root) {
  for (const field of root.querySelectorAll("textarea,div[tabindex],[role=textbox]")) {
    if (field.localName !== "textarea" && !field.editContext) continue;
    const style = getComputedStyle(field);
    const isSeen = isShown(field) && !(style.zIndex < 0);
    const wrapper = parentOf(field);
    if (isSeen && !concealment(wrapper, getComputedStyle(wrapper))) continue;
    const face = noteFace(field, field, "textbox");
    const isCode = face && (field.editContext || field.role || /mono/i.test(getComputedStyle(face).fontFamily));
    if (isCode) editorsByFace.set(face, field);
  }
}

/** The lines that a code editor draws. `first` is the number of the first, where they are numbered. */
function drawnLines(face) {
  const rows = drawnRows(face);
  const numbers = rows.map((row) => (/^\s*\d+\s*$/.test(row[0].text) ? row[0] : null));
  const textEdge = Math.min(...rows.flatMap((row, index) => row.slice(numbers[index] ? 1 : 0)).map((one) => one.left));
  const gutter = numbers.filter((number) => number && number.right <= textEdge + 1);
  const isNumbered = gutter.length > 0 && (gutter.length > 1 || textEdge < Infinity || gutter[0].text.trim() === "1");
  const steps = rows.slice(1).map((row, index) => row[0].top - rows[index][0].top);
  const pitch = Math.min(...steps, 1.6 * (rows[0]?.[0].height ?? 0));
  const lines = [];
  rows.forEach((row, index) => {
    const isStart = isNumbered && gutter.includes(row[0]);
    const text = row
      .slice(isStart ? 1 : 0)
      .map((piece) => piece.text)
      .join("");
    if (isNumbered && !isStart && lines.length) return lines.push(lines.pop() + text.trimStart()); // a wrapped line
    if (!isNumbered && index) lines.push(...Array(Math.max(0, Math.round(steps[index - 1] / pitch) - 1)).fill(""));
    lines.push(text);
  });
  const first = isNumbered ? Number(gutter[0].text) : null;
  const last = rows.at(-1)?.[0];
  const fillsFace = rows.length > 3 && last.top + 2 * last.height > face.getBoundingClientRect().bottom;
  return { lines, first, mayBePart: first > 1 || fillsFace };
}

/** Pieces of text by row, from the top and the left. Editors reuse their elements, so the DOM's order means nothing. */
function drawnRows(face) {
  const [range, pieces] = [new Range(), []];
  const texts = document.createTreeWalker(face, 4);
  for (let node; (node = texts.nextNode());) {
    const holder = node.parentElement;
    const widget = holder.closest('textarea,[role$="box"],[role="dialog"],[role="tooltip"],[role="alert"]');
    if (!holder.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    range.selectNodeContents(node);
    const { top, left, right, height } = range.getClientRects()[0] ?? {};
    if (height && !face.contains(widget)) pieces.push({ text: visibleCharacters(node.data), top, left, right, height });
  }
  const rows = [];
  for (const piece of pieces.sort((one, other) => one.top - other.top)) {
    if (piece.top - rows.at(-1)?.[0].top <= SAME_LINE) rows.at(-1).push(piece);
    else rows.push([piece]);
  }
  return rows.map((row) => row.sort((one, other) => one.left - other.left));
}

/** The line numbers beside an editable element. */
const isGutter = (element) =>
  element.ariaHidden === "true" &&
  element.nextElementSibling?.isContentEditable &&
  !element.isContentEditable &&
  !/\p{L}/u.test(element.textContent);

/** The editor stands for all the text that it draws. */
function visitDrawnEditor(face, place) {
  const field = editorsByFace.get(face);
  addControl(field, "textbox", place);
  const { lines, first, mayBePart } = drawnLines(face);
  const which = first ? `lines ${first} to ${first + lines.length - 1}` : `${lines.length} lines`;
  if (mayBePart) addPartNote(field, place, `This editor draws only ${which}, and may hold more`);
  place.inEditor = true;
}

/** An editable element's text, a line for each block. `isMarked` adds its structure as Markdown. */
function editableText(editor, isMarked) {
  const lines = [];
  let line = "";
  let lead = ""; // what the line starts with, should it get any text
  const endLine = () => {
    lines.push(line && lead + line.replace(/(?<=\S) $/, ""));
    line = "";
  };
  (function add(element, style) {
    const isBlock = !/^(inline|contents|ruby|table-cell)/.test(style.display);
    const [before, after] = isMarked && element !== editor ? marksOf(element) : ["", ""];
    if (isBlock && line) endLine();
    const outerLead = lead;
    if (isMarked && element !== editor) lead = leadOf(element, lead);
    line += before;
    for (const node of element.childNodes) {
      if (node.nodeType === 3) {
        const keepsSpaces = /^(preserve|break-spaces)/.test(style.whiteSpaceCollapse);
        const folded = node.data.replace(/[ \t\r\n]+/g, " ");
        const text = keepsSpaces ? node.data : !line || line.endsWith(" ") ? folded.replace(/^ /, "") : folded;
        text.split("\n").forEach((piece, index) => {
          if (index) endLine();
          line += visibleCharacters(piece);
        });
      } else if (node.localName === "br") endLine();
      else if (node.nodeType === 1 && !isEditorChrome(node)) add(node, getComputedStyle(node));
    }
    line = !before || !after || !line.endsWith(before) ? line + after : line.slice(0, -before.length);
    if (isBlock && line) endLine();
    lead = outerLead;
  })(editor, getComputedStyle(editor));
  if (line) endLine();
  return lines.join("\n").replace(/^\n+/, "").trimEnd();
}

/** Placeholders and handles that an editor draws among the text. */
const isEditorChrome = (element) =>
  getComputedStyle(element).display === "none" ||
  (!element.isContentEditable && (element.ariaHidden === "true" || getComputedStyle(element).pointerEvents === "none"));

function marksOf(element) {
  const tag = element.localName;
  if (tag === "a" && element.hasAttribute("href")) return ["[", `](${attribute(element, "href")})`];
  if (tag === "img") return [`(image: ${element.alt})`, ""];
  if (tag === "td" || tag === "th") return ["| ", " "];
  const { fontWeight, fontStyle } = element.style ?? {};
  const styled = /^(bold|[6-9]00)/.test(fontWeight) ? "**" : fontStyle === "italic" ? "*" : "";
  const mark = INLINE_MARKS[tag] ?? (tag === "span" ? styled : "");
  return [mark, mark];
}

function leadOf(element, outer) {
  const tag = element.localName;
  if (/^h[1-6]$/.test(tag)) return `${outer}${"#".repeat(Number(tag[1]))} `;
  if (tag === "blockquote") return `${outer}> `;
  if (tag !== "li") return outer;
  const list = element.parentElement;
  const isNumbered = list.localName === "ol" && getComputedStyle(element).listStyleType !== "none";
  const bullet = isNumbered ? `${list.start + [...list.children].indexOf(element)}. ` : "- ";
  return outer.replace(/[^>]/g, " ") + bullet;
}
