// What the keyboard can reach, where Tab takes the focus, and whether that shows.

const FOCUS_STYLES = [
  "outline",
  "box-shadow",
  "border",
  "border-bottom",
  "border-left",
  "background-color",
  "background-image",
  "color",
  "text-decoration",
  "font-weight",
  "opacity",
  "transform",
  "filter",
  "content",
];
/** These take several presses of Tab to cross, or show a caret of their own. */
const HAS_INNER_STOPS =
  "input:is([type=date], [type=time], [type=datetime-local], [type=month], [type=week]), iframe, audio, video, embed, object";
const HAS_CARET =
  "textarea, [contenteditable], input:not([type=checkbox], [type=radio], [type=button], [type=submit], [type=reset], [type=range], [type=color], [type=file], [type=image])";

/** A script may draw the ring a moment after the focus has come. */
const SCRIPTED_RING_MS = 70;

const KEY_AND_FOCUS_EVENTS = ["keydown", "keyup", "keypress", "blur", "focusout", "focusin"];

const walk = {
  /** @type {El[]} */
  stops: [],
  /** @type {El[]} */
  tabbable: [],
  /** @type {El[]} */
  leadIn: [],
};

/** @param {El} el */
const isTabbable = (el) =>
  (el.tabIndex >= 0 || (el.isContentEditable && !el.hasAttribute("tabindex"))) &&
  !el.matches(":disabled, a:not([href], [tabindex])") &&
  isRendered(el) &&
  !closest(el, "[inert]");

/** @returns {El[]} */
const tabStops = () =>
  onceWhileReading(tabStops, null, () =>
    allElements().filter((el) => el.matches(`${NATIVE}, [tabindex]`) && isTabbable(el)),
  );

/** Whether someone without a mouse can do what this control does. @param {El} el @param {string} kind */
function keyboardAccess(el, kind) {
  // Keys make a button click, but they never press a mouse button.
  const waitsForMouse =
    !handlersOf(el, ["click"]).length && handlersOf(el, ["mousedown", "mouseup", "pointerdown", "pointerup"]).length;
  if (isTabbable(el)) return el.matches(NATIVE) && !(kind === "click" && waitsForMouse) ? "native" : "custom";
  if (kind === "toggle" && !isRendered(el))
    return [...el.labels].some((label) => [label, ...allElements(label)].some(isTabbable)) ? "indirect" : "none";
  const label = labelOf(el);
  const peers = [...(parentOf(el)?.children ?? [])];
  const hasTwin = () =>
    tabStops().some(
      (other) =>
        other !== el &&
        (labelOf(other) === label ||
          (!el.matches(NATIVE) &&
            other.hasAttribute("onclick") &&
            other.getAttribute("onclick") === el.getAttribute("onclick"))),
    );
  const covered =
    !/^(click|submit|link)$/.test(kind) ||
    allElements(el).some(isTabbable) ||
    lineage(el)
      .slice(1)
      .some(
        (outer) =>
          outer.hasAttribute("tabindex") &&
          outer.tabIndex >= 0 &&
          (kindOf(outer) || handlersOf(outer, ["keydown"]).length),
      ) ||
    (closest(el, COMPOSITE) && hearsKeys(el)) ||
    closest(el, `${NATIVE.replace("a[href], button, ", "")}, [aria-hidden=true]`) ||
    (el.hasAttribute("tabindex") &&
      hearsKeys(el) &&
      [...peers, ...(parentOf(parentOf(el) ?? el)?.querySelectorAll("* > *") ?? [])].some(
        (peer) => peer.getAttribute("tabindex") === "0" && peer.localName === el.localName && peer.role === el.role,
      )) ||
    // The small buttons in a combobox or beside a field repeat what its keys do.
    (el.getAttribute("tabindex") === "-1" &&
      lineage(el)
        .slice(1, 4)
        .some(
          (box) =>
            box.getBoundingClientRect().height < 90 &&
            box.querySelector("input:not([type=checkbox], [type=radio], [type=hidden]), [role=combobox]"),
        )) ||
    isBackdrop(el) ||
    el.hasAttribute("accesskey") ||
    el.hasAttribute("aria-keyshortcuts") ||
    hasTwin();
  return covered ? "indirect" : "none";
}

