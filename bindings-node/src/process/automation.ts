// Runs the inline programs of the Automation API. The official package keeps the workspace, the CLI and the server that
// the engine calls; Ferrule takes the place of that server's one method that runs the program.

import { logFailure } from "../api/failures";
import { Stack } from "../api/stack";
import { Hosted, listen } from "../run/hosted";
import { missingInternal } from "../run/official";
import { Run } from "../run/run";
import { fromEnvironment, plainKeys } from "../run/settings";
import { isAlreadyReported, isGrpcError, RunError } from "../values/errors";
import { label } from "../values/generated-codes";

const STRAY =
  "no run can be found for this resource or call. Make it in the inline program, or in something that the program " +
  "awaits or applies; AsyncResource.bind ties any other callback to the program";

/** The official `LanguageServer`. */
interface Server {
  readonly program: () => Promise<any>;
  hosted?: Hosted;
}

function runFor(request: any): Run {
  const engine = {
    monitor: request.getMonitorAddress(),
    engine: request.getArgsList()[0],
    parallel: request.getParallel(),
  };
  return new Run(
    { engine },
    {
      rootDirectory: request.getInfo?.()?.getRootDirectory() || fromEnvironment().rootDirectory,
      organization: request.getOrganization(),
      project: request.getProject(),
      stack: request.getStack(),
      dryRun: request.getDryrun(),
      config: plainKeys(Object.fromEntries(request.getConfigMap().toArray())),
      secretKeys: request.getConfigsecretkeysList(),
    },
  );
}

/** Once the engine has been told that a run succeeded, only the driver's exit status can say that it didn't. */
function failDriver(error: any): void {
  console.error(`error: an inline program failed after its run had ended: ${error?.message ?? error}`);
  process.exitCode ||= 1;
}

/** Gives the failures of the run. */
async function execute(server: Server, request: unknown): Promise<unknown[]> {
  if (typeof server.program !== "function") throw missingInternal("automation/server.LanguageServer.program");
  Run.refuseStrays(STRAY);
  const run = runFor(request);
  let show = (error: unknown) => logFailure(run, error);
  const hosted = (server.hosted = new Hosted(run, (error) => show(error)));
  // An error that no code catches belongs to the run in which it arose. If there is none, it may belong to any.
  const onUncaught = (error: unknown) => {
    const origin = Run.current();
    (origin.deploys && !origin.isDefault ? origin : run).report(error);
  };
  const stops = ["uncaughtException", "unhandledRejection"].map((event) => listen(event, onUncaught));
  try {
    await hosted.settle(() => new Stack(server.program)["getData"]());
    if (run.loggedError && hosted.errors.size === 0) run.report(new RunError("The program has logged an error"));
    await hosted.conclude();
    await run.quiet();
    if (hosted.errors.size === 0) show = failDriver;
    return [...hosted.errors];
  } finally {
    server.hosted = undefined;
    stops.forEach((stop) => stop());
  }
}

/** Whether the engine has shown the cause itself, and all else follows from its stopping. */
function hasOnlyEngineErrors(errors: any[]): boolean {
  const isEngines = (error: any) => isAlreadyReported(error) || (RunError.isInstance(error) && isGrpcError(error));
  return errors.some(isAlreadyReported) && errors.every(isEngines);
}

/** @param load Loads a module relative to the official `automation/server`, whose exports `module` is. */
export function serveInlinePrograms<T extends { LanguageServer: any }>(module: T, load: (name: string) => any): T {
  const { RunResponse } = load("../proto/language_pb");
  const missing = ["run", "onPulumiExit"].find((name) => typeof module.LanguageServer?.prototype[name] !== "function");
  if (missing) throw missingInternal(`automation/server.LanguageServer.${missing}`);
  Object.assign(module.LanguageServer.prototype, {
    async run(this: Server, { request }: any, respond: (error?: Error, response?: unknown) => void) {
      const errors = await execute(this, request).catch((error) => [error]);
      if (errors.length === 0) respond(undefined, new RunResponse());
      else if (hasOnlyEngineErrors(errors)) respond(undefined, new RunResponse().setBail(true));
      else respond(new Error(errors.map((error: any) => error?.message ?? String(error)).join("; ")));
    },
    onPulumiExit(this: Server) {
      this.hosted?.abort(new RunError(label("engine-unavailable", "ferrule: the CLI has ended before the program")));
    },
  });
  return module;
}
