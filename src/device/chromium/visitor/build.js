// Builds the copy of a page from what describe.js said of it. None of the page's scripts is here.
globalThis.replica = (() => {
  const HTML = "http://www.w3.org/1999/xhtml";
  const LONGEST_LOAD_MS = 10000;
  const SOURCES = ["src", "srcdoc", "data", "poster", "controls", "autoplay"];
  // Text whose width differs by more than this is not drawn as it was.
  const WIDTH_TOLERANCE_PT = 1;

  // A node lasts from one screenful to the next, so that the survey counts it once.
  const nodes = new Map();
  const ourSheets = new WeakSet();
  const ourFonts = [];
  let tops = [];

  function create({ parent, text, shadow, namespace, tag, standIn }) {
    if (parent == null) return document;
    if (text != null) return new Text();
    if (shadow) return nodes.get(parent).attachShadow(shadow);
    // With nothing to show, an object or an embed would take no room.
    if (standIn && ["object", "embed"].includes(tag)) return document.createElement("iframe");
    try {
      return namespace == HTML ? document.createElement(tag) : document.createElementNS(namespace, tag);
    } catch {
      return document.createElement("span");
    }
  }

  // Without those that would run, load or check anything.
  function attributesFor({ tag, attributes, address, standIn, isLoaded }) {
    const dropped = ["integrity", "crossorigin", "http-equiv", "autofocus"];
    if (standIn || ["script", "audio", "source"].includes(tag)) dropped.push(...SOURCES);
    if (tag == "script") dropped.push("href", "xlink:href", "type");
    if (tag == "link" && !address) dropped.push("rel");
    if (tag == "img" && isLoaded) dropped.push("loading");
    const valueOf = (name, value) => {
      if (address && ["href", "src"].includes(name)) return address;
      // The survey takes `onclick` as the sign of a target.
      return name.startsWith("on") && name in HTMLElement.prototype ? "" : value;
    };
    const kept = attributes.filter(([, name]) => !dropped.includes(name));
    return kept.map(([namespace, name, value]) => [namespace, name, valueOf(name, value)]);
  }

  function setAttributes(element, attributes) {
    const names = attributes.map(([, name]) => name);
    for (const name of element.getAttributeNames()) {
      if (!names.includes(name)) element.removeAttribute(name);
    }
    for (const [namespace, name, value] of attributes) {
      // A picture that the page had not loaded before may be there now.
      const isMissing = element.naturalWidth === 0 && ["src", "srcset"].includes(name);
      if (element.getAttribute(name) === value && !isMissing) continue;
      try {
        namespace ? element.setAttributeNS(namespace, name, value) : element.setAttribute(name, value);
      } catch {
        // HTML's parser takes names that this does not.
      }
    }
  }

  function setChildren(parent, children) {
    const wanted = new Set(children);
    [...parent.childNodes].filter((child) => !wanted.has(child) && child != document.doctype).forEach((it) => it.remove());
    let next = parent == document ? document.documentElement : parent.firstChild;
    for (const child of children) {
      if (child == next) next = next.nextSibling;
      else parent.insertBefore(child, next);
    }
  }

  function buildTree(described) {
    const children = new Map(described.map(({ id }) => [id, []]));
    for (const about of described) {
      const { id, parent, tag, text, shadow } = about;
      if (about.isCustom && about.namespace == HTML && !customElements.get(tag)) defineEmpty(tag);
      if (!nodes.has(id)) nodes.set(id, create(about));
      const node = nodes.get(id);
      if (text != null && node.data != text) node.data = text;
      if (tag) setAttributes(node, attributesFor(about));
      if (!shadow) children.get(parent)?.push(node);
    }
    // From the leaves up, so that the document changes once.
    for (const { id, text } of described.toReversed()) {
      if (text == null) setChildren(nodes.get(id), children.get(id));
    }
  }

  // Styles often hide an element until it is `:defined`.
  function defineEmpty(tag) {
    try {
      customElements.define(tag, class extends HTMLElement {});
    } catch {
      // Not every name with a hyphen is a custom element's.
    }
  }

  const ended = (element) => new Promise((done) => ["load", "error"].forEach((it) => element.addEventListener(it, done)));
  const inTime = (promises) =>
    Promise.race([Promise.allSettled(promises), new Promise((done) => setTimeout(done, LONGEST_LOAD_MS))]);

  // Rules that are already there stay, since a rule's text can lose part of a shorthand.
  function restoreSheet(sheet, { rules, media, disabled }) {
    sheet.disabled = disabled;
    if (sheet.media.mediaText != media) sheet.media.mediaText = media;
    if (!rules) return;
    const wanted = new Set(rules);
    try {
      const present = sheet.cssRules;
      let place = 0;
      for (const rule of rules) {
        while (present[place] && !wanted.has(present[place].cssText)) sheet.deleteRule(place);
        if (present[place]?.cssText == rule || wasInserted(sheet, rule, place)) place++;
      }
      while (present[place]) sheet.deleteRule(place);
    } catch {
      // It came from another origin, whole.
    }
  }

  function wasInserted(sheet, rule, place) {
    try {
      sheet.insertRule(rule, place);
      return true;
    } catch {
      return false;
    }
  }

  function adoptSheets(described, sheets) {
    const built = new Map();
    for (const [id, about] of sheets) {
      built.set(id, new CSSStyleSheet());
      restoreSheet(built.get(id), about);
      ourSheets.add(built.get(id));
    }
    for (const { id, adopted } of described.filter((it) => it.adopted)) {
      const root = nodes.get(id);
      const surveys = root.adoptedStyleSheets.filter((sheet) => !ourSheets.has(sheet));
      root.adoptedStyleSheets = [...adopted.map((it) => built.get(it)), ...surveys];
    }
  }

  // Null if that address holds no font.
  function faceOf({ fontFamily, fontStyle, fontWeight, fontStretch, unicodeRange }, address) {
    const given = Object.entries({ style: fontStyle, weight: fontWeight, stretch: fontStretch, unicodeRange });
    const descriptors = Object.fromEntries(given.filter(([, value]) => value));
    return new FontFace(fontFamily, `url(${JSON.stringify(address)})`, descriptors).load().catch(() => null);
  }

  // Adds those that the page's scripts made. The rest came with its style sheets.
  async function addFonts(fonts, texts) {
    ourFonts.splice(0).forEach((face) => document.fonts.delete(face));
    const declared = new Set([...document.fonts].map((face) => face.family.replaceAll('"', "")));
    for (const font of fonts.filter((it) => !declared.has(it.fontFamily))) {
      const faces = await Promise.all(font.sources.map((address) => faceOf(font, address)));
      const [best] = faces.filter(Boolean).sort((one, other) => misfitsWith(one, texts) - misfitsWith(other, texts));
      if (best) {
        ourFonts.push(best);
        document.fonts.add(best);
      } else if (changedAmong(texts).some(({ id }) => isWrittenIn(font.fontFamily, nodes.get(id)))) {
        throw new Error(`a script holds the font "${font.fontFamily}", so it cannot be copied; load it from a file`);
      }
    }
  }

  function misfitsWith(face, texts) {
    document.fonts.add(face);
    const misfits = changedAmong(texts).length;
    document.fonts.delete(face);
    return misfits;
  }

  function isWrittenIn(family, text) {
    const holder = text.parentElement ?? text.getRootNode().host;
    return /[\p{L}\p{N}]/u.test(text.data) && getComputedStyle(holder).fontFamily.includes(family);
  }

  function changedAmong(texts) {
    const widthOf = (id) => rangeOf(nodes.get(id)).getBoundingClientRect().width;
    return texts.filter(({ id, width }) => Math.abs(widthOf(id) - width) > WIDTH_TOLERANCE_PT);
  }

  async function pictureAt(address) {
    const picture = Object.assign(new Image(), { src: address });
    await picture.decode();
    return picture;
  }

  async function restoreElement(element, { sheet, state, bitmap, standIn, isModal, isPopover }) {
    if (sheet && element.sheet) restoreSheet(element.sheet, sheet);
    for (const [name, value] of Object.entries(state ?? {})) {
      if (element[name] != value) element[name] = value;
    }
    standIn?.style.forEach(([name, value]) => element.style.setProperty(name, value));
    if (isModal && !element.matches(":modal")) {
      element.removeAttribute("open");
      element.showModal();
    }
    if (element.popover) element.togglePopover(Boolean(isPopover));
    if (bitmap) {
      const picture = await pictureAt(bitmap);
      element.getContext("2d").reset();
      element.getContext("2d").drawImage(picture, 0, 0);
    }
  }

  function restoreFocus(elements) {
    document.activeElement?.blur();
    for (const { id } of elements.filter((it) => it.isFocused)) nodes.get(id).focus({ preventScroll: true });
  }

  // Brings each to its end, or holds it at its start if it has none.
  function restoreAnimations(root, scripted) {
    root.getAnimations().filter((it) => it.constructor == Animation).forEach((it) => it.cancel());
    for (const { target, keyframes, timing, pausedAt } of scripted) {
      // JSON has no infinity.
      const animation = nodes.get(target)?.animate(keyframes, { ...timing, iterations: timing.iterations ?? Infinity });
      if (animation && pausedAt != null) Object.assign(animation, { playbackRate: 0, currentTime: pausedAt });
    }
    for (const animation of root.getAnimations()) {
      if (animation.timeline != document.timeline || animation.playbackRate == 0) continue;
      const ends = Number.isFinite(animation.effect.getComputedTiming().endTime);
      if (ends && animation.playState == "running") animation.finish();
      if (!ends) Object.assign(animation, { playbackRate: 0, currentTime: 0 });
    }
  }

  function rangeOf(text) {
    const range = new Range();
    range.selectNode(text);
    return range;
  }

  // The screenshot, less the page's own text: the copy draws that, and a string may take its place.
  async function backdropOf(screenshot, texts, standIns) {
    const picture = await pictureAt(screenshot);
    const canvas = new OffscreenCanvas(picture.width, picture.height);
    const context = canvas.getContext("2d");
    const scale = picture.width / innerWidth;
    context.drawImage(picture, 0, 0);
    for (const text of texts) {
      for (const line of rangeOf(text).getClientRects()) {
        const stack = text.getRootNode().elementsFromPoint(line.x + line.width / 2, line.y + line.height / 2);
        const depth = stack.indexOf(text.parentElement);
        if (depth < 0 || !stack.slice(depth).some((element) => standIns.includes(element))) continue;
        const [x, y, width, height] = [line.x, line.y, line.width, line.height].map((it) => Math.round(it * scale));
        context.drawImage(canvas, x - 1, y, width + 2, 1, x - 1, y, width + 2, height);
      }
    }
    return URL.createObjectURL(await canvas.convertToBlob());
  }

  async function paintStandIns(described, screenshot, texts) {
    const shown = described.filter((it) => it.standIn?.box);
    const backdrop = await backdropOf(screenshot, texts, shown.map(({ id }) => nodes.get(id)));
    await pictureAt(backdrop);
    for (const { id, standIn: { box } } of shown) {
      const { style, offsetWidth, offsetHeight } = nodes.get(id);
      const [across, down] = [offsetWidth / Math.round(box.width), offsetHeight / Math.round(box.height)];
      const corner = `${-Math.round(box.x) * across}px ${-Math.round(box.y) * down}px`;
      const size = `${innerWidth * across}px ${innerHeight * down}px`;
      style.setProperty("background", `url(${backdrop}) ${corner} / ${size} no-repeat border-box`, "important");
      // The pixels have been through these already. A dark frame would be opaque.
      Object.assign(style, { filter: "none", mixBlendMode: "normal", borderColor: "transparent", colorScheme: "light" });
      if (style.opacity > 0) style.opacity = 1;
    }
  }

  return {
    // Returns the share of the text on the screen that has another width than it had.
    async build({ nodes: described, sheets, fragment }, fonts, screenshot) {
      buildTree(described);
      const elements = described.filter((it) => it.tag);
      const awaitsSheet = ({ id, tag, sheet }) => {
        const own = nodes.get(id).sheet;
        const isImporting = () => [...own.cssRules].some((rule) => rule instanceof CSSImportRule && !rule.styleSheet);
        return sheet && (tag == "link" ? !own : own && isImporting());
      };
      await inTime(elements.filter(awaitsSheet).map(({ id }) => ended(nodes.get(id))));
      adoptSheets(described, sheets);
      await inTime(elements.map((about) => restoreElement(nodes.get(about.id), about)));
      const texts = described.filter((it) => it.width);
      await addFonts(fonts, texts);
      if (fragment && location.hash != fragment) location.hash = fragment;
      restoreFocus(elements);
      // Laying it out asks for the fonts and pictures that it uses.
      document.documentElement.getBoundingClientRect();
      const pictures = elements.filter((it) => it.isLoaded).map(({ id }) => nodes.get(id));
      await inTime([document.fonts.ready, ...pictures.filter((it) => !it.complete).map(ended)]);
      for (const { id, animations } of described.filter((it) => it.animations)) restoreAnimations(nodes.get(id), animations);

      const scrollers = elements.filter((it) => it.scroll);
      for (const { id, scroll: [left, top] } of scrollers) nodes.get(id).scrollTo({ left, top, behavior: "instant" });
      tops = scrollers.map(({ id }) => [id, nodes.get(id).scrollTop]);

      if (screenshot) await paintStandIns(described, screenshot, texts.map(({ id }) => nodes.get(id)));
      return changedAmong(texts).length / Math.max(texts.length, 1);
    },

    // What has scrolled since it was built, and to where.
    moves: () => tops.filter(([id, top]) => nodes.get(id).scrollTop != top).map(([id]) => [id, nodes.get(id).scrollTop]),
  };
})();
