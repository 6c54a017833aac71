import * as pulumi from "@pulumi/pulumi";

import { answer } from "./data.json";

export const source = pulumi.runtime
  .serializeFunction(async (event?: { n: number }) => ({ ...event, n: event?.n ?? answer }))
  .then(({ text }) => text);
