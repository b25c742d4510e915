// Reads the page as one tree, through shadow roots and same-origin frames.

const HOP = " >>> ";
const GENERATED = /\d{4,}|[0-9a-f]{8}|[:«»]|^_r_|^(radix|headlessui|mui|react-aria|ember|el-id|rc[-_])/i;

/** @param {El} el @returns {El} */
const innerRoot = (el) =>
  el.shadowRoot ?? state.shadows.get(el) ?? (el.localName === "iframe" ? el.contentDocument : null);

/** @param {El} node @returns {El} */
const outerHost = (node) =>
  (node.nodeType === 9 ? node !== document && node.defaultView?.frameElement : node.nodeType === 11 && node.host) ||
  null;

/** @param {El} node @returns {El} */
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? (node.parentNode && outerHost(node.parentNode));

/** The element and those around it, innermost first. @param {El} el @returns {El[]} */
function lineage(el) {
  const chain = [];
  for (let node = el; node; node = parentOf(node)) chain.push(node);
  return chain;
}

/** @param {El} el @param {El} outer */
const within = (el, outer) => lineage(el).includes(outer);

/** @param {El} el @param {string} selector @returns {El} */
const closest = (el, selector) => lineage(el).find((node) => node.matches?.(selector));

/** @param {El} root @param {El[]} found @returns {El[]} */
function allElements(root = document, found = []) {
  const own = root.nodeType === 1 && innerRoot(root);
  if (own) allElements(own, found);
  for (const el of root.querySelectorAll("*")) {
    found.push(el);
    const inner = innerRoot(el);
    if (inner) allElements(inner, found);
  }
  return found;
}

/** @param {El} el @param {string} [pseudo] @returns {CSSStyleDeclaration} */
const styleOf = (el, pseudo) => getComputedStyle(el, pseudo);

/** @param {El} el @returns {boolean} */
function isRendered(el) {
  const frame = outerHost(el.ownerDocument);
  return el.checkVisibility({ visibilityProperty: true }) && (!frame || isRendered(frame));
}

/** Whether a user can bring the element into sight by scrolling alone. @param {El} el @returns {boolean} */
const isVisible = (el) => onceWhileReading(isVisible, el, () => canBeSeen(el));

/** @param {El} el @returns {boolean} */
function canBeSeen(el) {
  if (!isRendered(el)) return false;
  // Clipped to nothing is how text and native fields are kept for screen readers alone.
  const { clip, clipPath } = styleOf(el);
  if (/^rect\((?:[01]px,? ?){4}\)$/.test(clip) || /^inset\((50|100)%\)$/.test(clipPath)) return false;
  let box = el.getBoundingClientRect();
  if (box.width < 2 || box.height < 2) {
    // An inline wrapper around floated or positioned content has no size of its own.
    return styleOf(el).overflow === "visible" && [...el.children].some(isVisible);
  }
  const win = el.ownerDocument.defaultView;
  let position = styleOf(el).position;
  for (const outer of lineage(el).slice(1)) {
    if (position === "fixed" || outer === el.ownerDocument.body || outer.ownerDocument !== el.ownerDocument) break;
    const style = styleOf(outer);
    if (position === "absolute" && style.position === "static") continue;
    position = style.position;
    if (style.overflow === "visible" || /^(contents|inline)$/.test(style.display)) continue;
    const frame = outer.getBoundingClientRect();
    if (frame.width < 2 || frame.height < 2) return false;
    if (/hidden|clip/.test(style.overflowX) && (box.right <= frame.left + 1 || box.left >= frame.right - 1))
      return false;
    if (/hidden|clip/.test(style.overflowY) && (box.bottom <= frame.top + 1 || box.top >= frame.bottom - 1))
      return false;
    if (/auto|scroll/.test(style.overflow)) box = frame;
  }
  if (position === "fixed")
    return box.right > 1 && box.bottom > 1 && box.left < win.innerWidth - 1 && box.top < win.innerHeight - 1;
  return box.right + win.scrollX > 1 && box.bottom + win.scrollY > 1;
}

/** @param {El} el */
const isOpaque = (el) => el.checkVisibility({ opacityProperty: true });

/** @param {El} el */
const isShown = (el) => el.checkVisibility({ opacityProperty: true, visibilityProperty: true });

/** How far the element's frame is from the top viewport's corner. @param {El} el @returns {[number, number]} */
function frameOffset(el) {
  const frame = outerHost(el.ownerDocument);
  if (!frame) return [0, 0];
  const [x, y] = frameOffset(frame);
  const box = frame.getBoundingClientRect();
  const style = styleOf(frame);
  return [
    x + box.left + frame.clientLeft + parseFloat(style.paddingLeft),
    y + box.top + frame.clientTop + parseFloat(style.paddingTop),
  ];
}

/** @param {El} el @param {DOMRect} box */
function boxOf(el, box = el.getBoundingClientRect()) {
  const [x, y] = frameOffset(el);
  return new DOMRect(box.x + x, box.y + y, box.width, box.height);
}

