// Asks TypeScript's language service about statements. For each it prints the errors or, if the statement has the
// cursor `|`, the completions there.
//
//   node editor.js FILE_OF_STATEMENTS_AS_JSON [COMPILER]

const fs = require("node:fs");
const path = require("node:path");

const ts = require(process.argv[3] ?? "typescript");
const statements = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));

const header = fs.readFileSync(`${__dirname}/classes.ts`, "utf8");
const file = path.join(__dirname, "statements.ts").replaceAll("\\", "/");
let text = header;
const starts = statements.map((statement) => {
  const start = text.length;
  text += `${statement.replace("|", "")};\n`;
  return start;
});

const { options } = ts.convertCompilerOptionsFromJson(
  { strict: true, skipLibCheck: true, module: "node16", target: "es2022", lib: ["es2022"], types: [] },
  __dirname,
);
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
  getCompilationSettings: () => options,
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  getScriptFileNames: () => [file],
  getProjectVersion: () => "1",
  getScriptVersion: () => "1",
  getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(name === file ? text : (ts.sys.readFile(name) ?? "")),
});

const errors = [...service.getSyntacticDiagnostics(file), ...service.getSemanticDiagnostics(file)];
const between = (start, end = Infinity) =>
  errors
    .filter((error) => start <= error.start && error.start < end)
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"));
if (between(0, header.length).length > 0) throw new Error(between(0, header.length).join("\n"));

const answers = statements.map((statement, at) => {
  if (!statement.includes("|")) return between(starts[at], starts[at + 1]);
  const completions = service.getCompletionsAtPosition(file, starts[at] + statement.indexOf("|"), {});
  return completions?.entries.map(({ name }) => name) ?? [];
});
console.log(JSON.stringify(answers));
