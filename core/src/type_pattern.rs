//! Choosing resources by type, for `descendants`, stack-wide rules, rules files and the gate.

use std::borrow::Cow;

use crate::spelling::{Tolerance, nearest};

/// A type as its token (`aws:rds/instance:Instance`) or as the CLI prints it (`aws:rds:Instance`).
///
/// `*` stands for any text. Letter case counts only beside a `*`, where it marks the start of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypePattern<'a>(&'a str);

impl<'a> TypePattern<'a> {
    /// Reads a pattern as a user wrote it.
    pub fn new(text: &'a str) -> Self {
        Self(text.trim())
    }

    /// Whether it can match several types.
    pub fn is_broad(self) -> bool {
        self.0.contains('*')
    }

    /// Whether it stands for the type with this token.
    pub fn matches(self, token: &str) -> bool {
        self.matches_spelling(token) || self.matches_spelling(&printed(token))
    }

    /// The first of `tokens` that this pattern would match but for a typo.
    pub fn nearest<'t>(self, tokens: impl IntoIterator<Item = &'t str>) -> Option<&'t str> {
        tokens.into_iter().find(|token| self.is_typo_of(token) || self.is_typo_of(&printed(token)))
    }

    fn matches_spelling(self, spelling: &str) -> bool {
        let Some((head, last)) = self.0.rsplit_once('*') else {
            return self.0.eq_ignore_ascii_case(spelling);
        };
        let mut parts = head.split('*');
        let middle =
            spelling.strip_prefix(parts.next().unwrap_or("")).and_then(|rest| rest.strip_suffix(last));
        middle.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))).is_some()
    }

    /// Whether the pattern differs from `spelling` only in letter case, by one typo, or by leaving out the package
    /// and module.
    fn is_typo_of(self, spelling: &str) -> bool {
        let words = |text| Vec::from_iter(str::split(text, [':', '/']));
        let (written, real) = (words(self.0), words(spelling));
        if TypePattern(&self.0.to_lowercase()).matches_spelling(&spelling.to_lowercase()) {
            return true;
        }
        if let [name] = written[..] {
            return real.last() == Some(&name);
        }
        let aligned = written.len() == real.len() || (written.len() < real.len() && self.0.ends_with('*'));
        let mut differing =
            written.iter().zip(&real).filter(|(word, real)| !TypePattern(word).matches_spelling(real));
        let typo =
            differing.next().is_some_and(|(word, real)| nearest(word, [*real], Tolerance::OneTypo).is_some());
        aligned && typo && differing.next().is_none()
    }
}

/// A token as the CLI prints it: without the last part of its module, if that only repeats its name.
pub fn printed(token: &str) -> Cow<'_, str> {
    let parts = token.rsplit_once(':').and_then(|(head, name)| Some((head.rsplit_once('/')?, name)));
    match parts {
        Some(((head, file), name)) if file.eq_ignore_ascii_case(name) => format!("{head}:{name}").into(),
        _ => token.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SERVICE: &str = "aws:ecs/service:Service";

    #[test]
    fn either_spelling_matches_with_or_without_stars() {
        let matches = |pattern| TypePattern::new(pattern).matches(SERVICE);
        for pattern in ["*", "aws:*", "*:Service", "aws:*/*:Service", SERVICE, "aws:ecs:Service", "aws:ecs:*"]
        {
            assert!(matches(pattern), "{pattern}");
        }
        assert!(matches(" AWS:ecs:service\n"));
        for pattern in ["", "aws", "*:Role", "aws:*:*:*", "aws:ecs/service:Service*e", "*:service"] {
            assert!(!matches(pattern), "{pattern}");
        }
    }

    #[test]
    fn a_module_that_says_more_than_the_name_is_printed_whole() {
        assert_eq!(printed("kubernetes:apps/v1:Deployment"), "kubernetes:apps/v1:Deployment");
        assert!(!TypePattern::new("kubernetes:apps:Deployment").matches("kubernetes:apps/v1:Deployment"));
    }

    #[test]
    fn a_typo_is_near_and_another_type_is_not() {
        let near = |pattern| TypePattern::new(pattern).nearest([SERVICE]).is_some();
        for pattern in ["aws:ecs/service:Servcie", "aws:ecs:Services", "aws:ECS/*", "*:service", "Service"] {
            assert!(near(pattern), "{pattern}");
        }
        for pattern in ["aws:ecs/cluster:Cluster", "aws:eks/*", "aws:ec2:Service", "gcp:ecs:Service", "Role"]
        {
            assert!(!near(pattern), "{pattern}");
        }
    }
}
