// What the agent remembers. One agent serves a top document and all its same-origin frames.

/**
 * Nodes come from several frames, so `instanceof` is no use, and frameworks hang their own fields on them.
 * @typedef {any} El
 * @typedef {any} Win
 * @typedef {{kind: string, detail: string, global: boolean}} Effect
 * @typedef {{runs: number, changes: number, keys: Set<string>}} Tally
 * @typedef {{message: string, source: string, line: number, caused: boolean}} PageError
 * @typedef {object} Action One use of one control, and all that it set off.
 * @property {string} cause
 * @property {El} control
 * @property {Map<string, Effect>} effects
 * @property {boolean} pressing The button is down; ripples and focus rings are no effect of the control.
 * @property {boolean} reached An input event arrived at the control.
 * @property {boolean} talked It sent something, so what a socket or stream says next may be its answer.
 * @property {boolean} holdLink Its link is to be noted and not followed.
 * @property {boolean} leadsNowhere Its link is `#` or a missing anchor, so the jump proves nothing.
 * @property {number} changedAt
 * @property {boolean} decorated A ripple or the like answered the press.
 * @property {boolean | undefined} checked Whether the box was ticked before.
 * @property {PageError[]} logged
 * @property {string} stored
 * @property {Set<string>} requests
 * @property {string[]} added
 * @property {string[]} lookups Selectors that it looked for in vain.
 * @property {Map<El, string>} scrolls
 * @property {El[]} dialogs What was on show before it: dialogs, lines of text and elements.
 * @property {Set<string>} lines
 * @property {WeakMap<El, boolean>} shown
 */

/** @type {Win} */
const page = window;
const nativeTimeout = page.setTimeout.bind(page);
const now = performance.now.bind(performance);

const state = {
  /** Who the running code works for: an action, or a background source such as a timer. */
  cause: "load",
  /** @type {Action | null} */
  action: null,
  actions: 0,
  /** A person has touched the page, so what it sends may be their doing. */
  touched: false,
  holdFrames: false,
  /** The agent itself is reading or arranging the page. */
  busy: false,
  changedAt: 0,
  /** @type {PageError[]} */
  errors: [],
  /** @type {string[]} */
  heldFrames: [],
  /** @type {Set<string>} */
  ambientRequests: new Set(),
  /** @type {Map<string, {before: Tally, after: Tally}>} */
  sources: new Map(),
  /** @type {Map<unknown, {cause: string, source: string, due: number, sends: boolean}>} */
  timers: new Map(),
  /** @type {Set<El>} */
  sockets: new Set(),
  /** @type {WeakMap<El, El>} */
  shadows: new WeakMap(),
  /** @type {WeakMap<El, {type: string, listener: any, once: boolean}[]>} */
  listeners: new WeakMap(),
};

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => nativeTimeout(resolve, ms));

/** @param {string} text */
function digest(text) {
  let high = 0x811c9dc5;
  let low = 5381;
  for (let at = 0; at < text.length; at++) {
    high = Math.imul(high ^ text.charCodeAt(at), 0x01000193);
    low = Math.imul(low, 33) + text.charCodeAt(at);
  }
  return (high >>> 0).toString(36) + (low >>> 0).toString(36);
}

/** @param {string | null | undefined} text */
const squeeze = (text, limit = 80) =>
  (text ?? "")
    .slice(0, limit * 40)
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, limit);

/** Blanks out ids and counters, so that two rows of one table read the same. @param {string} text */
const withoutNumbers = (text) => text.replace(/\b[0-9a-f]{8}[0-9a-f-]*\b|\d+/gi, "0");

/** @template T @param {(el: El) => T} work @returns {(el: El) => T} */
function oncePerElement(work) {
  const known = new Map();
  return (el) => (known.has(el) || known.set(el, work(el)), known.get(el));
}

/** What has been worked out while the agent reads the page, which cannot change meanwhile. */
const reading = { known: /** @type {Map<unknown, Map<unknown, any>> | null} */ (null) };

/** @template T @param {unknown} question @param {unknown} subject @param {() => T} work @returns {T} */
function onceWhileReading(question, subject, work) {
  if (!reading.known) return work();
  let answers = reading.known.get(question);
  if (!answers) reading.known.set(question, (answers = new Map()));
  if (!answers.has(subject)) answers.set(subject, work());
  return answers.get(subject);
}

/** @template T @param {() => T} work It must change nothing. */
function whileReading(work) {
  reading.known = new Map();
  try {
    return work();
  } finally {
    reading.known = null;
  }
}

/** Runs the agent's own DOM work without it counting as the page's. @template T @param {() => T} work */
function quietly(work) {
  flushMutations();
  const wasBusy = state.busy;
  state.busy = true;
  try {
    return work();
  } finally {
    mutations.takeRecords();
    state.busy = wasBusy;
  }
}

/**
 * Wraps a method, if the browser has it.
 * @param {any} owner @param {string} name
 * @param {(call: () => any, self: any, args: any[]) => any} around
 */
function wrap(owner, name, around) {
  if (typeof owner?.[name] !== "function") return;
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => around(() => Reflect.apply(original, self, args), self, args),
  });
}
