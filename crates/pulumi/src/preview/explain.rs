//! The reasons for a preview's steps, from what the engine and the providers said.

use std::collections::{BTreeMap, HashMap, HashSet};

use ferrule_core::path::PropertyPath;
use ferrule_core::urn::split_provider_reference;
use ferrule_core::value::{Properties, UNKNOWN, Value};
use ferrule_plan::diff::{self, ChangeKind, DiffDetail, ignore, input_path, is_watched, key_of};
use ferrule_plan::state::{Existence, Link, Resource};
use ferrule_plan::{Op, ProviderChange};

use super::digest::PreviewStep;
use super::reasons;

/// What a preview prints in place of a secret.
const MASK: &str = "[secret]";

/// A preview's values, with each `[secret]` turned into an unknown secret.
pub fn with_secrets(fields: &Properties) -> Properties {
    fn restored(value: &Value) -> Value {
        match value {
            Value::List(items) => Value::List(items.iter().map(restored).collect()),
            Value::Map(fields) => Value::Map(with_secrets(fields)),
            _ if value.as_str() == Some(MASK) => Value::secret(Value::Unknown),
            _ => value.clone(),
        }
    }
    fields.iter().map(|(key, value)| (key.clone(), restored(value))).collect()
}

/// All that a preview says about one resource.
#[derive(Default)]
pub struct History<'a> {
    pub old: Option<&'a Resource>,
    pub new: Option<&'a Resource>,
    /// Its steps, each with its position in the preview.
    pub records: Vec<(usize, Op, &'a PreviewStep)>,
}

/// The history of each resource, by its new URN.
pub struct Histories<'a> {
    pub all: HashMap<&'a str, History<'a>>,
    pub new_urns: HashMap<&'a str, &'a str>,
}

/// A path that the provider or the engine reports as changed.
pub struct Change {
    pub path: PropertyPath,
    pub text: String,
    /// The path is inside a secret, so the preview doesn't show whether its new value is known.
    pub is_masked: bool,
    replaces: bool,
}

