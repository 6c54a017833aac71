//! Suggestions for misspelled names.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Text longer than this is not compared, since it is a value and not a name.
const LONGEST: usize = 256;

/// How different from a known name a word may be and still get a suggestion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tolerance {
    /// For a word that may be correct: only one wrong letter in a word of four or more counts.
    OneTypo,
    /// For a word that is known to be wrong: up to a third of its letters may differ.
    Loose,
}

/// A name without its letter case and word separators.
pub fn normalized(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

/// The candidate closest to `word`, if one is within the tolerance.
pub fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    tolerance: Tolerance,
) -> Option<&'a str> {
    let word = normalized(word);
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let distances = candidates.into_iter().filter_map(|candidate| {
        let other = normalized(candidate);
        let limit = match tolerance {
            Tolerance::OneTypo => usize::from(word.len().max(other.len()) >= 4),
            Tolerance::Loose => (word.len() / 3).clamp(1, 3),
        };
        let comparable = word.len().abs_diff(other.len()) <= limit && word.len() <= LONGEST;
        let distance = comparable.then(|| strsim::osa_distance(&word, &other)).filter(|d| *d <= limit)?;
        // `zone1` and `zone2` are two names, and neither is a typo.
        let sibling = tolerance == Tolerance::OneTypo && distance > 0 && letters(&word) == letters(&other);
        (!sibling).then_some((distance, candidate))
    });
    distances.min().map(|(_, candidate)| candidate)
}

/// An index for finding the names that are one typo away, without scanning them all.
pub(crate) enum TypoIndex<'a> {
    Few(Vec<&'a str>),
    /// Two words within one slip of each other share a shortening.
    Many(HashMap<u64, Vec<&'a str>>),
}

impl<'a> TypoIndex<'a> {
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
            Self::Few(names) => nearest(word, names.iter().copied(), Tolerance::OneTypo),
            Self::Many(index) => {
                let candidates = shortenings(word).filter_map(|hash| index.get(&hash)).flatten();
                nearest(word, candidates.copied(), Tolerance::OneTypo)
            }
        }
    }
}

/// The hashes of a normalized word, and of each way to leave one letter out of it.
fn shortenings(word: &str) -> impl Iterator<Item = u64> {
    let letters = Vec::from_iter(normalized(word).chars());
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
            prop_assert_eq!(TypoIndex::new(names.clone()).nearest(&word), nearest(&word, names, Tolerance::OneTypo));
        }
    }

    #[test]
    fn a_narrow_search_takes_slips_but_not_neighbours() {
        let known = ["replicas", "desiredSize", "zone1", "env"];
        let found =
            ["replcias", "desired_size", "zone2", "end"].map(|word| nearest(word, known, Tolerance::OneTypo));
        assert_eq!(found, [Some("replicas"), Some("desiredSize"), None, None]);
    }
}
