// The session's own clipboard. Python keeps it, as types and their texts; the system's is neither read nor written.

const clipboard = { lent: {}, takesKeys: false };

function transferOf(content) {
  const transfer = new DataTransfer();
  for (const [kind, text] of Object.entries(content)) transfer.setData(kind, text);
  return transfer;
}

/** What the page put in the event, or null when it left the work to the browser. */
function sendClipboardEvent(type, content) {
  const clipboardData = transferOf(content);
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  (focusedElement() ?? document).dispatchEvent(event);
  const texts = Object.fromEntries(clipboardData.types.map((kind) => [kind, clipboardData.getData(kind)]));
  return event.defaultPrevented ? texts : null;
}

function selectedContent() {
  const field = focusedElement();
  if (field?.type === "password") return {};
  if (field?.selectionEnd > field?.selectionStart)
    return { "text/plain": field.value.slice(field.selectionStart, field.selectionEnd) };
  const selection = getSelection();
  if (!String(selection)) return {};
  const holder = document.createElement("div");
  holder.append(selection.getRangeAt(0).cloneContents());
  return { "text/plain": String(selection), "text/html": holder.innerHTML };
}

function keepCopy(content) {
  if (!Object.keys(content).length) return;
  clipboard.lent = content;
  window.__siraCopied?.(stringify(content));
}

function copyOrCut(type) {
  const byPage = sendClipboardEvent(type, {});
  const content = byPage ?? selectedContent();
  keepCopy(content);
  if (type === "cut" && !byPage && content["text/plain"]) document.execCommand("delete");
  return true;
}

/** True when the page has made the edit in its own way. */
function offerInput(inputType, more) {
  const targetRanges = getSelection().rangeCount ? [new StaticRange(getSelection().getRangeAt(0))] : [];
  const init = { inputType, targetRanges, bubbles: true, cancelable: true, composed: true, ...more };
  return !focusedElement().dispatchEvent(new InputEvent("beforeinput", init));
}

const offerPaste = (content) =>
  Boolean(sendClipboardEvent("paste", content)) ||
  (focusedElement()?.isContentEditable && offerInput("insertFromPaste", { dataTransfer: transferOf(content) }));

function pasteContent(content) {
  if (offerPaste(content)) return;
  const html = focusedElement()?.isContentEditable && content["text/html"];
  if (html) document.execCommand("insertHTML", false, html);
  else if (content["text/plain"]) document.execCommand("insertText", false, content["text/plain"]);
}

/** Only while the agent presses a shortcut. A person at the window keeps their own clipboard. */
function divertShortcut(event) {
  if (!event.isTrusted || !clipboard.takesKeys) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  if (event.type === "paste") pasteContent(clipboard.lent);
  else copyOrCut(event.type);
}

function divertShortcuts(isOn) {
  clipboard.takesKeys = isOn;
  // Added anew each time, since document.open() drops listeners.
  for (const type of ["copy", "cut", "paste"]) listen.call(window, type, divertShortcut, true);
}

function readableClipboard() {
  if (!navigator.userActivation.isActive) throw new DOMException("Read permission denied.", "NotAllowedError");
  return clipboard.lent;
}

divertShortcuts(false);

intercept(Document.prototype, "execCommand", (run, self, args) => {
  const command = String(args[0]).toLowerCase();
  return command === "copy" || command === "cut" ? copyOrCut(command) : Reflect.apply(run, self, args);
});

// The browser offers this interface to secure origins only.
if (navigator.clipboard) {
  const methods = Object.getPrototypeOf(navigator.clipboard);
  intercept(methods, "readText", async () => readableClipboard()["text/plain"] ?? "");
  intercept(methods, "writeText", async (_, __, [text]) => keepCopy({ "text/plain": String(text) }));
  intercept(methods, "read", async () => {
    const blobs = Object.entries(readableClipboard()).map(([type, text]) => [type, new Blob([text], { type })]);
    return blobs.length ? [new ClipboardItem(Object.fromEntries(blobs))] : [];
  });
  intercept(methods, "write", async (_, __, [[item]]) => {
    const content = {};
    for (const type of item.types)
      if (type.startsWith("text/")) content[type] = await (await item.getType(type)).text();
    keepCopy(content);
  });
}

offer({ divertShortcuts, lendClipboard: (content) => void (clipboard.lent = content) });
