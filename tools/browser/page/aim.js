// Where the pointer must go to reach an element, and what would be in its way.

const SPOTS = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.15], [0.5, 0.85], [0.05, 0.1], [0.95, 0.9], [0.3, 0.3], [0.7, 0.7]];

/** A point at which a click lands on the element itself, else whatever takes that click. */
function reach(element) {
  const targets = [element, ...(labels.get(element) ?? [])];
  let blocker = null, onInnerControl = null;
  for (const box of targets.flatMap(boxesOf)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 0 || height < 0) continue;
    for (const [across, down] of SPOTS) {
      const point = { x: left + width * across, y: top + height * down };
      const hit = elementAt(point.x, point.y);
      if (!hit) continue;
      const owner = ancestor(hit, (node) => targets.includes(node) || records.has(node));
      if (targets.includes(owner) || standsIn(hit, element)) return { point };
      if (isInside(hit, element)) onInnerControl ??= point;
      else blocker ??= hit;
    }
  }
  return onInnerControl ? { point: onInnerControl, isIndirect: true } : { blocker };
}

function boxesOf(element) {
  const boxes = [...element.getClientRects()].filter((box) => (element.ownerSVGElement ? box.width || box.height : box.width && box.height));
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

function usable(ref) {
  const element = elementOf(ref);
  if (isDisabled(element)) throw new Refusal(`element ${ref} is disabled`);
  return element;
}

function aim(ref, mayBeDisabled) {
  const element = mayBeDisabled ? elementOf(ref) : usable(ref);
  const visible = [element, ...(labels.get(element) ?? [])].find((target) => boxesOf(target).length);
  if (!visible || getComputedStyle(visible).visibility !== "visible") throw new Refusal(`element ${ref} is hidden now`);
  let found = reach(element);
  const scrolled = [];
  for (let node = visible; node; node = parentOf(node)) scrolled.push([node, node.scrollLeft, node.scrollTop]);
  for (const block of ["center", "start", "end"]) {
    if (found.point) break;
    (isShown(visible) ? visible : (labels.get(element)?.[0] ?? visible)).scrollIntoView({ block, inline: "center", behavior: "instant" });
    found = reach(element);
  }
  if (found.point) return { ...found.point, isIndirect: Boolean(found.isIndirect) };
  for (const [node, left, top] of scrolled) node.scrollTo({ left, top, behavior: "instant" });
  if (!found.blocker || isInside(element, found.blocker)) throw new Refusal(`element ${ref} cannot be reached by the pointer`);
  throw new Refusal(`element ${ref} is covered by ${sketch(found.blocker)}`);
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
    if (attempt === 2) throw new Refusal(hit ? `the element's frame is covered by ${sketch(hit)}` : "the element's frame is out of reach");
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

let scroller = null;

function canScroll(element, horizontal) {
  const style = getComputedStyle(element);
  const overflows = horizontal ? element.scrollWidth > element.clientWidth + 4 : element.scrollHeight > element.clientHeight + 4;
  if (element !== document.scrollingElement) return overflows && /auto|scroll/.test(horizontal ? style.overflowX : style.overflowY);
  const overflow = style.overflowY === "visible" && document.body ? getComputedStyle(document.body).overflowY : style.overflowY;
  return overflows && (horizontal || !/hidden|clip/.test(overflow));
}

/** Chooses what to scroll: the area around the element, else an open dialog, the page or its largest area. */
function chooseScroller(ref, horizontal) {
  const page = document.scrollingElement ?? document.documentElement;
  const scrolls = (element) => canScroll(element, horizontal);
  const size = ({ element }) => element.clientWidth * element.clientHeight;
  const areas = walked.controls.filter((control) => control.role === "scrollarea").sort((one, other) => size(other) - size(one));
  const inDialog = areas.find((area) => area.place.landmark === "dialog")?.element;
  if (ref !== null) scroller = ancestor(elementOf(ref), scrolls) ?? (scrolls(page) ? page : elementOf(ref));
  else scroller = inDialog ?? (scrolls(page) ? page : (areas[0]?.element ?? page));
  if (scroller !== page) scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
  const box = scroller === page ? { left: 0, top: 0, right: innerWidth, bottom: innerHeight } : scroller.getBoundingClientRect();
  const [left, top] = [Math.max(0, box.left), Math.max(0, box.top)];
  const [width, height] = [Math.min(innerWidth, box.right) - left, Math.min(innerHeight, box.bottom) - top];
  const points = SPOTS.map(([across, down]) => ({ x: left + width * across, y: top + height * down }));
  // The wheel turns whatever is under the pointer, so avoid inner areas, frames and number fields.
  const turnsScroller = ({ x, y }) => {
    const hit = elementAt(x, y);
    return hit && !hit.matches("iframe,input,canvas") && (ancestor(hit, scrolls) ?? page) === scroller;
  };
  const point = points.find(turnsScroller) ?? (scrolls(scroller) ? null : points[0]);
  return { point, page: horizontal ? width : height, ...scrollPosition(horizontal) };
}

function scrollPosition(horizontal) {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = scroller;
  const end = canScroll(scroller, horizontal) ? (horizontal ? scrollWidth - clientWidth : scrollHeight - clientHeight) : 0;
  return { at: Math.round(horizontal ? scrollLeft : scrollTop), end };
}

function scrollToPosition(horizontal, position) {
  scroller.scrollTo({ [horizontal ? "left" : "top"]: position, behavior: "instant" });
}

const rectangle = ({ left, top, right, bottom }) => [left, top, right, bottom];

function controlBoxes() {
  const shown = walked.controls.filter(({ element, record, isOutOfView }) => !record.covered && !isOutOfView && isInView(element));
  return shown.map(({ element, record }) => [record.ref, rectangle(element.getBoundingClientRect())]);
}

/** Every piece of text with its boxes in view, so that Python can mask secrets without telling them to the page. */
function textBoxes() {
  const range = new Range();
  const pieces = [];
  const add = (text, boxes) => pieces.push([text, [...boxes].filter((box) => box.bottom > 0 && box.top < innerHeight).map(rectangle)]);
  (function collect(parent) {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === 3) {
        range.selectNodeContents(node);
        add(node.data, range.getClientRects());
      } else if (node.nodeType === 1 && !UNREAD.has(node.localName)) {
        if (node.matches("input,textarea,select,img")) add(` ${node.alt ?? ""} ${node.placeholder ?? ""} ${node.localName === "img" ? "" : valueOf(node)} `, node.getClientRects());
        if (rootOf(node)) collect(rootOf(node));
        collect(node);
      }
    }
  })(document);
  return pieces;
}
