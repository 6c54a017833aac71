//! Finds lifecycle options that would silently do nothing.
//!
//! It is normal to ignore a property that the program doesn't set, and strict mode turns a false warning into a
//! failed deployment. So a path is reported only if the resource's types rule it out, or if it nearly matches an
//! input that is set.

mod cascade;
mod components;
mod diagnose;
mod except;
pub(crate) mod kubernetes;
mod origin;
mod packages;
mod paths;
mod resource;
mod schema;
mod values_at;
mod walk;

pub(crate) use cascade::missed_by_cascade;
pub(crate) use components::{Lifecycle, transformations_reach_no_child};
pub(crate) use origin::{Origin, Rule, RuleUsage};
pub(crate) use packages::may_watch;
pub(crate) use paths::{PathSource, check_rules, prepare_paths, repair_paths};
pub(crate) use resource::CheckedResource;
pub use schema::{Field, Schema, Shape};

/// What is wrong with text for which [`holds_output_text`] is true.
pub(crate) const OUTPUT_AS_TEXT: &str = "holds the placeholder that an output gives when it is turned into text, \
                                         and not the output's value; build the text inside apply";

/// Whether this text holds the placeholder that an `Output` gives when it is converted to a string.
pub(crate) fn holds_output_text(text: &str) -> bool {
    const STARTS: [&str; 3] =
        ["Calling __str__ on an Output", "Calling [toString] on an ", "Calling [toJSON] on an "];
    text.len() > 20 && text.contains("Calling ") && STARTS.iter().any(|start| text.contains(start))
}

#[cfg(test)]
mod tests;
