//! A resource as the program declares it, which the engine calls its goal.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use ferrule_core::monitor::Status;
use ferrule_core::urn;
use ferrule_core::value::{Properties, Value};
use ferrule_core::wire::proto::alias::Alias;
use ferrule_core::wire::{self, proto};
use ferrule_plan::state::{Provenance, Target};

pub type Result<T, E = Status> = std::result::Result<T, E>;

/// A registration or a read, decoded. By the time that a model sees it, transforms have run.
#[derive(Clone, Default)]
pub struct Goal {
    /// Its URN.
    pub urn: String,
    /// Its type.
    pub type_token: String,
    /// Its logical name.
    pub name: String,
    /// Its parent's URN, or empty.
    pub parent: String,
    /// Whether a provider manages it.
    pub custom: bool,
    /// Whether it is a component that a provider constructs.
    pub remote: bool,
    /// The id to read, for a resource that the program doesn't manage.
    pub read: Option<String>,
    /// Its inputs.
    pub inputs: Properties,
    /// For each input, the resources that it comes from.
    pub sources: BTreeMap<String, BTreeSet<String>>,
    /// Its options.
    pub options: proto::TransformResourceOptions,
    /// Whether it carries state migrations.
    pub migrates: bool,
    /// The file and line that declared it.
    pub position: Option<proto::SourcePosition>,
    /// The version of its package, or empty.
    pub version: String,
    /// Whether transforms apply to it.
    pub transformed: bool,
    /// Where its inputs come from, if the program said.
    pub trace: Option<Provenance>,
}

impl Goal {
    pub(super) fn registered(request: proto::RegisterResourceRequest, target: &Target) -> Result<Self> {
        let inputs = properties(request.object.as_ref())?;
        let options = wire::options_of(&request);
        let sources = if request.property_dependencies.is_empty() && !request.remote {
            inputs.keys().map(|key| (key.clone(), request.dependencies.iter().cloned().collect())).collect()
        } else {
            let lists = request.property_dependencies.into_iter();
            lists.map(|(key, list)| (key, list.urns.into_iter().collect())).collect()
        };
        Ok(Self {
            urn: urn::create(&target.stack, &target.project, &request.parent, &request.r#type, &request.name),
            type_token: request.r#type,
            name: request.name,
            parent: request.parent,
            custom: request.custom,
            remote: request.remote,
            inputs,
            sources,
            options,
            migrates: !request.state_migrations.is_empty(),
            position: request.source_position,
            ..Self::default()
        })
    }

    pub(super) fn to_read(request: proto::ReadResourceRequest, target: &Target) -> Result<Self> {
        Ok(Self {
            urn: urn::create(&target.stack, &target.project, &request.parent, &request.r#type, &request.name),
            inputs: properties(request.properties.as_ref())?,
            type_token: request.r#type,
            name: request.name,
            parent: request.parent,
            custom: true,
            read: Some(request.id),
            options: proto::TransformResourceOptions {
                depends_on: request.dependencies,
                provider: request.provider,
                version: request.version,
                additional_secret_outputs: request.additional_secret_outputs,
                ..Default::default()
            },
            position: request.source_position,
            ..Self::default()
        })
    }

    /// The old name in each of its aliases. It is empty for an alias that keeps the name.
    pub(crate) fn old_names(&self) -> Vec<String> {
        let name = |alias: &Alias| match alias {
            Alias::Urn(urn) => urn::name_of(urn).to_owned(),
            Alias::Spec(spec) => spec.name.clone(),
        };
        self.options.aliases.iter().filter_map(|alias| alias.alias.as_ref()).map(name).collect()
    }

    /// Moves the dependencies of output values into `sources`, leaving plain, secret and unknown values.
    pub(super) fn flatten_outputs(&mut self) {
        for (key, value) in &mut self.inputs {
            flatten(value, self.sources.entry(key.clone()).or_default());
        }
    }
}

fn flatten(value: &mut Value, sources: &mut BTreeSet<String>) {
    match value {
        Value::Output(output) => {
            sources.extend(output.dependencies.drain(..));
            let mut inner = output.value.take().unwrap_or(Value::Unknown);
            flatten(&mut inner, sources);
            *value = if output.secret { Value::secret(inner) } else { inner };
        }
        Value::Secret(inner) => flatten(inner, sources),
        Value::List(items) => items.iter_mut().for_each(|item| flatten(item, sources)),
        Value::Map(fields) => fields.values_mut().for_each(|field| flatten(field, sources)),
        _ => {}
    }
}

pub fn properties(bytes: Option<&Bytes>) -> Result<Properties> {
    bytes.map_or_else(|| Ok(Properties::new()), |bytes| wire::decode(bytes).map_err(refused))
}

pub fn refused(cause: impl ToString) -> Status {
    Status::Refused(cause.to_string())
}
