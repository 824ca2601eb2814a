// The ways in which a page shows that it is not ready.

const SPINNERS =
  '[aria-busy="true"],[role="progressbar"]:not([aria-valuenow]),progress:not([value]),' +
  '[class*="spin" i],[class*="load" i],[class*="skeleton" i],[id*="spin" i],[id*="load" i]';
const SPINNER_NAME = /(^|[\s_-])(spinner|spin|loading|loader|skeleton)($|[\s_-])/i;
const WAIT_WORDS =
  /^\W*(loading|please wait|processing|searching|saving|fetching|chargement|cargando|carregando|caricamento|wird geladen|lädt|загрузка|加载中|読み込み中)(.{0,30}(\.\.\.|…))?\W*$/i;
const BUSY_STATE = /(?<!not?[_-])(?<![^\s_-])(loading|busy|running|pending|processing|stale)(?!\S)/i;

const outwaited = new WeakSet(); // elements whose sign never went away
let busyMarks = []; // [element, attribute]

/** A name alone is weak evidence: a whole layout may be called a skeleton, and a class may be left behind. */
function isSpinner(element) {
  if (element.matches('[aria-busy="true"],[role="progressbar"],progress')) return true;
  const names = [attribute(element, "class"), attribute(element, "id")];
  if (!SPINNER_NAME.test(names.join(" ")) || element.textContent.trim().length >= 60) return false;
  const text = element.textContent.trim();
  const isEndless = (animation) => animation.effect?.getComputedTiming().endTime === Infinity;
  if (WAIT_WORDS.test(text) || element.getAnimations({ subtree: true }).some(isEndless)) return true;
  if (element.querySelector("animate,animateTransform")) return true;
  if (element.querySelector("a,button,input,select,textarea,iframe,svg")) return false; // a still icon, or content
  return !text || names.some((name) => /^(spinner|loading|loader)$/i.test(name));
}

const spinners = () => shownSpinners().filter((element) => !outwaited.has(element));

function shownSpinners() {
  const found = [...document.querySelectorAll(SPINNERS)].filter(isSpinner);
  const elements = document.body?.getElementsByTagName("*") ?? [];
  if (elements.length < 2000) {
    for (const element of [document.body ?? document.documentElement, ...elements]) {
      const text = element && !element.firstElementChild ? element.textContent.trim() : "";
      const saysWait = text.length < 60 && WAIT_WORDS.test(text) && (/(\.\.\.|…)$/.test(text) || elements.length < 12);
      if (saysWait && !element.closest("a,pre,code")) found.push(element);
    }
  }
  return found.filter((element) => isShown(element) && isInView(element));
}

/** Apps that run on a server flag their state in an attribute meanwhile, as in data-state="running". */
function noteBusyMarks(mutations) {
  const before = busyMarks.length;
  for (const { target, attributeName: name } of mutations) {
    if (!name || busyMarks.length > 200 || !(name === "class" || name.startsWith("data-"))) continue;
    if (isBusyMark([target, name])) busyMarks.push([target, name]);
  }
  return busyMarks.length > before;
}

function isBusyMark([element, name]) {
  const value = getAttribute.call(element, name);
  if (value === null || !element.isConnected) return false;
  if (value === "" || value === "true") return BUSY_STATE.test(name);
  const state = value.match(BUSY_STATE)?.[1];
  // On a row or a badge, "running" or "pending" is about the thing that it stands for.
  return Boolean(state) && (/loading|busy/i.test(state) || element.offsetHeight > innerHeight / 2);
}

function isMarkedBusy() {
  busyMarks = busyMarks.filter(isBusyMark);
  return busyMarks.some(([element]) => !outwaited.has(element));
}

/** A page that its scripts have yet to fill. */
function isUnfilled() {
  if (window !== top || !document.scripts.length) return false;
  const elements = Array.prototype.slice.call(document.body?.getElementsByTagName("*") ?? [], 0, 300);
  const draws = (element) =>
    rootOf(element) || element.matches("input,textarea,button,img,svg,canvas,video,iframe,embed");
  return elements.length < 300 && !document.body?.innerText?.trim() && !elements.some(draws);
}

function stopWaiting() {
  for (const element of [...spinners(), ...busyMarks.map(([marked]) => marked)]) outwaited.add(element);
}
