// What a :hover rule would show. Its controls are listed before the pointer is there.

const hoverHosts = new WeakMap(); // such a control -> the element to hover over
const hadToHover = new WeakSet(); // so that a trigger is still one while it is hovered over
const HOVERED = /((?:\\.|\([^()]*\)|\[[^\]]*\]|[^\s>+~(),])*?)(:not\(:hover\)|:hover)(?![\w\\-])/;
const GEOMETRY = "position left right top height max-height width max-width clip clip-path overflow-y".split(" ");
const MOST_ON_HOVER = 60;

let hoverTriggers = new Set(); // elements whose :hover rule shows something
let hiddenUntilHover = new Map(); // what it shows -> its trigger

/** The parts of one rule that may show something, and which ways of hiding they undo. */
function revealsOf(selectors, style, media) {
  return selectors.match(/(?:\\.|\((?:[^()]|\([^()]*\))*\)|[^,])+/g).flatMap((selector) => {
    const match = HOVERED.exec(selector);
    if (!match || selector.includes("::")) return [];
    const hidesOtherwise = match[2] !== ":hover";
    const isOwn = !/[\s>+~]/.test(selector.slice(match.index + match[0].length).trimEnd());
    const shows = (value, hidden) => value && (value === hidden) === hidesOtherwise;
    const undoes = [
      shows(style.opacity, "0") && "opacity",
      !isOwn && shows(style.display, "none") && "display",
      !isOwn && shows(style.visibility, "hidden") && "visibility",
      !isOwn && GEOMETRY.some((name) => style.getPropertyValue(name)) && "geometry",
    ].filter(Boolean);
    const shown = selector.replace(HOVERED, "$1:where(*)");
    return undoes.length ? [{ shown, host: match[1] || "*", isOwn, undoes, media }] : [];
  });
}

function noteReveal(root, { shown, host, isOwn, undoes, media }) {
  const elements = select(root, shown);
  if (!elements.length || (media && !matchMedia(media).matches)) return;
  for (const element of elements) {
    const trigger = isOwn ? element : (closestTo(element.parentElement, host) ?? element.previousElementSibling);
    const isHidden = undoes.includes(hidingOf(element));
    if (!trigger || !(isHidden || (!isOwn && hadToHover.has(element) && trigger.matches(":hover")))) continue;
    const text = element.textContent.trim();
    if (text.length === 1 && element.matches('a[href^="#"]')) continue; // a heading's ¶
    if (isHidden) hiddenUntilHover.set(element, trigger);
    hadToHover.add(element);
    if (!isOwn && (text || element.matches("a,button") || element.querySelector("a,button")))
      hoverTriggers.add(trigger);
  }
}

function closestTo(element, selector) {
  try {
    return element?.closest(selector);
  } catch {
    return null; // cut from a longer selector
  }
}

function hidingOf(element) {
  const style = getComputedStyle(element);
  if (style.display === "none") return "display";
  return style.visibility === "visible" ? concealment(element, style) : "visibility";
}

/** Lists the controls in an element that is shown on hover. Its other text is read once it is shown. */
function visitOnHover(hidden, place) {
  const first = walked.controls.length;
  (function search(element) {
    if (walked.controls.length - first >= MOST_ON_HOVER) return;
    const style = getComputedStyle(element);
    if (element !== hidden && (style.display === "none" || element.type === "hidden")) return;
    const hinted = () =>
      hintedRole(element, element.localName, style.cursor, getComputedStyle(parentOf(element)).cursor);
    const isLeaf = !element.querySelector("a[href],button,input,select,[role]:not(svg)");
    const role = markupRole(element, element.localName) || (isLeaf && hinted() === "clickable" ? "clickable" : "");
    if (!role) return [...element.children].forEach(search);
    hoverHosts.set(element, hiddenUntilHover.get(hidden));
    emit(SPACE);
    addControl(element, role, place, { isOnHover: true });
  })(hidden);
}
