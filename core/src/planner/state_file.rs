//! Reading an exported state from a file, within limits that keep a plan under about 2 GB of memory.

use std::path::Path;

use super::State;
use crate::Code;
use crate::embedded::json;

const MAX_BYTES: u64 = 128 << 20;
const MAX_RESOURCES: usize = 100_000;
/// One resource at a time is unpacked, and a value can then take a hundred times the room of its JSON.
const MAX_VALUES_IN_A_RESOURCE: usize = 250_000;
/// Each secret is indexed for masking, in all its spellings.
const MAX_SECRET_BYTES: usize = 16 << 20;
/// The export, its `deployment` and the list of `resources` are around each resource.
const RESOURCE_DEPTH: usize = 4;

impl State {
    /// Reads the output of `pulumi stack export`. The error names the file.
    pub fn read(path: &Path) -> Result<Self, String> {
        let refuse = |excess: String| {
            let name = path.display();
            Code::InvalidFile
                .label(format!("{name}: an offline plan takes a state with {excess}; use `ferrule preview`"))
        };
        if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
            return Err(refuse(format!("at most {} MiB", MAX_BYTES >> 20)));
        }
        let text = json::read_text(path)?;
        check_counts(&text).map_err(refuse)?;
        let state: Self = json::parse_file(path, &text)?;
        if state.secrets.bytes() > MAX_SECRET_BYTES {
            return Err(refuse(format!("at most {} MiB of secrets", MAX_SECRET_BYTES >> 20)));
        }
        Ok(state)
    }
}

/// Counts without parsing, so that a refusal is quick.
fn check_counts(text: &str) -> Result<(), String> {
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
            return Err(format!("at most {MAX_RESOURCES} resources"));
        }
        if values > MAX_VALUES_IN_A_RESOURCE {
            return Err(format!("at most {MAX_VALUES_IN_A_RESOURCE} values in one resource"));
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
        assert_eq!(check_counts(&many(MAX_RESOURCES + 1)).unwrap_err(), "at most 100000 resources");

        let items = "0,".repeat(MAX_VALUES_IN_A_RESOURCE);
        assert!(
            check_counts(&export(&format!(r#"{{"inputs": [{items}0]}}"#)))
                .unwrap_err()
                .contains("250000 values")
        );
        assert_eq!(check_counts(&export(&format!(r#"{{"inputs": "\"{items}"}}"#))), Ok(()));

        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(MAX_BYTES + 1).unwrap();
        assert!(State::read(file.path()).err().unwrap().contains("at most 128 MiB"));
    }
}
