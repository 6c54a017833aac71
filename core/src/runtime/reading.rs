//! Reads the prior state, only for a run that needs it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::gateway::Lane;
use super::report::About;
use super::shared::Shared;
use super::views::View;
use crate::diagnostic::Diagnostic;
use crate::monitor::{Request, Response};
use crate::prior::{self, Entry, PriorState};
use crate::value::{Properties, Value};
use crate::wire::{self, proto};
use crate::{Code, Error, Result, urn};

impl Shared {
    /// Starts to read what exists, so that it is read before the engine saves any rename that this run makes.
    pub fn want_existing(self: &Arc<Self>) {
        if !self.views.is_wanted.swap(true, Relaxed) {
            let shared = self.clone();
            let task = async move { shared.existing().await.map(drop) };
            self.spawn(task, |state, result| result.err().iter().for_each(|error| state.fail(error)));
        }
    }

    /// What exists. If that can't be read, a run that promises to keep resources fails, and any other warns.
    pub async fn existing(&self) -> Result<Option<&View>> {
        self.views.is_wanted.store(true, Relaxed);
        let read = || async {
            let cause = match self.read_existing().await {
                Ok(state) => return Ok(Some(View::new(state))),
                Err(cause) => cause,
            };
            let is_deployed_by_command = self.instructions.as_ref().is_some_and(|it| it.deploys.is_some());
            if is_deployed_by_command || !self.lock().config.keep.is_empty() {
                let needs = if is_deployed_by_command { "`ferrule up`" } else { "ferrule:keep" };
                let message = format_args!("{needs} needs the stack's state, but {cause}");
                return Err(Error::new(Code::StateUnavailable, message).of("ferrule"));
            }
            let text =
                format!("the checks that need the stack's state, such as same-object, are skipped: {cause}");
            self.report(About::default(), vec![Diagnostic::new(Code::StateUnavailable, text)])
                .await
                .map(|()| None)
        };
        self.views.existing.get_or_init(read).await.as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    /// The state as it is saved now. An error is the end of a sentence.
    pub async fn read_existing(&self) -> Result<PriorState, String> {
        if self.mocked {
            return Ok(PriorState::default());
        }
        if self.gateway.monitor.is_offline() {
            return match self.gateway.monitor.send(Request::PriorState(())).await {
                Ok(Response::PriorState(it)) => {
                    PriorState::parse(it.json.as_bytes()).map_err(|it| it.to_string())
                }
                _ => Err("the simulator didn't give it".to_owned()),
            };
        }
        let (name, folder) = (self.settings.full_stack_name(), self.settings.root_directory.clone());
        let export = tokio::task::spawn_blocking(move || prior::export(&name, folder.as_deref())).await;
        let state = export.map_err(|it| it.to_string())?.map_err(|it| it.to_string())?;
        if self.settings.is_inline && !self.engine_has(&state).await {
            return Err(
                "`pulumi stack export` gives another state than the engine has. Give this process the \
                        environment of the inline program's workspace, such as PULUMI_BACKEND_URL"
                    .to_owned(),
            );
        }
        Ok(state)
    }

    /// An inline program doesn't share the CLI's environment, so its export may come from another backend. This
    /// compares the resources and their plain string outputs with those that the engine reads.
    async fn engine_has(&self, state: &PriorState) -> bool {
        let args = Properties::from([("stackName".to_owned(), self.settings.full_stack_name().into())]);
        let request = proto::ResourceInvokeRequest {
            tok: "pulumi:pulumi:readStackResourceOutputs".to_owned(),
            args: Some(wire::encode(&args)),
            ..Default::default()
        };
        let answer = self.gateway.send(Lane::Root, request).await.ok().and_then(|it| it.r#return);
        let Some(Value::Map(saved)) = answer.and_then(|it| wire::decode_field(&it, "outputs").ok()?) else {
            return false;
        };
        let is_provider = |urn: &str| urn::type_of(urn).starts_with(urn::PROVIDER_PREFIX);
        let agrees = |entry: &Entry| {
            let Some(Value::Map(theirs)) = saved.get(&entry.urn).map(|it| it.peel().0) else { return false };
            let Some(Value::Map(theirs)) = theirs.get("outputs").map(|it| it.peel().0) else { return true };
            let own = entry.outputs().unwrap_or_default();
            own.iter().all(|(key, value)| value.as_str().is_none() || theirs.get(key) == Some(value))
        };
        saved.keys().all(|urn| is_provider(urn) || state.get(urn).is_some())
            && state.entries().iter().all(|it| it.delete || is_provider(&it.urn) || agrees(it))
    }

    /// The entry that the engine finds for a resource that the guard has seen.
    pub fn entry_of<'v>(&self, view: &'v View, urn: &str) -> Option<&'v Entry> {
        view.state.get(view.matches(&self.lock().lineages.aliased).renames.original(urn))
    }
}
