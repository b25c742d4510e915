// Reads what the page shows: its text, links, pictures and suspicious words.

const SUSPECT = /undefined|NaN|\[object |\{\{|\{%|<%|\$\{/;
const LITERAL =
  "code, pre, kbd, samp, tt, var, textarea, script, style, noscript, template, [contenteditable], [class*=highlight], [class*=code], [class*=Code], [class*=katex], .cm-editor";
const MAX_LINKS = 3000;
const MAX_LINKS_PER_SHAPE = 200;

/** The nearest heading or label above an element, which tells a template on show from one that leaked. @param {El} el */
function topicOf(el) {
  for (const node of lineage(el).slice(0, 6)) {
    let before = node.previousElementSibling;
    for (let tries = 0; before && tries < 8; tries++, before = before.previousElementSibling) {
      if (before.matches("h1, h2, h3, h4, h5, h6, legend, label, dt, thead, caption, summary"))
        return squeeze(before.textContent);
    }
  }
  return "";
}

/** @param {El[]} elements */
function suspectTexts(elements) {
  const found = [];
  for (const el of elements) {
    const isInput = el.localName === "input" && /^(text|number|email|submit|button)$/.test(el.type);
    const own = isInput ? el.value : [...el.childNodes].map((node) => (node.nodeType === 3 ? node.data : " ")).join("");
    if (!SUSPECT.test(own) || closest(el, LITERAL) || !isVisible(el) || /mono/i.test(styleOf(el).fontFamily)) continue;
    const block = lineage(el).find((node) => !styleOf(node).display.startsWith("inline"));
    const around = isInput ? own : squeeze(block?.innerText ?? own, 4000);
    found.push({
      selector: selectorOf(el),
      outline: outlineOf(el, 3),
      own: squeeze(own, 4000),
      around,
      topic: topicOf(el),
      editable: isInput,
    });
    if (found.length >= 40) break;
  }
  return found;
}

/** @param {El[]} elements @param {number} mostOfShape */
function linksIn(elements, mostOfShape) {
  const perShape = new Map();
  const links = new Map();
  for (const el of elements) {
    // Whatever a sample can hold must be found again when a fault is verified.
    if (!el.matches("a[href], area[href]") || links.size >= (mostOfShape < Infinity ? MAX_LINKS : MAX_LINKS * 10))
      continue;
    const url = URL.parse(el.getAttribute("href"), el.baseURI);
    if (!url || !/^https?:$/.test(url.protocol) || /^#!?$/.test(el.getAttribute("href")) || links.has(url.href))
      continue;
    const shape = withoutNumbers(url.href);
    perShape.set(shape, (perShape.get(shape) ?? 0) + 1);
    if (perShape.get(shape) > mostOfShape) continue;
    const scripted =
      handlersOf(el, CLICK_EVENTS).length > 0 || el.matches("[data-method], [data-turbo-method], [data-confirm]");
    links.set(url.href, { url: url.href, locator: locatorOf(el), scripted, guarded: isGuarded(el) });
  }
  return [...links.values()];
}

/** @param {El[]} elements @param {boolean} samples */
function readContent(elements, samples) {
  const lines = visibleLines(elements);
  const main = /** @type {El} */ (document.querySelector("main, [role=main]")) ?? document.body;
  const images = elements.filter((el) => el.localName === "img" && el.getAttribute("src") && isRendered(el));
  const heading =
    [...(main?.querySelectorAll("h1, h2") ?? [])].find(isRendered) ??
    elements.find((el) => el.localName === "h1" && isRendered(el));
  return {
    url: /^#[/!]/.test(location.hash) ? location.href : location.href.split("#")[0],
    title: squeeze(document.title, 200),
    heading: heading ? textOf(heading) : "",
    text: squeeze(main?.innerText ?? lines.join(" "), 3000),
    sampleLength: [...(main?.querySelectorAll("code") ?? [])].reduce((sum, code) => sum + code.textContent.length, 0),
    blank:
      !lines.length &&
      !elements.some(
        (el) =>
          (el.matches(`img, svg, canvas, video, iframe, embed, object, ${NATIVE}`) ||
            styleOf(el).backgroundImage !== "none") &&
          isVisible(el),
      ),
    signature: digest(
      withoutNumbers(lines.join("\n").replaceAll(decodeSafely(location.pathname), "")) +
        elements
          .slice(0, 3000)
          .map((el) => el.getAttribute("class") ?? "")
          .join(""),
    ),
    links: linksIn(elements, samples ? MAX_LINKS_PER_SHAPE : Infinity),
    anchors: elements
      .slice(0, 20_000)
      .flatMap((el) => [el.getAttribute("id"), el.localName === "a" && el.getAttribute("name")])
      .filter(Boolean),
    parsedMs: Math.round(
      /** @type {any} */ (performance.getEntriesByType("navigation")[0])?.domContentLoadedEventEnd ?? 0,
    ),
    unfinished: document.readyState === "loading",
    readsFragment: handlersOf(page, ["hashchange", "popstate"]).length > 0,
    images: images
      .slice(0, 300)
      .map((el) => ({
        url: el.currentSrc || el.src,
        locator: locatorOf(el),
        broken: el.complete && !el.naturalWidth && !/\.svg|^data:image\/svg/.test(el.src),
        pending: !el.complete,
      }))
      .filter((image) => image.broken || image.pending),
    suspects: suspectTexts(elements),
    partials: elements
      .filter((el) => el.attributes.length)
      .slice(0, 20_000)
      .flatMap((el) => {
        const htmx = htmxOf(el);
        return htmx ? [{ el, htmx }] : [];
      })
      .slice(0, 200)
      .map(({ el, htmx }) => ({ htmx, locator: locatorOf(el) })),
    forms: [
      ...new Map(
        elements
          .filter((el) => el.localName === "form")
          .slice(0, 200)
          .map((form) => [formKey(form), form]),
      ),
    ].map(([key, form]) => ({
      key,
      label: squeeze(form.getAttribute("aria-label")) || stableId(form) || squeeze(form.getAttribute("action")),
    })),
    formMarkup: elements
      .filter((el) => el.localName === "form" || (el.attributes.length && htmxOf(el) && !el.closest("form")))
      .slice(0, 50)
      .map((el) => el.outerHTML)
      .filter((markup) => markup.length < 50_000)
      .join(""),
    foreignFrames: elements
      .filter((el) => el.localName === "iframe" && !el.contentDocument && isVisible(el))
      .map((el) => el.src || "a sandboxed frame"),
    dialogs: openDialogs().map(describeDialog),
  };
}
