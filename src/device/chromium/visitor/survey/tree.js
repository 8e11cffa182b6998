// The nodes of a document as they are drawn: through shadow roots, and in their slots.

// Of an element with more children than this, those far from the screen are not entered.
const LONG_LIST = 100;

const closedRoots = new WeakMap();
const askedForRoot = new WeakSet();
const ids = new WeakMap();
let lastId = 0;

// What one screenful has. `screen` is the part of this document's viewport that is in the screenshot.
let screen, nodes, elements, parents, caches;

function idOf(node) {
  if (!ids.has(node)) ids.set(node, ++lastId);
  return ids.get(node);
}

// Works out something about an element once a screenful.
const cached = (work) => (element) => {
  if (!caches.has(work)) caches.set(work, new Map());
  const known = caches.get(work);
  if (!known.has(element)) known.set(element, work(element));
  return known.get(element);
};

const styleOf = cached((element) => getComputedStyle(element));
const boxOf = cached((element) => element.getBoundingClientRect());
const rootOf = (element) => element.shadowRoot ?? closedRoots.get(element);

function* ancestry(element) {
  for (; element; element = parents.get(element)) yield element;
}

const isWithin = (node, ancestor) => [...ancestry(node)].includes(ancestor);

function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : (rootOf(element) ?? element).childNodes;
}

function isFarOff(element) {
  const box = element.getBoundingClientRect();
  return box.height > 0 && !meets(box, grown(screen, screen.height));
}

function walk() {
  [nodes, parents, caches] = [[], new Map(), new Map()];
  const waiting = document.documentElement ? [document.documentElement] : [];
  for (let node; (node = waiting.pop()); ) {
    nodes.push(node);
    if (!(node instanceof Element) || styleOf(node).display == "none") continue;
    const children = [...childrenOf(node)];
    for (const child of children.reverse()) {
      const isSkipped = child instanceof Element ? children.length > LONG_LIST && isFarOff(child) : !(child instanceof Text);
      if (isSkipped) continue;
      parents.set(child, node);
      waiting.push(child);
    }
  }
  elements = nodes.filter((node) => node instanceof Element && meets(boxOf(node), screen));
}

// No script can tell whether these have a closed shadow root, but the browser can.
function possibleHosts() {
  const isUnknown = (node) => node instanceof HTMLElement && !rootOf(node) && !askedForRoot.has(node);
  const hosts = nodes.filter((node) => isUnknown(node) && MAY_HAVE_SHADOW.test(node.localName));
  const near = hosts.filter((host) => meets(grown(boxOf(host), 1), screen));
  near.forEach((host) => askedForRoot.add(host));
  return near;
}
