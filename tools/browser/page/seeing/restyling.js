// Which elements may have other styles than at the last reading, though neither they nor their ancestors were mutated.
//
// A selector of tags, classes and attributes follows only such mutations. Any other is put to the browser each time,
// and its matches are compared, so no pseudo-class needs to be understood here.

const KNOWN_RULES = new Set(
  (
    "Style NestedDeclarations Media Import Supports Container LayerBlock LayerStatement Keyframes StartingStyle " +
    "FontFace FontFeatureValues FontPaletteValues Page Property CounterStyle PositionTry ViewTransition"
  ).split(" "),
);
const UNSTEADY_VALUE = /\bif\(|sibling-(index|count)\(|\dcq(w|h|i|b|min|max)\b/;
const BROWSER_STATES = [":popover-open", ":modal", ":fullscreen", ":disabled"]; // its own sheet uses these
const ALWAYS_RESTYLED = ['[style*="if("],[style*="cq"],[style*="sibling-"]', ":root:has(set,animate) svg"];
const MOST_SELECTORS = 400; // to be matched for one reading

/** What the document's styles now depend on. Null when that cannot be told, or not quickly. */
function styleState(elementsRead) {
  // Most documents are left before it would pay to go through their rules.
  const unknown = sheetsOf(document).map(factsOfSheet).filter((facts) => !facts.needs);
  if (unknown.reduce((sum, facts) => sum + facts.rules, 0) > elementsRead) return null;
  const setting = [innerWidth, innerHeight, devicePixelRatio, document.baseURI, document.designMode];
  const conditions = new Set(["(prefers-color-scheme: dark)", "(forced-colors: active)", "print"]);
  const [watched, unsteady] = [new Set(BROWSER_STATES), new Set(ALWAYS_RESTYLED)];
  let classes = null;
  const mayMatch = (needed) => needed.every((name) => (classes ??= classesInUse()).has(name));
  for (const sheet of sheetsOf(document)) {
    const facts = factsOfSheet(sheet);
    const needs = (facts.needs ??= needsOf(sheet));
    if (needs.isOpaque) return null;
    setting.push(facts, sheet.disabled, sheet.media.mediaText);
    for (const condition of [sheet.media.mediaText, ...needs.conditions]) conditions.add(condition);
    for (const [selector, needed] of needs.watched) if (mayMatch(needed)) watched.add(selector);
    for (const [selector, needed] of needs.unsteady) if (mayMatch(needed)) unsteady.add(selector);
  }
  if (watched.size + unsteady.size > MOST_SELECTORS) return null;
  for (const condition of conditions) setting.push(matchMedia(condition).matches);
  try {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const matches = new Map([...watched].map((selector) => [selector, all(selector)]));
    return { setting, matches, unsteady: [...animatedElements(), ...[...unsteady].flatMap(all)] };
  } catch {
    return null; // a selector that only a style sheet may use
  }
}

const animatedElements = () => document.getAnimations().flatMap((animation) => animation.effect?.target ?? []);

/** The elements whose trees may look different. Null when all may. */
function restyledBetween(before, now) {
  if (!isSameList(before.setting, now.setting)) return null;
  const elements = [...before.unsteady, ...now.unsteady];
  for (const selector of new Set([...before.matches.keys(), ...now.matches.keys()])) {
    const [earlier, later] = [before.matches.get(selector) ?? [], now.matches.get(selector) ?? []];
    if (isSameList(earlier, later)) continue;
    const left = new Set(earlier);
    for (const element of later) if (!left.delete(element)) elements.push(element);
    for (const element of left) elements.push(element);
  }
  return elements;
}

const isSameList = (one, other) => one.length === other.length && one.every((item, index) => item === other[index]);

function classesInUse() {
  const lists = new Set();
  for (const element of document.querySelectorAll("[class]")) lists.add(attribute(element, "class"));
  return new Set([...lists].join(" ").toLowerCase().split(/\s+/));
}

/** A sheet's media conditions, and its selectors to watch, each with classes without which it matches nothing. */
function needsOf(sheet) {
  const needs = { conditions: new Set(), watched: new Map(), unsteady: new Map(), isOpaque: false };
  (function read(group, outer, inContainer) {
    for (const rule of rulesIn(group.styleSheet ?? group) ?? []) {
      const kind = rule.constructor.name.replace(/^CSS|Rule$/g, "");
      needs.isOpaque ||= !KNOWN_RULES.has(kind);
      if (kind === "Keyframes" || kind === "Page") continue;
      if (rule.media) needs.conditions.add(rule.media.mediaText);
      const selectors = (outer ? rule.selectorText?.replaceAll("&", `:is(${outer})`) : rule.selectorText) ?? outer;
      if (rule.cssRules?.length || rule.styleSheet) read(rule, selectors, inContainer || kind === "Container");
      if (!rule.style || !selectors) continue;
      const isUnsteady = inContainer || UNSTEADY_VALUE.test(rule.style.cssText);
      for (const selector of isUnsteady || /[:+~]/.test(selectors) ? listedSelectors(selectors) : [])
        noteSelector(needs, selector, isUnsteady);
    }
  })(sheet, "", false);
  return needs;
}

function noteSelector(needs, selector, isUnsteady) {
  const bare = selector.replace(/\\./g, "\0").replace(/"[^"]*"/g, "");
  if (bare.includes("::details-content")) return needs.unsteady.set("details", []); // children inherit from it
  const outermost = bare.replace(/\(.*\)|\[.*?\]/g, " ");
  if (outermost.includes("::")) return; // an element with generated text is read each time
  if (!isUnsteady && !/[:+~]/.test(bare.replace(/:(not|is|where)\(|:root\b|~=/g, ""))) return;
  const classes = outermost.match(/(?<=\.)[\w-]+(?=$|[\s.:#>+~])/g) ?? [];
  const needed = classes.map((name) => name.toLowerCase());
  (isUnsteady ? needs.unsteady : needs.watched).set(selector, needed);
}

function listedSelectors(list) {
  const selectors = [""];
  let depth = 0;
  for (const piece of list.match(/\\.|"(?:\\.|[^"\\])*"|[(),]|[^\\"(),]+/gs)) {
    depth += (piece === "(") - (piece === ")");
    if (piece === "," && !depth) selectors.push("");
    else selectors[selectors.length - 1] += piece;
  }
  return selectors.map((selector) => selector.trimStart());
}
