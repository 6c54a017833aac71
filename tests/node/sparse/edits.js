// What a user may write, and what may change around it. Some of the programs have errors, on purpose.

const RESOURCES = ["ec2.Vpc", "ec2.SecurityGroup", "ecs.Cluster", "ecs.Service", "s3.Bucket", "sqs.Queue", "xray.Group"];

/** Each is the text of one file, after an import of `aws`. `pick` draws from a list. */
exports.programs = {
  "a new service": (pick) => `export const arn = new aws.${pick(RESOURCES)}("a", { tags: { a: "b" } }).arn;`,
  "a wrong argument": (pick) => `new aws.${pick(RESOURCES)}("a", { tags: 1 });`,
  "a wrong nested argument": () => 'new aws.ec2.SecurityGroup("a", { ingress: [{ protocol: 1, fromPort: 1, toPort: 1 }] });',
  "a nested output": () => 'export const port = new aws.ec2.SecurityGroup("a").ingress.apply((all) => all[0].toPort);',
  "a misspelled service": () => "export const a = aws.xrai;",
  "an expected error": (pick) => `// @ts-expect-error\nnew aws.${pick(RESOURCES)}("a", { tags: 1 });`,
  "an expected error that isn't one": () => "// @ts-expect-error\nexport const a = aws['xr' + 'ay' as `xr${'ay'}`].Group;",
  "keyof a service": () => 'export const a: Record<keyof typeof aws.xray, 1> = { Group: 1 };',
  "keyof typeof aws": () => 'export const a: keyof typeof aws = "sqs", b: keyof typeof aws = "none";',
  "a computed key": () => "type Key = `s${'qs' | '3'}`; export declare const a: keyof (typeof aws)[Key]; export const b = a;",
  "a mapped namespace": () => 'export type All = { [K in keyof typeof aws.ecs]: (typeof aws.ecs)[K] }; export const a: All = aws.ecs;',
  "a namespace as a value": () => "export const a = Object.values(aws.sqs), b = { ...aws.xray }, c: { s3: object } = aws;",
  destructuring: () => "const { xray: { Group, ...rest } } = aws; export const a = [Group, rest];",
  "re-exports": () => 'export * from "@pulumi/aws/xray"; export { sqs } from "@pulumi/aws"; export * as all from "@pulumi/aws";',
  "an import that is elided": () => 'import { GroupArgs, Group } from "@pulumi/aws/xray"; export { GroupArgs, Group };',
  "an interface as a value": () => "export const a = aws.xray[`Group${'Args'}` as const];",
  "a deep import": () => 'import { Queue } from "@pulumi/aws/sqs/queue"; export const a: aws.sqs.Queue = new Queue("a");',
  "a dynamic import": () => 'export const a = import("@pulumi/aws").then(({ ecs }) => new ecs.Cluster("a").arn);',
  "an import alias": () => "import inputs = aws.types.input.ec2; export const a: inputs.SecurityGroupIngress = {};",
  "a type inside a namespace": () => "export declare const a: keyof aws.types.input.ec2.SecurityGroupIngress; export const b: 1 = a;",
  "a class inside a module": () => 'import { Hash } from "crypto"; export const a = (hash: Hash) => hash.copy().digest().nothing;',
  "an augmented module of Node's": () => `declare module "os" { interface CpuInfo { own: 1 } }
    import { cpus } from "os"; export const a = [cpus()[0].own, cpus()[0].times.idle];`,
  "a long enum": () => "export const a = aws.ec2.InstanceType.T3_Micro;",
  "the package's own augmentation": () => 'export const a = new aws.s3.Bucket("a").onEvent;',
  "an augmented class": () => `declare module "@pulumi/aws/ec2/vpc" { interface Vpc { own: 1 } }
    export const a = new aws.ec2.Vpc("a").own;`,
  "an augmented index": () => `declare module "@pulumi/aws/sqs" { interface QueueArgs { own: 1 } const more: 2; }
    export const a = [new aws.sqs.Queue("a", {}), aws.sqs.more];`,
  "an augmentation that makes a value": () => 'declare module "@pulumi/aws/xray/group" { const GroupState: 1; }',
  "an augmented namespace": () => `declare module "@pulumi/aws/types/input" {
      namespace ec2 { interface SecurityGroupIngress { own: 1 } } }
    new aws.ec2.SecurityGroup("a", { ingress: [{ protocol: "a", fromPort: 1, toPort: 1 }] });`,
  "an augmented global": () => `declare global { interface Headers { own: 1 } namespace NodeJS { interface ProcessEnv { OWN: 1 } } }
    export const a = [new Headers().own, process.env.OWN];`,
  "a clash with a global": () => "declare global { var location: 1; interface URL { href: 1 } }",
  "Node's modules": () => `import * as fs from "node:fs"; import { join } from "path";
    fs.createReadStream(join("a")).on("data", (chunk) => console.log(Buffer.from(chunk).length.nothing));`,
  "the browser's globals": () => 'export const a = document.createElement("a").href, b = fetch("a").then((it) => it.status);',
  globalThis: () => "export const a: (typeof globalThis)[`inner${'Width'}`] = '';",
  "decorator metadata": () => `declare const mark: any;
    export class A { @mark a?: aws.sqs.Queue; @mark b?: aws.sqs.QueueArgs; @mark c?: AbortSignal; }`,
  "a function to serialize": () => 'export const a = async ({ name = aws.sqs.Queue.name }) => `${await name}`?.length;',
};

