// The settings of a run, as the engine or a test gives them.

import { ownError } from "../values/errors";
import { configEnvKey, configSecretKeysEnvKey } from "../values/generated-constants";
import { addon, type RunSettings } from "../values/native";

export interface Settings extends RunSettings {
  organization: string | undefined;
  rootDirectory: string;
  secretKeys: string[];
}

/** Normalises each key to `namespace:name`. The order is kept, since serialized functions hold it. */
export function plainKeys(config: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(config).map(([key, value]) => [addon.plainKey(key), value]));
}

function parsed(env: NodeJS.ProcessEnv, variable: string): any {
  try {
    return JSON.parse(env[variable] || "null");
  } catch {
    // The parser's own message could quote a secret.
    throw ownError("invalid-config", `${variable} is not JSON`);
  }
}

export function fromEnvironment(env = process.env): Settings {
  return {
    organization: env.PULUMI_NODEJS_ORGANIZATION,
    project: env.PULUMI_NODEJS_PROJECT || "project",
    stack: env.PULUMI_NODEJS_STACK || "stack",
    rootDirectory: env.PULUMI_NODEJS_ROOT_DIRECTORY || "rootDirectory",
    dryRun: env.PULUMI_NODEJS_DRY_RUN === "true",
    config: plainKeys(parsed(env, configEnvKey) ?? {}),
    secretKeys: parsed(env, configSecretKeysEnvKey) ?? [],
  };
}
