//! The planner, for `ferrule/testing`.

use ferrule_core::planner;
use napi::Result;
use napi_derive::napi;

use crate::inbound::RunSettings;
use crate::thrown;

#[napi]
pub struct TestStack(planner::TestStack);

#[napi]
pub struct TestRun(pub(crate) planner::TestRun);

#[napi]
pub struct Plan(planner::Plan);

#[napi]
impl TestStack {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String, folder: Option<String>) -> Result<Self> {
        let options =
            folder.map_or(Ok(options.clone()), |it| ferrule_cli::project_options(it.as_ref(), &options));
        options.and_then(|options| planner::TestStack::new(&options)).map(Self).map_err(thrown)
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
        let host = ferrule_cli::Host {
            node: Some(node.into()),
            node_package: Some(package_folder.into()),
            python: None,
        };
        ferrule_cli::run_project(&self.0, folder.as_ref(), config.as_deref(), &host)
            .map(TestRun)
            .map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn begin(&self, config: Option<String>) -> Result<TestRun> {
        self.0.begin(config.as_deref()).map(TestRun).map_err(thrown)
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

#[napi]
impl TestRun {
    #[napi(catch_unwind)]
    pub fn abandon(&self) {
        self.0.abandon();
    }

    #[napi(catch_unwind)]
    pub fn missing_mocks(&self) -> Option<String> {
        self.0.missing_mocks()
    }

    #[napi(catch_unwind)]
    pub fn settings(&self) -> RunSettings {
        let planner::TestRun { project, stack, config, .. } = &self.0;
        let config = config.clone().into_iter().collect();
        RunSettings { project: project.clone(), stack: stack.clone(), dry_run: true, config }
    }
}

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

    /// Why an assertion fails, if it does.
    #[napi(catch_unwind)]
    pub fn check(&self, assertion: String, args: Vec<String>) -> Option<String> {
        self.0.check(&assertion, &args).err()
    }
}
