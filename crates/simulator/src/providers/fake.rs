//! A fake provider, which makes up the ids and outputs of created and updated resources.

use ferrule_core::value::Properties;
use ferrule_plan::state::{Resource, State, defaults};
use indexmap::{IndexMap, IndexSet};

/// Returns inputs as outputs, and makes up ids of the form `<name>-<n>` that no resource of either state has.
#[derive(Default)]
pub struct FakeProvider {
    taken: IndexSet<String>,
    counts: IndexMap<String, usize>,
}

impl FakeProvider {
    pub fn new(old: &State) -> Self {
        Self { taken: old.iter().map(|it| it.id.clone()).collect(), counts: IndexMap::new() }
    }

    pub fn create(&mut self, new: &mut Resource) {
        if new.custom {
            new.id = self.next_id(new.name());
            defaults::generate_name(new);
            new.outputs = new.inputs.clone();
        }
    }

    /// Updates the outputs. Returns whether some of them are not copies of inputs, and so may be stale.
    pub fn update(old: &Resource, new: &mut Resource) -> bool {
        new.outputs.retain(|key, _| new.inputs.contains_key(key) || !old.inputs.contains_key(key));
        let changed = new
            .inputs
            .iter()
            .filter(|(key, value)| old.inputs.get(*key) != Some(value) || !new.outputs.contains_key(key));
        let changed: Properties = changed.map(|(key, value)| (key.clone(), value.clone())).collect();
        new.outputs.extend(changed);
        new.outputs.iter().any(|(key, output)| new.inputs.get(key) != Some(output))
    }

    fn next_id(&mut self, name: &str) -> String {
        let count = self.counts.entry(name.to_owned()).or_default();
        loop {
            *count += 1;
            let id = format!("{name}-{count}");
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
}
