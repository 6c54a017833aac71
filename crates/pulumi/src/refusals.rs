//! Recognizes the engine's refusals in its error messages. A message that isn't recognized is an ordinary failure.

use ferrule_plan::{FailureKind, Op};

/// The refusal to destroy a protected resource, with that resource's URN.
pub fn of_protected(message: &str) -> Option<(FailureKind, String)> {
    let kind = if message.contains("cannot be deleted") && message.contains("is protected") {
        FailureKind::ProtectedDelete
    } else if !message.contains("marked for protection") {
        return None;
    } else if message.contains("as part of replacing") {
        FailureKind::ProtectedDependent
    } else {
        FailureKind::ProtectedReplace
    };
    let quoted = &message[message.find("\"urn:pulumi:")?..];
    Some((kind, serde_json::Deserializer::from_str(quoted).into_iter().next()?.ok()?))
}

/// How a deployment has departed from its update plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Violation {
    /// It has a step that the plan doesn't list.
    Step(Op),
    /// A resource has lost `protect`.
    Protect,
    /// These inputs or outputs differ.
    Values(Vec<String>),
    /// A listed step turned out to be needless. The engine says so only after all other steps.
    Needless,
    /// Something else differs, such as a dependency.
    Other,
}

impl Violation {
    pub(crate) fn find(message: &str) -> Option<Self> {
        if let Some((start, _)) = message.split_once(" is not allowed by the plan") {
            let word = start.rsplit(|it: char| !it.is_ascii_lowercase() && it != '-').next()?;
            return Some(Op::parse(word).map_or(Self::Other, Self::Step));
        }
        if message.contains("expected resource operations for ") {
            return Some(Self::Needless);
        }
        let Some((_, cause)) = message.split_once("violates plan: ") else {
            return message.contains("no plan for resource ").then_some(Self::Other);
        };
        Some(match cause.strip_prefix("properties changed: ") {
            // Each change is two signs, the key, and a value in brackets. Text from a value only adds a needless key.
            Some(changes) => {
                let keys =
                    changes.split(", ").filter_map(|it| it.strip_prefix(['=', '+', '~', '-'])?.get(1..));
                Self::Values(
                    keys.filter_map(|it| it.split(['[', '<', '\n']).next()).map(str::to_owned).collect(),
                )
            }
            None if cause.starts_with("protect changed (expected true)") => Self::Protect,
            None => Self::Other,
        })
    }
}

/// Why `ferrule up` can't deploy a program with this error, if the cause is a state migration.
pub fn of_migration(message: &str) -> Option<&'static str> {
    (message.contains("state migration") && message.contains("update plan")).then_some(
        "a state migration changes this stack's state, and the engine can't hold that to an update plan. Deploy the \
         migration by itself with `pulumi up`, and the rest with `ferrule up`",
    )
}
