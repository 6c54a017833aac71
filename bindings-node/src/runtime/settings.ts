// What the engine, or a test, says about the run.

/** @internal */
export interface Settings {
  organization: string | undefined;
  project: string;
  stack: string;
  rootDirectory: string;
  dryRun: boolean;
  config: Record<string, string>;
  secretKeys: string[];
}

/** The Node language host writes `namespace:key` as `namespace:config:key`. */
function plainKey(key: string): string {
  return key.replace(/^([^:]+):config:/, "$1:");
}

function plainKeys(config: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(config).map(([key, value]) => [plainKey(key), value]));
}

function fromEnvironment({ env } = process): Settings {
  return {
    organization: env.PULUMI_NODEJS_ORGANIZATION,
    project: env.PULUMI_NODEJS_PROJECT || "project",
    stack: env.PULUMI_NODEJS_STACK || "stack",
    rootDirectory: env.PULUMI_NODEJS_ROOT_DIRECTORY || "rootDirectory",
    dryRun: env.PULUMI_NODEJS_DRY_RUN === "true",
    config: plainKeys(JSON.parse(env[configEnvKey] || "{}")),
    secretKeys: JSON.parse(env[configSecretKeysEnvKey] || "[]") ?? [],
  };
}

/** The environment variable that holds the configuration, as a JSON object. */
export const configEnvKey = "PULUMI_CONFIG";

/** The environment variable that lists the keys of secret configuration, as a JSON array. */
export const configSecretKeysEnvKey = "PULUMI_CONFIG_SECRET_KEYS";

let current: Settings | undefined;

/** @internal Read at the first use, since tests set the environment after their imports. */
export function settings(): Settings {
  return (current ??= fromEnvironment());
}

/** @internal Reads the environment again, after the launcher has filled it in. */
export function reloadSettings(): void {
  current = undefined;
}

/** A copy of the configuration, by `namespace:key`. */
export function allConfig(): Record<string, string> {
  return { ...settings().config };
}

/** One configuration value, by `namespace:key`. */
export function getConfig(k: string): string | undefined {
  return Object.hasOwn(settings().config, k) ? settings().config[k] : undefined;
}

/** Whether the configuration value `namespace:key` is a secret. */
export function isConfigSecret(k: string): boolean {
  return settings().secretKeys.some((key) => plainKey(key) === k);
}

/** Replaces the configuration, in a test. */
export function setAllConfig(c: Record<string, string>, secretKeys?: string[]): void {
  settings().config = plainKeys(c);
  settings().secretKeys = secretKeys ?? [];
}

/** Sets one configuration value, in a test. */
export function setConfig(k: string, v: string): void {
  settings().config = { ...settings().config, [plainKey(k)]: v };
}

/** Whether this is a preview. */
export function isDryRun(): boolean {
  return settings().dryRun;
}

/** The name of the organization that owns the stack. */
export function getOrganization(): string {
  const { organization } = settings();
  if (organization) return organization;
  throw new Error("Missing organization name: in a test, give one to `pulumi.runtime.setMocks`");
}

/** The project's name. */
export function getProject(): string {
  return settings().project;
}

/** The stack's name. */
export function getStack(): string {
  return settings().stack;
}

/** The folder that holds `Pulumi.yaml`. */
export function getRootDirectory(): string {
  return settings().rootDirectory;
}

/** @internal */
export function _setIsDryRun(value: boolean): void {
  settings().dryRun = value;
}

/** @internal */
export function _setOrganization(name: string): string {
  return (settings().organization = name);
}

/** @internal */
export function _setProject(name: string): string {
  return (settings().project = name);
}

/** @internal */
export function _setStack(name: string): string {
  return (settings().stack = name);
}
