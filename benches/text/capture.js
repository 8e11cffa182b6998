// node capture.js SITES LIST OUT: a screenshot of each page at each scale, and its words as Chromium laid them out.
// It shares no code with the product.
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { chromium } = require("playwright");

const [sites, list, out] = process.argv.slice(2);
const viewport = { width: 1440, height: 900 };

// The faces that the pages would fetch from font services, under the same names.
function webFonts() {
  const families = ["Inter", "Lora", "Montserrat", "Nunito", "Open Sans", "Roboto Slab", "Source Sans Pro"];
  return families.flatMap((family) => {
    const slug = family.toLowerCase().replaceAll(" ", "-");
    return fs.readdirSync(`${sites}/fontsource-${slug}/files`).flatMap((file) => {
      const face = file.match(/-latin-(\d+)-(normal|italic)\.woff2$/);
      if (!face) return [];
      const source = `url(/fontsource-${slug}/files/${file})`;
      return `@font-face { font-family: "${family}"; font-weight: ${face[1]}; font-style: ${face[2]}; src: ${source} }`;
    });
  }).join("\n");
}

// Runs in the page. Boxes are [left, top, right, bottom], in the screenshot's pixels.
function layout() {
  const box = (rect) => [rect.left, rect.top, rect.right, rect.bottom].map((side) => side * devicePixelRatio);
  const words = [];
  // These show text that the layout does not give.
  const opaque = document.querySelectorAll("canvas, iframe, input, select, textarea");
  const unknown = [...opaque].map((element) => box(element.getBoundingClientRect()));
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const element = node.parentElement;
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const style = getComputedStyle(element);
    const matrix = element.getScreenCTM?.();
    const em = parseFloat(style.fontSize) * devicePixelRatio * (matrix ? Math.hypot(matrix.c, matrix.d) : 1);
    // Icon fonts use private characters, which are no text.
    for (const match of node.data.matchAll(/[^\s\p{Co}\p{Cf}]+/gu)) {
      const range = new Range();
      range.setStart(node, match.index);
      range.setEnd(node, match.index + match[0].length);
      const rects = [...range.getClientRects()].filter((rect) => rect.width > 0);
      const width = rects.reduce((sum, rect) => sum + rect.width, 0);
      for (const rect of rects) {
        if (rect.bottom < 0 || rect.top > innerHeight) continue;
        // The window's edge cuts this line, so it counts neither way.
        if (rect.top < 0 || rect.bottom > innerHeight) {
          unknown.push(box(rect));
          continue;
        }
        const onTop = document.elementFromPoint(rect.x + rect.width / 2, rect.y + rect.height / 2);
        const isShown = onTop && (element.contains(onTop) || (style.pointerEvents === "none" && onTop.contains(element)));
        if (!isShown) continue;
        const characters = (match[0].length * rect.width) / width;
        words.push({ text: match[0], box: box(rect), em, is_bold: style.fontWeight >= 600, characters });
      }
    }
  }
  return { words, unknown };
}

async function capture(context, url, name) {
  const page = await context.newPage();
  await page.goto(url);
  await page.addStyleTag({ content: `${webFonts()} html { scroll-behavior: auto !important }` });
  // Charts animate as they appear.
  await page.waitForTimeout(2000);
  await page.evaluate(() => document.fonts.ready);
  await page.screenshot({ path: `${name}.png`, animations: "disabled" });
  await page.screenshot({ path: `${name}.jpg`, animations: "disabled", quality: 75 });
  fs.writeFileSync(`${name}.json`, JSON.stringify({ url, ...(await page.evaluate(layout)) }));
  await page.close();
}

async function main() {
  fs.mkdirSync(out, { recursive: true });
  const serve = ["-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", sites];
  const server = spawn("python3", serve, { stdio: ["ignore", "pipe", "ignore"] });
  process.on("exit", () => server.kill());
  const origin = String(await once(server.stdout, "data")).match(/http:\/\/[\d.:]+/)[0];
  const browser = await chromium.launch({
    executablePath: String(execFileSync("which", ["chromium"])).trim(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
  });
  const paths = fs.readFileSync(list, "utf8").trim().split("\n");
  await Promise.all([1, 2].map(async (scale) => {
    for (const [index, path] of paths.entries()) {
      if (!fs.existsSync(`${sites}/${path.replace(/[?#].*/, "")}`)) throw new Error(`${path} is not installed`);
      // A context of its own, since pages remember their themes.
      const context = await browser.newContext({ viewport, deviceScaleFactor: scale });
      await capture(context, `${origin}/${path}`, `${out}/${String(index + 1).padStart(2, "0")}@${scale}x`);
      await context.close();
    }
  }));
  await browser.close();
  server.kill();
}

main();
