// Keeps what each block of the page was read as, and hands that out again while nothing that it rests on has changed.
//
// A block rests on its own tree, its styles (restyling.js), its place, its two neighbours, and whatever its walk asked
// through `checked`. A walk that reads anything else must call `doubt`.

const FEWEST_REMEMBERED = 300; // elements; a smaller page is read as quickly as it is checked
const LONGEST_MEMO = 600; // tokens
const MOST_MUTATED = 1000;

let memos = new WeakMap(); // element -> its memo
let doubts = 0;
let elementsRead = 0; // in all walks of this document
let singledOut = []; // what the last walk knew of from elsewhere in the page
const mutated = new Set(); // elements whose attributes have changed, or that were added
const refilled = new Set(); // nodes whose children or text have changed

const parentNodeOf = (node) => Reflect.get(Node.prototype, "parentNode", node); // a form's field may have that name
const mutationLog = new MutationObserver(logMutations);

function logMutations(mutations) {
  for (const { type, target, addedNodes } of mutations) {
    if (mutated.size + refilled.size > MOST_MUTATED) return;
    (type === "attributes" ? mutated : refilled).add(target);
    for (const node of addedNodes) if (node.nodeType === 1) mutated.add(node);
  }
}

/** For a change that is no mutation. */
function noteAltered(element) {
  if (walked?.remembers && mutated.size <= MOST_MUTATED) mutated.add(element);
}

/** Forgets what may have changed, and says whether this walk is to remember. */
function reviseMemory(isWhole) {
  logMutations(mutationLog.takeRecords());
  elementsRead += walkedBefore?.elements ?? 0;
  const isWorthIt = walkedBefore?.elements >= FEWEST_REMEMBERED && !matchMedia("(scripting: none)").matches;
  const styles = isWorthIt && !hasClosedSheet ? styleState(elementsRead) : null;
  const restyledNow = styles && walkedBefore.styles && restyledBetween(walkedBefore.styles, styles);
  const before = singledOut;
  singledOut = styles ? [...generating, ...ownedPopups, ...hiddenUntilHover.keys(), ...editorsByFace.keys()] : [];
  if (isWhole || !restyledNow || mutated.size + refilled.size > MOST_MUTATED) memos = new WeakMap();
  else forget(new Set([...mutated, ...restyledNow]), [...refilled, ...before, ...singledOut]);
  mutated.clear();
  refilled.clear();
  if (styles) mutationLog.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  else mutationLog.disconnect();
  Object.assign(walked, { styles, remembers: Boolean(styles) });
}

/** Each of `trees` with all that it holds, each of `nodes` alone, and all that is around either. */
function forget(trees, nodes) {
  const passed = new Set();
  const forgetUpwards = (start) => {
    for (let node = start; node && !passed.has(node); node = parentNodeOf(node)) {
      passed.add(node);
      memos.delete(node);
    }
  };
  nodes.forEach(forgetUpwards);
  for (const element of trees) {
    [element, element.previousElementSibling, element.nextElementSibling].forEach(forgetUpwards);
    let outer = parentNodeOf(element);
    while (outer && !trees.has(outer)) outer = parentNodeOf(outer);
    if (!outer) for (const inner of element.querySelectorAll("*")) memos.delete(inner);
  }
}

/** What is being read may change without a sign, so it is read each time, and so are the blocks around it. */
function doubt() {
  doubts++;
}

/** Asks what may change without a sign, such as a size. It is asked again before the reading is reused. */
function checked(ask, element, more) {
  const answer = ask(element, more);
  if (walked.remembers) walked.checks.push({ ask, element, more, answer });
  return answer;
}

function remember(element, outer, start) {
  const isSure = doubts === start.doubts && !outer.grid && !outer.inShadow && !isCut();
  if (!isSure || walked.tokens.length - start.token > LONGEST_MEMO) return;
  const controls = walked.controls.slice(start.control);
  memos.set(element, {
    outer,
    previous: element.previousElementSibling,
    next: element.nextElementSibling,
    tokens: walked.tokens.slice(start.token),
    // The blocks around it will give its controls a context, and other positions.
    controls: controls.map((one) => [one, one.at - start.token, one.end - start.token, one.context]),
    checks: walked.checks.slice(start.check),
    alerts: walked.alerts.slice(start.alert),
    unexplained: walked.unexplained.slice(start.unexplained),
    elements: walked.elements - start.elements + 1,
    characters: walked.characters - start.characters,
    ownCharacters: walked.ownCharacters - start.ownCharacters,
    headings: walked.headings - start.headings,
    items: walked.items - start.items,
  });
}

/** Adds the block to the walk as it was last read. False when it must be read again. */
function recall(element, outer) {
  const memo = memos.get(element);
  if (!memo) return false;
  if (!isStillTrue(memo, element, outer)) return !memos.delete(element);
  const offset = walked.tokens.length;
  for (const token of memo.tokens) walked.tokens.push(token);
  for (const [control, at, end, context] of memo.controls) {
    control.at = offset + at;
    control.end = offset + end;
    control.context = context;
    walked.controls.push(control);
  }
  for (const check of memo.checks) walked.checks.push(check);
  for (const alert of memo.alerts) walked.alerts.push(alert);
  for (const host of memo.unexplained) walked.unexplained.push(host);
  walked.elements += memo.elements;
  walked.recalled += memo.elements;
  walked.characters += memo.characters;
  walked.ownCharacters += memo.ownCharacters;
  walked.headings += memo.headings;
  walked.items += memo.items;
  return true;
}

function isStillTrue(memo, element, outer) {
  return (
    isSamePlace(memo.outer, outer) &&
    memo.previous === element.previousElementSibling &&
    memo.next === element.nextElementSibling &&
    walked.elements + memo.elements <= MAX_ELEMENTS &&
    walked.characters + memo.characters <= MAX_CHARACTERS &&
    memo.checks.every((check) => check.ask(check.element, check.more) === check.answer)
  );
}

/** In all that an element inherits from the place around it. */
const isSamePlace = (one, other) =>
  one.view === other.view &&
  one.layer === other.layer &&
  one.grid === other.grid &&
  one.rowPart === other.rowPart &&
  one.labelled === other.labelled &&
  one.landmark === other.landmark &&
  one.cursor === other.cursor &&
  one.shown === other.shown &&
  one.isCode === other.isCode &&
  one.isFixed === other.isFixed &&
  one.isScrolled === other.isScrolled &&
  one.inControl === other.inControl &&
  one.inEditor === other.inEditor &&
  one.inHeader === other.inHeader &&
  one.inCell === other.inCell &&
  one.inShadow === other.inShadow;
