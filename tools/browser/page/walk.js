// One pass over the rendered tree. It yields a flat list of tokens: text, line breaks, controls and frames.

const MAX_ELEMENTS = 150000;
const MAX_CHARACTERS = 5000000;
const SHORT_TEXT = 300;
const UNREAD = new Set("script style noscript template head title desc defs symbol metadata datalist clipPath mask".split(" "));
const LANDMARKS = {
  __proto__: null,
  ...{ nav: "nav", navigation: "nav", main: "main", footer: "footer", contentinfo: "footer", header: "header" },
  ...{ banner: "header", aside: "aside", complementary: "aside", search: "search", dialog: "dialog", alertdialog: "dialog" },
};
const ERROR_CLASS = /(^|[\s_-])(errors?|errorlist|errornote|errormessage|errormsg|danger|invalid)($|[\s_-])/i;
const CALM_CLASS = /success|info|notice|admonition|badge|label-|btn/i;
const CALM_TEXT = /success|\b(saved|added|updated|created|sent|thank|welcome|done|complete)/i;
const ERROR_TEXT = /\b(not|no|error|fail\w*|invalid|unable|cannot|must|required|wrong|unsuccess\w*)\b|n['’]t\b/i;
const TEXT = 0, BREAK = 1, SPACE = 2, CONTROL = 3, END = 4, FRAME = 5, CELL = 6;

let walked; // the pass under way, or the last one

function walk() {
  walked = { tokens: [], controls: [], alerts: [], unexplained: [], elements: 0, characters: 0, ownCharacters: 0, headings: 0 };
  [labels, delegated, hoverTriggers] = [new Map(), new Set(), new Set()];
  enterRoot(document);
  noteDelegates(document);
  const view = { top: 0, bottom: innerHeight };
  if (document.documentElement) visit(document.documentElement, { view, cursor: "auto", landmark: "", shown: true });
  return walked;
}

function enterRoot(root) {
  collectLabels(root);
  noteHoverTriggers(root);
}

const isCut = () => walked.elements > MAX_ELEMENTS || walked.characters > MAX_CHARACTERS;
const emit = (kind, more) => walked.tokens.push({ kind, ...more });

function visit(element, outer) {
  const tag = element.localName;
  if (UNREAD.has(tag) || isCut()) return;
  walked.elements++;
  const style = getComputedStyle(element);
  const display = style.display;
  if (outer.isCode && tag === "span" && display === "inline" && isPlainWord(element, style, outer)) {
    return visitText(element.firstChild, element.firstChild.data, outer);
  }
  if (display === "none" || isConcealed(element, style, display)) return visitConcealed(element, tag, outer);
  if (tag === "br") return emit(BREAK);

  const place = placeOf(element, tag, style, outer);
  if (!place.shown && tag === "input") return visitConcealed(element, tag, outer);
  const isBlock = !/^(inline|contents|ruby|math)/.test(display) || tag === "text";
  const start = { token: walked.tokens.length, control: walked.controls.length, alert: walked.alerts.length };
  const { characters, ownCharacters, headings } = walked;
  const isCell = display === "table-cell" || /^(grid)?cell$|^(column|row)header$/.test(place.role);
  const edge = isCell ? CELL : isBlock ? BREAK : display === "inline" || display === "contents" ? null : SPACE;
  if (edge !== null) emit(edge, { prefix: prefixOf(element, tag, place.role, display) });

  const certain = place.shown ? markupRole(element, tag) : "";
  const delegates = !certain && (listeners.has(element) || element.onclick) && !reactProps(element)?.isRoot && noteDelegates(element);
  let role = certain;
  if (!role && place.shown && !outer.inControl && !delegates) role = hintedRole(element, tag, place.cursor, outer.cursor);
  const scrolls = place.view !== outer.view && !certain && scrollsVertically(element, style);
  const control = role || scrolls ? { kind: CONTROL, element, role, place, at: walked.tokens.length } : null;
  if (control) walked.tokens.push(control);
  if (certain) place.inControl = true;

  const isField = tag === "input" || tag === "select" || tag === "textarea" || (certain && isEditor(element));
  if (!isField) visitContent(element, tag, style, place);
  const size = walked.characters - characters;
  if (control) closeControl(control, { certain, isField, scrolls, size, own: walked.ownCharacters - ownCharacters, start });
  if (control?.isAtomic) walked.ownCharacters = ownCharacters;

  if (size && size < 2 * SHORT_TEXT && walked.controls.length > start.control) noteContext(element, tag, place.role, start);
  if (size && size < SHORT_TEXT && !place.inControl && !place.isCode) noteAlert(element, place.role, start);
  if (edge === BREAK && walked.headings === headings) joinRow(element, style, display, place.role, size, start);
  if (edge !== null) emit(isCell ? SPACE : edge, { closes: true });
  if (!walked.tokens[start.token]?.prefix?.startsWith("#")) return;
  walked.headings++;
  joinLines(start.token + 1, walked.tokens.length - 1);
}

/** Highlighted code has a span for each word, and these are most of a reference page. */
function isPlainWord(element, style, outer) {
  const child = element.firstChild;
  if (child?.nodeType !== 3 || child.nextSibling || listeners.has(element) || element.onclick) return false;
  return !element.hasAttribute("style") && style.visibility === "visible" && style.cursor === outer.cursor;
}

/** What an element hands down to its content. */
function placeOf(element, tag, style, outer) {
  const role = attribute(element, "role");
  const place = { ...outer, role, style, isLegible: null, cursor: style.cursor, shown: style.visibility === "visible" };
  const landmark = attribute(element, "aria-modal") === "true" ? "dialog" : (LANDMARKS[role] ?? LANDMARKS[tag]);
  if (landmark && outer.landmark !== "dialog") place.landmark = landmark;
  if (tag === "pre" || tag === "code") place.isCode = true;
  if (tag === "label") place.labelled = element.control;
  if (style.position === "fixed") Object.assign(place, { isFixed: true, view: { top: 0, bottom: innerHeight } });
  if (style.overflowY !== "visible" && tag !== "html" && element.scrollHeight > element.clientHeight + 4) {
    const box = element.getBoundingClientRect();
    const scrollsPage = tag === "body" && getComputedStyle(document.documentElement).overflowY === "visible";
    if (!scrollsPage) place.view = { top: Math.max(box.top, place.view.top), bottom: Math.min(box.bottom, place.view.bottom) };
  }
  return place;
}

function isConcealed(element, style, display) {
  if (display === "contents") return false;
  // What fades in as it is scrolled to is content, not a hidden thing.
  if (style.opacity === "0" && (isInView(element) || style.transitionDuration === "0s")) return true;
  const position = style.position;
  const isClipped = style.overflowY !== "visible";
  if (position === "static" && !isClipped) return false;
  const box = element.getBoundingClientRect();
  if (isClipped && (box.width <= 1 || box.height <= 1) && !element.matches("html,body")) {
    return position !== "static" || ![...element.children].some((child) => /fixed|absolute/.test(getComputedStyle(child).position));
  }
  if (position === "static") return false;
  if (/^rect\((0|1)px, (0|1)px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath)) return true;
  if (!box.width && !box.height) return false;
  if (position === "fixed") return !isInView(element) && box.height > 0 && box.width > 0;
  const isOffPage = (box.right + scrollX <= 0 && style.direction === "ltr") || box.bottom + scrollY <= 0;
  return isOffPage && !ancestor(element, (node) => node !== document.scrollingElement && (node.scrollTop || node.scrollLeft));
}

/** Styled checkboxes and file inputs are hidden behind something that stands in for them. */
function visitConcealed(element, tag, outer) {
  const inputs = tag === "input" || tag === "select" ? [element] : element.firstElementChild ? element.querySelectorAll("input") : [];
  for (const input of inputs) {
    const isLabelled = labels.get(input)?.some(isShown);
    const isOverlay = input === element && input.checkVisibility({ visibilityProperty: true }) && input.offsetWidth > 4 && input.offsetLeft >= 0;
    const wanted = input.type === "file" ? isLabelled || !element.textContent.trim() : /checkbox|radio|select/.test(input.type);
    if (!wanted || !(input.type === "file" || isOverlay || (isLabelled && tag !== "select"))) continue;
    const control = { kind: CONTROL, element: input, role: markupRole(input, input.localName), place: outer };
    Object.assign(control, { at: walked.tokens.length, end: walked.tokens.length + 1, isAtomic: true, isField: true });
    walked.tokens.push(control, { kind: END });
    walked.controls.push(control);
  }
}

function visitContent(element, tag, style, place) {
  if (tag === "iframe" || tag === "frame" || frameIds.has(element)) {
    if (isShown(element)) emit(FRAME, { element, place });
    return;
  }
  if (tag === "img") {
    const alt = squeeze(element.alt);
    if (alt) visitText(element, place.inControl ? ` ${alt} ` : ` (image: ${alt}) `, place);
    return;
  }
  if (tag === "progress" || tag === "meter") return visitText(element, ` (${tag}: ${element.value} of ${element.max}) `, place);
  if (tag === "canvas" || tag === "video" || tag === "audio" || style.contentVisibility === "hidden") return;
  const root = rootOf(element);
  if (root) enterRoot(root);
  else if (tag.includes("-") || (tag === "div" && !element.firstChild)) walked.unexplained.push(element);
  const assigned = tag === "slot" ? (element.assignedNodes?.() ?? []) : [];
  const visitNode = (node) => {
    if (node.nodeType === 3) visitText(node, node.data, place);
    else if (node.nodeType === 1) visit(node, place);
  };
  if (tag === "details" && !element.open) [...element.children].filter((child) => child.localName === "summary").slice(0, 1).forEach(visitNode);
  else if (assigned.length) assigned.forEach(visitNode);
  else for (let node = (root ?? element).firstChild; node; node = node.nextSibling) visitNode(node);
}

function visitText(node, text, place) {
  if (!place.shown || isCut()) return;
  const isBlank = !/\S/.test(text);
  if (isBlank && !place.isCode) return emit(SPACE);
  const style = place.style;
  place.isLegible ??= parseFloat(style.fontSize) > 1 && !(style.color === "rgba(0, 0, 0, 0)" && style.backgroundClip !== "text") && !(parseFloat(style.textIndent) < -999);
  if (!place.isLegible) return;
  const keepsLines = /^(preserve|break-spaces)/.test(style.whiteSpaceCollapse);
  const clean = keepsLines ? text.replace(/[\x00-\x08\r]/g, "") : text.replace(/[\s\x00-\x08]+/g, " ");
  walked.tokens.push({ kind: TEXT, text: clean, node, place, keepsLines });
  walked.characters += clean.length;
  walked.ownCharacters += clean.length;
}

/** Decides, now that its content is known, whether this is a control and whether its text is its name. */
function closeControl(control, { certain, isField, scrolls, size, own, start }) {
  const { element, place } = control;
  const inner = walked.controls.length - start.control;
  if (!certain && control.role) {
    const box = element.getBoundingClientRect();
    const isLarge = size > SHORT_TEXT || (box.height > innerHeight / 2 && box.width > innerWidth / 2 && (inner || size > 80));
    const isWrapper = inner && (!own || (inner > 3 && place.cursor !== "pointer"));
    const isReal = control.role === "dropzone" || (!isWrapper && (!isLarge || place.cursor === "pointer"));
    const isDrawn = size || inner || (element.ownerSVGElement ? box.width || box.height : box.width && box.height);
    if (!isReal || !isDrawn) control.role = "";
  }
  if (certain && !size && !isField && !hasArea(element)) control.role = "";
  if (scrolls && !(control.role && size < SHORT_TEXT)) control.role = "scrollarea";
  if (!control.role) {
    walked.tokens[control.at] = { kind: TEXT, text: "" };
    return;
  }
  const holdsFrame = !size && walked.tokens.slice(control.at).some((token) => token.kind === FRAME);
  Object.assign(control, { isField, isAtomic: !inner && size <= SHORT_TEXT && control.role !== "scrollarea" && !holdsFrame });
  control.end = walked.tokens.length;
  if (control.isAtomic) emit(END);
  walked.controls.push(control);
}

function hasArea(element) {
  const box = element.getBoundingClientRect();
  return (box.width > 0 && box.height > 0) || [...element.children].some(hasArea);
}

function prefixOf(element, tag, role, display) {
  if (/^h[1-6]$/.test(tag)) return "#".repeat(Number(tag[1])) + " ";
  if (role === "heading") return "#".repeat(Math.min(6, Number(attribute(element, "aria-level")) || 2)) + " ";
  return display === "list-item" && tag !== "summary" ? "- " : "";
}

/** A table row, or a short row of flex items, stays on one line. */
function joinRow(element, style, display, role, size, start) {
  const isRow = display === "table-row" || role === "row";
  if (isRow ? size > 3000 || element.querySelector("table,iframe") : display !== "flex" || size > 200) return;
  if (!isRow && (style.flexDirection !== "row" || element.offsetHeight > 100)) return;
  joinLines(start.token + 1, walked.tokens.length);
  if (isRow) walked.tokens[start.token].prefix = "| ";
}

function joinLines(from, to) {
  for (let index = from; index < to; index++) {
    const token = walked.tokens[index];
    if (token.kind === BREAK) token.kind = SPACE;
    else if (token.kind === CELL) token.inRow = true;
  }
}

/** Stops after `limit` characters, but never within a word that may be a secret. */
function textBetween(from, to, limit = Infinity) {
  let text = "";
  for (let index = from; index < to && text.length < limit; index++) {
    const token = walked.tokens[index];
    text += token.kind === TEXT ? token.text : token.kind === CONTROL || token.kind === END ? "" : " ";
  }
  return squeeze(text);
}

function noteContext(element, tag, role, start) {
  const isLike = (other) => other?.localName === tag && other.classList[0] === element.classList[0];
  const isItem = /^(tr|li|article|fieldset)$/.test(tag) || /^(row|listitem|article|group)$/.test(role);
  if (!isItem && !(/^(div|p|section|form|dd)$/.test(tag) && (isLike(element.previousElementSibling) || isLike(element.nextElementSibling)))) return;
  const waiting = walked.controls.slice(start.control).filter((control) => !control.context && (tag !== "p" || control.role !== "link"));
  if (!waiting.length) return;
  const text = textBetween(start.token, walked.tokens.length);
  const named = walked.controls.slice(start.control).filter((control) => control.isAtomic && (!isItem || control.role !== "link"));
  const ownText = named.reduce((rest, control) => rest.replace(textBetween(control.at, control.end), ""), text);
  if (!/[\p{L}\p{N}]/u.test(ownText) && tag !== "tr") return;
  for (const control of waiting) if (textBetween(control.at, control.end, SHORT_TEXT) !== text) control.context = text;
}

function noteAlert(element, role, start) {
  const classes = attribute(element, "class");
  const isMarked = ERROR_CLASS.test(classes) || ERROR_CLASS.test(attribute(element, "id"));
  if ((role !== "alert" && !isMarked) || CALM_CLASS.test(classes) || walked.alerts.length > start.alert) return;
  if (walked.controls.slice(start.control).some((control) => control.isField) || element.matches("label,section,h1,h2,h3,dt,dl")) return;
  const text = textBetween(start.token, walked.tokens.length);
  if (/[\p{L}]{2}/u.test(text) && (isMarked || !CALM_TEXT.test(text) || ERROR_TEXT.test(text))) walked.alerts.push(text);
}
