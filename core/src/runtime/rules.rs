//! The stack's lifecycle rules, and what transformations and transforms add to resources.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::declaration::Edit;
use super::resources::Identity;
use crate::checks::{Rule, RuleUsage};
use crate::input::ResourceId;
use crate::options::CallbackId;

#[derive(Default)]
pub(super) struct Lifecycles {
    stack_rules: Vec<Rule>,
    /// The rules for each type under each parent that has rules, or else in the stack.
    matching: HashMap<(Option<usize>, String), Arc<[Rule]>>,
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
    pub fn add_stack_rules(&mut self, rules: Vec<Rule>) {
        self.stack_rules.extend(rules);
        self.matching.clear();
    }

    /// Those of the [rules above](Self::rules_above) a resource that are for its type.
    pub fn rules_for(&mut self, identity: &Identity, usage: &RuleUsage) -> Arc<[Rule]> {
        // An identity lasts as long as its run, so its address names it.
        let key =
            (identity.rule_ancestor.as_ref().map(|it| Arc::as_ptr(it).addr()), identity.type_token.clone());
        if let Some(rules) = self.matching.get(&key) {
            return rules.clone();
        }
        let rules = usage.matching(self.rules_above(identity), &identity.type_token).into();
        self.matching.entry(key).or_insert(rules).clone()
    }

    /// The rules of a resource's ancestors and then of the stack, the nearest first.
    pub fn rules_above<'a>(&'a self, identity: &'a Identity) -> impl Iterator<Item = &'a Rule> {
        let ancestors = std::iter::successors(identity.rule_ancestor.as_deref(), |ancestor| {
            ancestor.rule_ancestor.as_deref()
        });
        ancestors.flat_map(|ancestor| ancestor.descendants.iter().rev()).chain(self.stack_rules.iter().rev())
    }
}
