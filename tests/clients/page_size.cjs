// Prints how a report lies in a real browser, wide and narrow, light and dark. Usage: page_size.cjs MODULES CHROMIUM FILE.
const [modules, executablePath, file] = process.argv.slice(2);
const { chromium } = require(`${modules}/playwright`);
const { pathToFileURL } = require("node:url");

const WIDTHS = { wide: 1280, narrow: 390 };

// The functions down to `look` run in the page.

function asOpened() {
  const bottomOf = (selector) => document.querySelector(selector)?.getBoundingClientRect().bottom;
  const terms = [...document.querySelectorAll("dt")];
  return {
    height: document.documentElement.scrollHeight,
    plot_bottom: bottomOf("svg.plot"),
    subject_bottom: bottomOf("dl"),
    subject: Object.fromEntries(terms.map((term) => [term.innerText, term.nextElementSibling.innerText])),
    paper: getComputedStyle(document.body).backgroundColor,
  };
}

function unfold() {
  for (const fold of document.querySelectorAll("details")) fold.open = true;
}

function outOfSight() {
  const isOffScreen = ({ left, right }) => left < 0 || right > innerWidth;
  const scrolls = (it) => getComputedStyle(it).overflowX != "visible" && it.scrollWidth > it.clientWidth + 1;
  const figures = [...document.querySelectorAll("td, th, svg text")];
  const boxes = [...document.querySelectorAll("div, pre")];
  const hidden = [...figures.filter((it) => isOffScreen(it.getBoundingClientRect())), ...boxes.filter(scrolls)];
  if (document.documentElement.scrollWidth > innerWidth) hidden.push(document.body);
  return hidden.map((it) => `out of sight: ${it.tagName} ${it.textContent.slice(0, 40)}`);
}

function unlabelledCells() {
  const isLabelled = (cell) => {
    const heading = cell.closest("table").rows[0].cells[cell.cellIndex];
    return heading.checkVisibility() || getComputedStyle(cell, "::before").content == JSON.stringify(heading.textContent);
  };
  const cells = [...document.querySelectorAll("td")].filter((cell) => cell.checkVisibility());
  return cells.filter((cell) => !isLabelled(cell)).map((cell) => `unlabelled: ${cell.textContent}`);
}

function tablesWithoutColumns() {
  const headings = [...document.querySelectorAll("thead")].filter((it) => !it.checkVisibility());
  return headings.length;
}

function brokenWords() {
  // In pixels. Any phone's line has room for a word of this width.
  const FITS_A_LINE = 280;
  const broken = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    // A path that is longer than a line may also be broken at its hyphens.
    const isInLongPath = text.parentElement.querySelector(":scope > wbr");
    for (const word of text.data.matchAll(isInLongPath ? /\w+/g : /\S+/g)) {
      const range = new Range();
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      const parts = [...range.getClientRects()].filter((part) => part.width > 0);
      const width = parts.reduce((sum, part) => sum + part.width, 0);
      const lines = new Set(parts.map((part) => part.top));
      if (lines.size > 1 && width <= FITS_A_LINE) broken.push(`broken: ${word[0]}`);
    }
  }
  return broken;
}

// By WCAG 2's formula, and its least contrast for small text.
function faintText() {
  const luminance = (colour) => {
    const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = colour.match(/[\d.]+/g).map((part) => linear(part / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const paperOf = (it) => {
    const paper = getComputedStyle(it).backgroundColor;
    return paper == "rgba(0, 0, 0, 0)" ? paperOf(it.parentElement) : paper;
  };
  const isFaint = (it) => {
    const ink = getComputedStyle(it)[it instanceof SVGElement ? "fill" : "color"];
    const levels = [ink, paperOf(it)].map((colour) => luminance(colour) + 0.05);
    return Math.max(...levels) / Math.min(...levels) < 4.5;
  };
  const hasText = (it) => [...it.childNodes].some((node) => node instanceof Text && node.data.trim());
  const shown = [...document.body.querySelectorAll(":not(style, title)")].filter(hasText);
  return shown.filter(isFaint).map((it) => `faint: ${it.textContent.slice(0, 40)}`);
}

async function look(browser, width) {
  const tab = await browser.newPage({ viewport: { width, height: 800 }, colorScheme: "light", offline: true });
  await tab.goto(pathToFileURL(file).href);
  const opened = await tab.evaluate(asOpened);
  await tab.evaluate(unfold);
  const flaws = [];
  for (const find of [outOfSight, unlabelledCells, brokenWords, faintText]) flaws.push(...(await tab.evaluate(find)));
  const tables_without_columns = await tab.evaluate(tablesWithoutColumns);
  await tab.emulateMedia({ colorScheme: "dark" });
  flaws.push(...(await tab.evaluate(faintText)));
  const { paper: dark_paper } = await tab.evaluate(asOpened);
  return { ...opened, dark_paper, tables_without_columns, flaws: [...new Set(flaws)] };
}

(async () => {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  const browser = await chromium.launch({ executablePath, args });
  const looks = {};
  for (const [name, width] of Object.entries(WIDTHS)) looks[name] = await look(browser, width);
  console.log(JSON.stringify(looks));
  await browser.close();
})();
