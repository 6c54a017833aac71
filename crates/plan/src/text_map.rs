//! A map from text, for the tables that have an entry for each resource of a stack.

use std::hash::{BuildHasher, RandomState};
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;

/// Keys and values lie in the order of their arrival, the keys in one buffer. A program comes back to its resources
/// in much that order, so a large table is still read from the processor's caches. Nothing is ever removed.
pub struct TextMap<T> {
    keys: Keys,
    values: Vec<T>,
}

#[derive(Default)]
struct Keys {
    text: String,
    /// Where each key ends, and its hash.
    entries: Vec<(usize, u64)>,
    positions: HashTable<usize>,
    hasher: RandomState,
}

impl Keys {
    fn at(&self, position: usize) -> &str {
        let start = position.checked_sub(1).map_or(0, |previous| self.entries[previous].0);
        &self.text[start..self.entries[position].0]
    }

    /// The key's position, or else its hash.
    fn find(&self, key: &str) -> Result<usize, u64> {
        let hash = self.hasher.hash_one(key);
        self.positions.find(hash, |position| self.at(*position) == key).copied().ok_or(hash)
    }

    fn find_or_add(&mut self, key: &str) -> usize {
        self.find(key).unwrap_or_else(|hash| {
            let position = self.entries.len();
            self.text.push_str(key);
            self.entries.push((self.text.len(), hash));
            self.positions.insert_unique(hash, position, |other| self.entries[*other].1);
            position
        })
    }
}

impl<T> Default for TextMap<T> {
    fn default() -> Self {
        Self { keys: Keys::default(), values: Vec::new() }
    }
}

impl<T> TextMap<T> {
    /// The key's position in the order of insertion.
    pub fn position(&self, key: &str) -> Option<usize> {
        if self.values.is_empty() { None } else { self.keys.find(key).ok() }
    }

    /// Whether the key is present.
    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    /// The key's value.
    pub fn get(&self, key: &str) -> Option<&T> {
        Some(&self.values[self.position(key)?])
    }

    /// The key's value, to change.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut T> {
        self.position(key).map(|position| &mut self.values[position])
    }

    /// Returns the value that the key had.
    pub fn insert(&mut self, key: &str, value: T) -> Option<T> {
        match self.values.get_mut(self.keys.find_or_add(key)) {
            Some(old) => Some(std::mem::replace(old, value)),
            None => {
                self.values.push(value);
                None
            }
        }
    }

    /// The key at a position.
    pub fn key_at(&self, position: usize) -> &str {
        self.keys.at(position)
    }

    /// The keys, in the order of insertion.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        (0..self.values.len()).map(|position| self.keys.at(position))
    }

    /// The values, in the order of insertion.
    pub fn values(&self) -> &[T] {
        &self.values
    }
}

impl<T: Default> TextMap<T> {
    /// The key's position. A new key gets the default value.
    pub fn place(&mut self, key: &str) -> usize {
        let position = self.keys.find_or_add(key);
        self.values.resize_with(self.keys.entries.len(), T::default);
        position
    }

    /// The key's value. A new key gets the default value.
    pub fn entry(&mut self, key: &str) -> &mut T {
        let position = self.place(key);
        &mut self.values[position]
    }
}

impl<T> Index<usize> for TextMap<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        &self.values[position]
    }
}

impl<T> IndexMut<usize> for TextMap<T> {
    fn index_mut(&mut self, position: usize) -> &mut T {
        &mut self.values[position]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_behaves_as_a_hash_map(keys in prop::collection::vec("[abé]{0,4}", 0..100)) {
            let (mut ours, mut theirs) = (TextMap::default(), HashMap::new());
            for (value, key) in keys.iter().enumerate() {
                prop_assert_eq!(ours.get(key), theirs.get(key));
                prop_assert_eq!(ours.insert(key, value), theirs.insert(key, value));
                let position = ours.place(key);
                prop_assert_eq!((ours.key_at(position), ours[position]), (key.as_str(), value));
            }
        }
    }
}
