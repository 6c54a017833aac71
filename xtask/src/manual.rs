//! The manual's table of options.

use ferrule_core::dialect::Dialect;
use ferrule_core::options::{Merge, SPECS};

use crate::NOTICE;
use crate::text::describe;

pub fn options() -> String {
    let rows = String::from_iter(SPECS.iter().map(|spec| {
        let merge = match spec.merge {
            Merge::Append => "joined",
            Merge::LastSet => "later wins",
            Merge::ByPackage => "later wins, by package",
            Merge::PerEvent => "joined, by event",
        };
        let python = if spec.snake == spec.camel { String::new() } else { format!("<br>`{}`", spec.snake) };
        format!("| `{}`{python} | {} | {merge} |\n", spec.camel, describe(spec, &Dialect::NODE))
    }));
    format!(
        "<!-- {NOTICE} -->

# Resource options

Where Python spells an option differently, its name is on the second line. The last column says what
`mergeOptions` and `ResourceOptions.merge` make of two values. An option that the connected engine lacks is an error
that names it.

| Option | What it does | Merged |
|---|---|---|
{rows}"
    )
}
