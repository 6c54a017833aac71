//! The options as a struct and as data, both made from the table.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::kinds::{self, Parse};
use super::table::option_table;
use super::types::{Alias, CallbackId, CustomTimeouts, DescendantOptions, Hooks};
use crate::dialect::Dialect;
use crate::feature::Feature;
use crate::input::{Input, ResourceId};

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
            /// The definitions of the options that are set.
            pub fn in_use(&self) -> impl Iterator<Item = &'static Spec> + use<> {
                SPECS.iter().zip([$(!is_unset(&self.$field)),+]).filter_map(|(spec, set)| set.then_some(spec))
            }

            pub(super) fn set(&mut self, spec: &Spec, input: Input) -> Result<(), kinds::Mismatch> {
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

impl DescendantOptions {
    /// Adds these options to a descendant's own.
    pub fn apply(&self, options: &mut ResourceOptions) {
        for (own, added) in [
            (&mut options.ignore_changes, &self.ignore_changes),
            (&mut options.replace_on_changes, &self.replace_on_changes),
            (&mut options.ignore_all_except, &self.ignore_all_except),
        ] {
            if !added.is_empty() {
                let mut seen = HashSet::<_>::from_iter(own.iter());
                let new = Vec::from_iter(added.iter().filter(|path| seen.insert(*path)).cloned());
                own.extend(new);
            }
        }
        options.delete_before_replace = options.delete_before_replace.or(self.delete_before_replace);
    }
}