/** Uses whatever the changes below may add. */
exports.probe = `import { Far } from "far"; import { wrapped } from "wrapper";
  export const a = [FAR, Far, wrapped.Queue, new aws.ec2.Vpc("a").far, aws.ecs.Level.Now, aws.sqs.circle.circle.Queue];
  export const b: aws.sqs.Queue = new wrapped.Queue("a");
  export declare const keys: [keyof typeof aws.xray, keyof typeof aws.types.input];
  export const [c, d] = keys;`;

const FAR = "@pulumi/aws/xray/samplingRule.d.ts";
const append = (more) => (text = "") => `${text}\n${more}\n`;

/** Changes to the packages: by file, a function from its text to the new one, or to nothing. */
exports.changes = {
  none: {},
  "a global in a file that nothing needs": { [FAR]: append("declare global { const FAR: 1; }") },
  "an augmentation there": { [FAR]: append('declare module "../ec2/vpc" { interface Vpc { far: 2 } }') },
  "a reference there": {
    [FAR]: (text) => `/// <reference path="../far.d.ts" />\n${text}`,
    "@pulumi/aws/far.d.ts": append('declare module "far" { const Far: 3; }'),
  },
  "an import type there": {
    [FAR]: append('export interface Deep { a: { b: typeof import("../far") } }'),
    "@pulumi/aws/far.d.ts": append("declare const FAR: 4;"),
  },
  "two globals whose order counts": {
    [FAR]: append("declare global { var FAR: 5; }"),
    "@pulumi/aws/ec2/ami.d.ts": append("declare global { var FAR: 6; }"),
  },
  "a syntax error there": { [FAR]: append("export interface { declare global { const FAR: 7 }") },
  "comments that end a statement": { "@pulumi/aws/ecs/index.d.ts": append("export declare enum Level { Now = 12 } /*\n*/ type A = 1\n  /** é */ type B = 2") },
  "a type error there": { [FAR]: append("export declare const wrong: Missing;") },
  "a file removed": { [FAR]: () => undefined },
  "an interface that is a value too": { [FAR]: append("export declare const SamplingRuleArgs: 8;") },
  "a namespace with a value": { "@pulumi/aws/types/input.d.ts": append("export declare namespace xray { const a: 9; }") },
  "a service that is a function": { "@pulumi/aws/xray/index.d.ts": () => "declare function a(): 1;\nexport = a;" },
  "a service that is an interface": { "@pulumi/aws/xray/index.d.ts": () => "interface A {}\nexport = A;" },
  "a const enum": { "@pulumi/aws/ecs/index.d.ts": append("export declare const enum Level { Now = 10 }") },
  "a circle of re-exports": {
    "@pulumi/aws/sqs/index.d.ts": append('import * as circle from "../ecs";\nexport { circle };'),
    "@pulumi/aws/ecs/index.d.ts": append('import * as circle from "../sqs";\nexport { circle };'),
  },
  "a package on top": { "wrapper/index.d.ts": append('import * as aws from "@pulumi/aws";\nexport declare const wrapped: typeof aws.sqs;') },
  "a second copy of a package": {
    "wrapper/index.d.ts": append('import "far";\nexport { wrapped } from "shared";'),
    "far/index.d.ts": append('export { wrapped as Far } from "shared";'),
    ...Object.fromEntries(
      ["far", "wrapper"].flatMap((name) => [
        [`${name}/node_modules/shared/package.json`, () => '{"name": "shared", "version": "1.0.0"}'],
        [`${name}/node_modules/shared/index.d.ts`, () => `export declare const wrapped: "${name}";`],
      ]),
    ),
  },
  "a new package of types": { "@types/far/index.d.ts": append("declare const FAR: 11;") },
};

const WHOLE = `import * as aws from "@pulumi/aws";
  export declare const queue: aws.sqs.Queue, bucket: aws.s3.Bucket, rule: aws.types.input.ec2.SecurityGroupIngress;`;
const PARTS = `import { Queue } from "@pulumi/aws/sqs/queue"; import { Bucket } from "@pulumi/aws/s3";
  export declare const queue: Queue, bucket: Bucket, rule: import("@pulumi/aws/types/input").ec2.SecurityGroupIngress;`;

/**
 * A library with its own copy of the package, as in a pnpm workspace. Of two files with the same name and version, the
 * compiler uses the one that it reaches first. The changes above are made only to the program's copy.
 */
exports.copies = {
  "one copy": {},
  "the program's copy first": { library: WHOLE },
  "the library's copy first": { library: WHOLE, isFirst: true },
  "parts of the library's copy first": { library: PARTS, isFirst: true },
  "parts of the library's copy last": { library: PARTS },
  "two versions": { library: WHOLE, isFirst: true, version: "0.1.0" },
};

exports.usesLibrary = `import { bucket, queue, rule } from "library"; import * as aws from "@pulumi/aws";
  export const a: aws.sqs.Queue = queue, b = [bucket.onEvent, new aws.s3.Bucket("a").onEvent];
  new aws.ec2.SecurityGroup("a", { ingress: [rule] });`;

const NODE10 = { module: "commonjs", moduleResolution: "node" };

/** Compiler options, and the `type` of package.json. */
exports.settings = {
  usual: {},
  "skipLibCheck off": { skipLibCheck: false },
  lax: { strict: false },
  "no interop": NODE10,
  "no browser": { lib: ["es2020"] },
  "isolated modules": { isolatedModules: true },
  decorators: { experimentalDecorators: true, emitDecoratorMetadata: true },
  "an ES module": { type: "module" },
};
