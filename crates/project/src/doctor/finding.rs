use ferrule_core::switch::Cause;
use serde::Serialize;

/// Whether the program would run on Ferrule. A report's verdict is the greatest among its findings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Yes,
    CannotTell,
    No,
}

/// A problem or a risk, with its fix.
#[derive(Serialize)]
pub struct Finding {
    pub code: &'static str,
    #[serde(skip)]
    pub verdict: Verdict,
    pub problem: String,
    pub fix: String,
}

impl Finding {
    /// A finding that doesn't keep the program from running on Ferrule here and now.
    pub fn new(code: &'static str, problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { code, verdict: Verdict::Yes, problem: problem.into(), fix: fix.into() }
    }

    /// The project's Ferrule can't answer `question`.
    pub fn outdated(question: &str) -> Self {
        let problem = format!("the project's Ferrule is too old to say {question}");
        Self::new("outdated", problem, "install this version of Ferrule in the project")
    }

    pub fn cannot_tell(code: &'static str, problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { verdict: Verdict::CannotTell, ..Self::new(code, problem, fix) }
    }

    pub fn not_on_ferrule(code: &'static str, problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { verdict: Verdict::No, ..Self::new(code, problem, fix) }
    }
}

impl From<Cause> for Finding {
    fn from(cause: Cause) -> Self {
        Self::not_on_ferrule(cause.code, cause.problem, cause.fix)
    }
}
