// Requests to the engine that concern no single resource.

import { KnownMembers } from "../run/newer";
import { Run } from "../run/run";
import { setImmediate } from "../values/clock";

/** A package that a base plugin serves when it is given a parameter. */
export interface RegisterPackageArgs {
  /** The base plugin's name. */
  baseProviderName: string;
  /** The base plugin's version. */
  baseProviderVersion: string;
  /** Where the base plugin is downloaded from, or empty. */
  baseProviderDownloadUrl: string;
  /** The package's name. */
  packageName: string;
  /** The package's version. */
  packageVersion: string;
  /** The parameter. */
  base64Parameter: string;
  /** Whether it adds to the base package, and so shares its providers, rather than replacing it. */
  extension?: boolean;
}

const PACKAGE = new KnownMembers("runtime/settings", "RegisterPackageArgs", [
  ...["baseProviderName", "baseProviderVersion", "baseProviderDownloadUrl"],
  ...["packageName", "packageVersion", "base64Parameter", "extension"],
]);

/** Tells the engine about a parameterized package, once in a run, and gives its reference. */
export function registerPackage(args: RegisterPackageArgs): Promise<string> {
  PACKAGE.check(args);
  const run = Run.forRequest();
  const spec = {
    baseName: args.baseProviderName,
    baseVersion: args.baseProviderVersion,
    downloadUrl: args.baseProviderDownloadUrl ?? "",
    name: args.packageName,
    version: args.packageVersion,
    extension: Boolean(args.extension),
  };
  const key = JSON.stringify([spec, args.base64Parameter]);
  let reference = run.packages.get(key);
  if (!reference) {
    const parameter = Buffer.from(args.base64Parameter, "base64");
    run.packages.set(key, (reference = run.done(run.native.registerPackage({ ...spec, parameter }))));
  }
  return reference;
}

/** Always true. On an engine that is too old, {@link registerPackage} rejects and says so. */
export function supportsParameterization(): boolean {
  return true;
}

/** The part of the official gRPC client that older generated packages use: `registerPackage` and nothing else. */
export function getMonitor(): any {
  return {
    registerPackage(request: any, callback: (error: unknown, response?: object) => void): void {
      const parameterization = request.getParameterization();
      registerPackage({
        baseProviderName: request.getName(),
        baseProviderVersion: request.getVersion(),
        baseProviderDownloadUrl: request.getDownloadUrl(),
        packageName: parameterization.getName(),
        packageVersion: parameterization.getVersion(),
        base64Parameter: parameterization.getValue_asB64(),
      }).then((reference) => callback(null, { getRef: () => reference }), callback);
    },
  };
}

/** Whether a program or a test with mocks is running. */
export function hasMonitor(): boolean {
  return Run.current().hasBackend;
}

/** Whether log messages go to an engine. */
export function hasEngine(): boolean {
  return Run.current().deploys;
}

/** Rejects unless the CLI's version is within a range such as `>=3.200.0`. Under mocks it always succeeds. */
export async function requirePulumiVersion(range: string): Promise<void> {
  const run = Run.current();
  if (run.deploys) await run.done(run.native.requireVersion(range));
}

/** Resolves when every resource that can be registered has been. A unit test awaits it before it asserts. */
export async function disconnect(_signalShutdown: boolean = false): Promise<void> {
  const run = Run.current();
  do {
    await run.quiet();
    await new Promise((resolve) => setImmediate(resolve));
  } while (run.busy);
}

/** @internal */
export const waitForRPCs = disconnect;

/** Keeps the run from succeeding until the function that it returns has been called. */
export function rpcKeepAlive(): () => void {
  return Run.current().expect("a task that was opened with rpcKeepAlive");
}

/** Whether `PULUMI_ENABLE_LEGACY_APPLY` is set, so that inputs replace missing outputs in previews too. */
export function isLegacyApplyEnabled(): boolean {
  return process.env.PULUMI_ENABLE_LEGACY_APPLY === "true";
}

/** Whether each dynamic provider is serialized only once. `PULUMI_NODEJS_CACHE_DYNAMIC_PROVIDERS` can turn that off. */
export function cacheDynamicProviders(): boolean {
  return process.env.PULUMI_NODEJS_CACHE_DYNAMIC_PROVIDERS !== "false";
}

/** Always false. */
export const excessiveDebugOutput: boolean = false;
