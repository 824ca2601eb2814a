// What lies in front of the page, such as an open menu, and what lies behind a modal.

const LIVE_REGION = '[role="alert"],[role="status"],[role="log"],[aria-live="polite"],[aria-live="assertive"],output';
const POPUP_OWNER = '[aria-expanded="true"]:is([role="combobox"],[aria-haspopup]:not([aria-haspopup="false"]))';

const opened = new WeakSet(); // floating boxes that came up over a page that was already there
const layers = new WeakMap(); // element -> its layer, the same object in each walk as recalled blocks point to it
let ownedPopups = new Set(); // what an expanded control says that it has opened

function noteOwnedPopups(root) {
  for (const owner of root.querySelectorAll(POPUP_OWNER))
    for (const popup of [...referenced(owner, "aria-controls"), ...referenced(owner, "aria-owns")])
      ownedPopups.add(popup);
}

/** A layer is a box that may be drawn over others. Most elements are in the layer of their parent. */
function layerOf(element, position, isDialog, outer) {
  const floats = position === "fixed" || position === "absolute";
  if (!floats && !isDialog && !ownedPopups.has(element)) return outer;
  if (!layers.has(element)) layers.set(element, { element });
  return Object.assign(layers.get(element), { outer, isPopup: isDialog || ownedPopups.has(element) });
}

/** A menu needs no markup: it is enough that it has come up since `before`, the last walk, and holds controls. */
function closeLayer(layer, style, before) {
  const { element } = layer;
  walked.layers.add(element);
  const isRaised = style.zIndex > 0 || element.matches(':popover-open,[role="menu"],[role="listbox"]');
  if (isRaised && before?.address === location.href && !before.layers.has(element) && isSamePage(before)) {
    const { width, height } = element.getBoundingClientRect();
    if (width * height < 0.6 * innerWidth * innerHeight) opened.add(element);
  }
  layer.isPopup ||= opened.has(element);
}

const isSamePage = ({ controls }) => controls.filter(({ element }) => element.isConnected).length > controls.length / 2;

function hasLayer(place, test) {
  for (let layer = place.layer; layer; layer = layer.outer) if (test(layer)) return true;
  return false;
}

/** "front", "behind" or "" for the first token of each line. `screen` is a box that was seen to cover the view. */
function zonesOf(tokens, screen) {
  const isBehind = behindModal(tokens, screen);
  return tokens.map((token) =>
    isBehind(token) ? "behind" : hasLayer(token.place, (layer) => layer.isPopup) ? "front" : "",
  );
}

/** Markup only suggests a modal. What is behind it is told by where a click would land. */
function behindModal(tokens, screen) {
  const native = [...document.querySelectorAll("dialog:modal")].at(-1);
  const veil = native ?? screen ?? [...document.querySelectorAll('[aria-modal="true"]')].findLast(isShown);
  if (!veil) return () => false;
  const holderOf = (token) => token.element ?? (token.node.nodeType === 1 ? token.node : parentOf(token.node));
  const outside = new Set(tokens.filter((token) => !isInside(holderOf(token), veil)));
  const clear = new Set(); // layers with a line that nothing covers
  let coversAny = Boolean(native || screen);
  for (const token of outside) {
    const { layer, isFixed } = token.place;
    const holder = holderOf(token);
    const { left, top, width, height } = boxOfToken(token);
    const hit = elementAt(left + width / 2, top + height / 2);
    if (!hit) continue;
    const isClear =
      hit === holder || (token.element && isInside(hit, holder)) || (isFixed && holder.closest(LIVE_REGION));
    if (isClear && (!layer || isInside(veil, layer.element))) return () => false;
    if (isClear) clear.add(layer);
    else coversAny = true;
  }
  const isBehind = (token) => coversAny && outside.has(token) && !hasLayer(token.place, (layer) => clear.has(layer));
  return tokens.every(isBehind) ? () => false : isBehind; // a bare veil leaves nothing else to read
}
