// Lists that draw only the items near the view. The page says so, lest a part be taken for the whole.

const SIZED = '[style*="height"],[style*="padding"]';
const LARGEST_DRAWN = 6000; // a list with more elements than this draws them all

/** `near` is where the note belongs, and what to scroll at. */
function addPartNote(near, place, text, advice = "scroll for the rest") {
  emit(NOTE, { element: near, place, text, advice });
  walked.parts++;
}

/** `isNoted` says that something inside the element has been found to be a part. */
function notePart(element, place, control, isNoted) {
  if (place.grid?.element === element) {
    if (element.hasAttribute("aria-rowcount")) return noteUndrawnRows(element, place.grid.rows, place);
    const isInner = ({ role, element: area }) => role === "scrollarea" && element.contains(area);
    const area = walked.controls.findLast(isInner)?.element;
    if (area && !isNoted) noteUndrawnItems(area, place, area.clientHeight);
  } else if (isNoted || place.inEditor || place.grid?.element.hasAttribute("aria-rowcount")) return;
  else if (control?.role === "scrollarea") noteUndrawnItems(element, place, element.clientHeight);
  else if (!place.isScrolled && control?.isField && element.isContentEditable)
    noteUndrawnItems(element, place, innerHeight);
  else if (!place.isScrolled && element.hasAttribute("style") && keepsRoom(element, 2 * innerHeight))
    noteUndrawnItems(element, place, innerHeight);
}

/** By the grid's own count. `joined` has an element for each row, where rows come in several parts. */
function noteUndrawnRows(grid, joined, place, near = grid) {
  doubt();
  const rows = joined.length ? joined : [...grid.querySelectorAll('tr,[role="row"]')];
  const isHeader = (row) => row.querySelector('th,[role="columnheader"]') && !row.querySelector('td,[role$="cell"]');
  const [drawn, headers, all] = [rows.length, rows.filter(isHeader).length, Number(attribute(grid, "aria-rowcount"))];
  if (all > drawn) addPartNote(near, place, `Only ${drawn - headers} of this grid's ${all - headers} rows are drawn`);
  else if (all < 0) addPartNote(near, place, `Only ${drawn - headers} of this grid's rows are drawn`);
  const columns = new Set([...grid.querySelectorAll("[aria-colindex]")].map((cell) => cell.ariaColIndex)).size;
  const allColumns = Number(attribute(grid, "aria-colcount"));
  if (columns && allColumns > columns && !grid.querySelector("[aria-colspan]"))
    addPartNote(near, place, `Only ${columns} of its ${allColumns} columns are drawn`, "scroll sideways for the rest");
}

function keepsRoom({ style }, least) {
  const lengths = [style?.height, style?.minHeight, style?.paddingTop, style?.paddingBottom];
  return lengths.some((length) => length?.endsWith("px") && parseFloat(length) > least);
}

/** By the room that a script has kept for items that are not there. `view` is the height that is seen at once. */
function noteUndrawnItems(list, place, view) {
  doubt();
  const isForPage = !list.isContentEditable && list.scrollHeight <= list.clientHeight + 4;
  if (!isForPage && ![...list.querySelectorAll(SIZED)].some((element) => keepsRoom(element, view / 2))) return;
  const inner = list.querySelectorAll("*");
  if (inner.length > LARGEST_DRAWN) return;

  const boxes = [...inner]
    .filter((element) => hasOwnText(element) || element.matches("img,canvas,svg,video,iframe,input"))
    .map((element) => element.getBoundingClientRect())
    .filter((box) => box.height);
  const top = list.getBoundingClientRect().top - list.scrollTop;
  const above = Math.min(...boxes.map((box) => box.top)) - top;
  const below = top + list.scrollHeight - Math.max(...boxes.map((box) => box.bottom));
  if (boxes.length < 3 || Math.max(above, below) < view / 2) return;
  // A tall box on the page is a list only when its items go on to the edge of the view.
  if (isForPage && (boxes.length < 8 || (below >= view / 2 && top + list.scrollHeight - below < view))) return;
  const where = [above >= view / 2 && "above", below >= view / 2 && "below"].filter(Boolean).join(" and ");
  addPartNote(list, place, `Only a part of this is drawn, and there is more ${where}`);
}

/** Names the area to scroll, which has its ref only after the walk. */
function partNoteText({ element, text, advice }) {
  if (!advice) return text;
  const areas = walked.controls.filter((control) => control.role === "scrollarea" && control.element.clientHeight);
  areas.sort((one, other) => one.element.clientHeight - other.element.clientHeight);
  const isSideways = advice.includes("sideways");
  const cell = isSideways && farthestCell(element);
  const area =
    cell ||
    areas.find((one) => element.contains(one.element)) ||
    walked.controls.find((control) => control.element === element) ||
    areas.find((one) => overlaps(one.element, element));
  return `${text}: ${area ? advice.replace(/^scroll/, `scroll(direction, ref=${area.record.ref})`) : advice}.`;
}

/** The last column is not pinned, and the first row in view is sure to be in the text. */
function farthestCell(grid) {
  const column = (control) => Number(control?.element.closest("[aria-colindex]")?.ariaColIndex ?? 0);
  const cells = walked.controls.filter((one) => grid.contains(one.element) && !one.place.inHeader && !one.isOutOfView);
  return cells.reduce((farthest, one) => (column(one) > column(farthest) ? one : farthest), null);
}

function overlaps(one, other) {
  const [first, second] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  return (
    first.left < second.right && second.left < first.right && first.top < second.bottom && second.top < first.bottom
  );
}

/** The browser's own viewer shows it, and no script can read that. */
function noteEmbeddedPdf(element, place) {
  const address = element.src || element.data || "";
  if (!isEmbeddedPdf(element) || !isShown(element)) return false;
  const source = /^https?:/.test(address)
    ? address
    : /^https?:/.test(location.href) && address === "about:blank" && location.href;
  const text = `A PDF is embedded here, and its text is not shown${source ? `. Its address is ${source}` : "."}`;
  emit(NOTE, { element, place, text, advice: "" });
  return true;
}
