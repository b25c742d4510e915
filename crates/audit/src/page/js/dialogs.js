// Recognises dialogs, marked up as such or not.

const DIALOG = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], .modal";

/** @param {El} el */
function isBackdrop(el) {
  const box = el.getBoundingClientRect();
  return (
    /fixed|absolute/.test(styleOf(el).position) && box.width >= innerWidth * 0.95 && box.height >= innerHeight * 0.95
  );
}

/** A full-screen layer that dims the page, as opposed to an app shell that is the page. @returns {El} */
function dimmingLayer() {
  const corner = elementAt(3, innerHeight - 3);
  const dims = (/** @type {El} */ el) =>
    /^rgba\(.*, 0\.\d+\)$|\/ 0\.\d+\)$/.test(styleOf(el).backgroundColor) || Number(styleOf(el).opacity) < 1;
  return corner && lineage(corner).find((el) => isBackdrop(el) && dims(el));
}

/** Outermost dialogs on show. @returns {El[]} */
const openDialogs = () => onceWhileReading(findDialogs, null, findDialogs);

function findDialogs() {
  const marked = allElements().filter((el) => el.matches(DIALOG) && isVisible(el) && isOpaque(el));
  const layer = dimmingLayer();
  const unmarked =
    layer && textOf(layer) && !marked.some((dialog) => within(dialog, layer) || within(layer, dialog)) ? [layer] : [];
  return [
    ...marked.filter((dialog) => !marked.some((outer) => outer !== dialog && within(dialog, outer))),
    ...unmarked,
  ];
}

/** @param {El} dialog */
const isModal = (dialog) =>
  dialog.matches(":modal, [aria-modal=true]") || !!dialog.querySelector("[aria-modal=true]") || !!dimmingLayer();

/** @param {El} dialog */
function describeDialog(dialog) {
  const heading = dialog.querySelector("h1, h2, h3, h4, [role=heading]");
  const buttons = findControls(allElements(dialog)).filter(
    ({ el, kind }) => /click|submit|link/.test(kind) && faceOf(el) && !isDisabled(el),
  );
  return {
    locator: {
      selector: selectorOf(dialog),
      label: squeeze(dialog.getAttribute("aria-label")) || (heading ? textOf(heading) : textOf(dialog).slice(0, 40)),
    },
    identity: outlineOf(dialog, 2),
    modal: isModal(dialog),
    revealed: !!state.action && !state.action.dialogs.includes(dialog),
    buttons: buttons.slice(0, 30).map(({ el, kind }) => ({
      locator: locatorOf(el),
      closes: DISMISS.test(labelOf(el)) || /close|dismiss/i.test(el.getAttribute("class") ?? ""),
      leaves: kind === "link",
    })),
    awaitsAnswer: !!dialog.querySelector("button:disabled, [type=submit]:disabled, [aria-disabled=true], :invalid"),
    tabStops: allElements(dialog).filter(isTabbable).length,
  };
}

/** Where the focus is with respect to a dialog, and whether that is still open. @param {string} selector */
function dialogStatus(selector) {
  finishAnimations();
  const dialog = select(selector);
  const focus = focused();
  return {
    open: !!dialog && openDialogs().some((open) => within(open, dialog)),
    focus: !focus
      ? "nowhere"
      : dialog && within(focus, dialog)
        ? "inside"
        : !isVisible(focus) || focus.hasAttribute("data-radix-focus-guard")
          ? "nowhere"
          : "outside",
    focusLabel: focus ? labelOf(focus) : "",
  };
}
