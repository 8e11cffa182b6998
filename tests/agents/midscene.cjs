// Stock Midscene on Playwright. Usage: node midscene.cjs URL (act | tap)
const { PlaywrightAgent } = require("@midscene/web/playwright");
const { chromium } = require("playwright");
const launchOptions = require("./chromium.cjs");

async function main([url, style]) {
  const browser = await chromium.launch(launchOptions);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, deviceScaleFactor: 2 });
  await page.goto(url, { waitUntil: "networkidle" });
  const agent = new PlaywrightAgent(page, { generateReport: false });
  if (style === "act") {
    await agent.aiAct("Click what you are shown.");
  } else {
    for (let count = 0; count < 3; count++) await agent.aiTap("the next thing");
  }
  await browser.close();
}

main(process.argv.slice(2));
