// The controls that bring more of a list, and what the page says of its length. They are among the last snapshot's.

const pagingWords = (words) =>
  new RegExp(
    `^(go to |show |view )?(the |page |página )?(${words})( \\d+)?( (page|seite|pagina|página|страница|results|posts|entries|items|rows))?$`,
  );
const PAGING_WORDS = {
  next: pagingWords(
    "next|older|weiter|nächste|vor|suivante?|siguiente|próxim[ao]|seguinte|successiv[ao]|avanti|volgende|nästa|następna|далее|следующая|впер[её]д|次へ?|次のページ|下一页|下一頁|다음",
  ),
  previous: pagingWords(
    "prev|previous|newer|zurück|vorherige|précédente?|anterior|precedente|vorige|föregående|poprzednia|назад|предыдущая|前へ?|前のページ|上一页|上一頁|이전",
  ),
  first: pagingWords("first|erste|première|primera|primeira|prima|eerste|первая|最初|首页"),
};
const PAGING_SIGNS = { next: /^[›>→❯▶▸⟩»]$/, previous: /^[‹<←❮◀◂⟨«]$/, first: /^(\|[<‹]|<<|‹‹|⏮|⇤)$/ };
const PAGING_ICONS = {
  first: /\bfirst\b|(double|chevrons|angles).*\bleft\b/,
  last: /\blast\b|(double|chevrons|angles).*\bright\b/,
  next: /\b(next|right|forward)\b/,
  previous: /\b(prev|previous|left|before|back)\b/,
};
const MORE_WORDS =
  /^((load|show|see|view|fetch) (\d+ )?(more|older|next)( \S+){0,3}|more( results| items| posts)?|(mehr|weitere)( \S+)? (laden|anzeigen)|(voir|afficher|charger) plus.*|(ver|cargar|mostrar|carregar) (más|mais).*|(mostra|carica) altr[io]|meer laden|(показать|загрузить) ещ[её]|もっと見る|加载更多)$/;
const PAGER_MARK = /pagin|pager|paging|page-?(nav|numbers|links|item)|\bpages\b/i;
const PAGING_ROLE = /^(link|button|clickable|menuitem|option|tab)$/;
const OPENS_OR_SORTS =
  '[aria-haspopup]:not([aria-haspopup="false"]),[aria-expanded],summary,th *,[role="columnheader"] *';
const OTHER_STEPPER = /carousel|swiper|slick|slideshow|calendar|date-?picker|wizard|stepper/i;
const COUNTED = String.raw`\d{1,3}(?:[,.\s]\d{3})+|\d+`;
const OUT_OF = String.raw`\s*(?:of|out of|/|von|sur|de|di|van|av|из)\s*`;
const ROW_RANGE = new RegExp(
  `(${COUNTED})\\s*(?:[-–—]|to|bis|à|a)\\s*(${COUNTED})(?: \\p{L}+)?${OUT_OF}(${COUNTED})(?![\\d+/])`,
  "iu",
);
const PAGE_OF = new RegExp(`(?:page|seite|p[aá]gina|страница)\\s*(\\d+)${OUT_OF}(${COUNTED})`, "iu");
const SHOWN_OF = new RegExp(
  `(?:showing|displaying|loaded|^)\\s*(?:${COUNTED})${OUT_OF}(${COUNTED})(?= \\p{L}|$)(?!.*selected)`,
  "iu",
);
const ROW_COUNT = new RegExp(
  `(?:^|[\\s(])(${COUNTED}) (?:total |matching )?(?:items|results|entries|records|rows|matches|in total)\\b(?! (?:per|a|in|selected)\\b| ?/)|^total(?: rows| items| records| results):? (${COUNTED})$`,
  "iu",
);
const SOME_COUNT = new RegExp(
  `^(?:showing |all |total:? )?(${COUNTED}) \\p{L}+(?: \\p{L}+){0,2}\\.?$|^\\p{L}+(?: \\p{L}+)? \\((${COUNTED})\\)$|\\btotal:? (${COUNTED})\\)?$`,
  "iu",
);
const LONGEST_CLAIM = 110;

const countIn = (text) => Number(text.replace(/\D/g, ""));
const bareWords = (text) => squeeze(text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " "));
const marksOfBox = (element) =>
  ["class", "id", "aria-label", "data-testid"].map((name) => attribute(element, name)).join(" ");

/** For an item or a band in a list that is no record, but its pager or its "load more". */
function looksLikePaging(element) {
  const text = element.textContent.length < 400 ? squeeze(element.textContent) : "";
  if (!text || !(element.matches("a,button") || element.querySelector('a,button,[role="button"]'))) return false;
  const words = bareWords(text);
  if (MORE_WORDS.test(words) || PAGING_WORDS.next.test(words) || PAGER_MARK.test(marksOfBox(element))) return true;
  return element.matches("td") && (!/\p{L}/u.test(text) || (/\b(next|previous)\b/.test(words) && words.length < 60));
}

