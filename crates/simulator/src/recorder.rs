//! The monitor behind `ferrule inspect`, which records each request and treats every resource as new.

use std::collections::HashMap;
use std::sync::Arc;

use ferrule_core::urn::split_provider_reference;
use ferrule_plan::state::Target;

use crate::monitor::{Answer, Goal, Mocks, Model, OfflineMonitor, Record};

/// A monitor that keeps every request, and answers with the inputs and a made-up id.
pub type Recorder = OfflineMonitor<Recording>;

/// The model of a [`Recorder`].
#[derive(Default)]
pub struct Recording(Vec<Record>);

impl Recorder {
    /// Makes a monitor for one run.
    pub fn new(target: Target, mocks: Arc<Mocks>) -> Self {
        Self::with_model(target, mocks, Recording::default())
    }

    /// The requests so far, in the order in which they took effect.
    pub fn records(&self) -> Vec<Record> {
        self.inspect(|recording| recording.0.clone())
    }

    /// The requests as `ferrule inspect` shows them: with secrets masked, and in an order that doesn't depend on timing.
    /// Resources come first, each after those that it refers to and otherwise by URN. Calls and outputs follow.
    pub fn listing(&self) -> Vec<Record> {
        let (mut depths, secrets) = (HashMap::new(), self.secrets());
        let mut records = self.records();
        for record in &records {
            if let Record::Resource(goal) = record {
                let depth = referred_to(goal).filter_map(|urn| depths.get(urn)).max().map_or(0, |it| it + 1);
                depths.insert(goal.urn.clone(), depth);
            }
        }
        records.sort_by_cached_key(|record| match record {
            Record::Resource(goal) => (0, depths[&goal.urn], goal.urn.clone()),
            Record::Invoke { .. } | Record::Call { .. } => (1, 0, record.to_text()),
            Record::Outputs { urn, .. } => (2, 0, urn.clone()),
        });
        if !secrets.is_empty() {
            records.iter_mut().for_each(|record| record.mask(&secrets));
        }
        records
    }
}

/// The URNs that had to be registered before this resource.
fn referred_to(goal: &Goal) -> impl Iterator<Item = &str> {
    let options = &goal.options;
    let providers = options.providers.values().chain([&options.provider]);
    let others = [&goal.parent, &options.deleted_with].into_iter().chain(&options.depends_on);
    let others = others.chain(&options.replace_with).chain(goal.sources.values().flatten());
    others.map(String::as_str).chain(providers.filter_map(|it| Some(split_provider_reference(it)?.0)))
}

impl Model for Recording {
    fn accept(&mut self, goal: Goal) -> Answer {
        let id = goal.read.clone().unwrap_or_else(|| format!("{}-1", goal.name));
        let answer =
            if goal.custom { Answer { id, outputs: goal.inputs.clone() } } else { Answer::default() };
        self.0.push(Record::Resource(Box::new(goal)));
        answer
    }

    fn observe(&mut self, record: Record) {
        self.0.push(record);
    }
}
