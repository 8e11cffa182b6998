// What optotype calls, in the order that it does. Its lengths are points on the whole screen.

// Where this document's viewport is on the screen, and at what scale.
let placement;
let frames = [];

function toScreen(box) {
  const { x, y, scale } = placement;
  return { left: x + box.left * scale, top: y + box.top * scale, right: x + box.right * scale, bottom: y + box.bottom * scale };
}

function fromScreen({ left, top, right, bottom }) {
  const { x, y, scale } = placement;
  return between((left - x) / scale, (top - y) / scale, (right - x) / scale, (bottom - y) / scale);
}

// A phone shrinks a page that was laid out for a desktop, and a user may have zoomed a site.
function wholeScreen(density) {
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  const scale = (visualViewport.scale * devicePixelRatio) / Math.fround(density);
  const seen = { left: 0, top: 0, right: width * scale, bottom: height * scale };
  return { x: -offsetLeft * scale, y: -offsetTop * scale, scale, seen };
}

function placementOf(frame) {
  const { left, top } = toScreen(contentBox(boxOf(frame), styleOf(frame), scaleOf(frame)));
  return { x: left, y: top, scale: placement.scale * scaleOf(frame), seen: toScreen(roomIn(frame)) };
}

const pictureOf = (element) => ({ key: `${idOf(element)}`, bounds: toScreen(boxOf(element)), seen: toScreen(seenPartOf(element)) });

const describeWord = ({ node, holder, place, text, pen, box, baseline, isValue, isMarker }) => ({
  keys: keysOf(node, holder, box, `${place} ${isValue ? "" : text}`),
  bounds: toScreen(box),
  baseline: placement.y + baseline * placement.scale,
  em: pen.em * placement.scale,
  is_bold: pen.isBold,
  font: pen.font,
  characters: [...text].length,
  text: isValue || isMarker ? null : text,
});

function describeTarget({ element, boxes, ...target }) {
  const size = Math.min(boxes[0].width, boxes[0].height) * placement.scale;
  return {
    keys: keysOf(element, element, boxes[0], `target ${target.name}`),
    target: { ...target, boxes: boxes.map(toScreen), size_pt: Math.round(10 * size) / 10 },
  };
}

globalThis.survey = {
  // A frame is given its placement, and the page the screen's pixels to a point.
  begin(given) {
    placement = given.density ? wholeScreen(given.density) : given;
    screen = shared(fromScreen(placement.seen), new DOMRect(0, 0, innerWidth, innerHeight));
    walk();
    return possibleHosts();
  },

  reveal: (root) => void closedRoots.set(root.host, root),

  generating: () => generatingIn(document),

  look(quads) {
    const quadsOf = new Map(generatingIn(document).map((element, place) => [element, quads[place] ?? {}]));
    const wordsOfElement = (it) => [...wordsOfField(it), ...wordsGeneratedBy(it, quadsOf.get(it) ?? {})];
    const drawn = nodes.flatMap((node) => (node instanceof Text ? wordsOfText(node) : wordsOfElement(node)));
    const inRoom = drawn.filter(({ holder, box }) => meets(box, roomIn(holder)));
    const whole = new Set(inRoom.filter(({ holder, box }) => showsAll(holder, box)));
    const glimpsed = inRoom.filter((word) => whole.has(word) || isUncovered(word.holder, centreOf(shared(word.box, roomIn(word.holder)))));
    const pictures = elements.filter(mayHoldText);
    frames = pictures.filter((it) => it.matches("iframe, frame, object"));
    panesIn(document);
    return {
      words: [...whole].filter(({ text }) => LETTER_OR_DIGIT.test(text)).map(describeWord),
      targets: targetsAmong([...whole]).map(describeTarget),
      prose: sentenceOf(glimpsed),
      pictures: pictures.filter((it) => !frames.includes(it)).map(pictureOf),
      explained: [...glimpsed.map(({ box }) => box), ...elements.filter((it) => isIcon(it) && isShown(it)).map(boxOf)].map(toScreen),
      frames: frames.map((frame) => ({ placement: placementOf(frame), picture: pictureOf(frame) })),
      goes_on: [...panes.keys()].some((pane) => pane.isConnected && goesOn(pane)),
    };
  },

  frames: () => frames,

  // Which of these boxes in a frame nothing in this document covers.
  uncovered: (frame, boxes) => boxes.map((box) => isUncovered(frames[frame], centreOf(fromScreen(box)))),

  scroll: (busyFrames) => scrollPanes(busyFrames.map((frame) => frames[frame])),
};
