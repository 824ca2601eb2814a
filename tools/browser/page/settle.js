// Tells whether the page is still working on the last action.

const SHORT_TIMER = 1000;

let isNew = true;
let changesAtStart = -1;

// A document that a script has reopened and never closed is "loading" for good.
let wasParsed = document.readyState !== "loading" || !/^(https?|file):/.test(location.protocol);
listen.call(document, "readystatechange", () => (wasParsed = true));
const isArriving = () => !wasParsed && document.readyState === "loading";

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
  if (isNew && window === top && isArriving()) return "arriving";
  if (isNew && document.readyState !== "complete" && performance.now() - watch.began < 3000) return "working";
  if (!watch.touched && !sharesOriginWithTop()) return "quiet"; // advertisements never rest
  if (awaitsReply()) return "replying";
  if ([...timers.values()].some(isAwaited) || isAnimating()) return "working";
  if (watch.stirs !== before) return "stirring";
  if (watch.changes !== changesAtStart && spinners().length) return timers.size ? "loading" : "spinning";
  if (isNew && isUnfilled()) return "blank";
  return verdict() ? "doubtful" : "quiet";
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

/** Whether something looks different, other than by following the pointer or the focus. */
function wasRestyled() {
  const lasting = (value) => squeeze(value.replace(/\S*(focus|hover|ripple|mouse|touch|pointer)\S*/gi, ""));
  return restyled.some(
    ([element, name, before]) => element.isConnected && lasting(attribute(element, name)) !== lasting(before),
  );
}

/** Why what the page shows may not be final. `doubtsSigns` says that a spinner was given up on a moment ago. */
function unfinished(doubtsSigns) {
  if (isArriving() || (isNew && timers.size && isUnfilled())) return "loading";
  if (doubtsSigns && (shownSpinners().length || busyMarks.some(isBusyMark))) return "loading";
  return isGrowing() || isStreaming() ? "changing" : null;
}

function isGrowing() {
  const { kind, at, again } = watch.grown ?? {};
  if (!again) return false;
  return [...timers.values()].some((timer) => timer.kind === kind && performance.now() - at < 2 * timer.delay + 500);
}

const verdict = () => unfinished(false) ?? (wasUnanswered() ? "unanswered" : null);

offer({ begin, unrest, unfinished, verdict, stopWaiting, wasRestyled, nextFrame });
