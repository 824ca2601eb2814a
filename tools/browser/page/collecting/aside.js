// In a list that grows, the rows that were read are set aside, so that a load costs what it adds and no more.
// They are a run of siblings, which is taken up again as soon as anything in it changes.

const KEPT_AT_HAND = 30; // rows at the start and before the latest load: they show the list's form
const SPANS_ROWS = ':is([rowspan],[aria-rowspan]):not([rowspan="1"],[aria-rowspan="1"])';

let aside = null; // {parent, first, last, nodes, rows, at, next}: `next` is the row that follows them

const isSetAside = (node) => Boolean(aside && ancestor(node, (one) => aside.nodes.has(one)));
const rowsAside = () => aside?.rows.length ?? 0;

const asideWatch = new MutationObserver((mutations) => {
  const changesIt = ({ target, removedNodes, previousSibling, nextSibling }) =>
    target === aside.parent
      ? [...removedNodes].some(isSetAside) || [previousSibling, nextSibling].every(isSetAside)
      : isSetAside(target);
  if (aside && mutations.some(changesIt)) takeUpAside();
});

function nodesAtHand(parent) {
  if (parent !== aside?.parent) return parent.childNodes;
  const nodes = [];
  for (let node = parent.firstChild; node; node = node.nextSibling)
    if (node === aside.first) node = aside.last;
    else nodes.push(node);
  return nodes;
}

/** `rows` are those of `reading.drawn`, as they were just read. */
function setAside(rows) {
  const [head, tail] = [rows[KEPT_AT_HAND - 1], rows[rows.findIndex((row) => !row.known) - KEPT_AT_HAND]];
  const isPlain = (row) => row.parts.length === 1 && !row.element.querySelector(SPANS_ROWS);
  if (!head || !tail || rows.indexOf(tail) <= KEPT_AT_HAND || !rows.every(isPlain)) return;
  const parent = aside?.parent ?? ancestor(head.element, (node) => isInside(tail.element, node));
  const [start, end] = [head, tail].map(({ element }) => ancestor(element, (node) => node.parentNode === parent));
  if (!start || !end) return takeUpAside(); // it has grown out of that box
  const added = [];
  let node = aside ? aside.last.nextSibling : start.contains(rows[0].element) ? start.nextSibling : start;
  for (; node && node !== end; node = node.nextSibling) added.push(node);
  const taken = new Set(added);
  const isTaken = ({ element }) => Boolean(ancestor(element, (one) => taken.has(one)));
  const next = rows[rows.findLastIndex(isTaken) + 1];
  if (!node || !next || !rows.some(isTaken)) return;
  aside ??= { parent, first: added[0], nodes: new WeakSet(), rows: [], at: rows.findIndex(isTaken) };
  Object.assign(aside, { last: added.at(-1), next });
  for (const one of added) aside.nodes.add(one);
  for (const row of reading.drawn.filter(isTaken)) aside.rows.push(row);
  reading.drawn = reading.drawn.filter((row) => !isTaken(row));
  asideWatch.observe(parent, { subtree: true, childList: true, characterData: true });
}

function takeUpAside() {
  if (aside) reading.drawn = [...reading.drawn.slice(0, aside.at), ...aside.rows, ...reading.drawn.slice(aside.at)];
  aside = null;
  asideWatch.disconnect();
}

/** Rows are known by where they stand, and a picture that loads moves them with no mutation. */
function followAside() {
  const hasMoved = (row) => Math.abs(placeOfRow(row.element).y - row.y) >= 1;
  if (aside && [aside.rows[0], aside.rows.at(-1)].some(hasMoved))
    for (const row of aside.rows) Object.assign(row, placeOfRow(row.element));
}
