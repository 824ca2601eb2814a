// The page as lines and control records. Nothing is cut here: Python first removes secrets.

let records = new WeakMap(); // element -> its record in the last snapshot
let lastRef = 0;

/** Equal stamps mean that a snapshot is still true. Scripts set values without any mutation. */
function stamp() {
  let hash = 0;
  for (const { element, isField } of walked?.controls ?? []) {
    if (!isField) continue;
    const value = String(element.value);
    hash = (hash * 31 + (element.checked ? 1 : 2)) | 0;
    for (let index = 0; index < value.length; index++) hash = (hash * 31 + value.charCodeAt(index)) | 0;
  }
  return [
    performance.timeOrigin,
    watch.changes,
    hash,
    scrollX,
    scrollY,
    innerWidth,
    innerHeight,
    location.href.length,
  ].join();
}

/** `held` names the reading that Python has. Without one the whole page is read. */
function snapshot(refsSoFar, held, isAbridged) {
  const { tokens, controls, alerts } = walk(!held, isAbridged);
  lastRef = Math.max(lastRef, refsSoFar);
  records = new WeakMap();
  controls.sort((one, other) => one.at - other.at);
  const cover = { modal: document.querySelector("dialog:modal"), screen: null };
  const described = controls.map((control) => describe(control, cover));
  if (cover.screen)
    for (const control of controls) if (control.isOutOfView && !control.place.isFixed) control.record.covered = true;
  if (elementsByRef.size > described.length && !walked.abridged)
    for (const [ref, element] of elementsByRef) if (!element.deref()?.isConnected) elementsByRef.delete(ref);
  const complaints = controls.map(complaintOf).filter(Boolean);
  return {
    ...differences(linesOf(tokens, cover.screen), described, held),
    glimpses,
    alerts: [...alerts, ...complaints],
    title: document.title,
    cut: isCut(),
    unexplained: unexplainedHosts().length,
    lastRef,
    recalled: walked.recalled,
    stamp: stamp(),
  };
}

function refOf(element) {
  if (!refs.has(element)) refs.set(element, ++lastRef);
  const ref = refs.get(element);
  if (!elementsByRef.has(ref)) elementsByRef.set(ref, new WeakRef(element));
  return ref;
}

const formNumbers = new WeakMap();
const formOf = (element) => (element.form === undefined ? element.closest("form") : element.form);

function describe(control, cover) {
  const { element, role, place } = control;
  const { name, caption, untyped } = keptNamesOf(control);
  const record = { ref: refOf(element), role, name };
  if (caption) record.caption = caption;
  if (untyped !== undefined) record.untyped = untyped;
  if (control.context) record.context = control.context;
  if (place.landmark) record.landmark = place.landmark;
  const { facts } = (control.markup ??= markupOf(control));
  for (const key in facts) record[key] = facts[key];
  const states = statesOf(control);
  const drawn = drawnState(control);
  if (drawn === "checked") record.checked = true;
  else if (drawn && !states.includes("selected") && !states.includes("current")) states.push(drawn);
  if (states.length) record.states = states;
  if (role !== "link") describeField(control, record);
  if (isCovered(control, cover)) record.covered = true;
  records.set(element, record);
  return (control.record = record);
}

/** What only attributes say, its own and its ancestors'. A recalled control keeps it. */
function markupOf({ element, role, isField }) {
  const tag = element.localName;
  const facts = {};
  if ((tag === "a" || tag === "area") && element.href) facts.href = addressOf(element);
  if (isDisabled(element)) facts.disabled = true;
  if (role !== "link") {
    if (isField || tag === "button") facts.field = attribute(element, "name") || attribute(element, "id");
    if (tag === "input") facts.input_type = element.type;
    if (element.required || attribute(element, "aria-required") === "true") facts.required = true;
    if (element.readOnly || attribute(element, "aria-readonly") === "true") facts.readonly = true;
  }
  return {
    tag,
    facts,
    states: declaredStates(element),
    ariaChecked: getAttribute.call(element, "aria-checked"),
    hasAriaValue: element.hasAttribute("aria-valuenow"),
    isInert: Boolean(element.closest("[inert]")),
  };
}

function addressOf(link) {
  const href = link.href;
  if (typeof href === "string") return href;
  return URL.canParse(href.baseVal, document.baseURI) ? new URL(href.baseVal, document.baseURI).href : null; // in SVG
}

