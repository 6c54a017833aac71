//! Deleting first: which dependents have to go before a resource can.

use std::collections::{BTreeMap, HashSet};

use ferrule_core::path::{PropertyPath, Segment};
use ferrule_plan::diff::{DiffDetail, is_watched, overlaps};
use ferrule_plan::state::{Existence, Link, Resource};
use ferrule_plan::text_map::TextMap;
use ferrule_plan::{Failure, Op};

use super::deployment::Deployment;
use super::verdict::watched;
use crate::messages::{failures, reasons};

/// A dependent that has to go, and why.
struct Casualty {
    position: usize,
    reason: String,
    /// It follows the root by an option, and such resources go in any order.
    by_option: bool,
}

impl Deployment {
    /// Deletes the dependents of the old resource at `root`, which is now called `urn`.
    pub(crate) fn delete_dependents(&mut self, root: usize, urn: &str) -> Result<(), Failure> {
        let old = self.old.clone();
        let mut casualties = self.casualties(root)?;
        for (position, link) in self.dependents_of(urn) {
            if matches!(link, Link::Option(_))
                && old.resources[*position].existence != Existence::PendingDelete
            {
                let reason = reasons::dragged(link, &old.resources[root].urn);
                casualties.push(Casualty { position: *position, reason, by_option: true });
            }
        }
        let mut listed = HashSet::new();
        casualties.reverse();
        casualties.retain(|it| self.slots[it.position].is_present() && listed.insert(it.position));

        let is_protected = |it: &&Casualty| {
            old.resources[it.position].protect && self.slots[it.position].existence == Existence::Live
        };
        if let Some(casualty) = casualties.iter().find(is_protected) {
            let (protected, root) = (&old.resources[casualty.position], &old.resources[root]);
            return Err(failures::protected_dependent(&protected.urn, &root.urn, &casualty.reason));
        }

        for position in casualties.iter().map(|it| it.position).chain([root]) {
            self.note_deleted(position);
        }
        for (order, Casualty { position, reason, by_option }) in casualties.into_iter().enumerate() {
            self.casualties.push(position);
            let slot = &mut self.slots[position];
            let mut reasons = vec![reason];
            if let Some(keeping) = slot.keeping_step.and_then(|at| self.steps.get_mut(at)) {
                keeping.may_replace = true;
                keeping.add(reasons::LOST);
                reasons.push(reasons::LOST.to_owned());
            }
            slot.cascade_step = Some(self.steps.len());
            self.batch -= usize::from(by_option && order > 0);
            self.delete(position, Op::DeleteReplaced, reasons)?;
        }
        Ok(())
    }

    fn dependents_of(&self, urn: &str) -> &[(usize, Link)] {
        self.dependents.get_or_init(|| index(self.old.iter())).get(urn).map_or(&[], Vec::as_slice)
    }

    /// The dependents that the loss of `root` would replace, directly or not, in the order of the state.
    fn casualties(&self, root: usize) -> Result<Vec<Casualty>, Failure> {
        let old = self.old.clone();
        let mut found = Vec::new();
        let mut suspects: BTreeMap<usize, Vec<(usize, Link)>> = BTreeMap::new();
        let mut condemned = Some(root);
        loop {
            if let Some(source) = condemned.take() {
                for (position, link) in self.dependents_of(&old.resources[source].urn) {
                    if *position > source {
                        suspects.entry(*position).or_default().push((source, link.clone()));
                    }
                }
            }
            let Some((position, links)) = suspects.pop_first() else { return Ok(found) };
            let resource = &old.resources[position];
            // One that the program has already registered can't depend on the root any more.
            let is_settled = self.outcomes.contains_key(&resource.urn) || self.is_deleted(&resource.urn);
            if is_settled || !resource.custom || resource.external {
                continue;
            }
            let blamed = self.consult_cascade(resource, &links)?;
            for (source, link) in links {
                let is_forced = match &link {
                    Link::Provider => true,
                    Link::Option(option) => *option == "deletedWith",
                    Link::Input(key) => match &blamed {
                        Some(keys) => keys.contains(&**key),
                        None => self.is_forced_by(resource, key)?,
                    },
                };
                if is_forced {
                    let reason = reasons::dragged(&link, &old.resources[source].urn);
                    found.push(Casualty { position, reason, by_option: false });
                    condemned = Some(position);
                    break;
                }
            }
        }
    }

    /// Whether a resource would be replaced if all of its input `key` became unknown, which is what the engine asks.
    pub(crate) fn is_forced_by(&self, resource: &Resource, key: &str) -> Result<bool, Failure> {
        let input = PropertyPath(vec![Segment::Key(key.to_owned())]);
        let rule = self.setup.rules.get(resource.type_token());
        let rule = rule.as_deref();
        let detail = rule.map_or(DiffDetail::Detailed, |rule| rule.diff);
        // Only the engine's own comparison is sure to honour `ignoreChanges` here.
        let mut ignored = resource.ignore_changes.iter().filter_map(|text| PropertyPath::parse(text).ok());
        if detail == DiffDetail::Unknown && ignored.any(|path| path.0.len() == 1 && path.covers(&input)) {
            return Ok(false);
        }
        let is_watched = is_watched(&watched(resource)?, key, &input, detail);
        Ok(is_watched || rule.is_some_and(|rule| rule.force_new.iter().any(|path| overlaps(path, &input))))
    }
}

/// For each URN, the positions of the resources that are tied to it. With it a cascade costs what it touches.
pub type Dependents = TextMap<Vec<(usize, Link)>>;
pub fn index<'a>(resources: impl Iterator<Item = &'a Resource>) -> Dependents {
    let mut dependents = Dependents::default();
    for (position, resource) in resources.enumerate() {
        for (urn, link) in resource.links() {
            dependents.entry(urn).push((position, link));
        }
    }
    dependents
}
