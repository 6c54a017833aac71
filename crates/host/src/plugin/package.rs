//! A package's description of its provider plugin: `pulumi-plugin.json` in Python, and the field `pulumi` in Node.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::messages::{Package, Parameterization};

/// Every field that a stock host reads, here or in a `package.json`.
const FIELDS: &str = "dependencies devDependencies extensionParameterization main name parameterization pulumi resource server version";

/// The fields that a struct doesn't have.
pub type OtherFields = BTreeMap<OtherName, IgnoredAny>;

/// The stock hosts ignore letter case in names. A name that they could take for one of theirs fails to parse here.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub struct OtherName;

impl TryFrom<String> for OtherName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let is_respelled = FIELDS.split(' ').any(|field| name != field && name.eq_ignore_ascii_case(field));
        if is_respelled || !name.is_ascii() { Err(name) } else { Ok(Self) }
    }
}

/// A file that fails to parse is for the stock host to judge.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PluginJson {
    /// Whether the package has a plugin.
    pub resource: bool,
    pub name: String,
    pub version: String,
    server: String,
    parameterization: Option<ParameterizationJson>,
    extension_parameterization: Option<ParameterizationJson>,
    #[serde(flatten)]
    _others: OtherFields,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ParameterizationJson {
    name: String,
    version: String,
    value: String,
}

impl PluginJson {
    /// The plugin to report. `name` and `version` come from the package, and count where this description has none.
    pub fn into_package(self, name: Option<&str>, version: Option<&str>) -> Option<Package> {
        let either = |own: &str, other| {
            [Some(own), other].into_iter().flatten().find(|it| !it.is_empty()).map(String::from)
        };
        let decode = |json: Option<ParameterizationJson>| {
            let decoded = json.map(|ParameterizationJson { name, version, value }| {
                BASE64_STANDARD.decode(value).map(|value| Parameterization { name, version, value })
            });
            decoded.transpose().ok()
        };
        let version = either(&self.version, version)?;
        Some(Package {
            name: either(&self.name, name)?,
            kind: "resource".to_owned(),
            version: if version.starts_with('v') { version } else { format!("v{version}") },
            server: self.server,
            parameterization: decode(self.parameterization)?,
            extension: decode(self.extension_parameterization)?,
        })
    }
}
