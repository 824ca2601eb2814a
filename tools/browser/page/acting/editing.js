// Reading, selecting and pasting in code and rich-text editors.

/** An element that only takes an editor's keys, while the text is drawn elsewhere. */
const isKeySink = (element) => Boolean(element.editContext) || (element.localName === "textarea" && faces.has(element));

let editing = null; // the editor that is being written in, and what is around it

/** False when there is nothing to select. In a block editor, Control+a would then select every block. */
function prepareToSelectAll(ref) {
  const element = focusedField(ref);
  editing = { element, around: [] };
  for (let node = parentOf(element); node; node = parentOf(node)) editing.around.push(node);
  if (isKeySink(element)) return true;
  if (!lettersOf(element).text.trim() && !element.querySelector("img")) return false;
  const selection = getSelection();
  if (!selection.isCollapsed) selection.collapseToEnd();
  return true;
}

function keepSelectionInside(ref) {
  const element = fieldOf(ref);
  if (!isKeySink(element) && (getSelection().isCollapsed || focusedElement() !== element)) selectText(ref);
}

const hasSelection = (ref) => isKeySink(fieldOf(ref)) || !getSelection().isCollapsed;

/** With everything selected. An editor that copies no HTML holds plain text, of which it may have drawn a part. */
function editorContent(ref) {
  const element = fieldOf(ref);
  const copied = hasSelection(ref) ? sendClipboardEvent("copy", {}) : null;
  const isPlain = isKeySink(element) || (copied && "text/plain" in copied && !copied["text/html"]);
  if (!isPlain) return { text: lettersOf(element).text, html: copied?.["text/html"] || element.innerHTML };
  const text = ((copied ?? selectedContent())["text/plain"] ?? "").replace(/\r\n/g, "\n");
  return { text: text === "\n" ? "" : text, html: null }; // with nothing to select, the empty line is copied
}

/** A block editor makes a field of each paragraph. The text is then that of what holds them. */
function drawnText() {
  const { element, around } = editing;
  const focused = focusedElement();
  const hasMoved = focused?.isContentEditable && !isInside(focused, element);
  if (element.isConnected && !hasMoved)
    return { text: lettersOf(element).text, mayBeWhole: !isKeySink(element), isSplit: false };
  const holder = around.find((node) => node.isConnected && (!hasMoved || isInside(focused, node)));
  return holder?.querySelector("[contenteditable]")
    ? { text: lettersOf(holder).text, mayBeWhole: true, isSplit: true }
    : null;
}

/** An element's text with a line for each block, and for each character the place just before it. */
function lettersOf(root) {
  let text = "";
  const places = [];
  let end = [root, 0];
  const add = (character, place) => {
    text += character;
    places.push(place);
  };
  const endLine = () => text && !text.endsWith("\n") && add("\n", end);
  (function read(parent) {
    const keepsSpaces = /^(preserve|break-spaces)/.test(getComputedStyle(parent).whiteSpaceCollapse);
    for (const node of parent.childNodes) {
      if (node.nodeType === 3) {
        for (let offset = 0; offset < node.length; offset++) {
          const character = node.data[offset];
          const collapses = !keepsSpaces && /[ \n\t]/.test(character);
          if (/[\u200b\ufeff]/.test(character) || (collapses && /^$|[ \n]/.test(text.slice(-1)))) continue;
          add(collapses || character === "\xa0" ? " " : character, [node, offset]);
          end = [node, offset + 1];
        }
      } else if (node.nodeType === 1) {
        const display = getComputedStyle(node).display;
        const isPlaceholder = parent.isContentEditable && !node.isContentEditable && display === "block";
        if (display === "none" || isPlaceholder) continue;
        const isBlock = !/^(inline|contents|ruby)/.test(display);
        if (node.localName === "br") add("\n", end);
        if (isBlock) endLine();
        read(node);
        if (isBlock) endLine();
      }
    }
  })(root);
  text = text.replace(/\n$/, "");
  return { text, places: [...places.slice(0, text.length), end] };
}

/** Selects `old`, or only the least that must change for it to become `text`: what stays keeps its formatting. */
function selectPart(ref, old, text, onlyLeast) {
  const { text: whole, places } = lettersOf(focusedField(ref));
  const pattern = old.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
  const found = old ? [...whole.matchAll(new RegExp(pattern, "g"))] : [{ 0: "", index: whole.length }];
  if (found.length !== 1) return { places: found.length };
  let [start, end] = [found[0].index, found[0].index + found[0][0].length];
  const expected = whole.slice(0, start) + text + whole.slice(end);
  const [before, after] = [[...found[0][0]], [...text]];
  while (onlyLeast && before.length && before[0] === after[0]) start += (before.shift(), after.shift()).length;
  while (onlyLeast && before.length && before.at(-1) === after.at(-1)) end -= (before.pop(), after.pop()).length;
  // Text takes the look of the character before the caret, or of the first that it replaces.
  const behind = (index) =>
    index && whole[index - 1] !== "\n" ? [places[index - 1][0], places[index - 1][1] + 1] : places[index];
  getSelection().setBaseAndExtent(...(start === end ? behind(start) : places[start]), ...behind(end));
  return { places: 1, inserted: after.join(""), expected };
}

/** Where they do, an empty line between them adds nothing. */
function paragraphsStandApart() {
  const style = getComputedStyle(editing.element.querySelector("p") ?? editing.element);
  return parseFloat(style.marginTop) + parseFloat(style.marginBottom) > 0;
}

const isFormatted = () => editableText(editing.element, true) !== editableText(editing.element, false);

function pasteInto(ref, text, html) {
  const isPlain = isKeySink(focusedField(ref)) || !html;
  pasteContent({ "text/plain": text, ...(isPlain ? {} : { "text/html": html }) });
}

/** Where no script takes the paste, the text goes in as if typed, unless `prefersHtml`. */
function pasteAtFocus(_, text, html, prefersHtml) {
  const rich = isKeySink(editing.element) ? {} : { "text/html": `<meta charset="utf-8">${html}` };
  if (offerPaste({ "text/plain": text, ...rich })) return;
  document.execCommand(prefersHtml ? "insertHTML" : "insertText", false, prefersHtml ? html : text);
}

/** Enter may send a message, so this does what the browser does after that key. Gives the keys if they are needed. */
async function breakParagraph() {
  const editor = focusedElement();
  if (editor.matches("p,h1,h2,h3,h4,h5,h6") || isKeySink(editor)) return ["Enter"]; // a block is no message box
  const before = editor.innerHTML;
  if (!offerInput("insertParagraph")) document.execCommand("insertParagraph");
  await nextFrame();
  return editor.innerHTML === before ? ["Enter", "Shift"] : null;
}

offer({ prepareToSelectAll, keepSelectionInside, hasSelection, editorContent, drawnText });
offer({ selectPart, paragraphsStandApart, isFormatted, pasteInto, pasteAtFocus, breakParagraph });
