// What the style sheets tell that no element does: what a hover would show, and where text is generated.

const sheetFacts = new WeakMap(); // style sheet -> {length, reveals, generates}
const GENERATED = /::?(before|after)\b/g;

let generating = new Set(); // elements that may have generated text; asking each element for it would be slow
let hasClosedSheet = false;

function noteSheets(root) {
  for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) {
    const { reveals, generates, isClosed } = factsOfSheet(sheet);
    hasClosedSheet ||= isClosed;
    for (const reveal of reveals) noteReveal(root, reveal);
    for (const selector of generates) for (const element of select(root, selector)) generating.add(element);
  }
}

function factsOfSheet(sheet) {
  const length = rulesIn(sheet)?.length; // scripts add rules as they go
  if (sheetFacts.has(sheet) && sheetFacts.get(sheet).length === length) return sheetFacts.get(sheet);
  const facts = { length, reveals: [], generates: [], isClosed: false };
  (function read(group, outer, media) {
    const rules = rulesIn(group.styleSheet ?? group);
    facts.isClosed ||= !rules;
    for (const rule of rules ?? []) {
      const selector = rule.selectorText?.replaceAll("&", `:is(${outer})`) ?? outer;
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
    return group.cssRules ?? [];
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
