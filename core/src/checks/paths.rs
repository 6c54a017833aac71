//! Prepares the options that hold paths or output names: adds the matching rules, translates snake case, and checks
//! each path.

use std::collections::{HashMap, HashSet};

use super::origin::{Origin, Rule, RuleUsage};
use super::resource::CheckedResource;
use super::schema::Shape;
use super::walk::{Fault, classify, named};
use super::{except, packages};
use crate::Result;
use crate::diagnostic::{Code, Diagnostic};
use crate::dialect::Dialect;
use crate::input::MAX_DEPTH;
use crate::options::{DescendantOptions, ResourceOptions, spelled};
use crate::path::{self, ExtendedPath, Step};
use crate::spelling::{Tolerance, nearest};

/// Who put a path or a name into a resource's options.
#[derive(Clone, Copy)]
pub(crate) enum PathSource<'a> {
    /// The code that constructs the resource.
    Constructor,
    /// A rule, a transform or a transformation.
    Added(&'a Origin),
    /// The path was there before the current transform ran, so it has been checked already or isn't the user's.
    Earlier,
}

fn path_options(options: &mut ResourceOptions) -> [(&'static str, &mut Vec<String>); 3] {
    [
        ("ignore_changes", &mut options.ignore_changes),
        ("replace_on_changes", &mut options.replace_on_changes),
        ("hide_diffs", &mut options.hide_diffs),
    ]
}

/// Takes the leading dot off every path that has one.
pub(crate) fn repair_paths(options: &mut ResourceOptions) {
    for text in path_options(options).into_iter().flat_map(|(_, paths)| paths) {
        text.drain(..text.len() - path::repair(text).len());
    }
}

/// Applies `rules`, nearest first, translates every path to wire names, and reports the paths that can't match.
/// `source` is called with an option's snake-case name and a path as it was written.
pub(crate) fn prepare_paths<'o>(
    options: &mut ResourceOptions,
    source: impl Fn(&str, &str) -> PathSource<'o>,
    rules: &[Rule],
    subject: &CheckedResource<'_>,
    rule_usage: &RuleUsage,
) -> Result<Vec<Diagnostic>> {
    let mut checker = Checker::new(subject, rule_usage);
    for (option, paths) in path_options(options) {
        paths.iter_mut().for_each(|text| *text = checker.path(option, text, source(option, text)));
    }
    for name in &mut options.additional_secret_outputs {
        checker.output_name(name, source("additional_secret_outputs", name));
    }

    let (broad, exact): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.is_broad());
    for rule in exact.into_iter().chain(broad) {
        let mut translated = |option, paths: &[String]| {
            Vec::from_iter(
                paths.iter().map(|text| checker.path(option, text, PathSource::Added(&rule.origin))),
            )
        };
        let given = DescendantOptions {
            ignore_changes: translated("ignore_changes", &rule.options.ignore_changes),
            replace_on_changes: translated("replace_on_changes", &rule.options.replace_on_changes),
            ignore_all_except: rule.options.ignore_all_except.clone(),
            ..DescendantOptions::default()
        };
        given.apply(options);
    }
    for Rule { options: rule, .. } in rules {
        options.delete_before_replace = options.delete_before_replace.or(rule.delete_before_replace);
        options.protect = options.protect.or(rule.protect);
        options.retain_on_delete = options.retain_on_delete.or(rule.retain_on_delete);
    }

    let listed = options.ignore_changes.len();
    let ignore_changes = except::siblings(&std::mem::take(&mut options.ignore_all_except), subject)?;
    DescendantOptions { ignore_changes, ..DescendantOptions::default() }.apply(options);
    checker.overlaps(options, listed);
    Ok(checker.warnings)
}

/// Warns about the malformed paths in rules, before they meet any resource.
pub(crate) fn check_rules(rules: &[Rule], dialect: &Dialect) -> Vec<Diagnostic> {
    let (subject, rule_usage) = (CheckedResource::unknown(dialect), RuleUsage::default());
    let mut checker = Checker::new(&subject, &rule_usage);
    for Rule { options, .. } in rules {
        for (option, paths) in
            [("ignore_changes", &options.ignore_changes), ("replace_on_changes", &options.replace_on_changes)]
        {
            for text in paths {
                if let Err(problem) = subject.diagnose(path::repair(text), option) {
                    checker.warn(problem.code(), text, option, &problem.text, PathSource::Constructor);
                }
            }
        }
    }
    checker.warnings
}

struct Checker<'a, 's> {
    subject: &'a CheckedResource<'s>,
    rule_usage: &'a RuleUsage,
    warnings: Vec<Diagnostic>,
    earlier: HashSet<(&'static str, String)>,
}

impl<'a, 's> Checker<'a, 's> {
    fn new(subject: &'a CheckedResource<'s>, rule_usage: &'a RuleUsage) -> Self {
        Self { subject, rule_usage, warnings: Vec::new(), earlier: HashSet::new() }
    }

    fn warn(&mut self, code: Code, text: &str, option: &str, problem: &str, source: PathSource<'_>) {
        let noun = if code == Code::UnknownSecretOutput { "name" } else { "path" };
        let option = spelled(option, self.subject.dialect);
        let warning = Diagnostic::new(code, format!("the {noun} `{text}` in {option} {problem}"));
        self.warnings.push(if let PathSource::Added(origin) = source {
            origin.blame(warning)
        } else {
            warning
        });
    }

