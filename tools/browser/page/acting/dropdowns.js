// The parts of a scripted dropdown. ARIA names them where it can; otherwise the list is what the opening click showed.

const OPTION_ROLES = '[role="option"],[role^="menuitem"],[role="treeitem"]';
const LIST_ROLES = '[role="listbox"],[role="menu"],[role="tree"]';

let dropdown = null; // the one that is being worked

function everythingIn(root) {
  const inner = [root, ...root.querySelectorAll("*")];
  return inner.flatMap((element) => (rootOf(element) ? [element, ...everythingIn(rootOf(element)).slice(1)] : element));
}

const shownIn = (root) => everythingIn(root).filter((element) => element.nodeType === 1 && isShown(element));
const floats = (element) => /absolute|fixed/.test(getComputedStyle(element).position);
const isBoxForText = (element) =>
  (element?.matches("input") ? kindOf(element) === "line" : element?.matches('textarea[role$="box"]')) &&
  !element.matches(':disabled,[readonly],[aria-readonly="true"],[inputmode="none"]');

/** A widget that has hidden a native <select> stands beside or around it. */
function widgetFor(select) {
  const { left, top, width, height } = select.getBoundingClientRect();
  if (isShown(select) || elementAt(left + width / 2, top + height / 2) === select) return null;
  const mark = '[role="combobox"],[aria-haspopup],[aria-expanded],input,[tabindex="0"]';
  for (const near of [select.nextElementSibling, select.previousElementSibling, select.parentElement]) {
    const parts = near && !near.matches("form,body") ? shownIn(near) : [];
    const part = parts.find((element) => element !== select && element.matches(mark));
    if (part) return part;
  }
  return null;
}

/** The box that shows what is chosen: as much around the control as holds no other field. */
function areaAround(element) {
  const isOther = (field) => !isInside(field, element) && !isInside(element, field) && isShown(field);
  let area = element;
  for (let level = 0; level < 4; level++) {
    const outer = parentOf(area);
    if (!outer || outer.matches("form,body")) break;
    if ([...outer.querySelectorAll('input,select,textarea,[role="combobox"]')].some(isOther)) break;
    area = outer;
  }
  return area;
}

function beginChoosing(ref) {
  const given = usable(ref);
  const control = (given.localName === "select" && widgetFor(given)) || given;
  const input = innerField(control);
  dropdown = { control, input, area: areaAround(control), shownBefore: null, popup: null, rows: [] };
  dropdown.openLists = openLists();
  const isOpen = dropdown.openLists.length > 0;
  return {
    ref: control === given ? ref : partRef(control),
    isOpen,
    showsValue: records.get(given)?.role === "combobox",
  };
}

function expansion() {
  const { control, input, area } = dropdown;
  const stating = [
    input,
    control,
    ancestor(control, (node) => isInside(node, area) && node.matches("[aria-expanded]")),
  ];
  return stating.map((element) => element && attribute(element, "aria-expanded")).find(Boolean) ?? "";
}

function namedLists() {
  const { control, input } = dropdown;
  const owners = [control, input, dropdown.shownBefore && focusedElement()].filter(Boolean);
  const named = owners.flatMap((owner) => [...referenced(owner, "aria-controls"), ...referenced(owner, "aria-owns")]);
  return named.filter((list) => shownIn(list).some((element) => element.matches(OPTION_ROLES)));
}

/** Where the options are of a dropdown that was open before we came. */
function openLists() {
  const { control, area } = dropdown;
  if (control.matches(LIST_ROLES) && shownIn(control).some((one) => one.matches(OPTION_ROLES))) return [control];
  if (expansion() === "false") return [];
  if (namedLists().length) return namedLists();
  const holdsRows = (element) => rowsAmong(shownIn(element)).length > 1;
  const popups = shownIn(area).filter((one) => (floats(one) || one.matches(LIST_ROLES)) && !isInside(control, one));
  if (popups.some(holdsRows)) return popups.filter(holdsRows).slice(0, 1);
  const owner = ancestor(parentOf(control), (node) => node.matches('[role="combobox"][aria-expanded="true"]'));
  if (owner && isBoxForText(control)) return [owner]; // the box that filters the list
  if (expansion() !== "true") return [];
  const lists = shownIn(document).filter((element) => element.matches(LIST_ROLES) && ancestor(element, floats));
  return lists.length ? lists.slice(-1) : [control].filter(holdsRows);
}

