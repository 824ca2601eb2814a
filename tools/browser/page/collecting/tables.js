// Tables and ARIA grids as headers and rows. Cells are placed as in https://html.spec.whatwg.org/#forming-a-table.

const TABULAR = 'table,[role="grid"],[role="treegrid"],[role="table"]';
const TABLE_ROW = 'tr,[role="row"]';
const HEADER_CELL = 'th,[role="columnheader"]';
const TABLE_CELL = 'td,th,[role="cell"],[role="gridcell"],[role="columnheader"],[role="rowheader"]';
const SUM_LABEL = /^((grand|sub|page)[ -]?)?(totals?|sum|summe|gesamt|totale|totaal|итого|合計|合计)( ?\(.*\))?:?$/i;
const WIDEST_SPAN = 1000;

const isPainted = (element) => Boolean(element.closest("canvas"));
const spanOf = (cell, way) =>
  Math.min(Number(attribute(cell, `aria-${way}span`)) || cell[`${way}Span`] || 1, WIDEST_SPAN);

function rowPartsOf(grid) {
  // A grid may wrap plain tables, such as one for its header and one for its body.
  const enters = (one) => !one.matches(TABLE_ROW) && !(grid.localName === "table" && one.matches(TABULAR));
  const parts = elementsUnder(grid, enters).filter((one) => one.matches(TABLE_ROW));
  return isPainted(grid) ? parts : parts.filter(isDisplayed);
}

const cellsOfPart = (part) =>
  elementsUnder(part, (one) => !one.matches(TABLE_CELL)).filter(
    (one) => one.matches(TABLE_CELL) && (isPainted(one) || getComputedStyle(one).display !== "none"),
  );

function boxOfRow(element) {
  return (element.getClientRects().length ? element : (drawnChildren(element)[0] ?? element)).getBoundingClientRect();
}

/** {element, parts, index} in screen order. A row with pinned columns is several parts. */
function joinedRows(grid) {
  const parts = rowPartsOf(grid).map((element) => ({
    element,
    index: Number(attribute(element, "aria-rowindex") || element.firstElementChild?.ariaRowIndex) || null,
  }));
  if (grid.localName === "table" && !parts.some(({ element }) => element.style.transform || element.style.top))
    return parts.map((part) => ({ ...part, parts: [part.element] }));
  const across = getComputedStyle(grid).direction === "rtl" ? -1 : 1;
  for (const part of parts) {
    part.box = boxOfRow(part.element);
    part.isHeader = Boolean(part.element.querySelector('[role="columnheader"]') ?? part.element.closest("thead"));
  }
  const apart = (one, other) =>
    other.isHeader - one.isHeader ||
    (one.index && other.index
      ? one.index - other.index
      : Math.abs(one.box.top - other.box.top) > SAME_LINE && one.box.top - other.box.top);
  const rows = [];
  for (const part of parts.sort((one, other) => apart(one, other) || across * (one.box.left - other.box.left))) {
    const last = rows.at(-1);
    if (!last || apart(last, part)) rows.push({ ...part, parts: [part.element] });
    else {
      last.parts.push(part.element);
      if (part.box.width > last.box.width) Object.assign(last, { element: part.element, box: part.box });
    }
  }
  return rows;
}

/** Gives each row its `cells`, each {cell, at, span}, with those that reach down from the rows above. */
function placeCells(rows, cellsOf) {
  let reaching = [];
  for (const row of rows) {
    const above = reaching.filter((one) => one.group === parentOf(row.element));
    let at = 0;
    const own = row.parts.flatMap(cellsOf).map((cell) => {
      while (above.some((one) => one.at <= at && at < one.at + one.span)) at++;
      const placed = { cell, at: Number(cell.ariaColIndex || at + 1) - 1, span: spanOf(cell, "col") };
      at = placed.at + placed.span;
      return { ...placed, left: cell.rowSpan === 0 ? Infinity : spanOf(cell, "row"), group: parentOf(row.element) };
    });
    row.cells = above.length ? [...above, ...own].sort((one, other) => one.at - other.at) : own;
    reaching = row.cells.filter((one) => one.left > 1).map((one) => ({ ...one, left: one.left - 1 }));
  }
  return rows;
}

function isHeaderRow({ element, cells }) {
  if (element.closest("thead") || cells.some(({ cell }) => cell.role === "columnheader")) return true;
  const worded = cells.filter(({ cell }) => cell.textContent.trim() && !cell.querySelector(TICKED));
  return worded.length > 1 && worded.every(({ cell }) => cell.matches('th:not([scope^="row"])'));
}

function isBoldRow(row) {
  const worded = row.cells.flatMap(({ cell }) => piecesOf(cell)).filter((piece) => hasWords(piece.text));
  return worded.length > 0 && worded.every(({ holder }) => getComputedStyle(holder).fontWeight >= 600);
}

/** A table that scrolls under its header is often two tables. */
function headerTableBefore(grid, width) {
  for (let around = parentOf(grid), level = 0; around && level < 4; around = parentOf(around), level++) {
    const tables = [...around.querySelectorAll("table")];
    const before = tables[tables.indexOf(grid) - 1];
    const rows = before ? placeCells(joinedRows(before), cellsOfPart) : [];
    if (rows.length) return rows.every(isHeaderRow) && widthOfRows(rows) >= width ? rows : [];
  }
  return [];
}

const widthOfRows = (rows) =>
  rows.slice(0, 20).reduce((most, { cells }) => Math.max(most, ...cells.map((one) => one.at + one.span)), 0);

