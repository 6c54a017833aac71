//! The rules of `mergeOptions` and `ResourceOptions.merge`.
//!
//! Programs read merged options back, and expect their own resources, outputs and functions in them. So the core
//! decides the [`step`] for each option, and the binding applies it to its own objects.

use super::{Kind, Merge, Spec};
use crate::dialect::Dialect;

/// What one of the two sets holds for an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    /// `None`, `null` or `undefined`, or in JavaScript anything falsy.
    Nothing,
    /// A list.
    List,
    /// Anything else.
    Single,
}

/// How to merge one option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Keep the earlier value.
    Keep,
    /// Take the later value.
    Take,
    /// Make a new list of both. Nothing counts as no item, and a single value as one.
    Join,
    /// Make a new map of both sides' providers by package, in which the later wins.
    ByPackage,
    /// Join the hooks of each event.
    PerEvent,
}

/// Decides how to merge the option `name`, which is in the later set.
pub fn step(name: &str, earlier: Held, later: Held, dialect: &Dialect) -> Step {
    let spec = Spec::find(name).filter(|spec| spec.name(dialect) == name);
    let either = |held| earlier == held || later == held;
    match spec.map(|spec| (spec.merge, spec.kind)) {
        _ if !dialect.merges_by_value && (later == Held::Nothing || spec.is_none()) => Step::Keep,
        Some((Merge::PerEvent, _)) => Step::PerEvent,
        Some((Merge::ByPackage, _)) => Step::ByPackage,
        Some((_, Kind::Dependencies)) => Step::Join,
        Some((Merge::Append, _)) if !either(Held::Nothing) => Step::Join,
        _ if dialect.merges_by_value && either(Held::List) => Step::Join,
        _ => Step::Take,
    }
}

#[cfg(test)]
mod tests {
    use super::Held::*;
    use super::*;

    #[test]
    fn in_python_nothing_never_overrides() {
        let step = |name, earlier, later| step(name, earlier, later, &Dialect::PYTHON);
        assert_eq!(step("protect", Single, Nothing), Step::Keep);
        assert_eq!(step("replacement_trigger", List, List), Step::Take);
        assert_eq!(
            [step("ignore_changes", Single, List), step("ignore_changes", Nothing, List)],
            [Step::Join, Step::Take]
        );
    }

    #[test]
    fn in_node_undefined_overrides_all_but_a_list() {
        let step = |name, earlier, later| step(name, earlier, later, &Dialect::NODE);
        assert_eq!(
            [step("protect", Single, Nothing), step("ignoreChanges", List, Nothing)],
            [Step::Take, Step::Join]
        );
        assert_eq!([step("replacementTrigger", List, List), step("ownKey", List, Single)], [Step::Join; 2]);
        assert_eq!(step("dependsOn", Single, Nothing), Step::Join);
    }
}
