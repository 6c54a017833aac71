// node transpile.js TYPESCRIPT FOLDER: compiles a generated package in place, with its own options and no type check.
const path = require("node:path");

const [compiler, folder] = process.argv.slice(2);
const ts = require(compiler);

// As one program, so that re-exported types are left out as in a real build, and modules load in the same order.
const unchecked = { noCheck: true, noLib: true, noResolve: true, types: [] };
const output = { outDir: undefined, declaration: false, declarationMap: false, sourceMap: false };
const config = ts.getParsedCommandLineOfConfigFile(path.join(folder, "tsconfig.json"), {}, ts.sys);
const program = ts.createProgram(config.fileNames, { ...config.options, ...unchecked, ...output });
const problems = [...program.getSyntacticDiagnostics(), ...program.emit().diagnostics];
for (const { file, messageText } of problems) {
  console.error(`${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`);
}
process.exitCode = problems.length ? 1 : 0;
