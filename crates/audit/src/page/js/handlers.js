// What is wired to an element: listeners, framework props, inline handlers and htmx attributes.

const CLICK_EVENTS = ["click", "mousedown", "mouseup", "pointerdown", "pointerup"];
const HTMX_VERBS = ["get", "post", "put", "patch", "delete"];
const REACT_PROPS = /** @type {Record<string, string>} */ ({ dblclick: "ondoubleclick" });
const NOT_CALLS = new Set(
  "if for while switch catch function return typeof void new await async this event import super do else in of delete".split(
    " ",
  ),
);
const STRINGS_AND_COMMENTS = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|\/\/.*|\/\*[^]*?\*\//g;

/** @param {Win} win */
function recordListeners(win) {
  wrap(win.EventTarget.prototype, "addEventListener", (add, self, [type, listener, options]) => {
    const target = self ?? win;
    const once = !!options?.once;
    if (listener && !state.busy)
      state.listeners.set(target, [...(state.listeners.get(target) ?? []).slice(-200), { type, listener, once }]);
    return add();
  });
  wrap(win.EventTarget.prototype, "removeEventListener", (remove, self, [type, listener]) => {
    const known = state.listeners.get(self ?? win);
    if (known)
      state.listeners.set(
        self ?? win,
        known.filter((other) => other.type !== type || other.listener !== listener),
      );
    return remove();
  });
}

/** React's root hears everything; the handlers that matter are in each element's props. @param {El} target */
const isReactRoot = (target) =>
  target.nodeType === 1 && Object.keys(target).some((key) => key.startsWith("__reactContainer"));

/** The source of each handler that the target itself has for these events. @param {El} target @param {string[]} types @returns {string[]} */
const handlersOf = (target, types) => onceWhileReading(types.join(), target, () => findHandlers(target, types));

/** @param {El} target @param {string[]} types @returns {string[]} */
function findHandlers(target, types) {
  const found = [];
  if (isReactRoot(target)) return [];
  const queried = page.jQuery?._data?.(target, "events");
  const own = target.nodeType === 1 ? Reflect.ownKeys(target) : [];
  for (const { type, listener } of state.listeners.get(target) ?? []) {
    // Vue keeps the real handler on its invoker, and jQuery in its own table.
    if (types.includes(type) && !queried?.[type]) found.push(listener.value ?? listener.handleEvent ?? listener);
  }
  const props = target[own.find((key) => String(key).startsWith("__reactProps")) ?? ""];
  const svelte = target[own.find((key) => String(key) === "Symbol(events)") ?? ""];
  for (const type of types) {
    // Reading the property would compile the attribute, and report its error to the page.
    const inline = target.getAttribute?.(`on${type}`);
    const react = Object.keys(props ?? {}).find((key) => key.toLowerCase() === (REACT_PROPS[type] ?? `on${type}`));
    found.push(
      inline ?? (props ? react && props[react] : target[`on${type}`]),
      target[`__${type}`],
      target[`$$${type}`],
      svelte?.[type],
    );
    for (const entry of queried?.[type] ?? []) found.push(entry.handler);
  }
  return found.filter(Boolean).map((handler) => String(handler).slice(0, 2000));
}

/** Everything that an event on the element bubbles through. @param {El} el @returns {El[]} */
const bubblePath = (el) => [
  ...new Set([
    ...lineage(el)
      .slice(1)
      .flatMap((node) => [node, node.getRootNode()]),
    el.getRootNode(),
    el.ownerDocument.defaultView,
  ]),
];

/** Whether a script could move to the element with the arrow keys. @param {El} el */
const hearsKeys = (el) =>
  [el, ...(parentOf(el)?.children ?? []), ...bubblePath(el)].some(
    (target) => handlersOf(target, ["keydown", "keyup"]).length,
  ) || !!closest(el, "[role=listbox], [aria-activedescendant]");

/** @param {El} el @returns {{event: string, code: string}[]} */
function inlineHandlers(el) {
  const found = el
    .getAttributeNames()
    .filter((/** @type {string} */ name) => name.startsWith("on") && name in el)
    .map((/** @type {string} */ name) => ({ event: name.slice(2), code: el.getAttribute(name) }));
  const script = /^\s*javascript:([^]*)/i.exec(el.getAttribute("href") ?? "")?.[1];
  if (script) found.push({ event: "click", code: script.replace(/(%[0-9a-f]{2})+/gi, decodeSafely) });
  return found;
}

