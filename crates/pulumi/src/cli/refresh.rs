//! Runs `pulumi refresh` on chosen resources, as a preview or for real.

use std::collections::{HashMap, HashSet};

use ferrule_core::path::PropertyPath;
use ferrule_core::urn::name_of;
use ferrule_core::value::{Properties, Value};
use ferrule_plan::diff::key_of;
use ferrule_plan::json;
use ferrule_plan::mask::{MASK, Secrets};
use ferrule_plan::sharing::{Refreshed, Snapshot};
use ferrule_plan::{Failure, FailureKind};
use ferrule_process::{Event, interrupts, stderr};
use serde_json::Value as Json;

use super::arguments::MAX_TARGET_BYTES;
use super::command::{Cli, CliError};
use super::engine_log::EngineLog;
use super::events::StepEvent;

const PROVIDER: &str = "/pulumirpc.ResourceProvider/";

/// Whether a refresh changes the state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RefreshMode {
    /// It only reads.
    Preview,
    /// It saves what it reads.
    Write,
}

impl Cli {
    /// Refreshes the resources with these URNs, and adds the secrets that it sees to `secrets`. The inner error is a
    /// refresh that has failed.
    pub fn refresh(
        &self,
        urns: &[String],
        mode: RefreshMode,
        secrets: &Secrets,
    ) -> Result<Result<Vec<Refreshed>, Failure>, CliError> {
        let mut bytes = 0;
        let is_same_batch = |urn: &String, _: &String| {
            bytes += urn.len() + "--target= ".len();
            let is_full = bytes > MAX_TARGET_BYTES;
            bytes *= usize::from(!is_full);
            !is_full
        };
        let mut found = Vec::new();
        for batch in urns.chunk_by(is_same_batch) {
            match self.refresh_batch(batch, mode, secrets)? {
                Ok(batch) => found.extend(batch),
                Err(message) => return Ok(Err(Failure::new(FailureKind::Preview, message))),
            }
        }
        Ok(Ok(found))
    }

    fn refresh_batch(
        &self,
        urns: &[String],
        mode: RefreshMode,
        secrets: &Secrets,
    ) -> Result<Result<Vec<Refreshed>, String>, CliError> {
        let flags =
            if mode == RefreshMode::Write { &["--yes", "--skip-preview"][..] } else { &["--preview-only"] };
        let mut command = self.command("refresh");
        command
            .args(flags)
            .arg("--color=never")
            .args(urns.iter().map(|urn| format!("--target={urn}")))
            .args(self.arguments.for_stack())
            .env_remove("PULUMI_RUN_PROGRAM")
            .env_remove("PULUMI_OPTION_RUN_PROGRAM");
        let mut log = EngineLog::start(&mut command)?;
        let name = format!("`pulumi refresh {}`", flags[0]);
        stderr::line("info", &format!("running {name} on the resources with ignored paths: {}", urns.len()));
        let mut printed = Vec::new();
        let (status, events) = self.run(command, |event| {
            if let Event::Stderr(bytes) = event {
                printed.extend(bytes);
            }
        })?;
        secrets.add_all(&log.secrets());
        if interrupts::received().is_some() {
            return Ok(Err(format!("{name} was interrupted")));
        } else if !status.success() {
            let causes =
                String::from_iter(events.errors.iter().map(|(_, message)| format!("\n{}", message.trim())));
            let printed = String::from_utf8_lossy(&printed);
            return Ok(Err(format!("{name} failed ({status}){causes}\n{}", printed.trim())
                .trim_end()
                .to_owned()));
        }

        let calls = provider_calls(&log, urns);
        let steps = HashMap::<_, _>::from_iter(
            events.finished.iter().map(|it| (&it.urn, it)).filter(|it| !is_old_copy(it.1)),
        );
        let describe = |urn: &String| {
            let missing = || format!("{name} says nothing about `{}`", name_of(urn));
            Ok(refreshed(steps.get(urn).ok_or_else(missing)?, calls.get(urn).map_or(&[], Vec::as_slice)))
        };
        Ok(urns.iter().map(describe).collect())
    }
}

