// Where there may be text that layout does not explain, and what only looks like text.

// The browser writes in these, and does not say what.
const DRAWN_FIELDS = "input:is([type^=date], [type=time], [type=month], [type=week], [type=file], [type=image]), select:is([multiple], [size])";
const LARGEST_ICON_PX = 48;

const isIconSized = (element) => Math.max(boxOf(element).width, boxOf(element).height) <= LARGEST_ICON_PX;
const isPicture = (element) => element.matches(`${PICTURES}, svg, ${DRAWN_FIELDS}`) || styleOf(element).backgroundImage.includes("url(");

function isIcon(element) {
  const hasGlyph = (pseudo) => /\p{Co}/u.test(generatedBy(element, pseudo));
  const hasIconFont = ICON_FONT.test(styleOf(element).fontFamily.split(",")[0]);
  return hasIconFont || (isIconSized(element) && (isPicture(element) || ["before", "after"].some(hasGlyph)));
}

// A field's background is its arrow or its magnifying glass.
const mayHoldText = (element) =>
  isPicture(element) && !isIconSized(element) && !writingIn(element) && isShown(element) && seenPartOf(element).height > 0;
