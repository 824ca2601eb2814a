// Reading and preparing fields. Keys and clicks come from Python as real input.

const PICKED_FORMATS = {
  __proto__: null,
  ...{ date: "YYYY-MM-DD", time: "HH:MM", "datetime-local": "YYYY-MM-DDTHH:MM", month: "YYYY-MM", week: "YYYY-Www" },
  ...{ color: "#rrggbb", range: "a number within its range and step" },
};

/** A combobox or search widget often wraps the input that takes the keys. */
function innerField(element) {
  if (element.matches("input,textarea,select") || element.isContentEditable || element.editContext) return element;
  const marked = 'input:not([type="hidden"]),textarea,[contenteditable="true"],[role="textbox"]';
  const inner = [...(rootOf(element) ?? element).querySelectorAll(marked)].filter(
    (one) => isFieldElement(one) && attribute(one, "aria-hidden") !== "true",
  );
  return inner.length === 1 && records.get(element)?.role !== "clickable" ? inner[0] : element;
}

function kindOf(element) {
  if (element.localName === "select") return "select";
  if (element.isContentEditable && attribute(element, "role") === "spinbutton") return "line"; // a part of a date
  if (element.isContentEditable || isKeySink(element)) return "editor";
  if (element.localName === "textarea") return "lines";
  if (element.localName !== "input") return element.hasAttribute("aria-valuenow") ? "stepper" : "other";
  if (element.type in PICKED_FORMATS) return "picked";
  return element.type === "file" ? "file" : element.type in INPUT_ROLES && element.type !== "search" ? "other" : "line";
}

function field(ref) {
  const element = fieldOf(ref);
  const kind = kindOf(element);
  return {
    kind,
    value: heldBy(element),
    placeholder: attribute(element, "placeholder"),
    boxes: codeBoxes(element).map((box) => ({
      value: box.value,
      maxLength: box.maxLength,
      shownAs: secretBoxes.get(box) ?? "",
    })),
    readonly: Boolean(element.readOnly) || attribute(element, "aria-readonly") === "true",
    password: element.type === "password",
    hasLines: kind === "lines" || (kind === "editor" && attribute(element, "aria-multiline") !== "false"),
    focused: document.hasFocus() && focusedElement() === element,
    maxLength: element.maxLength ?? -1,
    limits: ["min", "max"].map((end) => parseFloat(attribute(element, "aria-value" + end))),
    caption: attribute(element, "aria-valuetext"),
    isDrawnByScript: element.type === "range" && faces.has(element),
  };
}

function heldBy(element) {
  const kind = kindOf(element);
  if (kind === "stepper") return attribute(element, "aria-valuenow");
  // Date fields wrap their parts in marks of writing direction.
  return kind === "other"
    ? ""
    : (secretBoxes.has(element) ? element.value : valueOf(element)).replace(/[\u200e\u2066-\u2069]/g, "");
}

function fieldValue(ref) {
  follow(ref);
  return heldBy(innerField(elementOf(ref)));
}

let lastPartRef = 0;

/** A ref for Python's use within an action. It is negative, so that it is no control's. */
function partRef(element) {
  elementsByRef.set(--lastPartRef, new WeakRef(element));
  return lastPartRef;
}

/** A page may redraw a field as it is used. The copy that has the focus inherits the ref. */
function follow(ref) {
  const heir = focusedElement();
  if (elementsByRef.get(ref)?.deref()?.isConnected || !heir || refs.has(heir)) return;
  if (!/^(line|editor)/.test(kindOf(heir))) return;
  if (ref > 0) refs.set(heir, ref);
  elementsByRef.set(ref, new WeakRef(heir));
}

function focus(ref) {
  fieldOf(ref).focus();
}

function focusedField(ref) {
  const element = fieldOf(ref);
  if (!isInside(focusedElement(), element)) element.focus();
  if (!isInside(focusedElement(), element)) throw new Refusal(`element ${ref} does not take the keyboard focus`);
  return element;
}

/** Selects the field's text, so that the next key replaces it. False when it has none. */
function selectText(ref) {
  const element = focusedField(ref);
  if (element.select) element.select();
  else getSelection().selectAllChildren(element);
  return Boolean(valueOf(element) || element.validity?.badInput);
}

/** Focus and insertion in one step, so that no other frame can take the focus and receive the text. */
function insertText(ref, text) {
  selectText(ref);
  document.execCommand("insertText", false, text);
}

const secretBoxes = new WeakMap(); // a box that holds a piece of a secret -> what is shown in its place

/** The same for a box of a code, whose script may want the key rather than the text. */
function keyInFrame(ref, text) {
  selectText(ref);
  for (const key of text) {
    const target = focusedElement();
    const code = key.toUpperCase().charCodeAt(0);
    const init = { key, keyCode: code, which: code, bubbles: true, cancelable: true, composed: true };
    if (target.dispatchEvent(new KeyboardEvent("keydown", init))) document.execCommand("insertText", false, key);
    target.dispatchEvent(new KeyboardEvent("keyup", init));
  }
}

const SMALL_BOX = { characters: 5, pixels: 72 };

function isSmallBox(input) {
  if (kindOf(input) !== "line" || !isShown(input)) return false;
  return (input.maxLength > 0 && input.maxLength <= SMALL_BOX.characters) || input.offsetWidth <= SMALL_BOX.pixels;
}

/** The small boxes that stand in a row from this one on, with no words between them. Empty when it stands alone. */
function codeBoxes(first) {
  if (first.localName !== "input" || !isSmallBox(first)) return [];
  const row = ancestor(first, (node) => [...node.querySelectorAll("input")].at(-1)?.compareDocumentPosition(first) & 2);
  const outer = row && (parentOf(row) ?? row);
  const inputs = [...(outer?.querySelectorAll("input") ?? [])].filter(isShown);
  const boxes = [first];
  for (const next of inputs.slice(inputs.indexOf(first) + 1)) {
    const between = new Range();
    between.setStartAfter(boxes.at(-1));
    between.setEndBefore(next);
    const isLevel = Math.abs(next.getBoundingClientRect().top - first.getBoundingClientRect().top) < first.offsetHeight;
    const isLabelled = /[\p{L}\p{N}]/u.test(between) && !(first.maxLength === 1 && next.maxLength === 1);
    if (!isSmallBox(next) || !isLevel || isLabelled || next.maxLength > 0 !== first.maxLength > 0) break;
    boxes.push(next);
  }
  return boxes.length > 1 ? boxes : [];
}

const nameCodeBoxes = (ref) => codeBoxes(fieldOf(ref)).map(partRef);

function showAs(ref, placeholder) {
  if (placeholder) secretBoxes.set(elementOf(ref), placeholder);
  else secretBoxes.delete(elementOf(ref));
}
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

offer({ has, field, fieldValue, follow, focus, selectText, insertText, keyInFrame, nameCodeBoxes, showAs });
offer({ takesSeveral, pick, options, choose });
