//! How the objects that a program exports are turned into stack outputs.
//!
//! Only a binding can read its language's objects, so it walks them, and asks this module what to do with each.

use crate::dialect::Dialect;

/// The key that marks an exported resource in a preview, with the value true.
pub const RESOURCE_MARK: &str = "@isPulumiResource";

/// An exported value that contains other values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// A list, another iterable or a map.
    Data,
    /// An object of the program's own, with attributes.
    Object,
    /// A resource.
    Resource,
}

/// What to export for a container.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// No value.
    Nothing,
    /// The resource's URN.
    Urn,
    /// A copy, with each part exported in turn.
    Copy {
        /// Names that start with this are left out.
        private: Option<&'static str>,
        /// Whether the copy gets [`RESOURCE_MARK`].
        marked: bool,
    },
}

/// Decides how to export one container. `encloses_itself` is true if the container was reached through itself.
pub fn treatment(container: Container, encloses_itself: bool, dry_run: bool, dialect: &Dialect) -> Treatment {
    let private = match container {
        Container::Resource if encloses_itself => return Treatment::Urn,
        _ if encloses_itself => return Treatment::Nothing,
        Container::Resource | Container::Object if dialect.snake_case => Some("_"),
        Container::Resource => Some("__"),
        Container::Object | Container::Data => None,
    };
    Treatment::Copy {
        private,
        marked: dry_run && dialect.marks_exported_resources && container == Container::Resource,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_ends_in_a_urn_or_in_nothing() {
        let again = |container| treatment(container, true, false, &Dialect::NODE);
        assert_eq!(
            [again(Container::Resource), again(Container::Data)],
            [Treatment::Urn, Treatment::Nothing]
        );
    }

    #[test]
    fn each_language_hides_its_own_private_names() {
        let first = |container, dialect| treatment(container, false, true, &dialect);
        assert_eq!(
            first(Container::Object, Dialect::PYTHON),
            Treatment::Copy { private: Some("_"), marked: false }
        );
        assert_eq!(first(Container::Object, Dialect::NODE), Treatment::Copy { private: None, marked: false });
        assert_eq!(
            first(Container::Resource, Dialect::NODE),
            Treatment::Copy { private: Some("__"), marked: false }
        );
    }
}
