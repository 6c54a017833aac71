//! The TypeScript interfaces, with TSDoc.

use ferrule_core::dialect::Dialect;
use ferrule_core::options::{Kind, OWN, SPECS, Scope, Spec};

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

fn members(indent: &str, wanted: impl Fn(&&Spec) -> bool) -> String {
    String::from_iter(SPECS.iter().filter(wanted).map(|spec| {
        let margin = format!("{indent} * ");
        let doc = wrap(&describe(spec, &Dialect::NODE), &margin, &margin);
        format!("{indent}/**\n{doc}{indent} */\n{indent}{}?: {};\n", spec.camel, annotation(spec.kind))
    }))
}

/// Ferrule's own options, as additions to the official package's interfaces.
fn additions() -> String {
    let interfaces = [(Scope::Any, ""), (Scope::Custom, "Custom"), (Scope::Component, "Component")];
    String::from_iter(interfaces.into_iter().filter_map(|(scope, kind)| {
        let members = members("    ", |spec| spec.scope == scope && OWN.contains(&spec.camel));
        (!members.is_empty()).then(|| format!("  interface {kind}ResourceOptions {{\n{members}  }}\n"))
    }))
}

pub fn options() -> String {
    let [any, custom, component] =
        [Scope::Any, Scope::Custom, Scope::Component].map(|scope| members("  ", |spec| spec.scope == scope));
    let additions = additions();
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

// Provider packages take the official types, so those get Ferrule's own options wherever `ferrule` is imported.
// @ts-expect-error The official package is installed beside the built one, and not here.
declare module "@pulumi/pulumi" {{
{additions}}}

/** @internal What each option accepts. */
export const OPTION_KINDS: ReadonlyMap<string, string> = new Map([
{table}]);
"#
    )
}
