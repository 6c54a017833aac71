//! The rounds of `ferrule up`.

use std::collections::HashSet;
use std::io::Write;

use ferrule_core::Code;
use ferrule_core::urn::name_of;
use ferrule_plan::{Decision, Denial, Gate, Op, Plan, PriorResource, Report, forbid_deletions};
use ferrule_process::{PrivateFile, interrupts, stderr};
use ferrule_project::Host;
use ferrule_pulumi::{Arguments, Cli, Deployed, Leeway, PreviewOptions, UpOptions, Violation};

use super::progress::Progress;
use super::refresh::Refreshes;
use super::remainder::Remainder;
use super::stops::Stop;
use super::{applies, consent};
use crate::outcome::{Error, Status};
use crate::{args, gating, output};

/// Each round but the first two must have changed something, or have been stopped for a new reason.
const MAX_ROUNDS: usize = 25;

/// How the command ends, with its word in the JSON.
type Ending = (Status, &'static str);

struct Rounds<'a> {
    args: &'a args::Up,
    cli: Cli,
    gate: Gate,
    leeway: Leeway,
    progress: Progress,
    refreshes: Refreshes,
    remainder: Remainder,
    /// The latest plan that the user was shown.
    shown: Report,
    /// The resources whose deletion or replacement has been agreed to, and not yet done.
    agreed: HashSet<String>,
    /// The kept resources that the previous round may have been stopped for.
    suspects: Vec<String>,
}

pub fn run(args: &args::Up, host: &Host) -> Result<Status, Error> {
    let arguments = Arguments::for_up(&args.pulumi).map_err(ferrule_pulumi::CliError::from)?;
    let mut cli = args.project.cli(arguments.clone(), host)?;
    cli.instructions.keep.clone_from(&args.gate.keep);
    let gate = Gate { is_enforced: true, ..args.gate.to_gate() };
    let mut rounds = Rounds {
        args,
        cli,
        leeway: Leeway { allows_updates: !gate.deny.contains(&Denial::Op(Op::Update)), ..Leeway::default() },
        gate,
        progress: Progress::default(),
        refreshes: Refreshes::default(),
        remainder: Remainder::new(arguments),
        shown: Report::default(),
        agreed: HashSet::new(),
        suspects: Vec::new(),
    };
    // An interrupt between two runs of the CLI still gets the report.
    let _deferral = interrupts::Deferral::begin();
    let ending = loop {
        match rounds.next() {
            Ok(None) => {}
            Ok(Some(ending)) => break ending,
            Err(error) if rounds.progress.rounds == 0 => return Err(error),
            Err(error) => break failure(&error.to_string()),
        }
    };
    rounds.report(if interrupts::received().is_some() && ending.1 != "deployed" {
        (Status::Failure, "interrupted")
    } else {
        ending
    })
}

fn failure(message: &str) -> Ending {
    stderr::line("error", &Code::ProcessFailed.label_once(message));
    (Status::Failure, "failed")
}

