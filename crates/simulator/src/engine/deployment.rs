//! One deployment, which turns each resource that the program registers into steps.

use std::collections::BTreeMap;
use std::sync::Arc;

use ferrule_core::dialect::Language;
use ferrule_core::prior::{Entry, to_state_json};
use ferrule_core::value::Value;
use ferrule_core::{urn, wire};
use ferrule_plan::risk_graph::Risk;
use ferrule_plan::state::{Call, DeclaredIn, Existence, Resource, Sources, State};
use ferrule_plan::{Failure, FailureKind, Plan};

use super::deletes::delete_leftovers;
use super::flows::{follow_cascades, follow_flows, follow_owners};
use super::functions::assess_functions;
use super::generator::StepGenerator;
use super::new_resources::Outcome;
use super::remote::keep_remote_children;
use super::settings::Settings;
use super::stack::Stack;
use super::{finish, validate};
use crate::assets;
use crate::messages::{Result, uncertainties};
use crate::monitor::{Answer, Goal, Model, RunReport};
use crate::setup::{RunContext, Setup};

/// The [`Model`] of a [`Simulator`](crate::Simulator).
pub struct Deployment {
    stack: Stack,
    generator: StepGenerator,
    /// The first error. The engine takes no step after it.
    error: Option<Failure>,
}

impl Model for Deployment {
    fn accept(&mut self, goal: Goal) -> Answer {
        // After an error the program gets unknown outputs, so that it ends without further errors.
        if self.error.is_some() {
            return Answer::default();
        }
        self.deploy(goal).map_err(|failure| self.error = Some(failure)).unwrap_or_default()
    }

    fn prior_state(&self) -> Vec<Entry> {
        let entry = |it: &Resource| Entry {
            urn: it.urn.clone(),
            id: it.id.clone(),
            custom: it.custom,
            parent: it.parent.to_string(),
            protect: it.protect,
            external: it.external,
            delete: it.existence == Existence::PendingDelete,
            import_id: it.import_id.clone(),
            inputs: serde_json::value::to_raw_value(&to_state_json(&it.inputs.clone())).ok(),
            ..Entry::default()
        };
        self.stack.old.state.iter().map(entry).collect()
    }

    fn called(&mut self, call: Call) {
        if self.error.is_none() && !call.is_method {
            let Call { token, provider, .. } = &call;
            self.error = validate::check_provider(token, token, provider, &self.stack.settings).err();
        }
        self.stack.call_count += 1;
        self.stack.calls.note(call);
    }
}

impl Deployment {
    pub(crate) fn new(setup: &Setup, context: RunContext, old: Arc<State>) -> Self {
        let settings = Settings::read(&setup.config);
        let refused = |message| Failure::new(FailureKind::Refused, message);
        let error = context.config_error.clone().map(refused).or(settings.as_ref().err().cloned());
        let stack = Stack::new(setup.clone(), context, settings.unwrap_or_default(), old);
        Self { generator: StepGenerator::new(&stack), stack, error }
    }

    /// Stops the plugins, and starts no more.
    pub(crate) fn stop_plugins(&mut self) {
        self.generator.plugins.stop();
    }

    /// Deletes what is left over, unless the program failed. Returns the plan and the new state.
    pub(crate) fn finish(&mut self, failure: Option<String>, report: &RunReport) -> (Plan, State) {
        self.stop_plugins();
        let Self { stack, generator: StepGenerator { steps, risks, plugins, diagnostics, .. }, error } = self;
        *error = error.take().or(failure.map(|message| Failure::new(FailureKind::Program, message)));
        if error.is_none() {
            keep_remote_children(stack, steps, risks);
            *error = delete_leftovers(stack, steps, risks).err();
        }
        for position in std::mem::take(&mut stack.old.deleted_first) {
            risks.raise(stack.renames.current(&stack.old[position].urn), Risk::DeletedFirst);
        }
        follow_owners(stack, risks);
        follow_cascades(stack, plugins, risks);
        risks.spread();
        assess_functions(stack, risks, report);
        (finish::plan(stack, steps, risks, diagnostics, error.clone(), report), finish::state(stack, report))
    }

    fn deploy(&mut self, mut goal: Goal) -> Result<Answer> {
        let Self { stack, generator, .. } = self;
        validate::check(&goal, &stack.settings)?;
        let position = stack.find_old(&goal)?;
        goal.inputs.values_mut().for_each(|input| assets::add_hashes(input, &stack.context.folder));
        generator.risks.everywhere.extend(goal.migrates.then(|| uncertainties::migrations(&goal.urn)));
        let mut new = wanted(goal);
        let outcome = generator.take_steps(stack, position, &mut new)?;
        if let Some(position) = position {
            stack.old.slots[position].claimed = true;
        }
        follow_flows(stack, &mut generator.risks, &new, outcome);
        let answer = Answer { id: new.id.clone(), outputs: (*new.outputs).clone() };
        stack.new.add(new, Outcome { calls_before: stack.call_count, ..outcome }, stack.old.state.exported);
        Ok(answer)
    }
}

/// The resource that a goal asks for, still without id and outputs.
fn wanted(goal: Goal) -> Resource {
    let (aliases, options) = (goal.old_names(), goal.options);
    let has_provider = (goal.custom || goal.remote) && !goal.type_token.starts_with(urn::PROVIDER_PREFIX);
    let trigger =
        options.replacement_trigger.map(|bytes| wire::decode_value(&bytes).unwrap_or(Value::Unknown));
    Resource {
        urn: goal.urn,
        declared: goal.type_token.starts_with(urn::PROVIDER_PREFIX).then(|| Arc::new(goal.inputs.clone())),
        inputs: goal.inputs.into(),
        custom: goal.custom,
        external: goal.read.is_some(),
        id: goal.read.unwrap_or_default(),
        parent: goal.parent.into(),
        provider: if has_provider { options.provider } else { String::new() },
        dependencies: options.depends_on,
        sources: Sources::new(goal.sources),
        protect: options.protect == Some(true),
        retain_on_delete: options.retain_on_delete == Some(true),
        deleted_with: options.deleted_with,
        replace_with: options.replace_with,
        ignore_changes: options.ignore_changes,
        secret_outputs: options.additional_secret_outputs,
        replace_on_changes: options.replace_on_changes,
        trigger: trigger.unwrap_or_default(),
        import_id: options.import,
        version: goal.version,
        place: DeclaredIn::Project,
        language: goal.position.map(|it| Language::of_file(&it.uri)).unwrap_or_default(),
        aliases,
        remote: goal.remote,
        providers: if goal.remote { options.providers } else { BTreeMap::new() },
        delete_first: options.delete_before_replace,
        transformed: goal.transformed,
        trace: goal.trace,
        ..Resource::default()
    }
}
