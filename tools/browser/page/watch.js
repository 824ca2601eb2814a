// Runs before the page's own scripts, and notes what the DOM cannot tell later: listeners, closed roots and timers.

// Pages replace globals freely, so keep the originals.
const { Map, Set, WeakMap, WeakSet, WeakRef, Promise, Event, Range, URL, Proxy, Reflect, MutationObserver } = window;
const { Node, CSSStyleSheet, CSSImportRule, getComputedStyle, setTimeout, requestAnimationFrame, performance } = window;
const { stringify } = JSON;
const sourceOf = (handler) => (typeof handler === "function" ? Function.prototype.toString.call(handler) : "");

const PRESS_EVENTS = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
const HOVER_EVENTS = ["mouseenter", "mouseover", "pointerenter", "pointerover"];
const NOTED_EVENTS = new Set([...PRESS_EVENTS, ...HOVER_EVENTS, "drop", "dragover"]);
const LONGEST_TIMER = 10000;

const listeners = new WeakMap(); // target -> [{type, handler}]
const closedRoots = new WeakMap(); // host -> root
const edited = new WeakSet(); // fields that were typed into
const rejected = new Set(); // fields that failed native validation since the action began
const restyled = []; // [element, attribute, value before], since the action began
const timers = new Map(); // pending id -> {kind, delay, promptedIn}
const firings = new Map(); // kind -> times fired since the last input
const watch = {
  began: performance.now(),
  changes: 0,
  stirs: 0,
  mutations: 0,
  inputAt: -Infinity,
  editedAt: -Infinity,
  inputs: 0,
  touched: false,
  routine: new Set(),
  running: null,
  fired: null, // {kind, at} of the last timer
  grown: null, // and of the last one that added to the page
  onMutations: null,
};

function intercept(owner, name, apply) {
  owner[name] = new Proxy(owner[name], { apply });
}

const listen = EventTarget.prototype.addEventListener;
const observer = new MutationObserver((mutations) => {
  watch.changes++;
  watch.stirs++;
  watch.mutations++;
  watch.onMutations?.(mutations);
  if (performance.now() - watch.fired?.at < 50 && addsElements(mutations)) {
    watch.grown = { ...watch.fired, again: watch.grown?.kind === watch.fired.kind };
    firings.delete(watch.fired.kind); // it builds the page, so it is no clock
  }
  for (const { target, attributeName, oldValue } of mutations) {
    if (!watch.touched || restyled.length > 200) break;
    const isLook = attributeName === "class" || attributeName === "style" || target.ownerSVGElement;
    const isKnown = restyled.some(([element, name]) => element === target && name === attributeName);
    if (attributeName && isLook && !isKnown) restyled.push([target, attributeName, oldValue ?? ""]);
  }
});

function addsElements(mutations) {
  let added = 0;
  for (const { type, addedNodes, removedNodes } of mutations) {
    if (type !== "childList") continue;
    for (const node of addedNodes) added += node.nodeType === 1 && node.hasChildNodes();
    for (const node of removedNodes) added -= node.nodeType === 1;
  }
  return added > 0;
}

function watchRoot(root) {
  observer.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterData: true });
  const on = (type, handler) => listen.call(root, type, handler, { capture: true, passive: true });
  on("invalid", noteInvalid);
  on("input", noteEdit);
  for (const type of ["keydown", "mousedown"]) on(type, noteInput);
  for (const type of ["scroll", "load", "transitionend", "animationend", "toggle"]) on(type, noteChange);
}

const noteInvalid = (event) => rejected.add(event.target);
const noteChange = () => watch.changes++;

function noteEdit(event) {
  edited.add(event.target);
  if (!event.target.closest?.('search,[role="search"],[type="search"]')) watch.editedAt = performance.now();
  noteInput();
}

function noteInput() {
  watch.touched = true;
  watch.inputs++;
  watch.inputAt = performance.now();
  watch.changes++;
  firings.clear();
}

watchRoot(document);

// The browser says nothing of a link with a download attribute until the server has answered.
window.navigation?.addEventListener("navigate", (event) => {
  watch.wantsDownload ||= event.downloadRequest !== null && !event.defaultPrevented;
});

intercept(EventTarget.prototype, "addEventListener", (add, target, args) => {
  const [type, handler] = args;
  if (target && handler && NOTED_EVENTS.has(type)) {
    const known = listeners.get(target) ?? [];
    if (!known.some((one) => one.type === type && one.handler === handler)) known.push({ type, handler });
    listeners.set(target, known);
  }
  return Reflect.apply(add, target, args);
});

intercept(EventTarget.prototype, "removeEventListener", (remove, target, args) => {
  const kept = listeners.get(target)?.filter((one) => one.type !== args[0] || one.handler !== args[1]);
  if (kept) listeners.set(target, kept);
  return Reflect.apply(remove, target, args);
});

intercept(Element.prototype, "attachShadow", (attach, host, args) => adoptRoot(Reflect.apply(attach, host, args)));

function adoptRoot(root) {
  if (root.mode === "closed") closedRoots.set(root.host, root);
  watchRoot(root);
  noteAltered(root.host);
  watch.changes++;
  return root;
}

const rootOf = (element) => element.shadowRoot ?? closedRoots.get(element);

for (const name of ["setTimeout", "setInterval"]) {
  intercept(window, name, (set, self, [handler, wait, ...rest]) => {
    const delay = Number(wait) || 0;
    if (typeof handler !== "function" || delay > LONGEST_TIMER)
      return Reflect.apply(set, self, [handler, wait, ...rest]);
    // Timers of one kind share their code and delay. A kind that keeps coming back is a clock or a poll.
    const kind = delay + sourceOf(handler).slice(0, 200);
    if (delay >= 500 && (name === "setInterval" || watch.running?.kind === kind)) watch.routine.add(kind);
    const began = watch.began;
    function fire(...values) {
      // Not even `finally` runs when a busy script is stopped from outside. Its timer must not start it again.
      if (watch.running) window.clearInterval(watch.running.id);
      if (watch.running?.id === id) return (watch.running = null);
      if (name === "setTimeout") timers.delete(id);
      firings.set(kind, (firings.get(kind) ?? 0) + 1);
      watch.running = { kind, id, isRoutine: began !== watch.began || (delay >= 500 && watch.routine.has(kind)) };
      try {
        return Reflect.apply(handler, this, values);
      } finally {
        watch.running = null;
        watch.fired = { kind, at: performance.now() };
      }
    }
    const id = Reflect.apply(set, self, [fire, wait, ...rest]);
    const isPrompted = name === "setTimeout" && performance.now() - watch.inputAt < 1000 && !watch.running?.isRoutine;
    timers.set(id, { kind, delay, promptedIn: isPrompted ? began : null });
    return id;
  });
}

for (const name of ["clearTimeout", "clearInterval"]) {
  intercept(window, name, (clear, self, args) => {
    timers.delete(args[0]);
    return Reflect.apply(clear, self, args);
  });
}

// A page that draws in slices schedules the next one in either way.
for (const [owner, name] of [
  [window, "requestAnimationFrame"],
  [MessagePort.prototype, "postMessage"],
]) {
  intercept(owner, name, (schedule, self, args) => {
    watch.stirs++;
    return Reflect.apply(schedule, self, args);
  });
}
