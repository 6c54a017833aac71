//! Random refactors with edits alongside, each judged by the truth that the generator knows.

use ferrule_core::moves::Moves;
use serde_json::{Value as Json, json};

use crate::program::{Item, refactor};

const GROUPS: [&str; 2] = ["app:index:WebGroup", "app:index:DataGroup"];
const SERVER: &str = "lab:index:Server";
const BUCKET: &str = "lab:index:Bucket";
/// Nothing tells two of these apart.
const PASSWORD: &str = "lab:index:Password";

struct Generator {
    random: u64,
    next_id: usize,
    items: Vec<Item>,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.random >> 33) as usize % limit
    }

    fn fresh(&mut self, word: &str) -> String {
        self.next_id += 1;
        format!("{word}{}x", self.next_id)
    }

    /// The position of a random item that passes the test.
    fn pick(&mut self, test: impl Fn(&Item) -> bool) -> Option<usize> {
        let found = Vec::from_iter((0..self.items.len()).filter(|at| test(&self.items[*at])));
        found.get(self.below(found.len().max(1))).copied()
    }

    /// A random component, or none.
    fn place(&mut self) -> Option<usize> {
        self.pick(Item::is_component).map(|at| self.items[at].id).filter(|_| self.below(3) > 0)
    }

    /// Most names start with the parent's.
    fn name_under(&mut self, parent: Option<usize>, word: &str) -> String {
        let (name, is_prefixed) = (self.fresh(word), self.below(4) > 0);
        let parent = self.items.iter().find(|it| Some(it.id) == parent && is_prefixed);
        parent.map_or(name.clone(), |it| format!("{}-{name}", it.name))
    }

    fn add(&mut self, type_token: &'static str, parent: Option<usize>, inputs: Json) -> usize {
        let name = self.name_under(parent, "r");
        self.items.push(Item { id: self.next_id, type_token, name, parent, inputs });
        self.next_id
    }

    /// Inputs that many resources share, and under `key` one of its own.
    fn usual(&mut self, key: Option<&str>) -> Json {
        let mut inputs = json!({"size": self.below(2), "tags": {"team": "shop", "tier": self.below(2)}});
        key.into_iter().for_each(|key| inputs[key] = self.fresh("v").into());
        inputs
    }

    fn add_pattern(&mut self) {
        let parent = self.place();
        match self.below(7) {
            0 => {
                let (kind, inputs) = (GROUPS[self.below(2)], self.usual(Some("label")));
                let group = self.add(kind, parent, json!({}));
                self.add(SERVER, Some(group), inputs);
            }
            1 | 2 => {
                let key = ["key", "label"][self.below(2)];
                let inputs = self.usual(Some(key));
                self.add(SERVER, parent, inputs);
            }
            // A bucket that only its policy tells apart.
            3 => {
                let (inputs, text) = (self.usual(None), self.fresh("v"));
                let bucket = self.add(BUCKET, parent, inputs);
                self.add("lab:index:Policy", parent, json!({"bucket": format!("@{bucket}"), "text": text}));
            }
            // An attachment that only its role tells apart.
            4 => {
                let inputs = self.usual(Some("label"));
                let role = self.add("lab:index:Role", parent, inputs);
                self.add("lab:index:Grant", parent, json!({"role": format!("@{role}"), "policy": "read"}));
            }
            5 => {
                let list = self.name_under(parent, "list");
                for index in 0..2 + self.below(3) {
                    let inputs = self.usual(Some("key"));
                    self.add(SERVER, parent, inputs);
                    self.items.last_mut().unwrap().name = format!("{list}#{index}");
                }
            }
            _ => (0..2).for_each(|_| _ = self.add(PASSWORD, parent, json!({"length": 16}))),
        }
    }

    /// Renames an item, and with it the descendants whose names start with its name.
    fn rename(&mut self, at: usize, name: String) {
        let (id, old) = (self.items[at].id, std::mem::replace(&mut self.items[at].name, name.clone()));
        for child in 0..self.items.len() {
            let item = &self.items[child];
            if let Some(rest) = item.name.strip_prefix(&old).filter(|_| item.parent == Some(id)) {
                self.rename(child, format!("{name}{rest}"));
            }
        }
    }

    fn restructure(&mut self) -> Option<()> {
        match self.below(7) {
            kind @ 0..=2 => {
                let at = self.pick(|it| it.is_component() == (kind == 0))?;
                let name = self.name_under(self.items[at].parent, "renamed");
                self.rename(at, name);
            }
            3 => {
                let (at, parent) = (self.pick(|it| !it.is_component())?, self.place());
                self.items[at].parent = parent;
                if self.below(2) == 0 {
                    self.items[at].name = self.name_under(parent, "moved");
                }
            }
            // Introduces a component around some siblings.
            4 => {
                let parent = self.place();
                let group = self.add("app:index:NewGroup", parent, json!({}));
                for at in 0..self.items.len() - 1 {
                    if self.items[at].parent == parent && self.below(2) == 0 {
                        self.items[at].parent = Some(group);
                        if self.below(2) == 0 {
                            let name = self.name_under(Some(group), "wrapped");
                            self.rename(at, name);
                        }
                    }
                }
            }
            // Dissolves a component.
            5 => {
                let at = self.pick(Item::is_component)?;
                let group = self.items.remove(at);
                self.items
                    .iter_mut()
                    .filter(|it| it.parent == Some(group.id))
                    .for_each(|it| it.parent = group.parent);
            }
            // Indexes become keys.
            _ => {
                for item in &mut self.items {
                    if let Some((list, _)) = item.name.split_once('#') {
                        item.name = format!("{list}-{}", item.inputs["key"].as_str()?);
                    }
                }
            }
        }
        Some(())
    }

    fn edit(&mut self) -> Option<()> {
        let has_tags = |item: &Item| item.inputs.get("tags").is_some();
        match self.below(6) {
            0 => self
                .items
                .iter_mut()
                .filter(|it| has_tags(it))
                .for_each(|it| it.inputs["tags"]["owner"] = "ops".into()),
            1 => {
                let at = self.pick(has_tags)?;
                self.items[at].inputs["tags"]["team"] = self.fresh("team").into();
            }
            2 => {
                let at = self.pick(has_tags)?;
                self.items[at].inputs["size"] = self.below(4).into();
            }
            3 => {
                let at = self.pick(|it| it.inputs.get("text").is_some())?;
                self.items[at].inputs["text"] = self.fresh("v").into();
            }
            // One server is removed, and an unrelated one with the usual tags is added.
            _ => {
                let at = self.pick(|it| it.type_token == SERVER)?;
                let removed = self.items.remove(at);
                assert!(!self.items.iter().any(|it| it.needs(removed.id)));
                let mut inputs = self.usual(Some("key"));
                inputs["label"] = self.fresh("v").into();
                self.add(SERVER, removed.parent, inputs);
            }
        }
        Some(())
    }
}

