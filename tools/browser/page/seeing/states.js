// The states of a control: those that it declares, and those that a scripted item only draws.

const STATES = ["expanded", "selected", "pressed", "current", "invalid"];
const ITEM_ROLE = /^(option|menuitem|treeitem|tab|clickable|link|button)$/;
const STATE_CLASS = /(?:^|\s)(?!\S*icon)(?:is-|\S+--|\S+-(?=checked|selected))?(checked|selected|active)(?=$|\s)/i;
const TICK_ICON = /(^|[\s_#/-])(check|checkmark|tick)($|[\s_.-])/i;

function declaredStates(element) {
  const states = STATES.filter((state) => !/^(false)?$/.test(attribute(element, "aria-" + state)));
  if (element.localName === "summary") states.push(element.parentElement?.open ? "expanded" : "collapsed");
  else if (attribute(element, "aria-expanded") === "false") states.push("collapsed");
  return states;
}

function statesOf({ element, markup, isOnHover }) {
  const states = markup.states.slice();
  if (element.indeterminate || markup.ariaChecked === "mixed") states.push("mixed");
  if (isOnHover) states.push("on hover");
  return states;
}

/** "checked", "selected", "active" or nothing. It counts only as a difference from the like items beside it. */
function drawnState({ element, role, isAtomic }) {
  if (!isAtomic || !ITEM_ROLE.test(role) || element.hasAttribute("aria-checked")) return "";
  const parent = element.parentElement;
  const item = parent?.localName === "li" && parent.childElementCount === 1 ? parent : element;
  const other = item.nextElementSibling ?? item.previousElementSibling;
  if (!other) return "";
  const word = STATE_CLASS.exec(`${attribute(element, "class")} ${attribute(item, "class")}`)?.[1].toLowerCase();
  const isPicked = word === "checked" || (role !== "button" && hasTick(element, item));
  return isPicked ? "checked" : (word ?? "");
}

/** A tick is drawn in this item, where the others keep a place for one or have no icon at all. */
function hasTick(element, item) {
  const tickIn = (one) =>
    [...one.querySelectorAll("svg,i,use,img")].find((icon) =>
      TICK_ICON.test(["class", "href", "src", "data-icon"].map((name) => attribute(icon, name)).join(" ")),
    );
  const tick = element.firstElementChild && tickIn(element);
  if (!tick || !isShown(tick) || !element.textContent.trim()) return false;
  if (element.matches('[role="option"]')) return true;
  const others = [...item.parentElement.children].filter((one) => one !== item && one.localName === item.localName);
  const lacksTick = (one) => (tickIn(one) ? !isShown(tickIn(one)) : !one.querySelector("svg,i,img"));
  return others.some((one) => isShown(one) && lacksTick(one) && (tickIn(one) || !element.matches("a[href]")));
}