function describeField(control, record) {
  const { element, role } = control;
  const { tag, ariaChecked, hasAriaValue } = control.markup;
  const form = formOf(element);
  if (form) {
    if (!formNumbers.has(form)) formNumbers.set(form, record.ref);
    record.form = formNumbers.get(form);
    if (isSubmitter(element)) record.submits = true;
  }
  if (record.input_type === "checkbox" || record.input_type === "radio") record.checked = element.checked;
  else if (ariaChecked !== null) record.checked = ariaChecked === "true";
  else if (control.isField && role !== "button") record.value = valueOf(element);
  else if (hasAriaValue) record.value = attribute(element, "aria-valuetext") || attribute(element, "aria-valuenow");
  else if (role === "combobox") record.value = visibleCharacters(closedText(control));
  else if (role === "scrollarea")
    record.value = `${Math.round((100 * element.scrollTop) / (element.scrollHeight - element.clientHeight))}%`;
  if (control.isField && element.isContentEditable) record.marked = editableText(element, true);
  if (tag === "select") record.options = [...element.options].filter((option) => !option.hidden).map(optionText);
  else if (element.list) record.options = [...element.list.options].map((option) => option.value);
  const add = (state) => (record.states = [...(record.states ?? []), state]);
  if (role === "slider")
    add(
      `${element.min || attribute(element, "aria-valuemin") || 0}..${element.max || attribute(element, "aria-valuemax") || 100}`,
    );
  if (tag === "input" && element.ariaValueText && element.ariaValueText !== element.value)
    add(`(${element.ariaValueText})`);
  if (tag === "text" && element.ownerSVGElement) add(shapeName(element));
  if (tag === "canvas" || tag === "svg" || role === "draggable") {
    const box = element.getBoundingClientRect();
    add(`at ${Math.round(box.left)},${Math.round(box.top)} size ${Math.round(box.width)}x${Math.round(box.height)}`);
  }
}

const optionText = (option) => squeeze(option.label || option.text);
const isSubmitter = (element) => element.matches("button,input") && /^(submit|image)$/.test(element.type);

function valueOf(element) {
  if (secretBoxes.has(element) && element.value) return secretBoxes.get(element);
  if (element.localName === "select") return [...element.selectedOptions].map(optionText).join(", ");
  if (element.type === "file") return [...element.files].map((file) => file.name).join(", ");
  if (isDrawnEditor(element)) return drawnLines(faces.get(element)).lines.join("\n");
  return element.matches("input,textarea") ? element.value : editableText(element, false);
}

function isCovered(control, cover) {
  const { place } = control;
  const element = faces.get(control.element) ?? control.element;
  control.isOutOfView = false;
  control.box = null;
  const isInert = element === control.element ? control.markup.isInert : element.closest("[inert]");
  if (isInert || (cover.modal && !isInside(element, cover.modal))) return true;
  if (control.isOnHover) return false;
  const box = walked.boxes.get(element) ?? element.getBoundingClientRect();
  const middle = (box.top + box.bottom) / 2;
  control.box = box;
  control.isOutOfView = middle < place.view.top || middle >= place.view.bottom;
  if (control.isOutOfView || element.type === "file" || control.role === "scrollarea") return false;
  const { blocker } = reach(element);
  if (!blocker || isInside(element, blocker) || isScrolledAside(element, box)) return false;
  const bar = ancestor(blocker, (node) => /fixed|sticky/.test(getComputedStyle(node).position));
  if (!bar || place.isFixed) return true;
  const { width, height } = bar.getBoundingClientRect();
  if (width > 0.9 * innerWidth && height > 0.9 * innerHeight) cover.screen = bar;
  // A fixed bar is no obstacle when the page can be scrolled from under it.
  const page = document.scrollingElement;
  const room = middle > innerHeight / 2 ? page.scrollHeight - innerHeight - page.scrollTop : page.scrollTop;
  return height > innerHeight / 2 || room < height;
}

function isScrolledAside(element, box) {
  const middle = (box.left + box.right) / 2;
  return ancestor(parentOf(element), (area) => {
    if (area.scrollWidth <= area.clientWidth + 4 || getComputedStyle(area).overflowX === "visible") return false;
    const { left, right } = area.getBoundingClientRect();
    return middle < left || middle > right;
  });
}

function complaintOf({ element, record, isField }) {
  if (rejected.has(element) && !element.validity.valid) return `${record.name}: ${element.validationMessage}`;
  if (!isField || !record.states?.includes("invalid")) return "";
  const messages = [...referenced(element, "aria-errormessage"), ...referenced(element, "aria-describedby")].filter(
    isShown,
  );
  const texts = messages.map((message) => squeeze(message.innerText));
  const errors = texts.filter((text) => walked.alerts.includes(text)); // the others are help
  for (const error of errors) walked.alerts.splice(walked.alerts.indexOf(error), 1);
  return `${record.name}: ${(errors.length ? errors : texts).join(" ") || "invalid"}`;
}

// A closed root that was declared in HTML never passes attachShadow(). Python asks the browser about these elements.
const inspected = new WeakSet();
function unexplainedHosts() {
  return walked.unexplained.filter((element) => !inspected.has(element) && element.offsetHeight > 0).slice(0, 40);
}

function takeUnexplainedHosts() {
  const hosts = unexplainedHosts();
  for (const element of walked.unexplained) inspected.add(element);
  return hosts;
}

offer({ stamp, snapshot });
