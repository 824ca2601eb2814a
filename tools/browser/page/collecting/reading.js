// Reads one list while it is scrolled, and tells a row that was read before from one that only looks the same.

const MANY_ROWS = 300; // more are not a virtual list's, which would reuse its elements
const PLACEHOLDER = /^(loading|scrolling|please wait)\b[^\p{N}]{0,12}$/iu;

let reading = null; // of the list on this page

function beginReading(root, shape) {
  reading = { root, shape, known: [], byIndex: new Map(), byContent: new Map(), drawn: [], memory: new WeakMap() };
}

function rememberedRead(element, read, what = "row") {
  if (reading.drawn.length + rowsAside() < MANY_ROWS) return read();
  if (reading.memory.get(element)?.text !== element.textContent)
    reading.memory.set(element, { text: element.textContent });
  return (reading.memory.get(element)[what] ??= read());
}

function contentOfRow(row) {
  const texts = (row.fields ?? Object.values(row.cells)).map((cell) => cell.text);
  return [...texts, ...row.links.map((link) => link.href)].join("\n");
}

function drawnList() {
  if (!aside?.next.element.isConnected) takeUpAside();
  if (!reading.root.isConnected) reading.root = rootOfShape(reading.shape) ?? reading.root;
  if (!reading.root.isConnected) return null;
  const list = readList(reading.root, reading.shape, rememberedRead);
  for (const row of list.rows) row.content = contentOfRow(row);
  const middle = list.rows[list.rows.length >> 1]?.element;
  if (middle || !reading.down?.isConnected)
    [reading.down, reading.across] = ["Y", "X"].map((axis) => areaThatScrolls(middle ?? reading.root, axis));
  return list;
}

function areaThatScrolls(row, axis) {
  const [whole, seen] = axis === "Y" ? ["scrollHeight", "clientHeight"] : ["scrollWidth", "clientWidth"];
  const scrolls = (one) => {
    const overflow = one[whole] > one[seen] + 4 && one[seen] > 0 && getComputedStyle(one)[`overflow${axis}`];
    const isPage = one === document.body && getComputedStyle(document.documentElement).overflow === "visible";
    const isClipped = overflow === "hidden" && one[whole] > one[seen] + 100;
    return !isPage && one !== document.documentElement && (/auto|scroll/.test(overflow) || isClipped);
  };
  const canvas = row.closest("canvas");
  if (!canvas) return ancestor(parentOf(row), scrolls) ?? document.scrollingElement;
  // A painted grid is scrolled by an empty area that lies over it.
  for (let around = parentOf(canvas), level = 0; around && level < 4; around = parentOf(around), level++) {
    const area = [around, ...around.querySelectorAll("div")].find((one) => scrolls(one) && overlaps(one, canvas));
    if (area) return area;
  }
  return canvas;
}

function viewOfArea(area) {
  if (area === document.scrollingElement) return { top: 0, height: innerHeight };
  return { top: area.getBoundingClientRect().top, height: area.clientHeight };
}

function placeOfRow(element) {
  const { down, across } = reading;
  const { top, left, height } = boxOfRow(element);
  return { y: top - viewOfArea(down).top + down.scrollTop, x: left + across.scrollLeft, height };
}

/** By its number if it has one, else by what it says and where it stands. A row may change where it stands. */
function recognise(rows) {
  const { down, byIndex, byContent } = reading;
  const drawn = reading.known.length ? reading.drawn : [];
  const view = viewOfArea(down);
  const isNumbered = rows.every((row) => row.index) && new Set(rows.map((row) => row.index)).size === rows.length;
  const copies = new Map();
  for (const row of rows) {
    Object.assign(row, placeOfRow(row.element), { index: isNumbered ? row.index : null });
    copies.set(row.content, (copies.get(row.content) ?? 0) + 1);
  }
  const claimed = new Set();
  const byElement = new Map(drawn.map((one) => [one.element, one]));
  const hasGrown =
    rows.length > drawn.length && drawn.length === reading.known.length && rows[0].y < drawn[0]?.y + view.height / 2;
  let shift = 0; // of the whole list, since it was last read
  const isAt = (one, row) =>
    !claimed.has(one) && Math.abs(row.y - one.y - shift) <= row.height / 2 && Math.abs(row.x - one.x) < 20;
  for (const row of rows) {
    const alike = byContent.get(row.content) ?? [];
    const isSole = alike.length === 1 && copies.get(row.content) === 1;
    const isNear =
      isSole && byElement.get(alike[0].element) === alike[0] && Math.abs(row.y - alike[0].y - shift) < view.height / 2;
    const own = byElement.get(row.element);
    const isKept = own?.content === row.content && !claimed.has(own) && (aside || hasGrown || isAt(own, row));
    row.known = isNumbered
      ? byIndex.get(row.index)
      : isKept
        ? own
        : isNear
          ? alike[0]
          : alike.findLast((one) => isAt(one, row));
    if (row.known) claimed.add(row.known);
    if (row.known) shift = row.y - row.known.y;
  }
  const left = drawn.filter((one) => !claimed.has(one));
  for (const row of rows.filter((one) => !one.known && !isNumbered)) {
    row.known = left.find((one) => isAt(one, row));
    claimed.add(row.known);
  }
}

