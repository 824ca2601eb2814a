// One pass over the rendered tree. It yields a flat list of tokens: text, line breaks, controls and frames.

const MAX_ELEMENTS = 150000;
const MAX_CHARACTERS = 5000000;
const LARGE_PICTURE = 120;
const MOST_MARKS = 50;
const SHORT_TEXT = 300;
const UNREAD = new Set(
  "script style noscript template head title desc defs symbol metadata datalist clipPath mask".split(" "),
);
const EMBEDDERS = new Set(["embed", "object", "iframe", "frame"]);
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
  CELL = 6,
  NOTE = 7;

// Each element copies its parent's place, which is quick only while all places have the same keys.
const OUTERMOST = {
  ...{ view: null, role: "", style: null, isLegible: null, number: null, cursor: "auto", shown: true, landmark: "" },
  ...{ layer: null, grid: null, rowPart: null, labelled: null, isCode: false, isFixed: false, isScrolled: false },
  ...{ inControl: false, inEditor: false, inHeader: false, inCell: false, inShadow: false },
};

let walked; // the pass under way, or the last one
let walkedBefore;

// A recalled block keeps its places, so the view that they point to must be the same object in each walk.
const views = new WeakMap(); // the document, or a box that is fixed or scrolls -> its view

function viewOf(owner, top, bottom) {
  if (!views.has(owner)) views.set(owner, {});
  return Object.assign(views.get(owner), { top, bottom });
}

/** Unless `isWhole`, blocks that have not changed are recalled. `isAbridged` leaves out what collect has set aside. */
function walk(isWhole, isAbridged) {
  walkedBefore = walked;
  walked = {
    address: location.href,
    height: innerHeight,
    tokens: [],
    controls: [],
    alerts: [],
    unexplained: [],
    checks: [],
    sheets: new Map(),
    boxes: new Map(), // of clipped elements, such as fields, which are measured twice
    layers: new Set(),
    tabStops: new Map(),
    ...{ elements: 0, characters: 0, ownCharacters: 0, headings: 0, items: 0, rowParts: 0, parts: 0 },
    ...{ styles: null, remembers: false, recalled: 0, abridged: isAbridged ? aside?.parent : null },
  };
  [labels, editorsByFace, hiddenUntilHover] = [new Map(), new Map(), new Map()];
  [delegated, hoverTriggers, generating, ownedPopups] = [new Set(), new Set(), new Set(), new Set()];
  hasClosedSheet = false;
  enterRoot(document);
  noteDelegates(document);
  reviseMemory(isWhole);
  const view = viewOf(document, 0, innerHeight);
  if (document.documentElement) visit(document.documentElement, { ...OUTERMOST, view });
  walked.styles?.unsteady.push(...animatedElements()); // asking for a skipped element's style may start one
  walkedBefore = null;
  return walked;
}

function enterRoot(root) {
  collectLabels(root);
  noteSheets(root);
  noteDrawnEditors(root);
  noteOwnedPopups(root);
  watchPassing(root);
}

const isCut = () => walked.elements > MAX_ELEMENTS || walked.characters > MAX_CHARACTERS;
const emit = (kind, more) => walked.tokens.push({ kind, ...more });

// Edges are most of the tokens. They are never changed, so the plain ones are shared.
const edgeToken = (kind, prefix, closes, inRow = false) => ({ kind, prefix, closes, inRow });
const OPENING = { [BREAK]: edgeToken(BREAK, "", false), [SPACE]: edgeToken(SPACE, "", false) };
const CLOSING = { [BREAK]: edgeToken(BREAK, "", true), [SPACE]: edgeToken(SPACE, "", true) };

