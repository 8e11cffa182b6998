// Tells whether a page is ready to be measured. It only reads.
waitFor => {
  const LITTLE_TEXT = 300;
  const TEXT_OF_A_LOGIN = 2000;
  const LARGEST_SPINNER = 160;
  const MOST_HIT_TESTS = 100;
  const NAMED_FOR_LOADING = /spinner|skeleton|shimmer|(\b|_|pre)load(er|ing)/i;
  const SAYS_LOADING = /^(loading|please wait)\b.{0,40}(\.\.\.|…)$|^loading$/i;
  const SAYS_SIGN_IN = /\b(log|sign)[ -]?(in|on)\b/i;

  const roots = [document];
  let elements = 0;
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let element; (element = walker.nextNode()); elements++) {
      if (element.shadowRoot) roots.push(element.shadowRoot);
    }
  }
  const all = selector => roots.flatMap(root => [...root.querySelectorAll(selector)]);

  const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
  function lineage(element) {
    const line = [];
    for (; element; element = parentOf(element)) line.push(element);
    return line;
  }

  function isShown(element) {
    const boxed = lineage(element).find(it => getComputedStyle(it).display != "contents");
    return boxed.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  }
  const isInView = box =>
    box.width > 1 && box.height > 1 && box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight;
  const isOnScreen = element => isInView(element.getBoundingClientRect()) && isShown(element);
  const centreOf = box => [box.left + box.width / 2, box.top + box.height / 2];
  const shorten = text => [...text.trim().replace(/\s+/g, " ")].slice(0, 60).join("").toWellFormed();

  let words = 0;
  const texts = [];
  const range = new Range();
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      const text = node.data.trim();
      if (!text) continue;
      range.selectNodeContents(node);
      const box = range.getClientRects()[0];
      if (!box) continue;
      for (const letter of text.slice(0, 200)) words = (words * 31 + letter.codePointAt(0)) | 0;
      if (isInView(box) && isShown(parentOf(node))) texts.push({ text, box, element: parentOf(node) });
    }
  }
  const allText = texts.map(it => it.text).join(" ");
  const pictures = all("canvas, img, svg, video, iframe, frame, embed, object");

  function topmostAt([x, y]) {
    let top = document.elementFromPoint(x, y);
    for (let inner; (inner = top?.shadowRoot?.elementFromPoint(x, y)) && inner != top; ) top = inner;
    return top;
  }

  function shareOfScreen(element) {
    const box = element.getBoundingClientRect();
    return (Math.min(box.width, innerWidth) * Math.min(box.height, innerHeight)) / (innerWidth * innerHeight);
  }

  // Panes of an app are often positioned too, but they do not fill the screen.
  function isLayer(element) {
    const least = { fixed: 0.3, absolute: 0.95 }[getComputedStyle(element).position];
    return shareOfScreen(element) >= least;
  }

  function hidesWhatIsBehind(element) {
    const { backgroundColor, backdropFilter } = getComputedStyle(element);
    return backgroundColor != "rgba(0, 0, 0, 0)" || backdropFilter != "none" || element.matches("iframe");
  }

  function layerOver({ box, element }) {
    const own = lineage(element);
    const above = lineage(topmostAt(centreOf(box))).filter(it => !own.includes(it));
    return above.some(hidesWhatIsBehind) ? above.find(isLayer) : undefined;
  }

  const wordsIn = element => texts.filter(it => lineage(it.element).includes(element)).map(it => it.text);

  function cover() {
    const [modal] = all("dialog:modal");
    if (modal) return shorten(wordsIn(modal).join(" "));
    const step = Math.ceil(texts.length / MOST_HIT_TESTS);
    const sample = texts.filter((_, place) => place % step == 0);
    const layers = sample.map(layerOver);
    const dialog = all("dialog, [role=dialog], [role=alertdialog]").findLast(isOnScreen) ?? layers.find(Boolean);
    const behind = sample.filter(it => !lineage(it.element).includes(dialog));
    const isCovered = layers.filter(Boolean).length > behind.length / 2;
    return isCovered ? shorten(wordsIn(dialog).join(" ")) : null;
  }

  function isEndlessWait(animation) {
    const { target } = animation.effect;
    if (animation.playState != "running" || animation.effect.getTiming().iterations != Infinity) return false;
    const names = lineage(target).slice(0, 3).map(it => `${it.id} ${it.getAttribute("class")}`);
    const turns = animation.effect.getKeyframes().some(frame => /rotate/.test(frame.transform) || frame.rotate);
    const isSmall = target.getBoundingClientRect().width <= LARGEST_SPINNER;
    return NAMED_FOR_LOADING.test(names.join(" ")) || (turns && isSmall && !target.textContent.trim());
  }

  function spinner() {
    const marked = "[aria-busy=true], progress:indeterminate, [role=progressbar]:empty:not([aria-valuenow], [style*=width])";
    const found = [
      ...roots.flatMap(root => root.getAnimations()).filter(isEndlessWait).map(it => it.effect.target),
      ...all(marked),
      ...texts.filter(it => SAYS_LOADING.test(it.text)).map(it => it.element),
    ].filter(isOnScreen);
    const isOverPage = element => lineage(element).some(it => isLayer(it) && wordsIn(it).join("").length < LITTLE_TEXT);
    const main = allText.length < LITTLE_TEXT ? found[0] : found.slice(0, 10).find(isOverPage);
    const element = main ?? found[0];
    if (!element) return null;
    const name = element.id ? `#${element.id}` : [...element.classList].map(it => `.${it}`).join("");
    return { element: shorten(element.localName + name), is_main: !!main };
  }

  function isLoginForm() {
    if (all("input[type=password]").length == 0) return false;
    const fields = all(":is(input, textarea):read-write").filter(isOnScreen);
    const passwords = fields.filter(it => it.type == "password");
    if (passwords.length != 1 || fields.length > 3 || passwords[0].autocomplete == "new-password") return false;
    const saysSo = SAYS_SIGN_IN.test(`${document.title} ${allText}`);
    return allText.length < (saysSo ? TEXT_OF_A_LOGIN : LITTLE_TEXT);
  }

  function showsAwaited() {
    const frames = all("iframe, frame, object").map(it => it.contentDocument).filter(Boolean);
    return [...roots, ...frames].some(root => [...root.querySelectorAll(waitFor)].some(isShown));
  }

  return {
    address: location.href,
    status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0,
    elements,
    words,
    is_blank: !allText && !pictures.some(isOnScreen),
    is_awaited: waitFor != null && !showsAwaited(),
    is_login_form: isLoginForm(),
    is_brief: allText.length < TEXT_OF_A_LOGIN,
    cover: cover(),
    spinner: spinner(),
  };
}
