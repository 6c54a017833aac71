// Builds the npm package into lib/. npm runs it when it packs the package or installs it from a git URL.
// PROFILE names the Cargo profile. FERRULE_ADDONS is the full path of a folder with native modules that are built already.

import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
const run = (command, ...args) =>
  execFileSync(command, args, { stdio: ["ignore", "pipe", "inherit"], encoding: "utf8", maxBuffer: Infinity });

/** Builds both native modules for this machine. Returns each one's name in the package, and the file that Cargo wrote. */
function buildAddons() {
  const cargo = ["build", "--locked", "--package", "ferrule-node", "--package", "ferrule-node-tools"];
  const options = ["--profile", process.env.PROFILE || "release", "--message-format", "json-render-diagnostics"];
  const isMusl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime;
  const platform = `${process.platform}-${process.arch}${isMusl ? "-musl" : ""}`;
  return run("cargo", ...cargo, ...options)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ reason, target }) => reason === "compiler-artifact" && target.name.startsWith("ferrule_node"))
    .map(({ target, filenames }) => [
      `${target.name.replace("_node", "").replace("_", "-")}.${platform}.node`,
      filenames.find((file) => /\.(so|dylib|dll)$/.test(file)),
    ]);
}

function findAddons(folder) {
  const names = readdirSync(folder).filter((name) => name.endsWith(".node"));
  if (names.length === 0) throw new Error(`FERRULE_ADDONS: ${folder} has no native module`);
  return names.map((name) => [name, `${folder}/${name}`]);
}

const addons = process.env.FERRULE_ADDONS ? findAddons(process.env.FERRULE_ADDONS) : buildAddons();

rmSync("lib", { recursive: true, force: true });
const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
execFileSync(process.execPath, [tsc], { stdio: ["ignore", 2, 2] });
for (const [name, file] of addons) copyFileSync(file, `lib/${name}`);
chmodSync("lib/bin.js", 0o755);