function splitTable(grid) {
  const rows = placeCells(joinedRows(grid), cellsOfPart).filter((row) => row.cells.length);
  const isTitle = (row, index) => row.cells.length === 1 && index === 0 && rows[1] && isHeaderRow(rows[1]);
  const isSole = (row, index) => !index && widthOfRows(rows) === 1 && row.cells[0].cell.matches(HEADER_CELL);
  let count = rows.findIndex((row, index) => !isHeaderRow(row) && !isTitle(row, index) && !isSole(row, index));
  if (count < 0) count = rows.length;
  if (!count && rows.length > 1 && rows[0].cells.length > 1 && isBoldRow(rows[0]) && !isBoldRow(rows[1])) count = 1;
  const head = count ? rows.slice(0, count) : headerTableBefore(grid, widthOfRows(rows));
  return { head, body: rows.slice(count) };
}

function headerText(cell) {
  if (isPainted(cell)) return squeeze(cell.textContent);
  const pieces = piecesOf(cell).filter(
    ({ holder }) => !holder.matches("input,select,textarea") || holder.matches(TICKED),
  );
  const seen = textOfPieces(pieces.filter((piece) => piece.kind === "text")).replace(/\s*[▲▼△▽▴▾↑↓↕⇅]+\s*/g, "");
  if (seen || pieces.some((piece) => piece.kind === "tick") || cell.querySelector("input,select")) return seen;
  const unseen = pieces.find((piece) => piece.kind === "unseen" && piece.text.trim());
  return squeeze(unseen?.text ?? cell.textContent);
}

/** By column: its names from the top down. A title over all the columns names none. */
function headersOf(head) {
  const [headers, width] = [{}, widthOfRows(head)];
  head.forEach(({ cells }, level) => {
    for (const { cell, at, span } of cells) {
      const text = span === width && width > 1 && head.length > 1 && !cell.ariaColIndex ? "" : headerText(cell);
      for (let column = at; column < at + span; column++) {
        headers[column] ??= head.map(() => "");
        headers[column][level] = text;
      }
    }
  });
  return headers;
}

function readCells({ element, cells }, head) {
  const read = { cells: {}, links: linkOfRow(element) };
  const names = head.at(-1)?.cells ?? [];
  const isSparse = element.localName !== "tr" && cells.length < names.length && !cells[0].cell.ariaColIndex;
  const leftOf = (cell) => cell.getBoundingClientRect().left;
  for (const { cell, at } of cells) {
    const column = (isSparse && names.find((name) => Math.abs(leftOf(name.cell) - leftOf(cell)) < SAME_LINE)?.at) || at;
    const pieces = isPainted(cell) ? [{ text: cell.textContent, kind: "text" }] : piecesOf(cell);
    read.cells[column] = valueOfPieces(pieces);
    read.links.push(
      ...linksAmong(pieces).map(({ link, ...rest }, number) => ({ ...rest, slot: `${column}.${number}` })),
    );
  }
  return read;
}

/** Its one cell, if the row is no record but a band across the table: a group's name, details or a pager. */
function bandOf({ element, cells }, width) {
  const worded = cells.filter(({ cell }) => cell.textContent.trim());
  if (width < 2 || worded.length > 1 || cells.length > 2) return null;
  const isAcross = ({ cell, span }) =>
    span >= Math.max(2, width - 1) ||
    (cells.length === 1 && (cell.matches("th") || cell.offsetWidth > 0.9 * element.offsetWidth));
  return cells.find(isAcross)?.cell ?? null;
}

function isSumRow(row, read) {
  if (row.element.closest("tfoot")) return true;
  const texts = Object.values(read.cells).map((cell) => cell.text);
  if (!SUM_LABEL.test(texts.find(Boolean) ?? "") || read.links.length) return false;
  return texts.filter((text) => /\p{L}{4}/u.test(text)).length === 1;
}

/** {headers, rows, sums}. Each row is {element, parts, index, cells, links}, and may have a `group` and `details`. */
function readTable({ head, body: all }, remembered) {
  const width = widthOfRows(head.length ? head : all);
  const body = all.filter(({ cells }) => cells.some(({ cell }) => cell.hasChildNodes() || rootOf(cell)));
  const bands = new Map(body.map((row) => [row, bandOf(row, width)]));
  const isMarked = (row) => row.element.matches('[class*="group" i],:has(> th)');
  const isAnyMarked = body.some((row) => bands.get(row) && isMarked(row));
  const table = { headers: headersOf(head), headerRows: head.length, rows: [], sums: [] };
  const wordsOf = (row) => row.cells.map(({ cell }) => headerText(cell)).join();
  const heading = head.length && wordsOf(head.at(-1));
  let group = "";
  for (const row of body) {
    const band = bands.get(row);
    if (row.element === aside?.next.element) group = aside.next.group;
    if (band) {
      if (row.element.closest("tfoot") || looksLikePaging(band)) continue;
      if (isAnyMarked ? isMarked(row) : bands.get(body[0])) group = fieldsOfCard(band).fields[0]?.text ?? "";
      else if (table.rows.length) table.rows.at(-1).details = valueOfPieces(piecesOf(band)).text;
    } else if (!isHeaderRow(row) || wordsOf(row) !== heading) {
      const read = remembered(row.element, () => readCells(row, head));
      const texts = Object.values(read.cells).map((cell) => cell.text);
      if (isSumRow(row, read)) table.sums.push(texts);
      else if (texts.some(Boolean)) table.rows.push({ ...row, ...read, group });
    }
  }
  return table;
}

/** A table that only arranges the page has no header, and holds tables or has no two rows alike. */
function isLayoutTable(grid, { head, body }) {
  if (/^(presentation|none)$/.test(grid.role)) return true;
  if (head.length || grid.role) return false;
  const width = widthOfRows(body);
  const isRegular = body.filter((row) => row.cells.length === width).length >= Math.max(2, body.length / 3);
  return width < 2 || !isRegular || Boolean(grid.querySelector("table,nav,h1,h2"));
}
