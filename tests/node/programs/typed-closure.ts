import * as os from "node:os";
import * as pulumi from "@pulumi/pulumi";

import { Size } from "./typed/widget";

class Provider implements pulumi.dynamic.ResourceProvider {
  constructor(private readonly prefix: string) {}

  // The compiler's output for this method, this comment aside, is stored in the state.
  async create(inputs: { names?: string[] }): Promise<pulumi.dynamic.CreateResult> {
    const [first = Size.Small] = inputs?.names ?? [];
    return { id: `${this.prefix}-${first}-${os.platform()}`, outs: { ...inputs } };
  }
}

class Entry extends pulumi.dynamic.Resource {}

export const id = new Entry(new Provider("entry"), "entry", { names: ["a"] }).id;
