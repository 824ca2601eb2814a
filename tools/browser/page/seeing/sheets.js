// What the style sheets tell that no element does: what a hover would show, and where text is generated.

const sheetFacts = new WeakMap(); // style sheet -> {edition, rules, needs, reveals, generates}
const GENERATED = /::?(before|after)\b/g;

let generating = new Set(); // elements that may have generated text; asking each element for it would be slow
let hasClosedSheet = false;

// A script that edits a sheet causes no mutation. It calls one of the sheet's methods, or first gets at its rules.
const sheetEdits = new WeakMap(); // style sheet -> how often
const exposedSheets = new WeakSet();
const cameLate = document.readyState !== "loading" || document.styleSheets.length > 0;
const rulesOfSheet = Object.getOwnPropertyDescriptor(CSSStyleSheet.prototype, "cssRules").get;

for (const name of ["insertRule", "deleteRule", "addRule", "removeRule", "replace", "replaceSync"]) {
  intercept(CSSStyleSheet.prototype, name, (edit, sheet, args) => {
    const result = Reflect.apply(edit, sheet, args);
    sheetEdits.set(sheet, (sheetEdits.get(sheet) ?? 0) + 1);
    return result;
  });
}

for (const name of ["cssRules", "rules"]) {
  const property = Object.getOwnPropertyDescriptor(CSSStyleSheet.prototype, name);
  intercept(property, "get", (get, sheet, args) => {
    const rules = Reflect.apply(get, sheet, args);
    exposedSheets.add(sheet);
    return rules;
  });
  Object.defineProperty(CSSStyleSheet.prototype, name, property);
}

intercept(CSS, "registerProperty", (register, self, args) => {
  noteAltered(document.documentElement);
  return Reflect.apply(register, self, args);
});

/** Differs whenever the sheet's rules do. */
function editionOf(sheet) {
  if (!cameLate && !exposedSheets.has(sheet)) return `${sheetEdits.get(sheet)} ${rulesIn(sheet)?.length}`;
  const textOf = (one) =>
    Array.prototype.map.call(rulesIn(one) ?? [], (rule) => {
      const imported = rule.styleSheet;
      return imported ? `${rule.cssText} ${imported.disabled} ${rulesIn(imported) && textOf(imported)}` : rule.cssText;
    });
  return textOf(sheet).join();
}

const sheetsOf = (root) => [...root.styleSheets, ...root.adoptedStyleSheets];

function noteSheets(root) {
  for (const sheet of sheetsOf(root)) {
    const { reveals, generates, isClosed } = factsOfSheet(sheet);
    hasClosedSheet ||= isClosed;
    for (const reveal of reveals) noteReveal(root, reveal);
    for (const selector of generates) for (const element of select(root, selector)) generating.add(element);
  }
}

function factsOfSheet(sheet) {
  if (!walked.sheets.has(sheet)) walked.sheets.set(sheet, editionOf(sheet)); // many roots may share one
  const edition = walked.sheets.get(sheet);
  if (sheetFacts.get(sheet)?.edition === edition) return sheetFacts.get(sheet);
  const facts = { edition, rules: 0, needs: null, reveals: [], generates: [], isClosed: false };
  (function read(group, outer, media) {
    const rules = rulesIn(group.styleSheet ?? group);
    facts.isClosed ||= !rules;
    facts.rules += rules?.length ?? 0;
    for (const rule of rules ?? []) {
      const selector = rule.selectorText?.replaceAll("&", `:is(${outer})`) ?? outer;
      if (rule instanceof CSSImportRule) exposedSheets.add(sheet); // what it imports may come late, or be edited
      if (rule.cssRules?.length || rule.styleSheet) read(rule, selector, rule.media?.mediaText || media);
      if (!rule.style || !selector) continue;
      if (selector.includes(":hover")) facts.reveals.push(...revealsOf(selector, rule.style, media));
      if (/"[^"\p{Co}]|(attr|var)\(/u.test(rule.style.content.replaceAll('""', "")))
        facts.generates.push(selector.replace(GENERATED, ":where(*)"));
    }
  })(sheet, "", "");
  sheetFacts.set(sheet, facts);
  return facts;
}

function rulesIn(group) {
  try {
    return group instanceof CSSStyleSheet ? rulesOfSheet.call(group) : (group.cssRules ?? []);
  } catch {
    return null; // another origin's sheet
  }
}

function select(root, selector) {
  try {
    return root.querySelectorAll(selector);
  } catch {
    return []; // guessed or rewritten, so it may be no selector at all
  }
}

/** The text of ::before or ::after. `spoken` is its alternative text where it has one (CSS Content 3, section 1.2). */
function generatedBy(element, pseudo) {
  if (!hasClosedSheet && !generating.has(element)) return null;
  const style = getComputedStyle(element, pseudo);
  if (!style.content.includes('"') || style.display === "none" || style.visibility !== "visible") return null;
  const texts = [""];
  for (const [part, quoted] of style.content.matchAll(/url\("(?:\\.|[^"\\])*"\)|"((?:\\.|[^"\\])*)"|\//g)) {
    if (part === "/") texts.push("");
    else texts.push(texts.pop() + (quoted ?? "").replace(/\\[\da-f]{1,6} ?/gi, " ").replace(/\\(.)/g, "$1"));
  }
  const gap = style.display === "inline" && texts.length === 1 ? "" : " ";
  const [drawn, spoken] = [texts[0], texts.at(-1)].map((text) => gap + withoutIcons(text) + gap);
  return { drawn: style.opacity === "0" || style.position === "absolute" ? "" : drawn, spoken };
}

// Icon fonts use private code points, which mean nothing to a reader.
const withoutIcons = (text) => text.replace(/\p{Co}/gu, "");
