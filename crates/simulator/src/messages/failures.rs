//! Why a deployment would stop, and what to do about it.

use std::fmt::Display;

use ferrule_plan::state::name_of;
use ferrule_plan::{Failure, FailureKind};

fn failure(kind: FailureKind, urn: &str, message: impl Display) -> Failure {
    Failure { kind, message: message.to_string(), urn: Some(urn.to_owned()) }
}

pub fn alias_conflict(urn: &str, other: &str, claimed: &str) -> Failure {
    let (first, second) = (name_of(other), name_of(urn));
    let message = format!("`{first}` and `{second}` both claim to be {claimed}; remove an alias");
    failure(FailureKind::AliasConflict, urn, message)
}

pub fn malformed_path(urn: &str, text: &str, cause: impl Display) -> Failure {
    let message = format!("`{text}` in the replaceOnChanges of `{}` is not a path: {cause}", name_of(urn));
    failure(FailureKind::MalformedPath, urn, message)
}

pub fn protected_replace(urn: &str, reasons: &[String]) -> Failure {
    let (name, reasons) = (name_of(urn), reasons.join("; "));
    let message =
        format!("`{name}` is protected and can't be replaced ({reasons}); remove `protect` to allow it");
    failure(FailureKind::ProtectedReplace, urn, message)
}

pub fn imported_replace(urn: &str, reasons: &[String]) -> Failure {
    let (name, reasons) = (name_of(urn), reasons.join("; "));
    let message = format!(
        "`{name}` has the `import` option and can't be replaced ({reasons}); remove the option to allow it"
    );
    failure(FailureKind::ImportedReplace, urn, message)
}

pub fn protected_dependent(urn: &str, root: &str, reason: &str) -> Failure {
    let (name, root) = (name_of(urn), name_of(root));
    let message = format!(
        "`{name}` is protected, but replacing `{root}` would delete it too ({reason}); deploy it without `protect` first"
    );
    failure(FailureKind::ProtectedDependent, urn, message)
}

pub fn protected_delete(urn: &str) -> Failure {
    let message =
        format!("`{}` is protected and can't be deleted; deploy it without `protect` first", name_of(urn));
    failure(FailureKind::ProtectedDelete, urn, message)
}

/// The part of a request that the engine rejects.
#[derive(Debug, thiserror::Error)]
pub enum Refusal<'a> {
    #[error("its type `{0}` needs three parts, as in `package:module:Name`")]
    Type(&'a str),
    #[error("its version `{0}` is not a version number such as `1.2.3`")]
    Version(&'a str),
    #[error("its timeout `{0}` is not a duration such as `5m` or `1h30m`")]
    Timeout(&'a str),
    #[error("its alias `{0}` is not a URN; for a former name, write the alias {{name: \"{0}\"}}")]
    Alias(&'a str),
    #[error("pulumi:disable-default-providers covers `{0}`, so it needs an explicit provider")]
    DefaultProvider(&'a str),
}

/// `subject` is a resource's URN or a function's token.
pub fn refused(subject: &str, refusal: Refusal<'_>) -> Failure {
    let message = format!("the engine would refuse `{}`: {refusal}", name_of(subject));
    let urn = subject.starts_with("urn:").then(|| subject.to_owned());
    Failure { kind: FailureKind::Refused, message, urn }
}

pub fn bad_setting(key: &str, cause: impl Display) -> Failure {
    Failure::new(FailureKind::Refused, format!("the engine would refuse the configuration `{key}`: {cause}"))
}