impl Rounds<'_> {
    /// Runs one round. None means that another must follow.
    fn next(&mut self) -> Result<Option<Ending>, Error> {
        let update_plan = PrivateFile::new()?;
        let mut plan = self.preview(&update_plan)?;
        self.refreshes.preview(&self.cli, &mut plan, self.args.yes, &self.args.gate)?;
        if self.args.gate.show_values {
            ferrule_plan::add_values(&mut plan);
        }
        let (report, decision) = gating::judge(plan, &self.gate)?;
        report.secrets.add_all(&self.shown.secrets);
        if report.error.is_none() {
            self.progress.expect(&report);
        }
        if let Some(ending) = self.agree(&report, &decision)? {
            return Ok(Some(ending));
        }
        if interrupts::received().is_some() {
            return Ok(Some((Status::Failure, "interrupted")));
        }
        if self.refreshes.is_pending() {
            return self.refresh(&report, decision);
        }
        self.hold(&report, &decision);
        let options = UpOptions {
            update_plan: &update_plan,
            leeway: &self.leeway,
            ignores_protect: decision.ignores_protect,
            keeps_stdout_free: self.args.json || self.args.gate.markdown,
        };
        let deployed = self.cli.up(&report, &options)?;
        self.progress.add(&deployed);
        Ok(match Stop::of(&deployed, &report, &self.gate, &decision) {
            _ if deployed.succeeded => Some((Status::Success, "deployed")),
            Stop::Refused(cause) => Some(self.refusal(&cause)),
            _ if interrupts::received().is_some() => Some((Status::Failure, "interrupted")),
            Stop::Failed => Some(failure("`pulumi up` failed")),
            Stop::Differed { suspects } => {
                self.suspects = suspects;
                self.prepare_next(deployed, &report, decision)
            }
        })
    }

    /// Writes the refresh that the user has agreed to. The next round previews its effect. Returns why there is none.
    fn refresh(&mut self, plan: &Plan, decision: Decision) -> Result<Option<Ending>, Error> {
        let gone = match self.refreshes.write(&self.cli, plan)? {
            Ok(gone) => gone,
            Err(cause) => return Ok(Some(failure(&plan.secrets.mask(&cause.message)))),
        };
        let is_lost =
            |it: &&PriorResource| gone.contains(&it.urn) && decision.conditions.contains_key(&it.new_urn);
        if let Some(lost) = plan.existing.iter().find(is_lost) {
            let cause = format!(
                "the kept `{}` has gone since the preview, and the refresh has recorded that",
                name_of(&lost.urn)
            );
            return Ok(Some(self.refusal(&cause)));
        }
        let earlier = self.gate.earlier.get_or_insert_default();
        earlier.conditions.extend(decision.conditions);
        earlier.approvals.extend(decision.approvals);
        Ok(None)
    }

    /// Previews the round. What the preview can't know to be destroyed, and must stay, is left for the engine to refuse.
    fn preview(&mut self, update_plan: &PrivateFile) -> Result<Plan, Error> {
        let options = PreviewOptions { update_plan: Some(update_plan), ..self.args.gate.preview_options() };
        let mut plan = self.remainder.preview(&mut self.cli, &options, &self.progress)?;
        self.refreshes.retry_with_live_values(&self.cli, &mut plan, &self.args.gate)?;
        self.leeway.unreplaced = self.gate.forbid_provisional(&mut plan)?;
        let missing = self.gate.doubtful_deletions(&plan)?;
        let declared = applies::find_declared(&self.cli, &self.remainder.arguments, &plan, &missing)?;
        self.leeway.undeleted = declared.keys().cloned().collect();
        forbid_deletions(&mut plan, declared);
        self.remainder.declared.extend(self.leeway.undeleted.iter().cloned());
        Ok(plan)
    }

    /// Shows the plan and asks, unless it destroys only what the user has agreed to. Returns why not to deploy.
    fn agree(&mut self, report: &Report, decision: &Decision) -> Result<Option<Ending>, Error> {
        let destroys =
            report.steps.iter().filter(|it| it.amounts_to(Op::Delete) || it.amounts_to(Op::Replace));
        let news = Vec::from_iter(destroys.map(|it| it.urn.clone()).filter(|urn| !self.agreed.contains(urn)));
        if self.gate.earlier.is_some() && decision.passed && news.is_empty() {
            // The preview still doesn't show the cascade that the engine refused.
            let names =
                Vec::from_iter(self.suspects.iter().map(|urn| format!("`{}`", name_of(urn)))).join(", ");
            let cause = format!(
                "unlike its preview, the deployment would delete a resource first, maybe the kept {names}"
            );
            return Ok((!self.suspects.is_empty()).then(|| self.refusal(&cause)));
        }
        self.shown = report.clone();
        match (self.args.json, self.args.yes) {
            (false, _) => output::print_report(report, self.args.gate.markdown, false)?,
            (true, false) => drop(write!(std::io::stderr(), "{}", report.to_text(false))),
            (true, true) => {}
        }
        let ending = match gating::conclude(report, decision, self.args.json || self.args.gate.markdown) {
            Status::Success if self.args.yes => None,
            Status::Success => match consent::ask() {
                Some(is_agreed) => (!is_agreed).then_some((Status::Failure, "declined")),
                None => {
                    stderr::line(
                        "error",
                        &Code::InvalidArgument.label("there is no terminal to ask at; pass --yes to deploy"),
                    );
                    Some((
                        if self.progress.rounds == 0 { Status::Usage } else { Status::Failure },
                        "declined",
                    ))
                }
            },
            Status::Denied => Some((Status::Denied, "refused")),
            status => Some((status, "failed")),
        };
        self.agreed.extend(news);
        Ok(ending)
    }

    /// Chooses the resources that the update plan holds more tightly.
    fn hold(&mut self, plan: &Plan, decision: &Decision) {
        self.leeway.unchanged = self.refreshes.stale(&self.cli, plan);
        // An input may be unknown in every preview, so a replacement that has proved needless would be listed again.
        let needless = self.remainder.violations.iter().filter(|it| it.1 == Violation::Needless);
        let needless = HashSet::<_>::from_iter(needless.map(|it| &it.0));
        let again = plan.steps.iter().filter(|it| it.op == Op::Replace && needless.contains(&it.urn));
        self.leeway.unreplaced.extend(again.map(|it| it.urn.clone()));
        // A provider's steps on views bypass the plan, so their owner gets only the values that were previewed.
        let views = plan
            .existing
            .iter()
            .filter(|it| !it.view_of.is_empty() && decision.conditions.contains_key(&it.new_urn));
        let owners = HashSet::<_>::from_iter(views.map(|it| &it.view_of));
        self.leeway.exact =
            plan.existing.iter().filter(|it| owners.contains(&it.urn)).map(|it| it.new_urn.clone()).collect();
    }

    /// Carries what a stopped round has shown into the next. Returns why there is none.
    fn prepare_next(&mut self, deployed: Deployed, plan: &Plan, decision: Decision) -> Option<Ending> {
        let is_repeated = deployed.done.is_empty() && deployed.violations == self.remainder.violations;
        if is_repeated || self.progress.rounds == MAX_ROUNDS {
            return Some(failure(&format!(
                "after {} rounds the deployment still differs from its preview, as the engine says above. Have the \
                 program declare the same resources and options in both",
                self.progress.rounds
            )));
        }
        for (urn, violation) in &deployed.violations {
            let root = plan.after.first().map(|it| &it.urn).filter(|_| urn.is_empty());
            if let Violation::Values(keys) = violation {
                self.leeway
                    .further_keys
                    .entry(root.unwrap_or(urn).clone())
                    .or_default()
                    .extend(keys.iter().cloned());
            }
        }
        let done = HashSet::<_>::from_iter(deployed.done.iter().map(|(op, urn)| (*op, urn)));
        let has = |op, urn: &String| done.contains(&(op, urn));
        self.agreed.retain(|urn| {
            !(has(Op::CreateReplacement, urn) && (has(Op::DeleteReplaced, urn) || has(Op::Delete, urn)))
        });
        let earlier = self.gate.earlier.get_or_insert_default();
        earlier.conditions.extend(decision.conditions);
        earlier.approvals.extend(decision.approvals);
        earlier.replaced = self.progress.urns_with(&[Op::CreateReplacement]);
        self.refreshes.unforeseen.extend(deployed.violations.iter().map(|(urn, _)| urn.clone()));
        self.remainder.add(deployed, plan, &self.progress);
        stderr::line(
            "info",
            "the deployment differed from its preview and the engine stopped it; previewing what remains",
        );
        None
    }

    fn refusal(&self, cause: &str) -> Ending {
        stderr::line("denied", &Code::GateClosed.label(self.shown.secrets.mask_names(cause)));
        (Status::Denied, "refused")
    }

    fn report(&self, (status, outcome): Ending) -> Result<Status, Error> {
        let text = self.progress.to_text(outcome == "deployed", &self.shown.secrets);
        if self.args.json || self.args.gate.markdown {
            let _ = write!(std::io::stderr(), "{text}");
        }
        if self.args.gate.markdown {
            output::print(&ferrule_plan::markdown_block(&text))?;
        } else if !self.args.json {
            output::print(&format!("\n{text}"))?;
        }
        if self.args.json {
            let mut document = self.shown.to_json_value();
            document["deployment"] = self.progress.to_json(outcome, &self.shown.secrets);
            output::print_json(&document)?;
        }
        Ok(status)
    }
}
