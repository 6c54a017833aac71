// A small package in the layout of Pulumi's generator, under the names of a few AWS resources.

const SERVICES = {
  ec2: ["Vpc", "SecurityGroup", "Ami"],
  ecs: ["Cluster", "Service"],
  s3: ["Bucket"],
  sqs: ["Queue"],
  xray: ["Group", "SamplingRule"],
};
const PULUMI = 'import * as pulumi from "@pulumi/pulumi";\n';
const fileOf = (name) => name[0].toLowerCase() + name.slice(1);

const resource = (service, name) => `${PULUMI}import * as inputs from "../types/input";
import * as outputs from "../types/output";
/** A ${name}, with text that isn't ASCII: é → 𝄞. import "nothing"; */
export declare class ${name} extends pulumi.CustomResource {
    readonly arn: pulumi.Output<string>;
    readonly ingress: pulumi.Output<outputs.${service}.${name}Ingress[]>;
    constructor(name: string, args?: ${name}Args, opts?: pulumi.CustomResourceOptions);
}
export interface ${name}State { arn?: pulumi.Input<string>; }
export interface ${name}Args {
    tags?: pulumi.Input<{ [key: string]: pulumi.Input<string> }>;
    ingress?: pulumi.Input<pulumi.Input<inputs.${service}.${name}Ingress>[]>;
}
`;

const entry = (name) => `export { ${name}Args, ${name}State } from "./${fileOf(name)}";
export type ${name} = import("./${fileOf(name)}").${name};
export declare const ${name}: typeof import("./${fileOf(name)}").${name};
`;

const namespaces = () =>
  Object.entries(SERVICES).map(([service, names]) => {
    const types = names.map((name) => `export interface ${name}Ingress { protocol: string; fromPort: number; toPort: number; }`);
    return `/** é */\nexport declare namespace ${service} {\n${types.join("\n")}\n}\n`;
  });

const barrel = (names) => `${names.map((name) => `import * as ${name} from "./${name}";\n`).join("")}export { ${names.join(", ")}, };\n`;
const sizes = Array.from({ length: 300 }, (_, size) => `readonly Size${size}: "size.${size}";`);

const files = {
  "package.json": '{"name": "@pulumi/aws", "version": "1.0.0"}',
  "index.d.ts": barrel([...Object.keys(SERVICES), "types"]),
  "types/index.d.ts": barrel(["input", "output"]),
  "types/input.d.ts": PULUMI + namespaces().join(""),
  "types/output.d.ts": namespaces().join(""),
  "types/enums.d.ts": `export declare const InstanceType: { ${sizes.join("\n")} readonly T3_Micro: "t3.micro" };`,
  "s3/mixins.d.ts": 'export {};\ndeclare module "./bucket" { interface Bucket { onEvent(name: string): void } }',
};
for (const [service, names] of Object.entries(SERVICES)) {
  files[`${service}/index.d.ts`] = names.map(entry).join("");
  for (const name of names) files[`${service}/${fileOf(name)}.d.ts`] = resource(service, name);
}
files["ec2/index.d.ts"] += 'export * from "../types/enums";\n';
files["s3/index.d.ts"] += 'export * from "./mixins";\n';

module.exports = files;
