//! The arguments that a user passes on to the Pulumi CLI.

use ferrule_core::Code;

use crate::Scope;

/// The flags that `ferrule up` doesn't pass on, each with the reason.
const REFUSED: [(&[&str], &str); 5] = [
    (&["--ignore-protect"], "approve each resource with --allow-replace or --allow-delete"),
    (
        &["--plan", "--save-plan", "--strict", "--skip-preview", "-f"],
        "it makes its own preview and update plan",
    ),
    (&["--show-secrets"], "it never shows a secret"),
    (&["--yes", "-y"], "put --yes before the `--`"),
    (&["--json", "-j"], "put --json before the `--`"),
];
/// The flags that a preview lacks, or that would take something out of its JSON.
const ONLY_FOR_UP: [&str; 3] = ["--continue-on-error", "--diff", "--suppress-outputs"];
/// The flags that choose the stack and its configuration. Each takes a value.
const FOR_STACK: [&str; 6] = ["--stack", "-s", "--cwd", "-C", "--config-file", "--override-env"];
/// How many bytes of `--target` flags one command may have.
pub(super) const MAX_TARGET_BYTES: usize = if cfg!(windows) { 24_000 } else { 200_000 };

/// A flag that would weaken a deployment's guard.
#[derive(Debug, thiserror::Error)]
#[error("`ferrule up` doesn't pass on {0}: {1} [{code}]", code = Code::InvalidArgument)]
pub struct RefusedArgument(String, &'static str);

/// The words after `--`.
#[derive(Clone, Default)]
pub struct Arguments {
    /// Those for `pulumi preview`.
    pub preview: Vec<String>,
    /// Those that `pulumi up` gets too.
    pub(crate) only_for_up: Vec<String>,
}

impl Arguments {
    /// The arguments of a command that only previews.
    pub fn for_preview(words: &[String]) -> Self {
        Self { preview: words.to_vec(), only_for_up: Vec::new() }
    }

    /// The arguments of `ferrule up`. A flag that a preview doesn't know fails there, before anything is deployed.
    pub fn for_up(words: &[String]) -> Result<Self, RefusedArgument> {
        let (only_for_up, preview) = words.iter().cloned().partition(|it| ONLY_FOR_UP.contains(&name_of(it)));
        let arguments = Self { preview, only_for_up };
        for flag in arguments.flags() {
            if let Some((_, reason)) = REFUSED.iter().find(|(names, _)| names.contains(&name_of(&flag))) {
                return Err(RefusedArgument(name_of(&flag).to_owned(), reason));
            }
        }
        Ok(arguments)
    }

    /// The words for a preview, and the flags that the CLI takes from `PULUMI_OPTION_` variables.
    fn flags(&self) -> impl Iterator<Item = String> {
        let variables =
            std::env::vars_os().filter(|(_, value)| ["", "false", "0"].iter().all(|it| value != it));
        let variables = variables.filter_map(|(name, _)| {
            Some(format!(
                "--{}",
                name.to_str()?.strip_prefix("PULUMI_OPTION_")?.to_lowercase().replace('_', "-")
            ))
        });
        self.preview.iter().cloned().chain(variables)
    }

    /// Whether one of these flags is given, and not as `=false`.
    pub fn has(&self, names: &[&str]) -> bool {
        self.flags().any(|flag| names.contains(&name_of(&flag)) && !flag.ends_with("=false"))
    }

    /// These arguments and a `--target` for each URN, unless that is too long for one command.
    pub fn with_targets<'a>(&self, urns: impl IntoIterator<Item = &'a String>) -> Option<Self> {
        let mut arguments = self.clone();
        arguments.preview.extend(urns.into_iter().map(|urn| format!("--target={urn}")));
        (arguments.preview.iter().map(|it| it.len() + 1).sum::<usize>() <= MAX_TARGET_BYTES)
            .then_some(arguments)
    }

    /// Whether a refresh would run the program, and so go step by step with the deployment.
    pub fn runs_program(&self) -> bool {
        let is_set = |value: String| value == "1" || value.eq_ignore_ascii_case("true");
        self.has(&["--run-program"]) || std::env::var("PULUMI_RUN_PROGRAM").is_ok_and(is_set)
    }

    /// The words that choose the stack and its configuration, for another verb such as `refresh`.
    pub fn for_stack(&self) -> impl Iterator<Item = &String> {
        let is_value = |at: usize| at > 0 && FOR_STACK.contains(&&*self.preview[at - 1]);
        let words = self.preview.iter().enumerate();
        words.filter(move |(at, word)| FOR_STACK.contains(&name_of(word)) || is_value(*at)).map(|it| it.1)
    }

    /// Whether a preview covers the whole stack.
    pub fn scope(&self) -> Scope {
        let is_short = |flag: &str| flag.starts_with('-') && !flag.starts_with("--");
        if self.has(&["--target", "--exclude", "--target-replace"])
            || self.preview.iter().any(|flag| flag.starts_with("-t") || flag.starts_with("-x"))
        {
            Scope::Targeted
        } else if self.preview.iter().any(|flag| is_short(flag) && flag.contains(['t', 'x'])) {
            // In a group of short flags, a `t` or an `x` may be a flag or part of a value.
            Scope::Unknown
        } else {
            Scope::Whole
        }
    }
}

fn name_of(flag: &str) -> &str {
    flag.split('=').next().unwrap_or_default()
}
