//! Registers a scenario's resources on a simulator, with no SDK in between.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::error::Error;
use std::sync::Arc;

use ferrule_core::monitor::call;
use ferrule_core::urn::STACK_TYPE;
use ferrule_core::value::{Properties, Value};
use ferrule_core::wire::proto::register_resource_request::PropertyDependencies;
use ferrule_core::wire::proto::{self, alias};
use ferrule_core::wire::{decode_field, encode, encode_value};
use ferrule_plan::{Plan, State};
use ferrule_simulator::{Setup, Simulator};
use serde::Deserialize;
use serde_json::Value as Json;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const THING: &str = "lab:index:Thing";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declared {
    name: String,
    r#type: Option<String>,
    custom: Option<bool>,
    parent: Option<String>,
    #[serde(default)]
    inputs: BTreeMap<String, Json>,
    #[serde(default)]
    options: Options,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Options {
    ignore_changes: Vec<String>,
    replace_on_changes: Vec<String>,
    hide_diffs: Vec<String>,
    delete_before_replace: Option<bool>,
    protect: Option<bool>,
    retain_on_delete: Option<bool>,
    depends_on: Vec<String>,
    deleted_with: Option<String>,
    replace_with: Vec<String>,
    replacement_trigger: Option<Json>,
    aliases: Vec<BTreeMap<String, String>>,
}

/// The answers so far, by name.
#[derive(Default)]
struct Registered(HashMap<String, proto::RegisterResourceResponse>);

/// What outlasts a simulator.
pub struct Run {
    pub plan: Plan,
    pub state: Arc<State>,
    /// Under `ferrule plan` this is another process's memory, so the benchmark neither frees nor reuses it.
    _program: Registered,
}

pub async fn deploy(setup: &Setup, old: Arc<State>, resources: &[Declared]) -> Result<Run> {
    let simulator = Simulator::new(setup, old);
    let root = proto::RegisterResourceRequest {
        r#type: STACK_TYPE.into(),
        name: "root".into(),
        ..Default::default()
    };
    let root = call(&simulator, root).await?.urn;
    let mut registered = Registered::default();
    for resource in resources {
        let response = call(&simulator, registered.request(resource, &root)?).await?;
        registered.0.insert(resource.name.clone(), response);
    }
    let (plan, state) = simulator.finish(None);
    Ok(Run { plan, state: Arc::new(state), _program: registered })
}

impl Registered {
    fn get(&self, name: &str) -> Result<&proto::RegisterResourceResponse> {
        Ok(self.0.get(name).ok_or_else(|| format!("`{name}` is used before it is declared"))?)
    }

    fn urns<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Result<Vec<String>> {
        names.into_iter().map(|name| Ok(self.get(name)?.urn.clone())).collect()
    }

    fn request(&self, resource: &Declared, root: &str) -> Result<proto::RegisterResourceRequest> {
        let options = &resource.options;
        let mut dependencies = BTreeSet::from_iter(self.urns(&options.depends_on)?);
        let (mut inputs, mut property_dependencies) = (Properties::new(), BTreeMap::new());
        for (key, json) in &resource.inputs {
            let mut urns = Vec::new();
            inputs.insert(key.clone(), self.resolve(json, &mut urns)?);
            dependencies.extend(urns.iter().cloned());
            property_dependencies.insert(key.clone(), PropertyDependencies { urns });
        }
        let trigger = options
            .replacement_trigger
            .as_ref()
            .map(|json| self.resolve(json, &mut Vec::new()))
            .transpose()?;
        let aliases = options.aliases.iter().map(|fields| {
            let spec =
                alias::Spec { name: fields.get("name").cloned().unwrap_or_default(), ..Default::default() };
            proto::Alias { alias: Some(alias::Alias::Spec(spec)) }
        });
        Ok(proto::RegisterResourceRequest {
            r#type: resource.r#type.as_deref().unwrap_or(THING).to_owned(),
            name: resource.name.clone(),
            custom: resource.custom != Some(false),
            parent: self.urns(&resource.parent)?.pop().unwrap_or_else(|| root.to_owned()),
            object: Some(encode(&inputs)),
            property_dependencies,
            dependencies: dependencies.into_iter().collect(),
            ignore_changes: options.ignore_changes.clone(),
            replace_on_changes: options.replace_on_changes.clone(),
            hide_diffs: options.hide_diffs.clone(),
            delete_before_replace: options.delete_before_replace == Some(true),
            delete_before_replace_defined: options.delete_before_replace.is_some(),
            protect: options.protect,
            retain_on_delete: options.retain_on_delete,
            deleted_with: self.urns(&options.deleted_with)?.pop().unwrap_or_default(),
            replace_with: self.urns(&options.replace_with)?,
            replacement_trigger: trigger.as_ref().map(encode_value),
            aliases: aliases.collect(),
            ..Default::default()
        })
    }

    fn resolve(&self, json: &Json, urns: &mut Vec<String>) -> Result<Value> {
        if let Some((name, key)) = json["$ref"].as_str().and_then(|text| text.split_once('.')) {
            let source = self.get(name)?;
            urns.push(source.urn.clone());
            let output = decode_field(source.object.as_deref().unwrap_or_default(), key)?;
            return Ok(if key == "id" { source.id.as_str().into() } else { output.unwrap_or_default() });
        }
        Ok(match json {
            Json::Object(fields) if fields.contains_key("$secret") => {
                Value::secret(self.resolve(&json["$secret"], urns)?)
            }
            Json::Object(fields) => {
                let fields = fields.iter().map(|(key, json)| Ok((key.clone(), self.resolve(json, urns)?)));
                Value::Map(fields.collect::<Result<_>>()?)
            }
            Json::Array(items) => {
                Value::List(items.iter().map(|item| self.resolve(item, urns)).collect::<Result<_>>()?)
            }
            scalar => scalar.clone().into(),
        })
    }
}
