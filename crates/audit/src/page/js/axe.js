// Runs axe-core on the page, or on what an action has just revealed.

const WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
const LONG_RUN = 60;
const KEPT_OF_RUN = 20;
const MAX_OF_RULE = 100;
/** axe holds each element against each part that is left out. */
const MAX_LEFT_OUT = 80;

const keptAxe = { start: /** @type {(() => void) | null} */ (null) };

/** @param {El} el */
const structureOf = (el) =>
  `${el.localName}[${el.getAttributeNames()}]${withoutNumbers(el.getAttribute("class") ?? "")}${el.textContent ? "" : "/"}`;

/** Removes rows that repeat the structure of earlier ones: axe would take minutes on ten thousand. */
function pruneRepeats() {
  let removed = 0;
  for (const parent of allElements().filter((el) => el.childElementCount > LONG_RUN && el.localName !== "select")) {
    const seen = new Map();
    // Style sheets repeat their structure too, and each of them matters.
    for (const row of [...parent.children].filter(
      (child) => !child.matches("link, style, script, meta") && !closest(child, "svg"),
    )) {
      const structure = [row, ...row.querySelectorAll("*")].slice(0, 60).map(structureOf).join();
      seen.set(structure, (seen.get(structure) ?? 0) + 1);
      if (seen.get(structure) > KEPT_OF_RUN) {
        row.remove();
        removed++;
      }
    }
  }
  return removed;
}

/** The outermost elements that the current action brought into view. @returns {El[]} */
function revealedRoots() {
  const shown = state.action?.shown;
  const isNew = (/** @type {El} */ el) => !!shown && !shown.get(el) && isShown(el);
  return allElements().filter((el) => isNew(el) && !(parentOf(el) && isNew(parentOf(el))));
}

/** Tells one revealed state from another that has the same markup. */
const revealedStructure = () => {
  const parts = new Set(
    revealedRoots()
      .slice(0, 50)
      .flatMap((root) => [root, ...allElements(root).slice(0, 500)])
      .map(structureOf),
  );
  return parts.size ? digest([...parts].join()) : null;
};

/**
 * What axe said of an element, apart from which element it was.
 * @typedef {{sure: boolean, rule: string, impact: string, help: string, criteria: string[], colours: string, message: string}} Verdict
 * @typedef {{el: El, selector?: string, verdict: Verdict}} Judged
 */

/** The likenesses of the page's elements, as they were when the audit asked which of them it knows. */
const alike = { now: /** @type {Map<El, string | null> | null} */ (null) };

/** @param {any} result @param {any} node @param {boolean} sure @returns {Judged} */
function judgedNode(result, node, sure) {
  const checks = [...node.any, ...node.all, ...node.none];
  const data = checks.find((check) => check.data?.fgColor)?.data;
  const selector = node.target?.flat().join(HOP) ?? "";
  const verdict = {
    sure,
    rule: result.id,
    impact: node.impact ?? result.impact ?? "",
    help: result.help,
    criteria: result.tags.flatMap(
      (/** @type {string} */ tag) => /^wcag(\d)(\d)(\d+)$/.exec(tag)?.slice(1).join(".") ?? [],
    ),
    colours: data ? `${data.fgColor} on ${data.bgColor}` : "",
    message: squeeze(
      checks
        .slice(0, 2)
        .map((check) => check.message)
        .join("; "),
      300,
    ),
  };
  return { el: node.element ?? select(selector), selector, verdict };
}

/** @param {Judged} judged */
function describeNode({ el, selector, verdict }) {
  const label = !el || el.matches("html, body") ? null : labelOf(el);
  const markup = el?.outerHTML ?? "";
  return {
    ...verdict,
    locator: { selector: el ? selectorOf(el) : selector, label: label ?? "" },
    // One colour pair, or one kind of element, is one thing to fix.
    cause: verdict.colours || (el ? lookOf(el) : ""),
    name: verdict.colours || (label === null ? "" : label ? `“${label.slice(0, 40)}”` : describe(el)),
    html: squeeze(markup.length > 300 ? markup.slice(0, markup.indexOf(">") + 1) : markup, 200),
  };
}

/** The distinct likenesses of the page. A null among them stands for whatever has none. */
function listLikenesses() {
  alike.now = quietly(() => (finishAnimations(), whileReading(likenesses)));
  return alike.now ? [...new Set(alike.now.values())] : [null];
}

/** The outermost elements in which every element is like a known one, the largest first. @param {(el: El) => boolean} isKnown */
function knownParts(isKnown) {
  const open = new Set(allElements().flatMap((el) => (isKnown(el) ? [] : lineage(el))));
  if (!open.size) return [document.documentElement];
  const parts = [...open].flatMap((el) => [...el.children].filter((child) => !open.has(child)));
  const sizes = new Map(parts.map((el) => [el, el.getElementsByTagName("*").length]));
  return parts.sort((a, b) => sizes.get(b) - sizes.get(a)).slice(0, MAX_LEFT_OUT);
}

