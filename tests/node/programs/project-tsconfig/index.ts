import * as pulumi from "@pulumi/pulumi";

import { answer } from "./data.json";
import { double } from "./helper";

export const source = pulumi.runtime
  .serializeFunction(async (event?: { n: number }) => ({ ...event, n: event?.n ?? double(answer) }))
  .then(({ text }) => text);
