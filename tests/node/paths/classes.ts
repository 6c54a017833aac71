// What the statements in test_typescript_paths.py can use.
/* eslint-disable @typescript-eslint/no-unused-vars */
import { Deployment } from "@pulumi/kubernetes/apps/v1/deployment";
import * as pulumi from "@pulumi/pulumi";
import { type DescendantOptions, lifecycle, path, paths } from "ferrule";

type Input<T> = pulumi.Input<T | undefined>;

interface Tree {
  name?: Input<string>;
  children?: Input<Input<Tree>[]>;
  metadata?: Input<{ name: string; labels?: Input<Record<string, Input<string>>> }>;
}

interface TaskArgs {
  count?: Input<number>;
  definitions: Input<string>;
  tags?: Input<Record<string, Input<string>>>;
  limits?: Input<Record<string, Input<{ soft: number; hard: number }>>>;
  policy?: Input<boolean | { version: number } | { statements: string[] }>;
  odd?: Input<{ "a.b": { c: number }; "x*": number }>;
  tree?: Input<Tree>;
  ports?: Input<Input<number>[]>;
  values?: any;
  code?: Input<pulumi.asset.Archive>;
}

declare class Task extends pulumi.CustomResource {
  readonly arn: pulumi.Output<string>;
  readonly tagsAll: pulumi.Output<Record<string, string>>;
  readonly state: pulumi.Output<{ phase: number } | undefined>;
  constructor(name: string, args: TaskArgs, opts?: pulumi.CustomResourceOptions);
}

declare const [text, list, rule]: [string, string[], DescendantOptions];
