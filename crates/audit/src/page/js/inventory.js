// Describes the controls of the page for the audit, and finds one again from its description.

/** The words by which a listener further up could single the element out. @param {El} el @returns {string[]} */
const namesOf = (el) =>
  [el.getAttribute("id"), ...el.classList, ...Object.keys(el.dataset ?? {}), ...Object.values(el.dataset ?? {})].filter(
    (name) => name?.length > 1,
  );

/** @param {El} el @param {string} kind @param {string} group */
function describeControl(el, kind, group, ordinal = 0) {
  const own = withCallees(el, ownHandlers(el, kind));
  const delegated = bubblePath(el).flatMap((target) =>
    handlersOf(target, kind === "submit" ? [...CLICK_EVENTS, "submit"] : eventsFor(el, kind)),
  );
  const face = faceOf(el);
  const form = el.form ?? (el.getRootNode().host && closest(el, "form")) ?? null;
  const cell = el.closest("td");
  const label = labelOf(el);
  const cover = face && kind !== "event" ? coverInView(face) : null;
  const htmx = htmxOf(el) ?? (kind === "submit" ? htmxOf(form) : null);
  const variant = withoutNumbers(variantOf(el));
  const dialog = closest(el, DIALOG);
  return {
    locator: { selector: selectorOf(el), label },
    kind,
    tag: el.localName,
    group,
    family: digest(group + variant),
    key: digest([group, variant, ordinal, withoutNumbers(own), kind === "submit" && formKey(form)].join("|")),
    wiring: kind === "link" ? "" : digest(withoutNumbers(delegated.join())),
    covered: !!cover,
    parent: parentOf(el) ? digest(selectorOf(parentOf(el))) : "",
    identity: `${outlineOf(el, 3)}|${cell ? `${cell.cellIndex}.${[...cell.querySelectorAll("*")].indexOf(el)}` : withoutNumbers(label)}`,
    visible:
      !!face ||
      kind === "event" ||
      (el.type === "file" && isRendered(parentOf(el))) ||
      (kind === "scroll" && isRendered(el)),
    disabled: isDisabled(el),
    selected: [el, parentOf(el)].some(
      (node) => node && (node.matches(SELECTED) || SELECTED_CLASS.test(node.getAttribute("class") ?? "")),
    ),
    promise: promiseOf(el),
    shared: !!closest(el, SHARED_CHROME),
    opensLayer: el.matches(
      "[aria-haspopup]:not([aria-haspopup=false]), [popovertarget], [role=combobox], [data-bs-toggle]:not([data-bs-toggle=tab], [data-bs-toggle=collapse])",
    ),
    guarded: isGuarded(el) || /\bconfirm\(/.test(own),
    inDialog: !!dialog,
    href: typeof el.href === "string" && kind === "link" ? el.href : null,
    anchorMissing: kind === "link" && anchorMissing(el),
    handler: own.slice(0, 4000),
    delegated: delegated.length > 0,
    pure:
      kind !== "link" &&
      [ownHandlers(el, kind), ...delegated].every((source) => onceWhileReading(isPure, source, () => isPure(source))),
    delegatedByName:
      namesOf(el).some((name) => delegated.some((source) => source.includes(name))) ||
      lineage(el)
        .slice(1, 4)
        .some((outer) => !outer.matches("body, html") && handlersOf(outer, CLICK_EVENTS).length > 0),
    fault: inlineFault(el),
    htmx,
    form: form && {
      key: formKey(form),
      action: URL.parse(el.getAttribute("formaction") ?? form.getAttribute("action") ?? "", el.baseURI)?.href ?? "",
      hasPassword: !!form.querySelector("[type=password]"),
      isLocal: /^dialog$/i.test(el.getAttribute("formmethod") ?? form.getAttribute("method") ?? ""),
    },
    context: squeeze(
      dialog
        ? dialog.textContent
        : kind === "submit"
          ? (el.closest("main, body")?.querySelector("h1")?.textContent ?? "")
          : "",
      200,
    ),
    keyboard: face && !isDisabled(el) ? keyboardAccess(el, kind) : "indirect",
  };
}

/** A select that a script listens to may do something else for each option. @param {El} el @param {any} control */
function furtherChoices(el, control) {
  if (
    control.kind !== "select" ||
    !(control.handler || control.htmx || control.delegatedByName) ||
    el.options.length > SMALL_GROUP
  )
    return [];
  return [...el.options]
    .filter(
      (option) =>
        !option.selected && !option.disabled && option !== otherOption(el) && !DESTRUCTIVE_OPTION.test(option.text),
    )
    .map((option) => ({
      ...control,
      key: digest(`${control.key}|${option.index}`),
      locator: { selector: selectorOf(option), label: `${control.locator.label}: ${squeeze(option.text)}` },
    }));
}

/** A plain link that was on show before the action has been described then. @param {{el: El, kind: string}} control */
function isOldLink({ el, kind }) {
  const action = state.action;
  // Behind a dialog it could not be clicked, and beside a link it may be the neighbour that changes the state.
  if (kind !== "link" || !action?.shown.get(el) || action.dialogs.length || action.control.localName === "a")
    return false;
  return !ownHandlers(el, kind) && !el.getAttribute("href").startsWith("#") && !htmxOf(el);
}

/** @param {El[]} elements @param {boolean} samples */
function scanControls(elements, samples) {
  const found = findControls(elements)
    .filter((it) => !(samples && isOldLink(it)))
    .map(({ el, kind }) => ({ el, kind, group: groupOf(el, kind) }));
  const controls = [];
  const repeats = [];
  // Hidden members are sampled apart, or they could crowd out the one that is on show.
  for (const members of groupBy(found, ({ el, group }) => group + isRendered(el))) {
    const { kind, group } = members[0];
    const picked = sample(
      members.map(({ el }) => el),
      kind,
    );
    for (const alike of groupBy(picked, (el) => withoutNumbers(variantOf(el)))) {
      controls.push(...alike.map((el, ordinal) => ({ el, control: describeControl(el, kind, group, ordinal) })));
    }
    if (picked.length < members.length && kind !== "link")
      repeats.push({ label: labelOf(picked[0]), skipped: members.length - picked.length });
  }
  const order = new Map(found.map(({ el }, index) => [el, index]));
  controls.sort((a, b) => Number(order.get(a.el)) - Number(order.get(b.el)));
  return { controls: controls.flatMap(({ el, control }) => [control, ...furtherChoices(el, control)]), repeats };
}

/** Finds a control again: by its selector while the label still fits, else by its label. @param {{selector: string, label: string}} locator @returns {El} */
function locate({ selector, label }) {
  const placed = select(selector);
  const fits = (/** @type {El} */ el) => withoutNumbers(labelOf(el)) === withoutNumbers(label);
  // A masked label can match nothing, and an id is proof enough by itself.
  if (
    placed &&
    (placed.localName === "option" || fits(placed) || /\[[a-z-]+\]/.test(label) || /#[^ ]+$/.test(selector))
  )
    return placed;
  const named = label
    ? findControls(allElements())
        .map(({ el }) => el)
        .filter((el) => labelOf(el) === label)
    : [];
  const tag = /([a-z0-9-]+)(:nth-of-type\(\d+\))?$/.exec(/#[^ ]+$/.test(selector) ? "" : selector)?.[1];
  const alike = named.filter((el) => faceOf(el) && (named.length === 1 || el.localName === tag));
  return alike.at(-1) ?? null;
}
