//! Serializes a program's inputs into the values that are sent, and collects the dependencies of each.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;

use super::declaration::ResourceKind;
use super::references::References;
use super::shared::Shared;
use crate::diagnostic::Diagnostic;
use crate::feature::Feature;
use crate::input::{Fields, Input, MAX_MESSAGE_BYTES, Output, Refusal, ResourceId};
use crate::path::{PropertyPath, Segment};
use crate::value::{OutputValue, Properties, ResourceReference, Value};
use crate::wire::{self, Context};
use crate::{Code, Error, Result, checks};

/// How a request treats the outputs and resources in its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// Outputs are replaced by their values. The request doesn't depend on their resources.
    Plain,
    /// Outputs are replaced by their values, and the request depends on their resources.
    WithDependencies,
    /// Outputs are sent as output values, and a resource passed as a value is no dependency. For remote components
    /// and method calls.
    OutputValues,
}

#[derive(Default)]
pub(super) struct Serialized {
    pub properties: Properties,
    /// For every property that is sent, the resources that it comes from.
    pub sources: BTreeMap<String, Vec<ResourceId>>,
    pub warnings: Vec<Diagnostic>,
}

impl References {
    pub async fn serialize(&mut self, mut fields: Fields, form: Form) -> Result<Serialized> {
        let whole = form == Form::OutputValues && self.features.has(Feature::OutputValues);
        let null_is_absent = self.dialect().null_is_absent;
        fields.retain(|(_, input)| !is_absent(input, whole, null_is_absent));

        let mut serialized = Serialized::default();
        let mut scan = Scan::default();
        for (name, input) in &fields {
            let counts = form != Form::OutputValues || !self.features.has(Feature::ResourceReferences);
            scan.inside(Step::Key(name), input, counts)?;
            serialized.sources.insert(name.clone(), std::mem::take(&mut scan.sources));
        }
        serialized.warnings = scan.warnings;
        if scan.saw_secret && !self.features.has(Feature::Secrets) {
            let message =
                "it holds a secret, and this engine does not support secrets; update the Pulumi CLI";
            return Err(Error::new(Code::Unsupported, message));
        }
        for id in scan.references {
            self.refer_to(id).await?;
        }
        if form != Form::Plain {
            for id in serialized.sources.values().flatten() {
                self.depend_on(*id).await?;
            }
        }
        serialized.properties = self.fields(fields, whole);
        Ok(serialized)
    }

    /// Serializes a value that isn't a property, such as a replacement trigger.
    pub async fn serialize_one(&mut self, input: Input, whole: bool) -> Result<Value> {
        let form = if whole { Form::OutputValues } else { Form::Plain };
        let mut serialized = self.serialize(vec![("value".to_owned(), input)], form).await?;
        Ok(serialized.properties.remove("value").unwrap_or_default())
    }

    fn fields(&self, fields: Fields, whole: bool) -> Properties {
        let present = fields.into_iter().filter(|(_, input)| !is_absent(input, whole, false));
        present.map(|(name, input)| (name, self.value(input, whole))).collect()
    }

    fn value(&self, input: Input, whole: bool) -> Value {
        match input {
            Input::Absent | Input::Null | Input::Refused(_) => Value::Null,
            Input::Bool(flag) => Value::Bool(flag),
            Input::Number(number) => Value::Number(number),
            Input::String(text) => Value::from_text(text),
            Input::Unknown => Value::Unknown,
            Input::List(items) => {
                Value::List(items.into_iter().map(|item| self.value(item, whole)).collect())
            }
            Input::Map(fields) => Value::from_fields(self.fields(fields, whole)),
            Input::Asset(fields) => Value::Asset(self.fields(fields, false)),
            Input::Archive(fields) => Value::Archive(self.fields(fields, false)),
            Input::Lossy(_, sent) => self.value(*sent, whole),
            Input::Direct(direct) => self.value(direct.output, whole),
            Input::Resource(id) => self.reference(id),
            Input::Output(output) if whole => self.whole_output(*output),
            Input::Output(output) => {
                let value = output.value.map_or(Value::Unknown, |value| self.value(value, false));
                if output.secret { Value::secret(value) } else { value }
            }
        }
    }

    fn whole_output(&self, output: Output) -> Value {
        let mut scan = Scan::default();
        // It was scanned as a part of its property, so it holds nothing to refuse.
        output.value.iter().try_for_each(|value| scan.visit(value, true)).ok();
        let sources = [scan.sources, output.dependencies].concat();
        let value = output.value.map(|value| self.value(value, false));
        Value::Output(Box::new(OutputValue {
            value,
            secret: output.secret,
            dependencies: self.urns_of(&sources),
        }))
    }

