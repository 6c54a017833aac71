//! Reading an exported state from a file, within limits that keep a plan under about 2 GB of memory.

use std::path::Path;

use ferrule_plan::json::{self, FileError};
use ferrule_plan::state::State;

use super::deployment::parse_state;

const MAX_BYTES: usize = 128 << 20;
const MAX_RESOURCES: usize = 100_000;
/// One resource at a time is unpacked, and a value can then take a hundred times the memory of its JSON.
const MAX_VALUES_IN_A_RESOURCE: usize = 250_000;
/// Each secret is indexed for masking, in all its spellings.
const MAX_SECRET_BYTES: usize = 16 << 20;
/// How deep a resource is nested: in the export, its `deployment` and the list of `resources`.
const RESOURCE_DEPTH: usize = 4;

/// The limit that a state exceeds.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("an offline plan takes a state with at most {0} {1}; use `ferrule preview`")]
struct TooLarge(usize, &'static str);

/// Reads a file that `pulumi stack export` wrote.
pub fn read_state(path: &Path) -> Result<State, FileError> {
    let refuse = |limit: TooLarge| FileError::new(path, limit);
    if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES as u64) {
        return Err(refuse(TooLarge(MAX_BYTES >> 20, "MiB")));
    }
    let text = json::read_text(path)?;
    check_counts(&text).map_err(refuse)?;
    let state = parse_state(&text).map_err(|error| FileError::new(path, error))?;
    if state.secrets.bytes() > MAX_SECRET_BYTES {
        return Err(refuse(TooLarge(MAX_SECRET_BYTES >> 20, "MiB of secrets")));
    }
    Ok(state)
}

/// Counts without parsing, so that a refusal is quick.
fn check_counts(text: &str) -> Result<(), TooLarge> {
    let (mut depth, mut resources, mut values) = (0usize, 0, 0);
    for byte in json::outside_strings(text) {
        match byte {
            b'[' | b'{' if depth == RESOURCE_DEPTH - 1 => {
                (depth, resources, values) = (depth + 1, resources + 1, 0)
            }
            b'[' | b'{' => (depth, values) = (depth + 1, values + 1),
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' => values += 1,
            _ => continue,
        }
        if resources > MAX_RESOURCES {
            return Err(TooLarge(MAX_RESOURCES, "resources"));
        }
        if values > MAX_VALUES_IN_A_RESOURCE {
            return Err(TooLarge(MAX_VALUES_IN_A_RESOURCE, "values in one resource"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn export(resources: &str) -> String {
        format!(r#"{{"version": 3, "deployment": {{"resources": [{resources}]}}}}"#)
    }

    #[test]
    fn each_limit_is_named() {
        let many = |count| export(&vec!["{}"; count].join(","));
        assert_eq!(check_counts(&many(MAX_RESOURCES)), Ok(()));
        assert_eq!(check_counts(&many(MAX_RESOURCES + 1)).unwrap_err(), TooLarge(100_000, "resources"));

        let items = "0,".repeat(MAX_VALUES_IN_A_RESOURCE);
        assert!(
            check_counts(&export(&format!(r#"{{"inputs": [{items}0]}}"#)))
                .unwrap_err()
                .to_string()
                .contains("250000 values")
        );
        assert_eq!(check_counts(&export(&format!(r#"{{"inputs": "\"{items}"}}"#))), Ok(()));

        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(MAX_BYTES as u64 + 1).unwrap();
        assert!(read_state(file.path()).err().unwrap().to_string().contains("at most 128 MiB"));
    }
}