function sharedDepth(element, root) {
  return depthUnder(
    ancestor(element, (node) => isInside(root, node)),
    null,
  );
}

/** Whether something outside the rows is about this list, and not about another one that is nearer to it. */
function ownerTest() {
  const { root, drawn } = reading;
  const rows = new Set(drawn.flatMap((row) => row.parts));
  reading.rivals ??= listsOfPage().filter(
    (list) =>
      list.weight &&
      list.fields > 1 &&
      list.items.length > (list.shape.tag ? 2 : 0) &&
      !isInside(list.root, root) &&
      !isInside(root, list.root),
  );
  const follows = (element, other) =>
    Boolean(other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING);
  return (element) => {
    if (!element.isConnected || isSetAside(element) || ancestor(element, (node) => rows.has(node))) return false;
    const depth = sharedDepth(element, root);
    return !reading.rivals.some(({ root: rival, shape, items }) => {
      if (
        !rival.isConnected ||
        (shape.tag && (items.length < 5 || isInside(element, rival) || rival.closest(MARGINAL)))
      )
        return false;
      const other = sharedDepth(element, rival);
      if (other !== depth) return other > depth;
      return follows(element, rival)
        ? follows(rival, root) || !follows(element, root)
        : !follows(element, root) && follows(root, rival);
    });
  };
}

function wayOfControl({ element, record }) {
  const text = squeeze(withoutIcons(element.innerText ?? ""));
  const words = [record.name, text, attribute(element, "title")].map(bareWords);
  const number = words.map((one) => /^(?:(?:go to |goto )?(?:page|seite|p[aá]gina) )?(\d+)$/.exec(one)).find(Boolean);
  if (number) return { way: "number", number: Number(number[1]) };
  if (words.some((one) => MORE_WORDS.test(one))) return { way: "more" };
  for (const [way, pattern] of Object.entries(PAGING_WORDS))
    if (words.some((one) => pattern.test(one))) return { way, isSaid: true, isSure: /page|seite/.test(words) };
  const rel = /\b(next|prev)/.exec(attribute(element, "rel"))?.[1];
  if (rel) return { way: rel === "next" ? rel : "previous", isSaid: true };
  if (/^(…|\.\.\.)$/.test(text)) return { way: "gap" };
  if (words.some((one) => /^(go to )?last( page)?$/.test(one))) return { way: "last" };
  for (const [way, pattern] of Object.entries(PAGING_SIGNS))
    if (pattern.test(text)) return { way, isDouble: /[«»]/.test(text) };
  const hints = [element, parentOf(element), ...[...element.querySelectorAll("*")].slice(0, 3)].map(marksOfBox);
  const hint = bareWords(`${record.name} ${hints.join(" ")}`.replace(/([a-z])([A-Z])/g, "$1 $2"));
  const isMute = !hasWords(text) || isLigature(getComputedStyle(element.firstElementChild ?? element));
  const way = Object.keys(PAGING_ICONS).find((one) => PAGING_ICONS[one].test(hint));
  const isClassed = PAGER_MARK.test(hint) && /\b(next|prev|previous)\b/.test(bareWords(hints.slice(0, 2).join(" ")));
  return way && (isMute || isClassed) ? { way } : null;
}

function isSwitchedOff(element) {
  const isMarked = (one) => /(^|[\s_-])(disabled|inactive|unavailable)($|\s)/i.test(attribute(one, "class"));
  return (
    isDisabled(element) ||
    isMarked(element) ||
    isMarked(parentOf(element)) ||
    getComputedStyle(element).pointerEvents === "none"
  );
}

/** Another page of a list differs in its query, or in a number that follows the list's own path. */
function staysInList(address) {
  const stem = (url) => url.pathname.replace(/(\/(page|p|seite)[/_-]?\d+|\/index)?(\.html?|\.php)?\/?$/, "");
  return !/^https?:/.test(address) || stem(new URL(address)) === stem(location);
}

function nearBoxes(element) {
  const boxes = [];
  for (let node = element; node && boxes.length < 5 && !isInside(reading.root, node); node = parentOf(node))
    boxes.push(node);
  return boxes;
}

