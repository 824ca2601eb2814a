// What a rehearsal must know of a control. Opening a message marks it as read, so unread ones are left alone.

const SAYS_UNREAD = /(^|[^a-z])(unread|unseen|not[ _-]?read|is[_-]?new|ungelesen|non[ _-]lue?s?|no le[ií]dos?)($|[^a-z])/i;
const LIST_ITEM = 'tr,li,article,[role="row"],[role="listitem"],[role="option"],[role="article"]';
const ITEM_DEPTH = 6;

function hasUnreadMark(element) {
  return element.getAttributeNames().some((name) => {
    const value = attribute(element, name);
    if (/^data-(is-?)?(read|seen)$/.test(name)) return /^(false|0|no)$/.test(value);
    if (SAYS_UNREAD.test(name)) return !/^(false|0|no)$/.test(value);
    const isMark = /^(class|title|alt|aria-label|aria-description|data-.*)$/.test(name);
    return isMark && !/\bmark/i.test(value) && SAYS_UNREAD.test(value.replace(/(?<=[a-z])(?=[A-Z])/g, " "));
  });
}

/** The row around a control, or else the largest box that has a like one beside it. */
function itemAround(element) {
  const isLike = (other, node) => other?.localName === node.localName && other.classList[0] === node.classList[0];
  let item = element;
  for (let node = element, depth = 0; node && node !== document.body && depth < ITEM_DEPTH; depth++) {
    if (node.matches(LIST_ITEM)) return node;
    const isRepeated = isLike(node.previousElementSibling, node) || isLike(node.nextElementSibling, node);
    if (hasUnreadMark(node) || (isRepeated && item === element && node.textContent.length < 400)) item = node;
    node = parentOf(node);
  }
  return item;
}

function isUnread(ref) {
  const element = elementOf(ref);
  const item = itemAround(element);
  const isBadge = (one) => !one.children.length && /^\W*(\d+ )?(unread|new)\W*$/i.test(one.textContent);
  const parts = [item, ...item.querySelectorAll("*")];
  const isSaid = SAYS_UNREAD.test(element.textContent) && !isBadge(element); // alone, the word names a filter
  return isSaid || parts.some((one) => hasUnreadMark(one) || (isBadge(one) && !one.closest("a,button")));
}

/** Whether its address shows what a click on it would. */
function isPlainLink(ref) {
  const link = elementOf(ref);
  const forScripts = /^(download|aria-(expanded|haspopup|controls)|(data-)?hx-get|data-(bs-)?(toggle|remote|modal|turbo-frame))$/;
  const hasHandler = handlersOf(link, ["click", "mousedown"]).length > 0 || reactProps(link)?.onClick;
  const fillsTheTab = window === window.top && /^(_self|_blank|_top|)$/.test(attribute(link, "target"));
  return fillsTheTab && !hasHandler && !link.getAttributeNames().some((name) => forScripts.test(name));
}

offer({ isUnread, isPlainLink });
