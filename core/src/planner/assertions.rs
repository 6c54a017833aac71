//! Questions about a plan, for the testing APIs of every language.

use std::collections::{BTreeSet, HashSet};

use super::gate::Gate;
use super::plan::{Op, Plan, Step};
use super::wording::remarks::EMPTY_RUN;
use crate::spelling::{self, Tolerance};
use crate::text::escape;

impl Plan {
    /// A resource's operations, in order.
    pub fn ops(&self, name: &str) -> Result<Vec<String>, String> {
        let steps = self.steps_of(name).map_err(|cause| self.explain(&cause))?;
        Ok(steps.iter().map(|step| step.op.as_str().to_owned()).collect())
    }

    /// The reasons for a resource's steps, each once.
    pub fn reasons(&self, name: &str) -> Result<Vec<String>, String> {
        let steps = self.steps_of(name).map_err(|cause| self.explain(&cause))?;
        let mut said = HashSet::new();
        Ok(steps
            .iter()
            .flat_map(|step| &step.reasons)
            .filter(|reason| said.insert(*reason))
            .cloned()
            .collect())
    }

    /// Checks one of the manual's assertions, named without `assert_`. The error ends with the plan.
    pub fn check(&self, assertion: &str, args: &[String]) -> Result<(), String> {
        let args: Vec<&str> = args.iter().map(String::as_str).collect();
        self.judge(assertion, &args).map_err(|cause| self.explain(&cause))
    }

    pub(super) fn explain(&self, cause: &str) -> String {
        format!("{}\n\n{}", escape(&self.secrets.mask_names(cause)), self.to_text(false))
    }

    fn judge(&self, assertion: &str, args: &[&str]) -> Result<(), String> {
        if assertion == "fails" {
            let text = args.first().copied().unwrap_or_default();
            let failure =
                self.error.as_ref().ok_or("expected the deployment to fail, but it would succeed")?;
            return require(failure.message.contains(text), || {
                format!("expected an error that contains {text:?}")
            });
        }
        require(self.error.is_none(), || "the deployment would fail".to_owned())?;
        if let ("no_changes" | "same" | "not_replaced", Some(token)) = (assertion, self.unmocked.first()) {
            return Err(format!("can't tell, because the invoke `{token}` has no mock"));
        }
        match (assertion, args) {
            ("kept", [selector]) => {
                let gate = Gate { keep: vec![(*selector).to_owned()], ..Gate::default() };
                let ruling =
                    gate.judge(self).map_err(|cause| cause.trim_start_matches("--keep ").to_owned())?;
                let findings = ruling.stopped.iter().map(|it| {
                    let headline = it.headline();
                    let outcome = headline.strip_prefix(&it.rule).unwrap_or(&headline);
                    format!("expected `{selector}` to be kept{outcome}: {}", it.details().join("; "))
                });
                require(ruling.passed, || Vec::from_iter(findings).join(". "))
            }
            ("no_changes", []) if self.steps.is_empty() => Err(format!("can't tell, because {EMPTY_RUN}")),
            ("no_changes", []) => {
                match self.steps.iter().find(|step| !matches!(step.op, Op::Same | Op::Read)) {
                    Some(step) => Err(format!(
                        "expected no changes, but `{}` has a step: {}",
                        step.name,
                        step.op.as_str()
                    )),
                    None => {
                        self.steps.iter().try_for_each(|step| is_certain(step, step.may_change, "change"))
                    }
                }
            }
            ("same", [name]) => {
                self.expect(name, "to be left alone", |ops| ops == [Op::Same])?;
                self.steps_of(name)?.iter().try_for_each(|step| is_certain(step, step.may_change, "change"))
            }
            ("created", [name]) => self.expect(name, "to be created", |ops| ops == [Op::Create]),
            ("updated", [name]) => {
                self.expect(name, "to be updated in place", |ops| ops == [Op::Update])?;
                self.steps_of(name)?
                    .iter()
                    .try_for_each(|step| is_certain(step, step.may_replace, "be replaced"))
            }
            ("deleted", [name]) => self.expect(name, "to be deleted", |ops| ops == [Op::Delete]),
            ("replaced", [name]) => self.expect(name, "to be replaced", |ops| ops.contains(&Op::Replace)),
            ("deleted_first", [name]) => {
                self.expect(name, "to be deleted first", |ops| ops[0] == Op::DeleteReplaced)
            }
            ("not_replaced", [name]) => {
                let destructive = [Op::Replace, Op::DeleteReplaced, Op::Delete];
                self.expect(name, "to be neither replaced nor deleted", |ops| {
                    !ops.iter().any(|op| destructive.contains(op))
                })?;
                let steps = self.steps_of(name)?;
                let is_predecessor =
                    |it: &&Step| it.type_token == steps[0].type_token && it.amounts_to(Op::Delete);
                if let Some(gone) =
                    self.steps.iter().find(is_predecessor).filter(|_| steps[0].op == Op::Create)
                {
                    return Err(format!(
                        "`{name}` is created while `{}` of the same type is deleted; if they are one resource, give \
                         it an alias, such as aliases: [\"{}\"]",
                        gone.name, gone.urn
                    ));
                }
                steps.iter().try_for_each(|step| is_certain(step, step.may_replace, "be replaced"))
            }
            ("deleted_before", [first, second]) => {
                require(self.deletion(first)? < self.deletion(second)?, || {
                    format!(
                        "expected `{first}` to be deleted before `{second}`, but the engine doesn't promise that"
                    )
                })
            }
            _ => Err(format!("there is no assertion `{assertion}` that takes {} arguments", args.len())),
        }
    }

