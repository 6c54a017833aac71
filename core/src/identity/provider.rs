//! Where a provider acts: the account or cluster, and the region.

use std::collections::BTreeMap;

use crate::urn;
use crate::value::{Properties, UNKNOWN, Value};

/// The settings that choose an AWS account or a Kubernetes cluster.
const TARGET_SETTINGS: [&str; 12] = [
    "accessKey",
    "assumeRole",
    "assumeRoles",
    "assumeRoleWithWebIdentity",
    "endpoints",
    "profile",
    "sharedConfigFiles",
    "sharedCredentialsFiles",
    "cluster",
    "context",
    "kubeconfig",
    "renderYamlToDirectory",
];

/// A property that may be part of an identity. It may be secret, so there is no `Debug`.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) enum Part {
    Unset,
    #[default]
    Unknown,
    Text(String),
}

impl Part {
    pub fn of(value: Option<&Value>) -> Self {
        match value.map(|it| it.peel().0) {
            None | Some(Value::Null) => Self::Unset,
            Some(Value::Resource(reference)) => {
                reference.id.as_ref().map_or(Self::Unknown, |id| Self::of(Some(id)))
            }
            Some(Value::String(text)) if text.is_empty() => Self::Unset,
            // A preview prints a secret in this way, and so does `Display`.
            Some(value) if value.contains_unknown() || value.to_string().contains("[secret]") => {
                Self::Unknown
            }
            Some(value) => Self::Text(value.as_str().map_or_else(|| value.to_string(), str::to_owned)),
        }
    }

    /// This part, or `other` if this one is unset.
    pub fn or(self, other: &Self) -> Self {
        if self == Self::Unset { other.clone() } else { self }
    }

    pub fn text(self) -> Option<String> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// A resource's provider. Its URN and version say nothing about where it acts.
#[derive(Clone, Default)]
pub struct Provider {
    id: Option<String>,
    is_default: bool,
    target: [Part; TARGET_SETTINGS.len()],
    endpoints: Part,
    pub(super) region: Part,
    pub(super) namespace: Part,
}

impl Provider {
    /// The provider with this `<urn>::<id>`, which is empty for a default one, and with these inputs if they are known.
    pub fn new(reference: &str, inputs: Option<&Properties>) -> Self {
        let (urn, id) = urn::split_provider_reference(reference).unzip();
        let setting = |key: &str| inputs.map_or(Part::Unknown, |it| Part::of(it.get(key)));
        Self {
            id: id.filter(|id| *id != UNKNOWN).map(str::to_owned),
            is_default: urn.is_none_or(urn::has_default_name),
            target: TARGET_SETTINGS.map(setting),
            endpoints: setting("endpoints"),
            region: setting("region"),
            namespace: setting("namespace"),
        }
    }

    /// The default provider for a type, as the stack's configuration and the environment set it up.
    pub fn configured(reference: &str, type_token: &str, config: &BTreeMap<String, String>) -> Self {
        let prefix = format!("{}:", urn::package_of(type_token).unwrap_or_default());
        let settings =
            config.iter().filter_map(|(key, text)| Some((key.strip_prefix(&prefix)?, text.as_str())));
        let inputs = settings.map(|(key, text)| (key.to_owned(), text.into())).collect();
        Self::new(reference, Some(&inputs)).with_ambient_region()
    }

    /// Takes the region from the environment if the provider sets none, as the AWS provider does.
    pub fn with_ambient_region(mut self) -> Self {
        for variable in ["AWS_REGION", "AWS_DEFAULT_REGION"] {
            self.region = self.region.or(&Part::of(std::env::var(variable).ok().map(Value::from).as_ref()));
        }
        self
    }

    pub(super) fn is_same_instance(&self, other: &Self) -> bool {
        self.id.is_some() && self.id == other.id
    }

    /// Whether the two are known to send their calls to different servers.
    pub(super) fn has_other_endpoints(&self, other: &Self) -> bool {
        let are_known = self.endpoints != Part::Unknown && other.endpoints != Part::Unknown;
        are_known && self.endpoints != other.endpoints && !self.has_same_target(other)
    }

    /// Whether a deletion through one is certain to reach the account or cluster of the other.
    pub(super) fn has_same_target(&self, other: &Self) -> bool {
        self.is_same_instance(other)
            || self.is_default && other.is_default
            || self.target == other.target && !self.target.contains(&Part::Unknown)
    }
}
