// Which list of a page is the main one, and which list of the next page is the same one.

const WAYFINDING = 'nav,select,[role="navigation"],[role="menu"],[role="menubar"],[role="tablist"],[role="toolbar"]';
const MARGINAL =
  'aside,footer,header,[role="complementary"],[role="contentinfo"],[role="banner"],#sidebar,#footer,.sidebar';
const WEIGHED_PER_ROW = 120; // characters, so that a few long sections do not outweigh many rows
const afresh = (_, read) => read();

function readList(root, shape, remembered = afresh) {
  return shape.tag ? readCards(root, shape, remembered) : readTable(splitTable(root), remembered);
}

const shownElements = () =>
  elementsUnder(
    document.documentElement,
    (one) =>
      one.localName !== "svg" && (isDisplayed(one) || isPainted(one) || getComputedStyle(one).display !== "none"),
  );

/** Each {root, shape, items, weight, name}, the weightiest first. */
function listsOfPage() {
  const lists = [];
  const taken = new Set(); // the rows of data tables
  const enters = (one) => !taken.has(one) && one.localName !== "svg" && getComputedStyle(one).display !== "none";
  (function search(element) {
    const table = element.matches(TABULAR) && (isDisplayed(element) || isPainted(element)) && splitTable(element);
    if (table && table.head.length + table.body.length && !isLayoutTable(element, table)) {
      const items = table.body.map((row) => row.element);
      const fields = Math.max(widthOfRows(table.body), 2);
      lists.push({ root: element, shape: { names: namesOfColumns(headersOf(table.head)) }, items, fields });
      return;
    }
    for (const group of repeatsIn(element)) lists.push(cardList(element, group));
    for (const child of drawnChildren(element)) if (enters(child)) search(child);
  })(document.body ?? document.documentElement);
  const modal = [...document.querySelectorAll('dialog:modal,[aria-modal="true"]')].findLast(isShown);
  for (const list of lists) list.weight = weightOf(list, lists, modal);
  return lists.sort((one, other) => other.weight - one.weight);
}

const namesOfColumns = (headers) =>
  Object.values(headers)
    .map((names) => names.at(-1))
    .filter(Boolean);

function cardList(root, group) {
  const { items, common, depth = 1 } = cardsWithin(group.items) ?? group;
  const shape = { depth, tag: items[0].localName, common };
  const all = depth > 1 ? cardsOf(root, shape, afresh) : items;
  const counts = all.slice(0, 5).map((item) => fieldsOfCard(item).fields.length);
  shape.isTabular = Boolean(asPlainTable(all));
  return { root, shape, items: all, fields: counts.sort((one, other) => one - other)[(counts.length - 1) >> 1] ?? 0 };
}

function weightOf({ root, shape, items, fields }, lists, modal) {
  if (ancestor(root, (one) => one.matches(WAYFINDING)) || !fields) return 0;
  const sample = items.slice(0, CARDS_SAMPLED);
  const sizes = sample.map((item) => Math.min(textSize(item), WEIGHED_PER_ROW) + 10);
  const stated = Math.min(Number(attribute(root, "aria-rowcount")), 100);
  const size = (sizes.reduce((sum, one) => sum + one, 0) / (sizes.length || 1)) * Math.max(items.length, stated);
  let weight = (size + 1) * Math.min(fields, 4);
  if (!shape.tag) weight *= shape.names.length ? 3 : 1;
  else {
    const holds = (other) => other.items.length > items.length && items.some((item) => isInside(other.root, item));
    if (items.length < 6 && lists.some((other) => other.root !== root && other.fields > 1 && holds(other)))
      weight /= 10;
    if (
      sample.every(
        (item) =>
          item.querySelector("label") && item.querySelector("select,textarea,input:not([type=checkbox],[type=hidden])"),
      )
    )
      weight /= 10; // a form
    if (fields === 1 && sample.some((item) => getComputedStyle(item).display === "inline")) return 0;
    if (items.length < 3) weight /= 3;
  }
  const isAside = ancestor(root, (one) => one.matches(MARGINAL) && !one.matches("article *"));
  return weight / (isAside ? 20 : 1) / (modal && !isInside(root, modal) ? 50 : 1);
}

