// Scrolls the page and the panes in it, as a reader would. Nothing else is done to a page.

// Screenfuls overlap, so that a line which one cuts is whole in the next.
const STEP = 0.9;
// What holds a pane waits while the pane scrolls, but no longer than this many steps.
const MOST_WAITS = 3;
const SMALLEST_PANE_PX = 40;

// For each pane that has been on the screen: its steps so far, and whether it goes down (1) or up (-1).
const panes = new Map();

const page = () => document.scrollingElement ?? document.documentElement;
const roomBelow = (pane) => pane.scrollHeight - pane.clientHeight - pane.scrollTop;

function scrolls(element, overflow) {
  if (element != page()) return !isPageItself(element) && /auto|scroll/.test(styleOf(element)[overflow]);
  return ![document.documentElement, document.body].some((it) => it && isPageItself(it) && /hidden|clip/.test(styleOf(it)[overflow]));
}

function goesOn(pane) {
  const room = panes.get(pane).direction > 0 ? roomBelow(pane) : pane.scrollHeight - pane.clientHeight - roomBelow(pane);
  return room > SLACK_PX && scrolls(pane, "overflowY");
}

const windowOf = (pane) => (pane == page() ? screen : seenPartOf(pane));

// One that has only begun to come into view is left for a later screenful.
function isInView(pane) {
  const seen = windowOf(pane);
  if (pane == page()) return true;
  const isMostlySeen = seen.height >= Math.min(boxOf(pane).height, screen.height) / 2;
  return isMostlySeen && Math.min(seen.width, seen.height) >= SMALLEST_PANE_PX && isShown(pane) && isUncovered(pane, centreOf(seen));
}

// The innermost come first.
const panesIn = cached(() => {
  const isPane = (it) => it != page() && (scrolls(it, "overflowY") || scrolls(it, "overflowX"));
  const found = [page(), ...elements.filter(isPane)].filter((it) => it && isInView(it)).reverse();
  for (const pane of found.filter((it) => !panes.has(it))) {
    // A chat or a log opens at its end.
    const isAtEnd = pane != page() && pane.scrollTop != 0 && (pane.scrollTop < 0 || roomBelow(pane) <= SLACK_PX);
    const isReversed = pane != page() && styleOf(pane).flexDirection == "column-reverse";
    panes.set(pane, { steps: 0, direction: isAtEnd || isReversed ? -1 : 1 });
  }
  return found;
});

// Whether scrolling `pane` takes `inner` off the screen.
function carries(pane, inner) {
  for (; inner; inner = containerOf(inner)) {
    if (inner == pane) return true;
    if (/fixed|sticky/.test(styleOf(inner).position)) return false;
  }
  return false;
}

// `busy` has the frames that have scrolled and are to be waited for.
function scrollPanes(busy) {
  let hasMoved = false;
  for (const pane of panesIn(document)) {
    if (busy.some((inner) => carries(pane, inner))) continue;
    const [state, { width, height }] = [panes.get(pane), windowOf(pane)];
    const [left, top] = [pane.scrollLeft, pane.scrollTop];
    const step = pane == page() ? STEP : STEP / scaleOf(pane);
    if (goesOn(pane)) pane.scrollBy({ top: state.direction * step * height, behavior: "instant" });
    else if (scrolls(pane, "overflowX")) pane.scrollBy({ left: step * width, behavior: "instant" });
    hasMoved ||= pane.scrollLeft != left || pane.scrollTop != top;
    if (pane.scrollTop != top && ++state.steps <= MOST_WAITS) busy.push(pane);
  }
  return { has_moved: hasMoved, is_busy: busy.length > 0 };
}
