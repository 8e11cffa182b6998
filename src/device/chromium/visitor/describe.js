// Describes a live page. It runs in a world of its own, which the page's scripts cannot see into,
// and it must only read: the one exception is `scroll`.
globalThis.original ??= (() => {
  // We cannot copy what these show, so the copy is given their pixels.
  const OPAQUE = "iframe, frame, embed, object, video, canvas";
  const LONGEST_WAIT_MS = 2000;
  const STILL_MS = 100;

  const ids = new WeakMap();
  const scrollable = new Map();
  const closedRoots = new WeakMap();
  let lastId = 0;

  function idOf(node) {
    if (!ids.has(node)) ids.set(node, ++lastId);
    return ids.get(node);
  }

  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
  const meetsScreen = (box) => box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;

  // Scripts add rules that no file holds. Another origin's sheet cannot be read, nor changed by them.
  function sheetOf(sheet) {
    const about = { disabled: sheet.disabled, media: sheet.media.mediaText };
    try {
      return { ...about, rules: [...sheet.cssRules].map((rule) => rule.cssText) };
    } catch {
      return about;
    }
  }

  // Null if it is tainted, or is WebGL's, which keeps no picture.
  function bitmapOf(canvas) {
    try {
      const blank = Object.assign(document.createElement("canvas"), { width: canvas.width, height: canvas.height });
      const bitmap = canvas.toDataURL();
      // Asking a blank canvas for its context could give it one.
      return bitmap != blank.toDataURL() && canvas.getContext("2d") ? bitmap : null;
    } catch {
      return null;
    }
  }

  function standInFor(element) {
    const computed = getComputedStyle(element);
    const style = [...computed].map((name) => [name, computed.getPropertyValue(name)]);
    const box = element.getBoundingClientRect();
    return { style, box: meetsScreen(box) ? box : null };
  }

  function stateOf(element) {
    if (element instanceof HTMLOptionElement) return { selected: element.selected };
    if (element instanceof HTMLTextAreaElement) return { value: element.value };
    if (!(element instanceof HTMLInputElement) || element.type == "file") return undefined;
    const { checked, indeterminate, value } = element;
    return ["checkbox", "radio"].includes(element.type) ? { checked, indeterminate } : { value };
  }

  // The address that it was loaded from, since an app may have changed its own since.
  function addressOf(element) {
    if (element instanceof HTMLLinkElement) return element.sheet?.href;
    const hasChoice = element.srcset || element.parentNode instanceof HTMLPictureElement;
    return element instanceof HTMLImageElement && !hasChoice ? element.currentSrc : undefined;
  }

  function describeElement(element) {
    const bitmap = element instanceof HTMLCanvasElement ? bitmapOf(element) : undefined;
    const isOpaque = !bitmap && element.matches(OPAQUE);
    const scrolls = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
    if (scrolls) scrollable.set(idOf(element), element);
    const holds = (selector) => element.matches(selector) || undefined;
    return {
      namespace: element.namespaceURI,
      tag: element.localName,
      attributes: [...element.attributes].map(({ namespaceURI, name, value }) => [namespaceURI, name, value]),
      address: addressOf(element),
      state: stateOf(element),
      sheet: element.sheet ? sheetOf(element.sheet) : undefined,
      bitmap,
      standIn: isOpaque ? standInFor(element) : undefined,
      scroll: scrolls ? [element.scrollLeft, element.scrollTop] : undefined,
      isLoaded: element.complete,
      isCustom: element.localName.includes("-") ? holds(":defined") : undefined,
      isModal: holds("dialog:modal"),
      isPopover: holds(":popover-open"),
      isFocused: element.getRootNode().activeElement == element || undefined,
    };
  }

  // Those that a style sheet starts will start again in the copy.
  function scriptedAnimationsIn(root) {
    const isScripted = (it) => it.constructor == Animation && it.effect?.target && it.timeline == document.timeline;
    return root.getAnimations().filter(isScripted).map(({ effect, currentTime, playState }) => ({
      target: idOf(effect.target),
      keyframes: effect.getKeyframes(),
      timing: { ...effect.getTiming(), pseudoElement: effect.pseudoElement },
      pausedAt: playState == "paused" ? currentTime : null,
    }));
  }

  function widthOnScreen(text) {
    const range = new Range();
    range.selectNode(text);
    const box = range.getBoundingClientRect();
    return text.data.trim() && box.width > 0 && meetsScreen(box) ? box.width : undefined;
  }

  // A lazy picture starts to load only when it is reached.
  function picturesOnScreen() {
    const loading = [...document.images].filter((it) => !it.complete && meetsScreen(it.getBoundingClientRect()));
    return Promise.race([pause(LONGEST_WAIT_MS), Promise.allSettled(loading.map((it) => it.decode()))]);
  }

  // Parents come before their children.
  function nodesOfPage() {
    const nodes = [];
    const sheets = new Map();
    const describeRoot = (root) => {
      root.adoptedStyleSheets.forEach((sheet) => sheets.has(idOf(sheet)) || sheets.set(idOf(sheet), sheetOf(sheet)));
      return { adopted: root.adoptedStyleSheets.map(idOf), animations: scriptedAnimationsIn(root) };
    };
    const add = (node, parent, about) => {
      const id = idOf(node);
      nodes.push({ id, parent, ...about });
      if (about.standIn || node.localName == "script") return;
      const root = node instanceof Element && (node.shadowRoot ?? closedRoots.get(node));
      if (root) add(root, id, { shadow: { mode: root.mode }, ...describeRoot(root) });
      for (let child = node.firstChild; child; child = child.nextSibling) {
        if (child instanceof Text) add(child, id, { text: child.data, width: widthOnScreen(child) });
        if (child instanceof Element) add(child, id, describeElement(child));
      }
    };
    add(document, null, describeRoot(document));
    return { nodes, sheets: [...sheets] };
  }

  // A copy cannot finish what a script has begun, such as a chart that grows or text that fades in.
  async function nodesOnceStill() {
    const deadline = performance.now() + LONGEST_WAIT_MS;
    let now = nodesOfPage();
    let before;
    do {
      before = JSON.stringify(now);
      await pause(STILL_MS);
      now = nodesOfPage();
    } while (JSON.stringify(now) != before && performance.now() < deadline);
    return now;
  }

  return {
    reveal: (root) => void closedRoots.set(root.host, root),

    async describe() {
      await picturesOnScreen();
      const { nodes, sheets } = await nodesOnceStill();
      const usualDoctype = document.compatMode == "CSS1Compat" ? "<!doctype html>" : "";
      const fragment = document.querySelector(":target") && location.hash;
      return {
        status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0,
        address: document.URL,
        doctype: document.doctype ? new XMLSerializer().serializeToString(document.doctype) : usualDoctype,
        needs_pixels: nodes.some((node) => node.standIn?.box),
        contents: JSON.stringify({ nodes, sheets, fragment }),
      };
    },

    // As a reader would, so that the page loads what lies further down.
    scroll(moves) {
      for (const [id, top] of moves) scrollable.get(id)?.scrollTo({ top, behavior: "instant" });
    },
  };
})();
