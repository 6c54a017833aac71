//! Resource options: their definition, parsing and merging.

pub(crate) mod kinds;
#[doc(hidden)]
pub mod merging;
mod normalize;
mod table;
mod types;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
pub use table::OWN;
pub(crate) use table::option_table;
pub use types::{Alias, AliasParent, CallbackId, CustomTimeouts, DescendantOptions, Hooks};

use self::kinds::Parse;
use crate::diagnostic::Diagnostic;
use crate::dialect::Dialect;
use crate::feature::Feature;
use crate::input::{Fields, Input, ResourceId};
use crate::{Code, Error, Result};

/// What an option accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Property paths. A bare string is one path.
    Paths,
    /// Property names. A bare string is one name.
    Names,
    /// True, false or unset.
    Flag,
    /// A string.
    Text,
    /// Strings by name.
    TextMap,
    /// A resource.
    Resource,
    /// A list of resources.
    Resources,
    /// Resources, in any nesting of lists and outputs.
    Dependencies,
    /// A provider resource.
    Provider,
    /// Provider resources, keyed by package. The runtime takes a list too.
    Providers,
    /// URNs, and maps with any of `name`, `type`, `stack`, `project` and `parent` (empty for "no parent").
    Aliases,
    /// A map with any of `create`, `update`, `delete` and `read`.
    Timeouts,
    /// Any value.
    Value,
    /// A string that may be unknown.
    Id,
    /// Functions that never leave the program's language.
    Transformations,
    /// The numbers of the binding's transform functions.
    Transforms,
    /// The numbers of the binding's state migration functions.
    Migrations,
    /// Lists of hook names, keyed by event in either spelling.
    Hooks,
    /// Maps with a `type` and any of the lifecycle options, in either spelling.
    Descendants,
}

/// How two sets of options combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    /// The lists are joined, duplicates kept.
    Append,
    /// The later value wins if it is set.
    LastSet,
    /// The later provider wins, for each package.
    ByPackage,
    /// The lists are joined, for each event.
    PerEvent,
}

/// The resources that an option is meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Every resource.
    Any,
    /// Custom resources.
    Custom,
    /// Components.
    Component,
}

/// One option's definition, as data.
#[derive(Debug, PartialEq, Eq)]
pub struct Spec {
    /// The name in Rust and Python.
    pub snake: &'static str,
    /// The name in the other languages and in JSON.
    pub camel: &'static str,
    /// The place in Python's signature.
    pub position: usize,
    /// What it accepts.
    pub kind: Kind,
    /// How it merges.
    pub merge: Merge,
    /// The resources that it is for.
    pub scope: Scope,
    /// The engine feature that it needs.
    pub needs: Option<Feature>,
    /// Its description, in which `{snake_name}` stands for another option.
    pub doc: &'static str,
}

impl Spec {
    /// Finds an option by either of its names.
    pub fn find(name: &str) -> Option<&'static Self> {
        SPECS.iter().find(|spec| spec.snake == name || spec.camel == name)
    }

    /// The name that the dialect's users write.
    pub fn name(&self, dialect: &Dialect) -> &'static str {
        if dialect.snake_case { self.snake } else { self.camel }
    }
}

/// An option's name as the dialect's users write it.
pub fn spelled<'a>(name: &'a str, dialect: &Dialect) -> &'a str {
    Spec::find(name).map_or(name, |spec| spec.name(dialect))
}

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! merge {
    (Append, $into:expr, $from:expr) => {
        $into.extend($from)
    };
    (ByPackage, $into:expr, $from:expr) => {
        $into.extend($from)
    };
    (LastSet, $into:expr, $from:expr) => {
        if !is_unset(&$from) {
            $into = $from;
        }
    };
    (PerEvent, $into:expr, $from:expr) => {
        if let Some(hooks) = $from {
            $into.get_or_insert_default().append(hooks);
        }
    };
}

macro_rules! define {
    ($(
        $(#[doc = $doc:literal])+
        #[option(name = $camel:literal, at = $at:literal, kind = $kind:ident, merge = $merge:ident,
                 scope = $scope:ident $(, needs = $needs:ident)? $(, request = $request:ident)?
                 $(, transform = $transform:ident)?)]
        pub $field:ident: $type:ty,
    )+) => {
        /// The options of one resource. Unset, false and empty are three different things.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct ResourceOptions {$(
            $(#[doc = $doc])+
            #[serde(rename = $camel, skip_serializing_if = "is_unset")]
            pub $field: $type,
        )+}

        /// Every option's definition, the lifecycle options first.
        pub const SPECS: &[Spec] = &[$(Spec {
            snake: stringify!($field),
            camel: $camel,
            position: $at,
            kind: Kind::$kind,
            merge: Merge::$merge,
            scope: Scope::$scope,
            needs: match &[$(Feature::$needs)?] as &[Feature] { [feature] => Some(*feature), _ => None },
            doc: concat!($($doc),+),
        }),+];

        impl ResourceOptions {
            /// Lays `later` over these options, each by its own rule.
            pub fn merge(mut self, later: Self) -> Self {
                $(merge!($merge, self.$field, later.$field);)+
                self
            }

            /// The definitions of the options that are set.
            pub fn in_use(&self) -> impl Iterator<Item = &'static Spec> + use<> {
                SPECS.iter().zip([$(!is_unset(&self.$field)),+]).filter_map(|(spec, set)| set.then_some(spec))
            }

            fn set(&mut self, spec: &Spec, input: Input) -> Result<(), kinds::Mismatch> {
                match spec.camel {
                    $($camel => self.$field = kinds::$kind::parse(input)?,)+
                    _ => {}
                }
                Ok(())
            }
        }
    };
}

