// Holds the sparse program against the compiler's own, over a seeded series of edits with one cache.
//
//   node compare.js small|aws SEED STEPS [COMPILER [TS-NODE]]

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const os = require("node:os");
const path = require("node:path");

const { changes, copies, probe, programs, settings, usesLibrary } = require("./edits");

const MODULES = path.resolve(__dirname, "../../node_modules");
const own = (name) => require(`${MODULES}/ferrule/bindings-node/lib/typescript/${name}`);
const { Compiler } = own("compiler");
const { FileRecorder } = own("recorder");
const { Host } = own("host");
const { FullCheckNeeded } = own("sparse/graph");
const { Predictor } = own("sparse/predictor");
const { outline } = own("sparse/outline");
const { SparseProgram } = own("sparse/program");
const { TsNodeToolchain } = own("ts-node");

const [size, seed, steps, ...tools] = process.argv.slice(2);
const [compilerFile = require.resolve("typescript"), tsNodeFile] = tools.map((one) => require.resolve(path.resolve(one)));
const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ferrule-sparse-")));
process.on("exit", () => {
  process.chdir(__dirname);
  fs.rmSync(folder, { recursive: true });
});
process.chdir(folder);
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

const SECOND_COPY = "node_modules/library/node_modules/@pulumi/aws";

function install() {
  if (size === "small") {
    for (const [name, text] of Object.entries(require("./package"))) write(`node_modules/@pulumi/aws/${name}`, text);
  } else {
    const filter = (file) => !/\.(js|map)$/.test(file);
    fs.cpSync(`${MODULES}/@pulumi/aws`, `${folder}/node_modules/@pulumi/aws`, { recursive: true, filter });
  }
  fs.cpSync(`${folder}/node_modules/@pulumi/aws`, `${folder}/${SECOND_COPY}`, { recursive: true });
  fs.symlinkSync(path.join(compilerFile, "../.."), `${folder}/node_modules/typescript`, "junction");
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
  const imports = outline(Buffer.from(file.text), false)?.imports;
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
  // Tells the same class in two copies of a package apart.
  const home = (type) => type.isClass() && type.symbol.valueDeclaration.getSourceFile().fileName;
  const spell = (type) => (type.isUnion() ? type.types.map(spell).join("|") : `${type.flags} ${type.value ?? type.symbol?.name} ${home(type)}`);
  const visit = (node) => {
    if (ts.isIdentifier(node)) found.push(`${node.text}: ${spell(checker.getTypeAtLocation(node))}`);
    ts.forEachChild(node, visit);
  };
  visit(program.getSourceFile(file));
  return found;
}

/**
 * Each of the next two functions gives the full check, and a function that starts a sparse one. A check has `verdict`
 * and `types`, which take a file.
 */
function withoutTsNode(project) {
  const compiler = new Compiler(project);
  const { ts, options, settings } = compiler;
  assert.equal(SparseProgram.whyUnsupported(ts, options), undefined);
  const whole = reference(compiler, [project.entry]);
  const start = () => {
    const recorder = new FileRecorder();
    const host = new Host(compiler, recorder).forCompiler;
    const sparse = new SparseProgram({ ts, options, project, recorder, host, stamp: settings.stamp });
    const [inSparse, save] = [attempter(sparse, ts, project), () => sparse.save()];
    return { verdict: (file) => inSparse(verdict, file), types: (file) => inSparse(types, file), save };
  };
  return [{ verdict: (file) => verdict(ts, whole, file), types: (file) => types(ts, whole, file) }, start];
}

/** The latest real language service. ts-node keeps each compiler object for good, so none may hold a service of its own. */
let language;
const observed = (ts) =>
  Object.create(ts, { createLanguageService: { value: (...args) => (language = ts.createLanguageService(...args)) } });

function withTsNode(project) {
  // Each service adds handlers for source maps, which would keep the programs of all earlier steps in memory.
  const sourceMaps = createRequire(tsNodeFile)("@cspotcode/source-map-support");
  sourceMaps.resetRetrieveHandlers();
  sourceMaps.uninstall();
  const toolchain = new TsNodeToolchain(project, { file: tsNodeFile, version: "10.9.2", loadsModules: false });
  const ts = require(compilerFile);
  const compile = (service, file) => {
    try {
      return { errors: [], output: service.compile(fs.readFileSync(file, "utf8"), file) };
    } catch (error) {
      if (error.diagnosticText === undefined) throw error;
      return { errors: [error.diagnosticText] };
    }
  };

  // The real language service, of which only the program is taken.
  require.cache[compilerFile].exports = observed(ts);
  const whole = toolchain.checker(new FileRecorder()).startFull();
  require.cache[compilerFile].exports = ts;
  const first = compile(whole, project.entry);

  const start = () => {
    const { service, sparse } = toolchain.checker(new FileRecorder()).startSparse();
    assert.deepEqual(compile(service, project.entry), first);
    const [inSparse, save] = [attempter(sparse, ts, project), () => sparse.save()];
    return { verdict: (file) => compile(service, file), types: (file) => inSparse(types, file), save };
  };
  return [{ verdict: (file) => compile(whole, file), types: (file) => types(ts, language.getProgram(), file) }, start];
}

