//! Finds a resource in the old state through its aliases.

use std::collections::HashMap;

use ferrule_core::urn::{self, Urn};
use ferrule_core::wire::proto::alias::spec::Parent;
use ferrule_core::wire::proto::alias::{Alias, Spec};
use ferrule_plan::state::{Target, name_of};

use crate::monitor::Goal;

/// The renames of one deployment.
#[derive(Default)]
pub struct Renames {
    new_by_old: HashMap<String, String>,
    old_by_new: HashMap<String, String>,
}

impl Renames {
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

    /// The URNs that a resource may have had, in the order in which the engine tries them.
    pub fn former_urns(&self, goal: &Goal, target: &Target) -> Vec<String> {
        let declared = goal.options.aliases.iter().filter_map(|alias| alias.alias.as_ref());
        let mut urns: Vec<String> = declared
            .map(|alias| match alias {
                Alias::Urn(urn) => urn.clone(),
                Alias::Spec(spec) => self.expand(spec, goal, target),
            })
            .collect();
        // A child inherits its parent's alias. If its name starts with the parent's name, that prefix is renamed too.
        if let Some(old_parent) = self.old_by_new.get(&goal.parent) {
            let own = std::iter::once(&goal.urn).chain(&urns).filter_map(|urn| Urn::parse(urn));
            let inherited: Vec<String> = own
                .map(|own| {
                    let suffix = own.name.strip_prefix(name_of(&goal.parent));
                    let name = suffix
                        .map_or(own.name.to_owned(), |suffix| format!("{}{suffix}", name_of(old_parent)));
                    urn::create(&target.stack, &target.project, old_parent, own.type_token(), &name)
                })
                .collect();
            urns.extend(inherited);
        }
        urns
    }

    fn expand(&self, spec: &Spec, goal: &Goal, target: &Target) -> String {
        fn or<'a>(given: &'a str, present: &'a str) -> &'a str {
            if given.is_empty() { present } else { given }
        }
        let parent = match &spec.parent {
            Some(Parent::NoParent(true)) => "",
            Some(Parent::ParentUrn(urn)) if !urn.is_empty() => self.old_by_new.get(urn).unwrap_or(urn),
            _ => &goal.parent,
        };
        let (stack, project) = (or(&spec.stack, &target.stack), or(&spec.project, &target.project));
        urn::create(stack, project, parent, or(&spec.r#type, &goal.type_token), or(&spec.name, &goal.name))
    }
}

/// The old name in each of a goal's aliases. It is empty for an alias that keeps the name.
pub fn old_names(goal: &Goal) -> Vec<String> {
    let name = |alias: &Alias| match alias {
        Alias::Urn(urn) => name_of(urn).to_owned(),
        Alias::Spec(spec) => spec.name.clone(),
    };
    goal.options.aliases.iter().filter_map(|alias| alias.alias.as_ref()).map(name).collect()
}
