import type { ResourceOptions } from "./generated-options";
import type { Input, Inputs } from "./output-types";
import type { ProviderResource, Resource } from "./resource";

/** A resource's inputs and options, as a transform or a transformation wants them. */
export interface ResourceTransformResult {
  /** The inputs. */
  props: Inputs;
  /** The options. The parent can't be changed. */
  opts: ResourceOptions;
}

/** A resource that the engine is about to register. */
export interface ResourceTransformArgs extends ResourceTransformResult {
  /** Whether a provider manages it. */
  custom: boolean;
  /** Its type. */
  type: string;
  /** Its name. */
  name: string;
}

/** Called by the engine to edit a resource. It returns `undefined` to leave it as it is. */
export type ResourceTransform = (
  args: ResourceTransformArgs,
) => ResourceTransformResult | undefined | Promise<ResourceTransformResult | undefined>;

/** What a {@link ResourceTransformation} returns. */
export type ResourceTransformationResult = ResourceTransformResult;

/** A resource that is being constructed. */
export interface ResourceTransformationArgs extends ResourceTransformationResult {
  /** The object, which has no outputs yet. */
  resource: Resource;
  /** Its type. */
  type: string;
  /** Its name. */
  name: string;
}

/** Called in a resource's constructor to edit it. It returns `undefined` to leave it as it is. */
export type ResourceTransformation = (args: ResourceTransformationArgs) => ResourceTransformationResult | undefined;

/** Chooses the provider that serves a function. */
export interface InvokeOptions {
  /** A resource whose provider for the function's package is used. */
  parent?: Resource;
  /** The provider to use. */
  provider?: ProviderResource;
  /** The version of the provider plugin. */
  version?: string;
  /** Where the engine downloads the plugin from. */
  pluginDownloadURL?: string;
  /** Has no effect: every invoke is asynchronous. */
  async?: boolean;
}

/** The options of a function whose result is an output. */
export interface InvokeOutputOptions extends InvokeOptions {
  /** Resources that must exist first. Until they do, the result is unknown. */
  dependsOn?: Input<Input<Resource>[]> | Input<Resource>;
}

/** Those of a resource's options that also choose a function's provider. */
export function invokeOptionsFromResourceOptions(opts: ResourceOptions): InvokeOptions {
  const { parent, provider, version, pluginDownloadURL } = opts;
  return { parent, provider, version, pluginDownloadURL };
}

/** The same, with `dependsOn`. */
export function invokeOutputOptionsFromResourceOptions(opts: ResourceOptions): InvokeOutputOptions {
  return { ...invokeOptionsFromResourceOptions(opts), dependsOn: opts.dependsOn };
}

/** A function's arguments and options, as a transform wants them. */
export interface InvokeTransformResult {
  /** The arguments. */
  args: Inputs;
  /** The options. */
  opts: InvokeOptions;
}

/** A function that the engine is about to invoke. */
export interface InvokeTransformArgs extends InvokeTransformResult {
  /** The function's token. */
  token: string;
}

/** Called by the engine to edit an invoke. It returns `undefined` to leave it as it is. */
export type InvokeTransform = (
  args: InvokeTransformArgs,
) => InvokeTransformResult | undefined | Promise<InvokeTransformResult | undefined>;
