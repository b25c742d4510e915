// Digests all that axe-core's verdict on an element rests on, so that a template is judged once and not on every page.
// Whatever is in doubt goes into the digest, or leaves the element without one: that only costs a run of axe.

const SHOWN_BY = [
  ..."display visibility position float overflow opacity clip clip-path filter mix-blend-mode pointer-events".split(
    " ",
  ),
  ..."color background-color background-image font-size font-weight font-style font-family".split(" "),
  ..."text-shadow text-decoration -webkit-text-stroke -webkit-text-fill-color content-visibility z-index".split(" "),
];
/** What else can tell a link from the text around it. */
const LINK_SHOWN_BY = ["border-top", "border-right", "border-bottom", "border-left", "outline"];
const WORDED = /^(alt|title|placeholder|value|label|summary|aria-(label|description|valuetext|placeholder))$/;
const REFERRING = /^(for|headers|aria-(labelledby|describedby|controls|activedescendant|errormessage|details|flowto))$/;
const OPAQUE_VALUE = /^(href|src|srcset|action|name|content)$/;
const UNREAD = /^(id|class|style|data-|on|hx-)/;
const TARGET = `${NATIVE}, ${WIDGET}, [tabindex]`;
const LANDMARK = /^(main|navigation|banner|contentinfo|complementary|region|search|form|document)$/;
const JUDGED_BY_CONTENT = `${NATIVE}, label, svg, object, [role], [aria-hidden]`;
/** With one of these, the tree that axe sees is not the document's. */
const OTHER_TREES = "iframe, frame, map, [aria-owns]";
/** Pairs of boxes to compare. Beyond it, axe itself is as quick. */
const MAX_COMPARISONS = 2e7;
const MIN_TARGET = 24;

/** Words are alike; marks, single letters and icons are not. @param {string} text */
function sortOfText(text) {
  const bare = text.trim();
  if (bare.length > 1 && /[\p{L}\p{N}]/u.test(bare)) return "words";
  return /^[a-z\d]$/i.test(bare) ? "letter" : bare ? bare.slice(0, 20) : text ? " " : "";
}

/** @param {El} el */
const ownText = (el) => [...el.childNodes].map((node) => (node.nodeType === 3 ? node.data : "")).join("");

/** @param {Iterable<string>} parts */
const distinct = (parts) => [...new Set(parts)].join();

