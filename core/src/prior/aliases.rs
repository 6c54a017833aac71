//! Aliases: how the engine finds a renamed resource in the prior state, and how a program writes one.

use std::collections::HashMap;

use crate::dialect::Language;
use crate::urn::{self, Urn};
use crate::wire::proto;
use crate::wire::proto::alias::spec::Parent;
use crate::wire::proto::alias::{Alias, Spec};

/// A resource as it is registered, with its aliases.
#[derive(Clone, Copy)]
pub struct Aliased<'a> {
    /// Its URN.
    pub urn: &'a str,
    /// Its parent's URN, or empty.
    pub parent: &'a str,
    /// Its own aliases.
    pub aliases: &'a [proto::Alias],
}

/// The aliases that have matched in one deployment.
#[derive(Default)]
pub struct Renames {
    new_by_old: HashMap<String, String>,
    old_by_new: HashMap<String, String>,
}

impl Renames {
    /// Records that the resource `new` has taken over the entry `old`.
    pub fn insert(&mut self, old: &str, new: &str) {
        self.new_by_old.insert(old.to_owned(), new.to_owned());
        self.old_by_new.insert(new.to_owned(), old.to_owned());
    }

    /// The resource that took over an old URN.
    pub fn claimant(&self, old: &str) -> Option<&str> {
        self.new_by_old.get(old).map(String::as_str)
    }

    /// The new URN for an old one.
    pub fn current<'a>(&'a self, old: &'a str) -> &'a str {
        self.claimant(old).unwrap_or(old)
    }

    /// The old URN for a new one.
    pub fn original<'a>(&'a self, new: &'a str) -> &'a str {
        self.old_by_new.get(new).map_or(new, String::as_str)
    }

    /// The URNs that a resource may have had, in the order in which the engine tries them after its own.
    pub fn former_urns(&self, resource: Aliased<'_>) -> Vec<String> {
        let Some(own) = Urn::parse(resource.urn) else { return Vec::new() };
        let declared = resource.aliases.iter().filter_map(|alias| alias.alias.as_ref());
        let mut urns = Vec::from_iter(declared.map(|alias| match alias {
            Alias::Urn(urn) => urn.clone(),
            Alias::Spec(spec) => self.expand(spec, own, resource.parent),
        }));
        // A child inherits its parent's alias. If its name starts with the parent's name, that prefix is renamed too.
        if let Some(old_parent) = self.old_by_new.get(resource.parent) {
            let names = std::iter::once(own).chain(urns.iter().filter_map(|it| Urn::parse(it)));
            let inherited = Vec::from_iter(names.map(|it| {
                let suffix = it.name.strip_prefix(urn::name_of(resource.parent));
                let name =
                    suffix.map_or(it.name.to_owned(), |it| format!("{}{it}", urn::name_of(old_parent)));
                urn::create(own.stack, own.project, old_parent, it.type_token(), &name)
            }));
            urns.extend(inherited);
        }
        urns
    }

    fn expand(&self, spec: &Spec, own: Urn<'_>, parent: &str) -> String {
        fn or<'a>(given: &'a str, present: &'a str) -> &'a str {
            if given.is_empty() { present } else { given }
        }
        let parent = match &spec.parent {
            Some(Parent::NoParent(true)) => "",
            Some(Parent::ParentUrn(urn)) if !urn.is_empty() => self.original(urn),
            _ => parent,
        };
        let (stack, project) = (or(&spec.stack, own.stack), or(&spec.project, own.project));
        urn::create(stack, project, parent, or(&spec.r#type, own.type_token()), or(&spec.name, own.name))
    }
}

/// The `aliases` option with which the resource `new` takes over the entry `old`. It names no stack, so it serves all.
pub fn alias_code(language: Language, old: &str, new: &str) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let [old_type, new_type] = [old, new].map(|it| Urn::parse(it).map_or("", |urn| urn.qualified_type));
    let (name, type_token) = (quoted(urn::name_of(old)), quoted(old_type));
    match (language, old_type == new_type) {
        (Language::Python, true) => format!("aliases=[pulumi.Alias(name={name})]"),
        (Language::Python, false) => format!("aliases=[pulumi.create_urn({name}, {type_token})]"),
        (Language::TypeScript, true) => format!("aliases: [{{ name: {name} }}]"),
        (Language::TypeScript, false) => format!("aliases: [pulumi.createUrn({name}, {type_token})]"),
        (Language::Other, true) => format!("an alias with the name {name}"),
        (Language::Other, false) => {
            format!("an alias with the name {name}, the type {type_token} and no parent")
        }
    }
}
