// What can be seen of an element: at what scale, within which edges, and under what.

const PICTURES = "img, video, canvas, iframe, frame, embed, object";
const HALF_OPAQUE = 0.5;
const FAINTEST_OPACITY = 0.05;
// Layout rounds, and letters may overhang their box.
const SLACK_PX = 1;

function alphaOf(colour) {
  const alpha = colour.match(/^rgba\(.*, (.+)\)$|\/ (.+)\)$/);
  return alpha ? parseFloat(alpha[1] ?? alpha[2]) : Number(colour != "none");
}

const opacityOf = cached((element) => (element ? styleOf(element).opacity * opacityOf(parents.get(element)) : 1));
const isShown = (element) => element.checkVisibility({ visibilityProperty: true }) && opacityOf(element) > FAINTEST_OPACITY;

const transformOf = cached((element) => {
  if (!element) return new DOMMatrix();
  if (element instanceof SVGGraphicsElement) return DOMMatrix.fromMatrix(element.getScreenCTM() ?? {});
  const { transform, scale, zoom, display } = styleOf(element);
  const zoomed = transformOf(parents.get(element)).scale(parseFloat(zoom) || 1);
  if (display == "contents" || (display == "inline" && !element.matches(PICTURES))) return zoomed;
  const [across, down = across] = scale == "none" ? [1] : scale.split(" ").map(Number);
  return zoomed.scale(across, down).multiply(new DOMMatrix(transform));
});

// How much taller than its styles say it is drawn.
const scaleOf = (element) => Math.hypot(transformOf(element).c, transformOf(element).d);

// The ancestor whose edges cut it. A positioned element escapes some.
const containerOf = cached((element) => {
  if (element.matches(":modal, :popover-open")) return undefined;
  const { position } = styleOf(element);
  const holdsFixed = (style) => style.transform != "none" || style.filter != "none" || /paint|strict|content/.test(style.contain);
  const holds = (style) =>
    position == "fixed" ? holdsFixed(style) : position != "absolute" || style.position != "static" || holdsFixed(style);
  for (const ancestor of ancestry(parents.get(element))) if (holds(styleOf(ancestor))) return ancestor;
});

// The overflow of these belongs to the viewport.
const isPageItself = (element) =>
  element == document.documentElement || (element == document.body && styleOf(document.documentElement).overflow == "visible");

// The part of the screen in which an element's box can show.
const roomFor = cached((element) => {
  const container = containerOf(element);
  const room = container ? roomIn(container) : screen;
  const { clip, position } = styleOf(element);
  if (clip == "auto" || !/absolute|fixed/.test(position)) return room;
  const { x, y, width, height } = boxOf(element);
  const edge = (length, place) => (length == "auto" ? [0, width, height, 0][place] : parseFloat(length) * scaleOf(element));
  const [top, right, bottom, left] = clip.slice(5, -1).split(/,? /).map(edge);
  return shared(room, between(x + left, y + top, x + right, y + bottom));
});

// The part of the screen in which its contents can show.
const roomIn = cached((element) => {
  const [room, style] = [roomFor(element), styleOf(element)];
  const isInline = /^(inline|contents)$/.test(style.display) && !(element instanceof SVGSVGElement && !element.ownerSVGElement);
  if (isInline || isPageItself(element)) return room;
  const own = paddingBox(boxOf(element), style, scaleOf(element));
  const [across, down] = [style.overflowX, style.overflowY].map((overflow) => (overflow == "visible" ? room : own));
  const hasEllipsis = style.textOverflow == "ellipsis" && across == own && element.scrollWidth > element.clientWidth;
  const ellipsis = hasEllipsis ? (parseFloat(style.fontSize) + parseFloat(style.paddingRight)) * scaleOf(element) : 0;
  return shared(room, between(across.left, down.top, across.right - ellipsis, down.bottom));
});

const seenPartOf = cached((element) => shared(boxOf(element), roomFor(element)));

function hidesWhatIsUnder(style, opacity, isPicture) {
  const isFilled = isPicture || style.backgroundImage != "none" || style.backdropFilter.includes("blur");
  return (isFilled ? 1 : alphaOf(style.backgroundColor)) * opacity > HALF_OPAQUE;
}

const coversIn = cached(() => {
  const isCover = (it) => hidesWhatIsUnder(styleOf(it), opacityOf(it), it.matches(PICTURES)) && isShown(it);
  const covers = elements.filter(isCover).map((element) => ({ element, box: seenPartOf(element) }));
  const hasBackdrop = (it) => it.matches(":modal") && hidesWhatIsUnder(getComputedStyle(it, "::backdrop"), 1);
  return [...covers, ...elements.filter(hasBackdrop).map((element) => ({ element, box: screen }))];
});

// Roughly how near the front it is.
const layerOf = cached((element) => {
  if (!element) return 0;
  if (element.matches(":modal, :popover-open")) return Infinity;
  return layerOf(parents.get(element)) || parseInt(styleOf(element).zIndex) || 0;
});

const takesPointer = (element) => styleOf(element).pointerEvents != "none";
const hasClipPath = cached((element) => !!element && (styleOf(element).clipPath != "none" || hasClipPath(parents.get(element))));

// Seen from outside a shadow root, what is in it goes by its host.
function placeIn(stack, element) {
  while (element && !stack.includes(element)) element = element.getRootNode().host;
  return stack.indexOf(element);
}

// A hit test is slow on a long page, so it is made only where something else is drawn.
function isUncovered(element, point) {
  const rivals = coversIn(document).filter((cover) => holdsPoint(cover.box, point) && !isWithin(element, cover.element));
  if (rivals.length == 0 && !hasClipPath(element)) return true;
  const stack = element.getRootNode().elementsFromPoint(...point);
  const place = stack.indexOf(element);
  if (place < 0 && takesPointer(element) && hasClipPath(element)) return false;
  return !rivals.some(({ element: rival }) => {
    const rivalPlace = placeIn(stack, rival);
    if (rivalPlace < 0 && takesPointer(rival)) return false;
    // A hit test passes through what is inert or ignores the pointer.
    return place < 0 || rivalPlace < 0 ? layerOf(rival) > layerOf(element) : rivalPlace < place;
  });
}

// Whether all of a box among an element's contents can be seen.
function showsAll(element, box) {
  const [middle, level] = centreOf(box);
  const inset = box.width / 8;
  const isClearAt = (x) => isUncovered(element, [x, level]);
  return encloses(grown(roomIn(element), SLACK_PX), box) && [middle, box.left + inset, box.right - inset].every(isClearAt);
}

// How far scrolling has moved an element's contents.
const scrolledBy = cached((element) => {
  if (!element) return [0, 0];
  const [across, down] = scrolledBy(containerOf(element));
  return [across + element.scrollLeft, down + element.scrollTop];
});

// Two keys, of which a thing seen again keeps at least one: what is fixed keeps its node, and a
// row that a long list has built anew keeps its place in the list.
function keysOf(node, holder, box, what) {
  const [across, down] = scrolledBy(holder);
  return [`${idOf(node)} ${what}`, `${Math.round(box.left + across)},${Math.round(box.top + down)} ${what}`];
}
