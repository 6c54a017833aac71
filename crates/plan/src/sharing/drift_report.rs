//! What `ferrule drift` prints.

use std::collections::HashMap;
use std::fmt::Write;

use ferrule_core::text::escape;
use serde::Serialize;

use super::drift::{DriftFinding, DriftKind, PathDrift, Values, examine};
use super::refresh::Refreshed;
use super::resources::ignoring;
use crate::json;
use crate::render::markdown::{add_sections, code, item};
use crate::steps::Plan;
use crate::values::describe;

/// How the program, the state and the cloud differ at each ignored path. It holds no secret.
#[derive(Serialize)]
pub struct DriftReport {
    paths: Vec<PathDrift>,
}

impl DriftKind {
    fn name(self) -> &'static str {
        match self {
            Self::Masked => "masked",
            Self::Drifted => "drifted",
            Self::Unmatched => "unmatched",
            Self::Gone => "gone",
            Self::Unchecked => "unchecked",
        }
    }
}

impl DriftFinding {
    fn lines(&self) -> impl Iterator<Item = String> {
        let other = if self.kind == DriftKind::Masked { "program" } else { "cloud" };
        let values = self.values.as_ref().map(|Values { old, new }| {
            format!("  state: {}, {other}: {}", describe(old.as_deref()), describe(new.as_deref()))
        });
        std::iter::once(format!("{}: {}", self.kind.name(), self.text)).chain(values)
    }
}

impl DriftReport {
    /// Compares a preview with a refresh of its [`ignoring_urns`](super::ignoring_urns).
    pub fn new(plan: &Plan, refreshed: &[Refreshed], shows_values: bool) -> Self {
        let refreshed = HashMap::<_, _>::from_iter(refreshed.iter().map(|it| (&*it.urn, it)));
        let resources = ignoring(plan);
        let found = resources
            .iter()
            .map(|it| examine(it, it.refreshable_urn().and_then(|urn| refreshed.get(urn)).copied()));
        let mut paths = Vec::from_iter(found.flatten());
        let names = |text: &mut String| *text = plan.secrets.mask_names(text);
        for entry in &mut paths {
            entry.urn = plan.secrets.mask_urn(&entry.urn);
            [&mut entry.name, &mut entry.path].into_iter().for_each(names);
            for finding in &mut entry.findings {
                [&mut finding.place, &mut finding.text].into_iter().for_each(names);
                finding.values.take_if(|_| !shows_values);
                let values = finding.values.iter_mut().flat_map(|it| [&mut it.old, &mut it.new]).flatten();
                values.for_each(|text| *text = plan.secrets.mask(text));
            }
        }
        Self { paths }
    }

    fn resources(&self) -> impl Iterator<Item = &[PathDrift]> {
        let has_findings = |paths: &&[PathDrift]| paths.iter().any(|it| !it.findings.is_empty());
        self.paths.chunk_by(|one, other| one.urn == other.urn).filter(has_findings)
    }

    fn summary(&self) -> String {
        let count = |test: &dyn Fn(&DriftFinding) -> bool| {
            self.paths.iter().filter(|it| it.findings.iter().any(test)).count()
        };
        let of_kind = |kind: DriftKind| (count(&|it| it.kind == kind), kind.name());
        let counts = [
            of_kind(DriftKind::Masked),
            of_kind(DriftKind::Drifted),
            (count(&|it| it.reverted_by_next_update), "to be reverted"),
            of_kind(DriftKind::Unmatched),
            of_kind(DriftKind::Gone),
            of_kind(DriftKind::Unchecked),
        ];
        let found = String::from_iter(
            counts.iter().filter(|it| it.0 > 0).map(|(count, what)| format!(", {count} {what}")),
        );
        let (all, found) = (self.paths.len(), if found.is_empty() { ", no differences" } else { &found });
        format!("Drift: {all} ignored path{}{found}.", if all == 1 { "" } else { "s" })
    }

    /// The text for a terminal. It leaves out the paths at which nothing differs.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        for paths in self.resources() {
            let _ = writeln!(text, "{} ({})", escape(&paths[0].name), escape(&paths[0].type_token));
            for entry in paths.iter().filter(|it| !it.findings.is_empty()) {
                let _ = writeln!(text, "  {}", escape(&entry.path));
                for line in entry.findings.iter().flat_map(DriftFinding::lines) {
                    let _ = writeln!(text, "    {}", escape(&line));
                }
            }
            text.push('\n');
        }
        text + &self.summary() + "\n"
    }

    /// Markdown for a pull request. It is cut to fit in a comment.
    pub fn to_markdown(&self) -> String {
        let entry = |it: &PathDrift| {
            let lines = Vec::from_iter(it.findings.iter().flat_map(DriftFinding::lines));
            let head = format!("{} of {} ({})", code(&it.path), code(&it.name), code(&it.type_token));
            item(head, lines.iter().map(|line| line.trim_start()))
        };
        let items = self.paths.iter().filter(|it| !it.findings.is_empty()).map(entry).collect();
        add_sections(format!("**{}**\n", self.summary()), vec![("Ignored paths", items)])
    }

    /// What `ferrule drift --json` prints.
    pub fn to_json(&self) -> String {
        json::escape(&serde_json::to_string_pretty(self).unwrap_or_default())
    }
}
