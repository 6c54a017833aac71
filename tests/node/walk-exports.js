// Compares the official package's values, class members and declared types with ours, and prints what we lack.
const path = require("node:path");
const ts = require("typescript");
const official = require("@pulumi/pulumi");
const ferrule = require("ferrule");

const NAMESPACES = ["asset", "dynamic", "iterable", "log", "runtime", "utils"];
const unmatched = new Set();
let checked = 0;

function check(name, holds) {
  checked++;
  if (!holds) unmatched.add(name);
}

function compareValues(theirs, ours, prefix) {
  for (const [name, value] of Object.entries(theirs)) {
    const isStub = typeof ours[name] === "function" && String(ours[name]).includes("is not supported");
    check(prefix + name, name in ours && typeof ours[name] === typeof value && !isStub);
    if (!prefix && NAMESPACES.includes(name)) compareValues(value, ours[name], `${name}.`);
  }
}

const entries = [require.resolve("@pulumi/pulumi"), path.join(path.dirname(require.resolve("ferrule")), "index.js")];
const files = entries.map((entry) => entry.replace(/js$/, "d.ts"));
const program = ts.createProgram(files, {
  types: [],
  strict: true,
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.Node16,
});
const checker = program.getTypeChecker();
const resolved = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
const isPublic = ({ valueDeclaration }) =>
  !(valueDeclaration && ts.getCombinedModifierFlags(valueDeclaration) & ts.ModifierFlags.Private);

const signatures = (type) => [...type.getCallSignatures(), ...type.getConstructSignatures()];

/** The fields of the options objects that a call or construction takes as its argument at `index`. */
function fieldsOfArgument(type, index) {
  return signatures(type)
    .filter(({ parameters }) => index < parameters.length)
    .map(({ parameters }) => checker.getNonNullableType(checker.getTypeOfSymbol(parameters[index])))
    .flatMap((argument) => (argument.isUnion() ? argument.types : [argument]))
    .flatMap((argument) => argument.getProperties())
    .filter(({ declarations }) => declarations?.some(isFieldOfOptions))
    .map(({ name }) => name);
}

const isFieldOfOptions = (node) =>
  ts.isPropertySignature(node) && !program.isSourceFileDefaultLibrary(node.getSourceFile());

/** Whether ours takes as many arguments, and each field in them. */
function compareCalls(name, theirs, ours) {
  const [most, ourMost] = [theirs, ours].map((type) =>
    Math.max(0, ...signatures(type).map(({ parameters }) => parameters.length)),
  );
  check(name, ourMost >= most);
  // Only the official launcher calls the stack's `initialize`.
  if (unmatched.has(name) || name === "runtime.Stack.initialize") return;
  for (let index = 0; index < most; index++) {
    const known = fieldsOfArgument(ours, index);
    for (const field of fieldsOfArgument(theirs, index)) check(`${name}.${field}`, known.includes(field));
  }
}

function compareMembers(name, theirs, ours) {
  compareCalls(name, theirs, ours);
  for (const member of theirs.getProperties().filter(isPublic)) {
    const found = ours.getProperty(member.name);
    check(`${name}.${member.name}`, found);
    if (found) compareCalls(`${name}.${member.name}`, checker.getTypeOfSymbol(member), checker.getTypeOfSymbol(found));
  }
}

function compareDeclarations(theirModule, ourModule, prefix) {
  for (const exported of checker.getExportsOfModule(theirModule)) {
    const name = prefix + exported.name;
    const found = checker.tryGetMemberInModuleExports(exported.name, ourModule);
    check(name, found);
    if (!found || name === "automation" || name === "provider") continue;
    const [theirs, ours] = [exported, found].map(resolved);
    if (NAMESPACES.includes(name)) {
      compareDeclarations(theirs, ours, `${name}.`);
      continue;
    }
    if (theirs.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface)) {
      compareMembers(name, checker.getDeclaredTypeOfSymbol(theirs), checker.getDeclaredTypeOfSymbol(ours));
    }
    if (theirs.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Function)) {
      compareMembers(name, checker.getTypeOfSymbol(theirs), checker.getTypeOfSymbol(ours));
    }
  }
}

compareValues(official, ferrule, "");
compareDeclarations(...files.map((file) => checker.getSymbolAtLocation(program.getSourceFile(file))), "");
console.log(JSON.stringify({ checked, unmatched: [...unmatched].sort() }));
