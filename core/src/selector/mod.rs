//! Selectors, which name resources in `ferrule:keep`, on the command line and in assertions.

mod list;
mod stateful;

pub use list::Selectors;
pub use stateful::STATEFUL;

use crate::spelling::{self, Tolerance};
use crate::type_pattern::{self, TypePattern};
use crate::urn::{self, Urn};
use crate::{Code, Error, Result};

/// The configuration key that lists the selectors of the resources to keep.
pub const KEEP_SETTING: &str = "ferrule:keep";

/// How many names an error suggests at most.
const MAX_OFFERS: usize = 8;

/// Reads the value of [`KEEP_SETTING`]: a JSON list of selectors, or a single one.
pub fn parse_setting(text: &str) -> Result<Vec<String>> {
    let invalid = |problem: &str| Error::new(Code::InvalidSetting, format_args!("{KEEP_SETTING} {problem}"));
    let selectors = match text.trim() {
        "[secret]" => return Err(invalid("can't be a secret")),
        "" | "null" => Vec::new(),
        list if list.starts_with(['[', '{']) => serde_json::from_str(list)
            .map_err(|_| invalid("must be a list of strings, such as [\"@stateful\", \"db\"]"))?,
        one => vec![one.to_owned()],
    };
    match selectors.iter().find(|it| Selector(it).is_group() && !Selector(it).is_stateful()) {
        Some(other) => Err(invalid(&format!("has `{other}`, but the only selector with `@` is `@stateful`"))),
        None => Ok(selectors),
    }
}

/// Whether [`KEEP_SETTING`] protects such a resource when it selects it. It never protects the root or a provider.
pub fn is_protectable(urn: &str) -> bool {
    let type_token = urn::type_of(urn);
    type_token != urn::STACK_TYPE && !type_token.starts_with(urn::PROVIDER_PREFIX)
}

/// A logical name, a type, `type::name`, a URN or `@stateful`.
#[derive(Clone, Copy)]
pub struct Selector<'a>(pub &'a str);

impl<'a> Selector<'a> {
    /// Whether it names this resource.
    pub fn matches(self, urn: &str) -> bool {
        let Some(parts) = Urn::parse(urn) else { return false };
        self.matches_type(parts.type_token())
            || [self.0, self.0.trim()].into_iter().any(|text| {
                let qualifier = text.strip_suffix(parts.name).and_then(|rest| rest.strip_suffix("::"));
                text == urn
                    || text == parts.name
                    || qualifier.is_some_and(|it| Self(it).matches_type(parts.type_token()))
            })
    }

    /// As [`matches`](Self::matches), and a `*` may stand for any text in a name too. Approvals don't get that.
    pub fn keeps(self, urn: &str) -> bool {
        let qualifier = Self(self.0.split_once("::").map_or("*", |it| it.0));
        self.matches(urn)
            || self.name_pattern().is_some_and(|it| it.matches(urn::name_of(urn)))
                && qualifier.matches_type(urn::type_of(urn))
    }

