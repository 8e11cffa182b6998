// Stock Magnitude. Usage: node magnitude.cjs URL MODEL
const { startBrowserAgent } = require("magnitude-core");
const launchOptions = require("./chromium.cjs");

async function main([url, model]) {
  const agent = await startBrowserAgent({
    url,
    telemetry: false,
    // Its own provider for Anthropic takes no address.
    llm: {
      provider: "openai-generic",
      options: { model, baseUrl: process.env.OPENAI_BASE_URL, apiKey: process.env.OPENAI_API_KEY },
    },
    browser: { launchOptions, contextOptions: { viewport: { width: 1280, height: 800 } } },
  });
  await agent.act("Do what the page says.");
  await agent.stop();
}

main(process.argv.slice(2));