function visit(element, outer) {
  if (walked.remembers && recall(element, outer)) return;
  const tag = element.localName;
  if (UNREAD.has(tag) || isCut()) return;
  walked.elements++;
  const style = getComputedStyle(element);
  const display = style.display;
  if (outer.isCode && tag === "span" && display === "inline" && isPlainWord(element, style, outer)) {
    doubt();
    return visitText(element.firstChild, element.firstChild.data, outer);
  }
  const start = countsSoFar();
  if (walked.remembers && rootOf(element)) doubt();
  if (hiddenUntilHover.has(element))
    return outer.inControl || outer.inEditor || !outer.shown || visitOnHover(element, outer);
  if (display === "none") return visitConcealed(element, "display", outer);
  const position = style.position;
  const clips = style.overflowY !== "visible";
  const isInFlow = position === "static" && style.opacity !== "0"; // most are, and then only a clip can conceal them
  const how = isInFlow && (!clips || checked(hasRoom, element)) ? "" : checked(concealment, element, style);
  if (how) return visitConcealed(element, how, outer);
  if (outer.inEditor) doubt();
  if (outer.inEditor && (tag === "textarea" || element.editContext)) return;
  if (isGutter(element)) return;
  if (tag === "br") return emit(BREAK);
  const place = placeOf(element, tag, style, outer, position, clips);
  if (!place.shown && tag === "input") return visitConcealed(element, "visibility", outer);
  if (outer.grid && place.role === "row" && display !== "table-row") {
    walked.rowParts++;
    return outer.grid.parts.push({ element, outer });
  }

  const isBlock = !/^(inline|contents|ruby|math)/.test(display) || tag === "text";
  const isCell = display === "table-cell" || (place.role && CELL_ROLE.test(place.role) && !outer.inCell);
  if (isCell || place.role === "row") place.inCell = isCell;
  const edge = isCell ? CELL : isBlock ? BREAK : display === "inline" || display === "contents" ? null : SPACE;
  const prefix = edge === null ? "" : prefixOf(element, tag, place.role, display, outer);
  if (edge !== null) walked.tokens.push((!prefix && OPENING[edge]) || edgeToken(edge, prefix, false));
  if (editorsByFace.has(element)) visitDrawnEditor(element, place);
  const control = openControl(element, tag, place, outer);
  if (!control?.isField) visitInside(element, tag, style, place);
  if (control) closeControl(control, start);
  if (isCell) visitText(element, cellNote(element, tag, place.role), place);
  if (place.grid !== outer.grid) visitRows(place.grid);

  const size = walked.characters - start.characters;
  const holdsControls = walked.controls.length > start.control;
  const isRowPart = outer.rowPart === element;
  if (size && size < (tag === "tr" ? LONGEST_ROW : 2 * SHORT_TEXT) && holdsControls && !isRowPart)
    noteContext(element, tag, place.role, start);
  if (size && size < SHORT_TEXT && !place.inControl && !place.isCode) noteAlert(element, place.role, start);
  if (size && (tag === "tr" || tag === "li" || place.role === "row")) walked.items++;
  if (size && place.layer !== outer.layer && !outer.rowPart)
    closeLayer(place.layer, style, holdsControls && walkedBefore);
  if (edge === BREAK && walked.headings === start.headings && !isRowPart)
    joinRow(element, style, display, place.role, size, start);
  if (size || control) notePart(element, place, control, walked.parts > start.parts);
  if (edge !== null) walked.tokens.push(CLOSING[isCell ? SPACE : edge]);
  if (walked.tokens[start.token]?.prefix?.startsWith("#")) {
    walked.headings++;
    joinLines(start.token + 1, walked.tokens.length - 1);
  }
  if (walked.remembers && (isBlock || isCell)) remember(element, outer, start);
}

function countsSoFar() {
  const { tokens, controls, alerts, characters, ownCharacters, headings, items, rowParts, parts } = walked;
  return {
    token: tokens.length,
    control: controls.length,
    alert: alerts.length,
    check: walked.checks.length,
    unexplained: walked.unexplained.length,
    elements: walked.elements,
    doubts,
    characters,
    ownCharacters,
    headings,
    items,
    rowParts,
    parts,
  };
}

/** The content, with what CSS adds to it. */
function visitInside(element, tag, style, place) {
  const strike = tag === "s" || tag === "del" || tag === "strike"; // an old price must not read as the price
  const addGenerated = (pseudo) => {
    const text = generatedBy(element, pseudo)?.drawn ?? "";
    if (/[\p{L}\p{N}]{2}|[✓✔]/u.test(text)) visitText(element, text, place); // not an ornament or an icon's letter
  };
  if (strike) visitText(element, "~~", place);
  if (generating.has(element)) addGenerated("::before");
  visitContent(element, tag, style, place);
  if (generating.has(element)) addGenerated("::after");
  if (strike) visitText(element, "~~", place);
}

/** Highlighted code has a span for each word, and these are most of a reference page. */
function isPlainWord(element, style, outer) {
  const child = element.firstChild;
  if (child?.nodeType !== 3 || child.nextSibling || listeners.has(element) || element.onclick) return false;
  return !element.hasAttribute("style") && style.visibility === "visible" && style.cursor === outer.cursor;
}

/** What an element hands down to its content. */
function placeOf(element, tag, style, outer, position, clips) {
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
  place.layer = layerOf(element, position, landmark === "dialog", outer.layer);
  if (role && GRID_ROLE.test(role)) place.grid = { element, parts: [] };
  if (role === "columnheader" || tag === "th") place.inHeader = true;
  if (tag === "pre" || tag === "code") place.isCode = true;
  if (tag === "label") place.labelled = checked(controlOfLabel, element);
  if (position === "fixed") Object.assign(place, { isFixed: true, view: viewOf(element, 0, innerHeight) });
  if (place.layer !== outer.layer || place.grid !== outer.grid) doubt();
  if (clips && tag !== "html" && tag !== "input" && checked(overflows, element)) {
    doubt();
    const box = element.getBoundingClientRect();
    const scrollsPage = tag === "body" && getComputedStyle(document.documentElement).overflowY === "visible";
    const [top, bottom] = [Math.max(box.top, place.view.top), Math.min(box.bottom, place.view.bottom)];
    if (!scrollsPage) Object.assign(place, { view: viewOf(element, top, bottom), isScrolled: true });
  }
  return place;
}