    /// The part that may be a name with a `*`.
    pub fn name_pattern(self) -> Option<TypePattern<'a>> {
        Some(TypePattern::new(self.0.split_once("::").map_or(self.0, |it| it.1))).filter(|it| it.is_broad())
    }

    /// Whether it names every resource of this type.
    pub fn matches_type(self, type_token: &str) -> bool {
        match self.is_stateful() {
            true => STATEFUL.binary_search(&type_token).is_ok(),
            false => TypePattern::new(self.0).matches(type_token),
        }
    }

    /// The logical names that it may match, apart from the resources that it matches by their type or a pattern.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        let suffixes =
            |text: &'a str| text.match_indices(':').filter_map(|(at, _)| text[at..].strip_prefix("::"));
        [self.0, self.0.trim()].into_iter().flat_map(move |text| suffixes(text).chain([text]))
    }

    /// Whether it selects the descendants of what it names too.
    pub fn includes_descendants(self) -> bool {
        !self.is_stateful()
    }

    /// Whether it must select something when it is in [`KEEP_SETTING`], which may serve stacks that differ.
    pub fn is_exact(self) -> bool {
        !self.0.contains('*') && !self.is_stateful()
    }

    /// The error for an exact selector in [`KEEP_SETTING`] that matches none of `urns`.
    pub fn selects_nothing(self, urns: &[&str]) -> String {
        format!(
            "`{}` in {KEEP_SETTING} selects nothing in the state or the program, which only a selector with `*` or `@` \
             may do; {}",
            self.0,
            self.advice(urns)
        )
    }

    fn is_stateful(self) -> bool {
        self.0.trim().eq_ignore_ascii_case("@stateful")
    }

    /// A name such as `@acme/db` is no group.
    fn is_group(self) -> bool {
        self.0.trim().starts_with('@') && !self.0.contains('/')
    }

    /// Whether it is a type or a pattern of types, which could also match a resource that the plan doesn't show.
    pub fn is_by_type(self) -> bool {
        self.is_stateful() || !self.0.contains("::") && self.0.contains([':', '*'])
    }

    /// Suggests what the user may have meant, when the selector matches none of `urns`.
    pub fn advice(self, urns: &[&str]) -> String {
        let resources = Vec::from_iter(urns.iter().filter_map(|urn| Urn::parse(urn)));
        let text = self.0.trim();
        let name = text.rsplit("::").next().unwrap_or(text);
        let by_name = spelling::nearest(name, resources.iter().map(|it| it.name), Tolerance::Loose);
        let named = resources
            .iter()
            .filter(|it| Some(it.name) == by_name || !name.is_empty() && it.name.contains(name));
        let mut near = Vec::from_iter(named.map(|it| match text.contains("::") {
            true => format!("{}::{}", type_pattern::printed(it.type_token()), it.name),
            false => it.name.to_owned(),
        }));
        let types = || resources.iter().map(Urn::type_token);
        let by_type = TypePattern::new(text)
            .nearest(types())
            .or_else(|| spelling::nearest(text, types(), Tolerance::Loose));
        near.extend(by_type.map(str::to_owned));
        near.extend((self.is_group() && !self.is_stateful()).then(|| "@stateful".to_owned()));
        let list = |mut offers: Vec<String>| {
            offers.sort_by_key(|offer| (Some(offer.as_str()) != by_name, offer.clone()));
            offers.dedup();
            let more = if offers.len() > MAX_OFFERS { ", …" } else { "" };
            Vec::from_iter(offers.iter().take(MAX_OFFERS).map(|offer| format!("`{offer}`"))).join(", ") + more
        };
        if !near.is_empty() {
            format!("did you mean {}?", list(near))
        } else if resources.is_empty() {
            "the stack is empty before this change".to_owned()
        } else {
            let name_or_type =
                |it: &Urn<'_>| if self.is_by_type() { it.type_token() } else { it.name }.to_owned();
            format!("the stack has {}", list(resources.iter().map(name_or_type).collect()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DB: &str = "urn:pulumi:dev::shop::my:index:App$aws:rds/instance:Instance::db-main";

    #[test]
    fn the_stateful_types_are_sorted_for_the_search() {
        assert!(STATEFUL.is_sorted_by(|a, b| a < b));
        assert!(Selector(" @Stateful").matches(DB));
        assert!(!Selector("@stateful").matches("urn:pulumi:dev::shop::aws:iam/role:Role::db"));
    }

    #[test]
    fn a_star_in_a_name_keeps_more_and_approves_no_more() {
        for text in ["db-*", "aws:rds:Instance::db-*", "@stateful::*-main"] {
            assert_eq!((Selector(text).keeps(DB), Selector(text).matches(DB)), (true, false), "{text}");
        }
        assert!(!Selector("aws:s3*::db-*").keeps(DB));
    }

    #[test]
    fn the_setting_is_a_list_or_one_selector() {
        assert_eq!(parse_setting(r#"["@stateful", "db"]"#).unwrap(), ["@stateful", "db"]);
        assert_eq!(parse_setting(" @stateful\r\n").unwrap(), ["@stateful"]);
        for wrong in ["[db]", "[1]", r#"{"db": true}"#, "@statefull", "@stateful,db", "[secret]"] {
            assert_eq!(parse_setting(wrong).unwrap_err().code(), Code::InvalidSetting, "{wrong}");
        }
    }
}
