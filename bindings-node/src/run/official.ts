// The installed official package. It is loaded only for the tasks that Ferrule leaves to it.

import { createRequire } from "node:module";
import path = require("node:path");

import { ownError, RunError } from "../values/errors";
import { label } from "../values/generated-codes";

export const OFFICIAL = "@pulumi/pulumi";

/** The path of the process's main script within the official package, if it is there. */
const officialScript = /@pulumi[\\/]pulumi[\\/](?!node_modules[\\/])(.*)/.exec(process.argv[1] ?? "")?.[1];

/** Whether this process is a plugin, a policy pack or a dynamic provider. The official SDK hosts those. */
export const isOfficialHost = /^cmd[\\/](run-plugin|run-policy-pack|dynamic-provider)\b/.test(officialScript ?? "");

/** Whether the CLI started this process or its parent. Either SDK's launcher sets the variable. */
export function hasLauncher(): boolean {
  return officialScript !== undefined || Boolean(process.env.PULUMI_NODEJS_MONITOR);
}

/** The error for a private name of the official package that Ferrule relies on, and that is gone or has changed. */
export function missingInternal(name: string): RunError {
  return new RunError(
    label(
      "unsupported",
      `ferrule: the installed ${OFFICIAL} no longer has \`${name}\` in the form that Ferrule relies on, so Ferrule ` +
        `can't make sure that this run is safe. Update Ferrule, or install an earlier ${OFFICIAL}`,
    ),
  );
}

/** The official package's namespaces that Ferrule has too. */
export const NAMESPACES = ["asset", "dynamic", "iterable", "log", "runtime", "utils"];

/**
 * The process-wide state of the import redirect. Official files load unchanged while `loading` is set. `late` means
 * that some were loaded before the redirect began. `sdk` is what `require("ferrule")` returns.
 */
export const loaderState = {
  redirecting: false,
  late: false,
  loading: false,
  folder: undefined as string | undefined,
  sdk: {},
};

/** The folder of the program's copy of the official package, if one is installed. */
export function officialFolder(): string | undefined {
  try {
    const paths = [process.cwd(), __dirname];
    return (loaderState.folder ??= path.dirname(require.resolve(`${OFFICIAL}/package.json`, { paths })));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "MODULE_NOT_FOUND") return undefined;
    throw error;
  }
}

/** A `require` that resolves modules as the official package does. */
export function officialRequire(): NodeJS.Require {
  const folder = officialFolder();
  if (!folder) throw ownError("unsupported", `this needs the package ${OFFICIAL}, which is not installed`);
  return createRequire(path.join(folder, "index.js"));
}

/** Runs `load` with the redirect suspended, so that the official files import each other and not Ferrule. */
export function unredirected<T>(load: () => T): T {
  if (loaderState.loading || !loaderState.redirecting) return load();
  // Importing the package as an ES module leaves Ferrule's exports in the cache under the official file names.
  const redirected = Object.entries(require.cache).filter(([, module]) => module && "redirected" in module);
  for (const [file] of redirected) delete require.cache[file];
  loaderState.loading = true;
  try {
    return load();
  } finally {
    loaderState.loading = false;
    Object.assign(require.cache, Object.fromEntries(redirected));
  }
}

let official: any;

export function loadOfficial(): any {
  if (!official) {
    const load = officialRequire();
    official = unredirected(() => {
      const loaded = load("./index.js");
      // A later `import` of the package must be redirected, so this cache entry can't stay.
      if (loaderState.redirecting) delete require.cache[load.resolve("./index.js")];
      return loaded;
    });
  }
  return official;
}

/** A proxy for one of the official package's namespaces, which loads the package at the first use. */
export function officialNamespace(name: string): any {
  const namespace = () => loadOfficial()[name];
  return new Proxy(
    {},
    {
      get: (_, key) => (typeof key === "symbol" ? undefined : namespace()[key]),
      set: (_, key, value) => Reflect.set(namespace(), key, value),
      has: (_, key) => key in namespace(),
      ownKeys: () => Object.keys(namespace()),
      getOwnPropertyDescriptor: (_, key) =>
        key in namespace() ? { value: namespace()[key], enumerable: true, configurable: true } : undefined,
    },
  );
}
