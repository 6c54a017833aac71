//! Runs a project's program offline, against a monitor that this process serves on loopback.

use std::io::IsTerminal;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use ferrule_core::Code;
use ferrule_core::grpc::Server;
use ferrule_core::monitor::Monitor;
use ferrule_core::trace::OFFLINE_MONITOR;
use ferrule_plan::{Plan, State, Uncertainty};
use ferrule_process::{interrupts, stderr};
use ferrule_simulator::{Mocks, Model, OfflineMonitor, Recorder, RunContext, Setup, Simulator};

use crate::config::Config;
use crate::error::Result;
use crate::launch::{self, Host};
use crate::project::Project;
use crate::stack::Stack;

/// A project's program, configured for one stack.
pub struct Program {
    pub(crate) project: Project,
    pub(crate) stack: Stack,
    pub(crate) config: Config,
    pub(crate) host: Host,
}

impl Program {
    /// Reads the stack's configuration.
    pub fn load(project: Project, stack: Stack, host: &Host) -> Result<Self> {
        Ok(Self { config: Config::load(&project, &stack)?, project, stack, host: host.clone() })
    }

    /// The warnings and uncertainties about the configuration, and why the engine would refuse it.
    pub fn context(&self) -> &RunContext {
        &self.config.context
    }

    /// Prepares for a plan from a real stack's exported state, by noting what a deployment of that stack depends on
    /// besides the state and the project's files. With `ask_plugins`, the plan asks the installed provider plugins.
    pub fn compare_with_real_stack(&mut self, ask_plugins: bool) {
        let (project, context) = (&self.project, &mut self.config.context);
        context.ask_plugins = ask_plugins;
        let refresh = std::env::var("PULUMI_OPTION_REFRESH").unwrap_or_default();
        if project.manifest["options"]["refresh"] == "always" || !["", "false", "0"].contains(&&*refresh) {
            let cause = "each deployment refreshes the stack first, and may find that a resource has changed";
            let remedy = "run `ferrule preview`, which refreshes too";
            context.uncertainties.push(Uncertainty { cause: cause.to_owned(), remedy });
        }
        // If other stacks have files, `Config` has already noted that this stack's file is missing.
        if !project.manifest.is_null() && project.stacks().is_empty() {
            let stack = &self.stack.target.stack;
            let cause = format!(
                "the stack `{stack}` has no stack file, so its configuration may be kept in Pulumi ESC"
            );
            let remedy = "run `ferrule preview`; or, if it has no configuration, give it an empty stack file";
            context.uncertainties.push(Uncertainty { cause, remedy });
        }
    }

    /// Runs the program, and returns the monitor that recorded its requests and, if it failed, its error.
    pub fn record(&self, mocks: Arc<Mocks>) -> Result<(Arc<Recorder>, Option<String>)> {
        let recorder = Arc::new(Recorder::new(self.stack.target.clone(), mocks));
        let exit = self.run(&recorder)?;
        let mut error = self.context().config_error.clone().or(recorder.report().failure(exit));
        error.iter_mut().for_each(explain_breakpoint);
        Ok((recorder, error))
    }

    /// Runs the program, and returns the plan that starts from `old` and the state that the plan would leave.
    pub fn simulate(&self, setup: &Setup, old: State) -> Result<(Plan, State)> {
        let setup = Setup { config: self.config.values.clone(), ..setup.clone() };
        let simulator = Arc::new(Simulator::with_context(&setup, self.context().clone(), Arc::new(old)));
        let (mut plan, state) = simulator.finish(self.run(&simulator)?);
        plan.error.iter_mut().for_each(|failure| explain_breakpoint(&mut failure.message));
        Ok((plan, state))
    }

    /// Runs the program as a preview, and says what was wrong with its exit, if anything. Like the engine, it starts no
    /// program whose configuration is invalid.
    pub(crate) fn run<M: Model>(&self, monitor: &Arc<OfflineMonitor<M>>) -> Result<Option<String>> {
        monitor.secrets().add_all(&self.config.secrets);
        if self.context().config_error.is_some() {
            return Ok(None);
        }
        let mut command = launch::launcher(&self.project, &self.host)?;
        let has_debugger = self.project.nodeargs()?.iter().any(|word| word.starts_with("--inspect"));
        let executable = command.get_program().into();
        let server = self.connect(&mut command, &self.project.entry, monitor.clone())?;
        let status = launch::run_masked(command, &monitor.secrets(), has_debugger);
        drop(server);
        interrupts::check()?;
        let status = status.map_err(|error| ferrule_process::Error::Run(executable, error))?;

        let report = monitor.report();
        report.messages.iter().for_each(|message| stderr::lines("info", message));
        Ok(match status.success() {
            true if report.completed => None,
            true => Some(Code::EarlyExit.label("the program exited before it had registered everything")),
            false => Some(Code::ProcessFailed.label(format!("the program failed ({status})"))),
        })
    }

    /// Serves `monitor` until the result is dropped, and gives a launcher the flags for running `entry` against it.
    pub(crate) fn connect(
        &self,
        launcher: &mut Command,
        entry: &Path,
        monitor: Arc<dyn Monitor>,
    ) -> Result<Server> {
        let Self { project, stack: Stack { target, organization, .. }, config, .. } = self;
        interrupts::check()?;
        let failed = |error| ferrule_process::Error::Run(launcher.get_program().into(), error);
        let server = Server::start(monitor).map_err(failed)?;
        let address = server.address();
        launcher
            .args([format!("--monitor={address}"), format!("--engine={address}")])
            .args([format!("--project={}", target.project), format!("--stack={}", target.stack)])
            .args([&format!("--organization={organization}"), "--parallel", "64", "--pwd"])
            .args([project.folder(), entry])
            .current_dir(project.folder())
            .envs(project.variables.iter().cloned())
            .env("PULUMI_CONFIG", serde_json::json!(config.values).to_string())
            .env("PULUMI_CONFIG_SECRET_KEYS", serde_json::json!(config.secret_keys).to_string())
            .env(OFFLINE_MONITOR, address)
            .env_remove(ferrule_core::switch::VARIABLE);
        Ok(server)
    }
}

/// Replaces the traceback with which Python's debugger ends when it has no input.
fn explain_breakpoint(error: &mut String) {
    if error.lines().any(|line| line.ends_with("bdb.BdbQuit")) && !std::io::stdin().is_terminal() {
        *error = Code::EarlyExit.label(
            "the program stopped at a breakpoint, but standard input is not a terminal; run the command in one, or set \
             PYTHONBREAKPOINT=0",
        );
    }
}