impl History<'_> {
    pub fn position(&self, op: Op) -> Option<usize> {
        self.records.iter().find(|record| record.1 == op).map(|record| record.0)
    }

    pub fn has(&self, op: Op) -> bool {
        self.position(op).is_some()
    }

    /// The position of the step for the program's registration of the resource.
    pub fn registered_at(&self) -> Option<usize> {
        self.records.iter().find(|record| record.2.after().is_some()).map(|record| record.0)
    }

    /// Whether a provider creates, changes or imports the resource.
    pub fn reaches_provider(&self) -> bool {
        let ops = [Op::Create, Op::Update, Op::CreateReplacement, Op::Import, Op::ImportReplacement];
        self.new.is_some_and(|new| new.custom) && ops.iter().any(|op| self.has(*op))
    }

    /// Whether a targeted preview left the resource out. The engine then shows a `same` step with a copy of the old
    /// state, including outputs. A resource that the engine has examined has no outputs yet.
    pub fn is_copied(&self) -> bool {
        let is_copy =
            |new: &Resource| new.view_of.is_empty() && (!new.outputs.is_empty() || !new.id.is_empty());
        self.records.iter().any(|(_, op, record)| *op == Op::Same && record.after().is_some_and(is_copy))
    }

    /// Like `is_copied`, but also true for an unchanged resource without outputs, where the two cases look alike.
    pub fn may_be_left_out(&self) -> bool {
        self.is_copied() || self.old.is_some_and(|old| old.outputs.is_empty()) && self.has(Op::Same)
    }

    /// A reason for each ignored path at which the replacement gets the program's value.
    fn no_longer_ignored(&self) -> Vec<String> {
        let (Some(old), Some(new)) = (self.old, self.new.filter(|it| it.custom)) else { return Vec::new() };
        let mut restored = (*new.inputs).clone();
        ignore::restore(&new.ignore_changes, &old.inputs, &mut restored);
        reasons::summarize(
            ignore::overridden(&restored, &new.inputs).iter().map(|it| reasons::replacement_takes(it)),
        )
    }

    /// The position of its deletion, if that comes before its replacement exists.
    pub fn deleted_first(&self) -> Option<usize> {
        let is_live = |record: &PreviewStep| {
            record.before().is_none_or(|old| old.existence != Existence::PendingDelete)
        };
        let deletion =
            self.records.iter().find(|(_, op, record)| *op == Op::DeleteReplaced && is_live(record))?.0;
        let replacements = [Op::CreateReplacement, Op::ReadReplacement, Op::ImportReplacement];
        replacements
            .into_iter()
            .filter_map(|op| self.position(op))
            .all(|at| at > deletion)
            .then_some(deletion)
    }

    fn replace_keys(&self) -> impl Iterator<Item = &str> {
        self.records.iter().flat_map(|record| record.2.replace_reasons.iter().flatten()).map(String::as_str)
    }

    /// How it passes from a replaced provider to its successor, if it does.
    pub fn provider_change(&self) -> Option<ProviderChange> {
        let (old, new) = (&self.old?.provider, &self.new?.provider);
        let ((old_urn, old_id), (new_urn, new_id)) =
            (split_provider_reference(old)?, split_provider_reference(new)?);
        (old_urn == new_urn && old_id != new_id).then(|| ProviderChange {
            old: old.clone(),
            is_done: new_id != UNKNOWN,
            replaces: self.replace_keys().any(|key| key == "provider"),
        })
    }

    pub fn changes(&self) -> Vec<Change> {
        let records = || self.records.iter().map(|record| record.2);
        let mut found: BTreeMap<PropertyPath, (ChangeKind, bool)> = BTreeMap::new();
        for (text, detail) in records().flat_map(|record| record.detailed_diff.iter().flatten()) {
            let kind = match detail.kind.split('-').next() {
                Some("add") => ChangeKind::Added,
                Some("delete") => ChangeKind::Removed,
                _ => ChangeKind::Changed,
            };
            let path = PropertyPath::parse(text).unwrap_or_else(|_| PropertyPath::guess(text));
            found.insert(path, (kind, detail.kind.ends_with("-replace")));
        }
        for key in records().flat_map(|record| record.diff_reasons.iter().flatten()) {
            if !found.keys().any(|path| key_of(path) == key || path.to_string() == *key) {
                let replaces = self.replace_keys().any(|it| it == key);
                found.insert(self.path_of(key), (ChangeKind::Changed, replaces));
            }
        }
        for key in self.replace_keys().filter(|key| self.has_input(key)) {
            if !found.iter().any(|(path, (_, replaces))| *replaces && key_of(path) == key) {
                found.entry(self.path_of(key)).or_insert((ChangeKind::Changed, true)).1 = true;
            }
        }
        // The engine compares a component's inputs itself, and doesn't say which differ.
        if let (true, Some(old), Some(new)) = (found.is_empty() && self.has(Op::Update), self.old, self.new) {
            found.extend(
                diff::compare(&old.inputs, &new.inputs, false)
                    .into_iter()
                    .map(|it| (it.path, (it.kind, false))),
            );
        }
        found.into_iter().map(|(path, (kind, replaces))| self.change(path, kind, replaces)).collect()
    }

    fn has_input(&self, key: &str) -> bool {
        [self.old, self.new].into_iter().flatten().any(|it| it.inputs.contains_key(key))
    }

    /// Some providers give a whole path as a key.
    fn path_of(&self, key: &str) -> PropertyPath {
        let parsed = PropertyPath::parse(key).ok().filter(|_| !self.has_input(key));
        parsed.unwrap_or_else(|| input_path(key))
    }

    fn change(&self, path: PropertyPath, kind: ChangeKind, replaces: bool) -> Change {
        let is_masked = |value: &Value| value.as_str() == Some(MASK) || value.peel().1;
        let sides = || [self.old, self.new].into_iter().flatten().flat_map(|it| [&it.inputs, &it.outputs]);
        let secret_at = (1..=path.0.len()).find(|depth| {
            let head = PropertyPath(path.0[..*depth].to_vec());
            sides().any(|fields| diff::at(fields, &head).is_some_and(is_masked))
        });
        let value = self.new.and_then(|new| diff::at(&new.inputs, &path));
        let is_unknown = value == Some(&Value::Unknown);
        let kind = if is_unknown { ChangeKind::NewUnknown { both: false } } else { kind };
        let text = reasons::change(&diff::place(&path, secret_at), kind);
        Change { is_masked: secret_at.is_some(), path, text, replaces }
    }
}

