// Runs the inline programs of the Automation API. The official package keeps the workspace, the CLI and the server that
// the engine calls; Ferrule takes the place of that server's one method that runs the program.

import { logFailure } from "../api/failures";
import { Stack } from "../api/stack";
import { Hosted, listen } from "../run/hosted";
import { Run } from "../run/run";
import { fromEnvironment, plainKeys } from "../run/settings";
import { RunError } from "../values/errors";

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

/** Gives the failures of the run. */
async function execute(server: Server, request: unknown): Promise<unknown[]> {
  Run.refuseStrays(STRAY);
  const run = runFor(request);
  const hosted = (server.hosted = new Hosted(run, (error) => logFailure(run, error)));
  // An error that no code catches belongs to the run in which it arose. If there is none, it may belong to any.
  const onUncaught = (error: unknown) => {
    const origin = Run.current();
    if (origin === run || origin.isDefault || !origin.deploys) run.report(error);
  };
  const stops = ["uncaughtException", "unhandledRejection"].map((event) => listen(event, onUncaught));
  try {
    await hosted.settle(() => new Stack(server.program)["getData"]());
    if (run.loggedError && hosted.errors.size === 0) run.report(new RunError("The program has logged an error"));
    await hosted.conclude();
    await run.quiet();
    return [...hosted.errors];
  } finally {
    server.hosted = undefined;
    stops.forEach((stop) => stop());
  }
}

/** @param load Loads a module relative to the official `automation/server`, whose exports `module` is. */
export function serveInlinePrograms<T extends { LanguageServer: any }>(module: T, load: (name: string) => any): T {
  const { RunResponse } = load("../proto/language_pb");
  Object.assign(module.LanguageServer.prototype, {
    async run(this: Server, { request }: any, respond: (error?: Error, response?: unknown) => void) {
      const errors = await execute(this, request).catch((error) => [error]);
      if (errors.length === 0) respond(undefined, new RunResponse());
      else respond(new Error(errors.map((error: any) => error?.message ?? String(error)).join("; ")));
    },
    onPulumiExit(this: Server) {
      this.hosted?.abort(new RunError("ferrule: the CLI has ended before the program"));
    },
  });
  return module;
}
