// Puts the page back as it was loaded, so that the next control needs no load of its own. That is the same as a fresh
// load only if every handler that ran is pure, and nothing watches the document; otherwise it refuses.

const UNDONE_EVENTS = wordSet(`
  click dblclick auxclick contextmenu mousedown mouseup mouseover mouseout mouseenter mouseleave mousemove pointerdown
  pointerup pointerover pointerout pointerenter pointerleave pointermove keydown keyup keypress beforeinput input change
  select selectstart selectionchange focus blur focusin focusout submit formdata reset invalid search command`);
/** These come again, or come late, when a change is undone. */
const ECHOED_EVENTS = wordSet(`
  toggle beforetoggle close cancel scroll scrollend resize load error transitionrun transitionstart transitionend
  animationstart animationend`);

/**
 * @typedef {object} Journal
 * @property {string} markup
 * @property {string} address
 * @property {El} focus
 * @property {{field: El, value: string, checked: boolean, selected: boolean}[]} fields
 * @property {Map<El, [number, number]>} scrolls
 * @property {MutationObserver} observer
 * @property {MutationRecord[]} records
 * @property {Set<string>} handlers The source of those that ran.
 * @property {boolean} spoilt
 */
const past = { journal: /** @type {Journal | null} */ (null), watched: false };

/** @param {Win} win */
function followHandlers(win) {
  const note = (/** @type {Event} */ event) => {
    const { journal } = past;
    if (!journal || journal.spoilt) return;
    for (const target of event.composedPath()) {
      const handlers = handlersOf(target, [event.type]);
      handlers.forEach((source) => journal.handlers.add(source));
      const isSpent = state.listeners.get(target)?.some(({ type, once }) => once && type === event.type);
      journal.spoilt ||= isSpent || isReactRoot(target) || (handlers.length > 0 && ECHOED_EVENTS.has(event.type));
    }
  };
  // An element's `load` never reaches the window.
  for (const type of [...UNDONE_EVENTS, ...ECHOED_EVENTS])
    (type === "load" ? win.document : win).addEventListener(type, note, true);
  for (const name of ["MutationObserver", "ResizeObserver", "IntersectionObserver"])
    wrap(win[name].prototype, "observe", (begin, observer) => {
      past.watched ||= observer !== mutations && !state.busy;
      return begin();
    });
}

/** Whether a change to the document could reach a script by another way than an event. */
const isWatched = () =>
  past.watched ||
  state.timers.size + state.sockets.size > 0 ||
  allElements().some((el) => innerRoot(el) || el.matches("iframe, video, audio, canvas") || el.localName.includes("-"));

const isScrolled = (/** @type {El} */ el) => el.scrollTop !== 0 || el.scrollLeft !== 0;

function beginJournal() {
  /** @type {MutationRecord[]} */
  const records = [];
  const observer = new MutationObserver((more) => more.forEach((record) => records.push(record)));
  observer.observe(document, { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true });
  const fields = [...document.querySelectorAll("input, textarea, option")];
  past.journal = {
    markup: document.documentElement.outerHTML,
    address: location.href,
    focus: focused(),
    fields: fields.map((/** @type {El} */ field) => ({
      field,
      value: field.value,
      checked: field.checked,
      selected: field.selected,
    })),
    scrolls: new Map(
      allElements()
        .filter(isScrolled)
        .map((el) => [el, [el.scrollLeft, el.scrollTop]]),
    ),
    observer,
    records,
    handlers: new Set(),
    spoilt: false,
  };
}

/** @param {any} record */
function revert({ type, target, attributeName, attributeNamespace, oldValue, addedNodes, removedNodes, nextSibling }) {
  if (type === "characterData") target.data = oldValue;
  else if (type === "attributes" && oldValue === null) target.removeAttributeNS(attributeNamespace, attributeName);
  else if (type === "attributes") target.setAttributeNS(attributeNamespace, attributeName, oldValue);
  for (const node of addedNodes) node.remove();
  for (const node of removedNodes) target.insertBefore(node, nextSibling);
}

/** @param {Journal} journal */
function putBack({ observer, records, fields, scrolls, focus }) {
  for (const layer of /** @type {NodeListOf<El>} */ (document.querySelectorAll(":modal, :popover-open")))
    if (layer.matches(":modal")) layer.close();
    else layer.hidePopover();
  if (focused() !== focus) focused()?.blur();
  [...records.splice(0), ...observer.takeRecords()].reverse().forEach(revert);
  for (const { field, value, checked, selected } of fields) {
    if (field.localName === "option") field.selected = selected;
    else if (field.value !== value) field.value = value;
    if (field.checked !== checked) field.checked = checked;
  }
  focus?.focus({ preventScroll: true });
  getSelection()?.removeAllRanges();
  for (const el of new Set([...scrolls.keys(), ...allElements().filter(isScrolled)])) {
    const [left, top] = scrolls.get(el) ?? [0, 0];
    el.scrollTo({ left, top, behavior: "instant" });
  }
  finishAnimations();
  observer.takeRecords();
}

/** Whether the page is now as it was loaded. */
function undo() {
  const { journal } = past;
  if (!journal) return false;
  const isSound = () => !journal.spoilt && [...journal.handlers].every((source) => isPure(source));
  journal.records.push(...journal.observer.takeRecords());
  const isTouched = journal.records.length + journal.handlers.size > 0 || state.touched;
  try {
    journal.spoilt = !isSound() || location.href !== journal.address || (isTouched && isWatched());
    if (!journal.spoilt) putBack(journal);
    journal.spoilt = !isSound() || document.documentElement.outerHTML !== journal.markup;
  } catch {
    // A node has gone where the records do not follow it.
    journal.spoilt = true;
  }
  journal.handlers.clear();
  return !journal.spoilt;
}
