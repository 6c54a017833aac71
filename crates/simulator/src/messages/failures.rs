//! Why a deployment would stop, and what to do about it.

use ferrule_core::urn::name_of;
use ferrule_plan::{Failure, FailureKind};

/// Defines a function for each entry `name(urn, parameters) => kind, message;`. The message is formatted as by
/// `format!`.
macro_rules! failures {
    ($($name:ident($urn:ident $(, $parameter:ident)*) => $kind:ident, $message:literal $(, $argument:expr)*;)*) => {$(
        pub fn $name($urn: &str $(, $parameter: &str)*) -> Failure {
            Failure { kind: FailureKind::$kind, message: format!($message $(, $argument)*), urn: Some($urn.to_owned()) }
        }
    )*};
}

failures! {
    alias_conflict(urn, other, claimed) => AliasConflict,
        "`{}` and `{}` both claim to be {claimed}; remove an alias", name_of(other), name_of(urn);
    malformed_path(urn, text, cause) => MalformedPath,
        "`{text}` in the replaceOnChanges of `{}` is not a path: {cause}", name_of(urn);
    protected_replace(urn, reasons) => ProtectedReplace,
        "`{}` is protected and can't be replaced ({reasons}); `ferrule up --allow-replace` approves that", name_of(urn);
    imported_replace(urn, reasons) => ImportedReplace,
        "`{}` has the `import` option and can't be replaced ({reasons}); remove the option to allow it", name_of(urn);
    protected_dependent(urn, root, reason) => ProtectedDependent,
        "`{}` is protected, but replacing `{}` would delete it too ({reason}); `ferrule up --allow-replace` approves that",
        name_of(urn), name_of(root);
    protected_delete(urn) => ProtectedDelete,
        "`{}` is protected and can't be deleted; `ferrule up --allow-delete` approves that", name_of(urn);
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

pub fn bad_setting(key: &str, cause: &str) -> Failure {
    Failure::new(FailureKind::Refused, format!("the engine would refuse the configuration `{key}`: {cause}"))
}