/** Just before the click that opens it. */
function noteClosedDropdown() {
  Object.assign(dropdown, { shownBefore: new Set(shownIn(document)), openLists: [], popup: null, rows: [] });
}

function ownTexts(element) {
  return [...element.childNodes].filter((node) => node.nodeType === 3 && node.data.trim());
}

/** Text for screen readers, which says "Apple, selected" without being an option or a chip. */
const isAnnouncement = (element) =>
  ancestor(element, (node) => node.offsetWidth <= 1 && getComputedStyle(node).overflowX !== "visible");

function rowsAmong(elements) {
  const options = elements.filter((element) => element.matches(OPTION_ROLES));
  if (options.length) return options;
  const pool = new Set(elements);
  const rowOf = (element) => {
    const inPool = [];
    for (let node = element; pool.has(node) && node !== dropdown.control; node = parentOf(node)) inPool.push(node);
    const isBlock = (node) => !getComputedStyle(node).display.startsWith("inline");
    return inPool.find((node) => node.matches("a,button,label,li,tr")) ?? inPool.find(isBlock) ?? inPool.at(-1);
  };
  const worded = elements.filter((element) => ownTexts(element).length && !isAnnouncement(element));
  const rows = [...new Set(worded.map(rowOf))].filter(Boolean);
  // The click may have shown other things too, such as a hint.
  const floating = rows.filter((row) => ancestor(row, (node) => floats(node) && !isInside(dropdown.control, node)));
  return floating.length > 1 ? floating : rows;
}

/** A row's text, and the parts that are set apart in it, as a name is from its description. */
function wordingOf(row) {
  const parts = [];
  let look = null;
  const read = (element) => {
    const style = getComputedStyle(element);
    const isBlock = !/^(inline|contents)$/.test(style.display);
    if (style.display === "none" || style.visibility !== "visible" || element.matches("svg,style")) return;
    if (element !== row && element.matches(`${OPTION_ROLES},[role="group"]`)) return;
    if (isBlock || element.localName === "br") look = null;
    const slotted = element.localName === "slot" ? element.assignedNodes({ flatten: true }) : null;
    for (const node of slotted ?? (rootOf(element) ?? element).childNodes) {
      if (node.nodeType === 1) read(node);
      if (node.nodeType !== 3) continue;
      if (look !== style.fontSize) parts.push("");
      look = style.fontSize;
      parts[parts.length - 1] += node.data;
    }
    if (isBlock) look = null;
  };
  read(row);
  const worded = parts.map(squeeze).filter(Boolean);
  const label = squeeze(attribute(row, "aria-label"));
  return { text: worded.join(" ") || label, parts: [...worded, label].filter(Boolean) };
}

