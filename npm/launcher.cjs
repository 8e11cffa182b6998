#!/usr/bin/env node
// The `optotype` command of the npm package. It runs the binary that npm installed for this platform.
"use strict";

const { spawn } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");

const IS_WINDOWS = process.platform === "win32";
const PLATFORM = `${process.platform}-${process.arch}`;
const PACKAGE = `@optotype/${PLATFORM}`;
const BINARY = IS_WINDOWS ? "optotype.exe" : "optotype";
/** The binary's status for bad usage. 1 would say that a fault was found. */
const CANNOT_RUN = 2;
const WATCH_EVERY_MS = 250;
/** @type {NodeJS.Signals[]} */
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** @param {string} message */
function refuse(message) {
  console.error(`error: ${message}`);
  process.exitCode = CANNOT_RUN;
}

function lacksGlibc() {
  const report = /** @type {{header: {glibcVersionRuntime?: string}}} */ (process.report.getReport());
  return process.platform === "linux" && !report.header.glibcVersionRuntime;
}

/** Why no binary can run on this platform, if none can. */
function whyUnsupported() {
  const manifest = JSON.parse(readFileSync(join(__dirname, "package.json"), "utf8"));
  const packages = Object.keys(manifest.optionalDependencies);
  const fix = "build it with `cargo install`, as docs/install.md shows";
  if (!packages.includes(PACKAGE)) {
    const platforms = packages.map((name) => name.split("/")[1]).join(", ");
    return `this package has no optotype binary for ${PLATFORM}, only for ${platforms}; ${fix}`;
  }
  if (lacksGlibc()) {
    return `optotype's Linux binary needs glibc, which this system lacks; ${fix}`;
  }
  return undefined;
}

function installedBinary() {
  try {
    return require.resolve(`${PACKAGE}/${BINARY}`);
  } catch {
    return undefined;
  }
}

/** @param {NodeJS.Signals} signal */
function endBy(signal) {
  // For a signal that Node ignores, this is the status that a shell would give.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
}

/**
 * `npx` starts us through a shell, and Debian's dies of a signal without passing it on.
 * @param {() => void} action
 */
function whenNpxEnds(action) {
  if (process.env.npm_lifecycle_event !== "npx") return;
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    action();
  }, WATCH_EVERY_MS);
  watch.unref();
}

/** @param {string} binary */
function run(binary) {
  // Listening starts first, so that no signal can end this process and leave the binary running.
  for (const signal of ENDING_SIGNALS) {
    // Windows sends Ctrl-C to the binary too, and there `kill` would give it no time to tidy up.
    process.on(signal, () => IS_WINDOWS || child.kill(signal));
  }
  const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
  whenNpxEnds(() => child.kill("SIGTERM"));
  child.on("error", (cause) => {
    refuse(whyUnsupported() ?? `${binary} could not be started (${cause.message}); install optotype again`);
  });
  child.on("exit", (status, signal) => {
    if (signal) endBy(signal);
    else process.exitCode = status ?? CANNOT_RUN;
  });
}

const binary = installedBinary();
if (binary) {
  run(binary);
} else {
  refuse(
    whyUnsupported() ??
      `${PACKAGE}, the optional package that holds optotype's binary, is not installed; ` +
        "install optotype again on this machine, with `--include=optional`",
  );
}
