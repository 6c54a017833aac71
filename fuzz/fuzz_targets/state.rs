//! Any text is a state, a preview, rules, mocks or an error, and any state can be planned against.
#![no_main]

use std::sync::Arc;

use ferrule_core::monitor::call;
use ferrule_core::wire::{encode, proto};
use ferrule_plan::json;
use ferrule_plan::{Gate, Report};
use ferrule_pulumi::{PreviewDigest, Scope};
use ferrule_simulator::Mocks;
use ferrule_simulator::{Rules, Setup, Simulator};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (json::parse::<Rules>(text), json::parse::<Mocks>(text));
    let approvals = vec![(ferrule_plan::Approval::BOTH, "db".to_owned())];
    let gate = Gate { keep: vec!["*".to_owned()], approvals, ..Gate::default() };
    if let Ok(digest) = json::parse::<PreviewDigest>(text) {
        let plan = ferrule_pulumi::preview_to_plan(&digest, Scope::Unknown, &Default::default(), None);
        let _ = (gate.decide(&plan), Report::from(plan).to_markdown());
    }
    let Ok(state) = ferrule_pulumi::parse_state(text).map(Arc::new) else { return };
    let setup = Setup { target: state.target().unwrap_or_default(), ..Setup::default() };
    let runtime = tokio::runtime::Builder::new_current_thread().build().expect("a runtime");
    // The program declares some of the state's resources, each with the inputs of the next.
    for skipped in 0..3 {
        let planner = Simulator::new(&setup, state.clone());
        for (resource, next) in state.iter().zip(state.iter().skip(1)).skip(skipped) {
            let request = proto::RegisterResourceRequest {
                r#type: resource.type_token().to_owned(),
                name: resource.name().to_owned(),
                custom: true,
                object: Some(encode(&next.inputs)),
                ignore_changes: vec!["*.*.a".to_owned(), "list[1]".to_owned()],
                replace_on_changes: vec!["*".to_owned()],
                delete_before_replace: skipped != 1,
                ..Default::default()
            };
            let _ = runtime.block_on(call(&planner, request));
        }
        let plan = Report::from(planner.finish(None).0);
        let _ = (plan.to_text(true), plan.to_json(), gate.decide(&plan));
    }
});
