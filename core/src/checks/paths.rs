//! Settles the options of one resource that hold paths or names: adds its rules, translates, and checks.

use std::collections::{HashMap, HashSet};

use super::diagnose::Subject;
use super::origin::{Ledger, Origin, Rule};
use super::schema::Shape;
use super::walk::{Grade, grade_of, named};
use super::{except, packages};
use crate::Result;
use crate::diagnostic::{Code, Diagnostic};
use crate::dialect::Dialect;
use crate::input::MAX_DEPTH;
use crate::options::{DescendantOptions, ResourceOptions, spelled};
use crate::path::{self, PropertyPath, Segment};
use crate::spelling::{Reach, nearest};

/// Who put a path or a name into a resource's options.
#[derive(Clone, Copy)]
pub(crate) enum Author<'a> {
    /// The code that constructs the resource.
    Constructor,
    /// The user's code elsewhere.
    Added(&'a Origin),
    /// Whoever had the options before a transform did. Those paths are checked already, or not the user's.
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

/// Adds what `rules` give, the nearest first, puts every path in wire spelling, and warns about those that can't work.
/// `author` is asked with an option's name in Rust and a text as it was written.
pub(crate) fn settle<'o>(
    options: &mut ResourceOptions,
    author: impl Fn(&str, &str) -> Author<'o>,
    rules: &[Rule],
    subject: &Subject<'_>,
    ledger: &Ledger,
) -> Result<Vec<Diagnostic>> {
    let mut checker = Checker { subject, ledger, warnings: Vec::new(), earlier: HashSet::new() };
    for (option, paths) in path_options(options) {
        paths.iter_mut().for_each(|text| *text = checker.path(option, text, author(option, text)));
    }
    for name in &mut options.additional_secret_outputs {
        checker.output_name(name, author("additional_secret_outputs", name));
    }

    let (broad, exact): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.is_broad());
    for rule in exact.into_iter().chain(broad) {
        let mut translated = |option, paths: &[String]| {
            Vec::from_iter(paths.iter().map(|text| checker.path(option, text, Author::Added(&rule.origin))))
        };
        let given = DescendantOptions {
            ignore_changes: translated("ignore_changes", &rule.options.ignore_changes),
            replace_on_changes: translated("replace_on_changes", &rule.options.replace_on_changes),
            ignore_all_except: rule.options.ignore_all_except.clone(),
            ..DescendantOptions::default()
        };
        given.apply(options);
    }
    let nearest = rules.iter().find_map(|rule| rule.options.delete_before_replace);
    options.delete_before_replace = options.delete_before_replace.or(nearest);

    let listed = options.ignore_changes.len();
    let ignore_changes = except::siblings(&std::mem::take(&mut options.ignore_all_except), subject)?;
    DescendantOptions { ignore_changes, ..DescendantOptions::default() }.apply(options);
    checker.overlaps(options, listed);
    Ok(checker.warnings)
}

/// Warns about the malformed paths in rules, before they meet any resource.
pub(crate) fn check_rules(rules: &[Rule], dialect: &Dialect) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for Rule { options, .. } in rules {
        for (option, paths) in
            [("ignore_changes", &options.ignore_changes), ("replace_on_changes", &options.replace_on_changes)]
        {
            for text in paths {
                let problem = Subject::unknown(dialect).diagnose(path::repair(text), option).err();
                warnings.extend(problem.map(|problem| {
                    about(problem.code(), text, option, &problem.text, Author::Constructor, dialect)
                }));
            }
        }
    }
    warnings
}

fn about(
    code: Code,
    text: &str,
    option: &str,
    problem: &str,
    author: Author<'_>,
    dialect: &Dialect,
) -> Diagnostic {
    let noun = if code == Code::UnknownSecretOutput { "name" } else { "path" };
    let diagnostic =
        Diagnostic::new(code, format!("the {noun} `{text}` in {} {problem}", spelled(option, dialect)));
    if let Author::Added(origin) = author { origin.blame(diagnostic) } else { diagnostic }
}

