// Scripted grids. Their rows are in any order, and a row with pinned columns is several elements.

const GRID_ROLE = /^(grid|treegrid|table)$/;
const CELL_ROLE = /^(grid)?cell$|^(column|row)header$/;
const SORTED_CLASS = /(?:^|[\s_-])(asc|desc)(?:ending)?(?:$|\s)/;

/** Visits the rows that the walk has put aside: each row's parts as one line, and the lines as they are seen. */
function visitRows(grid) {
  const parts = grid.parts.map((part) => ({
    ...part,
    box: (part.element.getClientRects().length
      ? part.element
      : (part.element.firstElementChild ?? part.element)
    ).getBoundingClientRect(),
    index: Number(attribute(part.element, "aria-rowindex")),
    isHeader: Boolean(part.element.querySelector('[role="columnheader"]')),
  }));
  const isNumbered = parts.every((part) => part.index);
  const apart = (one, other) =>
    (isNumbered ? one.index - other.index : other.isHeader - one.isHeader) ||
    (Math.abs(one.box.top - other.box.top) > SAME_LINE ? one.box.top - other.box.top : 0);
  const rows = [];
  for (const part of parts.sort(apart)) {
    if (rows.length && !apart(rows.at(-1)[0], part) && part.box.height) rows.at(-1).push(part);
    else rows.push([part]);
  }
  grid.rows = rows.map((row) => row[0].element);
  for (const row of rows) visitRow(row, getComputedStyle(grid.element).direction === "rtl" ? -1 : 1);
}

function visitRow(parts, across) {
  // A pinned part stays put while the part beside it scrolls from under it, so the columns' numbers come first.
  const column = (part) => Number(part.element.querySelector("[aria-colindex]")?.ariaColIndex);
  parts.sort((one, other) => column(one) - column(other) || across * (one.box.left - other.box.left));
  const start = { token: walked.tokens.length, control: walked.controls.length };
  const characters = walked.characters;
  emit(BREAK);
  for (const { element, outer } of parts) visit(element, { ...outer, grid: null, rowPart: element });
  noteContext(parts[0].element, "tr", "row", start);
  if (fitsOneLine(parts[0].element, walked.characters - characters)) {
    joinLines(start.token + 1, walked.tokens.length);
    markAsRow(start.token);
  }
  emit(BREAK, { closes: true });
}

/** A cell that takes the focus can be chosen or edited. */
const cellRole = (element, role) =>
  CELL_ROLE.test(role) && element.hasAttribute("tabindex") ? role.replace(/^cell$/, "gridcell") : "";

/** What a header's arrow or a row's colour says. */
function cellNote(element, tag, role) {
  if (tag !== "th" && role !== "columnheader") return "";
  const marked = [element, ...element.querySelectorAll("a")].map((one) => SORTED_CLASS.exec(attribute(one, "class")));
  const stated = attribute(element, "aria-sort") || (element.matches(".sortable") ? "" : marked.find(Boolean)?.[1]);
  return /^(asc|desc)/.test(stated) ? ` (sorted ${stated.startsWith("asc") ? "ascending" : "descending"})` : "";
}

/** A grid that is painted on a canvas keeps its rows inside it, for screen readers. */
function visitPaintedRows(canvas, place) {
  for (const row of canvas.querySelectorAll('tr,[role="row"]')) {
    emit(BREAK, { prefix: "| " });
    for (const cell of row.children) {
      emit(CELL, { inRow: true });
      visitText(canvas, cell.textContent, place);
    }
    emit(BREAK, { closes: true });
  }
  const grid = canvas.querySelector("[aria-rowcount]");
  if (grid) noteUndrawnRows(grid, [], place, canvas);
}