    /// Returns the text to send. A path that can't work is sent as it was written.
    fn path(&mut self, option: &'static str, written: &str, source: PathSource<'_>) -> String {
        let Self { subject, rule_usage, .. } = *self;
        let text = path::repair(written);
        let origin = match source {
            PathSource::Constructor => None,
            PathSource::Added(origin) => Some(origin),
            PathSource::Earlier => {
                self.earlier.insert((option, text.to_owned()));
                return text.to_owned();
            }
        };
        match (subject.diagnose(text, option), origin) {
            (Ok(translated), origin) => {
                let sent = translated.unwrap_or_else(|| text.to_owned());
                origin
                    .iter()
                    .filter(|_| subject.knows_start_of(&sent))
                    .for_each(|origin| rule_usage.record_match(origin, text));
                return sent;
            }
            (Err(problem), Some(origin)) if !origin.warns_of(problem.fault_kind) => {
                let option = spelled(option, subject.dialect);
                rule_usage.record_miss(origin, text, option, subject.type_token, &problem);
            }
            (Err(problem), _) => self.warn(problem.code(), text, option, &problem.text, source),
        }
        text.to_owned()
    }

    /// Translates a name in `additionalSecretOutputs`. A wrong one leaves the output that was meant in the clear.
    fn output_name(&mut self, name: &mut String, source: PathSource<'_>) {
        let CheckedResource { schema, inputs, .. } = self.subject;
        // Generated classes list their outputs among the inputs, so a name found there is valid. This avoids reading
        // the types of the many resources whose package sets this option itself.
        if matches!(source, PathSource::Earlier) || (inputs.has(name) && !name.contains('_')) {
            return;
        }
        let Some((schema, outputs)) = schema.and_then(|schema| Some((schema, schema.outputs()?))) else {
            return;
        };
        if let Some(output) = named(&outputs, name) {
            return name.clone_from(&output.wire_name);
        }
        let meant = |reach| nearest(name, outputs.iter().map(|output| output.wire_name.as_str()), reach);
        let is_input = matches!(schema.shape(), Shape::Object(fields) if named(&fields, name).is_some());
        let may_fit_others = matches!(source, PathSource::Added(origin) if !origin.warns_of(Fault::NoMatch));
        let is_typo = meant(Tolerance::OneTypo).is_some_and(|meant| classify(name, meant) > Fault::NoMatch);
        if is_input || (may_fit_others && !is_typo) {
            return;
        }
        let advice = meant(Tolerance::Loose)
            .map_or("this option takes the names of whole outputs".to_owned(), |meant| {
                format!("did you mean `{meant}`, which stays in the clear?")
            });
        let problem = format!("is not an output of the resource; {advice}");
        self.warn(Code::UnknownSecretOutput, name, "additional_secret_outputs", &problem, source);
    }

    /// Where a path is both ignored and watched, ignoring wins. The first `listed` ignored paths were written out.
    fn overlaps(&mut self, options: &ResourceOptions, listed: usize) {
        if options.replace_on_changes.is_empty() {
            return;
        }
        let parsed =
            |text| ExtendedPath::parse(text).ok().filter(|path| (1..=MAX_DEPTH).contains(&path.0.len()));
        let mut ignored = PrefixTree::default();
        for (place, path) in
            options.ignore_changes.iter().enumerate().filter_map(|(place, text)| Some((place, parsed(text)?)))
        {
            path.0.into_iter().fold(&mut ignored, PrefixTree::child).ends.get_or_insert(place);
        }
        let CheckedResource { type_token, dialect, .. } = self.subject;
        for text in &options.replace_on_changes {
            let Some(place) = parsed(text).and_then(|watched| ignored.find(&watched.0)) else { continue };
            let cover = &options.ignore_changes[place];
            let is_earlier = |option, text: &String| self.earlier.contains(&(option, text.clone()));
            // Report a conflict only if the user wrote at least one of the two paths, and can remove it.
            let foreign = is_earlier("replace_on_changes", text);
            if (foreign && is_earlier("ignore_changes", cover))
                || ((foreign || place >= listed) && packages::may_watch(type_token, text))
            {
                continue;
            }
            let problem = if place < listed {
                format!(
                    "`{cover}` in {} covers it; remove one of the two",
                    spelled("ignore_changes", dialect)
                )
            } else {
                format!(
                    "{} leaves `{cover}` ignored; add it there, or remove it here",
                    spelled("ignore_all_except", dialect)
                )
            };
            let problem = format!("can never cause a replacement, because {problem}");
            self.warn(Code::ConflictingPaths, text, "replace_on_changes", &problem, PathSource::Constructor);
        }
    }
}

/// The ignored paths as a prefix tree, to find the one that covers a path without comparing each.
#[derive(Default)]
struct PrefixTree {
    /// The index in `ignoreChanges` of a path that ends at this node.
    ends: Option<usize>,
    below: HashMap<Step, PrefixTree>,
    /// The patterns among the keys of `below`.
    patterns: Vec<Step>,
}

impl PrefixTree {
    fn child(&mut self, step: Step) -> &mut Self {
        if matches!(step, Step::Pattern(_)) && !self.below.contains_key(&step) {
            self.patterns.push(step.clone());
        }
        self.below.entry(step).or_default()
    }

    fn find(&self, path: &[Step]) -> Option<usize> {
        self.ends.or_else(|| {
            let (first, rest) = path.split_first()?;
            let wildcard = (*first != Step::Wildcard).then_some(&Step::Wildcard);
            let covers = |step: &&Step| matches!((step, first), (Step::Pattern(it), Step::Key(key)) if it.matches(key));
            let mut steps = wildcard.into_iter().chain([first]).chain(self.patterns.iter().filter(covers));
            steps.find_map(|step| self.below.get(step)?.find(rest))
        })
    }
}