struct Checker<'a, 's> {
    subject: &'a Subject<'s>,
    ledger: &'a Ledger,
    warnings: Vec<Diagnostic>,
    earlier: HashSet<(&'static str, String)>,
}

impl Checker<'_, '_> {
    /// Returns the text to send. A path that can't work is sent as it was written.
    fn path(&mut self, option: &'static str, written: &str, author: Author<'_>) -> String {
        let Self { subject, ledger, .. } = *self;
        let text = path::repair(written);
        let origin = match author {
            Author::Constructor => None,
            Author::Added(origin) => Some(origin),
            Author::Earlier => {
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
                    .for_each(|origin| ledger.fitted(origin, text));
                return sent;
            }
            (Err(problem), Some(origin)) if !origin.warns_of(problem.grade) => {
                ledger.missed(origin, text, spelled(option, subject.dialect), subject.type_token, &problem);
            }
            (Err(problem), _) => self.warnings.push(about(
                problem.code(),
                text,
                option,
                &problem.text,
                author,
                subject.dialect,
            )),
        }
        text.to_owned()
    }

    /// Translates a name in `additionalSecretOutputs`. A wrong one leaves the output that was meant in the clear.
    fn output_name(&mut self, name: &mut String, author: Author<'_>) {
        let Subject { schema, inputs, dialect, .. } = self.subject;
        // Generated classes list their outputs among the inputs. For a name that is spelled for the wire, that spares
        // reading the types, on the many resources whose package adds names of its own.
        if matches!(author, Author::Earlier) || (inputs.has(name) && !name.contains('_')) {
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
        let may_fit_others = matches!(author, Author::Added(origin) if !origin.warns_of(Grade::Misfit));
        let is_typo = meant(Reach::Narrow).is_some_and(|meant| grade_of(name, meant) > Grade::Misfit);
        if is_input || (may_fit_others && !is_typo) {
            return;
        }
        let advice = meant(Reach::Wide)
            .map_or("this option takes the names of whole outputs".to_owned(), |meant| {
                format!("did you mean `{meant}`, which stays in the clear?")
            });
        let problem = format!("is not an output of the resource; {advice}");
        self.warnings.push(about(
            Code::UnknownSecretOutput,
            name,
            "additional_secret_outputs",
            &problem,
            author,
            dialect,
        ));
    }

    /// Where a path is both ignored and watched, ignoring wins. The first `listed` ignored paths were written out.
    fn overlaps(&mut self, options: &ResourceOptions, listed: usize) {
        if options.replace_on_changes.is_empty() {
            return;
        }
        let parsed =
            |text| PropertyPath::parse(text).ok().filter(|path| (1..=MAX_DEPTH).contains(&path.0.len()));
        let mut ignored = Covers::default();
        for (place, path) in
            options.ignore_changes.iter().enumerate().filter_map(|(place, text)| Some((place, parsed(text)?)))
        {
            path.0
                .into_iter()
                .fold(&mut ignored, |covers, segment| covers.below.entry(segment).or_default())
                .ends
                .get_or_insert(place);
        }
        let Subject { type_token, dialect, .. } = self.subject;
        for text in &options.replace_on_changes {
            let Some(place) = parsed(text).and_then(|watched| ignored.find(&watched.0)) else { continue };
            let cover = &options.ignore_changes[place];
            let is_earlier = |option, text: &String| self.earlier.contains(&(option, text.clone()));
            // A path that the user didn't write counts only against one that they did, and never if they can't remove it.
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
            self.warnings.push(about(
                Code::ConflictingPaths,
                text,
                "replace_on_changes",
                &problem,
                Author::Constructor,
                dialect,
            ));
        }
    }
}

/// Ignored paths as a tree, so that finding one that covers a path doesn't take a look at each.
#[derive(Default)]
struct Covers {
    /// The place of a path that ends here.
    ends: Option<usize>,
    below: HashMap<Segment, Covers>,
}

impl Covers {
    fn find(&self, path: &[Segment]) -> Option<usize> {
        self.ends.or_else(|| {
            let (first, rest) = path.split_first()?;
            let wildcard = (*first != Segment::Wildcard).then_some(&Segment::Wildcard);
            wildcard.into_iter().chain([first]).find_map(|segment| self.below.get(segment)?.find(rest))
        })
    }
}
