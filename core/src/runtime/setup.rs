//! Setup requests, which must reach the engine before the requests that follow: features, packages, stack transforms
//! and hooks.

use std::fmt::Display;
use std::sync::Arc;

use super::endpoint::Role;
use super::events::{Resolved, Ticket};
use super::gateway::Lane;
use super::handle::Runtime;
use super::shared::Shared;
use crate::feature::{Feature, Features};
use crate::monitor::{self, Request, Response, Status};
use crate::options::CallbackId;
use crate::wire::proto;
use crate::{Code, Error, Result};

/// A function of the program that the engine is told about once, for the whole stack.
#[derive(Clone, Debug)]
pub enum StackCallback {
    /// Transforms every later resource.
    Transform,
    /// Transforms every later invoke.
    InvokeTransform,
    /// A hook that resources name in their options.
    Hook {
        /// Its name.
        name: String,
        /// Whether it runs in previews too.
        on_dry_run: bool,
        /// Whether its failure is only a warning.
        ignore_errors: bool,
    },
    /// An error hook that resources name in their options.
    ErrorHook {
        /// Its name.
        name: String,
    },
}

/// A package that a base plugin serves when given a parameter.
#[derive(Clone, Debug, Default)]
pub struct Package {
    /// The base plugin's name.
    pub base_name: String,
    /// The base plugin's version.
    pub base_version: String,
    /// Where the base plugin is downloaded from, or empty.
    pub download_url: String,
    /// The package's name, version and parameter.
    pub parameterization: Option<proto::Parameterization>,
    /// Whether it adds to the base package, and so shares its providers, rather than replacing it.
    pub extension: bool,
}

impl Runtime {
    /// Tells the engine about a function of the program. Every request that is not yet sent waits for this one, and none is
    /// sent if it fails, since they would go without their transform. The stack's own registration is the exception:
    /// it goes first, so that no transform meets it.
    pub fn register_callback(&self, what: StackCallback, function: CallbackId) -> Result<Ticket> {
        let shared = self.shared()?.clone();
        if matches!(what, StackCallback::Transform) && !shared.mocked {
            let missed = shared.lock().resources.missed_by("transform", |record| record.outcome.is_some());
            missed.map_or(Ok(()), |diagnostic| self.report(diagnostic, None, None))?;
        }
        let root = {
            let resources = &mut shared.lock().resources;
            let root = resources.root.filter(|_| !shared.mocked && matches!(what, StackCallback::Transform));
            root.filter(|root| resources.get(*root).is_ok_and(|record| record.submitted))
        };
        Ok(shared.clone().essential(async move {
            let mut setup = shared.gateway.setup.write().await;
            if let Some(root) = root {
                // If the root stack failed, the run has failed already.
                shared.registered(None, root).await.ok();
            }
            shared.lock().lineages.stack_transforms += usize::from(matches!(what, StackCallback::Transform));
            let sent = announce(&shared, setup.clone()?, what, function).await;
            sent.inspect_err(|error| *setup = Err(error.clone()))
        }))
    }

    /// Registers a package. The result is its reference, as text.
    pub fn register_package(&self, package: Package) -> Result<Ticket> {
        let shared = self.shared()?.clone();
        Ok(shared.clone().command(async move {
            require(shared.gateway.ready().await?, Feature::Parameterization, "parameterized packages")?;
            let Package { base_name, base_version: version, download_url, parameterization, extension } =
                package;
            let mut request = proto::RegisterPackageRequest {
                name: base_name.clone(),
                version,
                download_url,
                ..Default::default()
            };
            *(if extension { &mut request.extension } else { &mut request.parameterization }) =
                parameterization;
            let reference = shared.gateway.send(Lane::Call, request).await?.r#ref;
            if extension {
                shared.lock().base_packages.insert(reference.clone(), base_name);
            }
            Ok(Resolved::known(Some(reference.into())))
        }))
    }

    /// Fails unless the engine's version is within a range such as `>=3.200.0`.
    pub fn require_version(&self, range: String) -> Result<Ticket> {
        let shared = self.shared()?.clone();
        Ok(shared.clone().command(async move {
            let request = proto::RequirePulumiVersionRequest { pulumi_version_range: range };
            let checked = shared.gateway.send(Lane::Call, request).await;
            checked.map_err(|error| error.within("the required Pulumi version"))?;
            Ok(Resolved::known(None))
        }))
    }
}

async fn announce(
    shared: &Arc<Shared>,
    features: Features,
    what: StackCallback,
    function: CallbackId,
) -> Result<()> {
    let (feature, user, role) = match what {
        StackCallback::Transform => (Feature::Transforms, "transforms", Role::Transform),
        StackCallback::InvokeTransform => {
            (Feature::InvokeTransforms, "invoke transforms", Role::InvokeTransform)
        }
        StackCallback::Hook { .. } => (Feature::ResourceHooks, "resource hooks", Role::Hook),
        StackCallback::ErrorHook { .. } => (Feature::ErrorHooks, "error hooks", Role::ErrorHook),
    };
    require(features, feature, user)?;
    shared.start_callback_server()?;
    let callback = shared.endpoint.callback(role, function.0);
    let request = match what {
        StackCallback::Transform => Request::RegisterStackTransform(callback),
        StackCallback::InvokeTransform => Request::RegisterStackInvokeTransform(callback),
        StackCallback::Hook { name, on_dry_run, ignore_errors } => {
            Request::RegisterResourceHook(proto::RegisterResourceHookRequest {
                name,
                callback: Some(callback),
                on_dry_run,
                ignore_errors,
            })
        }
        StackCallback::ErrorHook { name } => {
            Request::RegisterErrorHook(proto::RegisterErrorHookRequest { name, callback: Some(callback) })
        }
    };
    shared
        .gateway
        .monitor
        .send(request)
        .await
        .map_err(|status| Error::from(status).within(format_args!("registering {user}")))?;
    Ok(())
}

pub(super) fn require(features: Features, feature: Feature, user: impl Display) -> Result<()> {
    if features.has(feature) {
        return Ok(());
    }
    Err(Error::new(
        Code::Unsupported,
        format_args!("this engine does not support {user}; update the Pulumi CLI"),
    ))
}

/// Asks the engine what it supports. It is the first task of a run, so every other one waits for it.
pub(super) async fn negotiate(shared: Arc<Shared>) -> Result<()> {
    let mut setup = shared.gateway.setup.write().await;
    *setup = ask_features(&shared)
        .await
        .map_err(|status| Error::from(status).of("asking what the engine supports"));
    setup.clone().map(drop)
}

async fn ask_features(shared: &Shared) -> Result<Features, Status> {
    match shared.gateway.monitor.send(Request::GetDeploymentInfo(())).await {
        Ok(Response::GetDeploymentInfo(info)) => Ok(Feature::all()
            .filter(|feature| info.supported_features.contains(&(*feature as i32)))
            .collect()),
        Ok(_) | Err(Status::Unimplemented) => {
            let questions = Feature::NAMED.map(|(feature, id)| {
                let (monitor, request) =
                    (shared.gateway.monitor.clone(), proto::SupportsFeatureRequest { id: id.to_owned() });
                (feature, tokio::spawn(async move { monitor::call(&*monitor, request).await }))
            });
            let mut features = Vec::new();
            for (feature, question) in questions {
                match question.await.map_err(|error| Status::Refused(error.to_string()))? {
                    Ok(answer) => features.extend(answer.has_support.then_some(feature)),
                    Err(Status::Unimplemented) => {}
                    Err(status) => return Err(status),
                }
            }
            Ok(features.into_iter().collect())
        }
        Err(status) => Err(status),
    }
}
