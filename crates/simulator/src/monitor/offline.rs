//! The monitor itself, which dispatches each request.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ferrule_core::feature::Feature;
use ferrule_core::monitor::{Monitor, Reply, Request, Response, Status, ready};
use ferrule_core::trace::TraceRequest;
use ferrule_core::wire::proto;
use ferrule_plan::mask::Secrets;
use ferrule_plan::state::Target;

use super::goal::Goal;
use super::mocks::Mocks;
use super::model::Model;
use super::session::{RunReport, Session};
use super::transform;

/// A monitor that answers without an engine. Run programs on it as a preview.
pub struct OfflineMonitor<M>(Arc<Mutex<Session<M>>>);

impl<M: Model> OfflineMonitor<M> {
    pub(crate) fn with_model(target: Target, mocks: Arc<Mocks>, model: M) -> Self {
        Self(Arc::new(Mutex::new(Session::new(target, mocks, model))))
    }

    /// The log so far, with secrets masked, and what couldn't be answered.
    pub fn report(&self) -> RunReport {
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

    pub(crate) fn inspect<T>(&self, read: impl FnOnce(&mut M) -> T) -> T {
        read(&mut self.session().model)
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

impl<M: Model> Monitor for OfflineMonitor<M> {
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
            Request::PriorState(()) => {
                let json = serde_json::to_string(&self.session().model.prior_state()).unwrap_or_default();
                Ok(Response::PriorState(TraceRequest { json }))
            }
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
            // Hooks run around a provider's operations, and no provider runs here.
            Request::RegisterResourceHook(_)
            | Request::RegisterErrorHook(_)
            | Request::RequirePulumiVersion(_) => Ok(empty),
            Request::Callback(_) => Err(Status::Unimplemented),
        })
    }
}