    fn reference(&self, id: ResourceId) -> Value {
        let custom =
            self.shared.lock().resources.get(id).is_ok_and(|r| r.identity.kind == ResourceKind::Custom);
        let known_id = self.get(id).and_then(|resource| resource.id.as_deref());
        let (urn, id) = (self.urn(id), custom.then(|| known_id.map_or(Value::Unknown, Value::from)));
        if self.features.has(Feature::ResourceReferences) {
            Value::Resource(Box::new(ResourceReference { urn, id, package_version: String::new() }))
        } else {
            id.unwrap_or(Value::String(urn))
        }
    }
}

/// Encodes a request's values, within the limit on messages.
pub(super) fn encode(properties: &Properties) -> Result<bytes::Bytes> {
    let bytes = wire::encode(properties);
    if bytes.len() > MAX_MESSAGE_BYTES {
        Err(Error::new(Code::InvalidValue, Refusal::TooBig))
    } else {
        Ok(bytes)
    }
}

impl Shared {
    /// Encodes values that a function of the program returned.
    pub async fn encode_answer(self: &Arc<Self>, fields: Fields) -> Result<Bytes> {
        encode(&References::new(self, None).await?.serialize(fields, Form::Plain).await?.properties)
    }
}

/// Whether a map leaves this value out.
fn is_absent(input: &Input, whole: bool, null_is_absent: bool) -> bool {
    match input {
        Input::Absent => true,
        Input::Direct(direct) => is_absent(&direct.output, whole, null_is_absent),
        Input::Null => null_is_absent,
        Input::Output(output) if !whole && !output.secret => {
            output.value.as_ref().is_some_and(|value| is_absent(value, false, null_is_absent))
        }
        _ => false,
    }
}

enum Step<'a> {
    Key(&'a str),
    Index(usize),
    Secret,
}

/// A first pass that finds what to wait for, what to warn about and what to refuse.
#[derive(Default)]
struct Scan<'a> {
    place: Vec<Step<'a>>,
    sources: Vec<ResourceId>,
    references: Vec<ResourceId>,
    warnings: Vec<Diagnostic>,
    saw_secret: bool,
}

impl<'a> Scan<'a> {
    /// How many warnings one request gives.
    const MOST_WARNINGS: usize = 8;
    /// How many steps of a path a message shows.
    const MOST_STEPS: usize = 12;

    fn inside(&mut self, step: Step<'a>, input: &'a Input, resources_count: bool) -> Result<()> {
        self.place.push(step);
        self.visit(input, resources_count)?;
        self.place.pop();
        Ok(())
    }

    fn visit(&mut self, input: &'a Input, resources_count: bool) -> Result<()> {
        match input {
            Input::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.inside(Step::Index(index), item, resources_count)?;
                }
            }
            Input::Map(fields) | Input::Asset(fields) | Input::Archive(fields) => {
                // Transforms and mocks hand back secrets in their wire form.
                let secret = fields.iter().any(|(key, _)| key == crate::value::SIGNATURE_KEY);
                for (key, field) in fields {
                    self.check_text(key);
                    self.inside(if secret { Step::Secret } else { Step::Key(key) }, field, resources_count)?;
                }
            }
            Input::String(text) => self.check_text(text),
            Input::Resource(id) => {
                self.references.push(*id);
                self.sources.extend(resources_count.then_some(id));
            }
            Input::Output(output) => {
                self.sources.extend(&output.dependencies);
                self.saw_secret |= output.secret;
                match &output.value {
                    Some(value) if output.secret => self.inside(Step::Secret, value, true)?,
                    Some(value) => self.visit(value, true)?,
                    None => {}
                }
            }
            Input::Direct(direct) => self.visit(&direct.output, resources_count)?,
            Input::Lossy(loss, sent) => {
                self.warn(Code::LossyValue, loss);
                self.visit(sent, resources_count)?;
            }
            Input::Refused(refusal) => {
                return Err(Error::new(Code::InvalidValue, refusal).within(self.describe()));
            }
            _ => {}
        }
        Ok(())
    }

    fn check_text(&mut self, text: &str) {
        if checks::holds_output_text(text) {
            self.warn(Code::OutputAsText, checks::OUTPUT_AS_TEXT);
        }
    }

    fn warn(&mut self, code: Code, problem: impl std::fmt::Display) {
        if self.warnings.len() < Self::MOST_WARNINGS {
            self.warnings.push(Diagnostic::new(code, format!("{} {problem}", self.describe())));
        }
    }

    /// Names the current place, but nothing inside a secret.
    fn describe(&self) -> String {
        let segments = self.place.iter().take(Self::MOST_STEPS).map_while(|step| match step {
            Step::Key(key) => Some(Segment::Key((*key).to_owned())),
            Step::Index(index) => Some(Segment::Index(*index as i64)),
            Step::Secret => None,
        });
        let path = PropertyPath(segments.collect());
        match self.place.get(path.0.len()) {
            None => format!("property `{path}`"),
            Some(Step::Secret) => format!("a value in the secret property `{path}`"),
            Some(_) => format!("a value under property `{path}`"),
        }
    }
}
