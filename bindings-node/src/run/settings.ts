// What the engine, or a test, says about a run.

import { label } from "../values/generated-codes";
import { addon, type RunSettings } from "../values/native";

export interface Settings extends RunSettings {
  organization: string | undefined;
  rootDirectory: string;
  secretKeys: string[];
}

/** Configuration with each key as `namespace:name`. The order stays, since serialized functions hold it. */
export function plainKeys(config: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(config).map(([key, value]) => [addon.plainKey(key), value]));
}

function parsed(env: NodeJS.ProcessEnv, variable: string): any {
  try {
    return JSON.parse(env[variable] || "null");
  } catch {
    // The parser's own message could quote a secret.
    throw new Error(label("invalid-config", `ferrule: ${variable} is not JSON`));
  }
}

export function fromEnvironment(env = process.env): Settings {
  return {
    organization: env.PULUMI_NODEJS_ORGANIZATION,
    project: env.PULUMI_NODEJS_PROJECT || "project",
    stack: env.PULUMI_NODEJS_STACK || "stack",
    rootDirectory: env.PULUMI_NODEJS_ROOT_DIRECTORY || "rootDirectory",
    dryRun: env.PULUMI_NODEJS_DRY_RUN === "true",
    config: plainKeys(parsed(env, "PULUMI_CONFIG") ?? {}),
    secretKeys: parsed(env, "PULUMI_CONFIG_SECRET_KEYS") ?? [],
  };
}