/** Those of this list that may turn its pages. `isPager` says that they do. */
function pagingControls(isOurs) {
  const found = walked.controls.flatMap((control) => {
    const { element, record, role } = control;
    const way =
      record && PAGING_ROLE.test(role) && !element.matches(OPENS_OR_SORTS) && isOurs(element) && wayOfControl(control);
    const boxes = way && nearBoxes(element);
    return way && !boxes.some((box) => OTHER_STEPPER.test(marksOfBox(box)))
      ? [{ ...way, ...record, element, boxes }]
      : [];
  });
  const areBeside = (one, other) =>
    parentOf(one.element) === parentOf(other.element) || one.boxes.slice(0, 3).some((box) => other.boxes.includes(box));
  return found.map((one) => {
    const fellows = found.filter((other) => other !== one && areBeside(one, other));
    return { ...one, isPager: turnsPages(one, fellows) };
  });
}

function turnsPages({ element, way, number, href, boxes, isSaid, isSure }, fellows) {
  const [stays, isBelow] = [staysInList(href ?? ""), isBelowList(element)];
  if (way === "more") return stays && isBelow;
  if (isSure || boxes.some((box) => PAGER_MARK.test(marksOfBox(box)))) return true;
  if (fellows.some((other) => other.way === "number" && !(Math.abs(other.number - number) > 2))) return true;
  const tellsPlace = (box) =>
    box.textContent.length < 200 && (isRowRange(box.innerText) || PAGE_OF.test(box.innerText));
  if (stays && boxes.slice(0, 3).some(tellsPlace)) return true;
  if (way === "number") return stays && new RegExp(`\\b(p|paged?)[=/]${number}\\b`).test(href);
  const hasFellow = fellows.some((other) => other.way !== way && /next|previous/.test(other.way));
  if (!isSaid) return stays && hasFellow && isBelow;
  if (stays) return way === "next" || Boolean(href) || hasFellow || isBelow;
  // The record after this one has such an address too, and its link mostly stands above.
  const stem = (address) => address.replace(/[?#].*|[/_-]?\d+|\/$/g, "").replace(/\/$/, "");
  return (way === "next" && element.matches('[rel~="next"]')) || (isBelow && stem(href) === stem(location.href));
}

function isBelowList(element) {
  const lastRow = reading.drawn.at(-1)?.element ?? reading.root;
  const [box, list] = [element.getBoundingClientRect(), boxOfRow(reading.root.closest("canvas") ?? reading.root)];
  const isAfter = box.top >= Math.min(boxOfRow(lastRow).top, list.bottom - SAME_LINE);
  return isAfter && box.right > list.left && box.left < list.right;
}

/** The number of this page in a numbered pager: the one that is marked, or that cannot be pressed. */
function currentNumber(numbers) {
  const isMarked = (one) =>
    (one.ariaCurrent && one.ariaCurrent !== "false") ||
    one.ariaSelected === "true" ||
    /(^|[\s_-])(active|current|selected|this-page)($|\s)/i.test(attribute(one, "class"));
  const marked = numbers.find(({ element }) => isMarked(element) || isMarked(parentOf(element)) || isDisabled(element));
  if (marked) return marked.number;
  for (const box of numbers[0]?.boxes.slice(1, 4) ?? []) {
    const texts = [box, ...box.querySelectorAll("*")]
      .filter(
        (one) => isDisplayed(one) && !numbers.some(({ element }) => isInside(one, element)) && !one.closest("select"),
      )
      .flatMap((one) => [...one.childNodes].filter((node) => node.nodeType === 3).map((node) => bareWords(node.data)));
    const isNeighbour = (text) => /^\d+$/.test(text) && numbers.some(({ number }) => Math.abs(number - text) === 1);
    if (texts.some(isNeighbour)) return Number(texts.find(isNeighbour));
  }
  return null;
}

/** Short texts outside the rows that hold a number, the nearest to the list first. */
function claimsAround(isOurs) {
  const rows = new Set(reading.drawn.flatMap((row) => row.parts));
  const enters = (one) => !rows.has(one) && one.localName !== "select" && getComputedStyle(one).display !== "none";
  const holdsRows = (one) => isInside(reading.root, one) || isInside(aside?.parent, one);
  const isShort = (one) => !holdsRows(one) && one.textContent.length < 1000 && /\d/.test(one.textContent);
  return elementsUnder(document.documentElement, enters)
    .filter((one) => !rows.has(one) && one.localName !== "select" && isShort(one) && isDisplayed(one))
    .map((element) => ({ element, text: textOfPieces(piecesOf(element).filter((piece) => piece.kind === "text")) }))
    .filter(({ element, text }) => text.length <= LONGEST_CLAIM && /\d/.test(text) && isOurs(element))
    .map((claim) => ({ ...claim, depth: sharedDepth(claim.element, reading.root) }))
    .sort((one, other) => other.depth - one.depth || one.text.length - other.text.length);
}

/** Each {count, text, isSure}, the most telling first. */
function totalsAmong(claims) {
  const totals = [];
  const add = (pattern, isSure, among = claims) => {
    for (const { text } of among) {
      const match = pattern.exec(text);
      const count = match && match.findLast(Boolean);
      if (count) totals.push({ count: countIn(count), text: match[0].trim(), isSure });
    }
  };
  const inner = claims.filter(({ element }) => !element.closest(`${MARGINAL},a,button`));
  add(
    ROW_RANGE,
    true,
    claims.filter(({ text }) => isRowRange(text)),
  );
  add(
    SHOWN_OF,
    true,
    inner.filter(({ text }) => /\p{L}{3}.*\p{L}{3}/u.test(text) && !PAGE_OF.test(text) && !/pages\b/.test(text)),
  );
  const [rowCount, setSize] = [attribute(reading.root, "aria-rowcount"), reading.drawn[0]?.element.ariaSetSize];
  const { headerRows, known } = reading;
  // The count takes in the header's rows, though some grids leave them out.
  const isWithout = known.length === Number(rowCount) || known[0]?.index === 1;
  if (rowCount > 0)
    totals.push({ count: rowCount - (isWithout ? 0 : headerRows), text: "aria-rowcount", isSure: true });
  if (setSize > 0 && reading.shape.tag) totals.push({ count: Number(setSize), text: "aria-setsize", isSure: true });
  add(ROW_COUNT, true, inner);
  add(
    SOME_COUNT,
    false,
    claims.filter(({ text }) => !/\b(per|ago|selected)\b/i.test(text) && !RELATIVE_TIME.test(text)),
  );
  return totals;
}

function isRowRange(text) {
  const [from, to, all] = ROW_RANGE.exec(text)?.slice(1).map(countIn) ?? [];
  return from <= to && to <= all;
}

/** `expected` is this page's number by counting, for a pager that does not show it. */
function readPager(expected) {
  if (!reading?.root.isConnected) return null;
  const isOurs = ownerTest();
  const claims = claimsAround(isOurs);
  const candidates = pagingControls(isOurs);
  const all = candidates.filter((one) => one.isPager);
  const passed = candidates.find(
    (one) =>
      one.href &&
      !one.isPager &&
      ((one.way === "next" && one.isSaid) || (one.way === "more" && isBelowList(one.element))),
  );
  const depths = all.map(({ element }) => sharedDepth(element, reading.root));
  const nearest = Math.max(...depths.filter((_, at) => all[at].way !== "more"));
  const controls = all.filter(({ way }, at) => way === "more" || depths[at] === nearest);
  const ofWay = (way) => controls.filter((one) => one.way === way);
  const numbers = ofWay("number");
  const [page, pages] =
    claims
      .map(({ text }) => PAGE_OF.exec(text))
      .find(Boolean)
      ?.slice(1)
      .map(countIn) ?? [];
  const range = claims.find(({ text }) => isRowRange(text));
  const [from, to, count] = range ? ROW_RANGE.exec(range.text).slice(1).map(countIn) : [];
  const current = page ?? currentNumber(numbers) ?? (from <= 1 ? 1 : null);
  const single = (way) => ofWay(way).find((one) => !one.isDouble) ?? ofWay(way)[0];
  const numbered = (number) => numbers.find((one) => one.number === number);
  const highest = numbers.findLast((one) => one.number < current);
  const onward =
    !numbers.some((one) => one.number > current) &&
    highest &&
    ofWay("gap").find(
      ({ element }) => highest.element.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
    );
  const usable = (...choices) => {
    const one = choices.find((choice) => choice && !isSwitchedOff(choice.element) && choice.href !== location.href);
    return one ? { ref: one.ref, name: one.name } : null;
  };
  const hinted = document.querySelector('link[rel~="next"]')?.href;
  const isHinted = hinted && !all.length && staysInList(hinted);
  return {
    isLater: current > 1 || from > 1,
    isEarlier: page < pages || to < count || Boolean(current && numbered(current + 1)),
    start: from ?? null,
    mark: [current, from, location.href, reading.drawn[0]?.content].join(),
    first: current === 1 ? null : usable(numbered(1), single("first")),
    previous: current === 1 ? null : usable(single("previous")),
    next: isHinted
      ? { url: hinted, name: "next" }
      : page >= pages
        ? null
        : usable(single("next"), numbered((current ?? expected) + 1), onward),
    more: usable(ofWay("more")[0]),
    totals: totalsAmong(claims),
    passedOver: all.length ? "" : (passed?.name ?? ""),
    isCut: isCut(),
  };
}

offer({ readPager });
