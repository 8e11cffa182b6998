// Shrinks each [source, kind, target] that it reads, and answers with the seconds from bytes to bytes.
// Usage: sharp.cjs MODULES EDGE QUALITY THREADS.
const fs = require("node:fs");
const [modules, ...numbers] = process.argv.slice(2);
const [edge, quality, threads] = numbers.map(Number);
const sharp = require(`${modules}/sharp`);
sharp.concurrency(threads);
sharp.cache(false);

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", async (line) => {
    const [source, kind, target] = JSON.parse(line);
    const file = fs.readFileSync(source);
    const started = performance.now();
    const small = sharp(file).resize(edge, edge, { fit: "inside" });
    const bytes = await (kind === "JPEG" ? small.jpeg({ quality }) : small.png()).toBuffer();
    const seconds = (performance.now() - started) / 1000;
    fs.writeFileSync(target, bytes);
    console.log(seconds);
  });
