// Holds the sparse program against the compiler's own, over a seeded series of edits with one cache.
//
//   node compare.js small|aws SEED STEPS [COMPILER]

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const { changes, probe, programs, settings } = require("./edits");

const MODULES = path.resolve(__dirname, "../../node_modules");
const own = (name) => require(`${MODULES}/ferrule/bindings-node/lib/typescript/${name}`);
const { Compiler } = own("compiler");
const { FileRecorder } = own("recorder");
const { Host } = own("host");
const { FullCheckNeeded } = own("sparse/graph");
const { Predictor } = own("sparse/predictor");
const { outline } = own("sparse/outline");
const { SparseProgram } = own("sparse/program");

const [size, seed, steps, compilerFile = require.resolve("typescript")] = process.argv.slice(2);
const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ferrule-sparse-")));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
process.env.FERRULE_CACHE_DIR = `${folder}/cache`;

let state = Number(seed);
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const pick = (list) => list[Math.floor(random() * list.length)];

/** Deals the keys of `cases` in a seeded order, and each once before any again. */
function dealer(cases) {
  const left = [];
  return () => {
    if (left.length === 0) left.push(...Object.keys(cases));
    return left.splice(Math.floor(random() * left.length), 1)[0];
  };
}

function write(name, text) {
  const file = path.join(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (text === undefined) fs.rmSync(file, { force: true });
  else fs.writeFileSync(file, text);
}

function install() {
  if (size === "small") {
    for (const [name, text] of Object.entries(require("./package"))) write(`node_modules/@pulumi/aws/${name}`, text);
  } else {
    const filter = (file) => !/\.(js|map)$/.test(file);
    fs.cpSync(`${MODULES}/@pulumi/aws`, `${folder}/node_modules/@pulumi/aws`, { recursive: true, filter });
  }
  fs.mkdirSync(`${folder}/node_modules/@types`);
  for (const name of ["@pulumi/pulumi", "@types/node"]) {
    fs.symlinkSync(`${MODULES}/${name}`, `${folder}/node_modules/${name}`, "junction");
  }
}

/** Applies a change to the packages, and gives the function that takes it back. */
function apply(change) {
  const before = Object.entries(change).map(([name, edit]) => {
    const file = `node_modules/${name}`;
    const text = fs.existsSync(`${folder}/${file}`) ? fs.readFileSync(`${folder}/${file}`, "utf8") : undefined;
    write(file, edit(text));
    return [file, text];
  });
  return () => {
    for (const [file, text] of before) write(file, text);
    fs.rmSync(`${folder}/node_modules/@types/far`, { recursive: true, force: true });
  };
}

const parsed = new Map();

/** The compiler's own program, which only keeps the declaration files that it has parsed. */
function reference({ ts, options }, roots) {
  const host = { ...ts.createCompilerHost(options), getCurrentDirectory: () => folder, realpath: undefined };
  const fresh = [];
  host.getSourceFile = (name, how) => {
    const text = ts.sys.readFile(name);
    if (text === undefined) return undefined;
    const known = parsed.get(`${name} ${how.impliedNodeFormat}`);
    if (known?.text === text && known.isDeclarationFile) return known;
    fresh.push(ts.createSourceFile(name, text, how));
    parsed.set(`${name} ${how.impliedNodeFormat}`, fresh.at(-1));
    return fresh.at(-1);
  };
  const program = ts.createProgram(roots, options, host);
  for (const file of fresh.filter((one) => one.isDeclarationFile && one.imports)) assertOutline(ts, file);
  return program;
}

/** A file that its outline calls isolated is so to the compiler, and has the same imports. */
function assertOutline(ts, file) {
  const imports = outline(Buffer.from(file.text))?.imports;
  if (!imports) return;
  const { parseDiagnostics, moduleAugmentations, referencedFiles, typeReferenceDirectives, libReferenceDirectives } = file;
  const others = [parseDiagnostics, moduleAugmentations, referencedFiles, typeReferenceDirectives, libReferenceDirectives];
  const found = [ts.isExternalModule(file), others.flat().length, [...new Set(file.imports.map(({ text }) => text))]];
  assert.deepEqual(found, [true, 0, imports], file.fileName);
}

/** What a run takes from the compiler. */
function verdict(ts, program, file) {
  const source = program.getSourceFile(file);
  const errors = [...program.getOptionsDiagnostics(), ...program.getSemanticDiagnostics(source)];
  const output = [];
  program.emit(source, (_, text) => output.push(text));
  const describe = ({ code, start, messageText }) => [code, start, ts.flattenDiagnosticMessageText(messageText, "\n")];
  return { errors: errors.map(describe), output };
}

/** The type of every name, where an `any` that hides an error would show. */
function types(ts, program, file) {
  const checker = program.getTypeChecker();
  const found = [];
  const spell = (type) => (type.isUnion() ? type.types.map(spell).join("|") : `${type.flags} ${type.value ?? type.symbol?.name}`);
  const visit = (node) => {
    if (ts.isIdentifier(node)) found.push(`${node.text}: ${spell(checker.getTypeAtLocation(node))}`);
    ts.forEachChild(node, visit);
  };
  visit(program.getSourceFile(file));
  return found;
}

const totals = { accepted: 0, rejected: 0, undecided: 0 };
const { predict } = Predictor.prototype;

function compare(names) {
  const files = names.map((name) => `${folder}/${name}`);
  const project = { folder, entry: files[0], isModule: false, tsconfig: `${folder}/tsconfig.json`, compiler: path.resolve(compilerFile), env: {} };
  const compiler = new Compiler(project);
  assert(SparseProgram.supports(compiler), compiler.ts.version);
  const roots = [`${folder}/index.ts`];
  const whole = reference(compiler, roots);
  let sparse;
  for (const observe of [verdict, types]) {
    for (const file of files) {
      const expected = observe(compiler.ts, whole, file);
      sparse ??= new SparseProgram(compiler, new Host(compiler, new FileRecorder()));
      const actual = sparse.attempt(roots, (program) => observe(compiler.ts, program, file));
      if (actual) {
        assert.deepEqual(actual, expected);
        if (observe === verdict) totals[expected.errors.length > 0 ? "rejected" : "accepted"]++;
        sparse.save();
      } else {
        if (!(sparse.failure instanceof FullCheckNeeded)) throw sparse.failure;
        console.error(`  ${path.basename(file)} needs the full check: ${sparse.failure.message}`);
        if (observe === verdict) totals.undecided++;
        sparse = undefined;
      }
    }
  }
}

install();
const [nextProgram, nextChange, nextSettings] = [programs, changes, settings].map(dealer);
let [change, setting, undo] = ["none", "usual", () => {}];
for (let step = 0; step < Number(steps); step++) {
  // Every other step edits the sources alone, so that the stored survey is tried.
  if (step % 2 === 0) {
    undo();
    undo = apply(changes[(change = nextChange())]);
    if (step % 4 === 2) setting = nextSettings();
  }
  const { type, ...options } = settings[setting];
  write("package.json", JSON.stringify({ type }));
  write("tsconfig.json", JSON.stringify({ compilerOptions: { strict: true, skipLibCheck: true, ...options } }));

  const chosen = [nextProgram(), nextProgram()];
  const texts = [...chosen.map((name) => programs[name](pick)), probe];
  const names = texts.map((_, at) => `part${at}.ts`);
  texts.forEach((text, at) => write(names[at], `import * as aws from "@pulumi/aws";\n${text}\n`));
  write("index.ts", names.map((name) => `import "./${name.replace(".ts", ".js")}";`).join("\n"));

  // Without a prediction, the guards alone have to find what is needed.
  const isBlind = random() < 0.5;
  Predictor.prototype.predict = isBlind ? () => {} : predict;
  const surveys = `${folder}/cache/typescript/surveys`;
  if (step > 0 && random() < 0.7) for (const name of fs.readdirSync(surveys)) if (name.endsWith("-predictor")) fs.rmSync(`${surveys}/${name}`);

  console.error(`${step}: ${[...chosen, change, setting, ...(isBlind ? ["no prediction"] : [])].join("; ")}`);
  compare(names);
}
console.log(JSON.stringify(totals));
