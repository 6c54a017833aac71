// `node NODEARGS toolchain.js ENTRY` prints, as JSON, who compiles a program. It runs none of the program.

import { findEntry, findStart } from "./process/program";
import { reportToolchain } from "./typescript/report";

try {
  const start = findStart(process.argv[2] ?? ".");
  console.log(JSON.stringify(reportToolchain(start, () => findEntry(start))));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
