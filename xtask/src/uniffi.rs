//! The UniFFI record, from which UniFFI writes each further language's type and its documentation.

use ferrule_core::dialect::Dialect;
use ferrule_core::options::{Merge, SPECS, Spec};

use crate::text::{describe, wrap};
use crate::{NOTICE, types};

/// Kotlin programs may pass a record's fields by position, so options that were added later go at the end.
const LAST_IN_TABLE_ORDER: usize = 26;

pub fn options() -> String {
    let mut specs = Vec::from_iter(SPECS);
    specs.sort_by_key(|spec| spec.position.max(LAST_IN_TABLE_ORDER));
    let each = |line: fn(&Spec, &str) -> String| {
        String::from_iter(specs.iter().filter_map(|spec| Some(line(spec, types::of(spec.kind).uniffi?))))
    };
    let fields = each(|spec, field_type| {
        let doc = wrap(&describe(spec, &Dialect::NEUTRAL), "    /// ", "    /// ");
        format!("{doc}    #[uniffi(default)]\n    pub {}: {field_type},\n", spec.snake)
    });
    let merges = each(|spec, _| match spec.merge {
        Merge::LastSet => format!("        self.{0} = later.{0}.or(self.{0});\n", spec.snake),
        // In a list of providers, the core takes the last for each package.
        Merge::Append | Merge::ByPackage | Merge::PerEvent => {
            format!("        self.{0}.extend(later.{0});\n", spec.snake)
        }
    });
    let entries = each(|spec, _| format!("            (\"{}\", self.{}.into()),\n", spec.camel, spec.snake));
    format!(
        r#"// {NOTICE}

use std::collections::HashMap;
use std::sync::Arc;

use crate::options::{{Alias, CustomTimeouts, DescendantOptions}};
use crate::value::{{Resource, Value}};

/// The options of one resource. Null leaves an option unset, which is not the same as false.
#[derive(Default, uniffi::Record)]
pub struct ResourceOptions {{
{fields}}}

impl ResourceOptions {{
    pub(crate) fn merge(mut self, later: Self) -> Self {{
{merges}        self
    }}

    pub(crate) fn into_entries(self) -> Vec<(&'static str, Value)> {{
        vec![
{entries}        ]
    }}
}}
"#
    )
}
