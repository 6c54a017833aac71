// Runs the inline programs of the Automation API. The official package keeps the workspace, the CLI and the server that
// the engine calls; Ferrule takes the place of that server's one method that runs the program.

import { logFailure } from "../api/failures";
import { Stack } from "../api/stack";
import { InProcessRun, listen } from "../run/in-process";
import { missingInternal } from "../run/official";
import { Run } from "../run/run";
import { fromEnvironment, plainKeys } from "../run/settings";
import { isAlreadyReported, isGrpcError, ownError, RunError } from "../values/errors";

const OUTSIDE_RUN =
  "no run can be found for this resource or call. Make it in the inline program, or in something that the program " +
  "awaits or applies; AsyncResource.bind ties any other callback to the program";

/** The official `LanguageServer`. */
interface Server {
  readonly program: () => Promise<any>;
  inProcess?: InProcessRun;
}

function runFor(request: any): Run {
  const engine = {
    monitor: request.getMonitorAddress(),
    engine: request.getArgsList()[0],
    parallel: request.getParallel(),
    organization: request.getOrganization(),
    rootDirectory: request.getInfo?.()?.getRootDirectory(),
    isInline: true,
  };
  return new Run(
    { engine },
    {
      rootDirectory: engine.rootDirectory || fromEnvironment().rootDirectory,
      organization: engine.organization,
      project: request.getProject(),
      stack: request.getStack(),
      dryRun: request.getDryrun(),
      config: plainKeys(Object.fromEntries(request.getConfigMap().toArray())),
      secretKeys: request.getConfigsecretkeysList(),
    },
  );
}

/** After the engine has been told that a run succeeded, only the driver's exit status can report a failure. */
function failDriver(error: any): void {
  console.error(`error: an inline program failed after its run had ended: ${error?.message ?? error}`);
  process.exitCode ||= 1;
}

/** Runs the program, and returns its failures. */
async function execute(server: Server, request: unknown): Promise<unknown[]> {
  if (typeof server.program !== "function") throw missingInternal("automation/server.LanguageServer.program");
  Run.refuseOutsideRuns(OUTSIDE_RUN);
  const run = runFor(request);
  let show = (error: unknown) => logFailure(run, error);
  const inProcess = (server.inProcess = new InProcessRun(run, (error) => show(error)));
  // An uncaught error fails the run in which it arose. One from outside any run fails every run.
  const onUncaught = (error: unknown) => {
    const origin = Run.current();
    (origin.deploys && !origin.isDefault ? origin : run).report(error);
  };
  const stops = ["uncaughtException", "unhandledRejection"].map((event) => listen(event, onUncaught));
  try {
    await inProcess.settle(() => new Stack(server.program)["getData"]());
    if (run.loggedError && inProcess.errors.size === 0) run.report(new RunError("The program has logged an error"));
    await inProcess.conclude();
    await run.quiet();
    if (inProcess.errors.size === 0) show = failDriver;
    return [...inProcess.errors];
  } finally {
    server.inProcess = undefined;
    stops.forEach((stop) => stop());
  }
}

/** Whether the engine has already shown the cause, and every other error only says that the engine stopped. */
function hasOnlyEngineErrors(errors: any[]): boolean {
  const isEngines = (error: any) => isAlreadyReported(error) || (RunError.isInstance(error) && isGrpcError(error));
  return errors.some(isAlreadyReported) && errors.every(isEngines);
}

/** @param load Loads a module relative to the official `automation/server`. `module` holds that file's exports. */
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
      this.inProcess?.abort(ownError("engine-unavailable", "the CLI has ended before the program", RunError));
    },
  });
  return module;
}
