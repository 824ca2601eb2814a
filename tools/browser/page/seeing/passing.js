// Text that is shown for a moment, such as a toast. It may be gone by the time that the page is read.

const GLANCE_MS = 120;
const MOST_GLANCED = 40;
const MOST_GLIMPSES = 20;
const NO_MESSAGE = 'table,[role="grid"],[role="listbox"],[role="menu"],[role="tooltip"],[contenteditable],select';

const glimpses = []; // [number, text], the latest last
const stirred = new Set(); // elements that have changed since the last glance
let glimpseCount = 0;

const glancer = new MutationObserver((mutations) => {
  const isIdle = !stirred.size;
  for (const { type, target, addedNodes } of mutations) {
    for (const node of type === "childList" ? addedNodes : [target])
      if (stirred.size < MOST_GLANCED) stirred.add(node.nodeType === 1 ? node : node.parentElement);
    if (stirred.size >= MOST_GLANCED) break;
  }
  if (isIdle && stirred.size) setTimeout(glance, GLANCE_MS);
});

/** Starts with the first reading of a root: what a page shows while it loads is no message. */
function watchPassing(root) {
  const attributeFilter = ["class", "style", "hidden", "open"];
  glancer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter });
}

function glance() {
  const elements = [...stirred];
  stirred.clear();
  for (const element of elements) {
    const text = element?.isConnected ? messageIn(element) : "";
    if (!text) continue;
    const known = glimpses.findIndex(([, other]) => other === text);
    if (known >= 0 || glimpses.length === MOST_GLIMPSES) glimpses.splice(Math.max(known, 0), 1);
    glimpses.push([++glimpseCount, text]);
  }
}

/** A few words that can be seen, and that are no item of a list, menu or editor. */
function messageIn(element) {
  if (element.textContent.length > 4 * SHORT_TEXT || !/\p{L}{2}/u.test(element.textContent)) return "";
  if (!element.checkVisibility({ visibilityProperty: true }) || !element.innerText) return "";
  if (!element.closest(LIVE_REGION) && !element.querySelector(LIVE_REGION)) {
    const isItem = [element.previousElementSibling, element.nextElementSibling].some(
      (other) => other && isAlike(other, element),
    );
    if (element.closest(NO_MESSAGE) || element.querySelector(`${NO_MESSAGE},input,a ~ a`)) return "";
    if (isItem && !ancestor(element, (node) => getComputedStyle(node).position === "fixed")) return "";
  }
  // A toast that slides in may still be off the screen, but text for screen readers has no size.
  const isTiny = (node) => node.offsetWidth <= 1 && getComputedStyle(node).overflowY !== "visible";
  const text = ancestor(element, isTiny) ? "" : squeeze(element.innerText);
  return text.length <= SHORT_TEXT && !WAIT_WORDS.test(text) ? text : "";
}
