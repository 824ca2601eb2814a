// Tells whether a WebSocket reply that the action asked for is still to come.
// A socket pairs no reply with its request, so this goes by what each kind of message led to before.

// Milliseconds of silence that are waited out.
const FIRST_REPLY = 3500; // after a kind of message that is new
const PROMISED_REPLY = 10000; // after one that was answered before
const NEXT_REPLY = 1500; // after a reply that was shown, until the kind's own pauses are known
const SHORTEST_PAUSE = 200;
const LONGEST_STREAM = 5000; // from the first reply, unless the page says that it is busy

const channels = new Map(); // open socket -> {habits, ticks, beats, exchanges}

function channelOf(socket) {
  if (!channels.has(socket)) {
    channels.set(socket, { habits: new Map(), ticks: new Map(), beats: new Map(), exchanges: [] });
    listen.call(socket, "message", (event) => noteReceived(socket, event.data));
    listen.call(socket, "close", () => channels.delete(socket));
    watch.onMutations = noteSocketEffects;
  }
  return channels.get(socket);
}

window.WebSocket = WebSocket.prototype.constructor = new Proxy(WebSocket, {
  construct(target, args, subclass) {
    const socket = Reflect.construct(target, args, subclass);
    channelOf(socket);
    if (!watch.running?.isRoutine) openExchange(socket, null);
    return socket;
  },
});

offer(holdMessages(noteSent, (socket, data) => openExchange(socket, kindOfMessage(data))));

/** True for a message that is routine, and asks for no reply. */
function noteSent(socket, data) {
  const { beats } = channelOf(socket);
  const event = window.event;
  if (event?.target === socket && event.type === "message") return true; // an acknowledgement, or a pong
  if (!(event?.target instanceof Node && watch.touched)) {
    const shape = shapeOfMessage(data);
    const isBeat = watch.running?.isRoutine || isRegular(beats.get(shape));
    const turn = `${watch.began} ${watch.inputs}`;
    if (!isBeat && beats.get(shape)?.turn !== turn) beats.delete(shape);
    countMessage(beats, shape).turn = turn;
    if (isBeat) return true;
  }
  openExchange(socket, kindOfMessage(data));
  return false;
}

/** The kind is null for the opening of a socket, which a server may answer with a greeting. */
function openExchange(socket, kind) {
  const channel = channelOf(socket);
  const older = channel.exchanges.filter((one) => one.began === watch.began);
  const habit = channel.habits.get(kind);
  const earlier = older.find((one) => one.kind === kind);
  const known = earlier ? earlier.known : habit && { ...habit };
  const exchange = { kind, known, began: watch.began, last: performance.now(), isAtLoad: isNew };
  channel.exchanges = [...older.filter((one) => one.kind !== kind && one.kind !== null).slice(-20), exchange];
}

function noteReceived(socket, data) {
  const { habits, ticks, exchanges } = channelOf(socket);
  const shape = shapeOfMessage(data);
  const isTick = isRegular(ticks.get(shape));
  if (isTick || !exchanges.some((one) => !one.isAtLoad && !(one.isOver && one.first))) countMessage(ticks, shape);
  if (isTick) return;
  const now = performance.now();
  // A reply that comes too late still teaches how long to wait the next time.
  for (const exchange of exchanges) {
    if (exchange.isOver && now - exchange.last > (exchange.first ? FIRST_REPLY : PROMISED_REPLY)) continue;
    const habit = { pause: 0, ...habits.get(exchange.kind), answers: true };
    if (exchange.first && !exchange.wasBusy) habit.pause = Math.max(habit.pause, now - exchange.last);
    if (!exchange.isAtLoad) habits.set(exchange.kind, habit);
    exchange.first ??= now;
    exchange.last = now;
  }
}

function noteSocketEffects(mutations) {
  const wasMarked = noteBusyMarks(mutations);
  const wasRewritten = mutations.some((mutation) => mutation.type !== "attributes");
  for (const { habits, exchanges } of channels.values()) {
    for (const exchange of exchanges) {
      exchange.wasBusy ||= wasMarked;
      if (!wasRewritten || !exchange.first || performance.now() - exchange.last > SHORTEST_PAUSE) continue;
      exchange.wasShown = true;
      if (habits.has(exchange.kind)) habits.get(exchange.kind).shows = true;
    }
  }
}

