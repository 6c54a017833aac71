//! Runs the program offline, for the paths that Ferrule sends differently from the official SDK.

use std::sync::Arc;

use ferrule_core::trace::Rewrite;
use ferrule_simulator::{Goal, Mocks, Record, Recorder};

use super::report::Report;
use super::{Finding, Verdict, risks};
use crate::launch::{self, Launch};
use crate::offline::execute;

/// One such path, with its resource.
pub(super) struct Path {
    pub resource: Arc<Goal>,
    pub rewrite: Rewrite,
}

impl Path {
    pub fn may_replace(&self) -> bool {
        self.rewrite.option == "replaceOnChanges"
    }
}

pub(super) fn list(launch: &Launch<'_>, mocks: Mocks, report: &mut Report) -> Result<(), String> {
    let recorder = Arc::new(Recorder::new(launch.target.clone(), Arc::new(mocks)));
    let exit = execute(launch, &recorder)?;
    let (said, context) = (recorder.report(), &launch.config.context);
    let mut error = context.config_error.clone().or(said.failure(exit));
    error.iter_mut().for_each(launch::explain);
    report.warnings = [context.warnings.as_slice(), &said.warnings].concat();
    report.secrets.add_all(&recorder.secrets());
    report.risks.extend(risks::no_way_back(&said.ferrule_only));

    let mut paths = Vec::new();
    for record in recorder.records() {
        let sent = record.to_json()["options"].take();
        let Record::Resource(goal) = record else { continue };
        let Some(rewrites) = said.rewrites.get(&goal.urn) else {
            let problem = "the project's Ferrule is too old to say which paths it sends differently";
            report.findings.push(Finding::new(
                "outdated",
                Verdict::Yes,
                problem,
                "install this version of Ferrule in the project",
            ));
            return Ok(());
        };
        let resource = Arc::<Goal>::from(goal);
        // A transform may have taken a path out again.
        let is_sent = |rewrite: &Rewrite| {
            sent[&rewrite.option].as_array().is_some_and(|it| it.iter().any(|path| *path == rewrite.sent))
        };
        let is_first = |at: usize| !rewrites[..at].contains(&rewrites[at]);
        let kept = rewrites.iter().enumerate().filter(|(at, rewrite)| is_sent(rewrite) && is_first(*at));
        paths.extend(kept.map(|(_, rewrite)| Path { resource: resource.clone(), rewrite: rewrite.clone() }));
    }
    paths.sort_by(|one, other| {
        (other.may_replace(), &one.resource.urn).cmp(&(one.may_replace(), &other.resource.urn))
    });
    report.paths = Some(paths);
    report.findings.extend(error.map(|error| {
        let problem =
            format!("the program fails offline on Ferrule, so paths and risks may be missing here: {error}");
        Finding::new(
            "program",
            Verdict::Yes,
            problem,
            "mend it, or give it what it lacks with --stack, --config or --mocks",
        )
    }));
    Ok(())
}
