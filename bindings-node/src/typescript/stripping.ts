// Finds out whether Node can run TypeScript by stripping the types. The probe runs in a child process, because Node
// caches a module that has failed to load. None of the program's code is run.

import { pathToFileURL } from "node:url";

import { invalidProject } from "./errors";

/** The probe's exit status when Node can't load the file. The last line of its output is then the reason. */
const CANNOT_LOAD = 86;

const REPORT_ERROR = `(error) => {
  fs.writeSync(1, "\\n" + String(error.message).split("\\n")[0]);
  process.exit(${CANNOT_LOAD});
}`;

/** Node loads and links every import before it runs the first module, and here the first module ends the process. */
const LINK = `
  const graph = 'import "data:text/javascript,process.exit(0)"; import ' + JSON.stringify(process.argv[1]);
  import("data:text/javascript," + encodeURIComponent(graph)).catch(${REPORT_ERROR});`;

const PARSE = `
  try {
    vm.compileFunction(require("node:module").stripTypeScriptTypes(fs.readFileSync(process.argv[1], "utf8")));
    process.exit(0);
  } catch (error) {
    (${REPORT_ERROR})(error);
  }`;

const NO_DEBUGGER = ["--no-inspect-brk", "--no-inspect-wait", "--no-inspect"];

function probe(script: string, subject: string): string | undefined {
  if (!nodeStrips()) return `Node ${process.versions.node} has type stripping turned off, or doesn't support it`;
  const { spawnSync } = require("node:child_process") as typeof import("node:child_process");
  const args = [...process.execArgv, ...NO_DEBUGGER, "--input-type=commonjs", "--eval", script, subject];
  const { status, stdout, stderr, error } = spawnSync(process.execPath, args, { encoding: "utf8" });
  if (status === 0) return undefined;
  if (status === CANNOT_LOAD) return stdout.slice(stdout.lastIndexOf("\n") + 1);
  throw invalidProject(`Ferrule couldn't test whether Node can run ${subject}: ${error?.message ?? stderr.trim()}`);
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
