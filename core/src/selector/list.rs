//! A list of selectors, indexed so that a resource is compared with only a few of them.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use super::Selector;
use crate::urn::{name_of, type_of};

/// The selectors of the resources to keep.
#[derive(Debug, Default)]
pub struct Selectors {
    texts: Vec<String>,
    by_name: HashMap<String, Vec<usize>>,
    /// For each type that has been seen, the selectors that may match it whatever the name.
    by_type: Mutex<HashMap<String, Vec<usize>>>,
}

impl From<Vec<String>> for Selectors {
    fn from(texts: Vec<String>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (at, text) in texts.iter().enumerate() {
            Selector(text).names().for_each(|name| by_name.entry(name.to_owned()).or_default().push(at));
        }
        Self { texts, by_name, by_type: Mutex::default() }
    }
}

impl Selectors {
    /// All of them, as they were written.
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// Those that [keep](Selector::keeps) this resource, in their order.
    pub fn keeping(&self, urn: &str) -> Vec<&String> {
        let type_token = type_of(urn);
        let mut by_type = self.by_type.lock().unwrap_or_else(PoisonError::into_inner);
        let broad = by_type.entry(type_token.to_owned()).or_insert_with(|| {
            let may_match = |it: Selector<'_>| it.name_pattern().is_some() || it.matches_type(type_token);
            (0..self.texts.len()).filter(|at| may_match(Selector(&self.texts[*at]))).collect()
        });
        let candidates =
            BTreeSet::from_iter(self.by_name.get(name_of(urn)).into_iter().flatten().chain(&*broad));
        candidates.into_iter().map(|at| &self.texts[*at]).filter(|it| Selector(it).keeps(urn)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_finds_what_each_selector_would() {
        let urns = [
            "aws:rds/instance:Instance::db",
            "my:App$aws:s3/bucket:Bucket::a::b",
            "Plain::db-1",
            "x:y:Z:: db",
        ]
        .map(|it| format!("urn:pulumi:dev::shop::{it}"));
        let texts = "db, db ,db-*,*,@stateful,@stateful::db,aws:rds:Instance::db,aws:s3*,a::b,b,plain,aws:s3:Bucket::a::b";
        let texts = Vec::from_iter(texts.split(',').map(str::to_owned).chain(urns.clone()));
        let selectors = Selectors::from(texts.clone());
        for urn in &urns {
            let expected = Vec::from_iter(texts.iter().filter(|it| Selector(it).keeps(urn)));
            assert_eq!(selectors.keeping(urn), expected, "{urn}");
        }
    }
}
