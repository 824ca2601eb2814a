// One pass over the rendered tree. It yields a flat list of tokens: text, line breaks, controls and frames.

const MAX_ELEMENTS = 150000;
const MAX_CHARACTERS = 5000000;
const LARGE_PICTURE = 120;
const SHORT_TEXT = 300;
const UNREAD = new Set(
  "script style noscript template head title desc defs symbol metadata datalist clipPath mask".split(" "),
);
const LANDMARKS = {
  __proto__: null,
  ...{ nav: "nav", navigation: "nav", main: "main", footer: "footer", contentinfo: "footer", header: "header" },
  ...{
    banner: "header",
    aside: "aside",
    complementary: "aside",
    search: "search",
    dialog: "dialog",
    alertdialog: "dialog",
  },
};
const TEXT = 0,
  BREAK = 1,
  SPACE = 2,
  CONTROL = 3,
  END = 4,
  FRAME = 5,
  CELL = 6;

let walked; // the pass under way, or the last one

function walk() {
  walked = {
    tokens: [],
    controls: [],
    alerts: [],
    unexplained: [],
    elements: 0,
    characters: 0,
    ownCharacters: 0,
    headings: 0,
  };
  [labels, delegated, hoverTriggers, editorsByFace] = [new Map(), new Set(), new Set(), new Map()];
  enterRoot(document);
  noteDelegates(document);
  const view = { top: 0, bottom: innerHeight };
  if (document.documentElement) visit(document.documentElement, { view, cursor: "auto", landmark: "", shown: true });
  return walked;
}

function enterRoot(root) {
  collectLabels(root);
  noteHoverTriggers(root);
  noteDrawnEditors(root);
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
  const how = display === "none" ? "display" : concealment(element, style);
  if (how) return visitConcealed(element, how, outer);
  if (outer.inEditor && (tag === "textarea" || element.editContext)) return;
  if (tag === "br") return emit(BREAK);

  const place = placeOf(element, tag, style, outer);
  if (!place.shown && tag === "input") return visitConcealed(element, "visibility", outer);
  const isBlock = !/^(inline|contents|ruby|math)/.test(display) || tag === "text";
  const start = { token: walked.tokens.length, control: walked.controls.length, alert: walked.alerts.length };
  const { characters, ownCharacters, headings } = walked;
  const isCell = display === "table-cell" || /^(grid)?cell$|^(column|row)header$/.test(place.role);
  const edge = isCell ? CELL : isBlock ? BREAK : display === "inline" || display === "contents" ? null : SPACE;
  if (edge !== null) emit(edge, { prefix: prefixOf(element, tag, place.role, display, outer) });

  if (editorsByFace.has(element)) {
    addControl(editorsByFace.get(element), "textbox", place);
    place.inEditor = true;
  }
  const certain = place.shown ? markupRole(element, tag) : "";
  const delegates =
    !certain && (listeners.has(element) || element.onclick) && !reactProps(element)?.isRoot && noteDelegates(element);
  let role = certain;
  if (!role && place.shown && !outer.inControl && !place.inEditor && !delegates)
    role = hintedRole(element, tag, place.cursor, outer.cursor);
  const scrolls = place.view !== outer.view && !certain && !place.inEditor && scrollsVertically(element, style);
  const control = role || scrolls ? { kind: CONTROL, element, role, place, at: walked.tokens.length } : null;
  if (control) walked.tokens.push(control);
  if (certain) place.inControl = true;

  const isField = tag === "input" || tag === "select" || tag === "textarea" || (certain && isEditor(element));
  const strike = tag === "s" || tag === "del" || tag === "strike"; // an old price must not read as the price
  if (strike) visitText(element, "~~", place);
  if (!isField) visitContent(element, tag, style, place);
  if (strike) visitText(element, "~~", place);
  const size = walked.characters - characters;
  if (control)
    closeControl(control, { certain, isField, scrolls, size, own: walked.ownCharacters - ownCharacters, start });
  if (control?.isAtomic) walked.ownCharacters = ownCharacters;

  if (size && size < 2 * SHORT_TEXT && walked.controls.length > start.control)
    noteContext(element, tag, place.role, start);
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
  const place = {
    ...outer,
    role,
    style,
    isLegible: null,
    number: null,
    cursor: style.cursor,
    shown: style.visibility === "visible",
  };
  const landmark = attribute(element, "aria-modal") === "true" ? "dialog" : (LANDMARKS[role] ?? LANDMARKS[tag]);
  if (landmark && outer.landmark !== "dialog") place.landmark = landmark;
  if (tag === "pre" || tag === "code") place.isCode = true;
  if (tag === "label") place.labelled = element.control;
  if (style.position === "fixed") Object.assign(place, { isFixed: true, view: { top: 0, bottom: innerHeight } });
  if (style.overflowY !== "visible" && tag !== "html" && element.scrollHeight > element.clientHeight + 4) {
    const box = element.getBoundingClientRect();
    const scrollsPage = tag === "body" && getComputedStyle(document.documentElement).overflowY === "visible";
    if (!scrollsPage)
      place.view = { top: Math.max(box.top, place.view.top), bottom: Math.min(box.bottom, place.view.bottom) };
  }
  return place;
}

