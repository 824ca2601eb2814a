// Tells whether the page is still working on the last action.

const SHORT_TIMER = 1000;
const SPINNERS =
  '[aria-busy="true"],[role="progressbar"]:not([aria-valuenow]),progress:not([value]),' +
  '[class*="spin" i],[class*="load" i],[class*="skeleton" i],[id*="spin" i],[id*="load" i]';
const SPINNER_NAME = /(^|[\s_-])(spinner|spin|loading|loader|skeleton)($|[\s_-])/i;
const WAIT_WORDS =
  /^\W*(loading|please wait|processing|searching|saving|fetching|chargement|cargando|carregando|caricamento|wird geladen|lädt|загрузка|加载中|読み込み中)(.{0,30}(\.\.\.|…))?\W*$/i;

const outwaited = new WeakSet(); // spinners that never went away
let isNew = true;
let changesAtStart = -1;

function begin() {
  watchRoot(document); // document.open() drops listeners
  Object.assign(watch, { began: performance.now(), touched: false });
  watch.routine = new Set([...timers.values()].map((timer) => timer.kind));
  firings.clear();
  rejected.clear();
  restyled.length = 0;
  isNew = false;
  changesAtStart = watch.changes;
}

function nextFrame() {
  if (matchMedia("(scripting: none)").matches) return null; // no callback would ever run
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 250); // hidden frames are not drawn
  });
}

async function unrest(waitForFrame) {
  const before = waitForFrame ? watch.stirs : (watch.reported ?? watch.stirs);
  if (waitForFrame) await nextFrame();
  watch.reported = watch.stirs;
  if (watch.wantsDownload) {
    watch.wantsDownload = false;
    return "download";
  }
  const age = performance.now() - watch.began;
  if (isNew && document.readyState !== "complete" && age < (document.readyState === "loading" ? 5000 : 3000)) {
    return "working";
  }
  if (!watch.touched && !sharesOriginWithTop()) return "quiet"; // advertisements never rest
  if ([...timers.values()].some(isAwaited) || isAnimating()) return "working";
  if (watch.stirs !== before) return "stirring";
  if (watch.changes === changesAtStart || !spinners().length) return "quiet";
  return timers.size ? "loading" : "spinning";
}

function isAwaited({ kind, delay }) {
  return delay <= SHORT_TIMER && !watch.routine.has(kind) && (firings.get(kind) ?? 0) < Math.max(2, 300 / (delay + 10));
}

function isAnimating() {
  return document.getAnimations().some((animation) => {
    const isCosmetic = /color|shadow|outline|background|fill|stroke|decoration/.test(
      animation.transitionProperty ?? "",
    );
    return (
      animation.playState === "running" && !isCosmetic && animation.effect?.getComputedTiming().endTime <= SHORT_TIMER
    );
  });
}

function sharesOriginWithTop() {
  try {
    return Boolean(top.document);
  } catch {
    return false;
  }
}

function spinners() {
  const found = [...document.querySelectorAll(SPINNERS)].filter((element) => {
    if (element.matches('[aria-busy="true"],[role="progressbar"],progress')) return true;
    return (
      SPINNER_NAME.test(`${attribute(element, "class")} ${attribute(element, "id")}`) &&
      element.textContent.trim().length < 60
    );
  });
  const elements = document.body?.getElementsByTagName("*") ?? [];
  if (elements.length < 2000) {
    for (const element of [document.body ?? document.documentElement, ...elements]) {
      const text = element && !element.firstElementChild ? element.textContent.trim() : "";
      const saysWait = text.length < 60 && WAIT_WORDS.test(text) && (/(\.\.\.|…)$/.test(text) || elements.length < 12);
      if (saysWait && !element.closest("a,pre,code")) found.push(element);
    }
  }
  return found.filter((element) => !outwaited.has(element) && isShown(element) && isInView(element));
}

/** Whether something looks different, other than by following the pointer or the focus. */
function wasRestyled() {
  const lasting = (value) => squeeze(value.replace(/\S*(focus|hover|ripple|mouse|touch|pointer)\S*/gi, ""));
  return restyled.some(
    ([element, name, before]) => element.isConnected && lasting(attribute(element, name)) !== lasting(before),
  );
}

function stopWaiting() {
  for (const element of spinners()) outwaited.add(element);
}

offer({ begin, unrest, stopWaiting, wasRestyled, nextFrame });