/** The rows that are new or have changed, each with a number that it keeps. Null if the list is gone. */
function readRows() {
  const list = reading && drawnList();
  if (!list) return null;
  const isWaiting = (row) => PLACEHOLDER.test(squeeze(row.content));
  const rows = list.rows.filter((row) => !isWaiting(row));
  followAside();
  recognise(rows);
  const changed = [];
  reading.drawn = rows.map((row) => {
    const { element, parts, content, index, x, y, height, cells, fields, links, group, details } = row;
    const known = row.known ?? reading.known[reading.known.push({ id: reading.known.length }) - 1];
    if (known.content !== content) {
      changed.push({ id: known.id, index, cells, fields, links, group, details, isNew: !row.known });
      if (!reading.byContent.has(content)) reading.byContent.set(content, []);
      if (!reading.byContent.get(content).includes(known)) reading.byContent.get(content).push(known);
    }
    if (index) reading.byIndex.set(index, known);
    return Object.assign(known, { element, parts, content, index, x, y, height, columns: Object.keys(cells ?? {}) });
  });
  reading.headerRows = list.headerRows;
  const added = rows.filter((row) => !row.known);
  const isFiller = added.length > 2 && new Set(added.map((row) => row.content)).size <= added.length / 2;
  const isAll = rows.length + rowsAside() === reading.known.length;
  if (isAll && reading.known.length >= MANY_ROWS) setAside(rows);
  return {
    url: location.href,
    headers: list.headers,
    rows: changed,
    sums: list.sums.map((texts) => texts.filter(Boolean).join(" ")),
    shut: reading.root.querySelectorAll(':is(tr,[role="row"])[aria-expanded="false"]').length,
    isAll,
    isDoubtful: !changed.length || isFiller || rows.length < list.rows.length || hasGaps(rows),
  };
}

/** Whether the view has room in which rows may be yet to come. */
function hasGaps(rows) {
  const { down, root } = reading;
  if (isPainted(root) || root.matches('[aria-busy="true"]')) return true;
  const { height } = viewOfArea(down);
  const end = unbrokenEnd(rows);
  return !end || end.y + 2 * end.height < down.scrollTop + height;
}

/** The last row before a gap. A grid may keep a far row drawn, such as the one that has the focus. */
function unbrokenEnd(rows) {
  const { down } = reading;
  const below = rows.filter((row) => row.y + row.height > down.scrollTop);
  const gap = viewOfArea(down).height / 2;
  return below.find((row, at) => !below[at + 1] || below[at + 1].y > row.y + row.height + gap);
}

function hasUndrawnColumns() {
  const { root, across, drawn } = reading;
  const row = drawn[drawn.length >> 1];
  if (!row?.columns.length || across.scrollWidth <= across.clientWidth + 4) return false;
  if (row.columns.length < Number(attribute(root, "aria-colcount"))) return true;
  if (root.localName === "table" && !row.element.querySelector("[aria-colindex]")) return false;
  const widths = row.parts.flatMap(cellsOfPart).reduce((sum, cell) => sum + cell.offsetWidth, 0);
  return across !== document.scrollingElement && widths > 0 && widths < across.scrollWidth - 50;
}

function scrollArea(area, to) {
  const before = [area.scrollTop, area.scrollLeft];
  area.scrollTo({ ...to, behavior: "instant" });
  return Math.abs(area.scrollTop - before[0]) >= 1 || Math.abs(area.scrollLeft - before[1]) >= 1;
}

/** "across", "down", "bottom" once it has reached that, or "" if it was there already. */
async function scrollList() {
  if (!reading) return "";
  const { down, across, drawn, root } = reading;
  const sign = getComputedStyle(across).direction === "rtl" ? -1 : 1;
  let moved = "";
  reading.isWide ||= hasUndrawnColumns();
  if (reading.isWide && scrollArea(across, { left: across.scrollLeft + sign * 0.6 * across.clientWidth }))
    moved = "across";
  else {
    const view = viewOfArea(down);
    const last = isPainted(root) ? null : unbrokenEnd(drawn);
    const isPast = !isInside(down, root) && !isPainted(root) && boxOfRow(root).bottom < view.top && !last;
    const reach = last ? last.y - down.scrollTop - 0.2 * view.height : 0;
    const top = isPast ? down.scrollHeight : down.scrollTop + Math.max(reach, (last ? 0.5 : 0.75) * view.height);
    if (scrollArea(down, { top })) moved = down.scrollTop + view.height >= down.scrollHeight - 2 ? "bottom" : "down";
    if (moved && reading.isWide) scrollArea(across, { left: 0 });
  }
  if (moved) await nextFrame();
  return moved;
}

async function rewindList() {
  const moved = reading?.down && [scrollArea(reading.down, { top: 0 }), scrollArea(reading.across, { left: 0 })];
  if (moved?.includes(true)) await nextFrame();
  return Boolean(moved?.includes(true));
}

/**
 * Finds the list after a press of "next" or "more", or at the start. It is "gone", "empty", the "same" as before, or "new",
 * and then it is read from its top. A list to which rows were added is the same one.
 */
function openList(shape, after) {
  const list = reading && after && drawnList();
  if (list?.rows.length) {
    const before = reading.drawn.map((row) => row.content);
    const kept = list.rows.filter((row) => reading.byContent.has(row.content)).length;
    const isUnchanged = list.rows.length === before.length && list.rows.every((row, at) => row.content === before[at]);
    if (after === "more" ? kept > Math.min(before.length, list.rows.length) / 2 : isUnchanged) return "same";
  }
  takeUpAside();
  const root = list ? reading.root : rootOfShape(shape);
  if (!root) return hasEmptyPlace(shape) ? "empty" : "gone";
  if (after && !readList(root, shape).rows.length) return "empty";
  beginReading(root, shape);
  reading.drawn = drawnList().rows; // for its pager, until it is read
  return "new";
}

offer({ openList, readRows, scrollList, rewindList });
