import { callerOf } from "../run/positions";
import { checkArguments, KnownMembers } from "../run/newer";
import { read } from "../run/reading";
import { Run } from "../run/run";
import { Cell, type Result } from "../values/cell";
import { Entries } from "../values/encoder";
import type { Ticket } from "../values/native";
import type { CustomResourceOptions } from "./generated-options";
import { fromCell, type Output } from "./output";
import type { Input, Inputs } from "./output-types";
import { resultOf } from "./received";
import type { Resource } from "./resource";
import type { InvokeOptions, InvokeOutputOptions } from "./transforms";
import { checkOptions } from "./wire-options";

type PackageRef = Promise<string | undefined>;

interface Request {
  readonly subject: string;
  readonly args: Inputs | undefined;
  readonly options: InvokeOutputOptions & Pick<CustomResourceOptions, "id">;
  readonly ref: PackageRef | undefined;
}

/** Sends a request once its arguments have been read. The request has the same parts as a registration. */
async function request(run: Run, { subject, args, options, ref }: Request, send: (text: string) => Ticket) {
  const { dependsOn, ...rest } = options;
  const parts = [undefined, dependsOn, new Entries(args ?? {}, "argument"), new Entries(rest, "option"), ref];
  const result = resultOf(run, await read(run, subject, parts, (text) => run.outcome(send(text))));
  return result.known || result.value !== undefined ? result : { ...result, value: {} };
}

const OPTIONS = new KnownMembers("invoke", "Invoke\\w*Options", [
  "parent",
  "provider",
  "version",
  "pluginDownloadURL",
  "async",
  "dependsOn",
]);

function sendInvoke(token: string, args: Inputs, opts: InvokeOutputOptions, ref?: PackageRef, asOutput = false) {
  const [run, position] = [Run.forRequest(), callerOf(sendInvoke)];
  OPTIONS.check(opts);
  const { dependsOn, parent, version, pluginDownloadURL } = opts ?? {};
  const options = { dependsOn, provider: opts?.provider || parent?.getProvider(token), version, pluginDownloadURL };
  return request(run, { subject: `the invoke of ${token}`, args, options, ref }, (text) =>
    run.native.invoke(token, text, asOutput, position),
  );
}

function sendCall(token: string, args: Inputs, receiver: Resource | undefined, ref: PackageRef | undefined) {
  const [run, position] = [Run.forRequest(), callerOf(sendCall)];
  return request(run, { subject: `the call of ${token}`, args, options: {}, ref }, (text) =>
    run.native.call(token, text, receiver && run.idOf(receiver), position),
  );
}

function only(result: Result): Result {
  return { ...result, value: result.value && Object.values(result.value)[0] };
}

function asOutput<T>(result: Promise<Result>): Output<T> {
  const cell = new Cell(Run.current());
  return fromCell(cell.afterPromise(result, (settled) => cell.settle(settled)));
}

/** Calls a provider's function. With an unknown argument nothing is sent, and the result is an empty object. */
export async function invoke(
  tok: string,
  props: Inputs,
  opts: InvokeOptions = {},
  packageRef?: PackageRef,
): Promise<any> {
  checkArguments("runtime/invoke", "invoke", arguments, 4);
  return (await sendInvoke(tok, props, { ...opts, dependsOn: undefined }, packageRef)).value;
}

/** Like {@link invoke}, for a function that returns a single value. */
export async function invokeSingle(
  tok: string,
  props: Inputs,
  opts: InvokeOptions = {},
  packageRef?: PackageRef,
): Promise<any> {
  checkArguments("runtime/invoke", "invokeSingle", arguments, 4);
  return only(await sendInvoke(tok, props, opts, packageRef)).value;
}

/** Calls a provider's function, and gives an output that keeps the arguments' dependencies and secrecy. */
export function invokeOutput<T>(
  tok: string,
  props: Inputs,
  opts: InvokeOutputOptions = {},
  packageRef?: PackageRef,
): Output<T> {
  checkArguments("runtime/invoke", "invokeOutput", arguments, 4);
  return asOutput(sendInvoke(tok, props, opts, packageRef, true));
}

/** Like {@link invokeOutput}, for a function that returns a single value. */
export function invokeSingleOutput<T>(
  tok: string,
  props: Inputs,
  opts: InvokeOutputOptions = {},
  packageRef?: PackageRef,
): Output<T> {
  checkArguments("runtime/invoke", "invokeSingleOutput", arguments, 4);
  return asOutput(sendInvoke(tok, props, opts, packageRef, true).then(only));
}

/** Calls a method of the resource `res`, through the plugin that serves it. */
export function call<T>(tok: string, props: Inputs, res?: Resource, packageRef?: PackageRef): Output<T> {
  checkArguments("runtime/invoke", "call", arguments, 4);
  return asOutput(sendCall(tok, props, res, packageRef));
}

/** Like {@link call}, for a method that returns a single value. */
export function callSingle<T>(tok: string, props: Inputs, res?: Resource, packageRef?: PackageRef): Output<T> {
  checkArguments("runtime/invoke", "callSingle", arguments, 4);
  return asOutput(sendCall(tok, props, res, packageRef).then(only));
}

/** Whether something of this type and id exists, as its provider sees it. `props` may help the provider to find it. */
export function existsResource(
  type: string,
  id: Input<string>,
  props?: Inputs,
  opts: CustomResourceOptions = {},
  packageRef?: PackageRef,
): Output<boolean> {
  checkArguments("runtime/resource", "existsResource", arguments, 5);
  checkOptions(opts ?? {});
  const run = Run.forRequest();
  const { parent, provider, version, pluginDownloadURL } = opts ?? {};
  const options = { id, parent, provider, version, pluginDownloadURL };
  const subject = `the check that a ${type} exists`;
  return asOutput(
    request(run, { subject, args: props, options, ref: packageRef }, (text) => run.native.exists(type, text)),
  );
}
