// What can be clicked. Nothing here clicks, or sends the page an event.

const ROLES = ["button", "link", "checkbox", "switch", "radio", "tab", "menuitem", "option"];
const TARGETS = [
  "a[href], button, input:not([type=hidden]), select, textarea, summary, [onclick], [role=textbox]",
  ...ROLES.map((role) => `[role=${role}]`),
].join();
// Anything smaller is hidden on purpose, for screen readers.
const SMALLEST_TARGET_PX = 2;

function roleOf(element) {
  if (ROLES.includes(element.role)) return element.role;
  if (element.matches("a")) return "link";
  if (element.matches("[type=checkbox], [type=radio]")) return element.type;
  const isButton = element.matches("[type=submit], [type=button], [type=reset], [type=image]");
  return element.matches("input, select, textarea, [role=textbox]") && !isButton ? "field" : "button";
}

function labelsOf(element) {
  const named = element.getAttribute("aria-labelledby")?.split(" ").map((id) => element.getRootNode().getElementById(id));
  return [...(element.labels ?? []), ...(named ?? [])];
}

// The words that are seen on it or on its label. A field goes by its label before its placeholder.
function captionOf(element, wordsIn) {
  const isWrittenIn = roleOf(element) == "field" && !element.matches("input, textarea");
  const own = isWrittenIn ? [] : [element];
  const holders = roleOf(element) == "field" ? [...labelsOf(element), ...own] : [...own, ...labelsOf(element)];
  const isCaption = (holder) => (word) => !word.isValue && !word.isMarker && (word.node != element || holder == element);
  const captions = holders.map((holder) => sentenceOf((wordsIn.get(holder) ?? []).filter(isCaption(holder))));
  return captions.find((caption) => LETTER_OR_DIGIT.test(caption));
}

function descriptionOf(element) {
  const host = element.getRootNode().host;
  const forReaders = element.matches("a, button") && !element.querySelector("[class*=icon], [class*=symbol]") && element.innerText;
  const description = element.ariaLabel || element.title || element.alt || element.querySelector("img")?.alt || host?.ariaLabel;
  return (description || forReaders || "").replace(/\s+/g, " ").trim();
}

// Those of its boxes in which a click reaches one of `takers`. A link has one for each of its lines.
function boxesOf(element, takers) {
  const takesClick = (box) => {
    const top = element.getRootNode().elementFromPoint(...centreOf(box));
    // Over text in a slot, the browser names the host.
    const isOwnText = top && top == element.getRootNode().host && takesPointer(element);
    return isOwnText || takers.some((taker) => isWithin(top, taker));
  };
  const room = grown(roomFor(element), SLACK_PX);
  const isUsable = (box) => Math.min(box.width, box.height) > SMALLEST_TARGET_PX && encloses(room, box) && takesClick(box);
  return [...element.getClientRects()].filter(isUsable);
}

function stateOf(element) {
  if (element.matches("input[type=checkbox]")) return element.indeterminate ? null : element.checked;
  const isToggle = ["checkbox", "switch"].includes(element.role);
  return isToggle ? ({ true: true, false: false }[element.ariaChecked] ?? null) : null;
}

// A label that stands for a hidden checkbox draws it with a pseudo-element, or one without words.
function drawsSwitch(label, wordsIn) {
  const hasPseudo = ["::before", "::after"].some((pseudo) => getComputedStyle(label, pseudo).content != "none");
  const isShape = (part) => !wordsIn.has(part) && boxOf(part).height > SMALLEST_TARGET_PX && isShown(part);
  return hasPseudo || [label, ...label.querySelectorAll("*")].some(isShape);
}

function targetOf(element, wordsIn) {
  const role = roleOf(element);
  const labels = role == "field" ? [] : [...(element.labels ?? [])].filter((label) => parents.has(label) && isShown(label));
  const own = boxesOf(element, [element, ...labels]);
  const isDrawn = own.length > 0 && isShown(element);
  // A styled checkbox hides its input, and its label is what is seen and clicked.
  const ofLabels = labels.flatMap((label) => boxesOf(label, [label, element]));
  if (!isDrawn && ofLabels.length == 0) return null;
  const caption = captionOf(element, wordsIn);
  const showsState = isDrawn || labels.some((label) => drawsSwitch(label, wordsIn));
  return {
    element,
    boxes: isDrawn ? [...own, ...ofLabels] : [...ofLabels, ...own],
    role,
    // Nothing in a picture tells one bare field or checkbox from another.
    name: caption ?? (["field", "checkbox", "switch", "radio"].includes(role) ? "" : descriptionOf(element)),
    is_icon: !caption,
    is_on: showsState ? stateOf(element) : null,
  };
}

function targetsAmong(words) {
  const wordsIn = new Map();
  for (const word of words) {
    for (const element of ancestry(word.node)) wordsIn.get(element)?.push(word) ?? wordsIn.set(element, [word]);
  }
  const isNear = (element) => [element, ...(element.labels ?? [])].some((it) => meets(boxOf(it), screen));
  const candidates = nodes.filter((node) => node instanceof Element && node.matches(TARGETS) && isNear(node));
  return candidates.map((element) => targetOf(element, wordsIn)).filter(Boolean);
}
