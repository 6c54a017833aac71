//! The configuration that the engine reads for itself.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::messages::{Result, failures};
use crate::providers::configuration::package_of;

const AUTONAMING: &str = "pulumi:autonaming";
const DISABLED: &str = "pulumi:disable-default-providers";

#[derive(Default)]
pub struct Settings {
    naming: Naming,
    disabled: Vec<String>,
}

/// One level of `pulumi:autonaming`: the stack, a package or a type.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Naming {
    mode: Option<Mode>,
    pattern: Option<String>,
    enforce: Option<bool>,
    providers: BTreeMap<String, Naming>,
    resources: BTreeMap<String, Naming>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Default,
    Verbatim,
    Disabled,
}

impl Settings {
    pub fn read(config: &BTreeMap<String, String>) -> Result<Self> {
        let text = |key| config.get(key).map(String::as_str).filter(|text| !text.is_empty());
        let form = "each level takes either a `mode` (default, verbatim or disabled) or a `pattern`";
        let naming = serde_json::from_str(text(AUTONAMING).unwrap_or("{}")).ok().filter(Naming::is_valid);
        let naming = naming.ok_or_else(|| failures::bad_setting(AUTONAMING, form))?;
        let disabled = serde_json::from_str(text(DISABLED).unwrap_or("[]"))
            .map_err(|_| failures::bad_setting(DISABLED, "it takes a list of package names"))?;
        Ok(Self { naming, disabled })
    }

    pub fn disables_default_provider(&self, package: &str) -> bool {
        package != "pulumi" && self.disabled.iter().any(|name| [package, "*"].contains(&name.trim()))
    }

    /// Whether a replacement would get the old resource's physical name. The engine then deletes first, whatever
    /// `deleteBeforeReplace` says.
    pub fn repeats_name(&self, type_token: &str) -> bool {
        self.levels(type_token).find_map(Naming::repeats) == Some(true)
    }

    /// Whether the engine tells the provider how to name a resource.
    pub fn chooses_name(&self, type_token: &str) -> bool {
        let level = self.levels(type_token).find(|it| it.repeats().is_some());
        level.is_some_and(|it| it.mode != Some(Mode::Default))
    }

    /// The levels that apply to a type, the most specific first.
    fn levels(&self, type_token: &str) -> impl Iterator<Item = &Naming> {
        let package = self.naming.providers.get(package_of(type_token));
        let levels = [package.and_then(|it| it.resources.get(type_token)), package, Some(&self.naming)];
        levels.into_iter().flatten()
    }
}

impl Naming {
    fn is_valid(&self) -> bool {
        let is_clear = if self.pattern.is_some() { self.mode.is_none() } else { self.enforce.is_none() };
        is_clear
            && self.providers.values().all(Self::is_valid)
            && self.resources.values().all(|it| it.is_valid() && it.repeats().is_some())
    }

    fn repeats(&self) -> Option<bool> {
        let by_pattern = self.pattern.as_ref().map(|pattern| !pattern.split("${").skip(1).any(is_random));
        by_pattern.or(self.mode.map(|mode| mode != Mode::Default))
    }
}

/// Whether the text after a `${` starts an expression such as `hex(7)}`.
fn is_random(rest: &str) -> bool {
    let Some((expression, _)) = rest.split_once('}') else { return false };
    let call = expression.strip_suffix(')').and_then(|it| it.split_once('('));
    expression == "uuid"
        || call.is_some_and(|(name, length)| {
            ["hex", "alphanum", "string", "num"].contains(&name) && length.parse::<u32>().is_ok()
        })
}
