//! A resource's name in every stack.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::type_pattern::printed;
use crate::urn::{STACK_TYPE, Urn};

/// What a URN holds besides the stack and the project.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "Written")]
pub struct Address {
    /// The resource's type.
    #[serde(rename = "type")]
    pub type_token: String,
    /// Its logical name.
    pub name: String,
    /// The types of its ancestors, outermost first, without the root stack.
    pub parents: Vec<String>,
}

/// An address in the form that all its spellings share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub types: String,
    name: String,
}

impl Address {
    /// The address in a URN.
    pub fn of(urn: &str) -> Option<Self> {
        let urn = Urn::parse(urn)?;
        let mut parents = Vec::from_iter(urn.qualified_type.split('$').map(str::to_owned));
        Some(Self { type_token: parents.pop()?, name: urn.name.to_owned(), parents })
    }

    /// Its URN in one stack.
    pub fn urn(&self, stack: &str, project: &str) -> String {
        format!("urn:pulumi:{stack}::{project}::{}::{}", self.types().join("$"), self.name)
    }

    /// The types of its ancestors, and then its own.
    pub(super) fn types(&self) -> Vec<String> {
        self.parents.iter().chain([&self.type_token]).cloned().collect()
    }

    pub(crate) fn key(&self) -> Key {
        Key { types: types_key(self.parents.iter().chain([&self.type_token])), name: self.name.clone() }
    }
}

/// A type may be written as its token or as the CLI prints it, in any letter case.
pub(super) fn types_key<'a>(types: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(types.into_iter().map(|token| printed(token).to_ascii_lowercase())).join("$")
}

/// For messages: the name, then the type and the parents' types.
impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ({}", self.name, self.type_token)?;
        self.parents.iter().rev().try_for_each(|parent| write!(f, " in {parent}"))?;
        f.write_str(")")
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `type`, `name` and `parents`")]
struct Written {
    r#type: String,
    name: String,
    #[serde(default)]
    parents: Vec<String>,
}

impl TryFrom<Written> for Address {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let token = |text: &String| match text.trim() {
            "" => Err("a type is empty".to_owned()),
            text if text.contains(['$', '*']) || text.contains("::") => Err(format!(
                "`{text}` is not a single type; give one type as `type`, and those of the ancestors as `parents`"
            )),
            text => Ok(text.to_owned()),
        };
        let is_root = |token: &str| token.trim().eq_ignore_ascii_case(STACK_TYPE);
        if written.name.is_empty() {
            return Err("a name is empty".to_owned());
        }
        if is_root(&written.r#type) {
            return Err("the root stack can't be moved".to_owned());
        }
        let parents = written.parents.iter().skip_while(|parent| is_root(parent));
        let parents = parents.map(token).collect::<Result<_, _>>()?;
        Ok(Self { type_token: token(&written.r#type)?, name: written.name, parents })
    }
}
