// UI-TARS's SDK, which leaves the screenshot and the actions to its user. Usage: node ui_tars.cjs URL (1.0 | 1.5) MODEL
const { GUIAgent } = require("@ui-tars/sdk");
const { chromium } = require("playwright-core");
const launchOptions = require("./chromium.cjs");

const WHEEL = { up: [0, -300], down: [0, 300], left: [-300, 0], right: [300, 0] };

async function main([url, uiTarsVersion, model]) {
  const browser = await chromium.launch(launchOptions);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(url, { waitUntil: "networkidle" });
  const operator = {
    async screenshot() {
      return { base64: (await page.screenshot()).toString("base64"), scaleFactor: 1 };
    },
    async execute({ parsedPrediction: { action_type, action_inputs } }) {
      const { start_coords: start, end_coords: end, direction } = action_inputs;
      if (start) await page.mouse.move(...start);
      if (action_type === "click") await page.mouse.click(...start);
      if (action_type === "left_double") await page.mouse.dblclick(...start);
      if (action_type === "scroll") await page.mouse.wheel(...WHEEL[direction]);
      if (action_type === "drag") {
        await page.mouse.down();
        await page.mouse.move(...end);
        await page.mouse.up();
      }
    },
  };
  const agent = new GUIAgent({
    model: { baseURL: process.env.OPENAI_BASE_URL, apiKey: process.env.OPENAI_API_KEY, model },
    operator,
    uiTarsVersion,
  });
  await agent.run("Do what the page says.");
  await browser.close();
}

main(process.argv.slice(2));
