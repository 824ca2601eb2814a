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
    is_disabled: element.matches(':disabled,[aria-disabled="true"]'),
    arranges: arranges(element),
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
    is_about_cookies: Boolean(ancestor(element, isCookieBanner)),
    autofill: fields.map((one) => attribute(one, "autocomplete")).join(" "),
    meanings: Object.fromEntries(fields.filter((one) => one.type === "hidden" && one.value).flatMap(meaningOf)),
    fields: [
      ...fields.map(entryOf),
      ...(submitter?.name && isSubmitter(submitter) ? [["", submitter.name, submitter.value, "submit"]] : []),
    ],
    own_field: fields.indexOf(element),
  };
}

const markersOf = (node) => ["id", "class", "aria-label"].map((name) => attribute(node, name)).join(" ");

/** A column's header, or the button that takes a filter's chip away. */
function arranges(element) {
  if (ancestor(element, (node) => node.matches('thead th,th[scope="col"],[aria-sort],[role="columnheader"]'))) return true;
  const around = [element, element.parentElement, element.parentElement?.parentElement].filter(Boolean);
  const names = around.map(markersOf).join(" ");
  return /filter|facet/i.test(names) && /chip|pill|active|applied/i.test(names);
}

/** It speaks of cookies as a notice does, and not as a baker does. */
function isCookieBanner(node) {
  if (node.matches("html,body,main,tr,li") || node.childElementCount > 30) return false;
  const text = node.textContent;
  if (text.length > 4000 || !/cookie/i.test(text)) return false;
  if (/consent|gdpr|cookie.?(banner|bar|notice|law|pref|setting)|^\s*cookies?\s*$/i.test(markersOf(node))) return true;
  const isNotice =
    /\b(uses?|using|verwende\w+|nutz\w+|utili[sz]\w+|usa\w*|gebruik\w*|accept|allow|reject|essential|necessary)\b[^.]{0,40}cookies/i;
  const isApart = node.matches('dialog,[role$="dialog"]') || /fixed|sticky/.test(getComputedStyle(node).position);
  return isNotice.test(text) && (isApart || (text.length < 400 && !node.querySelector("h1,main,table")));
}

/** A scripted dropdown keeps its choices' ids in a hidden field beside them. Gives [[name, [label, choices]]] or []. */
function meaningOf(hidden) {
  for (const box of [hidden.parentElement, hidden.parentElement?.parentElement]) {
    if (!box || box.localName === "form" || box.querySelectorAll('input[type="hidden"]').length > 1) break;
    const choices = hidden.value.split(",", 30).map((id) => {
      const value = CSS.escape(id.trim());
      const choice = box.querySelector(`[data-value="${value}"],[data-id="${value}"],option[value="${value}"]`);
      const texts = choice ? document.createTreeWalker(choice, NodeFilter.SHOW_TEXT) : null;
      while (texts?.nextNode()) if (texts.currentNode.data.trim()) return squeeze(texts.currentNode.data);
      return "";
    });
    const label = box.querySelector("label,legend,strong")?.textContent ?? attribute(box, "aria-label");
    if (choices.every(Boolean)) return [[hidden.name, [squeeze(label), choices.join(", ")]]];
  }
  return [];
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
