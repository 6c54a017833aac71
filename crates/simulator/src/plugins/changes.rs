//! A provider's diff, as the engine reads it.

use ferrule_core::path::PropertyPath;
use ferrule_core::wire::proto::DiffResponse;
use ferrule_core::wire::proto::diff_response::DiffChanges;
use ferrule_core::wire::proto::property_diff::Kind;
use ferrule_plan::diff::{self, ignore, input_path};

use super::error::{PluginError, Result};
use super::question::Question;

/// The changes in a provider's diff.
#[derive(Clone, Default)]
pub struct Changes {
    pub changed: bool,
    /// The paths that the provider reports as changed. `replaceOnChanges` can match only these.
    pub places: Vec<PropertyPath>,
    /// The paths that the provider can't update in place.
    pub forcing: Vec<PropertyPath>,
    pub deletes_first: bool,
}

fn place(text: &str) -> PropertyPath {
    PropertyPath::parse(text).unwrap_or_else(|_| input_path(text))
}

impl Changes {
    /// The changed paths that one of the patterns in `replaceOnChanges` matches.
    pub fn matching(&self, patterns: &[PropertyPath]) -> impl Iterator<Item = &PropertyPath> {
        self.places.iter().filter(|place| patterns.iter().any(|pattern| pattern.covers(place)))
    }

    pub fn read(response: &DiffResponse, question: Question<'_>) -> Result<Self> {
        let unreadable = |_| PluginError::Failed("Diff");
        let mut changes = Self {
            changed: false,
            places: response.diffs.iter().map(|key| place(key)).collect(),
            forcing: response.replaces.iter().map(|key| place(key)).collect(),
            deletes_first: response.delete_before_replace,
        };
        for (path, detail) in response.detailed_diff.iter().filter(|_| response.has_detailed_diff) {
            changes.places.push(place(path));
            let kind = Kind::try_from(detail.kind).map_err(unreadable)?;
            if matches!(kind, Kind::AddReplace | Kind::DeleteReplace | Kind::UpdateReplace) {
                changes.forcing.push(place(path));
            }
        }
        match DiffChanges::try_from(response.changes).map_err(unreadable)? {
            DiffChanges::DiffSome => changes.changed = true,
            DiffChanges::DiffNone => changes.places.clear(),
            // The provider leaves the comparison to the engine.
            DiffChanges::DiffUnknown => {
                let mut inputs = question.inputs.clone();
                ignore::restore(question.ignore_changes, question.old_inputs, &mut inputs);
                let found = diff::compare(question.old_inputs, &inputs, false);
                changes.changed = !found.is_empty();
                changes.places = found.iter().flat_map(|it| [place(it.key()), it.path.clone()]).collect();
            }
        }
        Ok(changes)
    }
}
