// Reading and preparing fields. Keys and clicks come from Python as real input.

const PICKED_FORMATS = {
  __proto__: null,
  ...{ date: "YYYY-MM-DD", time: "HH:MM", "datetime-local": "YYYY-MM-DDTHH:MM", month: "YYYY-MM", week: "YYYY-Www" },
  ...{ color: "#rrggbb", range: "a number within its range and step" },
};

/** A combobox or search widget often wraps the input that takes the keys. */
function innerField(element) {
  if (element.matches("input,textarea,select") || element.isContentEditable) return element;
  const inner = (rootOf(element) ?? element).querySelectorAll(
    'input:not([type="hidden"]),textarea,[contenteditable="true"]',
  );
  return inner.length === 1 && records.get(element)?.role !== "clickable" ? inner[0] : element;
}

function kindOf(element) {
  if (element.localName === "select") return "select";
  if (element.localName === "textarea" || element.isContentEditable) return "lines";
  if (element.localName !== "input") return element.hasAttribute("aria-valuenow") ? "stepper" : "other";
  if (element.type in PICKED_FORMATS) return "picked";
  return element.type === "file" ? "file" : element.type in INPUT_ROLES && element.type !== "search" ? "other" : "line";
}

function field(ref) {
  const element = fieldOf(ref);
  const kind = kindOf(element);
  return {
    kind,
    value: kind === "stepper" ? attribute(element, "aria-valuenow") : kind === "other" ? "" : valueOf(element),
    readonly: Boolean(element.readOnly) || attribute(element, "aria-readonly") === "true",
    password: element.type === "password",
    focused: document.hasFocus() && focusedElement() === element,
    maxLength: element.maxLength ?? -1,
  };
}

/** A page may redraw a field as it is used. The copy that has the focus inherits the ref. */
function follow(ref) {
  const heir = focusedElement();
  if (elementsByRef.get(ref)?.deref()?.isConnected || !heir || refs.has(heir) || !/^line/.test(kindOf(heir))) return;
  refs.set(heir, ref);
  elementsByRef.set(ref, new WeakRef(heir));
}

function focus(ref) {
  fieldOf(ref).focus();
}

/** Selects the field's text, so that the next key replaces it. */
function selectText(ref) {
  const element = fieldOf(ref);
  if (!isInside(focusedElement(), element)) element.focus();
  if (!isInside(focusedElement(), element)) throw new Refusal(`element ${ref} does not take the keyboard focus`);
  if (element.select) element.select();
  else getSelection().selectAllChildren(element);
}

/** Focus and insertion in one step, so that no other frame can take the focus and receive the text. */
function insertText(ref, text, box) {
  if (box) codeBoxes(ref)[box]?.select();
  else selectText(ref);
  document.execCommand("insertText", false, text);
}

/** The one-character boxes of a code, from this one on. */
function codeBoxes(ref) {
  const element = elementOf(ref);
  const boxes = [...(element.form ?? element.getRootNode()).querySelectorAll('input[maxlength="1"]')];
  return boxes.slice(boxes.indexOf(element));
}

const spreadValue = (ref) =>
  codeBoxes(ref)
    .map((box) => box.value)
    .join("");
const fieldOf = (ref) => innerField(usable(ref));
const takesSeveral = (ref) => fieldOf(ref).multiple;

function announce(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** For inputs whose picker is drawn by the browser, outside the page. */
function pick(ref, text) {
  const element = fieldOf(ref);
  const wanted = element.type === "datetime-local" ? text.trim().replace(" ", "T") : text.trim();
  const trial = element.cloneNode();
  trial.value = wanted;
  const fits =
    element.type === "range"
      ? wanted && Number(trial.value) === Number(wanted)
      : trial.value === wanted ||
        trial.value === wanted.toLowerCase() ||
        (trial.value && wanted.startsWith(trial.value));
  if (!fits) throw new Refusal(`element ${ref} takes ${PICKED_FORMATS[element.type]}`);
  element.focus();
  // React ignores a value that is set through the element's own property.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(element, wanted);
  announce(element);
  return trial.value;
}

function options(ref) {
  const element = fieldOf(ref);
  const list = [...element.options].map((option) => [
    optionText(option),
    option.value,
    option.matches(":disabled") || option.hidden,
  ]);
  return { multiple: element.multiple, options: list };
}

function choose(ref, indexes) {
  const element = fieldOf(ref);
  element.focus();
  if (element.multiple) [...element.options].forEach((option, index) => (option.selected = indexes.includes(index)));
  else element.selectedIndex = indexes[0];
  const chosen = valueOf(element);
  announce(element);
  return chosen;
}

const has = (ref) => elementsByRef.has(ref);

offer({ has, field, follow, focus, selectText, insertText, spreadValue, takesSeveral, pick, options, choose });
