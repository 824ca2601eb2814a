// What a control is called: its label or text, else whatever the page offers about its icon.

const HINT_ATTRIBUTES = [
  "title",
  "alt",
  "data-tooltip",
  "data-title",
  "data-original-title",
  "data-label",
  "data-icon",
];
const WEAK_ATTRIBUTES = ["data-action", "data-testid", "data-color", "data-value", "name", "id"];
const ICON_CLASS =
  /(?:^|\s)(?:fa|bi|icon|ico|glyphicon|mdi|ti|ri|lucide|feather|octicon|ui-icon|ion|pi)[-_]+([\w-]+)|([\w-]+)[-_]icon\b/gi;
const DIRECTION = /[_-](up|down|next|prev|previous)(?:$|\s)/;
const STYLE_WORDS =
  /^(solid|regular|light|fw|lg|sm|xs|md|xl|\dx|btn|button|icon|primary|secondary|default|active|ui|js|svg|col|row|only|corner|all|state|widget)$/i;

let labels = new Map(); // control -> its <label>s. `element.labels` would search the whole page each time.

function collectLabels(root) {
  for (const label of root.querySelectorAll("label")) {
    const control = label.control;
    if (control) labels.set(control, [...(labels.get(control) ?? []), label]);
  }
}

/** The words inside a label, hidden or not, without those of the fields in it. */
function wordsIn(node) {
  if (node.nodeType === 3) return node.data;
  if (node.nodeType !== 1 || node.matches("select,textarea,input,script,style")) return "";
  const own = attribute(node, "aria-label") || attribute(node, "alt");
  if (own) return ` ${own} `;
  const children = node.localName === "slot" ? node.assignedNodes({ flatten: true }) : node.childNodes;
  const shown = [...children].filter((child) => child.nodeType !== 1 || getComputedStyle(child).display !== "none");
  const words = shown.map(wordsIn).join("");
  return getComputedStyle(node).display === "inline" && node.localName !== "br" ? words : ` ${words} `;
}

function givenName(element) {
  const sources = referenced(element, "aria-labelledby").filter((source) => !element.contains(source));
  const label = squeeze(sources.map(wordsIn).join(" ")) || squeeze(attribute(element, "aria-label"));
  return label || squeeze((labels.get(element) ?? []).map(wordsIn).join(" ")).replace(/\s*:$/, "");
}

function fieldName(element, textBefore) {
  const hint = ["placeholder", "aria-placeholder", "data-placeholder", "title"].map((name) => attribute(element, name));
  return squeeze(hint.find(Boolean) ?? "") || textBefore || attribute(element, "name") || attribute(element, "id");
}

/** A name for text that says little, such as "×" or nothing at all. */
function iconName(element, text, isMarkedUp = true) {
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 8)];
  const first = (read) => parts.map(read).find(Boolean);
  const stated =
    first((part) => ["aria-label", ...HINT_ATTRIBUTES].map((name) => attribute(part, name)).find(Boolean)) ||
    first((part) => part.localName === "title" && part.textContent);
  if (text) return stated && squeeze(stated) !== text ? `${text} ${squeeze(stated)}` : text;
  const name =
    stated ||
    (isMarkedUp && squeeze(wordsIn(element))) || // text for screen readers; in a plain box it is just hidden
    first(iconClass) ||
    first(pictureName) ||
    first(generatedText) ||
    shapeName(element) ||
    WEAK_ATTRIBUTES.map((name) => attribute(element, name)).find(Boolean) ||
    first((part) => meaningful(attribute(part, "class"))) ||
    fileStem(attribute(element, "href"));
  const direction = (!stated && DIRECTION.exec(attribute(element, "class"))?.[1]) || "";
  const full = name && !name.includes(direction) ? `${name} ${direction}` : name;
  return squeeze(full || colourOf(getComputedStyle(element).backgroundColor));
}

function meaningful(classes) {
  const words = classes.split(/[\s_-]+/).filter((word) => /^[a-z]{2,}$/i.test(word) && !STYLE_WORDS.test(word));
  return [...new Set(words)].slice(0, 4).join(" ");
}

function iconClass(element) {
  return meaningful(
    [...attribute(element, "class").matchAll(ICON_CLASS)].map((match) => match[1] ?? match[2]).join(" "),
  );
}

function pictureName(element) {
  if (element.localName === "use")
    return (attribute(element, "href") || attribute(element, "xlink:href")).split("#").pop();
  if (element.matches("img,input")) return fileStem(attribute(element, "src"));
  const style = getComputedStyle(element);
  return fileStem(/url\("(.*?)"\)/.exec(`${style.content} ${style.backgroundImage} ${style.maskImage}`)?.[1] ?? "");
}

function fileStem(address) {
  if (/^(data|blob|javascript):/.test(address)) return "";
  return (
    address
      .split(/[?#]/)[0]
      .split("/")
      .filter(Boolean)
      .pop()
      ?.replace(/\.\w{2,4}$/, "") ?? ""
  );
}

function generatedText(element) {
  const contents = ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo).content);
  // Icon fonts use private code points, which mean nothing to a reader.
  return contents
    .map((content) => /^"(.*)"$/.exec(content)?.[1].replace(/\p{Co}/gu, "") ?? "")
    .join("")
    .trim();
}

function shapeName(element) {
  if (!element.ownerSVGElement) return "";
  const box = element.getBoundingClientRect();
  const colour = /^[a-z]+$/.test(attribute(element, "fill"))
    ? attribute(element, "fill")
    : colourOf(getComputedStyle(element).fill);
  return squeeze(
    `${colour} ${element.localName} ${attribute(element, "id")} ${Math.round(box.width)}x${Math.round(box.height)}`,
  );
}

function colourOf(css) {
  const [red, green, blue, alpha] = css.match(/[\d.]+/g)?.map(Number) ?? [];
  if (blue === undefined || alpha === 0) return "";
  return "#" + [red, green, blue].map((part) => Math.round(part).toString(16).padStart(2, "0")).join("");
}
