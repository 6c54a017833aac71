//! The last part of making a plan, which previews and offline plans share.

use std::collections::BTreeMap;

use ferrule_core::config::plain_key;
use ferrule_core::diagnostic::{Diagnostic, Level, Levels};
use ferrule_core::selector::{self, KEEP_SETTING};

use crate::state::State;
use crate::steps::{Failure, FailureKind, Plan};
use crate::{hints, objects, protection, sharing};

/// Adds what follows from a plan's steps and resources and from the stack's configuration. Each of `diagnostics` becomes
/// a warning or the plan's error, by its level. An offline plan has its old `state`.
pub fn complete(
    plan: &mut Plan,
    diagnostics: &[Diagnostic],
    config: &BTreeMap<String, String>,
    state: Option<&State>,
) {
    let config = BTreeMap::from_iter(config.iter().map(|(key, text)| (plain_key(key), text.clone())));
    let is_strict = config.get("ferrule:strict").is_some_and(|it| it.eq_ignore_ascii_case("true"));
    // An invalid `ferrule:checks` is ignored here, since the SDK reports it.
    let levels = Levels::new(config.get("ferrule:checks").map(String::as_str), is_strict).unwrap_or_default();
    let keep = selector::parse_setting(config.get(KEEP_SETTING).map_or("", String::as_str));
    plan.keep = keep.clone().unwrap_or_default();
    hints::add(plan);
    protection::mark_losses(plan);
    sharing::explain_own_paths(plan);

    let mut diagnostics = diagnostics.to_vec();
    for (urn, diagnostic) in
        if plan.error.is_none() { objects::find_conflicts(plan, &config, state) } else { Vec::new() }
    {
        match levels.get(diagnostic.code) {
            Level::Error if !urn.is_empty() => plan.conflicts.push((urn, diagnostic.text)),
            _ => diagnostics.push(diagnostic),
        }
    }
    let warned = diagnostics.iter().filter(|it| matches!(levels.get(it.code), Level::Notice | Level::Warn));
    plan.warnings.extend(warned.map(|it| it.code.label(&it.text)));
    if let Some(error) = keep.err().or_else(|| levels.error(&diagnostics)) {
        plan.error.get_or_insert(Failure::new(FailureKind::Refused, error));
    }
}
