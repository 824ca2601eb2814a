// Where the pointer must go to reach an element, and what would be in its way.

const SPOTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.05, 0.1],
  [0.95, 0.9],
  [0.3, 0.3],
  [0.7, 0.7],
];

/** A point at which a click lands on the element itself, else whatever takes that click. */
function reach(element) {
  const face = faces.get(element);
  const targets = [...(face ? [face] : []), element, ...(labels.get(element) ?? [])];
  let blocker = null,
    onFace = null,
    onInnerControl = null;
  for (const box of (face ? [face] : targets).flatMap(boxesOf)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 0 || height < 0) continue;
    for (const [across, down] of SPOTS) {
      const point = { x: left + width * across, y: top + height * down };
      const hit = elementAt(point.x, point.y);
      if (!hit) continue;
      const owner = ancestor(hit, (node) => targets.includes(node) || records.has(node));
      // What is drawn on a field's face may act by itself, as a chip's cross does.
      if (face && owner === face && hit !== face) onFace ??= point;
      else if (targets.includes(owner) || standsIn(hit, element)) return { point };
      else if (showsValueOf(hit, element)) onFace ??= point;
      else if (isInside(hit, element)) onInnerControl ??= point;
      else blocker ??= hit;
    }
  }
  if (onFace) return { point: onFace };
  return onInnerControl ? { point: onInnerControl, isIndirect: true } : { blocker };
}

function imageOf(area) {
  return select(document, `img[usemap="#${area.closest("map")?.name}"]`)[0] ?? area;
}

function areaBox(area) {
  const { left, top } = imageOf(area).getBoundingClientRect();
  const [a, b, c, ...more] = area.coords.split(",").map(Number);
  const corners = area.shape.startsWith("circ") ? [a - c, b - c, a + c, b + c] : [a, b, c, ...more];
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, index) => index % 2 === axis));
  return new DOMRect(
    left + Math.min(...xs),
    top + Math.min(...ys),
    Math.max(...xs) - Math.min(...xs),
    Math.max(...ys) - Math.min(...ys),
  );
}

function boxesOf(element) {
  if (element.localName === "area")
    return [element.coords ? areaBox(element) : imageOf(element).getBoundingClientRect()];
  const boxes = [...element.getClientRects()].filter((box) =>
    element.ownerSVGElement ? box.width || box.height : box.width && box.height,
  );
  return boxes.length ? boxes.slice(0, 4) : [...element.children].slice(0, 4).flatMap(boxesOf);
}

/** Slotted text is hit as its host, and a shape's caption or a field's placeholder is drawn over it. */
function standsIn(hit, element) {
  if (rootOf(hit) && isInside(element, hit)) return Boolean(element.querySelector("slot"));
  const isDecoration = hit.localName === "text" || hit.localName === "tspan" || element.matches("input,textarea");
  if (!isDecoration || records.has(hit) || !element.parentElement) return false;
  const [box, own] = [hit.getBoundingClientRect(), element.getBoundingClientRect()];
  const isNear = element.parentElement.contains(hit) && element.parentElement !== document.body;
  return isNear && hit !== element.parentElement && box.height <= own.height + 12 && box.width <= own.width + 40;
}

/** A dropdown draws its choice over its input, inside a frame that is hardly higher than that. */
function showsValueOf(hit, element) {
  if (!element.matches('input[role="combobox"]') || hit.closest('a,button,[role="button"]')) return false;
  const frame = ancestor(element, (node) => isInside(hit, node));
  const isOwn = frame && frame !== hit && frame.querySelectorAll("input").length === 1;
  return Boolean(isOwn) && frame.offsetHeight <= 2 * element.offsetHeight && !frame.matches("html,body");
}

function usable(ref) {
  const element = elementOf(ref);
  if (isDisabled(element)) throw new Refusal(`element ${ref} is disabled`);
  return element;
}

