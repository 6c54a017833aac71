//! The variable that chooses between Ferrule and the official SDK, and the causes for which a program isn't on Ferrule.
//!
//! `cargo xtask gen` writes each language's test and messages from these words, so that they work even where the native
//! module doesn't load. In the variable, letter case and surrounding space don't count.

use crate::diagnostic::{Code, Diagnostic};

/// Its name.
pub const VARIABLE: &str = "FERRULE";
/// The values that choose the official SDK.
pub const OFF: [&str; 4] = ["off", "0", "false", "no"];
const ON: [&str; 5] = ["", "on", "1", "true", "yes"];

/// The settings without which a project would deploy something else than it says.
pub const VITAL_SETTINGS: [&str; 2] = ["keep", "readState"];
/// The file of moves, beside the project file.
pub const MOVES_FILE: &str = "ferrule.moves.json";

/// Whether this value of the variable chooses the official SDK.
pub fn is_off(value: &str) -> bool {
    OFF.iter().any(|word| value.trim().eq_ignore_ascii_case(word))
}

/// Why a program doesn't run on Ferrule, as `require` and `ferrule doctor` say it.
#[derive(Clone, Copy, Debug)]
pub struct Cause {
    /// Its name in JSON, and in capitals that of its message in the generated code.
    pub code: &'static str,
    /// What is the matter.
    pub problem: &'static str,
    /// What mends it.
    pub fix: &'static str,
}

impl Cause {
    /// The variable is off.
    pub const VARIABLE: Self = Self {
        code: "variable",
        problem: "the variable FERRULE has switched Ferrule off",
        fix: "unset FERRULE",
    };
    /// Python ran neither the wheel's `.pth` line nor its `.start` entry point before the launcher.
    pub const NOT_STARTED: Self = Self {
        code: "not-started",
        problem: "the CLI's launcher got the official SDK, since this Python didn't run the wheel's \
                  ferrule.pth or ferrule.start first",
        fix: "install the wheel in this Python's own environment, and not through PYTHONPATH, --target or --editable",
    };
    /// A Python process had `pulumi` before `ferrule`.
    pub const IMPORTED_LATE: Self = Self {
        code: "imported-late",
        problem: "the official SDK was imported before Ferrule",
        fix: "put `import ferrule` before any import of pulumi or a provider package; under pytest, in conftest.py",
    };
    /// A Python process has the official SDK under another name.
    pub const SECOND_COPY: Self = Self {
        code: "second-copy",
        problem: "a copy of the official SDK is loaded beside Ferrule, and Ferrule doesn't see its resources",
        fix: "import the SDK as `pulumi` everywhere, and remove the copy",
    };
    /// The CLI starts Node without the preload.
    pub const NODEARGS: Self = Self {
        code: "nodeargs",
        problem: "Node starts the official SDK's launcher, since nothing preloads ferrule/register",
        fix: "in Pulumi.yaml, under `runtime.options`, set `nodeargs: --require ferrule/register`",
    };
    /// A test or a driver in Node lacks the preload.
    pub const NOT_PRELOADED: Self = Self {
        code: "not-preloaded",
        problem: "imports of @pulumi/pulumi give the official SDK, since ferrule/register wasn't loaded before it",
        fix: "start the process with `node --require ferrule/register`, or make that the test runner's first set-up file",
    };
    /// Node code runs beside a deployment.
    pub const ELSEWHERE: Self = Self {
        code: "elsewhere",
        problem: "this is a worker thread or a child process of the program, where no resource can be made",
        fix: "make the call in the program's entry point",
    };
    /// Bun runs the program.
    pub const BUN: Self = Self {
        code: "bun",
        problem: "Bun runs the program; it ignores `nodeargs`, and Ferrule needs Node",
        fix: "in Pulumi.yaml, set `runtime: {name: nodejs, options: {nodeargs: --require ferrule/register}}`, \
              and have the real Node on PATH; `packagemanager: bun` may stay",
    };

    /// The message of `require`.
    pub fn refusal(&self) -> String {
        let Self { problem, fix, .. } = self;
        Code::NotOnFerrule.label(format_args!(
            "ferrule.require: this program is not on Ferrule: {problem}. To mend it: {fix}"
        ))
    }
}

/// What to tell a user whose value is neither. It may be a secret that is meant for something else, so it isn't quoted.
pub(crate) fn diagnostic(value: &str) -> Option<Diagnostic> {
    let known = is_off(value) || ON.iter().any(|word| value.trim().eq_ignore_ascii_case(word));
    (!known).then(|| {
        let text = format!(
            "{VARIABLE} is neither on nor off, so Ferrule is on; {VARIABLE}=off gives the official SDK"
        );
        Diagnostic::new(Code::UnknownSwitchValue, text)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_value_that_means_nothing_is_remarked_on() {
        assert_eq!(
            ["", " On\r", "NO", "of"].map(|value| diagnostic(value).is_some()),
            [false, false, false, true]
        );
    }
}
