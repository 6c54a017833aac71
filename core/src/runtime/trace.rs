//! Telling an offline monitor where a resource's inputs come from.

use super::Runtime;
use super::gateway::Lane;
use super::references::References;
use super::resources::Identity;
use crate::Result;
use crate::input::{Fields, Input, ResourceId};
use crate::trace::{Step, Template, Trace, TraceRequest};
use crate::value::{Properties, Value};
use crate::wire::{self, Context};

/// The options whose value decides which resource this is, or whether it is replaced.
const DECISIVE: [&str; 6] =
    ["replacementTrigger", "replacement_trigger", "import", "import_", "id", "aliases"];

/// A resource, and the name of one of its outputs.
type Source = (ResourceId, String);

/// A resource's trace, before the URNs in it are known.
#[derive(Default)]
pub(super) struct PendingTrace {
    places: Vec<(Vec<Step>, Option<Source>)>,
    templates: Vec<(Vec<Step>, Template<ResourceId>)>,
    within: Vec<ResourceId>,
}

impl Runtime {
    /// Whether the planner or `inspect` answers this run. A binding then calls [`trace`](Self::trace) for each
    /// resource, and wraps each output that is passed on untouched in [`Input::Direct`].
    pub fn is_offline(&self) -> bool {
        self.shared.gateway.monitor.is_offline()
    }

    /// Has a declared resource's request come with a trace. `within` are the resources behind the `apply` callbacks
    /// that were running when it was declared.
    pub fn trace(&self, resource: ResourceId, within: Vec<ResourceId>) -> Result<()> {
        self.shared()?.lock().resources.get(resource)?.trace =
            Some(Box::new(PendingTrace { within, ..PendingTrace::default() }));
        Ok(())
    }

    /// Says that the program has read this configuration value with a secret getter, which makes it a secret even if
    /// the stack doesn't store it as one.
    pub fn read_as_secret(&self, text: String) -> Result<()> {
        let shared = self.shared()?;
        if self.is_offline() {
            let values = Properties::from([(String::new(), Value::secret(text.into()))]);
            shared.essential(shared.gateway.send(Lane::Call, secrets_in(&values)));
        }
        Ok(())
    }

    /// Says that the program has read, as a plain value, the stand-in for an encrypted configuration value.
    pub fn read_stand_in(&self, key: &str) -> Result<()> {
        let shared = self.shared()?;
        if self.is_offline() {
            shared.essential(shared.gateway.send(Lane::Call, request(&Trace::StandIn(key.to_owned()))));
        }
        Ok(())
    }
}

pub(super) fn secrets_in(values: &Properties) -> TraceRequest {
    request(&Trace::Secrets(wire::encode(values).into()))
}

pub(super) fn request(trace: &Trace) -> TraceRequest {
    TraceRequest { json: serde_json::to_string(trace).unwrap_or_default() }
}

impl PendingTrace {
    /// Notes where a registration's values come from, and takes out what a binding has added to them.
    pub fn read(&mut self, inputs: &mut Fields, options: &mut Fields) {
        for (name, option) in options {
            let sources = Self::default().visit(&mut Vec::new(), option);
            if DECISIVE.contains(&name.as_str()) {
                self.within.extend(sources);
            }
        }
        for (name, input) in inputs {
            self.visit(&mut vec![Step::Key(name.clone())], input);
        }
    }

    /// Unwraps and notes each output in `input`, and returns the resources behind them.
    fn visit(&mut self, place: &mut Vec<Step>, input: &mut Input) -> Vec<ResourceId> {
        let mut inside = |step, input: &mut Input| {
            place.push(step);
            let sources = self.visit(place, input);
            place.pop();
            sources
        };
        let (origin, sources) = match input {
            Input::List(items) => {
                return (0..).zip(items).flat_map(|(index, item)| inside(Step::Index(index), item)).collect();
            }
            Input::Map(fields) => {
                return fields
                    .iter_mut()
                    .flat_map(|(key, field)| inside(Step::Key(key.clone()), field))
                    .collect();
            }
            Input::Resource(id) => (Some((*id, "id".to_owned())), vec![*id]),
            Input::Direct(direct) => {
                let origin = (direct.resource, std::mem::take(&mut direct.name));
                *input = std::mem::take(&mut direct.output);
                let inner = Self::default().visit(&mut Vec::new(), input);
                match Template::parse(&origin.1) {
                    Some(template) => {
                        self.templates.push((place.clone(), template));
                        (None, inner)
                    }
                    None => (Some(origin.clone()), vec![origin.0]),
                }
            }
            Input::Output(output) => {
                let inner = output.value.iter_mut().flat_map(|it| Self::default().visit(&mut Vec::new(), it));
                (None, inner.chain(output.dependencies.iter().copied()).collect())
            }
            Input::Asset(fields) | Input::Archive(fields) => {
                let inner = fields.iter_mut().flat_map(|(_, it)| Self::default().visit(&mut Vec::new(), it));
                (None, inner.collect())
            }
            _ => (None, Vec::new()),
        };
        if !sources.is_empty() {
            self.places.push((place.clone(), origin));
        }
        sources
    }

    /// Call this once all that the resource names is registered, and before its own request.
    pub async fn send(self: Box<Self>, references: &References, identity: &Identity) -> Result<()> {
        let urn = |id| {
            Some(
                references.shared.lock().resources.get(id).ok()?.outcome.as_ref()?.as_ref().ok()?.urn.clone(),
            )
        };
        let origin = |(id, name)| Some((urn(id)?, name));
        let trace = Trace::Resource {
            parent: references.parent(),
            type_token: identity.type_token.clone(),
            name: identity.name.clone(),
            places: self.places.into_iter().map(|(place, it)| (place, it.and_then(origin))).collect(),
            templates: self.templates.into_iter().map(|(place, it)| (place, it.resolve(urn))).collect(),
            within: self.within.into_iter().filter_map(urn).collect(),
        };
        references.shared.gateway.send(Lane::Registration, request(&trace)).await
    }
}
