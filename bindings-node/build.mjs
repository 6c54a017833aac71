// Builds the npm package into lib/. npm runs it when it packs the package or installs it from a git URL.
// PROFILE names the Cargo profile.

import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
const run = (command, ...args) =>
  execFileSync(command, args, { stdio: ["ignore", "pipe", "inherit"], encoding: "utf8", maxBuffer: Infinity });

const profile = process.env.PROFILE || "release";
const cargo = ["build", "--locked", "--package", "ferrule-node", "--profile", profile];
const library = run("cargo", ...cargo, "--message-format", "json-render-diagnostics")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .find(({ reason, target }) => reason === "compiler-artifact" && target.kind.includes("cdylib"))
  .filenames.find((file) => /\.(so|dylib|dll)$/.test(file));

rmSync("lib", { recursive: true, force: true });
const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
execFileSync(process.execPath, [tsc], { stdio: ["ignore", 2, 2] });
copyFileSync(library, `lib/ferrule.${process.platform}-${process.arch}.node`);
chmodSync("lib/bin.js", 0o755);