option_table!(define);

impl ResourceOptions {
    /// Reads options from a binding, named in the dialect's spelling. Empty values leave an option unset.
    /// Also returns a diagnostic for each part that is left out. Where the official SDK refuses an unknown name, that is
    /// an error here too.
    pub fn parse(fields: Fields, dialect: &Dialect) -> Result<(Self, Vec<Diagnostic>)> {
        let (mut options, mut diagnostics) = (Self::default(), Vec::new());
        for (name, input) in fields {
            match SPECS.iter().find(|spec| spec.name(dialect) == name) {
                Some(spec) => {
                    let Some(input) = normalize::normalize(spec, input, dialect, &mut diagnostics) else {
                        continue;
                    };
                    options.set(spec, input).map_err(|mismatch| {
                        Error::new(Code::InvalidOption, format_args!("the option {name} {mismatch}"))
                    })?;
                }
                None if matches!(input, Input::Absent | Input::Null) => {}
                // An invoke's option, in an object that programs pass to both invokes and resources.
                None if dialect.tolerates_unknown_options && name == "async" => {}
                None if dialect.tolerates_unknown_options => {
                    diagnostics.push(Diagnostic::new(Code::UnknownOption, unknown_option(&name, dialect)));
                }
                None => return Err(Error::new(Code::UnknownOption, unknown_option(&name, dialect))),
            }
        }
        Ok((options, diagnostics))
    }
}

/// Says that no option has this name, and which was probably meant.
pub fn unknown_option(name: &str, dialect: &Dialect) -> String {
    let names = || SPECS.iter().map(|spec| spec.name(dialect));
    let meant = crate::spelling::nearest(name, names(), crate::spelling::Tolerance::Loose);
    let name = crate::text::escape(name);
    match meant {
        Some(meant) => format!("`{name}` is not a resource option; did you mean `{meant}`?"),
        None => format!(
            "`{name}` is not a resource option; expected one of {}",
            Vec::from_iter(names()).join(", ")
        ),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(json: serde_json::Value, dialect: &Dialect) -> Result<(ResourceOptions, Vec<Diagnostic>)> {
        let Input::Map(fields) = json.into() else { panic!("not a map") };
        ResourceOptions::parse(fields, dialect)
    }

    fn options(json: serde_json::Value) -> ResourceOptions {
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn lists_join_and_false_overrides_but_unset_does_not() {
        let earlier = options(json!({"ignoreChanges": ["a"], "deleteBeforeReplace": true, "protect": true}));
        let later = options(json!({"ignoreChanges": ["a", "b"], "deleteBeforeReplace": false}));
        assert_eq!(
            serde_json::to_value(earlier.merge(later)).unwrap(),
            json!({"ignoreChanges": ["a", "a", "b"], "deleteBeforeReplace": false, "protect": true}),
        );
    }

    #[test]
    fn a_bare_string_is_one_path() {
        let (options, _) = parse(json!({"ignore_changes": "tags"}), &Dialect::PYTHON).unwrap();
        assert_eq!(options.ignore_changes, ["tags"]);
    }

    #[test]
    fn false_among_dependencies_is_skipped() {
        let (options, _) = parse(json!({"dependsOn": [false, null]}), &Dialect::NODE).unwrap();
        assert_eq!(options.depends_on, []);
    }

    #[test]
    fn each_language_has_its_own_loose_values() {
        let node = json!({"ignoreChanges": false, "version": "", "protect": false});
        let parsed = parse(node, &Dialect::NODE).unwrap();
        assert_eq!(parsed, (options(json!({"protect": false})), vec![]));
        let parsed = parse(json!({"protect": 1, "delete_before_replace": null}), &Dialect::PYTHON).unwrap();
        assert_eq!(parsed.0, options(json!({"protect": true})));
    }

    #[test]
    fn node_sends_a_urn_once_and_remarks_on_a_stray_part_of_an_alias() {
        let (parsed, diagnostics) =
            parse(json!({"aliases": ["u", {"name": "a", "nmae": 1}, "u"]}), &Dialect::NODE).unwrap();
        assert_eq!(parsed, options(json!({"aliases": ["u", {"name": "a"}]})));
        assert_eq!(
            diagnostics,
            [Diagnostic::new(Code::UnknownOption, "`nmae` is not a part of an alias; did you mean `name`?")]
        );
    }

    #[test]
    fn a_wrong_type_says_what_was_expected() {
        let error = parse(json!({"deleteBeforeReplace": "false"}), &Dialect::NODE).unwrap_err();
        assert_eq!(
            error.message(),
            "the option deleteBeforeReplace expected a boolean, but got a string [invalid-option]"
        );
    }

    #[test]
    fn only_node_can_lower_the_level_of_an_unknown_name() {
        let (_, diagnostics) = parse(json!({"ignore_changes": ["a"]}), &Dialect::NODE).unwrap();
        let text = "`ignore_changes` is not a resource option; did you mean `ignoreChanges`?";
        assert_eq!(diagnostics, [Diagnostic::new(Code::UnknownOption, text)]);
        assert_eq!(
            parse(json!({"ignore_change": []}), &Dialect::PYTHON).unwrap_err().code(),
            Code::UnknownOption
        );
    }

    #[test]
    fn python_positions_have_no_gap_or_clash() {
        let mut positions: Vec<_> = SPECS.iter().map(|spec| spec.position).collect();
        positions.sort_unstable();
        assert_eq!(positions, Vec::from_iter(0..SPECS.len()));
    }
}
