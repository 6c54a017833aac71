// With no engine and no mocks, a resource's outputs are its inputs.

import { Entries } from "../values/encoder";
import type { Answer, InvokeCall, ResourceCall } from "../values/native";
import { revive } from "../values/wire";
import { read } from "./reading";
import type { Callback, Run } from "./run";

async function serve(run: Run, _: unknown, call: ResourceCall | InvokeCall): Promise<Answer> {
  if (call.kind === "Invoke") {
    throw new Error(`${call.token} needs the engine: run the program with the Pulumi CLI, or call runtime.setMocks`);
  }
  const inputs = JSON.parse(call.inputs);
  for (const key of Object.keys(inputs)) inputs[key] = revive(inputs[key], true, { resource: same, output: same });
  const parts = ["", new Entries(inputs, "output")];
  return read(run, "the resource's inputs", parts, (parts): Answer => ({ kind: "Mocked", parts }));
}

const same = (wire: unknown) => wire;

export const ECHO: Callback = { target: undefined, serve };