function aim(ref, mayBeDisabled) {
  const element = mayBeDisabled ? elementOf(ref) : usable(ref);
  const drawn = element.localName === "area" ? imageOf(element) : (faces.get(element) ?? element);
  const visible = [drawn, ...(labels.get(element) ?? [])].find((target) => boxesOf(target).length);
  if (!visible || getComputedStyle(visible).visibility !== "visible") throw new Refusal(`element ${ref} is hidden now`);
  let found = reach(element);
  const scrolled = [];
  for (let node = visible; node; node = parentOf(node)) scrolled.push([node, node.scrollLeft, node.scrollTop]);
  for (const block of ["center", "start", "end"]) {
    if (found.point) break;
    (isShown(visible) ? visible : (labels.get(element)?.[0] ?? visible)).scrollIntoView({
      block,
      inline: "center",
      behavior: "instant",
    });
    found = reach(element);
  }
  if (found.point) return { ...found.point, isIndirect: Boolean(found.isIndirect) };
  for (const [node, left, top] of scrolled) node.scrollTo({ left, top, behavior: "instant" });
  if (!found.blocker || isInside(element, found.blocker))
    throw new Refusal(`element ${ref} cannot be reached by the pointer`);
  throw new Refusal(`element ${ref} is covered by ${sketch(found.blocker)}`);
}

let hovered = new WeakSet();

/** A point of the innermost thing around or just before a concealed element that has not been hovered over yet. */
function aimAtHolder(ref, isFirstTry) {
  const element = elementOf(ref);
  if (isFirstTry) hovered = new WeakSet();
  const isDrawn = isShown(faces.get(element) ?? element) && element.getBoundingClientRect().right > 0;
  if (isDrawn && !hoverHosts.has(element)) return null; // it is covered, not concealed
  for (let node = element; parentOf(node) && !parentOf(node).matches("html"); node = parentOf(node)) {
    for (const holder of [hoverHosts.get(node), parentOf(node), node.previousElementSibling]) {
      if (!holder || holder === document.body || hovered.has(holder) || !isShown(holder)) continue;
      const box = holder.getBoundingClientRect();
      if (box.right + scrollX < 0 && !ancestor(holder, (outer) => outer.scrollLeft)) continue;
      if (box.height > innerHeight) return null;
      if (!isInView(holder)) holder.scrollIntoView({ block: "center", behavior: "instant" });
      const { point } = reach(holder);
      if (!point) continue;
      hovered.add(holder);
      return point;
    }
  }
  return null;
}

async function afterHover() {
  const began = performance.now();
  do await nextFrame();
  while (isAnimating() && performance.now() - began < 1500);
}

/** The browser's own menu is drawn outside the page, where the agent can neither see nor close it. */
function withholdBrowserMenu() {
  listen.call(window, "contextmenu", (event) => event.preventDefault(), { once: true });
}

function sketch(element) {
  const id = attribute(element, "id");
  return `<${element.localName}${id ? "#" + id : ""}> ${squeeze(element.innerText ?? "")}`.trim();
}

function contentBox(owner) {
  const box = owner.getBoundingClientRect();
  const style = getComputedStyle(owner);
  const scale = box.width / owner.offsetWidth || 1;
  const left = box.left + (owner.clientLeft + parseFloat(style.paddingLeft)) * scale;
  return { left, top: box.top + (owner.clientTop + parseFloat(style.paddingTop)) * scale, scale };
}

function frameBox(id) {
  const owner = frameOwners.get(id)?.deref();
  if (!owner?.isConnected) throw new Refusal("the frame was removed from the page: observe it again");
  return contentBox(owner);
}

/** Carries a point of a child frame into this one, scrolling to it if need be. */
function aimThrough(id, x, y) {
  const owner = frameOwners.get(id)?.deref();
  for (let attempt = 0; ; attempt++) {
    const { left, top, scale } = frameBox(id);
    const point = { x: left + x * scale, y: top + y * scale };
    const hit = elementAt(point.x, point.y);
    if (hit === owner) return point;
    if (attempt === 2)
      throw new Refusal(
        hit ? `the element's frame is covered by ${sketch(hit)}` : "the element's frame is out of reach",
      );
    if (attempt === 0) owner.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    else scrollBy({ top: point.y - innerHeight / 2, behavior: "instant" });
  }
}

/** The child frame that a point or the focus lies in, with the point in that frame's terms. */
function childFrameAt(x, y) {
  const element = x === null ? focusedElement() : elementAt(x, y);
  if (!frameIds.has(element)) return null;
  const { left, top, scale } = contentBox(element);
  return { id: frameIds.get(element), x: (x - left) / scale, y: (y - top) / scale };
}

offer({ aim, aimAtHolder, afterHover, withholdBrowserMenu, aimThrough, frameBox, childFrameAt });
