//! Naming resources on the command line and in assertions.

use ferrule_core::spelling::{self, Tolerance};
use ferrule_core::type_pattern::{self, TypePattern};
use ferrule_core::urn::Urn;

/// How many names an error suggests at most.
const MAX_OFFERS: usize = 8;

/// A logical name, a type, `type::name` or a URN.
#[derive(Clone, Copy)]
pub struct Selector<'a>(pub &'a str);

impl Selector<'_> {
    pub fn matches(self, urn: &str) -> bool {
        let Some(parts) = Urn::parse(urn) else { return false };
        let is_type = |text| TypePattern::new(text).matches(parts.type_token());
        [self.0, self.0.trim()].into_iter().any(|text| {
            let qualifier = text.strip_suffix(parts.name).and_then(|rest| rest.strip_suffix("::"));
            text == urn || text == parts.name || is_type(text) || qualifier.is_some_and(is_type)
        })
    }

    /// Whether it is a type or a pattern of types, which could also match a resource that the plan doesn't show.
    pub fn is_by_type(self) -> bool {
        !self.0.contains("::") && self.0.contains([':', '*'])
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