impl<'a> Histories<'a> {
    pub fn current_urn(&self, urn: &'a str) -> &'a str {
        self.new_urns.get(urn).unwrap_or(&urn)
    }

    /// Whether an output may be unknown, so that an `apply` on it didn't run.
    pub fn has_unknown_outputs(&self) -> bool {
        self.all.values().any(History::reaches_provider)
    }

    pub fn get(&self, urn: &str) -> Option<&History<'a>> {
        self.all.get(self.new_urns.get(urn).copied().unwrap_or(urn))
    }

    fn is_replaced(&self, urn: &str) -> bool {
        self.get(urn).is_some_and(|it| it.has(Op::Replace))
    }

    /// Whether only unknown inputs force the replacement of `urn`, and no resource that they come from is sure to be
    /// new. `provisional` has the earlier resources of which that is true.
    pub fn is_provisional(&self, urn: &str, provisional: &HashSet<String>) -> bool {
        let Some((history, new)) = self.get(urn).and_then(|it| Some((it, it.new?))) else { return false };
        let steps = [Op::CreateReplacement, Op::Replace, Op::DeleteReplaced];
        let is_plain = history.records.len() == steps.len()
            && steps.iter().all(|op| history.has(*op))
            && history.old.is_some_and(|old| old.urn == new.urn);
        let may_stay = |source: &String| {
            let is_new = |it: &History<'_>| it.has(Op::Create) || it.has(Op::Replace);
            provisional.contains(source) || !self.get(source).is_some_and(is_new)
        };
        let forcing = Vec::from_iter(history.changes().into_iter().filter(|it| it.replaces));
        let differences =
            history.old.map(|old| diff::compare(&old.inputs, &new.inputs, false)).unwrap_or_default();
        let may_be_unchanged = |it: &Change| {
            let mut within = differences
                .iter()
                .filter(|other| other.touches(&it.path) || other.path.covers(&it.path))
                .peekable();
            within.peek().is_some()
                && within.all(|other| matches!(other.kind, ChangeKind::NewUnknown { .. }))
                && new.sources.of(key_of(&it.path)).iter().all(may_stay)
        };
        is_plain && !forcing.is_empty() && forcing.iter().all(may_be_unchanged)
    }

    /// The reasons for one of a resource's steps.
    pub fn reasons(&self, history: &History<'a>, op: Op, record: &PreviewStep) -> Vec<String> {
        let renamed = history.old.zip(history.new).filter(|(old, new)| old.urn != new.urn);
        let mut reasons = Vec::from_iter(renamed.map(|(old, _)| reasons::renamed(&old.urn)));
        let is_leftover = record.before().is_some_and(|old| old.existence == Existence::PendingDelete);
        match op {
            Op::Same | Op::Read => {}
            Op::Create => reasons.push(reasons::CREATED.to_owned()),
            Op::Import => reasons.push(reasons::IMPORTED.to_owned()),
            Op::Update => reasons.extend(self.update(history)),
            Op::Delete | Op::DeleteReplaced if is_leftover && !history.has(Op::Replace) => {
                reasons.push(reasons::LEFT_OVER.to_owned());
            }
            Op::Delete if history.new.is_some() => reasons.push(reasons::VANISHED.to_owned()),
            Op::Delete | Op::Discard => reasons.push(reasons::UNDECLARED.to_owned()),
            _ => reasons.extend([self.replacement(history), history.no_longer_ignored()].concat()),
        }
        if matches!(op, Op::Delete | Op::DeleteReplaced)
            && record.before().is_some_and(|old| old.retain_on_delete)
        {
            reasons.push(reasons::RETAINED.to_owned());
        }
        reasons
    }

    fn update(&self, history: &History<'a>) -> Vec<String> {
        let changes = history.changes();
        if changes.is_empty() {
            let is_retried = history.old.is_some_and(|old| old.failed_to_initialize);
            return vec![if is_retried { reasons::RETRIED } else { reasons::UNEXPLAINED_UPDATE }.to_owned()];
        }
        [
            reasons::summarize(changes.iter().map(|it| reasons::updated(&it.text))),
            self.upstreams(history, changes.iter()),
        ]
        .concat()
    }

