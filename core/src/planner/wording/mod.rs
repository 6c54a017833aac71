//! What plans and previews say. The code that decides holds no sentence, and these modules decide nothing.

pub(super) mod doubts;
pub(super) mod failures;
mod markdown;
pub(super) mod reasons;
pub(super) mod remarks;
mod text;
pub(super) mod unasked;

/// How many places one kind of reason lists.
const MAX_PLACES: usize = 12;

/// Drops repeats, which hidden paths cause, and shortens a long list.
pub(super) fn tidy(reasons: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut reasons = Vec::from_iter(reasons);
    reasons.dedup();
    if reasons.len() > MAX_PLACES + 1 {
        let more = reasons.split_off(MAX_PLACES).len();
        reasons.push(format!("and {more} more"));
    }
    reasons
}
