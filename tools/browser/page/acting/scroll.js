// Which area scrolls, and how far it has.

let scroller = null;

function canScroll(element, horizontal) {
  const style = getComputedStyle(element);
  const overflows = horizontal
    ? element.scrollWidth > element.clientWidth + 4
    : element.scrollHeight > element.clientHeight + 4;
  if (element !== document.scrollingElement)
    return overflows && /auto|scroll/.test(horizontal ? style.overflowX : style.overflowY);
  const overflow =
    style.overflowY === "visible" && document.body ? getComputedStyle(document.body).overflowY : style.overflowY;
  return overflows && (horizontal || !/hidden|clip/.test(overflow));
}

/** Chooses what to scroll: the area around the element, else an open dialog, the page or its largest area. */
function chooseScroller(ref, horizontal) {
  const page = document.scrollingElement ?? document.documentElement;
  const scrolls = (element) => canScroll(element, horizontal);
  const size = ({ element }) => element.clientWidth * element.clientHeight;
  const areas = walked.controls
    .filter((control) => control.role === "scrollarea")
    .sort((one, other) => size(other) - size(one));
  const inDialog = areas.find((area) => area.place.landmark === "dialog")?.element;
  if (ref !== null) scroller = ancestor(elementOf(ref), scrolls) ?? (scrolls(page) ? page : elementOf(ref));
  else scroller = inDialog ?? (scrolls(page) ? page : (areas[0]?.element ?? page));
  if (scroller !== page) scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
  const box =
    scroller === page ? { left: 0, top: 0, right: innerWidth, bottom: innerHeight } : scroller.getBoundingClientRect();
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
  const end = canScroll(scroller, horizontal)
    ? horizontal
      ? scrollWidth - clientWidth
      : scrollHeight - clientHeight
    : 0;
  return { at: Math.round(horizontal ? scrollLeft : scrollTop), end };
}

function scrollToPosition(horizontal, position) {
  scroller.scrollTo({ [horizontal ? "left" : "top"]: position, behavior: "instant" });
}

offer({ chooseScroller, scrollPosition, scrollToPosition });
