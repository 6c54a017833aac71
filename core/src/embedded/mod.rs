//! Monitors that live in this process.
//!
//! [`Embedded`] does what the engine does before it looks at any state: it makes URNs, hands options down from
//! parents, runs transforms and keeps the log. A [`Model`] then decides what becomes of each resource. The
//! [`Recorder`]'s model only takes notes; the planner's compares with an old state.

mod goal;
pub mod json;
mod mocks;
mod recorder;
mod session;
mod transform;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use goal::{Call, Goal, Provenance};
pub use mocks::{Mock, Mocks};
pub use recorder::{Record, Recorder, Recording};
pub use session::Report;
use session::Session;

use crate::feature::Feature;
use crate::mask::Secrets;
use crate::monitor::{Monitor, Reply, Request, Response, Status, ready};
use crate::value::Properties;
use crate::wire::proto;

/// The stack that a program runs in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The project's name.
    pub project: String,
    /// The stack's name.
    pub stack: String,
}

impl Target {
    /// The project of a program that names none.
    pub const DEFAULT_PROJECT: &str = "project";
    /// The stack when none is chosen.
    pub const DEFAULT_STACK: &str = "dev";

    /// A configuration key with its namespace, which is the project unless it has one.
    pub fn qualify(&self, key: &str) -> String {
        match key.split_once(':') {
            Some((namespace, name)) => {
                format!("{namespace}:{}", name.strip_prefix("config:").unwrap_or(name))
            }
            None => format!("{}:{key}", self.project),
        }
    }
}

impl Default for Target {
    fn default() -> Self {
        Self { project: Self::DEFAULT_PROJECT.to_owned(), stack: Self::DEFAULT_STACK.to_owned() }
    }
}

/// What the program learns about a resource. An output that is left out is unknown to it.
#[derive(Default)]
pub struct Answer {
    /// The id, or empty for a component.
    pub id: String,
    /// The outputs that are known.
    pub outputs: Properties,
}

/// What an [`Embedded`] monitor does with resources.
pub trait Model: Send + 'static {
    /// Takes a resource that the program registers or reads.
    fn accept(&mut self, goal: Goal) -> Answer;

    /// Sees a function call, a method call or a resource's registered outputs.
    fn observe(&mut self, _record: Record) {}

    /// Sees a function or method call, with its arguments.
    fn called(&mut self, _call: Call) {}
}

/// A monitor that answers without an engine. Run programs on it as a preview.
pub struct Embedded<M>(Arc<Mutex<Session<M>>>);

impl<M: Model> Embedded<M> {
    pub(crate) fn with_model(target: Target, mocks: Arc<Mocks>, model: M) -> Self {
        Self(Arc::new(Mutex::new(Session::new(target, mocks, model))))
    }

    /// The log so far, with secrets masked, and what couldn't be answered.
    pub fn report(&self) -> Report {
        let (secrets, mut report) = (self.secrets(), self.session().report.clone());
        for text in report.messages.iter_mut().chain(&mut report.warnings).chain(&mut report.errors) {
            *text = secrets.mask(text);
        }
        report
    }

    /// The secrets in the requests and answers so far. The caller may add others.
    pub fn secrets(&self) -> Secrets {
        self.session().secrets.clone()
    }

    pub(crate) fn inspect<T>(&self, look: impl FnOnce(&mut M) -> T) -> T {
        look(&mut self.session().model)
    }

    fn session(&self) -> MutexGuard<'_, Session<M>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn register(self, request: proto::RegisterResourceRequest) -> Result<Response, Status> {
        let own = request.transforms.clone();
        let package = request.package_ref.clone();
        let mut goal = Goal::registered(request, &self.session().target)?;
        let transforms = self.session().prepare(&mut goal, &own)?;
        transform::resource(&mut goal, &transforms, !own.is_empty()).await?;
        goal.transformed = !transforms.is_empty();
        self.session().register(goal, &package, own).map(Response::RegisterResource)
    }

    async fn invoke(self, request: proto::ResourceInvokeRequest) -> Result<Response, Status> {
        let transforms = self.session().invoke_transforms()?;
        let request = transform::invoke(request, &transforms).await?;
        self.session().invoke(&request).map(Response::Invoke)
    }
}

impl<M: Model> Monitor for Embedded<M> {
    fn is_offline(&self) -> bool {
        true
    }

    fn send(&self, request: Request) -> Reply {
        let empty = request.empty_response();
        ready(match request {
            Request::RegisterResource(request) => return Box::pin(Self(self.0.clone()).register(request)),
            Request::Invoke(request) => return Box::pin(Self(self.0.clone()).invoke(request)),
            Request::ReadResource(request) => self.session().read(request).map(Response::ReadResource),
            Request::Call(request) => self.session().call(&request).map(Response::Call),
            Request::ExistsResource(request) => Ok(Response::ExistsResource(self.session().exists(&request))),
            Request::RegisterResourceOutputs(request) => self.session().set_outputs(request).map(|()| empty),
            Request::GetDeploymentInfo(()) => Ok(Response::GetDeploymentInfo(proto::DeploymentInfo {
                supported_features: Feature::all().map(|feature| feature as i32).collect(),
            })),
            Request::SupportsFeature(request) => {
                Ok(Response::SupportsFeature(proto::SupportsFeatureResponse {
                    has_support: Feature::NAMED.iter().any(|(_, name)| *name == request.id),
                }))
            }
            Request::RegisterPackage(request) => {
                Ok(Response::RegisterPackage(self.session().package(request)))
            }
            Request::Trace(request) => self.session().trace(&request.json).map(|()| empty),
            Request::RegisterStackTransform(callback) => {
                self.session().stack_transforms.push(callback);
                Ok(empty)
            }
            Request::RegisterStackInvokeTransform(callback) => {
                self.session().stack_invoke_transforms.push(callback);
                Ok(empty)
            }
            Request::Log(entry) => {
                self.session().log(entry);
                Ok(empty)
            }
            Request::SignalAndWaitForShutdown(()) => {
                self.session().report.completed = true;
                Ok(empty)
            }
            // Hooks surround a provider's work, and there is none here.
            Request::RegisterResourceHook(_)
            | Request::RegisterErrorHook(_)
            | Request::RequirePulumiVersion(_) => Ok(empty),
            Request::Callback(_) => Err(Status::Unimplemented),
        })
    }
}

#[doc(hidden)]
pub fn printable(text: &str) -> String {
    crate::text::escape(text).into_owned()
}

#[cfg(test)]
mod tests;
