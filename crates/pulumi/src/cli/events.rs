//! The event log of one run of the CLI, in which secrets are masked.

use ferrule_plan::json;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

/// What a run of the CLI has reported.
#[derive(Default)]
pub struct Events {
    /// The steps that were started.
    pub started: Vec<StepEvent>,
    /// The steps that have finished. A component's finishes only when it registers its outputs.
    pub finished: Vec<StepEvent>,
    /// The steps that a provider has failed.
    pub failed: Vec<StepEvent>,
    /// Each error, after the URN that it is about, or an empty one.
    pub errors: Vec<(String, String)>,
}

/// One step, as the engine describes it.
#[derive(Deserialize)]
pub struct StepEvent {
    /// The operation.
    pub op: String,
    /// The resource's URN.
    pub urn: String,
    /// The other fields, such as `old`, `new` and `detailedDiff`.
    #[serde(flatten)]
    pub details: Map<String, Json>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    resource_pre_event: Option<WithStep>,
    res_outputs_event: Option<WithStep>,
    res_op_failed_event: Option<WithStep>,
    diagnostic_event: Option<Message>,
}

#[derive(Deserialize)]
struct WithStep {
    metadata: StepEvent,
}

#[derive(Deserialize)]
struct Message {
    #[serde(default)]
    urn: String,
    message: String,
    severity: String,
}

impl Events {
    /// Reads a log. A line that can't be read, such as the last of a CLI that was killed, is left out.
    pub(crate) fn parse(log: &str) -> Self {
        let mut events = Self::default();
        for event in log.lines().filter_map(|line| json::parse::<Event>(line).ok()) {
            events.started.extend(event.resource_pre_event.map(|it| it.metadata));
            events.finished.extend(event.res_outputs_event.map(|it| it.metadata));
            events.failed.extend(event.res_op_failed_event.map(|it| it.metadata));
            events.errors.extend(
                event.diagnostic_event.filter(|it| it.severity == "error").map(|it| (it.urn, it.message)),
            );
        }
        events
    }
}