/** @param {string} text */
function decodeSafely(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The global names that some code calls, such as `save` or `app` in `app.save()`. @param {string} code */
function calledNames(code) {
  const bare = code.replace(STRINGS_AND_COMMENTS, '""');
  const names = [...bare.matchAll(/(?<![.\w$])([A-Za-z_$][\w$]*)(?:\.[\w$]+)*\s*\(/g)].map((match) => match[1]);
  const isLocal = (/** @type {string} */ name) =>
    new RegExp(
      `(?:var|let|const|function|typeof|window\\.)\\s*${name}\\b|\\b${name}\\s*(?:=[^=]|[,)][^;]*(?:=>|\\{)|&&|\\?)`,
    ).test(bare);
  return [...new Set(names)].filter((name) => !NOT_CALLS.has(name) && !name.includes("$") && !isLocal(name));
}

/** Looks a name up as an inline handler would; `let` and `const` globals are not on `window`. @param {El} el @param {string} name */
function resolveGlobal(el, name) {
  const scope = [el, el.form, el.ownerDocument].find((candidate) => candidate && name in candidate);
  try {
    return scope
      ? (scope[name] ?? null)
      : el.ownerDocument.defaultView.eval(`typeof ${name} === "undefined" ? undefined : ${name}`);
  } catch {
    return null;
  }
}

/** @type {Map<string, string>} */
const syntaxErrors = new Map();

/** @param {string} code */
function syntaxErrorIn(code) {
  if (!syntaxErrors.has(code)) {
    try {
      Function("event", code);
      syntaxErrors.set(code, "");
    } catch (error) {
      syntaxErrors.set(code, error instanceof SyntaxError ? error.message : "");
    }
  }
  return syntaxErrors.get(code);
}

/** What is wrong with the element's inline handlers, without running them. @param {El} el */
function inlineFault(el) {
  for (const { event, code } of inlineHandlers(el)) {
    const message = syntaxErrorIn(code);
    if (message) return { kind: "syntax", event, code: squeeze(code, 200), detail: message };
    const missing = calledNames(code).find((name) => resolveGlobal(el, name) === undefined);
    if (missing) return { kind: "undefined", event, code: squeeze(code, 200), detail: missing };
  }
  return null;
}

/** Adds the source of the global functions that the code calls, two calls deep. @param {El} el @param {string} code */
function withCallees(el, code) {
  if (!code) return code;
  const seen = new Set();
  let all = code;
  for (let depth = 0; depth < 2; depth++) {
    for (const name of calledNames(all)
      .filter((called) => !seen.has(called))
      .slice(0, 6)) {
      seen.add(name);
      const callee = resolveGlobal(el, name);
      if (typeof callee === "function" && !String(callee).includes("[native code]"))
        all += `\n${String(callee).slice(0, 2000)}`;
    }
  }
  return all;
}

/** @param {El} el @param {string} name @returns {string | null} */
const htmxAttribute = (el, name) => el.getAttribute(`hx-${name}`) ?? el.getAttribute(`data-hx-${name}`);

/** The `hx-target` that applies to the element, if it matches nothing. @param {El} el @returns {string | null} */
function missingTarget(el) {
  // From version 4, a child inherits only what is marked so.
  const implicit = parseInt(page.htmx?.version ?? "2") < 4;
  const targetOn = (/** @type {El} */ node) =>
    htmxAttribute(node, "target:inherited") ?? (implicit || node === el ? htmxAttribute(node, "target") : null);
  const holder = lineage(el).find(targetOn);
  const target = holder && targetOn(holder)?.trim();
  if (!target || /^(this|next|previous|host|unset|inherit|document|window|body|global )/.test(target)) return null;
  const [, relation, selector] = /^(?:(closest|find) )?([^]*)$/.exec(target) ?? [];
  try {
    const from = (/** @type {El} */ node) =>
      relation === "closest" ? node.closest(selector) : (relation ? node : node.getRootNode()).querySelector(selector);
    return from(el) || from(holder) ? null : target;
  } catch {
    return null;
  }
}

/** @param {El} el */
function htmxOf(el) {
  const verb = HTMX_VERBS.find((name) => htmxAttribute(el, name) !== null);
  if (!verb) return null;
  const natural =
    el.localName === "form"
      ? "submit"
      : el.matches("input:not([type=submit], [type=button]), select, textarea")
        ? "change"
        : "click";
  const url = URL.parse(htmxAttribute(el, verb) ?? "", el.baseURI)?.href ?? "";
  const hasInputs =
    el.matches("form, [name], [hx-include], [hx-vals]") || !!el.closest("form, [hx-vals], [hx-include], [hx-headers]");
  return {
    method: verb.toUpperCase(),
    url,
    trigger: htmxAttribute(el, "trigger") ?? natural,
    missingTarget: missingTarget(el),
    hasInputs,
    confirms: !!el.closest("[hx-confirm], [data-hx-confirm]"),
  };
}

/** Whether the page itself treats the element as dangerous, by asking first or by naming a method. @param {El} el */
const isGuarded = (el) =>
  el.matches(
    "[data-confirm], [data-turbo-confirm], [hx-confirm], [data-hx-confirm], a:is([data-method], [data-turbo-method]):not([data-method=get i], [data-turbo-method=get i])",
  ) || handlersOf(el, ["click"]).some((source) => /\bconfirm\(/.test(source));
