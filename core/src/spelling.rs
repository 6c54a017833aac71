//! Finding the name that someone meant.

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
        let comparable = word.len().abs_diff(other.len()) <= limit && word.len() <= 256;
        let distance = comparable.then(|| strsim::osa_distance(&word, &other)).filter(|d| *d <= limit)?;
        // `zone1` beside `zone2` is a sibling, not a slip.
        let sibling = reach == Reach::Narrow && distance > 0 && letters(&word) == letters(&other);
        (!sibling).then_some((distance, candidate))
    });
    distances.min().map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_search_takes_slips_but_not_neighbours() {
        let known = ["replicas", "desiredSize", "zone1", "env"];
        let found =
            ["replcias", "desired_size", "zone2", "end"].map(|word| nearest(word, known, Reach::Narrow));
        assert_eq!(found, [Some("replicas"), Some("desiredSize"), None, None]);
    }
}
