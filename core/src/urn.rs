//! URNs, type tokens and provider references.

use crate::dialect::Dialect;

/// The type of a stack's root resource.
pub const STACK_TYPE: &str = "pulumi:pulumi:Stack";
/// What the type of a provider resource starts with; its package follows.
pub const PROVIDER_PREFIX: &str = "pulumi:providers:";

/// The parts of `urn:pulumi:<stack>::<project>::<parent type>$<type>::<name>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Urn<'a> {
    /// The stack's name.
    pub stack: &'a str,
    /// The project's name.
    pub project: &'a str,
    /// The types of the ancestors and of the resource, joined by `$`.
    pub qualified_type: &'a str,
    /// The resource's name, which may contain `::`.
    pub name: &'a str,
}

impl<'a> Urn<'a> {
    /// Splits a URN.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut parts = text.strip_prefix("urn:pulumi:")?.splitn(4, "::");
        Some(Self {
            stack: parts.next()?,
            project: parts.next()?,
            qualified_type: parts.next()?,
            name: parts.next()?,
        })
    }

    /// The resource's own type.
    pub fn type_token(&self) -> &'a str {
        self.qualified_type.rsplit_once('$').map_or(self.qualified_type, |(_, own)| own)
    }
}

/// The URN that the engine gives a resource. `parent` is a URN or empty; the root's type is left out.
pub fn create(stack: &str, project: &str, parent: &str, type_token: &str, name: &str) -> String {
    match Urn::parse(parent).filter(|parent| parent.qualified_type != STACK_TYPE) {
        Some(parent) => {
            format!("urn:pulumi:{stack}::{project}::{}${type_token}::{name}", parent.qualified_type)
        }
        None => format!("urn:pulumi:{stack}::{project}::{type_token}::{name}"),
    }
}

/// The result of `createUrn`. It follows the official SDK, which differs from [`create`]: it takes the stack and
/// project from the parent, and keeps the parent's URN up to its last `::`.
pub fn for_program(
    stack: &str,
    project: &str,
    parent: Option<&str>,
    type_token: &str,
    name: &str,
    dialect: &Dialect,
) -> String {
    let lineage = parent.map(|parent| parent.rsplit_once("::").map_or("", |(lineage, _)| lineage));
    let is_root = |lineage: &str| {
        lineage.is_empty() || lineage.strip_suffix(STACK_TYPE).is_some_and(|rest| rest.ends_with("::"))
    };
    match lineage.filter(|lineage| !(dialect.urns_skip_the_root && is_root(lineage))) {
        Some(lineage) => format!("{lineage}${type_token}::{name}"),
        None => create(stack, project, "", type_token, name),
    }
}

/// The type in a URN, or empty if the URN is malformed.
pub fn type_of(urn: &str) -> &str {
    Urn::parse(urn).map_or("", |urn| urn.type_token())
}

/// The logical name in a URN, or the whole text if it is not a URN.
pub fn name_of(urn: &str) -> &str {
    Urn::parse(urn).map_or(urn, |urn| urn.name)
}

/// Whether a provider's name is `default`, alone or followed by a version or by the plugin's download URL.
pub fn has_default_name(urn: &str) -> bool {
    let is_suffix = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()) || rest.contains('/');
    let name = name_of(urn);
    name == "default" || name.strip_prefix("default_").is_some_and(is_suffix)
}

/// The package of a three-part type or function token.
pub fn package_of(token: &str) -> Option<&str> {
    let (package, rest) = token.split_once(':')?;
    (rest.matches(':').count() == 1).then_some(package)
}

/// Splits a provider reference, `<urn>::<id>`.
pub fn split_provider_reference(reference: &str) -> Option<(&str, &str)> {
    reference.rsplit_once("::")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn children_carry_every_ancestor_type_but_the_root() {
        let root = create("dev", "shop", "", STACK_TYPE, "shop-dev");
        let group = create("dev", "shop", &root, "a:b:Group", "g");
        let child = create("dev", "shop", &group, "a:b:Thing", "x::y");
        assert_eq!(child, "urn:pulumi:dev::shop::a:b:Group$a:b:Thing::x::y");
        let parsed = Urn::parse(&child).unwrap();
        assert_eq!((parsed.type_token(), parsed.name), ("a:b:Thing", "x::y"));
    }

    #[test]
    fn only_node_leaves_the_root_out_of_a_programs_urn() {
        let root = create("dev", "shop", "", STACK_TYPE, "shop-dev");
        let urn = |dialect| for_program("test", "app", Some(&root), "a:b:Thing", "x", &dialect);
        assert_eq!(urn(Dialect::NODE), "urn:pulumi:test::app::a:b:Thing::x");
        assert_eq!(urn(Dialect::PYTHON), "urn:pulumi:dev::shop::pulumi:pulumi:Stack$a:b:Thing::x");
    }

    #[test]
    fn only_three_part_tokens_have_a_package() {
        assert_eq!(["aws:s3/b:B", "aws:B", "a:b:c:d"].map(package_of), [Some("aws"), None, None]);
    }
}
