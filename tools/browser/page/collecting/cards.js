// Lists of repeated cards: which elements are alike, and the fields that each one holds.

const NO_CARD =
  /^(p|br|hr|option|td|th|dt|dd|label|button|input|select|h[1-6]|b|i|em|strong|code|pre|svg|img|tbody|thead)$/;
const EMPHASIS = /^(b|i|u|em|strong|mark|code|kbd|sub|sup|small|abbr|wbr|br|q|font|bdi)$/;
const LEADS_NOWHERE = /^(#(?![/!])|javascript:|$)/;
const CARDS_SAMPLED = 24;
const OUTLINE_DEPTH = 4;

const classesOf = (element) => attribute(element, "class").split(/\s+/).filter(Boolean);
const textSize = (element) => (rootOf(element) ? textOfPieces(piecesOf(element)) : squeeze(element.textContent)).length;

/** The tags and classes near an element's top. */
function outlineOf(element, depth = 0, marks = new Set()) {
  marks.add(`${depth} ${element.localName}`);
  for (const name of classesOf(element).slice(0, 3)) marks.add(`${depth} .${name.replace(/\d+/g, "")}`);
  if (depth < OUTLINE_DEPTH && element.localName !== "svg")
    for (const child of drawnChildren(element).slice(0, 8)) outlineOf(child, depth + 1, marks);
  return marks;
}

function commonOutline(items) {
  const outlines = items.slice(0, CARDS_SAMPLED).map((item) => outlineOf(item));
  const counts = new Map();
  for (const marks of outlines) for (const mark of marks) counts.set(mark, (counts.get(mark) ?? 0) + 1);
  const common = [...counts].filter(([, count]) => count > outlines.length / 2).map(([mark]) => mark);
  const shares = outlines.map((marks) => common.filter((mark) => marks.has(mark)).length / marks.size);
  return { common, likeness: shares.reduce((sum, share) => sum + share, 0) / shares.length };
}

/** A card may lack most fields if it has the others' class, or the class if it has their fields. */
function fitsOutline(element, common) {
  const marks = outlineOf(element);
  const own = common.filter((mark) => mark.startsWith("0 ."));
  if (own.length && own.every((mark) => marks.has(mark))) return true;
  const least = own.length || !element.matches("li,article") ? 0.6 : 0;
  return common.filter((mark) => marks.has(mark)).length >= least * common.length;
}

/** The groups of like children, each {items, common}. */
function repeatsIn(parent) {
  const byTag = new Map();
  for (const child of drawnChildren(parent)) {
    if (NO_CARD.test(child.localName) && !(child.localName === "p" && child.className)) continue;
    if (!byTag.has(child.localName)) byTag.set(child.localName, []);
    byTag.get(child.localName).push(child);
  }
  return [...byTag.values()].flatMap((children) => {
    const shown = children.length > 1 ? children.filter((child) => isDisplayed(child) && textSize(child)) : [];
    if (shown.length < 2) return [];
    const { common } = commonOutline(shown);
    const items = shown.filter((item) => fitsOutline(item, common));
    return items.length > 1 && commonOutline(items).likeness >= 0.6 ? [{ items, common }] : [];
  });
}

/** Cards that stand in rows of three, or in sections by day, are one list. Null if these items are the cards. */
function cardsWithin(items) {
  const size = (group) => group.items.reduce((sum, item) => sum + textSize(item), 0);
  const groups = items.slice(0, 3).flatMap((item) => [item, ...elementsUnder(item).slice(0, 20)].flatMap(repeatsIn));
  const inner = groups.sort((one, other) => size(other) - size(one))[0];
  const outer = inner && items.find((item) => isInside(inner.items[0], item));
  if (!outer) return null;
  const counts = inner.items.map((item) => fieldsOfCard(item));
  const isRecord = ({ fields, links }, index) =>
    fields.length > 2 || (fields.length > 1 && (links.length || inner.items[index].querySelector("h2,h3,h4,h5,img")));
  const rest = fieldsOfCard(outer).fields.length - counts.reduce((sum, { fields }) => sum + fields.length, 0);
  if (rest > 2 || !counts.every(isRecord) || commonOutline(inner.items).likeness < 0.75) return null;
  return { ...inner, depth: depthUnder(inner.items[0], parentOf(outer)) };
}

function depthUnder(element, root) {
  let depth = 0;
  for (let node = element; node && node !== root; node = parentOf(node)) depth++;
  return depth;
}

function cardsOf(root, { depth, tag, common }, remembered) {
  const inScreenOrder = (one) => (rootOf(one) ? null : rearranged(one, getComputedStyle(one), nodesAtHand(one)));
  let level = [root];
  for (let step = 0; step < depth; step++)
    level = level
      .flatMap((one) => inScreenOrder(one) ?? drawnChildren(one))
      .filter((node) => node.nodeType === 1);
  const isCard = (one) => fitsOutline(one, common) && !looksLikePaging(one);
  return level.filter((one) => one.localName === tag && isDisplayed(one) && remembered(one, () => isCard(one), "is"));
}

/** The element whose text a piece is a part of: a sentence stays whole, and a line of separate facts does not. */
function fieldHolder({ holder, kind }, card) {
  let element = holder;
  while (element !== card && kind === "text") {
    const parent = parentOf(element);
    const isPlain = EMPHASIS.test(element.localName) || (element.localName === "span" && !element.hasAttributes());
    const isInProse = element.localName === "a" && parent.matches("p") && textSize(parent) > 3 * textSize(element) + 40;
    const isInline = getComputedStyle(element).display === "inline";
    const isMarked = element.matches("mark,sup,sub") || (isInline && parent.matches("a,h1,h2,h3,h4,h5,h6") && isPlain);
    if (!isMarked && !((isPlain || isInProse) && isInline && hasOwnText(parent))) break;
    element = parent;
  }
  return element;
}

/** {fields, links}. A field is {text, kind, path, name}: where it stands in the card, and what the page calls it. */
function fieldsOfCard(card) {
  const pieces = piecesOf(card).filter((piece) => piece.kind !== "guessed");
  const runs = [];
  for (const piece of pieces) {
    const holder = piece.text.trim() ? fieldHolder(piece, card) : runs.at(-1)?.holder;
    if (holder && holder === runs.at(-1)?.holder) runs.at(-1).pieces.push(piece);
    else if (holder) runs.push({ holder, pieces: [piece] });
  }
  const pathOf = (holder) => {
    const path = [];
    for (let node = holder; node && node !== card; node = parentOf(node))
      path.unshift([node.localName, ...classesOf(node)].join(" "));
    return path;
  };
  const fields = [];
  let label = "";
  for (const { holder, pieces: own } of runs) {
    const { text, kind = "" } = valueOfPieces(own);
    const isUnseen = own[0].kind === "unseen";
    if (!/[\p{L}\p{N}★✓✔]/u.test(text) || (isUnseen && (own[0].isPressed || holder.textContent.trim()))) continue;
    const term = holder.closest("dt");
    if ((term && card.contains(term)) || /^[^:\d]{1,30}:$/.test(text)) label = text.replace(/\s*:$/, "");
    else {
      const [, lead, rest] = (!label && /^([\p{L} ]{2,24}):\s+(.+)/u.exec(text)) || [];
      const field = {
        text,
        kind: isUnseen ? "icon" : own[0].link && LEADS_NOWHERE.test(attribute(own[0].link, "href")) ? "control" : kind,
        path: pathOf(holder),
        label,
        name: statedName(holder, card),
        href:
          own[0].link && !isInside(card, own[0].link) && textSize(own[0].link) <= text.length ? own[0].link.href : "",
      };
      fields.push(lead ? { ...field, lead, rest } : field);
      label = "";
    }
  }
  const places = [];
  const links = linksAmong(pieces).map(({ link, ...rest }) => {
    const place = pathOf(link)
      .map((step) => step.split(" ", 2))
      .join(" ");
    places.push(place);
    return { ...rest, slot: `${place} ${places.filter((one) => one === place).length}` };
  });
  return { fields, links: [...linkOfRow(card), ...links] };
}

function statedName(holder, card) {
  const names = ["itemprop", "data-label", "data-field", "data-testid", "data-test"];
  for (let node = holder; node && node !== card && textSize(node) <= textSize(holder); node = parentOf(node)) {
    const name = names.map((one) => attribute(node, one)).find(Boolean);
    if (name) return name.replace(/[-_]?\d+$/, "");
  }
  return "";
}

/** Boxes that are laid out as a table, under a row of names: {head, body}, or null. */
function asPlainTable(items) {
  const cellsOf = (row) => {
    const children = drawnChildren(row).filter(isDisplayed);
    return children.length === 1 ? cellsOf(children[0]) : children;
  };
  const model = items.at(-1) && cellsOf(items.at(-1)).map((cell) => cell.getBoundingClientRect());
  const isBeside = (box, index) =>
    !index || box.left >= model[index - 1].right - 1 || box.right <= model[index - 1].left + 1;
  if (!model || model.length < 2 || !model.every(isBeside)) return null;
  const isAligned = (row) => {
    const lefts = cellsOf(row).map((cell) => cell.getBoundingClientRect().left);
    return lefts.length === model.length && lefts.every((left, index) => Math.abs(left - model[index].left) < 20);
  };
  const placed = (rows) =>
    placeCells(
      rows.map((element) => ({ element, parts: [element], index: null })),
      cellsOf,
    );
  const isMarked = (row) => /head/i.test(attribute(row, "class")) || isBoldRow(placed([row])[0]);
  const above = [items[0], parentOf(items[0]), parentOf(parentOf(items[0]))].map((one) => one?.previousElementSibling);
  const isFirst = items.length > 1 && isMarked(items[0]) && !isMarked(items[1]);
  const header = isFirst ? items[0] : above.find((one) => one && isDisplayed(one) && isAligned(one));
  if (!header || !isAligned(header) || !items.slice(0, CARDS_SAMPLED).every(isAligned)) return null;
  return { head: placed([header]), body: placed(items.slice(Number(isFirst))) };
}

function readCards(root, shape, remembered) {
  const items = cardsOf(root, shape, remembered);
  const table = shape.isTabular && asPlainTable(items);
  if (table) return readTable(table, remembered);
  const rows = items.map((element) => ({
    element,
    parts: [element],
    index: Number(attribute(element, "aria-posinset")) || null,
    ...remembered(element, () => fieldsOfCard(element)),
  }));
  return { headers: {}, headerRows: 0, rows: rows.filter((row) => row.fields.length), sums: [] };
}