    fn replacement(&self, history: &History<'a>) -> Vec<String> {
        if let Some(deleted_as_dependent) = self.deleted_as_dependent(history) {
            let afterwards = match history.position(Op::Replace) {
                Some(_) => None,
                None if history.new.is_some() => Some(reasons::LOST),
                None => Some(reasons::UNDECLARED),
            };
            return std::iter::once(deleted_as_dependent).chain(afterwards.map(str::to_owned)).collect();
        }
        let changes = history.changes();
        let forcing = || changes.iter().filter(|change| change.replaces);
        let patterns = history.new.and_then(|new| new.watched().ok()).unwrap_or_default();
        let mut reasons = reasons::summarize(forcing().map(|change| {
            match is_watched(&patterns, key_of(&change.path), &change.path, DiffDetail::Detailed) {
                true => reasons::watched(&change.text),
                false => reasons::forced(&change.text),
            }
        }));
        reasons.extend(self.upstreams(history, forcing()));
        if reasons.is_empty() {
            reasons.push(self.other_cause(history));
        }
        reasons.extend(history.deleted_first().map(|_| reasons::FIRST_BY_EITHER.to_owned()));
        reasons
    }

    /// The cause of a replacement that no input explains.
    fn other_cause(&self, history: &History<'a>) -> String {
        let (Some(old), Some(new)) = (history.old, history.new) else {
            return reasons::UNEXPLAINED_REPLACEMENT.to_owned();
        };
        let has_key = |key: &str| history.replace_keys().any(|it| it == key);
        if let Some((leader, option)) =
            new.replacement_sources().find(|(urn, option)| has_key(option) && self.is_replaced(urn))
        {
            return reasons::follows(leader, option);
        }
        let causes = [
            (history.has(Op::ReadReplacement), reasons::READ_INSTEAD),
            (history.has(Op::ImportReplacement), reasons::IMPORTED_INSTEAD),
            (old.external, reasons::NOW_MANAGED),
            (old.custom != new.custom, reasons::CHANGES_KIND),
            (has_key("provider"), reasons::OTHER_PROVIDER),
            (old.tainted, reasons::TAINTED),
            (has_key("id"), reasons::REQUESTED),
            (new.trigger != Value::Null, reasons::TRIGGERED),
            (old.failed_to_initialize, reasons::RETRY_WATCHED),
            (old.existence == Existence::PendingReplacement, reasons::ALREADY_DELETED),
        ];
        causes
            .into_iter()
            .find(|(holds, _)| *holds)
            .map_or(reasons::UNEXPLAINED_REPLACEMENT, |it| it.1)
            .to_owned()
    }

    /// The reason for a dependent that is deleted first. The engine gives none, so this looks for a linked resource
    /// that is deleted first later on.
    fn deleted_as_dependent(&self, history: &History<'a>) -> Option<String> {
        let own = history.deleted_first()?;
        let is_explained = |(_, op, record): &(usize, Op, &PreviewStep)| {
            *op == Op::Replace && record.replace_reasons.as_ref().is_some_and(|keys| !keys.is_empty())
        };
        if history.records.iter().any(is_explained) {
            return None;
        }
        let goes_later = |urn| self.get(urn).and_then(History::deleted_first).is_some_and(|at| at > own);
        let links = history.old?.links().filter(|(urn, _)| goes_later(urn));
        let is_named =
            |link: &Link| matches!(link, Link::Input(key) if history.replace_keys().any(|it| it == &**key));
        let (urn, link) = links.min_by_key(|(_, link)| (!is_named(link), matches!(link, Link::Input(_))))?;
        Some(reasons::deleted_as_dependent(&link, urn))
    }

    /// A reason for each replaced resource that a changed input comes from.
    fn upstreams<'c>(&self, history: &History<'a>, changes: impl Iterator<Item = &'c Change>) -> Vec<String> {
        let Some(new) = history.new else { return Vec::new() };
        let keys = std::collections::BTreeSet::from_iter(changes.map(|change| key_of(&change.path)));
        let sources = keys.into_iter().flat_map(|key| new.sources.of(key).iter().map(move |urn| (key, urn)));
        let replaced = sources.filter(|(_, urn)| self.is_replaced(urn));
        reasons::summarize(replaced.map(|(key, urn)| reasons::input_from(key, urn)))
    }
}
