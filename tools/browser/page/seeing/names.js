// What a control is called: its accessible name, else the words beside it or whatever the page offers about its icon.

const HINT_ATTRIBUTES = [
  "title",
  "alt",
  "data-tooltip",
  "data-tooltip-content",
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

const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

/** A recalled control keeps names that came from its own tree alone. */
function keptNamesOf(control) {
  const mayKeep = walked.remembers && !hasClosedSheet && !labels.has(control.element);
  if (mayKeep && control.names) return control.names;
  const doubtsBefore = doubts;
  const names = namesOf(control);
  control.names = mayKeep && doubts === doubtsBefore ? names : null;
  return names;
}

/** The name, and the caption where the control shows or hints at other words. */
function namesOf(control) {
  const { element, role } = control;
  const isTooltip = role === "hoverable" && control.isAtomic; // what hovering shows is its title
  const isMarkedUp = WIDGET_ROLES.has(role) || CELL_ROLE.test(role) || control.isField || isTooltip;
  const isLabelled = labels.has(element) || element.matches("[aria-label],[aria-labelledby]");
  const [given, untyped] = isMarkedUp || isLabelled ? accessibleName(element, role, control.isOnHover) : ["", ""];
  if (untyped !== given) return { name: given, untyped };
  const name = labels.has(element) || element.hasAttribute("aria-labelledby") ? given.replace(/\s*:$/, "") : given;
  if (name && isLabelled) return { name };
  const caption = captionOf(control);
  return { name: name || caption || guessedName(control), caption: name && caption !== name ? caption : "" };
}

function captionOf(control) {
  const { element, role } = control;
  if (role === "scrollarea" || (role === "combobox" && !control.isField)) return "";
  if (control.isField) return squeeze(attribute(element, "placeholder") || attribute(element, "data-placeholder"));
  const shown = control.isOnHover && role === "clickable" ? squeeze(element.textContent) : "";
  const text = withoutIcons(shown || textBetween(control.at, control.end, SHORT_TEXT)).trim();
  if (hasWords(text) || (control.isOnHover && role !== "clickable")) return text;
  const hint = iconHint(element);
  return hint === text ? text : `${text} ${hint}`.trim();
}

/** For a control that browsers leave without a name. */
function guessedName(control) {
  doubt();
  const { element, role } = control;
  if (role === "scrollarea") return attribute(element, "id");
  if (role === "combobox" && !control.isField) return labelBefore(control) || closedText(control);
  if (!control.isField || role === "button") return iconName(element);
  const choice = role === "radio" ? attribute(element, "value") : "";
  return neighbouringText(control) || `${attribute(element, "name") || attribute(element, "id")} ${choice}`.trim();
}

/** What a scripted dropdown shows while it is closed: its text up to the list that it may hold. */
function closedText({ at, end }) {
  const inner = walked.tokens.slice(at + 1, end).findIndex((token) => token.kind === CONTROL && isPopupPart(token));
  return textBetween(at, inner < 0 ? end : at + 1 + inner, SHORT_TEXT) || textBetween(at, end, SHORT_TEXT);
}

const isPopupPart = ({ role, isField }) => isField || /^(option|menuitem|link)/.test(role);

/** A dropdown shows words of its own, so those before it name it only when the two plainly belong together. */
function labelBefore(control) {
  const token = neighbouringToken(control);
  if (!token) return "";
  const holder = parentOf(token.node);
  const around = ancestor(holder, (node) => isInside(control.element, node));
  const [words, box] = [boxOfToken(token), control.element.getBoundingClientRect()];
  const isAlone = around !== document.body && around.childElementCount <= 3 && !around.querySelector(":scope > * ~ p");
  const isLabel = holder.closest("label,dt,th,legend") || words.bottom > box.top + SAME_LINE || isAlone;
  return isLabel ? neighbouringText(control) : "";
}

const stepToLabel = (control) => (/checkbox|radio/.test(control.role) ? 1 : -1);

/** The text just before a field with no label, or just after a checkbox. */
function neighbouringToken(control) {
  const step = stepToLabel(control);
  for (let index = step > 0 ? control.end + 1 : control.at - 1, seen = 0; seen < 8; index += step) {
    const token = walked.tokens[index];
    if (token?.kind !== SPACE) seen++;
    if (!token || token.kind === CONTROL || token.kind === END || token.prefix?.startsWith("#")) break;
    if (step > 0 && (token.kind === BREAK || token.kind === CELL)) break;
    if (token.kind === TEXT && hasWords(token.text))
      return token.node.parentElement?.closest("h1,h2,h3") ? null : { ...token, index };
  }
  return null;
}

/** The whole run of text that ends, or starts, there. A sentence is no label, nor is another control's text. */
function neighbouringText(control) {
  const [token, step] = [neighbouringToken(control), stepToLabel(control)];
  if (!token || token.place.inControl) return "";
  // Scripts put a hidden file input anywhere, such as after the footer.
  const around = control.role === "file" && ancestor(parentOf(token.node), (node) => isInside(control.element, node));
  if (around === document.body && !isShown(control.element)) return "";
  const { index } = token;
  let far = index;
  while (Math.abs(far - index) < 20 && [TEXT, SPACE].includes(walked.tokens[far + step]?.kind)) far += step;
  const text = textBetween(Math.min(index, far), Math.max(index, far) + 1).replace(/\s*:$/, "");
  return text.length <= (step > 0 ? 120 : 45) && (step > 0 || !/\w \w.*[.!]$|: /.test(text)) ? text : "";
}

function firstOfParts(element, read) {
  return [element, ...[...element.querySelectorAll("*")].slice(0, 8)].map(read).find(Boolean) ?? "";
}

function iconHint(element) {
  const stated = (part) => ["aria-label", ...HINT_ATTRIBUTES].map((name) => attribute(part, name)).find(Boolean);
  const titled = (part) => part.localName === "title" && part.textContent;
  return squeeze(firstOfParts(element, stated) || firstOfParts(element, titled));
}

function iconName(element) {
  const first = (read) => firstOfParts(element, read);
  const name =
    iconHint(element) ||
    first(iconClass) ||
    first(pictureName) ||
    first(generatedSign) ||
    shapeName(element) ||
    WEAK_ATTRIBUTES.map((name) => attribute(element, name)).find(Boolean) ||
    first((part) => meaningful(attribute(part, "class"))) ||
    fileStem(attribute(element, "href"));
  const direction = DIRECTION.exec(attribute(element, "class"))?.[1] ?? "";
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

function generatedSign(element) {
  return ["::before", "::after"]
    .map((pseudo) => generatedBy(element, pseudo)?.spoken ?? "")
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
