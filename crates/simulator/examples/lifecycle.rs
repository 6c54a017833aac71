//! Registers a database with the three lifecycle options, and plans an edit of it on a simulated stack.

use std::error::Error;
use std::sync::mpsc;

use ferrule_core::dialect::Dialect;
use ferrule_core::input::Input;
use ferrule_core::runtime::{Backend, Declaration, Event, Registration, ResourceKind, Runtime, Settings};
use ferrule_simulator::{TestRun, TestStack};

/// The program. Under the Pulumi CLI, its backend would be `Backend::Engine`.
fn program(run: &TestRun, engine: &str, storage: f64) -> Result<(), Box<dyn Error>> {
    let settings = Settings { dry_run: true, ..Settings::new(Dialect::NEUTRAL, &run.project, &run.stack) };
    let (wake, woken) = mpsc::channel();
    let runtime = Runtime::start(settings, Backend::Embedded(run.monitor.clone()), move || {
        wake.send(()).unwrap_or(())
    })?;

    let stack = runtime.declare(Declaration {
        type_token: "pulumi:pulumi:Stack".into(),
        name: format!("{}-{}", run.project, run.stack),
        kind: ResourceKind::Component,
        ..Declaration::default()
    })?;
    runtime.register(stack, Registration::default(), None)?;

    let database = runtime.declare(Declaration {
        type_token: "aws:rds/instance:Instance".into(),
        name: "db".into(),
        ..Declaration::default()
    })?;
    let inputs = vec![("engine".into(), engine.into()), ("allocatedStorage".into(), Input::Number(storage))];
    let options = vec![
        ("ignoreChanges".into(), Input::List(vec!["allocatedStorage".into()])),
        ("replaceOnChanges".into(), Input::List(vec!["engine".into()])),
        ("deleteBeforeReplace".into(), Input::Bool(true)),
    ];
    runtime.register(database, Registration { inputs, options, ..Registration::default() }, None)?;

    // Only a finish that succeeds says that every resource was registered.
    let finish = runtime.finish()?;
    loop {
        woken.recv()?;
        for event in runtime.drain() {
            match event {
                Event::Done(ticket, outcome) if ticket == finish => return Ok(outcome.map(drop)?),
                _ => {}
            }
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let stack = TestStack::default();
    let first = stack.begin(None)?;
    program(&first, "mysql", 20.0)?;
    stack.up(&first)?;

    let second = stack.begin(None)?;
    program(&second, "postgres", 50.0)?;
    let plan = stack.plan(&second);
    println!("{}", plan.to_text(false));
    assert_eq!(plan.ops("db")?, ["delete-replaced", "replace", "create-replacement"]);
    Ok(())
}
