// Packs one npm package for each binary, and the `optotype` package, which depends on them all.
// Each is optional and names its platform, so npm installs only the one that fits.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const USAGE = `usage: node npm/pack.mjs FOLDER PLATFORM=BINARY...
PLATFORM is Node's process.platform and process.arch, as in linux-x64, darwin-arm64 or win32-x64.`;
const CHECKOUT = fileURLToPath(new URL("..", import.meta.url));
const FONTS = join(CHECKOUT, "targets/fonts");
const PROGRAM = 0o755;
const DOCUMENT = 0o644;

/** @typedef {{os: string, cpu: string, binary: string}} Build */
/** @typedef {{name: string, from: string, mode: number}} File */
/** @typedef {{manifest: {name: string} & Record<string, unknown>, files: File[]}} Package */

/**
 * The first string that Cargo.toml gives for this key.
 * @param {string} key
 */
function fromCargo(key) {
  const text = fs.readFileSync(join(CHECKOUT, "Cargo.toml"), "utf8");
  const value = new RegExp(`^${key} = "(.+)"$`, "m").exec(text)?.[1];
  if (!value) throw new Error(`Cargo.toml has no ${key}`);
  return value;
}

/**
 * The binary embeds the fonts, so their licences go with it.
 * @returns {File[]}
 */
function licences() {
  const ofFonts = fs.readdirSync(FONTS).filter((name) => name.endsWith("-LICENSE.txt"));
  return [
    { name: "LICENSE", from: join(CHECKOUT, "LICENSE"), mode: DOCUMENT },
    ...ofFonts.map((name) => ({ name, from: join(FONTS, name), mode: DOCUMENT })),
  ];
}

/**
 * @param {Build} build
 * @returns {Package}
 */
function platformPackage({ os, cpu, binary }) {
  const manifest = {
    name: `@optotype/${os}-${cpu}`,
    description: `The optotype binary for ${os} on ${cpu}. Install \`optotype\`, which runs it.`,
    os: [os],
    cpu: [cpu],
    libc: os === "linux" ? ["glibc"] : undefined,
    // Yarn would keep it in a zip file, from which it cannot run.
    preferUnplugged: true,
  };
  const name = os === "win32" ? "optotype.exe" : "optotype";
  return { manifest, files: [{ name, from: binary, mode: PROGRAM }] };
}

/**
 * @param {Package[]} platforms
 * @returns {Package}
 */
function launcherPackage(platforms) {
  const version = fromCargo("version");
  const manifest = {
    name: "optotype",
    description: fromCargo("description"),
    bin: { optotype: "launcher.cjs" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(platforms.map((it) => [it.manifest.name, version])),
  };
  const files = [
    { name: "launcher.cjs", from: join(CHECKOUT, "npm/launcher.cjs"), mode: PROGRAM },
    { name: "README.md", from: join(CHECKOUT, "README.md"), mode: DOCUMENT },
  ];
  return { manifest, files };
}

/**
 * @param {Package} package_
 * @param {string} destination
 */
function pack({ manifest, files }, destination) {
  const folder = fs.mkdtempSync(join(tmpdir(), "optotype-npm-"));
  try {
    const whole = { ...manifest, version: fromCargo("version"), license: fromCargo("license") };
    fs.writeFileSync(join(folder, "package.json"), `${JSON.stringify(whole, null, 2)}\n`);
    for (const { name, from, mode } of [...files, ...licences()]) {
      fs.copyFileSync(from, join(folder, name));
      fs.chmodSync(join(folder, name), mode);
    }
    execFileSync("npm", ["pack", "--offline", "--loglevel=error"], {
      cwd: folder,
      env: { ...process.env, npm_config_pack_destination: destination },
      stdio: "inherit",
      // There npm is a batch file.
      shell: process.platform === "win32",
    });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** @returns {never} */
function refuse() {
  console.error(USAGE);
  process.exit(2);
}

/**
 * @param {string} word
 * @returns {Build}
 */
function parseBuild(word) {
  const [, os, cpu, binary] = /^(linux|darwin|win32)-(x64|arm64)=(.+)$/.exec(word) ?? refuse();
  return { os, cpu, binary };
}

const [destination, ...words] = process.argv.slice(2);
if (words.length === 0) refuse();
const platforms = words.map(parseBuild).map(platformPackage);
fs.mkdirSync(destination, { recursive: true });
for (const each of [...platforms, launcherPackage(platforms)]) {
  pack(each, resolve(destination));
}
