//! Matching the paths in `replaceOnChanges` and in the rules against changed paths.

use ferrule_core::path::{PropertyPath, Segment};
use serde::Deserialize;

/// How much detail a provider's diff gives the engine.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DiffDetail {
    /// Each changed path.
    #[default]
    Detailed,
    /// Only the top-level keys.
    Keys,
    /// Nothing, so that the engine compares the inputs itself.
    Unknown,
}

/// Whether `replaceOnChanges` matches a change, as the provider reports it.
pub fn is_watched(patterns: &[PropertyPath], key: &str, path: &PropertyPath, detail: DiffDetail) -> bool {
    // The engine parses a top-level key as a path, so a dot in the key separates segments.
    let reported = [PropertyPath::parse(key).ok(), (detail != DiffDetail::Keys).then(|| path.clone())];
    reported.iter().flatten().any(|path| patterns.iter().any(|pattern| pattern.covers(path)))
}

/// Whether a pattern matches the path, a path inside it, or a path that contains it.
pub fn overlaps(pattern: &PropertyPath, place: &PropertyPath) -> bool {
    pattern.0.iter().zip(&place.0).all(|(a, b)| *a == Segment::Wildcard || a == b)
}
