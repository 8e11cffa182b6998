// The system's Chromium, which can reach only loopback.
const { execSync } = require("node:child_process");

module.exports = {
  executablePath: execSync("which chromium").toString().trim(),
  headless: true,
  args: ["--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
};