/** @param {number} x @param {number} y @returns {El} */
function elementAt(x, y) {
  /** @type {El} */
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = innerRoot(hit));) {
    const [left, top] = frameOffset(inner.documentElement ?? hit);
    const deeper = inner.elementFromPoint(x - left, y - top);
    if (!deeper || deeper.getRootNode() !== inner) break;
    hit = deeper;
  }
  return hit;
}

/** @returns {El} */
function focused() {
  /** @type {El} */
  let el = document.activeElement;
  while (el && innerRoot(el)?.activeElement) el = innerRoot(el).activeElement;
  return el?.localName === "body" ? outerHost(el.ownerDocument) : el;
}

/** @param {El} el @returns {string} */
function stableId(el) {
  const id = el.getAttribute("id") ?? "";
  return GENERATED.test(id) ? "" : id;
}

/** @param {El} el @returns {string} */
const selectorOf = (el) => onceWhileReading(selectorOf, el, () => buildSelector(el));

/** @param {El} el @returns {string} */
function buildSelector(el) {
  const root = el.getRootNode();
  const steps = [];
  for (let node = el; node; node = node.parentElement) {
    const id = stableId(node);
    if (id && root.getElementById?.(id) === node) {
      steps.unshift(`#${CSS.escape(id)}`);
      break;
    }
    let place = 1;
    for (let other = node; (other = other.previousElementSibling);) if (other.localName === node.localName) place++;
    let later = node.nextElementSibling;
    while (later && later.localName !== node.localName) later = later.nextElementSibling;
    steps.unshift(CSS.escape(node.localName) + (place > 1 || later ? `:nth-of-type(${place})` : ""));
    if (node.localName === "body") break;
  }
  const host = outerHost(root);
  return (host ? selectorOf(host) + HOP : "") + steps.join(" > ");
}

/** @param {string} selector @returns {El} */
function select(selector) {
  /** @type {El} */
  let found = null;
  try {
    for (const step of selector.split(HOP)) {
      const root = found ? innerRoot(found) : document;
      const matches = [...root.querySelectorAll(step)];
      found = matches.find((el) => selector.startsWith(selectorOf(el))) ?? matches[0];
      if (!found) return null;
    }
  } catch {
    return null;
  }
  return found;
}

/** @param {El} el @returns {string} */
function textOf(el) {
  const slotted = [...el.querySelectorAll("slot")]
    .flatMap((slot) => slot.assignedNodes())
    .map((node) => node.textContent);
  const [written, shown] = [squeeze(el.textContent), isRendered(el) ? squeeze(el.innerText) : ""];
  // As written where only a style sheet changes its case, so that it can be found in the source.
  return squeeze(`${shown && shown.toLowerCase() !== written.toLowerCase() ? shown : written} ${slotted.join(" ")}`);
}

/** What a user would call the element. @param {El} el @returns {string} */
const labelOf = (el) => onceWhileReading(labelOf, el, () => findLabel(el));

/** @param {El} el @returns {string} */
function findLabel(el) {
  const root = el.getRootNode();
  const attribute = (/** @type {string} */ name) => squeeze(el.getAttribute(name));
  const isField = el.matches("input, select, textarea, [contenteditable]");
  const shown = el.matches("input:is([type=submit], [type=button], [type=reset])")
    ? squeeze(el.value || el.type)
    : isField
      ? ""
      : textOf(el);
  if (/\p{L}{2}/u.test(shown)) return shown;
  const namers = attribute("aria-labelledby")
    .split(" ")
    .map((id) => root.getElementById?.(id));
  const label = el.labels?.[0];
  return (
    attribute("aria-label") ||
    squeeze(namers.map((namer) => namer?.textContent ?? "").join(" ")) ||
    (label && squeeze(label.textContent.replace(el.textContent, ""))) ||
    attribute("title") ||
    attribute("alt") ||
    attribute("placeholder") ||
    shown ||
    squeeze(el.querySelector("img[alt]")?.alt) ||
    attribute("name") ||
    stableId(el)
  );
}

/** @param {El} el */
const locatorOf = (el) => ({ selector: selectorOf(el), label: labelOf(el) });

/** The element's place in its template, the same in every row and on every page. @param {El} el */
const outlineOf = (el, depth = 4) =>
  lineage(el)
    .slice(0, depth)
    .map((node) => node.localName + withoutNumbers(node.nodeType === 1 && stableId(node) ? `#${stableId(node)}` : ""))
    .join("<");

/** Names an element for a person. @param {El} el */
const describe = (el) =>
  `<${el.localName}${
    stableId(el)
      ? `#${stableId(el)}`
      : [...el.classList]
          .slice(0, 2)
          .map((name) => `.${name}`)
          .join("")
  }>`;

/** The lines of text on show. @param {El[]} elements @returns {string[]} */
function visibleLines(elements) {
  const roots = elements.flatMap((el) => {
    const inner = innerRoot(el);
    return inner ? (inner.body ? [inner.body] : [...inner.children]) : [];
  });
  return [document.body, ...roots]
    .filter((root) => root && (root === document.body || isRendered(root)))
    .flatMap((root) => (root.innerText ?? "").slice(0, 200_000).split("\n"))
    .map((line) => squeeze(line, 300))
    .filter(Boolean);
}