function nameOfList({ root, shape, items }) {
  const first = items[0] ?? root;
  const headings = [...document.querySelectorAll("h1,h2,h3,h4,caption")].filter(
    (one) => one.compareDocumentPosition(first) & Node.DOCUMENT_POSITION_FOLLOWING && isDisplayed(one),
  );
  return squeeze(attribute(root, "aria-label") || headings.at(-1)?.innerText || shape.names?.join(", ") || "");
}

/** The list that an element stands in, or else the one that is nearest to it. */
function listAround(element, lists) {
  const holding = lists.filter((list) => list.items.some((item) => isInside(element, item)));
  const records = holding.filter((list) => list.items.length > 2 && list.fields > 1 && list.weight);
  const innermost = records.find(
    (list) => !records.some((one) => one !== list && one.weight > list.weight / 4 && isInside(one.root, list.root)),
  );
  const own = lists.find((list) => !list.shape.tag && isInside(element, list.root));
  if (own ?? innermost ?? holding[0]?.weight) return own ?? innermost ?? holding[0];
  for (let around = element; around; around = parentOf(around)) {
    const near = lists.find((list) => (list.weight || holding.includes(list)) && isInside(list.root, around));
    if (near) return near;
  }
  return null;
}

function trailOf(element) {
  const steps = [];
  for (let node = element; node; node = parentOf(node)) steps.push(node.localName);
  return steps.join(" ");
}

const onTrail = (trail) =>
  shownElements().filter((one) => trail.startsWith(`${one.localName} `) && trailOf(one) === trail);

function rootsLike(shape) {
  if (shape.tag) return onTrail(shape.trail).filter((root) => cardsOf(root, shape, afresh).length);
  const isSame = (root) => {
    const table = splitTable(root);
    const names = namesOfColumns(headersOf(table.head));
    if (!shape.names.length) return !names.length && trailOf(root) === shape.trail;
    const isHeaderOnly = !table.body.length && shape.hasRows;
    return !isHeaderOnly && names.filter((name) => shape.names.includes(name)).length > names.length / 2;
  };
  const tables = shownElements().filter((one) => one.matches(TABULAR) && (isDisplayed(one) || isPainted(one)));
  return tables.filter((root) => isSame(root));
}

/** What finds a list again in another document. */
function shapeOfList({ root, shape, items }) {
  const whole = { ...shape, trail: trailOf(root), mark: classesOf(root)[0] ?? "", hasRows: items.length > 0 };
  return { ...whole, place: rootsOfShape(whole).indexOf(root) };
}

function rootsOfShape(shape) {
  const roots = rootsLike(shape);
  const marked = roots.filter((root) => (classesOf(root)[0] ?? "") === shape.mark);
  return marked.length || shape.tag ? marked : roots;
}

function rootOfShape(shape) {
  const roots = rootsOfShape(shape);
  if (roots.length || !shape.tag) return roots[shape.place] ?? roots[0] ?? null;
  const isSame = ({ shape: other }) =>
    other.tag === shape.tag &&
    other.common.filter((mark) => shape.common.includes(mark)).length > 0.8 * shape.common.length;
  return listsOfPage().find((list) => list.weight && isSame(list))?.root ?? null;
}

/** Whether the list's place is there, with no rows in it. */
const hasEmptyPlace = (shape) =>
  shape.tag
    ? Boolean(shape.mark) && onTrail(shape.trail).some((root) => classesOf(root)[0] === shape.mark)
    : rootsLike({ ...shape, hasRows: false }).length > 0;

/** The chosen list, and others that might have been meant, each with a control that names it. */
function findList(ref) {
  takeUpAside();
  const lists = listsOfPage();
  const chosen = ref ? listAround(elementOf(ref), lists) : lists.find((list) => list.weight);
  if (!chosen) return null;
  const isApart = (one, other) => !isInside(one.root, other.root) && !isInside(other.root, one.root);
  const others = [];
  for (const list of lists.filter((one) => one.weight > chosen.weight / 8 && one.items.length > 2 && one.fields > 1))
    if ([chosen, ...others].every((one) => isApart(one, list))) others.push(list);
  const told = (list) => ({
    name: nameOfList(list),
    rows: list.items.length,
    weight: list.weight,
    ref: walked?.controls.find(({ element }) => isInside(element, list.root))?.record?.ref ?? null,
  });
  return { ...told(chosen), shape: shapeOfList(chosen), others: others.map(told) };
}

offer({ findList });
