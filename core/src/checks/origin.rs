//! Which rule or transform added a path, and whether that path ever matched.
//!
//! A rule for many types needn't fit each of them. So a path that doesn't fit is reported only at the end of the run,
//! and only if it fitted no resource.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::diagnose::Problem;
use super::walk::Fault;
use crate::diagnostic::{Code, Diagnostic};
use crate::options::DescendantOptions;
use crate::type_pattern::TypePattern;

/// A piece of the user's code that adds paths to resources.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// Its name in messages, which also identifies it.
    label: String,
    scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    /// A function on the resource itself.
    OwnFunction,
    /// A function that is called for resources of any type.
    SharedFunction,
    OneType,
    ManyTypes,
}

impl Origin {
    /// A transform or a transformation, which `what` says. `own` is whether it was set on the resource itself.
    pub fn function(what: &str, position: Option<impl Display>, own: bool) -> Self {
        let label = position.map_or_else(|| format!("a {what}"), |at| format!("the {what} at {at}"));
        Self { label, scope: if own { Scope::OwnFunction } else { Scope::SharedFunction } }
    }

    /// Says that this code is the cause of a diagnostic.
    pub fn blame(&self, Diagnostic { code, text }: Diagnostic) -> Diagnostic {
        Diagnostic::new(code, format!("from {}, {text}", self.label))
    }

    /// Whether a fault on one resource is reported at once, and not only if the path fits no resource.
    pub(super) fn warns_of(&self, fault_kind: Fault) -> bool {
        match self.scope {
            Scope::OwnFunction => true,
            Scope::SharedFunction => fault_kind >= Fault::Typo,
            // A rule's malformed paths are reported where it is declared.
            Scope::OneType => fault_kind != Fault::Malformed,
            Scope::ManyTypes => fault_kind == Fault::Spelling,
        }
    }
}

/// Lifecycle options for resources that are chosen by type.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub options: DescendantOptions,
    pub(super) origin: Origin,
}

impl Rule {
    pub fn new(options: DescendantOptions, position: Option<impl Display>) -> Self {
        let at = position.map(|at| format!(" at {at}")).unwrap_or_default();
        let broad = TypePattern::new(&options.type_pattern).is_broad();
        let label = format!("the rule for `{}`{at}", options.type_pattern);
        Self {
            origin: Origin { label, scope: if broad { Scope::ManyTypes } else { Scope::OneType } },
            options,
        }
    }

    pub(super) fn is_broad(&self) -> bool {
        self.origin.scope == Scope::ManyTypes
    }
}

#[derive(Default)]
pub(crate) struct RuleUsage(Mutex<Usage>);

#[derive(Default)]
struct Usage {
    /// For each rule that hasn't matched yet, its type pattern and the types that it was compared with.
    rules: BTreeMap<String, Option<(String, BTreeSet<String>)>>,
    /// For each origin and path that hasn't fitted a resource yet, the notice to give at the end.
    paths: BTreeMap<(String, String), Option<String>>,
}

impl RuleUsage {
    fn lock(&self) -> MutexGuard<'_, Usage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Those of `rules` that are for this type.
    pub fn matching<'r>(&self, rules: impl Iterator<Item = &'r Rule>, type_token: &str) -> Vec<Rule> {
        let matches = |rule: &&Rule| {
            let matched = rule.options.matches(type_token);
            let unmatched = || Some((rule.options.type_pattern.clone(), BTreeSet::new()));
            let mut usage = self.lock();
            let tally = usage.rules.entry(rule.origin.label.clone()).or_insert_with(unmatched);
            tally.take_if(|_| matched);
            if let Some((_, met)) = tally {
                met.insert(type_token.to_owned());
            }
            matched
        };
        rules.filter(matches).cloned().collect()
    }

    pub(super) fn record_match(&self, origin: &Origin, path: &str) {
        self.lock().paths.insert((origin.label.clone(), path.to_owned()), None);
    }

    pub(super) fn record_miss(
        &self,
        origin: &Origin,
        path: &str,
        option: &str,
        type_token: &str,
        problem: &Problem,
    ) {
        if problem.fault_kind == Fault::Malformed
            || !(problem.corrects || origin.scope == Scope::SharedFunction)
        {
            return;
        }
        let (label, text) = (&origin.label, &problem.text);
        let notice = format!(
            "the path `{path}` in {option}, from {label}, fits none of its resources. On {type_token} it {text}"
        );
        let mut usage = self.lock();
        let due = usage.paths.entry((label.clone(), path.to_owned())).or_insert_with(|| Some(notice.clone()));
        // Prefer a notice that suggests a correction.
        due.iter_mut()
            .filter(|due| problem.corrects && !due.ends_with('?'))
            .for_each(|due| due.clone_from(&notice));
    }

    /// Takes the notices about the rules and paths that matched nothing.
    pub fn notices(&self) -> Vec<Diagnostic> {
        let Usage { rules, paths } = std::mem::take(&mut *self.lock());
        let rules = rules.into_iter().filter_map(|(label, tally)| {
            let (pattern, met) = tally?;
            let near = TypePattern::new(&pattern).nearest(met.iter().map(String::as_str))?;
            Some(format!("{label} matched no resource; did you mean `{near}`?"))
        });
        rules
            .chain(paths.into_values().flatten())
            .map(|text| Diagnostic::new(Code::UnmatchedRule, text))
            .collect()
    }
}
