//! Checks one path, and returns its wire spelling, or what is wrong and what to write instead.

use super::except;
use super::packages;
use super::resource::CheckedResource;
use super::schema::Shape;
use super::walk::{Fault, NO_CORRECTION, Walk, named};
use crate::diagnostic::Code;
use crate::options::spelled;
use crate::path::{self, ExtendedPath, Step};

pub(super) struct Problem {
    pub fault_kind: Fault,
    /// The end of a sentence that starts with the path.
    pub text: String,
    /// Whether it offers something to write instead.
    pub corrects: bool,
    /// Whether the engine would take the path to match every change, and replace the resource.
    replaces_always: bool,
}

impl Problem {
    /// A problem whose text offers something to write instead.
    fn corrected(fault_kind: Fault, text: String) -> Self {
        Self { fault_kind, text, corrects: true, replaces_always: false }
    }

    pub fn code(&self) -> Code {
        match self.fault_kind {
            _ if self.replaces_always => Code::EmptyReplacePath,
            Fault::Malformed => Code::MalformedPath,
            _ => Code::UnknownPath,
        }
    }
}

/// `Ok` is a corrected path that passes the checks. `Err` is advice for when there is none.
type Correction = Result<String, String>;

impl CheckedResource<'_> {
    /// Returns the wire spelling of `text`, if that differs.
    pub(super) fn diagnose(&self, text: &str, option: &str) -> Result<Option<String>, Problem> {
        let parsed = ExtendedPath::parse(text);
        let path = parsed.clone().unwrap_or_else(|_| ExtendedPath::guess(text));
        if path.0.is_empty() {
            let watches = option == "replace_on_changes" && parsed.is_ok();
            let effect = if watches { "matches every change" } else { "names nothing" };
            let text = format!("is empty and {effect}; remove it, or write `*` for all properties");
            return Err(Problem { replaces_always: watches, ..Problem::corrected(Fault::Malformed, text) });
        }
        if let Some(problem) = self.other_notation(text, option) {
            return Err(problem);
        }
        let mut walk = Walk::along(text, &path, self.schema, &self.inputs);
        if walk.at_output && option == "replace_on_changes" && packages::may_watch(self.type_token, text) {
            return Ok(None);
        }
        let (fault_kind, fault) = match (parsed, walk.problem.take()) {
            (Err(error), _) => (Fault::Malformed, format!("is malformed: {error}")),
            (_, Some((fault_kind, problem))) => (fault_kind, format!("matches nothing: {problem}")),
            _ if walk.meant == path.0 => return Ok(None),
            // The official SDKs send this option as it is, so a path that they can use must be right for them too.
            _ if option == "hide_diffs" && path.plain().is_some() && !walk.in_string => {
                (Fault::Spelling, "matches nothing: this option takes wire names".to_owned())
            }
            _ => return Ok(ExtendedPath(walk.meant).spell().ok()),
        };
        let correction = self.correction(walk);
        let corrects = correction.is_ok();
        let advice = correction.map_or_else(|advice| advice, |path| format!("did you mean `{path}`?"));
        Err(Problem { fault_kind, text: format!("{fault}; {advice}"), corrects, replaces_always: false })
    }

    /// Checks the corrected path again, so that following a suggestion never gives another warning.
    fn correction(&self, walk: Walk<'_>) -> Correction {
        const MOST_ROUNDS: usize = 4;
        let offer = |walk: Walk<'_>| {
            walk.advice.map_or_else(|| Ok(ExtendedPath(walk.meant).quoting(&walk.exact)), Err)
        };
        let mut text = offer(walk)?;
        for _ in 0..MOST_ROUNDS {
            let Some(path) = ExtendedPath::parse(&text).ok().filter(|path| !path.0.is_empty()) else { break };
            let again = Walk::along(&text, &path, self.schema, &self.inputs);
            if again.problem.is_none() && again.meant == path.0 {
                if self.negated(&text).is_some()
                    || self.listed(&text).is_some()
                    || self.requoted(&text).is_some()
                {
                    break;
                }
                return Ok(text);
            }
            text = offer(again)?;
        }
        Err(NO_CORRECTION.to_owned())
    }

    fn corrected(&self, text: &str) -> Option<String> {
        self.correction(Walk::along(text, &ExtendedPath::guess(text), self.schema, &self.inputs)).ok()
    }

    /// Whether the path starts at an input that is declared or set.
    pub(super) fn knows_start_of(&self, text: &str) -> bool {
        match ExtendedPath::guess(text).0.first() {
            Some(Step::Key(key)) => self.inputs.has(key) || self.declares(key) == Some(true),
            first => matches!(first, Some(Step::Wildcard | Step::Pattern(_))),
        }
    }

    /// Whether the types have an input of this name, if there are types.
    fn declares(&self, key: &str) -> Option<bool> {
        match self.schema?.shape() {
            Shape::Object(fields) => Some(named(&fields, key).is_some()),
            _ => None,
        }
    }

    /// Recognizes the notations of other tools.
    fn other_notation(&self, text: &str, option: &str) -> Option<Problem> {
        let problem = |kind, text: &str| Some(Problem::corrected(kind, format!("matches nothing: {text}")));
        if text.eq_ignore_ascii_case("all")
            && !self.inputs.has_value(text)
            && self.declares(text) == Some(false)
        {
            let text = "the resource has no such input, and `*` stands for all; did you mean `*`?";
            return problem(Fault::Spelling, text);
        }
        if let Some(requoted) = self.requoted(text) {
            let advice = self
                .corrected(&requoted)
                .map_or(NO_CORRECTION.to_owned(), |it| format!("did you mean `{it}`?"));
            let text = format!("a key is quoted only in brackets and double quotes; {advice}");
            return problem(Fault::Malformed, &text);
        }
        if let Some(negated) = self.negated(text) {
            let kept = self.corrected(negated.trim()).filter(|kept| {
                option == "ignore_changes" && except::siblings(std::slice::from_ref(kept), self).is_ok()
            });
            let advice = kept.map_or("list the paths that you do mean".to_owned(), |kept| {
                let name = spelled("ignore_all_except", self.dialect);
                let is = if self.dialect.snake_case { "=" } else { ": " };
                format!("to ignore everything else, write `{name}{is}[{kept:?}]`")
            });
            return problem(Fault::Malformed, &format!("a path can't be negated; {advice}"));
        }
        let corrected = |part| self.corrected(part).filter(|part| self.knows_start_of(part));
        let corrected = self.listed(text)?.into_iter().map(corrected).collect::<Option<Vec<_>>>()?;
        problem(Fault::Spelling, &format!("each path is a string of its own; write `{corrected:?}`"))
    }

    /// The path in `!path`, unless that is an input's name.
    fn negated<'t>(&self, text: &'t str) -> Option<&'t str> {
        text.strip_prefix('!').filter(|_| !self.knows_start_of(text))
    }

    /// The engine's spelling of `a."b.c"` or `a.b\.c`, unless a key has those very characters.
    fn requoted(&self, text: &str) -> Option<String> {
        path::requote(text).filter(|_| !self.sets_path(text))
    }

    /// The parts of `a,b`, unless a key has that comma.
    fn listed<'t>(&self, text: &'t str) -> Option<Vec<&'t str>> {
        text.contains(',')
            .then(|| path::split_at_commas(text))
            .filter(|parts| parts.len() > 1 && !self.sets_path(text))
    }

    fn sets_path(&self, text: &str) -> bool {
        let path = ExtendedPath::guess(text);
        let Some((Step::Key(last), way)) = path.0.split_last() else { return false };
        let Some((first, rest)) = way.split_first() else { return self.inputs.has(last) };
        rest.iter().fold(self.inputs.under(first), |place, segment| place.under(segment)).has(last)
    }
}
