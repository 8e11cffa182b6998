// The words that the browser has laid out.

// Some scripts put no spaces between words.
const WORD = /[^\s\p{Co}]{1,24}/gu;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;
// Their "text" is the name of a picture.
const ICON_FONT = /(?<!lex|sil)icon|awesome|material symbols|icomoon/i;
const SMALLEST_EM_PX = 2;
const LIGHTEST_BOLD = 600;
// A word's box has room at least for capitals and for tails. These are in ems.
const [LEAST_RISE, LEAST_DROP] = [0.75, 0.2];
// Fonts are measured large, since the browser rounds their metrics.
const RULER_EM = 100;

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

// How an element or one of its pseudo-elements writes. Null if it writes nothing that can be read.
function penOf(element, style) {
  const font = style.fontFamily.split(",")[0].replaceAll('"', "");
  const em = parseFloat(style.fontSize) * scaleOf(element);
  const ink = element instanceof SVGElement ? style.fill : style.webkitTextFillColor;
  const isCutFromBackground = () => [...ancestry(element)].some((it) => styleOf(it).backgroundClip.includes("text"));
  const isInked = (alphaOf(ink) * style.opacity > FAINTEST_OPACITY || isCutFromBackground()) && style.visibility == "visible";
  if (!isInked || !(em >= SMALLEST_EM_PX) || style.webkitTextSecurity != "none" || ICON_FONT.test(font)) return null;
  const face = `${style.fontStyle} ${style.fontWeight} ${RULER_EM}px ${style.fontFamily}`;
  return { font, em, face, isBold: style.fontWeight >= LIGHTEST_BOLD };
}

const ownPenOf = cached((element) => (isShown(element) ? penOf(element, styleOf(element)) : null));

function measure(text, pen) {
  if (ruler.face != pen.face) ruler.font = ruler.face = pen.face;
  const metrics = ruler.measureText(text);
  const scale = pen.em / RULER_EM;
  return {
    width: metrics.width * scale,
    ascent: metrics.fontBoundingBoxAscent * scale,
    descent: metrics.fontBoundingBoxDescent * scale,
    rise: Math.max(metrics.actualBoundingBoxAscent * scale, LEAST_RISE * pen.em),
    drop: Math.max(metrics.actualBoundingBoxDescent * scale, LEAST_DROP * pen.em),
  };
}

// `line` is as tall as the font, which is more than the ink. Turned text keeps all of it.
function wordAt(line, text, pen, about) {
  const { ascent, descent, rise, drop } = measure(text, pen);
  const baseline = line.top + (line.height * ascent) / (ascent + descent);
  const isUpright = line.height < 1.5 * (ascent + descent);
  const box = isUpright ? between(line.left, baseline - rise, line.right, baseline + drop) : line;
  return { ...about, text, pen, box, baseline };
}

function holderOf(node) {
  for (const element of ancestry(parents.get(node))) if (styleOf(element).display != "contents") return element;
}

const range = new Range();

function rangeOf(node, start, end) {
  range.setStart(node, start);
  range.setEnd(node, end);
  return range;
}

// By halves, since one node may hold a whole log.
function spansMeeting(room, node, spans) {
  if (spans.length == 0 || !meets(rangeOf(node, spans[0][0], spans.at(-1)[1]).getBoundingClientRect(), room)) return [];
  if (spans.length <= 16) return spans;
  const half = spans.length >> 1;
  return [spans.slice(0, half), spans.slice(half)].flatMap((part) => spansMeeting(room, node, part));
}

// A word that breaks across lines is one on each.
function piecesOf(node, start, end) {
  const lines = [...rangeOf(node, start, end).getClientRects()].filter((line) => line.width > 0);
  if (lines.length == 0) return [];
  const isOnFirstLine = (line) => Math.abs(line.top - lines[0].top) < lines[0].height / 2;
  if (lines.every(isOnFirstLine) || node.parentNode instanceof SVGElement) return [{ start, end, line: around(lines) }];
  let cut = start + 1;
  while (cut < end - 1 && [...rangeOf(node, cut, cut + 1).getClientRects()].every(isOnFirstLine)) cut++;
  const first = { start, end: cut, line: around(lines.filter(isOnFirstLine)) };
  return [first, ...piecesOf(node, cut, end)];
}

function wordsOfText(node) {
  if (!node.data.trim() || !meets(rangeOf(node, 0, node.length).getBoundingClientRect(), screen)) return [];
  const holder = holderOf(node);
  const parent = parents.get(node);
  // A closed <details> hides its text, though it is shown itself.
  if (!isShown(holder) || holder.matches("details:not([open]), textarea")) return [];
  const pen = parent == holder ? ownPenOf(holder) : penOf(parent, styleOf(parent));
  if (!pen) return [];
  const spans = [...node.data.matchAll(WORD)].map((found) => [found.index, found.index + found[0].length]);
  const pieces = spansMeeting(roomIn(holder), node, spans).flatMap((span) => piecesOf(node, ...span));
  return pieces.map(({ start, end, line }) => wordAt(line, node.data.slice(start, end), pen, { node, holder, place: start }));
}

// Words that touch, such as "<b>S</b>ave", are one. So are the pieces of one that breaks across lines.
function sentenceOf(words) {
  const continues = (word, last) => word.node == last.node && word.place == last.place + last.text.length;
  const touches = (word, last) => last && (continues(word, last) || Math.abs(word.box.left - last.box.right) < word.pen.em / 10);
  return words.map((word, place) => (touches(word, words[place - 1]) ? "" : " ") + word.text).join("").trim();
}
