// Rectangles, in CSS pixels.

const between = (left, top, right, bottom) => new DOMRect(left, top, Math.max(right - left, 0), Math.max(bottom - top, 0));
const grown = (box, by) => between(box.left - by, box.top - by, box.right + by, box.bottom + by);
const centreOf = (box) => [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
const holdsPoint = (box, [x, y]) => box.left <= x && x < box.right && box.top <= y && y < box.bottom;
const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const encloses = (a, b) => a.left <= b.left && b.right <= a.right && a.top <= b.top && b.bottom <= a.bottom;

const shared = (a, b) =>
  between(Math.max(a.left, b.left), Math.max(a.top, b.top), Math.min(a.right, b.right), Math.min(a.bottom, b.bottom));

const around = (boxes) =>
  boxes.reduce((a, b) =>
    between(Math.min(a.left, b.left), Math.min(a.top, b.top), Math.max(a.right, b.right), Math.max(a.bottom, b.bottom)),
  );

function withoutEdges(box, style, scale, kinds) {
  const widthOf = (kind, side) => parseFloat(style[kind == "border" ? `border${side}Width` : kind + side]) || 0;
  const edge = (side) => scale * kinds.reduce((sum, kind) => sum + widthOf(kind, side), 0);
  return between(box.left + edge("Left"), box.top + edge("Top"), box.right - edge("Right"), box.bottom - edge("Bottom"));
}

const paddingBox = (box, style, scale) => withoutEdges(box, style, scale, ["border"]);
const contentBox = (box, style, scale) => withoutEdges(box, style, scale, ["border", "padding"]);
