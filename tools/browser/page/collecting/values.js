// What a cell or a card says: its pieces of text, without what is hidden, and whole where the page shortens them.

const PRESSED = 'button,summary,[role="button"],input[type="button"],input[type="submit"],input[type="image"]';
const TICKED = 'input[type="checkbox"],input[type="radio"],[role="checkbox"],[role="switch"],[role="radio"]';
const RELATIVE_TIME =
  /\b(ago|now|today|yesterday|tomorrow|(sec|second|min|minute|hour|hr|day|week|month|year)s?|vor|il y a|hace|há|fa|geleden)\b|^\d+ ?(mo|[smhdwy])$|назад|前/i;
const FULL_DATE = /\b(19|20)\d\d\b.*\d|\d.*\b(19|20)\d\d\b/;
const FAR_OFF = -2000;

function drawnNodes(element) {
  const assigned = element.localName === "slot" ? element.assignedNodes({ flatten: true }) : [];
  return assigned.length ? assigned : nodesAtHand(rootOf(element) ?? element);
}

const drawnChildren = (element) =>
  [...drawnNodes(element)].filter((node) => node.nodeType === 1 && !UNREAD.has(node.localName));

/** In document order, through shadow roots. What fails `enters` is listed, but not what it holds. */
function elementsUnder(root, enters = () => true, found = []) {
  for (const child of drawnChildren(root)) {
    found.push(child);
    if (enters(child)) elementsUnder(child, enters, found);
  }
  return found;
}

const isDisplayed = (element) =>
  element.checkVisibility({ visibilityProperty: true }) ||
  (getComputedStyle(element).display === "contents" && isDisplayed(parentOf(element)));

/** Each piece is {text, holder, kind, link, isPressed}. Its kind is "text", "tick", "unseen" or "guessed". */
function piecesOf(root) {
  const pieces = [];
  const whole = root.textContent.trim().length;
  (function read(element, outer) {
    if (UNREAD.has(element.localName)) return;
    const style = getComputedStyle(element);
    const within = {
      link: element.matches("a[href]") ? element : outer.link,
      isPressed: outer.isPressed || (element !== root && element.matches(PRESSED)),
    };
    const add = (text, kind = "text") => pieces.push({ text, kind, holder: element, ...within });
    if (element.matches(TICKED) && (style.display !== "none" || element.labels?.length))
      return add((element.checked ?? element.ariaChecked === "true") ? "yes" : "no", "tick");
    if (style.display === "none" || style.visibility !== "visible") return;
    if (element !== root && isOutOfReading(element, style, whole))
      return element.matches(":has(a,button),a,button") || add(` ${element.textContent} `, "unseen");
    const gap = /^(inline|contents)$/.test(style.display) && element.localName !== "br" ? "" : " ";
    const stated = statedValue(element);
    if (stated !== null) return add(element.matches("input,select,textarea") ? ` ${stated} ` : gap + stated + gap);
    const before = pieces.length;
    const isMute = () => pieces.slice(before).every((piece) => !piece.text.trim() || piece.kind === "guessed");
    if (gap) add(gap);
    const isShut = element.localName === "details" && !element.open;
    for (const node of isShut ? element.querySelectorAll(":scope > summary") : drawnNodes(element)) {
      if (node.nodeType === 1) read(node, within);
      else if (node.nodeType === 3 && !isLigature(style)) add(withoutIcons(node.data));
    }
    if (isMute()) add(` ${iconWords(element, style)} `, "unseen");
    if (!within.link && !within.isPressed && isMute()) add(` ${iconMarks(element)} `, "guessed");
    if (gap) add(gap);
  })(root, { link: root.closest("a[href]"), isPressed: false });
  return pieces;
}

const isLigature = (style) => /material (icons|symbols)/i.test(style.fontFamily);

/** For screen readers only, or shown on hover. A card that has yet to fade in is neither. */
function isOutOfReading(element, style, whole) {
  if (style.display === "contents") return false;
  if (style.opacity === "0") return !whole || element.textContent.trim().length < whole;
  return isOutOfSight(element, style) || (style.position !== "static" && parseFloat(style.left) < FAR_OFF);
}

