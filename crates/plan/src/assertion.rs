//! The assertions of the testing APIs, for every language.

use std::collections::BTreeSet;
use std::ops::Deref;

use ferrule_core::prior::alias_code;
use ferrule_core::selector::Selector;
use ferrule_core::spelling::{self, Tolerance};
use ferrule_core::urn::name_of;

use crate::gate::{GateError, Keeping, PlanIndex};
use crate::refactor;
use crate::steps::{Op, Plan, Step};
use crate::uncertainty::{self, Uncertainty};

/// The warning for a test whose program declared no resource.
pub const EMPTY_RUN: &str = "the program registered no resource. If it imports a module that declares them, the module \
                             cache kept that from running again: use `Stack.from_project` (`Stack.fromProject`), or \
                             declare them in a function";

/// Why an assertion doesn't hold.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Violation {
    #[error("the deployment would fail")]
    DeploymentFails,
    #[error("expected the deployment to fail, but it would succeed")]
    DeploymentSucceeds,
    #[error("expected an error that contains {0:?}")]
    OtherError(String),
    #[error("can't tell, because the invoke `{0}` has no mock")]
    MissingMock(String),
    #[error("can't tell, because {EMPTY_RUN}")]
    EmptyRun,
    #[error("the plan has no resource `{name}`{}", .nearest.iter().map(|it| format!("; did you mean `{it}`?")).collect::<String>())]
    NoSuchResource { name: String, nearest: Option<String> },
    #[error("`{name}` is ambiguous; use `type::name` or one of: {urns}")]
    AmbiguousName { name: String, urns: String },
    #[error("expected no changes, but `{name}` has a step: {op}")]
    Change { name: String, op: Op },
    #[error("expected `{name}` {expected}, but its steps are: {ops}")]
    OtherSteps { name: String, expected: &'static str, ops: String },
    #[error("`{name}` may still {risk}{}", .first.iter().map(|it| format!(": {}; {}", it.cause, uncertainty::advice(it.remedy))).collect::<String>())]
    Uncertain { name: String, risk: &'static str, first: Option<Uncertainty> },
    #[error(
        "`{name}` is created while `{old_name}` of the same type is deleted; if they are one resource, give it {alias}"
    )]
    PossibleRename { name: String, old_name: String, alias: String },
    #[error("expected `{0}` to be left alone, but it loses {1}")]
    Unprotected(String, String),
    #[error("expected `{0}` to be deleted, but it is not")]
    NotDeleted(String),
    #[error("expected `{0}` to be deleted before `{1}`, but the engine doesn't promise that")]
    DeletionOrder(String, String),
    #[error("{}", .0.join(". "))]
    NotKept(Vec<String>),
    #[error("{}", .0.to_string().trim_start_matches("--keep "))]
    Selector(#[from] GateError),
}

/// A plan with its index, so that an assertion about one resource doesn't scan them all.
#[derive(Clone, Copy)]
pub(crate) struct Indexed<'a> {
    pub plan: &'a Plan,
    pub index: &'a PlanIndex,
}

impl Deref for Indexed<'_> {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        self.plan
    }
}

type Checked = Result<(), Violation>;

/// Checks the assertion that the testing APIs call `assert_<name>`, or returns `None` if there is no such assertion. A
/// resource is given by its name, `type::name` or URN.
pub(crate) fn check(plan: Indexed<'_>, name: &str, arguments: &[String]) -> Option<Checked> {
    let has_steps = |name, expected, holds: fn(&[Op]) -> bool| expect(plan, name, expected, holds).map(drop);
    let checked = match (name, arguments) {
        ("fails", [] | [_]) => return Some(fails(plan, &arguments.concat())),
        ("no_changes", []) => has_all_mocks(plan).and(no_changes(plan)),
        ("same", [name]) => has_all_mocks(plan).and(same(plan, name)),
        ("not_replaced", [name]) => has_all_mocks(plan).and(not_replaced(plan, name)),
        ("updated", [name]) => updated(plan, name),
        ("created", [name]) => has_steps(name, "to be created", |ops| ops == [Op::Create]),
        ("deleted", [name]) => has_steps(name, "to be deleted", |ops| ops == [Op::Delete]),
        ("replaced", [name]) => has_steps(name, "to be replaced", |ops| ops.contains(&Op::Replace)),
        ("deleted_first", [name]) => {
            has_steps(name, "to be deleted first", |ops| ops[0] == Op::DeleteReplaced)
        }
        ("deleted_before", [first, second]) => deleted_before(plan, first, second),
        ("kept", [selector]) => kept(plan, selector),
        _ => return None,
    };
    Some(require(plan.error.is_none(), || Violation::DeploymentFails).and(checked))
}

fn has_all_mocks(plan: Indexed<'_>) -> Checked {
    plan.unmocked.first().map_or(Ok(()), |token| Err(Violation::MissingMock(token.clone())))
}

fn fails(plan: Indexed<'_>, text: &str) -> Checked {
    let failure = plan.error.as_ref().ok_or(Violation::DeploymentSucceeds)?;
    require(failure.message.contains(text), || Violation::OtherError(text.to_owned()))
}

fn no_changes(plan: Indexed<'_>) -> Checked {
    require(!plan.steps.is_empty(), || Violation::EmptyRun)?;
    match plan.steps.iter().find(|step| !matches!(step.op, Op::Same | Op::Read) || !step.loses.is_empty()) {
        Some(step) if step.op == Op::Same => cannot_change(step),
        Some(step) => Err(Violation::Change { name: step.name.clone(), op: step.op }),
        None => plan.steps.iter().try_for_each(cannot_change),
    }
}

