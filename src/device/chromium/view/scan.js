// Finds the nodes that are near the screen. What is far from it is measured in bulk, but for its controls.

const MARGIN_PX = 50;
const LONG_LIST = 100;
// Each costs two calls to the browser.
const MOST_NEAR = 3000;
// A prime, so that a sample does not fall on the same part of every row.
const SAMPLE_STEP = 251;
// These are listed only if an attribute makes them a control.
const PLAIN = "div, span, p, ul, ol, li, dl, dt, dd, tr, td, th, b, i, em, strong, code, pre, br, label, g, path";
const MAY_BE_LISTED = `:not(${PLAIN}), [role], [contenteditable]`;
// A picture, or text with an alternative, unless that alternative is empty.
const LISTED_CONTENT = /^(?!.*\/ ""$).*(url\(|gradient\(| \/ )/s;

const range = new Range();
const knownToLackRoot = new WeakSet();
let reach, near, suspects;

// What is not laid out has a box of zeros.
const isLaidOut = (box) => box.x != 0 || box.y != 0 || box.width != 0 || box.height != 0;
const isNear = (box) => meets(box, reach) && isLaidOut(box);

// A range takes in its outermost elements and all its text, wherever that has been placed.
function hasNearContents(node, from, to) {
  range.setStart(node, from);
  range.setEnd(node, to);
  return isNear(range.getBoundingClientRect());
}

function addIfNear(element) {
  const box = element.getBoundingClientRect();
  if (isNear(box)) near.set(element, box);
  return near.has(element);
}

// A long list is measured in runs, and those that are far off are left out.
function* childrenToSearch(parent) {
  const children = parent.childNodes;
  if (children.length <= LONG_LIST) return yield* children;
  const run = Math.ceil(Math.sqrt(children.length));
  for (let from = 0; from < children.length; from += run) {
    const to = Math.min(from + run, children.length);
    if (hasNearContents(parent, from, to)) yield* Array.prototype.slice.call(children, from, to);
  }
}

// A wrapper that the whole page overflows is entered at once, or each would measure all of it again.
const isWorthEntering = (element) =>
  element.scrollHeight > element.clientHeight || hasNearContents(element, 0, element.childNodes.length);

function search(root) {
  const waiting = [root];
  for (let parent; (parent = waiting.pop()); ) {
    for (const node of childrenToSearch(parent)) {
      if (node instanceof Text) {
        if (/[^ \t\r\n]/.test(node.data) && hasNearContents(node, 0, node.length)) near.set(node, null);
      } else if (node instanceof Element) {
        if (addIfNear(node) || (node.firstChild && isWorthEntering(node))) waiting.push(node);
      }
    }
  }
  // A control may be placed far from what holds it, and have no text.
  root.querySelectorAll(MAY_BE_LISTED).forEach(addIfNear);
}

function census() {
  const found = { roots: [document], hosts: [], sample: [], elements: 0 };
  for (const root of found.roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let element; (element = walker.nextNode()); found.elements++) {
      if (found.elements % SAMPLE_STEP == SAMPLE_STEP - 1) found.sample.push(element);
      if (element.shadowRoot) found.roots.push(element.shadowRoot);
      else if (MAY_HAVE_SHADOW.test(element.localName)) found.hosts.push(element);
    }
  }
  return found;
}

// A snapshot takes in the frames too, though their contents are never listed.
function elementsInFrames() {
  const frames = [...document.querySelectorAll("iframe, frame")];
  return frames.reduce((sum, frame) => sum + (frame.contentDocument?.getElementsByTagName("*").length ?? 0), 0);
}

// Under `content-visibility: auto`, the browser lays out what is far off only if a script measures it.
const isLaidOutLazily = (element) =>
  element.checkVisibility() &&
  (getComputedStyle(element).contentVisibility == "auto" || !element.checkVisibility({ contentVisibilityAuto: true }));

// Whether a closed shadow root in it could put something on the screen.
function isSuspect(host) {
  if (near.has(host)) return true;
  const isLikelyHost = host.localName.includes("-") || !(host.firstElementChild || host.textContent.trim());
  if (isLikelyHost && !knownToLackRoot.has(host)) return true;
  // A root whose contents are all elsewhere leaves its host with no height.
  const box = host.getBoundingClientRect();
  return box.height == 0 && isLaidOut(box);
}

const hasListedPseudoElement = (node) =>
  node instanceof Element && ["::before", "::after", "::marker"].some((it) => LISTED_CONTENT.test(getComputedStyle(node, it).content));

// A script measures text and SVG otherwise than the layout does, so the browser is asked for theirs.
const sidesOf = ([node, box]) => (node instanceof HTMLElement ? [box.x, box.y, box.width, box.height] : null);

globalThis.scan = {
  // Null if a snapshot is quicker, or the page has what only a snapshot can measure.
  begin(width, height, shortPage) {
    const { roots, hosts, sample, elements } = census();
    if (elements + elementsInFrames() <= shortPage || document.designMode == "on") return null;
    if (sample.filter(isLaidOutLazily).length > sample.length / 2) return null;
    [reach, near] = [grown(new DOMRect(0, 0, width, height), MARGIN_PX), new Map()];
    roots.forEach(search);
    if (near.size > MOST_NEAR || [...near.keys()].some(hasListedPseudoElement)) return null;
    suspects = hosts.filter(isSuspect);
    return { url: document.URL, boxes: [...near].map(sidesOf) };
  },

  near: () => [...near.keys()],
  suspects: () => suspects,
  acquit: () => suspects.forEach((host) => knownToLackRoot.add(host)),
};
