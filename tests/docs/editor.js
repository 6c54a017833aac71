// Prints TypeScript's errors in some files, and what an editor shows on hover over each option in the first.
// Usage: node editor.js OPTIONS_AS_JSON FILE...

const ts = require("typescript");

const [options, ...files] = process.argv.slice(2);
const settings = { strict: true, module: ts.ModuleKind.Node16, target: ts.ScriptTarget.ES2022, types: ["node"] };
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getCompilationSettings: () => settings,
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  getScriptFileNames: () => files,
  getScriptVersion: () => "1",
  getScriptSnapshot: (file) => ts.sys.fileExists(file) && ts.ScriptSnapshot.fromString(ts.sys.readFile(file)),
});

// The two files that declare the options are checked too, as in a project without `skipLibCheck`.
const declarations = service.getProgram().getSourceFiles().map((file) => file.fileName);
const checked = [...files, ...declarations.filter((it) => /(generated-options|@pulumi\/pulumi\/resource)\.d\.ts$/.test(it))];
const errors = checked.flatMap((file) =>
  service.getSemanticDiagnostics(file).map((it) => `${file}: ${ts.flattenDiagnosticMessageText(it.messageText, "\n")}`),
);

const source = ts.sys.readFile(files[0]);
const hovers = JSON.parse(options).map((name) => {
  const start = source.indexOf(`// option: ${name}\n`);
  const use = new RegExp(`\\{\\s+${name}(:| })`).exec(source.slice(start));
  const info = service.getQuickInfoAtPosition(files[0], start + use.index + use[0].indexOf(name));
  return [name, ts.displayPartsToString(info.documentation)];
});
console.log(JSON.stringify({ errors, hovers: Object.fromEntries(hovers) }));
