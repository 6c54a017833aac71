// Takes the place of the official launcher, with the same command line.

import "../entry";

import { Stack } from "../api/stack";
import { mapStackTraces } from "../run/positions";
import { Run } from "../run/run";
import { Ending } from "./ending";
import { Program } from "./program";

/** The flags that the official SDK publishes in the environment, where programs and libraries look for them. */
const PUBLISHED = ["organization", "project", "root-directory", "stack", "dry-run", "parallel", "monitor", "engine"];

/** Takes the flags off the front of `args`. */
function takeFlags(args: string[]): Record<string, string | undefined> {
  const flags: Record<string, string | undefined> = {};
  while (args[0]?.startsWith("--")) {
    const [name, value] = (args.shift() as string).slice(2).split(/=(.*)/s);
    const isSwitch = ["dry-run", "query-mode"].includes(name) && !["true", "false"].includes(args[0]);
    flags[name] = value ?? (isSwitch ? "true" : args.shift());
  }
  return flags;
}

export function main(): void {
  const args = process.argv.slice(2);
  const flags = takeFlags(args);
  const entry = args.shift();
  const parallel = Number(flags.parallel || 0);
  if (!flags.monitor || !entry || !Number.isInteger(parallel)) {
    console.error("usage: --monitor ADDRESS [--engine ADDRESS] [--parallel NUMBER] [--dry-run] … PROGRAM [ARGUMENT…]");
    process.exit(2);
  }
  if (flags["dry-run"] === "false") delete flags["dry-run"];
  for (const name of PUBLISHED) {
    if (flags[name]) process.env[`PULUMI_NODEJS_${name.toUpperCase().replace("-", "_")}`] = flags[name];
  }
  if (flags.pwd) process.chdir(flags.pwd);
  process.argv.splice(2, Infinity, ...args);
  mapStackTraces();

  const { monitor, engine, organization, "root-directory": rootDirectory } = flags;
  const run = new Run({
    engine: { monitor, engine, parallel, organization, rootDirectory, isInline: false },
  }).makeDefault();
  new Ending(run);
  try {
    const program = new Program(entry);
    new Stack(() => program.run());
  } catch (error) {
    run.report(error);
  }
}