fn is_old_copy(step: &StepEvent) -> bool {
    step.details.get("old").is_some_and(|old| old["delete"] == true)
}

/// The providers' calls about each of these URNs.
fn provider_calls(log: &EngineLog, urns: &[String]) -> HashMap<String, Vec<Json>> {
    let wanted = HashSet::<&str>::from_iter(urns.iter().map(String::as_str));
    let lines =
        log.lines().into_iter().flatten().map_while(Result::ok).filter(|line| line.contains(PROVIDER));
    let mut calls = HashMap::<_, Vec<_>>::new();
    for call in
        lines.filter_map(|line| json::parse::<Json>(&line).ok()).filter(|it| it["response"].is_object())
    {
        if let Some(urn) = call["request"]["urn"].as_str().filter(|urn| wanted.contains(urn)) {
            calls.entry(urn.to_owned()).or_default().push(call);
        }
    }
    calls
}

/// The event says what the engine has made of the provider's answer, and where the secrets are. Only the calls have
/// their values.
fn refreshed(step: &StepEvent, calls: &[Json]) -> Refreshed {
    let side = |name| step.details.get(name).unwrap_or(&Json::Null);
    let call = |method: &str, id: &Json| {
        let is_it = |it: &&Json| {
            it["method"].as_str().is_some_and(|it| it.ends_with(method)) && it["request"]["id"] == *id
        };
        calls.iter().find(is_it).unwrap_or(&Json::Null)
    };
    let (read, diff) = (call("/Read", &side("old")["id"]), &call("/Diff", &side("new")["id"])["response"]);
    let lacks_inputs = read.is_object() && read["response"]["inputs"].is_null();
    let snapshot = |masked: &Json, inputs: &Json, outputs: &Json| Snapshot {
        inputs: unmasked_fields(&masked["inputs"], inputs),
        outputs: unmasked_fields(&masked["outputs"], outputs),
    };
    let live_inputs = &read[if lacks_inputs { "request" } else { "response" }]["inputs"];
    let details = diff["detailedDiff"].as_object().into_iter().flatten();
    let forcing =
        details.filter(|(_, it)| it["kind"].as_str().is_some_and(|kind| kind.ends_with("_REPLACE")));
    let named = diff["replaces"].as_array().into_iter().flatten().filter_map(Json::as_str);
    let input_of = |path: &str| key_of(&PropertyPath::guess(path)).to_owned();
    Refreshed {
        urn: step.urn.clone(),
        state: snapshot(side("old"), &read["request"]["inputs"], &read["request"]["properties"]),
        live: (step.op != "delete" && side("new").is_object())
            .then(|| snapshot(side("new"), live_inputs, &read["response"]["properties"])),
        has_new_id: side("old")["id"] != side("new")["id"],
        lacks_inputs,
        replaces: named.chain(forcing.map(|(path, _)| path.as_str())).map(input_of).collect(),
    }
}

fn unmasked_fields(masked: &Json, logged: &Json) -> Properties {
    match unmasked(masked.clone().into(), Some(&logged.clone().into())) {
        Value::Map(fields) => fields,
        _ => Properties::new(),
    }
}

/// An event's value, with each mask replaced by the secret that the log has there, or by an unknown one.
fn unmasked(masked: Value, logged: Option<&Value>) -> Value {
    let logged = logged.map(|it| it.peel().0);
    match masked {
        Value::Map(fields) => {
            let logged =
                |key: &str| if let Some(Value::Map(logged)) = logged { logged.get(key) } else { None };
            Value::Map(
                fields.into_iter().map(|(key, it)| (key.clone(), unmasked(it, logged(&key)))).collect(),
            )
        }
        Value::List(items) => {
            let logged =
                |at| if let Some(Value::List(logged)) = logged { logged.get::<usize>(at) } else { None };
            Value::List(items.into_iter().enumerate().map(|(at, it)| unmasked(it, logged(at))).collect())
        }
        _ if masked.peel().1 || masked.as_str().is_some_and(|text| text.contains(MASK)) => {
            Value::secret(logged.cloned().unwrap_or(Value::Unknown))
        }
        _ => masked,
    }
}
