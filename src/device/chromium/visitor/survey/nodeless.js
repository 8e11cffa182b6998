// Words that have no text node to measure: those of fields, and those that styles generate.

const TEXT_INPUTS = ["text", "search", "email", "url", "tel", "number", "password"];
const BUTTON_INPUTS = ["submit", "button", "reset"];
const MOST_CHARACTERS = 20000;
// Each costs three calls to the browser.
const MOST_GENERATING = 200;
// The arrow of a <select> is on one side, and its text is this far from the other.
const SELECT_INSET_PX = 4;

// Sets text in a box as the browser would, near enough to find its ink.
function typeset(text, pen, box, { align, wraps, lineHeight }, about) {
  const { ascent, descent, width: space } = measure(" ", pen);
  const lines = [];
  for (const paragraph of text.slice(0, MOST_CHARACTERS).split("\n")) {
    lines.push({ words: [], width: -space });
    for (const word of paragraph.match(WORD) ?? []) {
      const { width } = measure(word, pen);
      const isFull = lines.at(-1).words.length > 0 && lines.at(-1).width + space + width > box.width + SLACK_PX;
      if (wraps && isFull) lines.push({ words: [], width: -space });
      const line = lines.at(-1);
      line.words.push({ word, width, from: line.width + space });
      line.width += space + width;
    }
  }
  const step = wraps ? lineHeight || ascent + descent : box.height;
  const share = /center/.test(align) ? 0.5 : Number(/right|end/.test(align));
  return lines.flatMap((line, row) =>
    line.words.map(({ word, width, from }) => {
      const left = box.left + share * Math.max(box.width - line.width, 0) + from;
      const top = box.top + row * step + (step - ascent - descent) / 2;
      return wordAt(new DOMRect(left, top, width, ascent + descent), word, pen, { ...about, place: `${about.place} ${row} ${from}` });
    }),
  );
}

const alignmentOf = (style) => (style.textAlign == "start" && style.direction == "rtl" ? "right" : style.textAlign);

// A password is never read.
function writingIn(field) {
  if (field.matches("select")) return field.multiple || field.size > 1 ? null : { text: field.selectedOptions[0]?.label ?? "", isValue: true };
  if (field.matches("input") && BUTTON_INPUTS.includes(field.type)) return { text: field.value };
  if (!field.matches("textarea") && !(field.matches("input") && TEXT_INPUTS.includes(field.type))) return null;
  if (field.matches(":placeholder-shown")) return { text: field.placeholder, pseudo: "::placeholder" };
  return field.type == "password" ? null : { text: field.value, isValue: true };
}

function wordsOfField(field) {
  const writing = meets(boxOf(field), screen) && writingIn(field);
  const pen = writing && isShown(field) && penOf(field, getComputedStyle(field, writing.pseudo));
  if (!pen) return [];
  const [style, scale] = [styleOf(field), scaleOf(field)];
  const box = contentBox(boxOf(field), style, scale);
  box.x += field.matches("select") && style.appearance != "none" ? SELECT_INSET_PX * scale : -field.scrollLeft * scale;
  box.y -= field.scrollTop * scale;
  const layout = { align: alignmentOf(style), wraps: field.matches("textarea"), lineHeight: parseFloat(style.lineHeight) * scale };
  return typeset(writing.text, pen, box, layout, { node: field, holder: field, place: "field", isValue: writing.isValue });
}

// The browser does not tell a counter's value, so a digit stands for it.
function generatedBy(element, pseudo) {
  const isNumbered = ({ display, listStyleType }) => display.includes("list-item") && /decimal|alpha|latin|roman/.test(listStyleType);
  if (pseudo == "marker") return isNumbered(styleOf(element)) ? "0." : "";
  const parts = getComputedStyle(element, `::${pseudo}`).content.match(/url\(".*?"\)|counters?\(.*?\)|"(\\.|[^"])*"|\//g) ?? [];
  // What follows a slash is for screen readers.
  const drawn = parts.includes("/") ? parts.slice(0, parts.indexOf("/")) : parts;
  const unquoted = (part) => part.slice(1, -1).replace(/\\[\da-f]+ ?/g, " ").replace(/\\(.)/g, "$1");
  return drawn.map((part) => (part[0] == '"' ? unquoted(part) : part.startsWith("counter") ? "0" : "")).join("");
}

const generatingIn = cached(() => {
  const generates = (element) => ["before", "after", "marker"].some((pseudo) => LETTER_OR_DIGIT.test(generatedBy(element, pseudo)));
  return elements.filter((element) => generates(element) && isShown(element)).slice(0, MOST_GENERATING);
});

const boxOfQuads = (quads) =>
  around(quads.map((quad) => new DOMQuad(...[0, 2, 4, 6].map((at) => ({ x: quad[at], y: quad[at + 1] }))).getBounds()));

// `quads` has the corners of the element and of each pseudo-element, in the browser's coordinates.
function wordsGeneratedBy(element, { own, ...quads }) {
  if (!own?.length) return [];
  const [here, there] = [boxOf(element), boxOfQuads(own)];
  const gain = (here.width + here.height) / (there.width + there.height);
  return Object.entries(quads).flatMap(([pseudo, corners]) => {
    const [style, scale] = [getComputedStyle(element, `::${pseudo}`), scaleOf(element)];
    const pen = corners?.length && penOf(element, style);
    if (!pen) return [];
    const { x, y, width, height } = boxOfQuads(corners);
    const outer = new DOMRect(here.x + (x - there.x) * gain, here.y + (y - there.y) * gain, width * gain, height * gain);
    const box = contentBox(outer, style, scale);
    const text = generatedBy(element, pseudo);
    const align = style.display.includes("flex") ? style.justifyContent : alignmentOf(style);
    const wraps = measure(text, pen).width > box.width + pen.em;
    const layout = { align, wraps, lineHeight: parseFloat(style.lineHeight) * scale };
    return typeset(text, pen, box, layout, { node: element, holder: element, place: pseudo, isMarker: pseudo == "marker" });
  });
}
