//! Ignored values that only the prior outputs have.
//!
//! A refresh leaves a key that the program never set, such as another tool's tag, out of the inputs. The provider still
//! knows it, and would remove it in the next update. Sending its value could take it over from its owner, so the provider
//! is told to ignore it instead.

use indexmap::IndexSet;

use super::matching::{Match, Reached, Slot, matches};
use super::options::{for_engine, node_at, touched};
use super::tree::Node;
use crate::path::ExtendedPath;
use crate::value::{Properties, Value};

/// The engine's paths for the keys that `ignored` names in the prior outputs, and that the inputs lack. The engine must be
/// able to follow each, so a map that the program has dropped is put back empty.
pub(crate) fn only_in_outputs(
    ignored: &[ExtendedPath],
    inputs: &mut Properties,
    prior: &Properties,
    outputs: &Properties,
) -> Vec<String> {
    let [program, prior, outputs] = [&*inputs, prior, outputs].map(|side| touched(side, ignored));
    let mut places = IndexSet::new();
    for found in ignored.iter().flat_map(|path| matches(path, &program, &outputs).unwrap_or_default()) {
        let Match { program: new, prior: live, .. } = &found;
        let is_plain =
            new.json_at.or(live.json_at).or(found.secret_at()).is_none_or(|at| at == live.place.len());
        let [parent @ .., Slot::Key(_)] = &live.place[..] else { continue };
        if found.reached != Reached::End || new.node.is_some() || new.place != live.place || !is_plain {
            continue;
        }
        let has_map = |root: &Node, place| node_at(root, place).is_some_and(|node| node.fields().is_some());
        match parent {
            [Slot::Key(key)] if program.get(key).is_none() => {
                if prior.get(key).is_some() {
                    inputs.insert((*key).to_owned(), Value::Map(Properties::new()));
                }
            }
            [above @ .., Slot::Key(_)] if has_map(&program, parent) && has_map(&prior, above) => {}
            _ if has_map(&program, parent) && has_map(&prior, parent) => {}
            _ => continue,
        }
        places.extend(for_engine(&live.place));
    }
    places.into_iter().collect()
}
