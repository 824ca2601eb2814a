// What a click or a key would act on. Python judges the risk from these facts.

const FIELDS = 'input,select,textarea,[contenteditable="true"],[contenteditable=""]';
const METHOD_ATTRIBUTES = ["data-method", "data-turbo-method"];
const REQUEST_ATTRIBUTES = ["post", "put", "patch", "delete"];

function factsAt(x, y) {
  return factsOf(elementAt(x, y), "click");
}

function factsOfFocus(gesture) {
  return factsOf(focusedElement(), gesture);
}

function factsOfAccessKey(key) {
  return factsOf(document.querySelector(`[accesskey="${CSS.escape(key)}" i]`), "click");
}

function factsOfRef(ref, gesture) {
  return factsOf(gesture === "click" ? elementOf(ref) : innerField(elementOf(ref)), gesture);
}

/** `gesture` is click, enter, space, or change. */
function factsOf(hit, gesture) {
  if (!hit) return null;
  let element =
    ancestor(
      hit,
      (node) => (records.has(node) && records.get(node).role !== "scrollarea") || node.matches("a[href],button,label"),
    ) ?? hit;
  if (element.localName === "label" && element.control) element = element.control;
  const record = records.get(element);
  if (!record && element.matches("body,html")) return null;
  const form = formOf(element);
  const entersForm =
    gesture === "enter" && element.matches("input,select") && !/^(button|submit|reset|image|file)$/.test(element.type);
  const isPressed = gesture !== "change" && !entersForm && !(element.matches(FIELDS) && record?.role !== "button");
  const fields = fieldsOf(form ?? surroundings(element));
  const buttons = [
    ...(form ?? surroundings(element)).querySelectorAll(
      'button,input[type="submit"],input[type="image"],[role="button"]',
    ),
  ];
  const submitter = isPressed
    ? element
    : form
      ? formElements(form).find(isSubmitter)
      : buttons.find((button) => element.compareDocumentPosition(button) & 4);
  const code = [element.onclick, element.onchange].map(sourceOf).join(" ");
  const submitsByScript = (isPressed || gesture !== "enter") && /\.(request)?submit\(/i.test(code);
  const dialog = ancestor(element, (node) =>
    node.matches('dialog,[role="dialog"],[role="alertdialog"],[aria-modal="true"],.modal'),
  );
  const nameFor = (one) => (one ? (records.get(one)?.name ?? squeeze(one.innerText || one.value || "")) : "");
  return {
    role: record?.role ?? "text",
    name: record || element.textContent.length < 80 ? nameFor(element) : "",
    ref: record?.ref ?? null,
    href: element.matches("a[href],area[href]") ? addressOf(element) : null,
    scripted: element.localName === "a" && isScripted(element),
    pressed: isPressed,
    discloses:
      element.localName === "summary" ||
      element.matches('[aria-expanded],[aria-haspopup]:not([aria-haspopup="false"])'),
    multiline: /lines|editor/.test(kindOf(element)),
    button: nameFor(submitter),
    hints: ["id", "name", "value", "class", "data-action"]
      .map((name) => attribute(submitter ?? element, name))
      .join(" "),
    code: attribute(submitter ?? element, "onclick"),
    asks: ["data-confirm", "data-turbo-confirm", "hx-confirm"].some((name) => element.hasAttribute(name)),
    submits: Boolean(form) && (entersForm || submitsByScript || (isPressed && isSubmitter(element))),
    method: methodOf(element, form, submitter),
    action: form
      ? new URL(attribute(submitter ?? form, "formaction") || attribute(form, "action"), document.baseURI).href
      : "",
    searches: Boolean(ancestor(element, (node) => node.matches('search,[role="search"]'))),
    dialog: dialog ? squeeze(dialog.innerText) : "",
    fields: [
      ...fields.map(entryOf),
      ...(submitter?.name && isSubmitter(submitter) ? [["", submitter.name, submitter.value, "submit"]] : []),
    ],
    own_field: fields.indexOf(element),
  };
}

/** A link that leads nowhere by itself. A router's links have handlers too, but are ordinary. */
function isScripted(link) {
  const href = attribute(link, "href");
  const isLooseAnchor =
    /^#[^/!]/.test(href) && !document.getElementById(href.slice(1)) && handlersOf(link, ["click"]).length > 0;
  return (
    /^(#?!?$|javascript:)/.test(href) ||
    isLooseAnchor ||
    /confirm\(|fetch\(|return false/.test(attribute(link, "onclick"))
  );
}

function methodOf(element, form, submitter) {
  const stated = METHOD_ATTRIBUTES.map((name) => attribute(element, name)).find(Boolean);
  const byScript = (node) =>
    REQUEST_ATTRIBUTES.find((verb) => node.hasAttribute("hx-" + verb) || node.hasAttribute("data-hx-" + verb));
  if (stated || byScript(element)) return "script " + (stated || byScript(element)).toLowerCase();
  if (!form) return "";
  return (
    attribute(submitter ?? form, "formmethod") ||
    byScript(form) ||
    attribute(form, "method") ||
    (attribute(form, "action") ? "get" : "")
  ).toLowerCase();
}

const formElements = (form) => [
  ...Object.getOwnPropertyDescriptor(HTMLFormElement.prototype, "elements").get.call(form),
];

/** Without a form, the fields that belong to a button are those in the nearest box that has any. */
function surroundings(element) {
  const isBoundary = (node) => node.matches('tr,li,article,dialog,[role="dialog"],[role="row"],body');
  const holdsMore = (node) =>
    element.matches(FIELDS) ? node.querySelector('button,[role="button"]') : node.querySelector(FIELDS);
  return ancestor(parentOf(element) ?? element, (node) => isBoundary(node) || holdsMore(node)) ?? element;
}

const isBox = (element) => /^(checkbox|radio)$/.test(element.type ?? "");

function fieldsOf(container) {
  const inside = [...container.querySelectorAll(FIELDS)];
  const all =
    container.localName === "form"
      ? [...new Set([...formElements(container), ...inside])]
      : inside.filter((one) => !one.form);
  const isSent = (one) =>
    !one.disabled && !/^(submit|button|reset|image)$/.test(one.type ?? "") && (one.checked || !isBox(one));
  return all.filter((one) => one.matches(FIELDS) && isSent(one));
}

/** [label, name, value, type] */
function entryOf(element) {
  const detail = element.value === "on" ? records.get(element)?.context : element.value;
  const value = isBox(element) ? `checked${detail ? ` (${detail})` : ""}` : valueOf(element);
  return [
    records.get(element)?.name ?? "",
    attribute(element, "name") || attribute(element, "id"),
    value,
    element.type ?? "textarea",
  ];
}

offer({ factsAt, factsOfFocus, factsOfAccessKey, factsOfRef });
