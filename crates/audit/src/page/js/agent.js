// Installs the agent, and lists what the audit may ask of it.

const AGENT = Symbol.for("reflexion");

/** @param {Win} win */
function instrument(win) {
  // A frame's first, empty document hands its window on to the next one.
  if (!Object.hasOwn(win, AGENT)) {
    Object.defineProperty(win, AGENT, { value: agent });
    followInput(win);
    followHandlers(win);
    followErrors(win);
    watchEvents(win);
    watchNavigation(win);
    followTimers(win);
    followNetwork(win);
    holdSharedWorkers(win);
    holdSocketStreams(win);
    watchCalls(win);
    recordListeners(win);
    wrap(win.Element.prototype, "attachShadow", (attach, host) => {
      const root = attach();
      state.shadows.set(host, root);
      quietly(() => watchEvents(root));
      observe(root);
      return root;
    });
  }
  observe(win.document);
}

/** The control that the next calls are about, and the fields that feed it. */
const chosen = {
  /** @type {El} */
  control: null,
  /** @type {El} */
  option: null,
  /** @type {El[]} */
  fields: [],
  /** @type {string | null} */
  value: null,
  /** @type {string | null} */
  text: null,
};

const agent = {
  instrument,
  ready,
  steady,
  settle,
  outcome,
  runAxe,
  runAxeOnNew,
  listLikenesses,
  focusStop,
  stylesShowFocus,
  missedStops,
  skipLeadIn,
  namedKeys,
  chooseNamed,
  beginEntry,
  shownTexts,
  armForKeys,
  keyOutcome,
  liveMarkers,
  becomeReply,
  /** Replaces the made-up text of free fields, until the next load. @param {string} text */
  alwaysType: (text) => void (chosen.text = text),
  isStill: () =>
    state.timers.size + state.sockets.size === 0 &&
    window.length === 0 &&
    document.getAnimations().every((animation) => animation.playState !== "running"),
  emptyLists: () => quietly(emptyLists),
  chosenControl: () => chosen.control,
  isTicked: () => chosen.control.checked ?? chosen.control.matches("[aria-checked=true], [aria-pressed=true]"),
  /** @param {boolean} samples Whether links may be left out that repeat others. */
  scan: (samples) =>
    quietly(() => {
      finishAnimations();
      const elements = allElements();
      chosen.option = null;
      return whileReading(() => {
        const revealedStops = revealedRoots()
          .flatMap((root) => [root, ...allElements(root)])
          .filter(isTabbable).length;
        const revealed = revealedStructure();
        return {
          ...readContent(elements, samples),
          ...scanControls(elements, samples),
          revealed,
          revealedStops,
          watched: isWatched(),
        };
      });
    }),
  /** What the page has reported since the last action began. */
  troubles: () => ({
    errors: state.errors,
    heldFrames: state.heldFrames,
    ambientRequests: [...state.ambientRequests].filter((url) => !state.action?.requests.has(url)),
  }),
  /** @param {{selector: string, label: string}} locator */
  choose: (locator) =>
    quietly(() => {
      Object.assign(aimed, { hiddenNearby: [], controls: Infinity });
      const found = locate(locator);
      chosen.option = found?.localName === "option" ? found : null;
      const el = (chosen.control = chosen.option?.closest("select") ?? found);
      const kind = el && (kindOf(el) ?? "hover");
      chosen.value = el?.value ?? null;
      return el && whileReading(() => describeControl(el, kind, groupOf(el, kind)));
    }),
  /** @param {boolean} wholePage */
  countFields: (wholePage) => quietly(() => (chosen.fields = fieldsFeeding(chosen.control, wholePage)).length),
  /** @param {number} index @param {string | null} password @param {boolean} overwrite */
  fillField(index, password, overwrite) {
    state.touched = true;
    enter(state.action?.cause ?? "input");
    return beginFilling(chosen.fields[index], password, overwrite);
  },
  /** @param {string | null} password */
  fillChosen(password) {
    state.touched = true;
    enter(state.action?.cause ?? "input");
    return beginFilling(chosen.control, password, true);
  },
  /** Whether Enter is how this field is sent. */
  sendsOnEnter: () =>
    !/^(select|textarea)$/.test(chosen.control.localName) &&
    !PICKED.test(chosen.control.type) &&
    !chosen.control.form?.querySelector("button:not([type=button], [type=reset]), [type=submit], [type=image]"),
  /** Puts a field back as it was, which is quicker than loading the page again. */
  restoreChosen: () =>
    chosen.value !== null &&
    chosen.control.type !== "file" &&
    !chosen.control.multiple &&
    (pick(chosen.control, chosen.value), true),
  /** Chooses another option, unless a key has. */
  finishChoice: () => void (chosen.control.value !== chosen.value || agent.fillChosen(null)),
  /** True if the arrow key will choose the option that `fillChosen` would; if not, it has been chosen. */
  beginChoice() {
    agent.focus("");
    const isNext = otherOption(chosen.control) === chosen.control.options[chosen.control.selectedIndex + 1];
    if (!isNext) agent.finishChoice();
    return isNext;
  },
  /** Takes the focus out of its field, as the action's doing. */
  leave() {
    enter(state.action?.cause ?? "input");
    const el = focused();
    if (el) HTMLElement.prototype.blur.call(el.namespaceURI.endsWith("xhtml") ? el : document.body);
    return !focused();
  },
  /** @param {string} selector */
  focus(selector) {
    const el = selector ? select(selector) : chosen.control;
    el?.focus({ focusVisible: true, preventScroll: !!selector });
    quietly(finishAnimations);
    return !!el && focused() === el;
  },
  aim: () => quietly(() => (isDisabled(chosen.control) ? { problem: "disabled" } : aimAt(chosen.control))),
  /** @param {boolean} holdLink */
  arm: (holdLink) => arm(chosen.control, holdLink),
  /** Fires what an htmx element waits for, where no mouse or key of the audit would. */
  trigger() {
    const el = chosen.control;
    const trigger = htmxEvent(htmxOf(el)?.trigger ?? "") ?? "";
    state.touched = true;
    enter(state.action?.cause ?? "input");
    if (/^(revealed|intersect)/.test(trigger))
      return quietly(() => el.scrollIntoView({ block: "center", behavior: "instant" }));
    const type = /^[^\s[]+/.exec(trigger)?.[0] ?? "";
    const key = /key\s*===?\s*['"](.+?)['"]/.exec(trigger)?.[1];
    const held = Object.fromEntries(
      ["ctrlKey", "altKey", "shiftKey", "metaKey"].map((name) => [name, trigger.includes(name)]),
    );
    const from = quietly(() => select(/from:(\S+)/.exec(trigger)?.[1] ?? "")) ?? el;
    from.dispatchEvent(
      type.startsWith("key")
        ? new KeyboardEvent(type, { bubbles: true, key, ...held })
        : type === "click"
          ? new MouseEvent(type, { bubbles: true, ...held })
          : new CustomEvent(type, { bubbles: true }),
    );
  },
  /** Whether the chosen control's inline handler compiles when the browser itself is asked. @param {string} event */
  handlerCompiles: (event) =>
    !chosen.control.hasAttribute(`on${event}`) ? null : quietly(() => chosen.control[`on${event}`] !== null),
  scrollToEnd: () =>
    quietly(() =>
      allElements()
        .filter((el) => el.scrollHeight > el.clientHeight + 50)
        .slice(0, 20)
        .forEach((el) => el.scrollTo({ top: el.scrollHeight, behavior: "instant" })),
    ),
  blankSpot: () => quietly(blankSpot),
  /** Makes a login field ready to be typed into, or sets it if it is no text field. @param {string} name @param {string} value */
  beginLoginField(name, value) {
    const field = (chosen.control = loginField(name));
    if (!field) return null;
    if (kindOf(field) === "toggle") return (field.checked || field.click(), false);
    if (field.localName === "select") return (pick(field, value), false);
    field.focus();
    field.select();
    return true;
  },
  /** Where to click to send the login, if Enter would not. */
  loginButton: () =>
    quietly(() => {
      const button = chosen.control?.form
        ? null
        : allElements().find(
            (el) =>
              el.matches("button, [role=button]") &&
              isVisible(el) &&
              /(log|sign).?in|continue|next|submit/i.test(labelOf(el)),
          );
      return (button && aimAt(button).point) ?? null;
    }),
  /** @param {string[]} names */
  asksForLogin: (names) =>
    quietly(() => names.every(loginField) || (!!loginField("password") && names.length <= 2 && !!loginField(names[0]))),
  storage: () => [localStorage, sessionStorage].map((store) => Object.entries(store)),
  noteTooltip() {
    if (state.action?.effects.size)
      aimed.hiddenNearby.push(
        ...quietly(() => (finishAnimations(), revealedRoots())).filter(
          (el) => textOf(el) && !within(el, chosen.control),
        ),
      );
  },
  beginJournal: () => quietly(beginJournal),
  undo: () => quietly(undo),
  /** @param {() => void} start */
  keepAxe: (start) => void (keptAxe.start = start),
  startAxe: () => void (page.axe?.run || keptAxe.start?.()),
  prune: () => quietly(pruneRepeats),
  /** @param {number} most */
  stride: (most) => quietly(() => stride(most)),
  beginWalk() {
    arm(null, false);
    return quietly(() => whileReading(beginWalk));
  },
  /** @param {string} selector */
  dialogStatus: (selector) => quietly(() => dialogStatus(selector)),
  /** @param {string[]} selectors */
  marks: (selectors) => quietly(() => marksFor(selectors)),
  /** @param {string} selector */
  measure: (selector) =>
    quietly(() => {
      const el = select(selector);
      return (
        el && {
          contrast: contrastOf(el),
          size: [boxOf(el).width, boxOf(el).height],
          hearsKeys: [el, ...bubblePath(el)].some((target) => handlersOf(target, KEY_AND_FOCUS_EVENTS).length),
        }
      );
    }),
  select,
};

/** @param {boolean} holdFrames */
function install(holdFrames) {
  try {
    const top = page !== page.top && page.frameElement && page.parent[AGENT];
    if (top) return top.instrument(page);
  } catch {
    // Another origin's frame gets an agent of its own.
  }
  state.holdFrames = holdFrames;
  // The audit opens pages by their address, so one that the app opened may carry a click's errand.
  state.touched = page === page.top && !!document.referrer;
  instrument(page);
}
