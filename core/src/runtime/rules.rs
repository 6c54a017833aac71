//! The stack's lifecycle rules, and what transformations and transforms add to resources.

use std::collections::{HashMap, HashSet};

use super::declaration::Edit;
use super::resources::Identity;
use crate::checks::Rule;
use crate::input::ResourceId;
use crate::options::CallbackId;

#[derive(Default)]
pub(super) struct Lifecycles {
    pub stack_rules: Vec<Rule>,
    /// The edits of the resources that are declared and not yet registered.
    pub edits: HashMap<ResourceId, Vec<Edit>>,
    /// The resource whose options hold each transform.
    pub transform_owners: HashMap<CallbackId, ResourceId>,
    /// The parent's URN, type and name of each resource that the program itself declared under a remote component.
    /// Those have their rules already, so the transform for remote children skips them.
    pub has_rules_already: HashSet<(String, String, String)>,
    pub offers_types: bool,
    /// For `doctor`: the uses of what only Ferrule accepts that haven't been sent yet.
    pub ferrule_only: Vec<String>,
}

impl Lifecycles {
    /// The rules of a resource's ancestors and then of the stack, the nearest first.
    pub fn rules_above<'a>(&'a self, identity: &'a Identity) -> impl Iterator<Item = &'a Rule> {
        let ancestors = std::iter::successors(identity.rule_ancestor.as_deref(), |ancestor| {
            ancestor.rule_ancestor.as_deref()
        });
        ancestors.flat_map(|ancestor| ancestor.descendants.iter().rev()).chain(self.stack_rules.iter().rev())
    }
}
