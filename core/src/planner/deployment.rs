//! One deployment: each resource that the program registers, turned into steps.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::aliases::Renames;
use super::cascade::{self, Dependents};
use super::diff::{self, Kind};
use super::plan::{Failure, FailureKind, Op, Step};
use super::state::{Life, Resource, State, name_of};
use super::verdict::{UNCERTAIN, Verdict, tidy};
use super::{Rules, Setup, defaults, ignore};
use crate::embedded::{Answer, Goal, Model, Target};
use crate::path::PropertyPath;
use crate::urn::STACK_TYPE;
use crate::value::{Properties, Value};

/// What has become of an old resource so far.
#[derive(Default)]
pub(super) struct Slot {
    pub life: Life,
    /// The program registered it, under this URN or another.
    pub claimed: bool,
    /// It has left the state.
    pub gone: bool,
    /// Why it is replaced, for the step that deletes it at the end.
    pub reasons: Vec<String>,
    /// The step that left it alone or updated it.
    pub keeping_step: Option<usize>,
    /// The step that deleted it ahead of a resource that it depends on.
    pub cascade_step: Option<usize>,
    /// Why a provider might have done that too.
    pub doubt: Option<String>,
}

impl Slot {
    pub fn is_present(&self) -> bool {
        !self.gone && self.life != Life::Deleted
    }

    pub fn remains(&self) -> bool {
        !self.gone && (!self.claimed || self.life == Life::Superseded)
    }
}

/// What became of a registered resource, as far as it matters to those that follow.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    /// Its place in the new state.
    pub index: usize,
    pub created: bool,
    pub replaced: bool,
    pub may_replace: bool,
    /// An input changed to an unknown value.
    pub unsettled: bool,
    /// It was updated, and outputs that its provider computed were kept as they were.
    pub stale: bool,
}

impl Outcome {
    /// Whether its unknown outputs are taken to have new values.
    pub fn moves(&self) -> bool {
        self.created || self.replaced || self.unsettled
    }
}

/// The model of a [`Planner`](super::Planner).
pub struct Deployment {
    target: Target,
    pub(super) rules: Arc<Rules>,
    pub(super) old: Arc<State>,
    /// One for each old resource.
    pub(super) slots: Vec<Slot>,
    /// The position of each old URN, not counting superseded resources.
    pub(super) live: HashMap<String, usize>,
    pub(super) dependents: Dependents,
    pub(super) new: Vec<Arc<Resource>>,
    pub(super) default_providers: BTreeMap<String, Properties>,
    pub(super) outcomes: HashMap<String, Outcome>,
    pub(super) renames: Renames,
    /// The URNs that were deleted, except dependents that have come back.
    pub(super) deleted: HashSet<String>,
    pub(super) remote: HashSet<String>,
    ids: Ids,
    pub(super) steps: Vec<Step>,
    pub(super) batch: usize,
    pub(super) error: Option<Failure>,
    /// Some resource's outputs are not all known.
    pub(super) withheld: bool,
    /// Some output that the old state's program could read is unknown now.
    pub(super) newly_unknown: bool,
}

/// Makes up ids of the form `<name>-<n>` that no resource of either state has.
struct Ids {
    taken: HashSet<String>,
    counts: HashMap<String, usize>,
}

