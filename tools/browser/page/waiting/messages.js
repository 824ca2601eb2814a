// Keeps each WebSocket message in the page until it is let go, so none leaves if its holder dies.
// It also runs in workers, and so uses nothing of the other scripts.

/** `note` hears of a message as the page sends it, and says if it is routine. `onLeave` hears of one that waited. */
function holdMessages(note = () => false, onLeave = () => {}) {
  const { WebSocket } = globalThis;
  const { send, close, addEventListener } = WebSocket.prototype;
  const { stringify } = JSON;
  const LONGEST_REPORT = 5_000_000;
  const REPLY_MILLISECONDS = 500;
  const prefix = Math.random().toString(36).slice(2);
  const messages = new Map(); // id -> {socket, data, isRoutine, mayGo, isAwaited, settle}, in the order of sending
  const answers = new Map(); // id -> a promise
  const closings = new Map(); // socket -> the arguments of a close() that waits for its messages
  let count = 0;
  let reports = Promise.resolve();
  let leavePage = null;

  const waitingOn = (socket) => [...messages].filter(([, one]) => one.socket === socket && !one.hasLeft);
  const bytesOf = (data) =>
    ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);

  WebSocket.prototype.send = new Proxy(send, {
    apply(_, socket, args) {
      if (socket.readyState !== WebSocket.OPEN || !args.length) return Reflect.apply(send, socket, args);
      if (closings.has(socket)) return;
      const isRoutine = note(socket, args[0]);
      const tell = globalThis.__siraMessage; // there only while the agent drives
      if (!tell) return Reflect.apply(send, socket, args);
      const [id, data] = [`${prefix}-${count++}`, copyOf(args[0])];
      messages.set(id, { socket, data, isRoutine });
      reports = reports
        .then(async () => tell(stringify({ id, url: socket.url, is_routine: isRoutine, ...(await contentOf(data)) })))
        .catch(() => decide(id, false));
    },
  });

  WebSocket.prototype.close = new Proxy(close, {
    apply(_, socket, args) {
      if (waitingOn(socket).length) closings.set(socket, args);
      else Reflect.apply(close, socket, args);
    },
  });

  // A page that is leaving takes no commands, so it could not be told to let its messages go.
  globalThis.navigation?.addEventListener("navigate", (event) => {
    if (!messages.size || event.destination.sameDocument || !event.cancelable || event.downloadRequest !== null) return;
    event.preventDefault();
    const { formData, sourceElement: source, navigationType, destination } = event;
    const form = formData && (source?.form ?? source);
    leavePage = () => {
      if (!form) return location[{ push: "assign", reload: "reload" }[navigationType] ?? "replace"](destination.url);
      const hide = (again) => again.stopImmediatePropagation(); // its handlers have run
      addEventListener.call(globalThis, "submit", hide, { capture: true, once: true });
      HTMLFormElement.prototype.requestSubmit.call(form, source === form ? null : source);
    };
  });

  function copyOf(data) {
    if (data instanceof Blob) return data;
    const isBuffer = Object.prototype.toString.call(data) === "[object ArrayBuffer]";
    return isBuffer || ArrayBuffer.isView(data) ? bytesOf(data).slice() : String(data);
  }

  async function contentOf(data) {
    if (typeof data === "string") return { text: data.slice(0, LONGEST_REPORT).toWellFormed() };
    const bytes = bytesOf(data instanceof Blob ? await data.arrayBuffer() : data).subarray(0, LONGEST_REPORT);
    let letters = "";
    for (let at = 0; at < bytes.length; at += 8192) letters += String.fromCharCode(...bytes.subarray(at, at + 8192));
    return { binary: btoa(letters) };
  }

  /** False if the message can no longer be sent. */
  function decide(id, mayGo, isAwaited) {
    const message = messages.get(id);
    if (!message) return false;
    const isOpen = message.socket.readyState === WebSocket.OPEN;
    message.mayGo = mayGo && isOpen;
    if (message.mayGo && isAwaited) answers.set(id, new Promise((settle) => (message.settle = settle)));
    if (!mayGo) leavePage = null;
    if (!message.mayGo) messages.delete(id);
    flush(message.socket);
    return isOpen;
  }

  function flush(socket) {
    let isBlocked = false;
    for (const [id, message] of waitingOn(socket)) {
      // A heartbeat overtakes, or the server would hang up while a person thinks.
      if (message.mayGo && (!isBlocked || (message.isRoutine && !message.settle))) leave(id, message);
      else isBlocked = true;
    }
    if (!isBlocked && closings.has(socket)) Reflect.apply(close, socket, closings.get(socket));
    if (messages.size || !leavePage) return;
    setTimeout(leavePage);
    leavePage = null;
  }

  function leave(id, message) {
    const { socket, data, settle } = message;
    Reflect.apply(send, socket, [data]);
    message.hasLeft = true;
    if (!message.isRoutine) onLeave(socket, data);
    if (!settle) return messages.delete(id);
    const end = (answer) => {
      settle(answer);
      if (messages.delete(id)) flush(socket);
    };
    const once = (type, handler) => addEventListener.call(socket, type, handler, { once: true });
    once("message", ({ data: reply }) => end(typeof reply === "string" ? reply.slice(0, LONGEST_REPORT) : ""));
    once("close", ({ wasClean }) => end(wasClean && closings.has(socket) ? "" : null));
    const look = () => (socket.bufferedAmount && messages.has(id) ? setTimeout(look, REPLY_MILLISECONDS) : end(""));
    setTimeout(look, REPLY_MILLISECONDS);
  }

  return {
    decideMessage: decide,
    /** The reply's text; empty if the socket only stayed open, and null if it closed. */
    answerToMessage: (id) => answers.get(id)?.finally(() => answers.delete(id)),
    stopHoldingMessages() {
      delete globalThis.__siraMessage;
      for (const id of [...messages.keys()]) decide(id, false);
    },
  };
}