/// `REFACTORS` sets how many are run. `make prove-refactor` runs 500.
#[test]
fn no_move_is_wrong_and_nearly_all_are_found() {
    let count = std::env::var("REFACTORS").map_or(60, |it| it.parse().unwrap());
    let (mut moved, mut found, mut written, mut wrong) = (0, 0, 0, Vec::new());
    for seed in 0..count {
        let mut generator = Generator { random: seed, next_id: 0, items: Vec::new() };
        (0..6 + generator.below(10)).for_each(|_| generator.add_pattern());
        let before = generator.items.clone();
        (0..2 + generator.below(5)).for_each(|_| _ = generator.restructure());
        (0..1 + generator.below(3)).for_each(|_| _ = generator.edit());
        let result = refactor(&before, &generator.items, &Moves::default());

        let renames = result.renames();
        wrong.extend(renames.iter().filter(|(old, new)| old != new).map(|pair| (seed, *pair)));
        for item in before.iter().filter(|it| !it.is_component() && it.type_token != PASSWORD) {
            if result.after.urns.get(&item.id).is_some_and(|urn| *urn != result.before.urns[&item.id]) {
                moved += 1;
                found += usize::from(renames.contains(&(item.id, item.id)));
            }
        }
        written += result.proposal.added.len();
    }
    println!(
        "{count} refactors: {found} of {moved} moved resources found, {written} moves, {} wrong",
        wrong.len()
    );
    assert_eq!(wrong, [], "each is a seed, with the ids of the old and the new item");
    assert!(moved > count as usize && found * 100 >= moved * 95);
}
