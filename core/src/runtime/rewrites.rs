//! Tells `ferrule doctor` which paths Ferrule sends differently from the official SDK.

use super::gateway::Lane;
use super::shared::Shared;
use super::trace::request;
use crate::dialect::Dialect;
use crate::input::{Fields, Input};
use crate::options::{ResourceOptions, spelled};
use crate::trace::{Rewrite, RewriteCause, Trace};
use crate::{Result, path};

const OPTIONS: [&str; 4] =
    ["ignore_changes", "replace_on_changes", "additional_secret_outputs", "hide_diffs"];

fn lists(options: &ResourceOptions) -> [&Vec<String>; 4] {
    [
        &options.ignore_changes,
        &options.replace_on_changes,
        &options.additional_secret_outputs,
        &options.hide_diffs,
    ]
}

impl Shared {
    /// Notes a use of something that the official SDK doesn't accept, if `doctor` has asked.
    pub fn note_ferrule_only(&self, what: impl FnOnce() -> String) {
        if self.environment.lists_rewrites {
            let what = what();
            self.lock().lifecycles.ferrule_only.push(what);
        }
    }
}

/// Where a resource's options come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OptionsFrom {
    Constructor,
    Transform,
}

/// Records how each step changes one resource's lists of paths. A step keeps each entry at its index, and may append
/// others.
pub(super) struct Rewrites {
    from: OptionsFrom,
    dialect: Dialect,
    is_bare: [bool; 4],
    /// As the program gave them.
    written: [Vec<String>; 4],
    /// How many entries of each list have been compared.
    compared: [usize; 4],
    found: Vec<Rewrite>,
}

impl Rewrites {
    /// Starts from the options as the program gave them, if the monitor has asked for this.
    pub fn start(shared: &Shared, given: &Fields, from: OptionsFrom) -> Option<Box<Self>> {
        if !(shared.environment.lists_rewrites && shared.gateway.monitor.is_offline()) {
            return None;
        }
        let dialect = shared.settings.dialect;
        let names = OPTIONS.map(|option| spelled(option, &dialect));
        let given =
            Fields::from_iter(given.iter().filter(|(name, _)| names.contains(&name.as_str())).cloned());
        let is_bare =
            names.map(|name| given.iter().any(|it| it.0 == name && matches!(it.1, Input::String(_))));
        // If the options can't be parsed, the registration reports that.
        let written = lists(&ResourceOptions::parse(given, &dialect).ok()?.0).map(Vec::clone);
        Some(Box::new(Self { from, dialect, is_bare, written, compared: [0; 4], found: Vec::new() }))
    }

    /// Notes what a step has changed. `added` is the cause of the entries that it appended.
    pub fn after(&mut self, options: &ResourceOptions, added: RewriteCause) {
        for (at, list) in lists(options).into_iter().enumerate() {
            for (place, sent) in list.iter().enumerate().skip(self.compared[at]) {
                let written = self.written[at].get(place);
                let cause = written.map_or(Some(added), |written| self.cause(at, written, sent));
                self.found.extend(cause.map(|cause| Rewrite {
                    option: spelled(OPTIONS[at], &Dialect::NODE).to_owned(),
                    written: written.cloned(),
                    sent: sent.clone(),
                    cause,
                }));
            }
            self.compared[at] = list.len();
        }
    }

    fn cause(&self, at: usize, written: &str, sent: &str) -> Option<RewriteCause> {
        // The official Python SDK translates a whole top-level name too, in a constructor.
        let is_translated_officially =
            self.dialect.snake_case && self.from == OptionsFrom::Constructor && !written.contains(['.', '[']);
        if self.is_bare[at] {
            Some(RewriteCause::BareString)
        } else if sent != path::repair(written) && !is_translated_officially {
            Some(RewriteCause::Translated)
        } else if sent != written && !is_translated_officially {
            Some(RewriteCause::LeadingDot)
        } else {
            // Python's SDK 3.272 drops this option after a transform. Node's keeps it.
            let is_dropped_officially = self.dialect.snake_case && OPTIONS[at] == "hide_diffs";
            (self.from == OptionsFrom::Transform && is_dropped_officially).then_some(RewriteCause::Kept)
        }
    }

    pub async fn send(
        self: Box<Self>,
        shared: &Shared,
        parent: String,
        type_token: &str,
        name: &str,
    ) -> Result<()> {
        let (type_token, name) = (type_token.to_owned(), name.to_owned());
        let ferrule_only = std::mem::take(&mut shared.lock().lifecycles.ferrule_only);
        let trace = Trace::Rewrites { parent, type_token, name, found: self.found, ferrule_only };
        // The root stack sends one too, and setup requests may be waiting for its registration.
        shared.gateway.send(Lane::Root, request(&trace)).await
    }
}
