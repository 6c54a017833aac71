// Compares the types that Ferrule reads with the TypeScript checker's, for every resource class of the provider
// packages that the tests install. The argument is the executable of the example `describe`.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const ts = require("typescript");

const PACKAGES = path.join(__dirname, "../node_modules/@pulumi");
const classes = ["aws", "awsx", "command", "kubernetes", "random"].flatMap((name) =>
  fs.readdirSync(path.join(PACKAGES, name), { recursive: true }).flatMap((relative) => {
    if (!relative.endsWith(".js") || relative.includes("node_modules")) return [];
    const script = path.join(PACKAGES, name, relative);
    const source = fs.readFileSync(script, "utf8");
    const [, found] = /^class (\w+) extends pulumi\.(Custom|Component)Resource/m.exec(source) ?? [];
    // What the constructor hands to the SDK: every input and every output.
    const keys = [...source.matchAll(/resourceInputs\["(.+?)"\] =/g)].map(([, key]) => key);
    return found && keys.length > 0 ? [{ name: found, script, keys, file: script.replace(/js$/, "d.ts") }] : [];
  }),
);

const input = classes.map(({ name, script }) => `${name} ${script}\n`).join("");
const ours = execFileSync(process.argv[2], { input, encoding: "utf8", maxBuffer: Infinity }).trim().split("\n");

const options = { strict: true, skipLibCheck: true, types: [], module: ts.ModuleKind.CommonJS };
const program = ts.createProgram(
  classes.map(({ file }) => file),
  options,
);
const checker = program.getTypeChecker();
const { Undefined, Null, StringLike, NumberLike, BooleanLike } = ts.TypeFlags;
const counts = { same: 0, any: 0 };

function compare({ kind, element, fields }, type, place) {
  if (kind === "deeper") return;
  if (kind === "any") return void counts.any++;
  counts.same++;
  const members = (type.isUnion() ? type.types : [type]).filter(
    ({ flags, symbol }) => !(flags & (Undefined | Null)) && !["Promise", "OutputInstance"].includes(symbol?.name),
  );
  const isScalar = members.every(({ flags }) => flags & (StringLike | NumberLike | BooleanLike));
  assert.equal(kind === "scalar", isScalar, place);
  if (isScalar) return;
  assert.equal(members.length, 1, place);
  const [only] = members;
  assert.equal(kind, checker.isArrayType(only) ? "list" : only.getStringIndexType() ? "map" : "object", place);
  if (kind === "list") return compare(element, checker.getTypeArguments(only)[0], `${place}[*]`);
  if (kind === "map") return compare(element, only.getStringIndexType(), `${place}.*`);
  const properties = only.getProperties();
  assert.deepEqual(new Set(Object.keys(fields)), new Set(properties.map(({ name }) => name)), place);
  for (const one of properties) compare(fields[one.name], checker.getTypeOfSymbol(one), `${place}.${one.name}`);
}

classes.forEach(({ name, file, keys }, index) => {
  const { inputs, outputs } = JSON.parse(ours[index]);
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  const [constructor] = checker.getTypeOfSymbol(exported.find((one) => one.name === name)).getConstructSignatures();
  compare(inputs, checker.getTypeOfSymbol(constructor.parameters[1]), `${file}: ${name}`);
  assert.deepEqual(new Set([...Object.keys(inputs.fields ?? {}), ...outputs]), new Set(keys), file);
});
assert(counts.any < counts.same / 50, "too many types are unknown");
console.log(`${classes.length} classes: ${counts.same} types are the checker's, and ${counts.any} are "anything"`);
