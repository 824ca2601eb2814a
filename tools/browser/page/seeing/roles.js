// Which elements are controls. Markup is certain; listeners and cursors are hints.

const WIDGET_ROLES = new Set(
  (
    "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem " +
    "combobox textbox searchbox slider spinbutton"
  ).split(" "),
);
const INPUT_ROLES = {
  __proto__: null,
  ...{ button: "button", submit: "button", reset: "button", image: "button", checkbox: "checkbox", radio: "radio" },
  ...{ range: "slider", file: "file", search: "searchbox" },
};
const DRAG_CURSOR = /^(move|grab|all-scroll|.*-resize)$/;
const DRAG_CLASS = /(^|[\s_-])(draggable|sortable-(handle|item)|(drag|slider)-handle)($|\s)/;
const SELECTOR_IN_CODE = /\.(?:closest|matches)\(\s*(["'`])(.+?)\1\s*\)|arget\.classList\.contains\(\s*["'`]([\w-]+)/g;

let delegated = new Set(); // elements that a listener higher up picks out by selector

function markupRole(element, tag) {
  const stated = attribute(element, "role").split(" ")[0];
  if (tag === "input") return WIDGET_ROLES.has(stated) ? stated : (INPUT_ROLES[element.type] ?? "textbox");
  if (tag === "select") return element.multiple ? "listbox" : "combobox";
  if (WIDGET_ROLES.has(stated)) return stated;
  if (tag === "a") return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : "";
  if (tag === "button" || tag === "summary") return "button";
  if (tag === "textarea") return "textbox";
  const mayEdit = element.hasAttribute("contenteditable") || tag === "body" || element.editContext;
  return mayEdit && isEditor(element) ? "textbox" : "";
}

function handlersOf(element, types) {
  const added =
    listeners
      .get(element)
      ?.filter((one) => types.includes(one.type))
      .map((one) => one.handler) ?? [];
  for (const type of types) if (element["on" + type]) added.push(element["on" + type]);
  return added;
}

/** React listens at its root, and keeps each element's handlers in a property. */
function reactProps(element) {
  const keys = Object.keys(element);
  if (keys.some((key) => key.startsWith("_reactListening"))) return { isRoot: true }; // also a portal's container
  const key = keys.find((key) => key.startsWith("__reactProps$"));
  return key ? element[key] : null;
}

function hintedRole(element, tag, cursor, outerCursor) {
  if (tag === "body" || tag === "html" || tag === "form" || (tag === "label" && element.control)) return "";
  const props = reactProps(element);
  if (props?.isRoot) return "";
  const ownCursor = cursor === outerCursor ? "" : cursor;
  if (attribute(element, "draggable") === "true" || (ownCursor && DRAG_CURSOR.test(ownCursor))) return "draggable";
  if (element.hasAttribute("class") && DRAG_CLASS.test(attribute(element, "class"))) return "draggable";
  const mayListen = listeners.has(element) || element.hasAttributes() || props;
  if (mayListen && (element.ondrop || props?.onDrop || handlersOf(element, ["drop"]).length)) return "dropzone";
  if (ownCursor === "pointer" || element.onclick || delegated.has(element)) return "clickable";
  if (attribute(element, "tabindex") === "-1" && takesTurns(element)) return "clickable";
  if (!mayListen)
    return element.onmousedown || element.ondblclick ? "clickable" : hoverTriggers.has(element) ? "hoverable" : "";
  if (handlersOf(element, PRESS_EVENTS).length || props?.onMouseDown || props?.onDoubleClick) return "clickable";
  if (/(^|[\s_-])(droppable|drop-?zone)/.test(attribute(element, "class"))) return "dropzone";
  const hovers = hoverTriggers.has(element) || props?.onMouseEnter || handlersOf(element, HOVER_EVENTS).length;
  return hovers ? "hoverable" : "";
}

/** A roving tabindex: one item of a list is its tab stop, and those like it are reached by arrow keys or a click. */
function takesTurns(element) {
  const list = parentOf(element)?.closest?.("ul,ol");
  if (!list) return false;
  if (!walked.tabStops.has(list)) walked.tabStops.set(list, list.querySelector('[tabindex="0"]'));
  const stop = walked.tabStops.get(list);
  return Boolean(stop) && isAlike(element, stop);
}

/** Notes the elements that the container's listeners act for. True when it only listens on their behalf. */
function noteDelegates(container) {
  const handlers = handlersOf(container, PRESS_EVENTS);
  if (!handlers.length) return false;
  if (container.nodeType === 1 && /sortable/i.test(attribute(container, "class")) && container.children.length > 1) {
    for (const item of container.children) delegated.add(item);
    return true;
  }
  const code = handlers.map(sourceOf).join("\n");
  const byJQuery = PRESS_EVENTS.flatMap((type) => window.jQuery?._data?.(container, "events")?.[type] ?? []);
  const selectors = [
    ...byJQuery.map((binding) => binding.selector).filter(Boolean),
    ...[...code.matchAll(SELECTOR_IN_CODE)]
      .filter((match) => !/![\w.$]*$/.test(code.slice(Math.max(0, match.index - 30), match.index))) // "clicked outside"
      .map((match) => match[2] ?? "." + match[3]),
  ];
  let items = selectors.flatMap((selector) => [...select(container, selector)]);
  const readsTarget = /\.(target|srcElement)\b(?!\s*[!=]==?\s*(this|\w+\.currentTarget))/.test(code);
  if (!items.length && container.nodeType === 1 && container !== document.body) {
    // A bound function hides its code. On a list, it is there for the items.
    const isOpaque = code.includes("[native code]") && getComputedStyle(container).cursor !== "pointer";
    if (readsTarget || (isOpaque && isListLike(container))) items = alikeItems(container);
  }
  for (const item of items) delegated.add(item);
  return items.length > 0;
}

function alikeItems(container) {
  const cells = container.querySelectorAll("li,td");
  if (cells.length) return [...cells].filter((cell) => cell.textContent.trim());
  if (hasOwnText(container)) return []; // an icon and its caption are one thing
  const children = [...container.children];
  if (children.length === 1 && children[0].children.length) return alikeItems(children[0]);
  return children.every((child) => child.localName === children[0].localName) ? children : [];
}

const hasOwnText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
const isAlike = (one, other) => one.localName === other.localName && one.classList[0] === other.classList[0];

function isListLike(element) {
  const children = [...element.children];
  if (element.matches("ul,ol,table,tbody")) return element.querySelectorAll("li,tr").length > 1;
  const isItem = (child) => isAlike(child, children[0]) && !getComputedStyle(child).display.startsWith("inline");
  return children.length > 2 && children.every((child) => isItem(child) && child.textContent.trim());
}
