// Refuses Ferrule's own options wherever the official SDK registers the resources. That SDK would silently drop them,
// and the engine would then make the changes that they are meant to prevent.

import { existsSync, writeSync } from "node:fs";
import Module = require("node:module");
import path = require("node:path");

import { loaderState, hasLauncher, isOfficialHost, missingInternal } from "../run/official";
import { ownError } from "../values/errors";
import { isSwitchedOff, MOVES_FILE, OWN_OPTIONS, VITAL_SETTINGS } from "./generated-switch";

/** Matches a file of the official package outside its launchers, and captures the package's folder. */
const IN_LIBRARY = /^(.*[\\/]@pulumi[\\/]pulumi)[\\/](?!(?:node_modules|cmd)[\\/])/;

/** The option value that marks the probe resources of {@link isGuarded}. */
const PROBE = ["trial"];

/** Ends the process with status 1, in a way that the program can't catch. */
export function exitAtOnce(message: string): never {
  try {
    writeSync(2, `error: ${message}\n`);
  } finally {
    // An `exit` listener could change the status.
    process.removeAllListeners("exit");
    process.exit(1);
  }
}

/** Ends a deployment at once, since a program that caught an error would go on without the feature. */
function stop(error: Error): never {
  // A unit test or an inline program shares its process, so it must not exit.
  if (!hasLauncher()) throw error;
  exitAtOnce(error.message);
}

function whyOff(): string {
  if (isSwitchedOff()) return "which FERRULE has switched off; unset that variable";
  if (isOfficialHost) {
    return (
      "and the official SDK runs component packages and other plugins. Remove it here, and give the component " +
      "the option `descendants` in the program that uses it"
    );
  }
  return (
    "and the official SDK runs this program. Add `nodeargs: --require ferrule/register` under `runtime.options` in " +
    "Pulumi.yaml, or preload ferrule/register in the test runner or Automation API driver"
  );
}

/** Refuses a feature that only Ferrule has, in a process that uses the official SDK. */
export function refuseSwitchedOff(feature: string): never {
  stop(ownError("not-on-ferrule", `${feature} needs Ferrule, ${whyOff()}`));
}

/** In the launcher, refuses a project with a setting or a file that the official SDK would ignore. */
export function refuseOwnSettings(): void {
  const flag = (name: string) => process.argv.find((_, at) => process.argv[at - 1] === `--${name}`);
  if (!hasLauncher() || !flag("monitor")) return;
  const config = JSON.parse(process.env.PULUMI_CONFIG || "{}") ?? {};
  for (const name of VITAL_SETTINGS) {
    const value = config[`ferrule:config:${name}`] ?? config[`ferrule:${name}`] ?? "";
    if (!["", "[]", "false"].includes(value.trim().toLowerCase())) refuseSwitchedOff(`ferrule:${name}`);
  }
  const isRoot = (folder: string) =>
    ["yaml", "yml", "json"].some((it) => existsSync(path.join(folder, `Pulumi.${it}`)));
  let root = path.resolve(flag("root-directory") || flag("pwd") || ".");
  while (!isRoot(root) && root !== path.dirname(root)) root = path.dirname(root);
  if (existsSync(path.join(root, MOVES_FILE))) refuseSwitchedOff(MOVES_FILE);
}

function refuseOwnOptions(name: unknown, opts: any): void {
  const option = OWN_OPTIONS.find((option) => [opts?.[option] ?? []].flat().length > 0);
  if (option) refuseSwitchedOff(`the option \`${option}\` of the resource ${JSON.stringify(name)}`);
}

/** Wraps an official function that takes a resource's final options as its argument number `at`. */
function guardRegistration(exports: any, name: string, at: number): void {
  const send = exports?.[name];
  if (typeof send !== "function") stop(missingInternal(`runtime/resource.${name}`));
  exports[name] = (...args: any[]) => {
    if (args[at]?.[OWN_OPTIONS[0]] === PROBE) throw PROBE;
    refuseOwnOptions(args[3], args[at]);
    return send(...args);
  };
}

/** The options that a transform returns go straight back to the engine. */
function guardTransforms(server: any): void {
  const register = server?.prototype.registerTransform;
  if (typeof register !== "function") stop(missingInternal("runtime/callbacks.CallbackServer.registerTransform"));
  server.prototype.registerTransform = function (transform: (args: any) => any) {
    return register.call(this, async (args: any) => {
      const result = await transform(args);
      refuseOwnOptions(args.name, result?.opts);
      return result;
    });
  };
}

/** Constructs a probe resource to check that the guard sees its options. The guard stops it before it is sent. */
function isGuarded(sdk: any, opts: object): boolean {
  try {
    const parent = new sdk.DependencyResource("trial");
    new sdk.CustomResource("ferrule:index:Trial", "trial", {}, { ...opts, parent, [OWN_OPTIONS[0]]: PROBE });
    return false;
  } catch (error) {
    return error === PROBE;
  }
}

const guarded = new WeakSet<object>();

/** Guards the copy of the official package in `folder`, if enough of it is loaded to make resources. */
function guardCopy(folder: string): void {
  const loaded = (file: string) => require.cache[path.join(folder, file)]?.exports;
  const sdk = loaded("index.js") ?? loaded("resource.js");
  if (!sdk?.CustomResource || guarded.has(sdk.CustomResource)) return;
  guarded.add(sdk.CustomResource);
  guardRegistration(loaded("runtime/resource.js"), "registerResource", 8);
  guardRegistration(loaded("runtime/resource.js"), "readResource", 5);
  if (!isGuarded(sdk, {})) stop(missingInternal("runtime/resource.registerResource"));
  if (!isGuarded(sdk, { id: "trial" })) stop(missingInternal("runtime/resource.readResource"));
  // An old copy has no transforms.
  const callbacks = path.join(folder, "runtime", "callbacks.js");
  if (existsSync(callbacks)) guardTransforms(require(callbacks).CallbackServer);
  else if (sdk.runtime?.registerStackTransform) stop(missingInternal("runtime/callbacks"));
}

let guarding = false;

/** Makes every copy of the official SDK, loaded or not, refuse a resource that has one of Ferrule's own options. */
export function guardOfficialOptions(): void {
  if (guarding) return;
  guarding = true;
  new Set(Object.keys(require.cache).flatMap((file) => IN_LIBRARY.exec(file)?.[1] ?? [])).forEach(guardCopy);
  const loading = new Set<string>();
  const prototype = Module.prototype as any;
  const { load } = prototype;
  prototype.load = function (file: string) {
    const folder = IN_LIBRARY.exec(file)?.[1];
    if (!folder || loading.has(folder) || loaderState.redirecting) return load.call(this, file);
    // The official files have import cycles, so they are complete only when the first one has loaded.
    loading.add(folder);
    try {
      load.call(this, file);
      guardCopy(folder);
    } finally {
      loading.delete(folder);
    }
  };
}
