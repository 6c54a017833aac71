//! Options on a component that reach none of its children.

use std::collections::HashSet;

use crate::diagnostic::{Code, Diagnostic};
use crate::dialect::Dialect;
use crate::options::{DescendantOptions, ResourceOptions};
use crate::path;

/// The lifecycle options of a component.
#[derive(Debug)]
pub(crate) struct Lifecycle(DescendantOptions);

impl Lifecycle {
    pub fn of(options: &ResourceOptions) -> Option<Self> {
        let repaired = |paths: &[String]| paths.iter().map(|text| path::repair(text).to_owned()).collect();
        let set = DescendantOptions {
            ignore_changes: repaired(&options.ignore_changes),
            replace_on_changes: repaired(&options.replace_on_changes),
            delete_before_replace: options.delete_before_replace,
            ignore_all_except: repaired(&options.ignore_all_except),
            ..DescendantOptions::default()
        };
        (set != DescendantOptions::default()).then_some(Self(set))
    }

    /// Whether a child has all of them, as when the component hands its own options down.
    pub fn is_part_of(&self, child: &ResourceOptions) -> bool {
        let has = |theirs: &[String], ours: &[String]| {
            let theirs = HashSet::<_>::from_iter(theirs.iter().map(|text| path::repair(text)));
            ours.iter().all(|text| theirs.contains(text.as_str()))
        };
        has(&child.ignore_changes, &self.0.ignore_changes)
            && has(&child.replace_on_changes, &self.0.replace_on_changes)
            && has(&child.ignore_all_except, &self.0.ignore_all_except)
            && self.0.delete_before_replace.is_none_or(|first| child.delete_before_replace == Some(first))
    }

    pub fn reaches_no_child(&self, remote: bool, dialect: &Dialect) -> Diagnostic {
        let mut options = ResourceOptions::default();
        self.0.apply(&mut options);
        let names = Vec::from_iter(options.in_use().map(|spec| spec.name(dialect))).join(" and ");
        let directly = if remote { "" } else { "set it on them, or " };
        Diagnostic::new(
            Code::OptionOnComponent,
            format!(
                "{names} on a component reaches none of its children; {directly}give it to them by type with the descendants option"
            ),
        )
    }
}

/// For a remote component whose own transformations left it as it was.
pub(crate) fn transformations_reach_no_child() -> Diagnostic {
    Diagnostic::new(
        Code::OptionOnComponent,
        "transformations on a remote component reach none of its children, which its plugin makes; \
         use the transforms option, or descendants for lifecycle options",
    )
}