/** @param {object} context @param {string | null} rule @returns {Promise<Judged[]>} */
async function askAxe(context, rule) {
  const frames = quietly(() => allElements().filter((el) => el.localName === "iframe"));
  state.busy = true;
  try {
    for (const frame of frames.filter((el) => el.contentDocument && !el.contentWindow.axe)) {
      try {
        frame.contentWindow.eval(page.axe.source);
      } catch {
        // axe then reports the frame as untested.
      }
    }
    const options = {
      runOnly: rule ? { type: "rule", values: [rule] } : { type: "tag", values: WCAG_22_AA },
      resultTypes: ["violations", "incomplete"],
      elementRef: true,
      // They take time, and only an element in a frame comes without its reference.
      selectors: frames.length > 0,
      preload: false,
      pingWaitTime: 200,
      frameWaitTime: 5000,
    };
    const { violations, incomplete } = await page.axe.run(context, options);
    const flatten = (/** @type {any[]} */ results, /** @type {boolean} */ sure) =>
      results.flatMap((result) => result.nodes.map((/** @type {any} */ node) => judgedNode(result, node, sure)));
    return [...flatten(violations, true), ...flatten(incomplete, false)];
  } finally {
    state.busy = false;
  }
}

/** The verdicts by likeness. Null where alike elements got different ones. @param {El[]} elements @param {Judged[]} judged */
function lessonsOf(elements, judged) {
  const byElement = Map.groupBy(judged, ({ el }) => el);
  // A page that changes by itself may not have been what its likenesses say.
  const after = state.timers.size + state.sockets.size > 0 ? quietly(likenesses) : alike.now;
  /** @type {Record<string, Verdict[] | null>} */
  const lessons = {};
  for (const el of elements) {
    const likeness = alike.now?.get(el);
    if (!likeness || likeness !== after?.get(el)) continue;
    const verdicts = (byElement.get(el) ?? []).map(({ verdict }) => verdict);
    const agrees = !(likeness in lessons) || JSON.stringify(lessons[likeness]) === JSON.stringify(verdicts);
    lessons[likeness] = agrees ? verdicts : null;
  }
  return lessons;
}

/** @param {Judged[]} judged */
function sumUp(judged) {
  const order = new Map(allElements().map((el, index) => [el, index]));
  judged.sort(
    (a, b) => a.verdict.rule.localeCompare(b.verdict.rule) || Number(order.get(a.el)) - Number(order.get(b.el)),
  );
  const listed = (/** @type {boolean} */ sure) =>
    groupBy(
      judged.filter(({ verdict }) => verdict.sure === sure),
      ({ verdict }) => verdict.rule,
    ).flatMap((ofRule) => ofRule.slice(0, MAX_OF_RULE).map(describeNode));
  return { violations: listed(true), unsure: listed(false) };
}

/** Judges only what is like no known element, and takes the other verdicts over. @param {Record<string, Verdict[]>} known */
async function runAxeOnNew(known) {
  const verdictsOf = (/** @type {El} */ el) => known[alike.now?.get(el) ?? ""];
  // An element that has come since then is none of the audit's business, which may not have brought axe along.
  const exclude = alike.now ? knownParts((el) => !!verdictsOf(el) || !alike.now?.has(el)) : [];
  const leftOut = new Set(exclude.flatMap((part) => [part, ...allElements(part)]));
  const recalled = [...leftOut].flatMap((el) => (verdictsOf(el) ?? []).map((verdict) => ({ el, verdict })));
  const rest = allElements().filter((el) => !leftOut.has(el));
  const judged = rest.length ? await askAxe(exclude.length ? { exclude } : document, null) : [];
  const fresh = judged.filter(({ el }) => !leftOut.has(el));
  return { lessons: lessonsOf(rest, fresh), ...quietly(() => sumUp([...fresh, ...recalled])) };
}

/** @param {boolean} revealedOnly @param {string | null} rule */
async function runAxe(revealedOnly, rule) {
  const roots = quietly(() => {
    finishAnimations();
    return revealedOnly
      ? [
          ...new Set(revealedRoots().map((root) => lineage(root).find((node) => node.ownerDocument === document))),
        ].slice(0, 50)
      : null;
  });
  const judged = roots?.length === 0 ? [] : await askAxe(roots ? { include: roots } : document, rule);
  return quietly(() => sumUp(judged));
}

/** Contrast worked out from computed colours, apart from axe. Null where pictures or transparency play a part. @param {El} el */
function contrastOf(el) {
  const channels = (/** @type {string} */ colour) =>
    colour.startsWith("rgb") ? (colour.match(/[\d.]+/g) ?? []).map(Number) : [];
  const chain = lineage(el).map((node) => styleOf(node));
  const ground = chain.findIndex((style) => channels(style.backgroundColor)[3] !== 0);
  if (
    chain.some(
      (style, index) => style.opacity !== "1" || ((ground < 0 || index <= ground) && style.backgroundImage !== "none"),
    )
  )
    return null;
  const colours = [channels(chain[0].color), ground < 0 ? [255, 255, 255] : channels(chain[ground].backgroundColor)];
  if (colours.some((colour) => colour.length !== 3)) return null;
  const linear = (/** @type {number} */ value) =>
    value <= 10.31 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4;
  const [text, back] = colours.map(([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05);
  const size = parseFloat(chain[0].fontSize);
  return {
    ratio: Math.max(text, back) / Math.min(text, back),
    needed: size >= 24 || (size >= 18.66 && Number(chain[0].fontWeight) >= 700) ? 3 : 4.5,
  };
}