impl Ids {
    fn next(&mut self, name: &str) -> String {
        let count = self.counts.entry(name.to_owned()).or_default();
        loop {
            *count += 1;
            let id = format!("{name}-{count}");
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
}

impl Model for Deployment {
    fn accept(&mut self, goal: Goal) -> Answer {
        let index = self.new.len();
        // After an error the engine takes no more steps. The program gets unknowns, so that it ends quietly.
        if self.error.is_none() {
            self.error = self.deploy(goal).err();
        }
        let answer =
            |resource: &Arc<Resource>| Answer { id: resource.id.clone(), outputs: resource.outputs.clone() };
        self.new.get(index).map(answer).unwrap_or_default()
    }
}

impl Deployment {
    pub(super) fn new(setup: &Setup, old: Arc<State>) -> Self {
        let mut default_providers: BTreeMap<String, Properties> = BTreeMap::new();
        for (key, value) in &setup.config {
            if let Some((package, key)) = key.split_once(':') {
                default_providers
                    .entry(package.to_owned())
                    .or_default()
                    .insert(key.to_owned(), value.as_str().into());
            }
        }
        let live = old.resources().enumerate().filter(|(_, resource)| resource.life != Life::Superseded);
        Self {
            target: setup.target.clone(),
            rules: setup.rules.clone(),
            slots: old.resources().map(|resource| Slot { life: resource.life, ..Slot::default() }).collect(),
            live: live.map(|(position, resource)| (resource.urn.clone(), position)).collect(),
            dependents: cascade::index(&old),
            ids: Ids {
                taken: old.resources().map(|resource| resource.id.clone()).collect(),
                counts: HashMap::new(),
            },
            old,
            new: Vec::new(),
            default_providers,
            outcomes: HashMap::new(),
            renames: Renames::default(),
            deleted: HashSet::new(),
            remote: HashSet::new(),
            steps: Vec::new(),
            batch: 0,
            error: None,
            withheld: false,
            newly_unknown: false,
        }
    }

    fn deploy(&mut self, goal: Goal) -> Result<(), Failure> {
        let position = self.find_old(&goal)?;
        let delete_first = goal.options.delete_before_replace;
        if goal.remote {
            self.remote.insert(goal.urn.clone());
        }
        let mut new = Resource::wanted(goal);
        let old = position.map(|position| self.old.resources[position].clone());
        let adopted = |old: &Resource| {
            !old.external && new.import_id == *if old.import_id.is_empty() { &old.id } else { &old.import_id }
        };
        let outcome = match position.zip(old.as_deref()) {
            _ if new.external => self.read(position, &mut new),
            _ if new.custom && !new.import_id.is_empty() && !old.as_deref().is_some_and(adopted) => {
                self.import(position, &mut new)
            }
            None => {
                self.make(&mut new);
                self.push_all(&[Op::Create], &new, vec!["created: it is not in the state".to_owned()]);
                Outcome { created: true, ..Outcome::default() }
            }
            Some((position, _)) if self.deleted.remove(&new.urn) => {
                let cause =
                    self.slots[position].cascade_step.and_then(|at| self.steps.get(at)?.reasons.first());
                let reasons = cause.cloned().into_iter().collect();
                self.make(&mut new);
                self.push_all(&[Op::Replace, Op::CreateReplacement], &new, reasons);
                Outcome { replaced: true, ..Outcome::default() }
            }
            Some((position, old)) if old.external => {
                self.make(&mut new);
                let reasons = vec!["replaced: it was only read before, and is managed now".to_owned()];
                self.supersede(position, Op::CreateReplacement, &new, reasons);
                Outcome { created: true, ..Outcome::default() }
            }
            Some((position, old)) => self.revisit(position, old, &mut new, delete_first)?,
        };
        if let Some(position) = position {
            self.slots[position].claimed = true;
        }
        let is_remote = self.remote.contains(&new.urn);
        let is_blind = new.custom && (outcome.created || outcome.replaced || !self.old.exported) || is_remote;
        let holds_unknown = new.outputs.values().any(Value::contains_unknown);
        self.withheld |= is_blind || holds_unknown;
        self.newly_unknown |= outcome.unsettled || self.old.exported && (is_blind || holds_unknown);
        self.outcomes.insert(new.urn.clone(), Outcome { index: self.new.len(), ..outcome });
        self.new.push(Arc::new(new));
        Ok(())
    }

    fn find_old(&mut self, goal: &Goal) -> Result<Option<usize>, Failure> {
        let conflict = |urn: &str, other: &str| Failure {
            kind: FailureKind::AliasConflict,
            message: format!(
                "`{}` and `{}` both claim to be {urn}; remove an alias",
                name_of(other),
                goal.name
            ),
            urn: Some(goal.urn.clone()),
        };
        if let Some(other) = self.renames.claimant(&goal.urn) {
            return Err(conflict(&goal.urn, other));
        }
        if let Some(position) = self.live.get(&goal.urn) {
            return Ok(Some(*position));
        }
        let former = self.renames.former_urns(goal, &self.target);
        let Some((urn, position)) = former.iter().find_map(|urn| Some((urn, *self.live.get(urn)?))) else {
            return Ok(None);
        };
        if let Some(other) = self.renames.claimant(urn).or(self.outcomes.contains_key(urn).then_some(urn)) {
            return Err(conflict(urn, other));
        }
        self.renames.insert(urn, &goal.urn);
        Ok(Some(position))
    }

    /// Stands in for a provider that creates the resource.
    fn make(&mut self, new: &mut Resource) {
        if new.custom {
            new.id = self.ids.next(name_of(&new.urn));
            defaults::generate_name(new);
            new.outputs = new.inputs.clone();
        }
    }

    fn read(&mut self, position: Option<usize>, new: &mut Resource) -> Outcome {
        let old = position.map(|position| (position, self.old.resources[position].clone()));
        let is_same = old.as_ref().is_some_and(|(_, old)| old.id == new.id);
        let mut outcome = Outcome { created: !is_same, ..Outcome::default() };
        new.outputs = new.inputs.clone();
        match old {
            Some((position, old)) if !is_same && !old.external => {
                let reasons =
                    vec!["replaced: the program now reads another resource in its place".to_owned()];
                self.supersede(position, Op::ReadReplacement, new, reasons);
                outcome.replaced = true;
            }
            _ => {
                new.outputs
                    .extend(old.filter(|_| is_same).into_iter().flat_map(|(_, old)| old.outputs.clone()));
                self.push_all(&[Op::Read], new, Vec::new());
            }
        }
        outcome
    }

    fn import(&mut self, position: Option<usize>, new: &mut Resource) -> Outcome {
        new.id.clone_from(&new.import_id);
        new.outputs = new.inputs.clone();
        let mut reasons = vec![
            "imported: it has the `import` option, with an id that is not in the state".to_owned(),
            format!(
                "{UNCERTAIN}it can't be read offline; if it differs from the program, it is updated as well"
            ),
        ];
        match position.filter(|_| !self.deleted.contains(&new.urn)) {
            Some(position) => {
                reasons.insert(0, "replaced: another resource is imported in its place".to_owned());
                self.supersede(position, Op::ImportReplacement, new, reasons);
            }
            None => self.push_all(&[Op::Import], new, reasons),
        }
        Outcome { created: true, ..Outcome::default() }
    }

    /// Plans a resource that is in the old state.
    fn revisit(
        &mut self,
        position: usize,
        old: &Resource,
        new: &mut Resource,
        delete_first: Option<bool>,
    ) -> Result<Outcome, Failure> {
        let mut wanted = new.inputs.clone();
        defaults::carry(&old.inputs, &mut wanted);
        let mut inputs = wanted.clone();
        let missed = ignore::restore(&new.ignore_changes, &old.inputs, &mut inputs);
        let ignored = diff::compare(&inputs, &wanted, false).into_iter();
        let ignored =
            ignored.filter(|it| !matches!(it.kind, Kind::NewUnknown { both: true } | Kind::Contents));
        let ignored: Vec<String> = ignored.map(|it| it.place()).collect();

        let is_remote = self.remote.contains(&new.urn);
        // Not every remote component records its inputs.
        let compared =
            if is_remote && self.old.exported && old.inputs.is_empty() { &old.inputs } else { &inputs };
        let mut verdict = self.judge(old, self.slots[position].life, new, compared)?;
        let mut reasons = Vec::new();
        if old.urn != new.urn {
            reasons.push(format!("renamed: an alias matches {}", old.urn));
        }
        if !verdict.causes.is_empty() {
            reasons.extend(tidy(std::mem::take(&mut verdict.causes)));
            let taken =
                ignored.iter().map(|place| format!("not ignored: the successor takes the program's {place}"));
            reasons.extend(tidy(taken.filter(|_| new.custom).collect()));
            self.replace(position, new, reasons, delete_first, &verdict)?;
            return Ok(Outcome { replaced: true, ..Outcome::default() });
        }

        if let Some(doubt) = self.slots[position].doubt.take() {
            verdict.doubt(doubt, true);
        }
        if is_remote {
            verdict.doubt(
                "it is a remote component, whose provider may change or replace its children",
                verdict.changed,
            );
        }
        reasons.extend(tidy(verdict.details));
        reasons.extend(tidy(ignored.iter().map(|place| format!("ignored: {place}")).collect()));
        reasons.extend(
            missed
                .iter()
                .map(|place| format!("not ignored: the engine can't follow {place} through both versions")),
        );
        reasons.extend(tidy(verdict.doubts));

        new.id.clone_from(&old.id);
        let mut stale = false;
        if new.custom {
            new.inputs = inputs;
            new.outputs = old.outputs.clone();
            stale = verdict.changed && echo_changes(old, new);
        } else {
            // The engine records a component's top-level inputs as the program gave them, ignored or not.
            let nested = |text: &&String| PropertyPath::parse(text).is_ok_and(|path| path.0.len() > 1);
            ignore::restore(new.ignore_changes.iter().filter(nested), &old.inputs, &mut new.inputs);
            if is_remote && !verdict.changed {
                new.outputs = old.outputs.clone();
            }
        }
        if let Some(step) = self.push(if verdict.changed { Op::Update } else { Op::Same }, new, reasons) {
            step.may_replace = verdict.may_replace;
            self.slots[position].keeping_step = Some(self.steps.len() - 1);
        }
        let unsettled = verdict.unsettled || is_remote && verdict.changed;
        Ok(Outcome { may_replace: verdict.may_replace, unsettled, stale, ..Outcome::default() })
    }

    fn replace(
        &mut self,
        position: usize,
        new: &mut Resource,
        mut reasons: Vec<String>,
        delete_first: Option<bool>,
        verdict: &Verdict,
    ) -> Result<(), Failure> {
        let refuse = |kind, obstacle: &str, cure: &str| {
            let message =
                format!("`{}` {obstacle} and can't be replaced ({}); {cure}", new.name(), reasons.join("; "));
            Err(Failure { kind, message, urn: Some(new.urn.clone()) })
        };
        if new.protect && self.old.resources[position].protect {
            return refuse(FailureKind::ProtectedReplace, "is protected", "remove `protect` to allow it");
        }
        if !new.import_id.is_empty() {
            return refuse(
                FailureKind::ImportedReplace,
                "has the `import` option",
                "remove the option to allow it",
            );
        }
        if new.protect {
            reasons.push("not protected: `protect` is new, and doesn't cover the old resource".to_owned());
        }
        if new.retain_on_delete && !self.old.resources[position].retain_on_delete {
            reasons
                .push("not retained: retainOnDelete is new, and doesn't cover the old resource".to_owned());
        }
        let is_deleted = self.slots[position].life == Life::Deleted;
        if delete_first.unwrap_or(verdict.provider_deletes_first) {
            let wish = if delete_first.is_some() {
                "deleteBeforeReplace is set"
            } else {
                "the provider asks for it"
            };
            reasons.push(format!("deleted first: {wish}"));
            self.delete_dependents(position, &new.urn)?;
            if !is_deleted {
                self.delete(position, Op::DeleteReplaced, reasons.clone())?;
            }
        } else if !is_deleted {
            if delete_first.is_none() && new.custom && self.rules.get(new.type_token()).is_none() {
                let type_token = new.type_token();
                reasons.push(format!(
                    "{UNCERTAIN}there are no rules for `{type_token}`, so the provider may delete it first"
                ));
            }
            self.make(new);
            self.supersede(position, Op::CreateReplacement, new, reasons);
            return Ok(());
        }
        self.make(new);
        self.push_all(&[Op::Replace, Op::CreateReplacement], new, reasons);
        Ok(())
    }

    /// Puts a successor in place, and leaves the old resource for the end.
    fn supersede(&mut self, position: usize, op: Op, new: &Resource, reasons: Vec<String>) {
        self.push_all(&[op, Op::Replace], new, reasons.clone());
        let slot = &mut self.slots[position];
        slot.gone = slot.life == Life::Deleted;
        (slot.life, slot.reasons) = (Life::Superseded, reasons);
    }

    fn push_all(&mut self, ops: &[Op], resource: &Resource, reasons: Vec<String>) {
        for op in ops {
            self.push(*op, resource, reasons.clone());
        }
    }

    /// Adds a step in a batch of its own, unless the resource is the root.
    pub(super) fn push(&mut self, op: Op, resource: &Resource, reasons: Vec<String>) -> Option<&mut Step> {
        self.batch += 1;
        if resource.type_token() == STACK_TYPE {
            return None;
        }
        self.steps.push(Step {
            op,
            urn: resource.urn.clone(),
            type_token: resource.type_token().to_owned(),
            name: resource.name().to_owned(),
            reasons,
            may_replace: false,
            reaches_provider: resource.custom
                && matches!(op, Op::Create | Op::CreateReplacement | Op::Update),
            is_final: false,
            batch: self.batch,
        });
        self.steps.last_mut()
    }
}

/// Stands in for a provider that updates the resource. Returns whether it has outputs that are no inputs.
fn echo_changes(old: &Resource, new: &mut Resource) -> bool {
    new.outputs.retain(|key, _| new.inputs.contains_key(key) || !old.inputs.contains_key(key));
    let changed = new
        .inputs
        .iter()
        .filter(|(key, value)| old.inputs.get(*key) != Some(value) || !new.outputs.contains_key(*key));
    let changed: Properties = changed.map(|(key, value)| (key.clone(), value.clone())).collect();
    new.outputs.extend(changed);
    new.outputs.keys().any(|key| !new.inputs.contains_key(key))
}