    fn expect(&self, name: &str, wish: &str, holds: impl Fn(&[Op]) -> bool) -> Result<(), String> {
        let ops: Vec<Op> = self.steps_of(name)?.iter().map(|step| step.op).collect();
        let words: Vec<&str> = ops.iter().map(|op| op.as_str()).collect();
        require(holds(&ops), || format!("expected `{name}` {wish}, but its steps are: {}", words.join(", ")))
    }

    /// The batch in which a resource is deleted.
    fn deletion(&self, name: &str) -> Result<usize, String> {
        let steps = self.steps_of(name)?;
        let deletion = steps.iter().find(|step| matches!(step.op, Op::Delete | Op::DeleteReplaced));
        deletion
            .map(|step| step.batch)
            .ok_or_else(|| format!("expected `{name}` to be deleted, but it is not"))
    }

    /// The steps of the one resource with this name, `type::name` or URN. There is at least one.
    fn steps_of(&self, name: &str) -> Result<Vec<&Step>, String> {
        let named = |step: &Step| {
            step.name == name
                || step.urn == name
                || name.split_once("::") == Some((&step.type_token, &step.name))
        };
        let steps: Vec<_> = self.steps.iter().filter(|step| named(step)).collect();
        let urns: Vec<&str> =
            BTreeSet::from_iter(steps.iter().map(|step| step.urn.as_str())).into_iter().collect();
        match urns.len() {
            1 => Ok(steps),
            0 => {
                let near = spelling::nearest(
                    name,
                    self.steps.iter().map(|step| step.name.as_str()),
                    Tolerance::Loose,
                );
                let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                Err(format!("the plan has no resource `{name}`{hint}"))
            }
            _ => Err(format!("`{name}` is ambiguous; use `type::name` or one of: {}", urns.join(", "))),
        }
    }
}

fn is_certain(step: &Step, is_doubted: bool, risk: &str) -> Result<(), String> {
    require(!is_doubted, || {
        let doubts = step.doubts.iter().map(|it| format!(": {}; to settle it, {}", it.cause, it.cure));
        format!("`{}` may still {risk}{}", step.name, doubts.take(1).collect::<String>())
    })
}

fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause()) }
}