function visitContent(element, tag, style, place) {
  if (tag === "iframe" || tag === "frame" || frameIds.has(element)) {
    if (isShown(element)) emit(FRAME, { element, place });
    return;
  }
  if (
    !place.inControl &&
    !place.inEditor &&
    (tag === "canvas" || tag === "svg" || (tag === "img" && !element.hasAttribute("alt")))
  ) {
    const { width, height } = element.getBoundingClientRect();
    const note = `picture ${Math.round(width)}x${Math.round(height)} ${attribute(element, "aria-label")}`;
    if (width >= LARGE_PICTURE && height >= LARGE_PICTURE) visitText(element, ` (${note.trim()}) `, place);
  }
  if (tag === "img") {
    const alt = squeeze(element.alt);
    if (alt) visitText(element, place.inControl ? ` ${alt} ` : ` (image: ${alt}) `, place);
    if (element.useMap)
      for (const area of select(document, `map[name="${element.useMap.slice(1)}"] area[href]`))
        addControl(area, "link", place);
    return;
  }
  if (tag === "progress" || tag === "meter")
    return visitText(element, ` (${tag}: ${element.value} of ${element.max}) `, place);
  if (tag === "canvas" || tag === "video" || tag === "audio" || style.contentVisibility === "hidden") return;
  const root = rootOf(element);
  if (root) enterRoot(root);
  else if (tag.includes("-") || (tag === "div" && !element.firstChild)) walked.unexplained.push(element);
  const assigned = tag === "slot" ? (element.assignedNodes?.() ?? []) : [];
  const visitNode = (node) => {
    if (node.nodeType === 3) visitText(node, node.data, place);
    else if (node.nodeType === 1) visit(node, place);
  };
  if (tag === "details" && !element.open)
    [...element.children]
      .filter((child) => child.localName === "summary")
      .slice(0, 1)
      .forEach(visitNode);
  else if (assigned.length) assigned.forEach(visitNode);
  else for (let node = (root ?? element).firstChild; node; node = node.nextSibling) visitNode(node);
}

function visitText(node, text, place) {
  if (!place.shown || isCut() || (place.inEditor && !place.inControl)) return;
  const isBlank = !/\S/.test(text);
  if (isBlank && !place.isCode) return emit(SPACE);
  const style = place.style;
  place.isLegible ??=
    parseFloat(style.fontSize) > 1 &&
    !(style.color === "rgba(0, 0, 0, 0)" && style.backgroundClip !== "text") &&
    !(parseFloat(style.textIndent) < -999);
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
    const isLarge =
      size > SHORT_TEXT || (box.height > innerHeight / 2 && box.width > innerWidth / 2 && (inner || size > 80));
    const isWrapper = inner && (!own || (inner > 3 && place.cursor !== "pointer"));
    const isReal = control.role === "dropzone" || (!isWrapper && (!isLarge || place.cursor === "pointer"));
    const awaitsPicture = element.complete === false || (!box.width && place.style.content.startsWith("url("));
    const isDrawn =
      size || inner || awaitsPicture || (element.ownerSVGElement ? box.width || box.height : box.width && box.height);
    if (!isReal || !isDrawn) control.role = "";
  }
  if (certain && !size && !isField && !hasArea(element)) control.role = "";
  if (scrolls && !(control.role && size < SHORT_TEXT)) control.role = "scrollarea";
  if (!control.role) {
    walked.tokens[control.at] = { kind: TEXT, text: "" };
    return;
  }
  const holdsFrame = !size && walked.tokens.slice(control.at).some((token) => token.kind === FRAME);
  const isContainer =
    inner || size > SHORT_TEXT || control.role === "scrollarea" || element.localName === "tr" || holdsFrame;
  Object.assign(control, { isField, isAtomic: !isContainer });
  control.end = walked.tokens.length;
  if (control.isAtomic) emit(END);
  walked.controls.push(control);
}

function hasArea(element) {
  const box = element.getBoundingClientRect();
  return (box.width > 0 && box.height > 0) || [...element.children].some(hasArea);
}
