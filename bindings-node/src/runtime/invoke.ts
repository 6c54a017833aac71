import { Cell, type Result } from "../cell";
import { encode, Fields, idOf } from "../encoder";
import type { Outcome, Ticket } from "../native";
import { fromCell, type Output } from "../output";
import type { Inputs } from "../output-types";
import { callerOf } from "../positions";
import type { Resource } from "../resource";
import { Session } from "../session";
import type { InvokeOptions, InvokeOutputOptions } from "../transforms";
import { resultOf } from "./rpc";

type PackageRef = Promise<string | undefined>;

/** Sends a request when the turn has ended and its arguments have settled. */
async function request(
  session: Session,
  subject: string,
  parts: unknown[],
  send: (text: string) => Ticket,
): Promise<Result> {
  const done = session.work.expect(subject);
  const outcome = await new Promise<Outcome>((resolve, reject) => {
    session.outbox.later(() => encode(session, parts, (text) => session.onDone(send(text), resolve), reject));
  }).finally(done);
  const result = resultOf(session, outcome);
  return result.known || result.value !== undefined ? result : { ...result, value: {} };
}

function sendInvoke(token: string, args: Inputs, opts: InvokeOutputOptions, ref: unknown, asOutput: boolean) {
  const session = Session.current;
  const { dependsOn, parent, version, pluginDownloadURL } = opts ?? {};
  const provider = opts?.provider || parent?.getProvider(token);
  const parts = [{ dependsOn, provider, version, pluginDownloadURL }, new Fields(args ?? {}), ref];
  const position = callerOf(sendInvoke);
  session.syncConfig();
  return request(session, `the invoke of ${token}`, parts, (text) =>
    session.native.invoke(token, text, asOutput, position),
  );
}

function sendCall(token: string, args: Inputs, receiver: Resource | undefined, ref: unknown) {
  const session = Session.current;
  const position = callerOf(sendCall);
  return request(session, `the call of ${token}`, [{}, new Fields(args ?? {}), ref], (text) =>
    session.native.call(token, text, receiver && idOf(session, receiver), position),
  );
}

function only(result: Result): Result {
  return { ...result, value: result.value && Object.values(result.value)[0] };
}

function asOutput<T>(result: Promise<Result>): Output<T> {
  const cell = new Cell();
  return fromCell(cell.afterPromise(result, (settled) => cell.settle(settled)));
}

/** Calls a provider's function. With an unknown argument nothing is sent, and the result is an empty object. */
export async function invoke(
  tok: string,
  props: Inputs,
  opts: InvokeOptions = {},
  packageRef?: PackageRef,
): Promise<any> {
  return (await sendInvoke(tok, props, { ...opts, dependsOn: undefined }, packageRef, false)).value;
}

/** Like {@link invoke}, for a function that returns a single value. */
export async function invokeSingle(
  tok: string,
  props: Inputs,
  opts: InvokeOptions = {},
  packageRef?: PackageRef,
): Promise<any> {
  return only(await sendInvoke(tok, props, opts, packageRef, false)).value;
}

/** Calls a provider's function, and gives an output that keeps the arguments' dependencies and secrecy. */
export function invokeOutput<T>(
  tok: string,
  props: Inputs,
  opts: InvokeOutputOptions = {},
  packageRef?: PackageRef,
): Output<T> {
  return asOutput(sendInvoke(tok, props, opts, packageRef, true));
}

/** Like {@link invokeOutput}, for a function that returns a single value. */
export function invokeSingleOutput<T>(
  tok: string,
  props: Inputs,
  opts: InvokeOutputOptions = {},
  packageRef?: PackageRef,
): Output<T> {
  return asOutput(sendInvoke(tok, props, opts, packageRef, true).then(only));
}

/** Calls a method of the resource `res`, through the plugin that serves it. */
export function call<T>(tok: string, props: Inputs, res?: Resource, packageRef?: PackageRef): Output<T> {
  return asOutput(sendCall(tok, props, res, packageRef));
}

/** Like {@link call}, for a method that returns a single value. */
export function callSingle<T>(tok: string, props: Inputs, res?: Resource, packageRef?: PackageRef): Output<T> {
  return asOutput(sendCall(tok, props, res, packageRef).then(only));
}
