use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use ferrule_core::checks::{Field, Schema, Shape};
use ferrule_core::dialect::Dialect;
use ferrule_core::feature::Feature;
use ferrule_core::input::{Fields, Input, Output, ResourceId};
use ferrule_core::monitor::{Monitor, Reply, Request, Response, Status};
use ferrule_core::runtime::*;
use ferrule_core::value::Value;
use ferrule_core::wire::{self, proto};
use ferrule_core::{Result, urn};
use serde_json::Value as Json;

/// Echoes inputs as outputs. It refuses a resource named `refused`, and reports one named `skipped` as failed.
#[derive(Default)]
pub struct Engine {
    pub lacks: Vec<Feature>,
    pub seen: Mutex<Vec<Request>>,
    pub in_flight: Arc<AtomicUsize>,
    pub most_in_flight: AtomicUsize,
}

impl Engine {
    fn answer(&self, request: Request) -> Result<Response, Status> {
        Ok(match request {
            Request::GetDeploymentInfo(()) => return Err(Status::Unimplemented),
            Request::SupportsFeature(request) => {
                let has_support =
                    Feature::NAMED.iter().any(|(f, id)| *id == request.id && !self.lacks.contains(f));
                Response::SupportsFeature(proto::SupportsFeatureResponse { has_support })
            }
            Request::RegisterResource(r) if r.name == "refused" => {
                return Err(Status::Refused("no quota".into()));
            }
            Request::RegisterResource(r) => Response::RegisterResource(proto::RegisterResourceResponse {
                urn: urn::create("dev", "shop", &r.parent, &r.r#type, &r.name),
                id: if r.custom && r.name != "uncreated" { format!("{}-id", r.name) } else { String::new() },
                result: (r.name == "skipped").into(),
                object: r.object,
                ..Default::default()
            }),
            Request::Invoke(r) => {
                Response::Invoke(proto::ResourceInvokeResponse { r#return: r.args, ..Default::default() })
            }
            other => other.empty_response(),
        })
    }
}

impl Monitor for Engine {
    fn send(&self, request: Request) -> Reply {
        self.seen.lock().unwrap().push(request.clone());
        let counted = usize::from(matches!(request, Request::RegisterResource(_)));
        let (answer, in_flight) = (self.answer(request), self.in_flight.clone());
        self.most_in_flight
            .fetch_max(in_flight.fetch_add(counted, Ordering::SeqCst) + counted, Ordering::SeqCst);
        Box::pin(async move {
            tokio::time::sleep(Duration::from_millis(1)).await;
            in_flight.fetch_sub(counted, Ordering::SeqCst);
            answer
        })
    }
}

pub struct Program {
    pub runtime: Runtime,
    pub engine: Arc<Engine>,
    woken: mpsc::Receiver<()>,
}

impl Program {
    pub fn new(dialect: Dialect) -> Self {
        Self::with(dialect, Engine::default(), |_| {})
    }

    pub fn strict(dialect: Dialect) -> Self {
        Self::configured(dialect, "ferrule:strict", "true")
    }

    pub fn configured(dialect: Dialect, key: &str, value: &str) -> Self {
        Self::with(dialect, Engine::default(), |settings| {
            drop(settings.config.insert(key.into(), value.into()))
        })
    }

    pub fn with(dialect: Dialect, engine: Engine, adjust: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings::new(dialect, "shop", "dev");
        adjust(&mut settings);
        let engine = Arc::new(engine);
        Self::on(settings, Backend::Embedded(engine.clone()), engine)
    }

    pub fn on(settings: Settings, backend: Backend, engine: Arc<Engine>) -> Self {
        let (wake, woken) = mpsc::channel();
        let runtime = Runtime::start(settings, backend, move || wake.send(()).unwrap_or_default()).unwrap();
        let program = Self { runtime, engine, woken };
        program.add(Declaration { type_token: urn::STACK_TYPE.into(), ..group("shop-dev") }, vec![], vec![]);
        program
    }

    pub fn add(&self, declaration: Declaration, inputs: Fields, options: Fields) -> ResourceId {
        let id = self.runtime.declare(declaration).unwrap();
        self.send(id, inputs, options);
        id
    }

    pub fn send(&self, id: ResourceId, inputs: Fields, options: Fields) {
        self.runtime.register(id, Registration { inputs, options, ..Default::default() }, None).unwrap();
    }

    /// Handles events until the ticket's command has ended.
    pub fn wait(&self, ticket: Ticket, mut host: impl FnMut(Callback) -> Answer) -> Result<Resolved> {
        self.runtime.end_turn();
        loop {
            self.woken.recv_timeout(Duration::from_secs(60)).unwrap();
            for event in self.runtime.drain() {
                match event {
                    Event::Done(done, result) if done == ticket => return result,
                    Event::Callback(ticket, callback) => {
                        self.runtime.answer(ticket, host(*callback), Default::default()).unwrap()
                    }
                    _ => {}
                }
            }
        }
    }

    pub fn finish(&self) -> Result<()> {
        self.wait(self.runtime.finish().unwrap(), |_| Answer::Done).map(drop)
    }

    pub fn find(&self, name: &str) -> Option<proto::RegisterResourceRequest> {
        self.engine.seen.lock().unwrap().iter().find_map(|request| match request {
            Request::RegisterResource(request) if request.name == name => Some(request.clone()),
            _ => None,
        })
    }

    pub fn request(&self, name: &str) -> proto::RegisterResourceRequest {
        self.find(name).unwrap()
    }

    pub fn inputs(&self, name: &str) -> Value {
        Value::Map(wire::decode(&self.request(name).object.unwrap()).unwrap())
    }

    pub fn logs(&self) -> Vec<String> {
        let message = |request: &Request| {
            if let Request::Log(log) = request { Some(log.message.clone()) } else { None }
        };
        self.engine.seen.lock().unwrap().iter().filter_map(message).collect()
    }
}

pub fn thing(name: &str) -> Declaration {
    let position = Some(Position { file: "/my shop/main.py".into(), line: 7, column: 0 });
    Declaration { type_token: "lab:index:Thing".into(), name: name.into(), position, ..Default::default() }
}

pub fn group(name: &str) -> Declaration {
    Declaration { type_token: "lab:index:Group".into(), kind: ResourceKind::Component, ..thing(name) }
}

pub fn under(parent: ResourceId, declaration: Declaration) -> Declaration {
    Declaration { parent: Some(parent), ..declaration }
}

pub fn fields(json: Json) -> Fields {
    let Input::Map(fields) = json.into() else { panic!("not a map") };
    fields
}

pub fn field(name: &str, input: Input) -> Fields {
    vec![(name.to_owned(), input)]
}

pub fn output(value: Option<Input>, dependencies: &[ResourceId]) -> Input {
    Input::Output(Box::new(Output { value, secret: false, dependencies: dependencies.to_vec() }))
}

/// The names at the end of some URNs.
pub fn names(urns: &[String]) -> Vec<&str> {
    urns.iter().map(|urn| urn::Urn::parse(urn).unwrap().name).collect()
}

/// The inputs of a typed resource, by their names in Python and on the wire.
pub struct Typed(pub &'static [(&'static str, &'static str)]);

pub const SERVICE: Typed =
    Typed(&[("desired_count", "desiredCount"), ("cluster", "cluster"), ("tags", "tags")]);

impl Schema for Typed {
    fn shape(&self) -> Shape<'_> {
        let field = |(name, wire_name): &(&str, &str)| Field {
            name: name.to_string(),
            wire_name: wire_name.to_string(),
            schema: Box::new(Typed(&[])),
        };
        if self.0.is_empty() { Shape::Any } else { Shape::Object(self.0.iter().map(field).collect()) }
    }
}

pub fn at(line: u32) -> Option<Position> {
    Some(Position { file: "policy.py".into(), line, column: 0 })
}
