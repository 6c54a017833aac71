// Makes every copy of the official package, however it is reached, give Ferrule.

import Module = require("node:module");
import path = require("node:path");

import { loaderState, missingInternal, OFFICIAL, unredirected } from "../run/official";

const IN_OFFICIAL = /^(.*[\\/]@pulumi[\\/]pulumi)[\\/](?!node_modules[\\/])(.*\.js)$/;

// The official modules that Ferrule replaces. The rest, such as `provider` and `proto`, stay official.
const IN_ROOT = /^(|config|errors|invoke|metadata|output|queryable|resource|stackReference|stash)$/;
const IN_RUNTIME = /^runtime\/(config|invoke|mocks|resource|rpc|settings|stack|closure\/(serializeClosure|codePaths))$/;
const NAMESPACE = /^(asset(?=\/|$)|(dynamic|iterable|log|runtime|utils)$)/;

const INLINE_SERVER = path.join("automation", "server.js");

/** Loaded lazily, since only a process that uses the Automation API needs it. */
export function automation(): typeof import("./automation") {
  require("../entry");
  return require("./automation");
}

/** Ferrule's replacement for a module of the official package, given the module's path in that package. */
export function replacementFor(subpath: string): object | undefined {
  const name = subpath
    .replace(/\\/g, "/")
    .replace(/\.js$/, "")
    .replace(/(^|\/)(index)?$/, "");
  const namespace = IN_RUNTIME.test(name) ? "runtime" : NAMESPACE.exec(name)?.[0];
  if (namespace) return require("../entry")[namespace];
  return IN_ROOT.test(name) ? require("../entry") : undefined;
}

const OWN = path.dirname(__dirname) + path.sep;

/** Resolves Ferrule's own relative imports without Node's file search, which would take a tenth of a short run. */
function resolveOwnModules(loader: any): void {
  const resolve = loader._resolveFilename;
  loader._resolveFilename = function (request: string, parent: Module | undefined, ...rest: any[]) {
    const isOwn = parent?.filename?.startsWith(OWN) && !rest[1]?.paths && /^\.\.?\/[\w./-]+(?<!\.\w+)$/.test(request);
    if (!isOwn) return resolve.call(this, request, parent, ...rest);
    return `${OWN}${path.join(parent!.path.slice(OWN.length), request)}.js`;
  };
}

/** @param launch Runs in place of the official launcher, if that turns out to be the main script. */
export function redirect(launch: () => void): void {
  if (loaderState.redirecting) return;
  loaderState.redirecting = true;
  loaderState.late = Object.keys(require.cache).some((file) => IN_OFFICIAL.test(file));
  const loader = Module as any;
  resolveOwnModules(loader);

  // This patches the CommonJS loader, because `module.registerHooks` needs Node 22.15 and Ferrule supports 20.6. A
  // `require` by package name is answered here, without reading any file.
  const load = loader._load;
  loader._load = function (request: string, ...rest: unknown[]) {
    const isRoot = request === "ferrule" || request === OFFICIAL;
    const isDeep = !isRoot && request.startsWith(`${OFFICIAL}/`);
    const own =
      (isRoot || isDeep) && !loaderState.loading && replacementFor(isDeep ? request.slice(OFFICIAL.length + 1) : "");
    return own || load.call(this, request, ...rest);
  };

  // `import`, and `require` by path, resolve to a file and arrive here. `module.register` would cost a thread, and
  // loaders such as tsx replace the handlers in `require.extensions`.
  const loadFile = loader.prototype.load;
  loader.prototype.load = function (file: string) {
    const [, folder, subpath] = IN_OFFICIAL.exec(file) ?? [];
    if (subpath === INLINE_SERVER) {
      unredirected(() => loadFile.call(this, file));
      return void automation().serveInlinePrograms(this.exports, (name) => this.require(name));
    }
    if (subpath === "typescript-shim.js") {
      const { compilerForSerializer } =
        require("../typescript/serializer") as typeof import("../typescript/serializer");
      const exports = compilerForSerializer(file);
      if (exports) return void Object.assign(this, { filename: file, loaded: true, exports });
    }
    if (!subpath || loaderState.loading) return loadFile.call(this, file);
    const loaded = { filename: file, loaded: true };
    if (subpath === path.join("cmd", "run", "index.js")) {
      loaderState.folder = folder;
      // `--inspect-brk` pauses when Node compiles the main script, so something has to be compiled under its name.
      return Object.assign(this, loaded, { launch })._compile("module.launch(); // Ferrule starts the program", file);
    }
    // A launcher under another name would run the program without Ferrule.
    if (this.id === ".") throw missingInternal("cmd/run/index.js");
    const own = IN_OFFICIAL.test(this.parent?.filename ?? "") ? undefined : replacementFor(subpath);
    if (!own) return unredirected(() => loadFile.call(this, file));
    Object.assign(this, loaded, { exports: own, redirected: true });
    (require("../run/newer") as typeof import("../run/newer")).addMissingNames(own, file);
  };
}
