//! Finds lifecycle options that would silently do nothing. A check warns only when types prove a path wrong, or when
//! it nearly matches something that is there: ignoring a property that the program doesn't set is normal.

mod diagnose;
pub(crate) mod kubernetes;
mod schema;

pub use schema::{Field, Schema, Shape};

use self::diagnose::diagnose;
use crate::dialect::Dialect;
use crate::input::Fields;
use crate::options::{DescendantOptions, ResourceOptions, spelled};
use crate::path::{self, PropertyPath};

/// Something that the user should know about a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Warning {
    /// Warnings with the same cause are given once for each source line.
    pub cause: String,
    pub text: String,
}

impl Warning {
    pub fn new(text: String) -> Self {
        Self { cause: text.clone(), text }
    }
}

/// What is wrong with text for which [`holds_output_text`] is true.
pub(crate) const OUTPUT_AS_TEXT: &str = "holds the placeholder that an output gives when it is turned into text, \
                                         and not the output's value; build the text inside apply";

/// Whether a program has put an output into this text. It then has the start of an official SDK's placeholder.
pub(crate) fn holds_output_text(text: &str) -> bool {
    const STARTS: [&str; 3] =
        ["Calling __str__ on an Output", "Calling [toString] on an ", "Calling [toJSON] on an "];
    text.len() > 20 && text.contains("Calling ") && STARTS.iter().any(|start| text.contains(start))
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

/// Adds what the ancestors' `rules` give, puts every path in wire spelling, and warns about those that can't work.
pub(crate) fn check_paths<'a>(
    options: &mut ResourceOptions,
    rules: impl Iterator<Item = &'a DescendantOptions>,
    inputs: &Fields,
    schema: Option<&dyn Schema>,
    dialect: &Dialect,
) -> Vec<Warning> {
    // A rule for many types names paths that only some of them have.
    let (broad, exact): (Vec<_>, Vec<_>) =
        rules.enumerate().partition(|(_, rule)| rule.type_pattern.contains('*'));
    let nearest = broad
        .iter()
        .chain(&exact)
        .filter(|(_, rule)| rule.delete_before_replace.is_some())
        .min_by_key(|(n, _)| n);
    options.delete_before_replace =
        options.delete_before_replace.or(nearest.and_then(|(_, rule)| rule.delete_before_replace));
    exact.iter().for_each(|(_, rule)| rule.apply(options));
    let checked = path_options(options).map(|(_, paths)| paths.len());
    broad.iter().for_each(|(_, rule)| rule.apply(options));
    repair_paths(options);

    let mut warnings = Vec::new();
    for ((option, paths), checked) in path_options(options).into_iter().zip(checked) {
        for (place, text) in paths.iter_mut().enumerate() {
            match diagnose(text, option, inputs, schema) {
                Ok(translated) => translated.into_iter().for_each(|translated| *text = translated),
                Err(problem) if place < checked => warnings.push(about_path(option, text, &problem, dialect)),
                Err(_) => {}
            }
        }
    }
    warnings.extend(covered(options, dialect));
    warnings
}

/// Warns about the malformed paths in a resource's rules for its descendants.
pub(crate) fn check_rules(rules: &[DescendantOptions], dialect: &Dialect) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for rule in rules {
        for (option, paths) in
            [("ignore_changes", &rule.ignore_changes), ("replace_on_changes", &rule.replace_on_changes)]
        {
            let problems = paths.iter().filter_map(|text| {
                Some((text, diagnose(path::repair(text), option, &Vec::new(), None).err()?))
            });
            warnings.extend(problems.map(|(text, problem)| about_path(option, text, &problem, dialect)));
        }
    }
    warnings
}

fn about_path(option: &str, text: &str, problem: &str, dialect: &Dialect) -> Warning {
    Warning::new(format!("the path `{text}` in {} {problem}", spelled(option, dialect)))
}

/// Where a path is both ignored and watched, ignoring wins.
fn covered(options: &ResourceOptions, dialect: &Dialect) -> Vec<Warning> {
    fn parsed(paths: &[String]) -> impl Iterator<Item = (&String, PropertyPath)> {
        paths.iter().filter_map(|text| {
            Some((text, PropertyPath::parse(text).ok().filter(|path| !path.0.is_empty())?))
        })
    }
    if options.replace_on_changes.is_empty() {
        return Vec::new();
    }
    let ignored: Vec<_> = parsed(&options.ignore_changes).collect();
    let warnings = parsed(&options.replace_on_changes).filter_map(|(text, watched)| {
        let (cover, _) = ignored.iter().find(|(_, ignored)| ignored.covers(&watched))?;
        let other = spelled("ignore_changes", dialect);
        let problem = format!(
            "can never cause a replacement, because `{cover}` in {other} covers it; remove one of the two"
        );
        Some(about_path("replace_on_changes", text, &problem, dialect))
    });
    warnings.collect()
}

/// The three lifecycle options of a local component.
#[derive(Debug)]
pub(crate) struct Lifecycle(DescendantOptions);

impl Lifecycle {
    pub fn of(options: &ResourceOptions) -> Option<Self> {
        let repaired = |paths: &[String]| paths.iter().map(|text| path::repair(text).to_owned()).collect();
        let set = DescendantOptions {
            type_pattern: String::new(),
            ignore_changes: repaired(&options.ignore_changes),
            replace_on_changes: repaired(&options.replace_on_changes),
            delete_before_replace: options.delete_before_replace,
        };
        (set != DescendantOptions::default()).then_some(Self(set))
    }

    /// Whether a child has all of them, as when the component hands its own options down.
    pub fn is_part_of(&self, child: &ResourceOptions) -> bool {
        let has = |theirs: &[String], ours: &[String]| {
            ours.iter().all(|text| theirs.iter().any(|t| path::repair(t) == text))
        };
        has(&child.ignore_changes, &self.0.ignore_changes)
            && has(&child.replace_on_changes, &self.0.replace_on_changes)
            && self.0.delete_before_replace.is_none_or(|first| child.delete_before_replace == Some(first))
    }

    pub fn reaches_no_child(&self, dialect: &Dialect) -> Warning {
        let mut options = ResourceOptions::default();
        self.0.apply(&mut options);
        let names = Vec::from_iter(options.in_use().map(|spec| spec.name(dialect))).join(" and ");
        Warning::new(format!(
            "{names} on a component reaches none of its children; set it on them, or give it to them by type with the descendants option"
        ))
    }
}

#[cfg(test)]
mod tests;
