//! Recognizes paths that are written in another tool's notation.

use super::extended::ExtendedPath;
use super::plain::{PropertyPath, Segment, bracketed};

/// The text to send for a path: as written, but without the leading dot that the engine rejects.
pub fn repair(text: &str) -> &str {
    text.strip_prefix('.')
        .filter(|rest| !rest.is_empty() && ExtendedPath::parse(rest).is_ok())
        .unwrap_or(text)
}

/// The parts of a text between the commas that are outside brackets.
pub(crate) fn split_at_commas(text: &str) -> Vec<&str> {
    let mut inside = false;
    let parts = text.split(|character| {
        inside = character == '[' || (inside && character != ']');
        character == ',' && !inside
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// The engine's spelling of a path whose keys are quoted as in jq or Helm, `a."b.c"` or `a.b\.c`. The engine would
/// split such a key at its dots, and keep the quotes and backslashes. None if the path has no such key.
pub(crate) fn requote(text: &str) -> Option<String> {
    let (mut segments, mut rest, mut found) = (Vec::new(), text, false);
    while !rest.is_empty() {
        let quote = rest.chars().next().filter(|first| "\"'`".contains(*first));
        let quoted = quote.and_then(|quote| rest[1..].split_once(quote));
        let (segment, after) = if let Some(inside) = rest.strip_prefix('[') {
            bracketed(inside).ok()?
        } else if let Some((key, after)) =
            quoted.filter(|(_, it)| it.is_empty() || it.starts_with(['.', '[']))
        {
            found = true;
            (Segment::key(key), after)
        } else {
            let ends_key = |(at, mark): &(usize, &str)| *mark == "[" || !rest[..*at].ends_with('\\');
            let end = rest.match_indices(['.', '[']).find(ends_key).map_or(rest.len(), |(at, _)| at);
            let (key, after) = rest.split_at(end);
            found |= key.contains('.');
            // Helm's users often double the backslash, for the shell.
            (Segment::key(key.replace("\\\\.", ".").replace("\\.", ".")), after)
        };
        segments.push(segment);
        rest = after.trim_start_matches('.');
    }
    found.then(|| PropertyPath(segments).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_dot_is_not_repaired_into_the_path_that_matches_everything() {
        assert_eq!(repair(".spec.replicas"), "spec.replicas");
        assert_eq!(repair(".containers[name=app]"), "containers[name=app]");
        assert_eq!(repair("."), ".");
    }
}
