//! Finds lifecycle options that would silently do nothing. A check warns only when types prove a path wrong, or when
//! it nearly matches something that is there: ignoring a property that the program doesn't set is normal, and strict
//! mode makes every false alarm an outage.

mod cascade;
mod components;
mod diagnose;
mod except;
pub(crate) mod kubernetes;
mod origin;
mod packages;
mod paths;
mod place;
mod schema;
mod walk;

pub(crate) use cascade::missed_by_cascade;
pub(crate) use components::{Lifecycle, transformations_reach_no_child};
pub(crate) use diagnose::Subject;
pub(crate) use origin::{Ledger, Origin, Rule};
pub(crate) use paths::{Author, check_rules, repair_paths, settle};
pub use schema::{Field, Schema, Shape};

/// What is wrong with text for which [`holds_output_text`] is true.
pub(crate) const OUTPUT_AS_TEXT: &str = "holds the placeholder that an output gives when it is turned into text, \
                                         and not the output's value; build the text inside apply";

/// Whether a program has put an output into this text. It then has the start of an official SDK's placeholder.
pub(crate) fn holds_output_text(text: &str) -> bool {
    const STARTS: [&str; 3] =
        ["Calling __str__ on an Output", "Calling [toString] on an ", "Calling [toJSON] on an "];
    text.len() > 20 && text.contains("Calling ") && STARTS.iter().any(|start| text.contains(start))
}

#[cfg(test)]
mod tests;
