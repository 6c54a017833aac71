//! Runs the program offline, to list the paths that Ferrule sends differently from the official SDK, and what the
//! program uses that only Ferrule accepts.

use std::collections::BTreeSet;
use std::sync::Arc;

use ferrule_core::trace::{LIST_REWRITES, Rewrite};
use ferrule_core::urn::name_of;
use ferrule_simulator::{Goal, Mocks, Record};

use super::finding::Finding;
use super::report::{ChangedPath, DoctorReport};
use crate::Program;
use crate::error::Result;

const LIVE_VALUES: &str = "an update sends each ignored value as the state has it, which undoes a change made outside \
                           Pulumi. `ferrule up` refreshes those resources first. For the same with the Pulumi CLI, run \
                           `pulumi up --refresh`, or put `options: {refresh: always}` in Pulumi.yaml";

pub fn examine(mut program: Program, mocks: Arc<Mocks>, report: &mut DoctorReport) -> Result<()> {
    program.project.variables.push((LIST_REWRITES, "true".into()));
    let (recorder, error) = program.record(mocks)?;
    let run = recorder.report();
    report.warnings = [program.context().warnings.as_slice(), &run.warnings].concat();
    report.secrets.add_all(&recorder.secrets());
    let resolved = run.paths.iter().map(|(urn, paths)| match paths.ignored.first() {
        Some(path) => format!("`{}`: the path `{path}`", name_of(urn)),
        None => format!("`{}`: a path that needs the state", name_of(urn)),
    });
    let ferrule_only = BTreeSet::from_iter(run.ferrule_only.iter().cloned().chain(resolved));
    if !ferrule_only.is_empty() {
        let uses = String::from_iter(ferrule_only.iter().map(|it| format!("\n{it}")));
        report.risks.push(Finding::new(
            "no-way-back",
            format!("the program uses what only Ferrule accepts, so it would fail under FERRULE=off:{uses}"),
            "to be able to switch back, write these in the official SDK's forms, with the paths on each resource",
        ));
    }

    let mut paths = Vec::new();
    for record in recorder.records() {
        let sent = record.to_json()["options"].take();
        let Record::Resource(goal) = record else { continue };
        let Some(rewrites) = run.rewrites.get(&goal.urn) else {
            report.findings.push(Finding::outdated("which paths it sends differently"));
            return Ok(());
        };
        let resource = Arc::<Goal>::from(goal);
        let ignores = !resource.options.ignore_changes.is_empty()
            || run.paths.get(&resource.urn).is_some_and(|it| !it.ignored.is_empty());
        if resource.custom && ignores && report.advice.is_empty() {
            report.advice.push(LIVE_VALUES);
        }
        // A transform may have removed a path again.
        let is_sent = |rewrite: &Rewrite| {
            sent[&rewrite.option].as_array().is_some_and(|it| it.iter().any(|path| *path == rewrite.sent))
        };
        let kept =
            rewrites.iter().enumerate().filter(|(at, it)| is_sent(it) && !rewrites[..*at].contains(it));
        paths.extend(kept.map(|(_, it)| ChangedPath { resource: resource.clone(), rewrite: it.clone() }));
    }
    paths.sort_by_cached_key(|path| (!path.may_replace(), path.resource.urn.clone()));
    report.paths = Some(paths);
    if let Some(error) = error {
        report.findings.push(Finding::new(
            "program",
            format!("the program fails offline on Ferrule, so paths and risks may be missing here: {error}"),
            "correct the program, or give it what it lacks with --stack, --config or --mocks",
        ));
    }
    Ok(())
}
