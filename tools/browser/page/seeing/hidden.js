// What a person cannot see, and the hidden controls that they can still use.

const faces = new WeakMap(); // a field that cannot be seen -> the box that is drawn in its place
const FIELD_ROLE = /^(combobox|textbox|searchbox|slider|spinbutton)$/;
const MOST_SEARCHED = 300;

/** How an element that is displayed still cannot be seen: by its "opacity", by its "geometry", or not at all. */
function concealment(element, style) {
  if (style.display === "contents") return "";
  // What fades in as it is scrolled to is content, not a hidden thing.
  if (style.opacity === "0" && (isInView(element) || style.transitionDuration === "0s")) return "opacity";
  return isOutOfSight(element, style) ? "geometry" : "";
}

function hasRoom(element) {
  const box = element.getBoundingClientRect();
  walked.boxes.set(element, box);
  return box.width > 1 && box.height > 1;
}

function isOutOfSight(element, style) {
  const position = style.position;
  const isClipped = style.overflowY !== "visible";
  if (position === "static" && !isClipped) return false;
  const box = element.getBoundingClientRect();
  if (isClipped && (box.width <= 1 || box.height <= 1) && !element.matches("html,body")) {
    return (
      position !== "static" ||
      ![...element.children].some((child) => /fixed|absolute/.test(getComputedStyle(child).position))
    );
  }
  if (position === "static") return false;
  if (/^rect\((0|1)px, (0|1)px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath)) return true;
  if (position === "fixed") return !isInView(element) && box.height > 0 && box.width > 0;
  if (box.left + scrollX >= 0 && box.top + scrollY >= 0) return false;
  // A box of no size says nothing of where its content is drawn.
  const right = box.width || isClipped ? box.right : box.left + element.scrollWidth;
  const bottom = box.height || isClipped ? box.bottom : box.top + element.scrollHeight;
  const isOffPage =
    (box.left + scrollX < 0 && right + scrollX <= 0 && style.direction === "ltr") ||
    (box.top + scrollY < 0 && bottom + scrollY <= 0);
  return (
    isOffPage && !ancestor(element, (node) => node !== document.scrollingElement && (node.scrollTop || node.scrollLeft))
  );
}

/** Lists what can be used in an element that is not seen. `how` is display, visibility, opacity or geometry. */
function visitConcealed(element, how, outer) {
  const escaped = how === "geometry" ? escapedFrom(element) : [];
  if (escaped.length) return escaped.forEach((inner) => visit(inner, outer));
  const fields = element.firstElementChild ? element.querySelectorAll("input,textarea") : [];
  if (how !== "display" || fields.length || element.matches("input:not([type=hidden]),select,textarea")) doubt();
  for (const field of element.matches("input,select,textarea,[role]") ? [element, ...fields] : fields) {
    const role = markupRole(field, field.localName);
    const isWanted = /^(checkbox|radio|file|select)/.test(field.type ?? "")
      ? hasStandIn(field, element)
      : (field === element || (fields.length === 1 && !element.textContent.trim())) && noteFace(field, element, role);
    if (isWanted && !outer.inEditor) addControl(field, role, outer);
  }
}

/** Positioned content is drawn wherever it likes, however small or far away the box around it is. */
function escapedFrom(element) {
  const escaped = [];
  for (const inner of [...element.querySelectorAll("*")].slice(0, MOST_SEARCHED)) {
    if (escaped.at(-1)?.contains(inner) || !/fixed|absolute/.test(getComputedStyle(inner).position)) continue;
    const { left, top, width, height } = inner.getBoundingClientRect();
    if (width > 1 && height > 1 && isInside(elementAt(left + width / 2, top + height / 2), inner)) escaped.push(inner);
  }
  return escaped;
}

/** Styled checkboxes and file inputs are hidden behind their label, or lie transparent over a picture. */
function hasStandIn(input, concealed) {
  const isLabelled = labels.get(input)?.some(isShown);
  if (input.type === "file") return isLabelled || !concealed.textContent.trim();
  const isOverlay =
    input === concealed &&
    input.checkVisibility({ visibilityProperty: true }) &&
    input.offsetWidth > 4 &&
    input.offsetLeft >= 0;
  // A scripted dropdown keeps a <select> only for its form, and does not follow it.
  return input.localName === "select" ? isOverlay && !isWithdrawn(input) : isOverlay || isLabelled;
}

const isWithdrawn = (field) => attribute(field, "tabindex") === "-1" || attribute(field, "aria-hidden") === "true";

/** A widget draws its own text, and keeps a real field out of sight for the keys. A trap for robots has no widget. */
function noteFace(field, concealed, role) {
  if (!FIELD_ROLE.test(role) || isWithdrawn(field) || !field.checkVisibility({ visibilityProperty: true })) return null;
  if (!field.matches("input,textarea") && !field.editContext) return null;
  const face = ancestor(parentOf(concealed), isShown);
  if (!face || face.matches("html,body,form")) return null;
  const isStated = field.hasAttribute("role") || field.type === "range" || field.editContext;
  const isShared = [...face.querySelectorAll("input,select,textarea,button")].some(
    (one) => one !== field && isShown(one),
  );
  if (!isStated && (isShared || field.getBoundingClientRect().right + scrollX < 0)) return null;
  faces.set(field, face);
  return face;
}
