// Finds the native module for the platform that this process runs on. One package may hold those of several.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import path = require("node:path");

import { attempt } from "./attempt";
import { label } from "./generated-codes";

function hasGlibc(): boolean {
  const libraries = attempt(() => readFileSync("/proc/self/maps", "latin1")) ?? "";
  if (/\/libc(\.so\.6|-2\.\d+\.so)$/m.test(libraries)) return true;
  // Node's report has the answer too, but is slow to make.
  return "glibcVersionRuntime" in (process.report.getReport() as { header: object }).header;
}

/** Such as `darwin-arm64` or `linux-x64-musl`. musl would load a module that was linked for glibc, and may crash in it. */
function platformName(): string {
  return `${process.platform}-${process.arch}${process.platform === "linux" && !hasGlibc() ? "-musl" : ""}`;
}

export function loadAddon(name: "ferrule" | "ferrule-tools"): unknown {
  const folder = path.dirname(__dirname);
  const platform = platformName();
  const file = path.join(folder, `${name}.${platform}.node`);
  try {
    return require(file);
  } catch (cause) {
    const others = readdirSync(folder).flatMap((entry) => /^ferrule\.(.+)\.node$/.exec(entry)?.[1] ?? []);
    const problem = existsSync(file)
      ? `its native module for ${platform} can't be loaded: ${(cause as Error).message.trim()}`
      : `this package has no native module for ${platform}${others.length ? `, only for ${others.join(", ")}` : ""}`;
    const advice =
      "Install Ferrule from its git URL, which builds one with Rust. " +
      "With FERRULE=off, a program that doesn't import `ferrule` runs on the official SDK.";
    throw new Error(label("unsupported", `ferrule: ${problem}. ${advice}`), { cause });
  }
}
