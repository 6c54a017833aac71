//! A Rust program on the core's runtime alone: it registers the resources of the test vectors, which tests/kotlin
//! compares with the other languages' requests.

use std::collections::HashMap;
use std::error::Error;
use std::sync::mpsc;
use std::{env, fs};

use ferrule_core::dialect::Dialect;
use ferrule_core::input::{Input, ResourceId};
use ferrule_core::runtime::{Backend, Declaration, Event, Registration, ResourceKind, Runtime, Settings};
use serde_json::Value as Json;

type Made = HashMap<String, ResourceId>;

fn resource(json: &Json, made: &Made) -> Option<ResourceId> {
    json["$resource"].as_str().map(|name| made[name])
}

fn input(json: &Json, made: &Made) -> Input {
    match (resource(json, made), json) {
        (Some(id), _) => Input::Resource(id),
        (_, Json::Array(items)) => Input::List(items.iter().map(|item| input(item, made)).collect()),
        (_, Json::Object(fields)) => {
            Input::Map(fields.iter().map(|(k, v)| (k.clone(), input(v, made))).collect())
        }
        _ => json.clone().into(),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let vectors: Vec<Json> = serde_json::from_slice(&fs::read(env::var("VECTORS")?)?)?;
    let (wake, woken) = mpsc::channel();
    let runtime = Runtime::start(
        Settings::new(Dialect::NEUTRAL, env::var("PULUMI_PROJECT")?, env::var("PULUMI_STACK")?),
        Backend::Engine { monitor: env::var("PULUMI_MONITOR")?, engine: env::var("PULUMI_ENGINE")? },
        move || wake.send(()).unwrap_or_default(),
    )?;
    let mut made = Made::new();
    for vector in &vectors {
        let (options, text) =
            (&vector["options"], |key: &str| vector[key].as_str().unwrap_or_default().to_owned());
        let providers = options["providers"].as_array().into_iter().flatten();
        let id = runtime.declare(Declaration {
            type_token: text("type"),
            name: text("name"),
            kind: if vector["custom"] == true { ResourceKind::Custom } else { ResourceKind::Component },
            parent: resource(&options["parent"], &made),
            provider: resource(&options["provider"], &made),
            providers: providers.filter_map(|provider| Some((None, resource(provider, &made)?))).collect(),
            protect: options["protect"].as_bool(),
            descendants: input(&options["descendants"], &made),
            ..Declaration::default()
        })?;
        let rest = options.as_object().into_iter().flatten().filter(|(name, _)| *name != "providers");
        let options = rest.map(|(name, json)| (name.clone(), input(json, &made))).collect();
        runtime.register(id, Registration { options, ..Registration::default() }, None)?;
        made.insert(text("name"), id);
    }
    runtime.finish()?;
    loop {
        woken.recv()?;
        for event in runtime.drain() {
            if let Event::Done(_, result) = event {
                return Ok(result.map(drop)?);
            }
        }
    }
}
