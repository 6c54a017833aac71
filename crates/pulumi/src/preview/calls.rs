//! The engine's log of the program's calls (`PULUMI_DEBUG_GRPC`). It has what a preview's JSON lacks: when a function
//! was called, and what the program sent before the engine applied `aliases` and `ignoreChanges`.

use std::collections::HashMap;

use ferrule_core::command::PathNote;
use ferrule_core::runtime::GET_RESOURCE;
use ferrule_core::urn::name_of;
use ferrule_core::value::{Properties, Value};
use ferrule_plan::json;
use ferrule_plan::state::ProgramPaths;
use serde_json::Value as Json;

const MONITOR: &str = "/pulumirpc.ResourceMonitor/";

/// The facts that are collected from that log. They include secrets, so there is no `Debug`.
#[derive(Default)]
pub struct CallLog {
    /// How many function calls have finished.
    functions: usize,
    resources: HashMap<String, Registration>,
    is_damaged: bool,
    has_stack_transforms: bool,
    /// What a Ferrule program has said about its paths, by URN.
    notes: HashMap<String, ProgramPaths>,
}

#[derive(Default)]
pub struct Registration {
    /// How many function calls had finished when the program got the resource's outputs.
    functions_before: usize,
    /// The old name in each alias, which is empty if the alias keeps the name.
    pub aliases: Vec<String>,
    pub dependencies: Vec<String>,
    /// The program's inputs. They are kept only for a resource that ignores changes.
    pub inputs: Option<Properties>,
    parent: String,
    has_transforms: bool,
}

impl CallLog {
    /// Takes the next line of the log.
    pub fn read(&mut self, line: &str) {
        if !line.contains(MONITOR) {
            return;
        }
        let Ok(mut entry) = json::parse::<Json>(line) else {
            self.is_damaged = true;
            return;
        };
        let mut request = entry["request"].take();
        match entry["method"].as_str().and_then(|method| method.strip_prefix(MONITOR)) {
            _ if entry["progress"] == "request_started" => {}
            Some("Invoke") if request["tok"] == GET_RESOURCE => {}
            Some("Invoke" | "StreamInvoke" | "Call" | "ExistsResource") => self.functions += 1,
            Some("RegisterStackTransform") => self.has_stack_transforms = true,
            Some("RegisterResource" | "ReadResource") => {
                let Some(urn) = entry["response"]["urn"].as_str() else { return };
                let items = |key: &str| request[key].as_array().into_iter().flatten();
                let old_name = |alias: &Json| match alias.as_str().or(alias["urn"].as_str()) {
                    Some(urn) => name_of(urn).to_owned(),
                    None => alias["spec"]["name"].as_str().unwrap_or_default().to_owned(),
                };
                let aliases = items("aliases").chain(items("aliasURNs")).map(old_name).collect();
                let dependencies =
                    items("dependencies").filter_map(Json::as_str).map(str::to_owned).collect();
                // A remote component is registered twice.
                let has_transforms = items("transforms").next().is_some()
                    || self.registration(urn).is_some_and(|it| it.has_transforms);
                let parent = request["parent"].as_str().unwrap_or_default().to_owned();
                let inputs =
                    match items("ignoreChanges").next().is_some().then(|| request["object"].take().into()) {
                        Some(Value::Map(inputs)) => Some(inputs),
                        _ => None,
                    };
                let registration = Registration {
                    functions_before: self.functions,
                    aliases,
                    dependencies,
                    inputs,
                    parent,
                    has_transforms,
                };
                self.resources.insert(urn.to_owned(), registration);
            }
            _ => {}
        }
    }

    /// Takes the SDK's notes, which are lines of JSON.
    pub(crate) fn read_notes(&mut self, text: &str) {
        let notes = text.lines().filter_map(|line| json::parse::<PathNote>(line).ok());
        self.notes.extend(notes.map(|note| (note.urn.clone(), note.into())));
    }

    /// What is known of each resource's paths. The log has a request as it was before any transform.
    pub(crate) fn paths(&self) -> HashMap<String, ProgramPaths> {
        let is_transformed = |resource: &Registration| {
            let ancestry = std::iter::successors(Some(resource), |it| self.registration(&it.parent));
            self.has_stack_transforms || ancestry.take(self.resources.len()).any(|it| it.has_transforms)
        };
        let logged = self
            .resources
            .iter()
            .filter(|(urn, it)| it.inputs.is_some() && !self.notes.contains_key(*urn) && !is_transformed(it));
        let logged = logged.map(|(urn, it)| {
            (urn.clone(), ProgramPaths { inputs: it.inputs.clone(), ..ProgramPaths::default() })
        });
        logged.chain(self.notes.clone()).collect()
    }

    pub(crate) fn registration(&self, urn: &str) -> Option<&Registration> {
        self.resources.get(urn)
    }

    /// Whether the log shows a function call after `source` was registered and before `target` was.
    pub(crate) fn has_call_between(&self, source: &str, target: &str) -> bool {
        self.registration(source).is_some() && self.may_call_between(source, target)
    }

    /// Whether a function may have been called after `source` was registered and before `target` was. It is true
    /// whenever the log can't tell.
    pub(crate) fn may_call_between(&self, source: &str, target: &str) -> bool {
        match self.registration(source).zip(self.registration(target)) {
            Some((source, target)) if !self.is_damaged => source.functions_before < target.functions_before,
            _ => true,
        }
    }
}