const attempter = (sparse, ts, project) => (observe, file) => {
  const result = sparse.attempt([project.entry], (program) => observe(ts, program, file));
  if (!result) throw sparse.failure;
  return result;
};

const totals = { accepted: 0, rejected: 0, undecided: 0, withCopies: 0 };
const { predict } = Predictor.prototype;

function compare(names) {
  const project = { folder, entry: `${folder}/index.ts`, isModule: false, tsconfig: `${folder}/tsconfig.json`, compiler: compilerFile, env: {} };
  const [whole, start] = (tsNodeFile ? withTsNode : withoutTsNode)(project);
  let sparse;
  for (const aspect of ["verdict", "types"]) {
    for (const name of names) {
      const expected = whole[aspect](`${folder}/${name}`);
      try {
        assert.deepEqual((sparse ??= start())[aspect](`${folder}/${name}`), expected);
        if (aspect === "verdict") totals[expected.errors.length > 0 ? "rejected" : "accepted"]++;
        if (aspect === "verdict" && name === "shared.ts") totals.withCopies++;
        sparse.save();
      } catch (error) {
        if (!(error instanceof FullCheckNeeded)) throw error;
        console.error(`  ${name} needs the full check: ${error.message}`);
        if (aspect === "verdict") totals.undecided++;
        sparse = undefined;
      }
    }
  }
}

install();
const [nextProgram, nextChange, nextSettings, nextCopies] = [programs, changes, settings, copies].map(dealer);
const manifest = JSON.parse(fs.readFileSync(`${folder}/${SECOND_COPY}/package.json`, "utf8"));
// TypeScript 6 deprecates some of the settings, and loads no package of types unless it is told to.
const isVersion6 = require(path.join(compilerFile, "../../package.json")).version.startsWith("6.");
const defaults = { strict: true, skipLibCheck: true, ...(isVersion6 && { ignoreDeprecations: "6.0", types: ["*"] }) };
let [change, setting, layout, undo] = ["none", "usual", "", () => {}];
for (let step = 0; step < Number(steps); step++) {
  // Every other step edits the sources alone, so that the stored survey is tried.
  if (step % 2 === 0) {
    undo();
    undo = apply(changes[(change = nextChange())]);
    if (step % 4 === 2) setting = nextSettings();
    layout = nextCopies();
  }
  const { type, ...options } = settings[setting];
  write("package.json", JSON.stringify({ type }));
  write("tsconfig.json", JSON.stringify({ compilerOptions: { ...defaults, ...options } }));

  const chosen = [nextProgram(), nextProgram()];
  const texts = [...chosen.map((name) => programs[name](pick)), probe];
  const names = texts.map((_, at) => `part${at}.ts`);
  texts.forEach((text, at) => write(names[at], `import * as aws from "@pulumi/aws";\n${text}\n`));
  const { library, isFirst, version = manifest.version } = copies[layout];
  write("node_modules/library/index.d.ts", library);
  write(`${SECOND_COPY}/package.json`, JSON.stringify({ ...manifest, version }));
  write("shared.ts", library && usesLibrary);
  if (library) names[isFirst ? "unshift" : "push"]("shared.ts");
  write("index.ts", names.map((name) => `import "./${name.replace(".ts", ".js")}";`).join("\n"));

  // Without a prediction, the guards alone have to find what is needed.
  const isBlind = random() < 0.5;
  Predictor.prototype.predict = isBlind ? () => {} : predict;
  const surveys = `${folder}/cache/typescript/surveys`;
  for (const ending of step > 0 ? ["-predictor", "-texts"].filter(() => random() < 0.6) : []) {
    for (const name of fs.readdirSync(surveys)) if (name.endsWith(ending)) fs.rmSync(`${surveys}/${name}`);
  }

  console.error(`${step}: ${[...chosen, change, setting, layout, ...(isBlind ? ["no prediction"] : [])].join("; ")}`);
  compare(names);
}
console.log(JSON.stringify(totals));
