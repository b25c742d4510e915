// Tells from a handler's source that it keeps no state outside the document. Whatever is not known to be so, is not.

/** @param {string} names */
const wordSet = (names) => new Set(names.trim().split(/\s+/));

const PLAIN_WORDS = wordSet(`
  async await break case catch const continue default else false finally for function if in instanceof let new null of
  return switch this throw true try typeof undefined var void while event document JSON Math Number String Boolean Date
  Array Error URL URLSearchParams FormData parseInt parseFloat isNaN encodeURIComponent fetch setTimeout alert`);
const PLAIN_METHODS = wordSet(`
  getElementById querySelector querySelectorAll closest matches contains getAttribute hasAttribute setAttribute
  removeAttribute toggleAttribute createElement createTextNode append appendChild prepend before after remove
  replaceChildren replaceWith insertAdjacentHTML insertAdjacentText toggle show showModal close focus preventDefault
  stopPropagation then catch json text parse stringify from forEach map filter find some every join slice split includes
  startsWith endsWith trim replace toLowerCase toUpperCase toString toFixed toLocaleString round floor ceil min max`);
const DOCUMENT_PROPERTY =
  /\.(textContent|innerText|innerHTML|hidden|className|disabled|open|value|checked|title|aria[A-Z]\w+|(style|dataset)\.\w+)$/;
const ASSIGNMENT =
  /([\w$.]*[\w$]|[\])}])\s*(?:(?:[-+*/%|&^?]{1,2}|<<|>>>?)?=(?![=>])|\+\+|--)|(?:\+\+|--)\s*([\w$.]*)/g;
/** `handlersOf` cuts a longer source short. */
const MAX_PLAIN_SOURCE = 1999;
const MAX_PLAIN_CALLEES = 12;

/** The code without its strings and comments, but with what its templates compute. @param {string} source */
const codeOf = (source) =>
  source.replace(STRINGS_AND_COMMENTS, (text) =>
    text.startsWith("`") && text.includes("${")
      ? `(${text.slice(text.indexOf("${") + 2, -1).replace(/\}[^{}]*?(\$\{|$)/g, ",")})`
      : '""',
  );

/** @param {string} code */
function localNames(code) {
  const declarations =
    /\b(?:const|let|var|function)\s+([\w$]+)|\(([\w$\s,]*)\)\s*=>|\b(?:function[\w$\s]*|catch\s*)\(([\w$\s,]*)\)|([\w$]+)\s*=>/g;
  return new Set(
    [...code.matchAll(declarations)].flatMap((found) =>
      found
        .slice(1)
        .join(",")
        .split(/[\s,]+/),
    ),
  );
}

/** @param {string} source @param {Set<string>} callees Those that have been looked into. @returns {boolean} */
function isPure(source, callees = new Set()) {
  if (source.length > MAX_PLAIN_SOURCE || source.includes("[native code]")) return false;
  const code = codeOf(source).replaceAll("classList.add", "classList.remove");
  // An arrow's `this` is no element, but whatever object made it.
  if (code.includes("=>") && /\bthis\b/.test(code)) return false;
  const locals = localNames(code);
  const writesOutside = [...code.matchAll(ASSIGNMENT)].some(([, before, after]) => {
    const target = before ?? after;
    return !(target && locals.has(target)) && !DOCUMENT_PROPERTY.test(target);
  });
  const callsUnknown = [...code.matchAll(/\.\s*([\w$]+)\s*(?:\?\.)?\(/g)].some(([, name]) => !PLAIN_METHODS.has(name));
  // What is called through an index, or listens to an event, cannot be read here.
  if (writesOutside || callsUnknown || /\]\s*\(|\bon[a-z]+\b["']|\b(defaultView|constructor)\b/.test(code + source))
    return false;
  const names = [...code.replace(/(?<=[{,]\s*)[\w$]+\s*:/g, "").matchAll(/(?<![\w$]|[^.]\.\s*)[A-Za-z_$][\w$]*/g)];
  return names.every(([name]) => {
    if (locals.has(name) || PLAIN_WORDS.has(name) || callees.has(name)) return true;
    if (callees.add(name).size > MAX_PLAIN_CALLEES) return false;
    const value = globalNamed(name);
    if (typeof value === "function") return isPure(Function.prototype.toString.call(value), callees);
    return value instanceof Element || /^(string|number|boolean)$/.test(typeof value);
  });
}

/** A name of a closure or a module is not found, and so makes its handler impure. @param {string} name */
function globalNamed(name) {
  try {
    // The window's own `name`, `status` and `open` are likelier to be hidden by a variable than to be meant.
    // So is an element that the window only knows by its id.
    const isNamedElement = name in page && !Object.hasOwn(page, name);
    return BROWSER_NAMES.has(name) || isNamedElement ? undefined : page.eval(name);
  } catch {
    return undefined;
  }
}

const BROWSER_NAMES = wordSet("name status length origin closed top self parent frames");
