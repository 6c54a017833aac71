//! Where a path comes from, and the tally of those that are written for many resources at once.
//!
//! Such a path or rule may rightly miss any one resource. So it is judged when the run ends, in a notice.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::diagnose::Problem;
use super::walk::Grade;
use crate::diagnostic::{Code, Diagnostic};
use crate::options::DescendantOptions;
use crate::type_pattern::TypePattern;

/// A piece of the user's code that adds paths to resources.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// Names it in messages, and tells it from others.
    label: String,
    breadth: Breadth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Breadth {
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
        Self { label, breadth: if own { Breadth::OwnFunction } else { Breadth::SharedFunction } }
    }

    /// Says that this code is the cause of a diagnostic.
    pub fn blame(&self, Diagnostic { code, text }: Diagnostic) -> Diagnostic {
        Diagnostic::new(code, format!("from {}, {text}", self.label))
    }

    /// Whether a problem with one resource is reason enough for a warning.
    pub(super) fn warns_of(&self, grade: Grade) -> bool {
        match self.breadth {
            Breadth::OwnFunction => true,
            Breadth::SharedFunction => grade >= Grade::Slip,
            // A rule's malformed paths are reported where it is declared.
            Breadth::OneType => grade != Grade::Malformed,
            Breadth::ManyTypes => grade == Grade::Spelling,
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
            origin: Origin { label, breadth: if broad { Breadth::ManyTypes } else { Breadth::OneType } },
            options,
        }
    }

    pub(super) fn is_broad(&self) -> bool {
        self.origin.breadth == Breadth::ManyTypes
    }
}

#[derive(Default)]
pub(crate) struct Ledger(Mutex<Tallies>);

#[derive(Default)]
struct Tallies {
    /// By label: a rule's pattern and the types that it has met, until one matches.
    rules: BTreeMap<String, Option<(String, BTreeSet<String>)>>,
    /// By label and path: the notice that is due, until the path fits a resource.
    paths: BTreeMap<(String, String), Option<String>>,
}

impl Ledger {
    fn lock(&self) -> MutexGuard<'_, Tallies> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Those of `rules` that are for this type.
    pub fn matching<'r>(&self, rules: impl Iterator<Item = &'r Rule>, type_token: &str) -> Vec<Rule> {
        let matches = |rule: &&Rule| {
            let matched = rule.options.matches(type_token);
            let unmatched = || Some((rule.options.type_pattern.clone(), BTreeSet::new()));
            let mut tallies = self.lock();
            let tally = tallies.rules.entry(rule.origin.label.clone()).or_insert_with(unmatched);
            tally.take_if(|_| matched);
            if let Some((_, met)) = tally {
                met.insert(type_token.to_owned());
            }
            matched
        };
        rules.filter(matches).cloned().collect()
    }

    pub(super) fn fitted(&self, origin: &Origin, path: &str) {
        self.lock().paths.insert((origin.label.clone(), path.to_owned()), None);
    }

    pub(super) fn missed(
        &self,
        origin: &Origin,
        path: &str,
        option: &str,
        type_token: &str,
        problem: &Problem,
    ) {
        if problem.grade == Grade::Malformed
            || !(problem.corrects || origin.breadth == Breadth::SharedFunction)
        {
            return;
        }
        let (label, text) = (&origin.label, &problem.text);
        let notice = format!(
            "the path `{path}` in {option}, from {label}, fits none of its resources. On {type_token} it {text}"
        );
        let mut tallies = self.lock();
        let due =
            tallies.paths.entry((label.clone(), path.to_owned())).or_insert_with(|| Some(notice.clone()));
        // A correction says more than its absence.
        due.iter_mut()
            .filter(|due| problem.corrects && !due.ends_with('?'))
            .for_each(|due| due.clone_from(&notice));
    }

    /// Takes what there is to say about the rules and paths that reached nothing.
    pub fn notices(&self) -> Vec<Diagnostic> {
        let Tallies { rules, paths } = std::mem::take(&mut *self.lock());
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