/** The looks of an element and of the neighbours on which a focus ring is often drawn. @param {El} el */
function focusLooks(el) {
  const siblings = [...(parentOf(el)?.children ?? [])].filter((near) => !isTabbable(near)).slice(0, 4);
  const nearby = [
    el,
    parentOf(el),
    el.nextElementSibling,
    ...siblings,
    ...(el.labels ?? []),
    ...allElements(el).slice(0, 8),
  ];
  const drawn = nearby.filter((near) => near && isShown(near) && (near !== el || isVisible(el)));
  return drawn
    .flatMap((near) => [styleOf(near), styleOf(near, "::before"), styleOf(near, "::after")])
    .map((style) =>
      FOCUS_STYLES.map((name) => (name === "outline" && !hasOutline(style) ? "" : style.getPropertyValue(name))),
    )
    .join();
}

/** @param {CSSStyleDeclaration} style */
const hasOutline = (style) =>
  style.outlineStyle !== "none" && parseFloat(style.outlineWidth) > 0 && !/^rgba\(.*, 0\)$/.test(style.outlineColor);

/** What makes two controls look alike, so that one answers for both. @param {El} el */
const lookOf = (el) =>
  `${el.localName}.${withoutNumbers(
    [...el.classList]
      .filter(
        (name) => !SELECTED_CLASS.test(name) && !DECORATION.test(name) && !/^(svelte|css|sc|jsx|astro)-/.test(name),
      )
      .sort()
      .join("."),
  )}`;

/** What decides how a stop answers the keyboard. @param {El} el */
const wiringOf = (el) =>
  lookOf(el) + labelOf(el) + [el, ...bubblePath(el)].flatMap((target) => handlersOf(target, KEY_AND_FOCUS_EVENTS));

function skipLeadIn() {
  walk.stops.push(...walk.leadIn);
  walk.leadIn.at(-1).focus();
}

function beginWalk() {
  const modal = openDialogs().findLast(isModal);
  walk.tabbable = allElements(modal ?? document).filter(isTabbable);
  walk.stops = [];
  const firstOwn = walk.tabbable.findIndex((el) => isVisible(el) && !closest(el, SHARED_CHROME));
  walk.leadIn = walk.tabbable.slice(0, Math.max(firstOwn, 0));
  const inReadingOrder = walk.tabbable.filter((el) => isVisible(el));
  // A positive tabindex is harmless while it agrees with what the eye reads first.
  const forced = inReadingOrder.filter((el) => el.tabIndex > 0).sort((a, b) => a.tabIndex - b.tabIndex);
  const order = [...forced, ...inReadingOrder.filter((el) => el.tabIndex <= 0)];
  const jumps = forced.filter((el, index) => order[index + 1] && readsBefore(order[index + 1], el));
  return {
    expected: walk.tabbable.length,
    inModal: !!modal,
    leadIn:
      walk.leadIn.length > 2 && !forced.length
        ? digest(walk.leadIn.map(wiringOf).join() + document.styleSheets.length)
        : null,
    jumps: jumps
      .slice(0, 10)
      .map((el) => ({ from: locatorOf(el), to: labelOf(order[order.indexOf(el) + 1]), tabindex: el.tabIndex })),
  };
}

