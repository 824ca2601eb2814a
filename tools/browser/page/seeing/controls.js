// Which elements of the walk become controls. A hint is judged once the element's content is known.

// Loops over controls are quick only while all have the same keys.
const UNDESCRIBED = {
  ...{ end: 0, isAtomic: false, isOnHover: false, isOutOfView: false, box: null },
  ...{ context: "", names: null, markup: null, record: null, path: null },
};

function openControl(element, tag, place, outer) {
  const stated = place.shown ? markupRole(element, tag) : "";
  // A dropdown may call the text that it shows a textbox.
  const certain = stated === "textbox" && outer.inControl && !isFieldElement(element) ? "" : stated;
  const cursors = outer.inControl ? null : [place.cursor, outer.cursor];
  const isHinted = !certain && checked(hasHint, element, cursors);
  if (!certain && !isHinted && !place.role && place.view === outer.view) return null;
  const isEditable = certain === "textbox" && tag !== "input" && tag !== "textarea";
  if (isHinted || isEditable || (certain && tag.includes("-"))) doubt();
  const mayHint = !certain && place.shown && !place.inEditor;
  const delegates =
    !certain && (listeners.has(element) || element.onclick) && !reactProps(element)?.isRoot && noteDelegates(element);
  let role = mayHint && !outer.inControl && !delegates ? hintedRole(element, tag, place.cursor, outer.cursor) : certain;
  if (role !== certain && place.style.pointerEvents === "none" && outer.style.pointerEvents !== "none") role = "";
  if (mayHint && place.role && (role !== "clickable" || outer.rowPart)) role = cellRole(element, place.role) || role;
  const scrolls = mayHint && place.view !== outer.view && scrollsVertically(element, place.style);
  if (!role && !scrolls) return null;
  if (certain) place.inControl = true;
  const isField = Boolean(certain) && isFieldElement(element);
  const at = walked.tokens.length;
  const control = { kind: CONTROL, element, role, place, at, certain, scrolls, isField, ...UNDESCRIBED };
  walked.tokens.push(control);
  return control;
}

/** Scripts add listeners and handlers without any mutation. Within a control there are no `cursors`, and no hints. */
function hasHint(element, cursors) {
  if (listeners.has(element) || element.onclick || element.editContext) return true;
  return Boolean(cursors && hintedRole(element, element.localName, cursors[0], cursors[1]));
}

/** Decides whether this is a control after all, and whether its text is its name. */
function closeControl(control, start) {
  const { element, place, certain } = control;
  if (!certain) doubt();
  const size = walked.characters - start.characters;
  const inner = walked.controls.length - start.control;
  const holdsRows = walked.rowParts > start.rowParts;
  const holdsItems = !certain && Boolean(size) && (walked.items - start.items > 1 || isListLike(element));
  if (!certain && control.role && (holdsRows || !isHintTrue(control, start, holdsItems))) control.role = "";
  if (certain && !size && !control.isField && !checked(hasArea, element)) control.role = "";
  const isScrollbar = !size && !inner && !holdsRows && control.scrolls && element.closest('[aria-hidden="true"]');
  if (control.scrolls && !isScrollbar && !(control.role && size && size < SHORT_TEXT && !holdsItems))
    control.role = "scrollarea";
  if (!control.role) {
    walked.tokens[control.at] = { kind: TEXT, text: "" };
    return;
  }
  const holdsFrame = !size && walked.tokens.slice(control.at).some((token) => token.kind === FRAME);
  const isRow = element.localName === "tr" || place.role === "row";
  control.isAtomic = !(
    inner ||
    size > SHORT_TEXT ||
    control.role === "scrollarea" ||
    isRow ||
    holdsFrame ||
    (holdsItems && place.cursor !== "pointer")
  );
  control.end = walked.tokens.length;
  walked.controls.push(control);
  if (control.isAtomic) emit(END);
  if (control.isAtomic || control.role === "clickable") walked.ownCharacters = start.ownCharacters;
}

/** A listener on a large box, or on one that only wraps controls, is there for what is inside it. */
function isHintTrue({ element, role, place }, start, holdsItems) {
  const size = walked.characters - start.characters;
  const own = walked.ownCharacters - start.ownCharacters;
  const inner = walked.controls.slice(start.control).filter((control) => !control.isOnHover);
  if (place.grid && !size && !inner.length && !element.closest('tr,[role="row"]')) return false; // a layer for rows
  if (role === "hoverable" && holdsItems && !hoverTriggers.has(element)) return false;
  if (inner.length === 1 && !own && inner[0].role === "textbox") return false;
  const isPanel = inner.some((one) => one.role === "textbox") || inner.every((one) => one.role === "button");
  if (role === "dropzone" && inner.length && !own && isPanel) return false;
  if (!size && place.labelled && !inner.length) return false; // the picture of a checkbox
  if (
    !size &&
    place.inHeader &&
    !inner.length &&
    (place.role === "columnheader" || !element.matches("svg,img,i,:has(svg,img,i)"))
  )
    return place.cursor === "pointer" && place.role !== "columnheader";
  const box = element.getBoundingClientRect();
  const isStrip = !element.firstChild && box.width <= 12 && box.height >= 2 * box.width;
  if (isStrip && (place.grid || place.inHeader)) return false; // a column's edge
  const fillsView = box.height > innerHeight / 2 && box.width > innerWidth / 2;
  const isLarge = size > SHORT_TEXT || (fillsView && (inner.length || size > 80));
  const isWrapper = inner.length && (!own || (inner.length > 3 && place.cursor !== "pointer"));
  const isReal = role === "dropzone" || (!isWrapper && (!isLarge || place.cursor === "pointer"));
  const awaitsPicture = element.complete === false || (!box.width && place.style.content.startsWith("url("));
  const hasSize = element.ownerSVGElement ? box.width || box.height : box.width && box.height;
  return isReal && (size || inner.length || awaitsPicture || hasSize);
}

function hasArea(element) {
  const box = element.getBoundingClientRect();
  return (box.width > 0 && box.height > 0) || [...element.children].some(hasArea);
}

/** For a control that has no box or content of its own. */
function addControl(element, role, place, more) {
  const at = walked.tokens.length;
  const isField = isFieldElement(element);
  const control = { kind: CONTROL, element, role, place, at, end: at + 1, isAtomic: true, isField, ...more };
  walked.tokens.push(control, { kind: END });
  walked.controls.push(control);
}