const controlOfLabel = (label) => label.control;
const overflows = (element) => element.scrollHeight > element.clientHeight + 4;

function sizeIfLarge(picture) {
  const { width, height } = picture.getBoundingClientRect();
  return width >= LARGE_PICTURE && height >= LARGE_PICTURE ? `${Math.round(width)}x${Math.round(height)}` : "";
}

function visitContent(element, tag, style, place) {
  if (EMBEDDERS.has(tag)) doubt();
  if (EMBEDDERS.has(tag) && tag !== "frame" && noteEmbeddedPdf(element, place)) return;
  if (tag === "canvas" && element.querySelector('tr,[role="row"]')) return visitPaintedRows(element, place);
  if (tag === "iframe" || tag === "frame" || frameIds.has(element)) {
    if (isShown(element)) emit(FRAME, { element, place });
    return;
  }
  if (
    !place.inControl &&
    !place.inEditor &&
    (tag === "canvas" || tag === "svg" || (tag === "img" && !element.hasAttribute("alt")))
  ) {
    const size = checked(sizeIfLarge, element);
    const note = `picture ${size} ${attribute(element, "aria-label")}`;
    if (size) visitText(element, ` (${note.trim()}) `, place);
  }
  if (element.ownerSVGElement || place.role === "img") visitPictureLabel(element, place);
  if (tag === "img") {
    const alt = squeeze(element.alt);
    if (alt) visitText(element, place.inControl ? ` ${alt} ` : ` (image: ${alt}) `, place);
    if (element.useMap) doubt();
    if (element.useMap)
      for (const area of select(document, `map[name="${element.useMap.slice(1)}"] area[href]`))
        addControl(area, "link", place);
    return;
  }
  if (tag === "progress" || tag === "meter")
    return visitText(element, ` (${tag}: ${element.value} of ${element.max}) `, place);
  if (tag === "canvas" || tag === "video" || tag === "audio" || style.contentVisibility === "hidden") return;
  const root = rootOf(element);
  if (root) place.inShadow = true;
  if (root) enterRoot(root);
  else if (tag.includes("-") || (tag === "div" && !element.firstChild)) walked.unexplained.push(element);
  if (element === walked.abridged) doubt();
  const assigned =
    element === walked.abridged ? nodesAtHand(element) : tag === "slot" ? (element.assignedNodes?.() ?? []) : [];
  const nodes = assigned.length ? assigned : root || place.isCode ? null : rearranged(element, style);
  const visitNode = (node) => {
    if (node.nodeType === 3) visitText(node, node.data, place);
    else if (node.nodeType === 1) visit(node, place);
  };
  if (tag === "details" && !element.open)
    [...element.children]
      .filter((child) => child.localName === "summary")
      .slice(0, 1)
      .forEach(visitNode);
  else if (nodes) nodes.forEach(visitNode);
  else for (let node = (root ?? element).firstChild; node; node = node.nextSibling) visitNode(node);
}

/** What a chart's bar or a cell's icon stands for. */
function visitPictureLabel(element, place) {
  const isMark = element.ownerSVGElement ? !element.firstElementChild : place.inCell && !element.hasAttribute("alt");
  const isNamed = place.inControl || walked.tokens.at(-1)?.element === element;
  const label = isMark && !isNamed && attribute(element, "aria-label");
  if (label && checked(isOneOfFew, element)) visitText(element, ` (${label}) `, place);
}

const isOneOfFew = (mark) => mark.parentNode.childElementCount <= MOST_MARKS;

function visitText(node, text, place) {
  if (!text || !place.shown || isCut() || (place.inEditor && !place.inControl)) return;
  const isBlank = !/\S/.test(text);
  if (isBlank && !place.isCode) return walked.tokens.push(OPENING[SPACE]);
  const style = place.style;
  place.isLegible ??=
    parseFloat(style.fontSize) > 1 &&
    !(style.color === "rgba(0, 0, 0, 0)" && style.backgroundClip !== "text") &&
    !(parseFloat(style.textIndent) < -999);
  if (!place.isLegible) return;
  const keepsLines = /^(preserve|break-spaces)/.test(style.whiteSpaceCollapse);
  const clean = keepsLines ? text.replace(/[\x00-\x08\r]/g, "") : text.replace(/[\s\x00-\x08]+/g, " ");
  walked.tokens.push({ kind: TEXT, text: clean, node, place, keepsLines, path: null });
  walked.characters += clean.length;
  if (!place.labelled) walked.ownCharacters += clean.length;
}
