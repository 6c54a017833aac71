//! Finding the name that someone meant.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// A longer word is data, and no name.
const LONGEST: usize = 256;

/// How far from a known name a word may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The word may well be right, so only a slip of one letter in a longer word counts.
    Narrow,
    /// The word is known to be wrong, so any fair resemblance helps.
    Wide,
}

/// A name without its letter case and word separators.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

/// The candidate closest to `word`, if one is within reach.
pub fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    reach: Reach,
) -> Option<&'a str> {
    let word = folded(word);
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let distances = candidates.into_iter().filter_map(|candidate| {
        let other = folded(candidate);
        let limit = match reach {
            Reach::Narrow => usize::from(word.len().max(other.len()) >= 4),
            Reach::Wide => (word.len() / 3).clamp(1, 3),
        };
        let comparable = word.len().abs_diff(other.len()) <= limit && word.len() <= LONGEST;
        let distance = comparable.then(|| strsim::osa_distance(&word, &other)).filter(|d| *d <= limit)?;
        // `zone1` beside `zone2` is a sibling, not a slip.
        let sibling = reach == Reach::Narrow && distance > 0 && letters(&word) == letters(&other);
        (!sibling).then_some((distance, candidate))
    });
    distances.min().map(|(_, candidate)| candidate)
}

/// Names among which a [narrow](Reach::Narrow) search takes no longer for there being many.
pub(crate) enum Neighbours<'a> {
    Few(Vec<&'a str>),
    /// Two words within one slip of each other share a shortening.
    Many(HashMap<u64, Vec<&'a str>>),
}

impl<'a> Neighbours<'a> {
    pub fn new(names: Vec<&'a str>) -> Self {
        if names.len() <= 32 {
            return Self::Few(names);
        }
        let mut by_shortening = HashMap::<_, Vec<_>>::new();
        for name in names {
            shortenings(name).for_each(|hash| by_shortening.entry(hash).or_default().push(name));
        }
        Self::Many(by_shortening)
    }

    pub fn nearest(&self, word: &str) -> Option<&'a str> {
        match self {
            Self::Few(names) => nearest(word, names.iter().copied(), Reach::Narrow),
            Self::Many(index) => {
                let candidates = shortenings(word).filter_map(|hash| index.get(&hash)).flatten();
                nearest(word, candidates.copied(), Reach::Narrow)
            }
        }
    }
}

/// The hashes of a folded word, and of each way to leave one letter out of it.
fn shortenings(word: &str) -> impl Iterator<Item = u64> {
    let letters = Vec::from_iter(folded(word).chars());
    let count = if letters.len() > LONGEST + 1 { 0 } else { letters.len() + 1 };
    (0..count).map(move |left_out| {
        let mut hasher = DefaultHasher::new();
        char::hash_slice(&letters[..left_out], &mut hasher);
        char::hash_slice(letters.get(left_out + 1..).unwrap_or_default(), &mut hasher);
        hasher.finish()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_index_finds_what_a_full_search_does(names in prop::collection::vec("[abB_1é]{2,6}", 33..50), word in "[abB_1é]{2,6}") {
            let names = Vec::from_iter(names.iter().map(String::as_str));
            prop_assert_eq!(Neighbours::new(names.clone()).nearest(&word), nearest(&word, names, Reach::Narrow));
        }
    }

    #[test]
    fn a_narrow_search_takes_slips_but_not_neighbours() {
        let known = ["replicas", "desiredSize", "zone1", "env"];
        let found =
            ["replcias", "desired_size", "zone2", "end"].map(|word| nearest(word, known, Reach::Narrow));
        assert_eq!(found, [Some("replicas"), Some("desiredSize"), None, None]);
    }
}
