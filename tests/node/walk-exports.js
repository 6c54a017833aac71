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

/** The most parameters that a call or construction takes. */
function arity(type) {
  return Math.max(
    0,
    ...[...type.getCallSignatures(), ...type.getConstructSignatures()].map(({ parameters }) => parameters.length),
  );
}

function compareMembers(name, theirs, ours) {
  check(name, arity(ours) >= arity(theirs));
  for (const member of theirs.getProperties().filter(isPublic)) {
    const found = ours.getProperty(member.name);
    check(
      `${name}.${member.name}`,
      found && arity(checker.getTypeOfSymbol(found)) >= arity(checker.getTypeOfSymbol(member)),
    );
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
