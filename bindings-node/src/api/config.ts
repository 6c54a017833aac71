import { KnownMembers } from "../run/newer";
import { Run } from "../run/run";
import { Cell } from "../values/cell";
import { RunError } from "../values/errors";
import { addon } from "../values/native";
import { checkPlainRead, configText, isSecretKey } from "./config-values";
import { fromCell, type Output } from "./output";
import { getProject } from "./settings";

/** Limits on a text setting. */
export interface StringConfigOptions<K extends string = string> {
  /** The only values allowed. */
  allowedValues?: K[];
  /** The fewest characters allowed. */
  minLength?: number;
  /** The most characters allowed. */
  maxLength?: number;
  /** A regular expression that it must match. */
  pattern?: string | RegExp;
}

/** Limits on a numeric setting. */
export interface NumberConfigOptions {
  /** The lowest value allowed. */
  min?: number;
  /** The highest value allowed. */
  max?: number;
}

const LIMITS = new KnownMembers("config", "\\w+ConfigOptions", [
  "allowedValues",
  "minLength",
  "maxLength",
  "pattern",
  "min",
  "max",
]);

/** Turns a setting's text into its value, or calls `reject` with what is wrong. */
type Parser<T> = (text: string, reject: (problem: string) => never) => T;

function asString<K extends string>(opts?: StringConfigOptions<K>): Parser<K> {
  LIMITS.check(opts);
  const { allowedValues, minLength = 0, maxLength = Infinity, pattern } = opts ?? {};
  return (text, reject) => {
    if (allowedValues?.includes(text as K) === false) reject(`is not one of ${JSON.stringify(allowedValues)}`);
    if (text.length < minLength) reject(`is shorter than ${minLength} characters`);
    if (text.length > maxLength) reject(`is longer than ${maxLength} characters`);
    if (pattern !== undefined && !RegExp(pattern).test(text)) reject(`does not match ${RegExp(pattern)}`);
    return text as K;
  };
}

function asNumber(opts?: NumberConfigOptions): Parser<number> {
  LIMITS.check(opts);
  const { min = -Infinity, max = Infinity } = opts ?? {};
  return (text, reject) => {
    const number = parseFloat(text);
    if (Number.isNaN(number)) reject("is not a number");
    if (number < min) reject(`is less than ${min}`);
    if (number > max) reject(`is more than ${max}`);
    return number;
  };
}

const asBoolean: Parser<boolean> = (text, reject) => addon.configBoolean(text) ?? reject("is neither true nor false");

const asObject: Parser<any> = (text, reject) => {
  try {
    return JSON.parse(text);
  } catch {
    return reject("is not JSON");
  }
};

function read<T>(config: Config, name: string, parse: Parser<T>, secret = false): T | undefined {
  const key = `${config.name}:${name}`;
  const text = configText(key);
  if (text === undefined) return undefined;
  if (secret && Run.current().deploys) Run.current().native.readAsSecret(String(text));
  return parse(text, (problem) => {
    throw new RunError(addon.unusableConfig(key, text, secret || isSecretKey(key), problem));
  });
}

/** @param getter The name of the method that the program has called. */
function readPlain<T>(
  config: Config,
  getter: Exclude<keyof Config, "name">,
  name: string,
  parse: Parser<T>,
): T | undefined {
  checkPlainRead(`${config.name}:${name}`, Config.prototype[getter], getter.replace(/^(get|require)/, "$1Secret"));
  return read(config, name, parse);
}

function readSecret<T>(config: Config, name: string, parse: Parser<T>): Output<T> | undefined {
  if (Run.current().hasPlaceholder(`${config.name}:${name}`)) return fromCell(Cell.of(undefined, false, true));
  const value = read(config, name, parse, true);
  return value === undefined ? undefined : fromCell(Cell.of(value, true, true));
}

function required<T>(config: Config, name: string, value: T | undefined, secret = false): T {
  if (value !== undefined) return value;
  const key = `${config.name}:${name}`;
  const run = Run.current();
  const { organization = "", project, stack } = run.settings;
  const names = run.backend.engine && !run.native.isOffline() ? [organization, project, stack] : undefined;
  throw Object.assign(new RunError(addon.missingConfig(key, secret, names)), { key });
}

/**
 * The stack's configuration in one namespace. A `get` method returns `undefined` for a key that isn't set, where the
 * matching `require` method throws. Both throw for a value of the wrong form.
 */
export class Config {
  /** The namespace. */
  readonly name: string;

  /** @param name The namespace. The default is the project's name. */
  constructor(name: string = getProject()) {
    this.name = name.replace(/:config$/, "");
  }

  /** A string. */
  get<K extends string = string>(key: string, opts?: StringConfigOptions<K>): K | undefined {
    return readPlain(this, "get", key, asString(opts));
  }

  /** `true` or `false`. */
  getBoolean(key: string): boolean | undefined {
    return readPlain(this, "getBoolean", key, asBoolean);
  }

  /** A number. */
  getNumber(key: string, opts?: NumberConfigOptions): number | undefined {
    return readPlain(this, "getNumber", key, asNumber(opts));
  }

  /** Any JSON value. Its shape is not checked. */
  getObject<T>(key: string): T | undefined {
    return readPlain(this, "getObject", key, asObject);
  }

  /** A string, as a secret. */
  getSecret<K extends string = string>(key: string, opts?: StringConfigOptions<K>): Output<K> | undefined {
    return readSecret(this, key, asString(opts));
  }

  /** `true` or `false`, as a secret. */
  getSecretBoolean(key: string): Output<boolean> | undefined {
    return readSecret(this, key, asBoolean);
  }

  /** A number, as a secret. */
  getSecretNumber(key: string, opts?: NumberConfigOptions): Output<number> | undefined {
    return readSecret(this, key, asNumber(opts));
  }

  /** Any JSON value, as a secret. */
  getSecretObject<T>(key: string): Output<T> | undefined {
    return readSecret<T>(this, key, asObject);
  }

  /** A string that must be set. */
  require<K extends string = string>(key: string, opts?: StringConfigOptions<K>): K {
    return required(this, key, readPlain(this, "require", key, asString(opts)));
  }

  /** A boolean that must be set. */
  requireBoolean(key: string): boolean {
    return required(this, key, readPlain(this, "requireBoolean", key, asBoolean));
  }

  /** A number that must be set. */
  requireNumber(key: string, opts?: NumberConfigOptions): number {
    return required(this, key, readPlain(this, "requireNumber", key, asNumber(opts)));
  }

  /** A JSON value that must be set. */
  requireObject<T>(key: string): T {
    return required(this, key, readPlain(this, "requireObject", key, asObject));
  }

  /** A string that must be set, as a secret. */
  requireSecret<K extends string = string>(key: string, opts?: StringConfigOptions<K>): Output<K> {
    return required(this, key, readSecret(this, key, asString(opts)), true);
  }

  /** A boolean that must be set, as a secret. */
  requireSecretBoolean(key: string): Output<boolean> {
    return required(this, key, readSecret(this, key, asBoolean), true);
  }

  /** A number that must be set, as a secret. */
  requireSecretNumber(key: string, opts?: NumberConfigOptions): Output<number> {
    return required(this, key, readSecret(this, key, asNumber(opts)), true);
  }

  /** A JSON value that must be set, as a secret. */
  requireSecretObject<T>(key: string): Output<T> {
    return required(this, key, readSecret<T>(this, key, asObject), true);
  }
}
