// Stock Stagehand. Usage: node stagehand.cjs URL WIDTHxHEIGHT (hybrid | cua) [MODEL]
const { Stagehand } = require("@browserbasehq/stagehand");
const launchOptions = require("./chromium.cjs");

async function main([url, size, mode, model = "anthropic/claude-sonnet-4-6"]) {
  const [width, height] = size.split("x").map(Number);
  const stagehand = new Stagehand({
    env: "LOCAL",
    model,
    localBrowserLaunchOptions: { ...launchOptions, viewport: { width, height } },
  });
  await stagehand.init();
  await stagehand.context.pages()[0].goto(url, { waitUntil: "networkidle" });
  await stagehand.agent({ mode, model }).execute({ instruction: "Do what the page says.", maxSteps: 30 });
  await stagehand.close();
}

main(process.argv.slice(2));