/** @param {El} first @param {El} second */
function readsBefore(first, second) {
  const [a, b] = [boxOf(first), boxOf(second)];
  const earlierOnScreen = a.bottom <= b.top || (a.top < b.bottom && a.right <= b.left);
  return earlierOnScreen && !!(first.compareDocumentPosition(second) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/** Where the focus has come to rest after a key press. */
async function focusStop() {
  // A trap often takes the focus back a moment later.
  const soon = () =>
    [...state.timers.values()].some((timer) => timer.cause === state.action?.cause && timer.due < now() + 60);
  for (let tries = 0; tries < 8 && soon(); tries++) await sleep(10);
  return quietly(() => (focused() ? noteStop(focused()) : null));
}

/** @param {El} el */
const hasInnerStops = (el) => el.matches(HAS_INNER_STOPS) || (el.localName.includes("-") && !innerRoot(el));

/** @param {El} el The one that has the focus. */
function noteStop(el) {
  if (!walk.stops.includes(el)) walk.stops.push(el);
  const inner = hasInnerStops(el);
  const plain = inner || el.matches(HAS_CARET) || (hasOutline(styleOf(el)) && isVisible(el) && isOpaque(el));
  return {
    index: walk.stops.indexOf(el),
    locator: locatorOf(el),
    look: lookOf(el),
    innerStops: inner,
    plainlyShown: plain,
  };
}

/**
 * Moves the focus on as Tab would, for as long as no script could tell or interfere. It saves two round trips and a
 * painted frame for each stop. `done` says that the last stop has been passed.
 * @param {number} most
 */
function stride(most) {
  const elements = allElements();
  /** @type {ReturnType<typeof noteStop>[]} */
  const stops = [];
  const isPlainPage =
    state.timers.size + state.sockets.size === 0 &&
    !elements.some((el) => innerRoot(el) || el.tabIndex > 0 || isReactRoot(el) || el.matches("iframe, :modal"));
  const listens = oncePerElement((node) => handlersOf(node, [...KEY_AND_FOCUS_EVENTS, "focus"]).length > 0);
  const isHeard = (/** @type {El} */ el) => [el, ...bubblePath(el)].some(listens);
  const from = focused();
  if (!isPlainPage || (from && isHeard(from))) return { stops, done: false };
  // A page may give the focus to a field as it loads; the stops before that one come round at the end.
  const at = elements.indexOf(from);
  for (const el of [...elements.slice(at + 1), ...elements.slice(0, at + 1)]) {
    if (walk.stops.includes(el) || !isTabbable(el)) continue;
    if (isHeard(el) || stops.length >= most) return { stops, done: false };
    el.focus({ focusVisible: true, preventScroll: true });
    if (focused() === el) stops.push(noteStop(el));
  }
  return { stops, done: true };
}

/** Whether the stop's styles differ with and without the focus. @param {number} index */
async function stylesShowFocus(index) {
  const el = walk.stops[index];
  const looks = () => quietly(() => (finishAnimations(), focusLooks(el)));
  let first;
  for (const delayMs of [0, SCRIPTED_RING_MS]) {
    el.focus({ focusVisible: true });
    if (delayMs) await sleep(delayMs);
    const withFocus = looks();
    if (focused() !== el) return true;
    HTMLElement.prototype.blur.call(el.namespaceURI.endsWith("xhtml") ? el : document.body);
    if (delayMs) await sleep(delayMs);
    if (looks() !== withFocus || withFocus !== (first ??= withFocus)) return true;
  }
  return false;
}

/** The tab stops that the walk never reached. */
const missedStops = () =>
  walk.tabbable.filter(
    (el) => el.isConnected && !walk.stops.includes(el) && isVisible(el) && el.type !== "radio" && !innerRoot(el),
  ).length;

/** Chords that the page's text mentions, one of which may be its way out of a trap. */
const namedKeys = () =>
  [...(document.body?.innerText ?? "").matchAll(/\b(?:ctrl|control|alt|shift)\s?[+-]\s?(?:[a-z]|F\d)\b|\bF6\b/gi)]
    .slice(0, 3)
    .map(([chord]) => chord.replace(/\s?[+-]\s?/, "+"));
