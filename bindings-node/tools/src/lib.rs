//! The `ferrule` command, and the test stack behind `ferrule/testing`.
//!
//! A deployment never loads this module. No Rust object may pass between two shared libraries, so a program that runs
//! in the test's own process reaches the simulator over loopback, as a program that the command starts does.
#![allow(missing_docs, reason = "each method calls the Rust one of the same name, which has the docs")]

use std::collections::BTreeMap;

use ferrule_core::grpc::Server;
use ferrule_plan::Report;
use ferrule_project::Host;
use napi::Result;
use napi_derive::napi;

fn thrown(error: impl ToString) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}

fn host(node: String, package_folder: String) -> Host {
    Host { node: Some(node.into()), node_package: Some(package_folder.into()), python: None }
}

/// Runs the `ferrule` command, and returns its exit status.
#[napi(catch_unwind)]
pub fn run_cli(args: Vec<String>, node: String, package_folder: String) -> i32 {
    ferrule_cli::run(args, host(node, package_folder))
}

#[napi]
pub struct TestStack(ferrule_simulator::TestStack);

#[napi]
impl TestStack {
    #[napi(constructor, catch_unwind)]
    pub fn new(mut options: String, folder: Option<String>) -> Result<Self> {
        if let Some(folder) = folder {
            options = ferrule_project::project_options(folder.as_ref(), &options).map_err(thrown)?;
        }
        ferrule_simulator::TestStack::new(&options, ferrule_pulumi::read_state).map(Self).map_err(thrown)
    }

    /// Runs the project in `folder` to its end.
    #[napi(catch_unwind)]
    pub fn run_project(
        &self,
        folder: String,
        config: Option<String>,
        node: String,
        package_folder: String,
    ) -> Result<TestRun> {
        let host = host(node, package_folder);
        let run = ferrule_project::run_project(&self.0, folder.as_ref(), config.as_deref(), &host);
        Ok(TestRun(run.map_err(thrown)?, None))
    }

    #[napi(catch_unwind)]
    pub fn begin(&self, config: Option<String>) -> Result<TestRun> {
        let run = self.0.begin(config.as_deref()).map_err(thrown)?;
        let server = Server::start(run.monitor.clone())?;
        Ok(TestRun(run, Some(server)))
    }

    #[napi(catch_unwind)]
    pub fn plan(&self, run: &TestRun) -> Plan {
        Plan(self.0.plan(&run.0))
    }

    #[napi(catch_unwind)]
    pub fn up(&self, run: &TestRun) -> Result<Plan> {
        self.0.up(&run.0).map(Plan).map_err(thrown)
    }
}

/// One run of a program on a [`TestStack`]. It has a server if the program runs in this process.
#[napi]
pub struct TestRun(ferrule_simulator::TestRun, Option<Server>);

#[napi]
impl TestRun {
    /// The simulator's address, the project's name, the stack's name and the configuration.
    #[napi(catch_unwind)]
    pub fn settings(&self) -> (String, String, String, BTreeMap<String, String>) {
        let address = self.1.as_ref().map(Server::address).unwrap_or_default();
        (address, self.0.project.clone(), self.0.stack.clone(), self.0.config.clone())
    }

    #[napi(catch_unwind)]
    pub fn abandon(&self) {
        self.0.abandon();
    }

    #[napi(catch_unwind)]
    pub fn missing_mocks(&self) -> Option<String> {
        self.0.missing_mocks()
    }
}

#[napi]
pub struct Plan(Report);

#[napi]
impl Plan {
    #[napi(catch_unwind)]
    pub fn json(&self) -> String {
        self.0.to_json()
    }

    #[napi(catch_unwind)]
    pub fn text(&self) -> String {
        self.0.to_text(false)
    }

    #[napi(catch_unwind)]
    pub fn ops(&self, name: String) -> Result<Vec<String>> {
        self.0.ops(&name).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn reasons(&self, name: String) -> Result<Vec<String>> {
        self.0.reasons(&name).map_err(thrown)
    }

    /// Returns why the assertion with this name doesn't hold, or null if it does.
    #[napi(catch_unwind)]
    pub fn check(&self, name: String, args: Vec<String>) -> Result<Option<String>> {
        let unknown = || thrown(format_args!("there is no assertion `{name}`"));
        Ok(self.0.check(&name, &args).ok_or_else(unknown)?.err().map(|it| it.to_string()))
    }
}
