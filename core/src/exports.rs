//! What becomes of the objects that a program exports as its stack's outputs.
//!
//! Only the host can read its objects and wait for the outputs in them. It asks here what to do with each.

use crate::dialect::Dialect;

/// The key that marks an exported resource in a preview, with the value true.
pub const RESOURCE_MARK: &str = "@isPulumiResource";

/// An exported value that has parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// A list or another iterable, or a map: all that it holds is data.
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

/// Decides for one container. `encloses_itself` says that the walk is inside this very object already.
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
