//! The TypeScript interfaces, with TSDoc.

use ferrule_core::dialect::Dialect;
use ferrule_core::options::{Kind, SPECS, Scope};

use crate::NOTICE;
use crate::text::{describe, wrap};

/// Provider packages declare the official types, and these must stay assignable to them.
fn annotation(kind: Kind) -> &'static str {
    match kind {
        Kind::Paths | Kind::Names => "string[]",
        Kind::Flag => "boolean",
        Kind::Text => "string",
        Kind::TextMap => "Record<string, string>",
        Kind::Resource => "Resource",
        Kind::Resources => "Resource[]",
        Kind::Dependencies => "Input<Input<Resource>[]> | Input<Resource>",
        Kind::Provider => "ProviderResource",
        Kind::Providers => "Record<string, ProviderResource> | ProviderResource[]",
        Kind::Aliases => "Input<string | Alias>[]",
        Kind::Timeouts => "CustomTimeouts",
        Kind::Value => "Input<unknown>",
        Kind::Id => "Input<string>",
        Kind::Transformations => "ResourceTransformation[]",
        Kind::Transforms => "ResourceTransform[]",
        Kind::Migrations => "StateMigration[]",
        Kind::Hooks => "ResourceHookBinding",
        Kind::Descendants => "DescendantOptions[]",
    }
}

fn members(scope: Scope) -> String {
    let specs = SPECS.iter().filter(|spec| spec.scope == scope);
    String::from_iter(specs.map(|spec| {
        let doc = wrap(&describe(spec, &Dialect::NODE), "   * ", "   * ");
        format!("  /**\n{doc}   */\n  {}?: {};\n", spec.camel, annotation(spec.kind))
    }))
}

pub fn options() -> String {
    let [any, custom, component] = [Scope::Any, Scope::Custom, Scope::Component].map(members);
    let table =
        String::from_iter(SPECS.iter().map(|spec| format!("  [\"{}\", \"{:?}\"],\n", spec.camel, spec.kind)));
    format!(
        r#"// {NOTICE}

import type {{ ResourceHookBinding }} from "./hooks";
import type {{ StateMigration }} from "./migrations";
import type {{ Input }} from "./output-types";
import type {{ CustomTimeouts, ProviderResource, Resource }} from "./resource";
import type {{ ResourceTransform, ResourceTransformation }} from "./transforms";
import type {{ Alias }} from "./urn";

/** Lifecycle options for the custom resources of some types under a resource. */
export interface DescendantOptions {{
  /** A type, as its token or as the CLI prints it, in which `*` stands for any text. */
  type: string;
  /** Added to the descendant's own. */
  ignoreChanges?: string[];
  /** Added to the descendant's own. */
  replaceOnChanges?: string[];
  /** Used unless the descendant, or an ancestor nearer to it, sets its own. */
  deleteBeforeReplace?: boolean;
  /** Added to the descendant's own. */
  ignoreAllExcept?: string[];
}}

/** The options that every resource takes. */
export interface ResourceOptions {{
{any}}}

/** The options of a resource that a provider manages. */
export interface CustomResourceOptions extends ResourceOptions {{
{custom}}}

/** The options of a component. */
export interface ComponentResourceOptions extends ResourceOptions {{
{component}}}

/** @internal What each option accepts. */
export const OPTION_KINDS: ReadonlyMap<string, string> = new Map([
{table}]);
"#
    )
}
