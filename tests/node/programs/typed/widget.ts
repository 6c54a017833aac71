import * as pulumi from "@pulumi/pulumi";

export enum Size {
  Small = "small",
  Large = "large",
}

export class Widget extends pulumi.CustomResource {
  // With this project's target a field emits nothing, and so doesn't overwrite the output.
  public readonly size!: pulumi.Output<Size>;

  constructor(name: string, args: { size: Size; port: number }) {
    super("lab:index:Widget", name, args);
  }
}