/** The element by itself: its name, its attributes and how it is drawn. @param {El} el */
function selfOf(el) {
  const parts = [el.localName];
  for (const { name, value } of el.attributes) {
    if (UNREAD.test(name)) continue;
    const isOpaque = REFERRING.test(name) || (OPAQUE_VALUE.test(name) && el.localName !== "meta");
    parts.push(name, WORDED.test(name) ? sortOfText(value) : isOpaque ? value.replace(/(?<=^#?)[^#][^]*/, "x") : value);
  }
  const style = styleOf(el);
  if (!el.checkVisibility()) return digest(`${parts} unrendered ${style.display} ${style.visibility}`);
  for (const name of SHOWN_BY) parts.push(style.getPropertyValue(name));
  if (el.matches("a, [role=link]")) for (const name of LINK_SHOWN_BY) parts.push(style.getPropertyValue(name));
  for (const drawn of [styleOf(el, "::before"), styleOf(el, "::after")])
    if (drawn.content !== "none")
      parts.push(drawn.content, drawn.position, drawn.background, drawn.width, drawn.height);
  return digest(parts.join("|"));
}

/** @param {DOMRect} a @param {DOMRect} b */
const boxesMeet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @param {DOMRect} inner @param {DOMRect} outer */
const boxInside = (inner, outer) =>
  inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom;

/** @param {DOMRect} box @param {DOMRect} from */
const placeFrom = (box, from) => [box.x - from.x, box.y - from.y, box.width, box.height].map((px) => px.toFixed(1));

/** Whether the size or the spacing of one target could fail because of the other. @param {DOMRect} box @param {DOMRect} other */
function crowds(box, other) {
  if (boxesMeet(box, other)) return true;
  if (Math.min(box.width, box.height) >= MIN_TARGET) return false;
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const toEdge = Math.hypot(Math.max(other.left - x, 0, x - other.right), Math.max(other.top - y, 0, y - other.bottom));
  const toCentre = Math.hypot(other.x + other.width / 2 - x, other.y + other.height / 2 - y);
  return toEdge < MIN_TARGET / 2 + 0.5 || toCentre < MIN_TARGET + 0.5;
}

/** @param {El} el */
function paints(el) {
  const style = styleOf(el);
  return (
    style.backgroundColor !== "rgba(0, 0, 0, 0)" ||
    style.backgroundImage !== "none" ||
    style.position !== "static" ||
    style.overflow !== "visible" ||
    style.transform !== "none" ||
    el.matches("img, svg, canvas, video, object, embed")
  );
}

/** Where each element stands among the others. Null if there are too many. @param {El[]} elements @param {(el: El) => string} self */
function placesAmong(elements, self) {
  const drawn = elements.filter((el) => el.checkVisibility());
  const boxes = new Map(drawn.map((el) => [el, /** @type {DOMRect} */ (el.getBoundingClientRect())]));
  const withBoxes = (/** @type {El[]} */ chosen) =>
    chosen.map((el) => ({ el, box: /** @type {DOMRect} */ (boxes.get(el)) }));
  const [painted, targets] = [withBoxes(drawn.filter(paints)), withBoxes(drawn.filter((el) => el.matches(TARGET)))];
  if (drawn.length * (painted.length + targets.length) > MAX_COMPARISONS) return null;
  return (/** @type {El} */ el) => {
    const box = boxes.get(el);
    if (!box) return "";
    const parts = [box.width < 2, box.height < 2, box.right + scrollX <= 0, box.bottom + scrollY <= 0].map(String);
    const isTarget = el.matches(TARGET);
    if (!isTarget && !ownText(el).trim()) return parts.join();
    const beside = (/** @type {{el: El, box: DOMRect}} */ other) => `${self(other.el)} ${placeFrom(other.box, box)}`;
    // Text that runs out of its own box may lie on another ground.
    if (el.scrollWidth > el.clientWidth + 1) parts.push(`spills ${el.scrollWidth}`);
    for (const other of painted) {
      if (other.el === el) continue;
      if (other.el.contains(el))
        parts.push(boxInside(box, other.box) ? "in" : boxesMeet(box, other.box) ? "across" : "out");
      else if (boxesMeet(box, other.box) && !el.contains(other.el)) parts.push(beside(other));
    }
    if (!isTarget) return parts.join();
    const near = targets.filter((other) => other.el !== el && crowds(box, other.box));
    const wraps = el.getClientRects().length > 1;
    return `${parts} ${wraps} ${near.length || wraps ? placeFrom(box, box) + sentenceAround(el) : ""} ${near.map(beside)}`;
  };
}

/** The text that an inline element stands in, unless all of it is links. @param {El} el */
function sentenceAround(el) {
  if (!styleOf(el).display.startsWith("inline")) return "";
  const block = lineage(el).find((node) => !styleOf(node).display.startsWith("inline"));
  if (!block) return "";
  const length = (/** @type {El} */ node) => node.textContent.replace(/\s/g, "").length;
  const linked = [...block.querySelectorAll("a[href]")].reduce((sum, link) => sum + length(link), 0);
  return linked === length(block) ? "" : digest(`${block.innerText}|${el.textContent}`.replace(/\d/g, "0"));
}

/** A name that is given must hold the words that are shown. @param {El} el */
function wordingOf(el) {
  const namers = (el.getAttribute("aria-labelledby") ?? "")
    .split(/\s+/)
    .map((/** @type {string} */ id) => document.getElementById(id));
  const [shown, given] = [
    el.textContent,
    el.getAttribute("aria-label") + namers.map((/** @type {El} */ it) => it?.textContent),
  ];
  return shown.trim() && digest(`${shown}|${given}`);
}

/** How a list or a table is built. @param {El} el @param {(el: El) => string} self */
function buildOf(el, self) {
  const cell = (/** @type {El} */ it) => `${self(it)}${!!it.textContent.trim()}${it.childElementCount > 0}`;
  if (el.localName === "table")
    return Math.min(el.rows.length, 3) + distinct([...el.rows].map((row) => [...row.cells].map(cell).join()));
  if (!el.matches("ul, ol, dl, menu")) return "";
  const items = [...el.querySelectorAll(el.localName === "dl" ? ":scope > *, :scope > div > *" : ":scope > *")];
  return items
    .map((item) => self(item) + (item.localName === "li" ? "" : sortOfText(ownText(item))))
    .filter((it, at, all) => it !== all[at - 1])
    .join();
}

/** What the rules about the whole page ask. */
const pageFacts = () =>
  sortOfText(document.title) +
  ["a[href]", "a[href^='#']", "h1, h2, h3, h4, h5, h6, [role=heading]", "main, [role=main]"].map((selector) =>
    [...document.querySelectorAll(selector)].some(isRendered),
  );

/** Null for a page, or an element, whose verdicts cannot be told from another's. @returns {Map<El, string | null> | null} */
function likenesses() {
  const elements = allElements();
  if (document.querySelector(OTHER_TREES) || elements.some(innerRoot)) return null;
  const self = oncePerElement(selfOf);
  const placeOf = placesAmong(elements, self);
  if (!placeOf) return null;
  const isBlocked = !!document.querySelector(":modal");
  /** @type {(el: El) => string} */
  const path = oncePerElement((el) => digest(`${self(el)} ${el.parentElement ? path(el.parentElement) : isBlocked}`));
  /** @type {(el: El) => string} */
  const content = oncePerElement((el) =>
    digest(self(el) + sortOfText(ownText(el)) + distinct([...el.children].map(content))),
  );
  const ids = Map.groupBy(elements, (el) => el.getAttribute("id"));
  const named = (/** @type {string} */ id) => ids.get(id)?.map((it) => path(it) + content(it)) ?? id;
  const likeness = (/** @type {El} */ el) => {
    const id = el.getAttribute("id");
    if (el.matches("audio, video, [style*=important i]") || (id && Number(ids.get(id)?.length) > 1)) return null;
    const scrolls =
      /auto|scroll/.test(styleOf(el).overflow) &&
      [el.scrollWidth - el.clientWidth, el.scrollHeight - el.clientHeight].map((px) => Math.min(px, 20));
    const byContent = scrolls || (el.matches(JUDGED_BY_CONTENT) && !LANDMARK.test(el.getAttribute("role") ?? ""));
    const references = [...el.attributes].filter(({ name }) => REFERRING.test(name));
    const parts = [
      path(el),
      byContent ? content(el) : sortOfText(ownText(el)),
      scrolls,
      placeOf(el),
      buildOf(el, self),
      references.map(({ value }) => value.trim().split(/\s+/).map(named)),
      [...(el.labels ?? [])].map((label) => path(label) + content(label)),
      el.matches("a[href], [role=link]") && sentenceAround(el),
      byContent && el.matches("[aria-label], [aria-labelledby]") && wordingOf(el),
      el === document.documentElement && pageFacts(),
    ];
    return digest(parts.join("|"));
  };
  return new Map(elements.map((el) => [el, likeness(el)]));
}
