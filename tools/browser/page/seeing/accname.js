// The accessible name. Steps are those of https://w3c.github.io/accname/#computation-steps, and the rules for HTML
// elements those of https://w3c.github.io/html-aam/#accname-computation.

const NAMED_BY_CONTENT =
  /^(button|link|checkbox|radio|switch|tab|menuitem(checkbox|radio)?|option|treeitem|gridcell|(column|row)header)$/;
// Browsers leave these out of the name of an item that holds them.
const NESTED_WIDGET = /^(menu|menubar|tree|treegrid|grid|dialog|alertdialog|tablist|toolbar)$/;
const CAPTIONS = { __proto__: null, fieldset: "legend", table: "caption", figure: "figcaption", svg: "title" };

let labels = new Map(); // control -> its <label>s. `element.labels` would search the whole page each time.

function collectLabels(root) {
  for (const label of root.querySelectorAll("label")) {
    const control = label.control;
    if (control) labels.set(control, [...(labels.get(control) ?? []), label]);
  }
}

/**
 * The name, and the same without what is typed in the fields that it takes in, as that may be part of a secret.
 * `isOnHover` names a hidden control as it will be named once it is shown.
 */
function accessibleName(element, role, isOnHover) {
  const typedIn = [];
  const nameWith = (readsTyped) => {
    const path = { root: element, role, isOnHover, typedIn, readsTyped, visited: new Set() };
    return squeeze(withoutIcons(alternativeOf(element, path)));
  };
  const name = nameWith(true);
  return [name, typedIn.length ? nameWith(false) : name];
}

function alternativeOf(element, path) {
  if (path.visited.has(element) || (UNREAD.has(element.localName) && !path.readsHidden)) return "";
  const isRoot = element === path.root;
  const style = isRoot ? null : getComputedStyle(element);
  // 2A, Hidden Not Referenced. Only visibility can be undone further in.
  if (style && !path.readsHidden) {
    if (style.display === "none" || attribute(element, "aria-hidden") === "true") return "";
    if (style.visibility !== "visible" && !path.isOnHover) return contentOf(element, path, false);
  }
  // 2B, LabelledBy.
  if (!path.isReferenced && element.hasAttribute("aria-labelledby")) {
    doubt();
    const text = referenced(element, "aria-labelledby")
      .map((source) => alternativeOf(source, { ...pathTo(source, path), isReferenced: true, visited: new Set() }))
      .join(" ");
    if (text.trim()) return ` ${text} `;
  }
  path.visited.add(element);
  // 2C, Embedded Control.
  const value = isRoot ? null : embeddedValue(element);
  if (value !== null || (!isRoot && ("labels" in element || element.localName.includes("-")))) doubt();
  if (value && isFieldElement(element) && element.localName !== "select") {
    path.typedIn.push(element);
    if (!path.readsTyped) return " ";
  }
  if (value?.trim()) return ` ${value} `;
  // 2D, AriaLabel, and 2E, Host Language Label.
  const label = (element.localName !== "slot" && attribute(element, "aria-label").trim()) || hostLabel(element, path);
  if (label.trim()) return ` ${label} `;
  // 2F, Name From Content, and 2H, Recursive Name From Content.
  const readsContent = (!isRoot || path.isReferenced || NAMED_BY_CONTENT.test(path.role)) && value === null;
  const content = readsContent && !element.matches("input,select,textarea") ? contentOf(element, path, true) : "";
  if (content.trim()) return content;
  // 2I, Tooltip. A placeholder comes after it (HTML-AAM 4.1.1).
  const isSilent = !isRoot && (/^(none|presentation)$/.test(attribute(element, "role")) || element.alt === "");
  const last = ["title", "placeholder", "aria-placeholder"]
    .map((name) => attribute(element, name).trim())
    .find(Boolean);
  return last && !(isSilent && element.localName !== "input") ? ` ${last} ` : content;
}

/** A hidden element that is referred to is read whole (2A). */
function pathTo(source, path) {
  const isRendered =
    source.checkVisibility({ visibilityProperty: true }) || getComputedStyle(source).display === "contents";
  return { ...path, readsHidden: path.readsHidden || !isRendered || Boolean(source.closest('[aria-hidden="true"]')) };
}

/** Null for what is not a control with a value. */
function embeddedValue(element) {
  if (!element.hasAttribute("role") && !element.matches("input,select,textarea")) return null;
  const role = attribute(element, "role") === "listbox" ? "listbox" : markupRole(element, element.localName);
  if (element.type === "password") return "";
  if (/^(slider|spinbutton)$/.test(role))
    return attribute(element, "aria-valuetext") || attribute(element, "aria-valuenow") || (element.value ?? "");
  if (!/^(textbox|searchbox|combobox|listbox)$/.test(role)) return null;
  if (element.localName === "select") return [...element.selectedOptions].map(optionText).join(" ");
  if (element.matches("input,textarea")) return element.value;
  const chosen = [...element.querySelectorAll('[role="option"][aria-selected="true"]')];
  return (chosen.length || role === "listbox" ? chosen : [element]).map((one) => one.innerText).join(" ");
}

function hostLabel(element, path) {
  const tag = element.localName;
  if (labels.has(element)) {
    const text = labels
      .get(element)
      .map((label) => alternativeOf(label, pathTo(label, path)))
      .join(" ");
    if (text.trim()) return text;
  }
  if (tag === "input") {
    // HTML-AAM 4.1.2 and 4.1.3.
    if (element.type === "image") return element.alt || attribute(element, "value");
    const unnamed = element.hasAttribute("value") ? "" : { submit: "Submit", reset: "Reset" }[element.type];
    return /^(button|submit|reset)$/.test(element.type) ? element.value || unnamed || "" : "";
  }
  if (tag === "img" || tag === "area") return /^(none|presentation)$/.test(element.role) ? "" : element.alt;
  const captionTag = element.ownerSVGElement ? "title" : CAPTIONS[tag];
  const caption = captionTag && [...element.children].find((child) => child.localName === captionTag);
  if (!caption) return attribute(element, "xlink:title");
  return captionTag === "title" ? caption.textContent : alternativeOf(caption, path);
}

/** 2F: generated text, then each rendered child, with a space around those that are not inline. */
function contentOf(element, path, isVisible) {
  const only = element.firstChild === element.lastChild && element.firstChild;
  const isPlain = only?.nodeType === 3 && !hasClosedSheet && !generating.has(element) && element.matches("a,button");
  if (isPlain && isVisible) return only.data; // most links and buttons
  const assigned = element.localName === "slot" ? (element.assignedNodes?.() ?? []) : [];
  const owned = element.hasAttribute("aria-owns") ? referenced(element, "aria-owns") : [];
  if (element.hasAttribute("aria-owns")) doubt();
  let text = generatedBy(element, "::before")?.spoken ?? "";
  for (const node of [...(assigned.length ? assigned : (rootOf(element) ?? element).childNodes), ...owned]) {
    if (node.nodeType === 3 && isVisible) text += node.data; // 2G, Text Node
    if (node.nodeType !== 1 || node.matches("script,style")) continue;
    const role = attribute(node, "role");
    if (NESTED_WIDGET.test(role) || (role === "group" && path.role === "treeitem")) continue;
    const isInline = /^(inline|contents|none)$/.test(getComputedStyle(node).display) && node.localName !== "br";
    text += isInline ? alternativeOf(node, path) : ` ${alternativeOf(node, path)} `;
  }
  return text + (generatedBy(element, "::after")?.spoken ?? "");
}