fn same(plan: Indexed<'_>, name: &str) -> Checked {
    expect(plan, name, "to be left alone", |ops| ops == [Op::Same])?.into_iter().try_for_each(cannot_change)
}

fn updated(plan: Indexed<'_>, name: &str) -> Checked {
    let steps = expect(plan, name, "to be updated in place", |ops| ops == [Op::Update])?;
    steps.into_iter().try_for_each(cannot_be_replaced)
}

fn deleted_before(plan: Indexed<'_>, first: &str, second: &str) -> Checked {
    let is_ordered = deletion_batch(plan, first)? < deletion_batch(plan, second)?;
    require(is_ordered, || Violation::DeletionOrder(first.to_owned(), second.to_owned()))
}

/// The gate passes with this selector as `--keep`.
fn kept(plan: Indexed<'_>, selector: &str) -> Checked {
    let mut keeping = Keeping::new(&plan, plan.index);
    keeping.add_flag(selector, plan.error.is_none())?;
    let stopped = keeping.into_findings(false, &mut Vec::new());
    let findings = stopped.iter().map(|it| {
        let headline = it.headline();
        let outcome = headline.strip_prefix(&it.rule).unwrap_or(&headline);
        format!("expected `{selector}` to be kept{outcome}: {}", it.details().join("; "))
    });
    require(stopped.is_empty(), || Violation::NotKept(findings.collect()))
}

fn not_replaced(plan: Indexed<'_>, name: &str) -> Checked {
    let survives =
        |ops: &[Op]| !ops.iter().any(|op| matches!(op, Op::Replace | Op::DeleteReplaced | Op::Delete));
    let steps = expect(plan, name, "to be neither replaced nor deleted", survives)?;
    let is_predecessor = |it: &&Step| it.type_token == steps[0].type_token && it.amounts_to(Op::Delete);
    if steps[0].op == Op::Create
        && let Some(old) = plan.steps.iter().find(is_predecessor)
    {
        let new = &steps[0].urn;
        let pair = refactor::find(&plan).pairs.into_iter().find(|it| it.new == *new);
        let old = pair.as_ref().map_or(&old.urn, |it| &it.old);
        let language = plan.after.iter().find(|it| it.urn == *new).map(|it| it.language);
        let alias = alias_code(language.unwrap_or_default(), old, new);
        return Err(Violation::PossibleRename {
            name: name.to_owned(),
            old_name: name_of(old).to_owned(),
            alias,
        });
    }
    steps.into_iter().try_for_each(cannot_be_replaced)
}

/// Returns the resource's steps if their operations satisfy `holds`.
fn expect<'a>(
    plan: Indexed<'a>,
    name: &str,
    expected: &'static str,
    holds: impl Fn(&[Op]) -> bool,
) -> Result<Vec<&'a Step>, Violation> {
    let steps = steps_of(plan, name)?;
    let ops = Vec::from_iter(steps.iter().map(|step| step.op));
    let listed = || Vec::from_iter(ops.iter().map(Op::to_string)).join(", ");
    require(holds(&ops), || Violation::OtherSteps { name: name.to_owned(), expected, ops: listed() })?;
    Ok(steps)
}

fn deletion_batch(plan: Indexed<'_>, name: &str) -> Result<usize, Violation> {
    let deletion =
        steps_of(plan, name)?.into_iter().find(|it| matches!(it.op, Op::Delete | Op::DeleteReplaced));
    deletion.map(|step| step.batch).ok_or_else(|| Violation::NotDeleted(name.to_owned()))
}

/// The steps of the one resource with this name, `type::name` or URN. There is at least one.
pub(crate) fn steps_of<'a>(plan: Indexed<'a>, name: &str) -> Result<Vec<&'a Step>, Violation> {
    let is_named = |it: &&Step| {
        it.name == name || it.urn == name || name.split_once("::") == Some((&it.type_token, &it.name))
    };
    let nodes = BTreeSet::from_iter(Selector(name).names().flat_map(|name| plan.index.named(name)));
    let steps = nodes.into_iter().flat_map(|at| plan.index.steps(plan.plan, plan.index.urn(at)));
    let steps = Vec::from_iter(steps.filter(is_named));
    let urns = Vec::from_iter(BTreeSet::from_iter(steps.iter().map(|step| step.urn.as_str())));
    match urns.len() {
        1 => Ok(steps),
        0 => {
            let nearest = spelling::nearest(name, plan.steps.iter().map(|it| &*it.name), Tolerance::Loose);
            Err(Violation::NoSuchResource { name: name.to_owned(), nearest: nearest.map(str::to_owned) })
        }
        _ => Err(Violation::AmbiguousName { name: name.to_owned(), urns: urns.join(", ") }),
    }
}

fn cannot_change(step: &Step) -> Checked {
    require(step.loses.is_empty(), || Violation::Unprotected(step.name.clone(), step.loses.join(" and ")))?;
    require(!step.may_change, || uncertain(step, "change"))
}

fn cannot_be_replaced(step: &Step) -> Checked {
    require(!step.may_replace, || uncertain(step, "be replaced"))
}

fn uncertain(step: &Step, risk: &'static str) -> Violation {
    Violation::Uncertain { name: step.name.clone(), risk, first: step.uncertainties.first().cloned() }
}

fn require(holds: bool, violation: impl FnOnce() -> Violation) -> Checked {
    if holds { Ok(()) } else { Err(violation()) }
}
