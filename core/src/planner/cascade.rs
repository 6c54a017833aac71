//! Deleting first: which dependents have to go before a resource can.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::deployment::Deployment;
use super::plan::{Failure, FailureKind, Op};
use super::rules::Detail;
use super::state::{Life, Resource, State};
use super::verdict::{is_watched, starts_at, watched};
use crate::path::{PropertyPath, Segment};

const LOST: &str = "lost: the engine goes by its old link and deletes it after keeping it, so nothing recreates it; \
                    remove the link in a deployment of its own";

/// How a resource in the old state is tied to another.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Link {
    Provider,
    Option(&'static str),
    Input(String),
}

/// For each URN, the positions of the old resources that are tied to it. With it a cascade costs what it touches.
pub(super) type Dependents = HashMap<String, Vec<(usize, Link)>>;

pub(super) fn index(state: &State) -> Dependents {
    let mut dependents = Dependents::new();
    for (position, resource) in state.resources().enumerate() {
        let mut tie = |urn: &str, link| dependents.entry(urn.to_owned()).or_default().push((position, link));
        resource.provider_urn().into_iter().for_each(|urn| tie(urn, Link::Provider));
        resource.leaders().for_each(|(urn, option)| tie(urn, Link::Option(option)));
        for (key, sources) in resource.sources.iter().filter(|(key, _)| resource.inputs.contains_key(*key)) {
            sources.iter().for_each(|urn| tie(urn, Link::Input(key.clone())));
        }
    }
    dependents
}

/// A dependent that has to go, and why.
struct Casualty {
    position: usize,
    reason: String,
    /// It follows the root by an option, and such resources go in any order.
    by_option: bool,
}

impl Deployment {
    /// Deletes the dependents of the old resource at `root`, which is now called `urn`.
    pub(super) fn delete_dependents(&mut self, root: usize, urn: &str) -> Result<(), Failure> {
        let old = self.old.clone();
        let mut casualties = self.casualties(root)?;
        for (position, link) in self.dependents.get(urn).into_iter().flatten() {
            if let Link::Option(option) = link
                && old.resources[*position].life != Life::Superseded
            {
                let reason = format!("deleted first: its {option} names `{}`", old.resources[root].name());
                casualties.push(Casualty { position: *position, reason, by_option: true });
            }
        }
        let mut listed = HashSet::new();
        casualties.reverse();
        casualties.retain(|it| self.slots[it.position].is_present() && listed.insert(it.position));

        let is_protected =
            |it: &&Casualty| old.resources[it.position].protect && self.slots[it.position].life == Life::Live;
        if let Some(casualty) = casualties.iter().find(is_protected) {
            let resource = &old.resources[casualty.position];
            let message = format!(
                "`{}` is protected, but replacing `{}` would take it along ({}); deploy it without `protect` first",
                resource.name(),
                old.resources[root].name(),
                casualty.reason
            );
            return Err(Failure {
                kind: FailureKind::ProtectedDependent,
                message,
                urn: Some(resource.urn.clone()),
            });
        }

        self.deleted.extend(casualties.iter().map(|it| old.resources[it.position].urn.clone()));
        self.deleted.insert(old.resources[root].urn.clone());
        for (order, Casualty { position, reason, by_option }) in casualties.into_iter().enumerate() {
            let slot = &mut self.slots[position];
            let mut reasons = vec![reason];
            if let Some(keeping) = slot.keeping_step.and_then(|at| self.steps.get_mut(at)) {
                keeping.may_replace = true;
                keeping.reasons.push(LOST.to_owned());
                reasons.push(LOST.to_owned());
            }
            let op = if slot.life == Life::Superseded { Op::Delete } else { Op::DeleteReplaced };
            slot.cascade_step = Some(self.steps.len());
            self.batch -= usize::from(by_option && order > 0);
            self.delete(position, op, reasons)?;
        }
        Ok(())
    }

    /// The dependents that the loss of `root` would replace, directly or not, in the order of the state.
    fn casualties(&mut self, root: usize) -> Result<Vec<Casualty>, Failure> {
        let old = self.old.clone();
        let mut found = Vec::new();
        let mut suspects: BTreeMap<usize, Vec<(usize, Link)>> = BTreeMap::new();
        let mut condemned = Some(root);
        loop {
            if let Some(source) = condemned.take() {
                for (position, link) in self.dependents.get(&old.resources[source].urn).into_iter().flatten()
                {
                    if *position > source {
                        suspects.entry(*position).or_default().push((source, link.clone()));
                    }
                }
            }
            let Some((position, links)) = suspects.pop_first() else { return Ok(found) };
            let resource = &old.resources[position];
            // One that the program has already registered can't depend on the root any more.
            let is_settled =
                self.outcomes.contains_key(&resource.urn) || self.deleted.contains(&resource.urn);
            if is_settled || !resource.custom || resource.external {
                continue;
            }
            for (source, link) in links {
                let source = old.resources[source].name();
                let cause = match link {
                    Link::Provider => format!("its provider is `{source}`"),
                    Link::Option("deletedWith") => format!("its deletedWith names `{source}`"),
                    Link::Option(_) => continue,
                    Link::Input(key) if self.is_forced_by(resource, &key)? => {
                        format!("its input `{key}` comes from `{source}`")
                    }
                    Link::Input(key) => {
                        if self.rules.get(resource.type_token()).is_none() {
                            self.slots[position].doubt = Some(format!(
                                "its input `{key}` comes from `{source}`, which is deleted first. There are no rules \
                                 for `{}`, so the provider may still replace it, deleting it earlier",
                                resource.type_token()
                            ));
                        }
                        continue;
                    }
                };
                found.push(Casualty {
                    position,
                    reason: format!("deleted first: {cause}"),
                    by_option: false,
                });
                condemned = Some(position);
                break;
            }
        }
    }

    /// Whether a resource would be replaced if all of its input `key` became unknown, which is what the engine asks.
    fn is_forced_by(&self, resource: &Resource, key: &str) -> Result<bool, Failure> {
        let input = PropertyPath(vec![Segment::Key(key.to_owned())]);
        let rule = self.rules.get(resource.type_token());
        let detail = rule.map_or(Detail::Detailed, |rule| rule.diff);
        // Only the engine's own comparison is sure to honour `ignoreChanges` here.
        let mut ignored = resource.ignore_changes.iter().filter_map(|text| PropertyPath::parse(text).ok());
        if detail == Detail::Unknown && ignored.any(|path| path.0.len() == 1 && path.covers(&input)) {
            return Ok(false);
        }
        let is_watched = is_watched(&watched(resource)?, key, &input, detail);
        Ok(is_watched || rule.is_some_and(|rule| rule.force_new.iter().any(|path| starts_at(path, key))))
    }
}