function listChoices() {
  const { control, input, shownBefore } = dropdown;
  const fresh = shownBefore ? shownIn(document).filter((element) => !shownBefore.has(element)) : [];
  const named = namedLists();
  const lists = named.length ? named : dropdown.openLists;
  const rows = rowsAmong(lists.length ? lists.flatMap(shownIn) : fresh);
  const isFresh = new Set(fresh);
  const last = rows.at(-1) ?? fresh.findLast(isBoxForText);
  dropdown.rows = rows;
  if (last) dropdown.popup = lists[0] ?? ancestor(last, (node) => !isFresh.has(parentOf(node)));
  const around = dropdown.popup ? shownIn(ancestor(dropdown.popup, floats) ?? dropdown.popup) : [];
  const isOurs = (box) => isFresh.has(box) || isInside(box, dropdown.area);
  const inPopup = around.filter((box) => !shownBefore && !dropdown.popup.contains(control.form ?? null));
  const search = [[focusedElement()].find(isOurs), input, ...fresh, ...inPopup].find(isBoxForText);
  const several = rows[0]?.closest("[aria-multiselectable]")?.getAttribute("aria-multiselectable");
  const held = chosenTexts();
  const submitted = submittedTexts();
  const choices = rows.map((row) => {
    const { text, parts } = wordingOf(row);
    // aria-selected may only mark the row that the arrow keys are on.
    const isPlausible = several === "true" && (!submitted || [text, ...parts].some((one) => submitted.includes(one)));
    const isSelected = row.closest("[aria-selected]")?.ariaSelected === "true" && (isPlausible || held.includes(text));
    const isTicked = attribute(row, "aria-checked") === "true" || Boolean(row.querySelector("input:checked"));
    const isDrawnTicked = drawnState({ element: row, role: "clickable", isAtomic: true }) === "checked";
    const value = attribute(row, "data-value") || attribute(row, "value");
    return { text, parts, value, disabled: isDisabled(row), chosen: isSelected || isTicked || isDrawnTicked };
  });
  return { choices, search: search ? partRef(search) : null, takesOne: several === "false" };
}

/** What is chosen in the hidden select that the widget stands for, if it has one. */
function submittedTexts() {
  const selects = dropdown.area.querySelectorAll("select[multiple]");
  return selects.length === 1 ? [...selects[0].selectedOptions].map((option) => squeeze(option.text)) : null;
}

/** What the closed widget shows, such as its chips. */
function chosenTexts() {
  const { area, popup, openLists } = dropdown;
  const lists = [popup, ...openLists].filter((list) => list && list !== dropdown.control);
  const shown = shownIn(area).filter((element) => !lists.some((list) => isInside(element, list)));
  return shown
    .filter((element) => !isAnnouncement(element))
    .flatMap(ownTexts)
    .map((node) => squeeze(node.data));
}

/** Whether the click that was to open it has closed it. */
function hasHiddenRows() {
  const gone = [...dropdown.shownBefore].filter((element) => !element.isConnected || !isShown(element));
  return gone.filter((element) => ownTexts(element).length).length > 1;
}

const waitsForArrowKey = () => expansion() === "false" && isInside(focusedElement(), dropdown.control);
const hasWidget = (ref) => Boolean(widgetFor(fieldOf(ref)));
const nameChoice = (_, index) => partRef(dropdown.rows[index]);

function isDropdownOpen() {
  const { popup, control } = dropdown;
  if (!control.isConnected || expansion() === "false") return false;
  return expansion() === "true" || Boolean(popup?.isConnected && shownIn(popup).some((one) => ownTexts(one).length));
}

const isDropdownInDialog = () => Boolean(dropdown.control.closest('dialog,[role="dialog"],[aria-modal="true"]'));
const leaveDropdown = () => focusedElement()?.blur();

/** To the top, or on to the last row that is drawn. False when the list did not move. */
async function scrollChoices(_, toTop) {
  const last = dropdown.rows.at(-1);
  const hasMore = (node) => node.scrollHeight > node.clientHeight + 4 && getComputedStyle(node).overflowY !== "visible";
  const outer = last && ancestor(last, (node) => floats(node) && node.contains(dropdown.popup));
  const list = last && ancestor(parentOf(last), (node) => hasMore(node) || node === outer);
  if (!list || list.matches("html,body") || (isInside(dropdown.control, list) && list !== dropdown.control))
    return false;
  const start = list.scrollTop;
  const toLastRow = last.getBoundingClientRect().top - list.getBoundingClientRect().top;
  list.scrollTo({ top: toTop ? 0 : start + Math.max(toLastRow, list.clientHeight / 2), behavior: "instant" });
  await nextFrame();
  await nextFrame();
  return list.scrollTop !== start;
}

offer({ beginChoosing, noteClosedDropdown, listChoices, chosenTexts, nameChoice, scrollChoices });
offer({ hasWidget, hasHiddenRows, waitsForArrowKey, isDropdownOpen, isDropdownInDialog, leaveDropdown });