/** What stands for an element's whole content, or null. */
function statedValue(element) {
  if (element.matches("input,select,textarea")) return /^(password|hidden)$/.test(element.type) ? "" : valueOf(element);
  if (element.matches("progress,meter")) return String(element.value);
  if (!element.hasAttributes()) return null;
  if (/^\d{4}-\d\d/.test(attribute(element, "datetime")) && !element.matches("ins,del"))
    return attribute(element, "datetime");
  if (element.hasAttribute("aria-valuenow") && !element.textContent.trim())
    return element.ariaValueText || element.ariaValueNow;
  const title = ["title", "data-tooltip-content", "data-original-title", "data-bs-original-title", "aria-label"]
    .map((name) => squeeze(attribute(element, name)))
    .find(Boolean);
  const text = title && squeeze(element.textContent);
  if (!text) return null;
  const start = /^(.+?) ?(…|\.\.\.)/.exec(text)?.[1];
  if (start && title.startsWith(start)) return title;
  const isRelative = text.length < 30 && RELATIVE_TIME.test(text) && !title.includes(text);
  return isRelative && title.length < 70 && FULL_DATE.test(title) ? title : null;
}

function iconWords(element, style) {
  const title = element.localName === "svg" ? element.querySelector("title")?.textContent : "";
  const named = ["aria-label", "alt", "title", "data-tooltip-content"].map((name) => attribute(element, name));
  const drawn = generating.has(element) ? generatedSign(element) : "";
  return [...named, title, drawn, isLigature(style) ? element.textContent : ""].find(Boolean) ?? "";
}

/** What its markup calls an icon that has no name. In a column of ticks that is all there is. */
function iconMarks(element) {
  if (element.localName === "use" || !element.matches("svg,i,span,img") || !element.getClientRects().length) return "";
  const picture = element.matches("img") ? element : element.querySelector("use");
  return iconClass(element) || (picture ? meaningful(pictureName(picture)) : "");
}

const textOfPieces = (pieces) => squeeze(pieces.map((piece) => piece.text).join(""));

/**
 * {text, kind, buttons, bare}. The kind says that it is nothing but a "tick", a "link" or a "control". Whether its
 * `buttons` belong to its value shows only in the whole column, so `bare` is the text without them.
 */
function valueOfPieces(pieces) {
  const ofKind = (kind) => pieces.filter((piece) => piece.kind === kind);
  const seen = ofKind("text");
  const text = textOfPieces(seen);
  const filled = (kind) => ofKind(kind).filter((piece) => piece.text.trim());
  const worded = ["text", "unseen", "guessed"].map(filled).find((some) => some.length) ?? [];
  if (!text && ofKind("tick").length)
    return { text: textOfPieces(ofKind("tick").map((piece) => ({ text: `${piece.text} ` }))), kind: "tick" };
  if (!text) {
    const plain = worded.filter((piece) => !piece.isPressed);
    const names = new Set((plain.length ? plain : worded).map((piece) => squeeze(piece.text)));
    return { text: [...names].join(" "), kind: plain.every((piece) => piece.link) && names.size ? "control" : "" };
  }
  const pressed = worded.filter((piece) => piece.isPressed);
  if (worded.every((piece) => piece.isPressed || piece.link || !hasWords(piece.text)) && hasWords(text))
    if (!pressed.length || !worded.some((piece) => piece.link && !piece.isPressed))
      return { text, kind: pressed.length ? "control" : "link" };
  if (!pressed.length) return { text };
  return { text, buttons: textOfPieces(pressed), bare: textOfPieces(seen.filter((piece) => !piece.isPressed)) };
}

/** {href, text, isTitle} for each link that leads to another page. */
function linksAmong(pieces) {
  const texts = new Map();
  for (const { link, text, kind } of pieces)
    if (link) texts.set(link, (texts.get(link) ?? "") + (kind === "text" ? text : ""));
  return [...texts]
    .filter(([link]) => /^https?:/.test(addressOf(link)) && !/^#(?![/!])/.test(attribute(link, "href")))
    .filter(([link]) => !link.matches("[data-method],[data-turbo-method],[download]"))
    .map(([link, text]) => ({
      href: addressOf(link),
      text: squeeze(text),
      isTitle: link.matches(':is(h1,h2,h3,h4,h5,h6,th,[role="rowheader"]) *,:has(h1,h2,h3,h4,h5,h6),[rel~="bookmark"]'),
      link,
    }));
}

/** Where a script takes a click on the row. */
function linkOfRow(row) {
  const address = ["data-href", "data-url", "data-link"].map((name) => attribute(row, name)).find(Boolean);
  if (!address || !URL.canParse(address, document.baseURI)) return [];
  return [{ slot: "row", href: new URL(address, document.baseURI).href, text: "", isTitle: true }];
}