function awaitsReply() {
  const awaited = [...channels].flatMap(([socket, channel]) =>
    channel.exchanges.filter((one) => one.began === watch.began && !one.isOver).map((one) => [socket, channel, one]),
  );
  const isBusy = awaited.length > 0 && (isMarkedBusy() || (watch.changes !== changesAtStart && spinners().length > 0));
  const now = performance.now();
  for (const [socket, { habits }, exchange] of awaited) {
    if (isBusy && exchange.known?.answers !== false) {
      exchange.wasBusy = true;
      if (exchange.first) exchange.first = now;
      continue;
    }
    const isStream = now - exchange.first > (exchange.isAtLoad ? NEXT_REPLY : LONGEST_STREAM);
    if (!isStream && now - exchange.last < silenceAllowed(socket, exchange)) continue;
    exchange.isOver = true;
    exchange.wasCut = isStream && !exchange.isAtLoad && now - exchange.last < NEXT_REPLY;
    if (exchange.first || exchange.isAtLoad) continue;
    exchange.wasInVain = exchange.kind !== null && exchange.known?.answers !== false;
    if (exchange.known?.answers) habits.delete(exchange.kind);
    else habits.set(exchange.kind, { answers: false });
  }
  return awaited.some(([, , exchange]) => !exchange.isOver);
}

function silenceAllowed(socket, { kind, known, first, wasShown, wasBusy, isAtLoad }) {
  if (first && wasBusy) return SHORTEST_PAUSE; // the page has said that it is done
  if (isAtLoad && !isUnfilled()) {
    // Many sites subscribe to something on every page, and nothing that is learned outlasts the page.
    const isOwn = new URL(socket.url).hostname === location.hostname;
    return isOwn && !first && (kind !== null || socket.readyState === socket.CONNECTING) ? NEXT_REPLY : SHORTEST_PAUSE;
  }
  if (!first) return !known ? FIRST_REPLY : known.answers ? PROMISED_REPLY : 0;
  if (!known?.answers) return wasShown ? NEXT_REPLY : FIRST_REPLY;
  return known.shows && !wasShown ? FIRST_REPLY : Math.min(SHORTEST_PAUSE + 1.5 * known.pause, FIRST_REPLY);
}

const latestExchanges = () => [...channels.values()].flatMap((channel) => channel.exchanges);
const wasUnanswered = () => latestExchanges().some((one) => one.began === watch.began && one.wasInVain && !one.first);
const isStreaming = () => latestExchanges().some((one) => one.wasCut && performance.now() - one.last < NEXT_REPLY);

/** What a message asks for: its first value that is a word, as in {"type": "save"}, or else how it starts. */
function kindOfMessage(data) {
  if (typeof data === "string") {
    const start = data.slice(0, 300);
    return (start.match(/"[a-z][a-z_.:/ -]*"(?!\s*:)/i) ?? start.match(/[a-z]+/i) ?? [""])[0];
  }
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength)[0] ?? 0;
  return data instanceof ArrayBuffer ? (new Uint8Array(data)[0] ?? 0) : 0;
}

/** Equal for messages that differ only in their figures. */
function shapeOfMessage(data) {
  if (typeof data !== "string") return data?.byteLength ?? data?.size;
  const withoutFigures = data.slice(0, 120).replace(/-?\d[\d.]*/g, "0");
  return withoutFigures.slice(0, 60);
}

function countMessage(counts, shape) {
  const now = performance.now();
  const seen = counts.get(shape) ?? { last: now };
  if (now - seen.last > 20) Object.assign(seen, { period: now - seen.last, last: now }); // a burst counts once
  if (counts.size > 500) counts.clear();
  counts.set(shape, seen);
  return seen;
}

/** It has repeated unasked, and has not stopped since. */
const isRegular = (seen) => seen?.period > 0 && performance.now() - seen.last < 3 * seen.period + 500;
