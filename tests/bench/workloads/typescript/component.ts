// One of the many small files of a large project.
import * as pulumi from "@pulumi/pulumi";

export interface PartArgs {
  name: pulumi.Input<string>;
  sizes?: number[];
}

export class Part extends pulumi.ComponentResource {
  readonly label: pulumi.Output<string>;

  constructor(name: string, args: PartArgs, opts?: pulumi.ComponentResourceOptions) {
    super("bench:index:Part", name, {}, opts);
    const total = (args.sizes ?? []).reduce((sum, size) => sum + size, 0);
    this.label = pulumi.interpolate`${args.name}-${total}`;
    this.registerOutputs({ label: this.label });
  }
}
