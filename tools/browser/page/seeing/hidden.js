// What a person cannot see, and the hidden controls that they can still use.

function isConcealed(element, style, display) {
  if (display === "contents") return false;
  // What fades in as it is scrolled to is content, not a hidden thing.
  if (style.opacity === "0" && (isInView(element) || style.transitionDuration === "0s")) return true;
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
  if (!box.width && !box.height) return false;
  if (position === "fixed") return !isInView(element) && box.height > 0 && box.width > 0;
  const isOffPage = (box.right + scrollX <= 0 && style.direction === "ltr") || box.bottom + scrollY <= 0;
  return (
    isOffPage && !ancestor(element, (node) => node !== document.scrollingElement && (node.scrollTop || node.scrollLeft))
  );
}

/** Styled checkboxes and file inputs are hidden behind something that stands in for them. */
function visitConcealed(element, tag, outer) {
  const inputs =
    tag === "input" || tag === "select"
      ? [element]
      : element.firstElementChild
        ? element.querySelectorAll("input")
        : [];
  for (const input of inputs) {
    const isLabelled = labels.get(input)?.some(isShown);
    const isOverlay =
      input === element &&
      input.checkVisibility({ visibilityProperty: true }) &&
      input.offsetWidth > 4 &&
      input.offsetLeft >= 0;
    const wanted =
      input.type === "file" ? isLabelled || !element.textContent.trim() : /checkbox|radio|select/.test(input.type);
    if (!wanted || !(input.type === "file" || isOverlay || (isLabelled && tag !== "select"))) continue;
    addControl(input, markupRole(input, input.localName), outer);
  }
}

/** For a control that has no box or content of its own. */
function addControl(element, role, place) {
  const at = walked.tokens.length;
  const control = { kind: CONTROL, element, role, place, at, end: at + 1, isAtomic: true, isField: role !== "link" };
  walked.tokens.push(control, { kind: END });
  walked.controls.push(control);
}
