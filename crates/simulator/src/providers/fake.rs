//! What the planner makes up where a provider would create or update a resource.

use ferrule_core::value::Properties;
use ferrule_plan::state::{Resource, defaults};
use ferrule_plan::text_map::TextMap;

/// Echoes inputs as outputs, and makes up ids of the form `<name>-<n>` that no resource of either state has.
#[derive(Default)]
pub struct FakeProvider {
    taken: TextMap<()>,
    counts: TextMap<usize>,
}

impl FakeProvider {
    /// Notes the id of an old resource.
    pub fn avoid(&mut self, id: &str) {
        self.taken.insert(id, ());
    }

    pub fn create(&mut self, new: &mut Resource) {
        if new.custom {
            new.id = self.next_id(new.name());
            defaults::generate_name(new);
            new.outputs = new.inputs.clone();
        }
    }

    /// Returns whether the resource has outputs that are no inputs.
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
        let count = self.counts.entry(name);
        loop {
            *count += 1;
            let id = format!("{name}-{count}");
            if self.taken.insert(&id, ()).is_none() {
                return id;
            }
        }
    }
}
