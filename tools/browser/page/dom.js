// Small questions about elements, answered across shadow roots.

const refs = new WeakMap(); // element -> ref
const elementsByRef = new Map(); // ref -> WeakRef
const frameIds = new WeakMap(); // <iframe> -> the protocol's frame id
const frameOwners = new Map(); // and back

/** An action that cannot be done. Its message goes to the agent. */
class Refusal extends Error {}

const offered = {}; // what Python may call, by name
const offer = (functions) => Object.assign(offered, functions);

// A form's fields shadow its properties, so attributes are read through the prototype.
const { getAttribute } = Element.prototype;
const attribute = (element, name) => getAttribute.call(element, name) ?? "";
const squeeze = (text) => text.replace(/[\s\x00-\x08]+/g, " ").trim();
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

function ancestor(element, test) {
  for (let node = element; node; node = parentOf(node)) if (test(node)) return node;
  return null;
}

const isInside = (element, container) => Boolean(ancestor(element, (node) => node === container));
const isDisabled = (element) => element.matches(":disabled") || Boolean(element.closest('[aria-disabled="true"]'));

function isShown(element) {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1;
}

function isInView(element) {
  const box = element.getBoundingClientRect();
  return box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
}

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const inner = rootOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || inner.getRootNode() !== rootOf(element)) break;
    element = inner;
  }
  return element;
}

function focusedElement() {
  let element = document.activeElement;
  while (element && rootOf(element)?.activeElement) element = rootOf(element).activeElement;
  return element;
}

function elementOf(ref) {
  const element = elementsByRef.get(ref)?.deref();
  if (!element?.isConnected) throw new Refusal(`element ${ref} was removed from the page: observe it again`);
  return element;
}

function referenced(element, name) {
  const ids = attribute(element, name).split(/\s+/).filter(Boolean);
  return ids.map((id) => element.getRootNode().getElementById(id)).filter(Boolean);
}

function markFrame(owner, id) {
  frameIds.set(owner, id);
  frameOwners.set(id, new WeakRef(owner));
}

function scrollsVertically(element, style = getComputedStyle(element)) {
  return /auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 4;
}
