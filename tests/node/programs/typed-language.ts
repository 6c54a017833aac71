import * as pulumi from "@pulumi/pulumi";

import { Size, Widget } from "./typed/widget";
import type { Unused } from "./typed/only-types";

const enum Port {
  Web = 80,
}
const settings: Unused | { size?: Size } = {};
const widget = new Widget("widget", { size: settings.size ?? Size.Large, port: Port.Web });

export const label: pulumi.Output<string> = pulumi.interpolate`${widget.size}`;
export { Size };
