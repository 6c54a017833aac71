// Whether Node can run TypeScript by itself, by stripping the types. A process of its own is asked, since Node remembers
// a module that has failed to load. It runs none of the program.

import { pathToFileURL } from "node:url";

import { invalidProject } from "./errors";

/** The status with which the probe says that Node can't. The last line of its output is then the reason. */
const REFUSED = 86;

const REFUSE = `(error) => {
  fs.writeSync(1, "\\n" + String(error.message).split("\\n")[0]);
  process.exit(${REFUSED});
}`;

/** Node loads and links a whole graph before it runs the first module, and here that module ends the process. */
const LINK = `
  const graph = 'import "data:text/javascript,process.exit(0)"; import ' + JSON.stringify(process.argv[1]);
  import("data:text/javascript," + encodeURIComponent(graph)).catch(${REFUSE});`;

const PARSE = `
  try {
    vm.compileFunction(require("node:module").stripTypeScriptTypes(fs.readFileSync(process.argv[1], "utf8")));
    process.exit(0);
  } catch (error) {
    (${REFUSE})(error);
  }`;

const NO_DEBUGGER = ["--no-inspect-brk", "--no-inspect-wait", "--no-inspect"];

function probe(script: string, subject: string): string | undefined {
  if (!nodeStrips()) return `Node ${process.versions.node} is not set to strip types`;
  const { spawnSync } = require("node:child_process") as typeof import("node:child_process");
  const args = [...process.execArgv, ...NO_DEBUGGER, "--input-type=commonjs", "--eval", script, subject];
  const { status, stdout, stderr, error } = spawnSync(process.execPath, args, { encoding: "utf8" });
  if (status === 0) return undefined;
  if (status === REFUSED) return stdout.slice(stdout.lastIndexOf("\n") + 1);
  throw invalidProject(`Node couldn't be asked whether it can run ${subject}: ${error?.message ?? stderr.trim()}`);
}

export function nodeStrips(): boolean {
  return Boolean((process.features as { typescript?: unknown }).typescript);
}

/** Why Node can't load the ES module `file` with all that it imports, or nothing if it can. */
export function whyNodeCannotImport(file: string): string | undefined {
  return probe(LINK, pathToFileURL(file).href);
}

/** Why Node can't load `file` as a CommonJS module, or nothing if it can. */
export function whyNodeCannotRequire(file: string): string | undefined {
  return probe(PARSE, file);
}
