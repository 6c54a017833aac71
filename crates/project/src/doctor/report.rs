use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use ferrule_core::text::{escape, escape_lines};
use ferrule_core::trace::{Rewrite, RewriteCause};
use ferrule_plan::mask::Secrets;
use ferrule_simulator::Goal;
use serde_json::{Value as Json, json};

use super::finding::{Finding, Verdict};

const REPLACING: &str = "\
!!! THESE PATHS CAN REPLACE RESOURCES. With the official SDK they did nothing; on Ferrule a change under one
!!! destroys the resource and makes it again. Before the first `pulumi up`, run `ferrule preview --deny replace`.";
const OTHERS: &str = "These paths are sent differently from the official SDK, and so start to act:";
const NONE: &str = "Every path is sent as the official SDK sends it.";
const UNSEEN: &str = "A resource that is made in an `apply` on a provider's output, or by a remote component, isn't seen offline.";

/// A path that Ferrule sends differently from the official SDK.
pub struct ChangedPath {
    pub resource: Arc<Goal>,
    pub rewrite: Rewrite,
}

impl ChangedPath {
    pub fn may_replace(&self) -> bool {
        self.rewrite.option == "replaceOnChanges"
    }
}

/// What `ferrule doctor` found.
#[derive(Default)]
pub struct DoctorReport {
    pub(super) project_file: PathBuf,
    pub(super) runtime: String,
    pub(super) interpreter: Option<PathBuf>,
    pub(super) findings: Vec<Finding>,
    /// What to know before a switch. Unlike a finding, a risk doesn't change the exit status.
    pub(super) risks: Vec<Finding>,
    /// Paths that may replace a resource come first. It is `None` if the program couldn't be asked for its paths.
    pub(super) paths: Option<Vec<ChangedPath>>,
    pub(super) warnings: Vec<String>,
    /// What is good to know. It doesn't change the exit status.
    pub(super) advice: Vec<&'static str>,
    pub(super) secrets: Secrets,
}

impl DoctorReport {
    /// Whether anything needs fixing.
    pub fn has_findings(&self) -> bool {
        !self.findings.is_empty()
    }

    pub(super) fn has_finding(&self, code: &str) -> bool {
        self.findings.iter().any(|finding| finding.code == code)
    }

    fn verdict(&self) -> Verdict {
        self.findings.iter().map(|finding| finding.verdict).max().unwrap_or(Verdict::Yes)
    }

    /// Masks the secrets in all text that comes from the program or quotes it.
    pub(super) fn mask_secrets(&mut self) {
        let secrets = &self.secrets;
        let names = |text: &mut String| *text = secrets.mask_names(text);
        let messages = self.findings.iter_mut().map(|it| &mut it.problem).chain(&mut self.warnings);
        messages.for_each(|text| *text = secrets.mask(text));
        self.risks.iter_mut().map(|it| &mut it.problem).for_each(names);
        for ChangedPath { resource, rewrite } in
            self.paths.iter_mut().flatten().filter(|_| !secrets.is_empty())
        {
            let resource = Arc::make_mut(resource);
            resource.urn = secrets.mask_urn(&resource.urn);
            rewrite.written.iter_mut().chain([&mut rewrite.sent, &mut resource.name]).for_each(names);
        }
    }

    /// What `doctor --json` prints.
    pub fn to_json(&self) -> Json {
        let path = |path @ ChangedPath { resource, rewrite }: &ChangedPath| {
            json!({
                "urn": resource.urn,
                "type": resource.type_token,
                "name": resource.name,
                "option": rewrite.option,
                "written": rewrite.written,
                "sent": rewrite.sent,
                "cause": rewrite.cause,
                "mayReplace": path.may_replace(),
                "source": resource.position.as_ref().map(|it| json!({"uri": it.uri, "line": it.line})),
            })
        };
        json!({
            "active": (self.verdict() != Verdict::CannotTell).then(|| self.verdict() == Verdict::Yes),
            "project": self.project_file.to_string_lossy(),
            "runtime": self.runtime,
            "interpreter": self.interpreter.as_ref().map(|it| it.to_string_lossy()),
            "findings": self.findings,
            "risks": self.risks,
            "paths": self.paths.as_ref().map(|paths| Vec::from_iter(paths.iter().map(path))),
            "warnings": self.warnings,
            "advice": self.advice,
        })
    }

    /// What `doctor` prints.
    pub fn to_text(&self) -> String {
        let mut text = match self.verdict() {
            Verdict::Yes => "Yes: `pulumi up` would run this project on Ferrule.\n",
            Verdict::CannotTell => "Can't tell whether `pulumi up` would run this project on Ferrule.\n",
            Verdict::No => "No: `pulumi up` would not run this project on Ferrule.\n",
        }
        .to_owned();
        for path in [Some(&self.project_file), self.interpreter.as_ref()].into_iter().flatten() {
            let _ = writeln!(text, "  {}", escape(&path.to_string_lossy()));
        }
        let indented = |message: &str| escape_lines(message).trim_end().replace('\n', "\n    ");
        let findings = self.findings.iter().map(|it| ("problem", it));
        for (label, Finding { code, problem, fix, .. }) in
            findings.chain(self.risks.iter().map(|it| ("risk", it)))
        {
            let _ = writeln!(text, "\n{label}: {} [{code}]\n    fix: {}", indented(problem), escape(fix));
        }
        for warning in &self.warnings {
            let _ = writeln!(text, "\nwarning: {}", indented(warning));
        }
        let Some(paths) = &self.paths else {
            return text
                + "\nThe paths that Ferrule would send differently can be listed once this is fixed.\n";
        };
        for section in paths.chunk_by(|one, other| one.may_replace() == other.may_replace()) {
            let _ = writeln!(text, "\n{}", if section[0].may_replace() { REPLACING } else { OTHERS });
            for paths in section.chunk_by(|one, other| one.resource.urn == other.resource.urn) {
                let resource = &paths[0].resource;
                let _ = writeln!(text, "  {} ({})", escape(&resource.name), escape(&resource.type_token));
                for path in paths {
                    let _ = writeln!(text, "    {}", escape(&describe(&path.rewrite)));
                }
            }
        }
        if paths.is_empty() && !self.has_finding("program") {
            let _ = write!(text, "\n{NONE}");
        }
        text + "\n"
            + UNSEEN
            + "\n"
            + &String::from_iter(self.advice.iter().map(|it| format!("\nadvice: {it}\n")))
    }
}

fn describe(Rewrite { option, written, sent, cause }: &Rewrite) -> String {
    let written = written.as_deref().unwrap_or_default();
    let what = match cause {
        RewriteCause::Translated | RewriteCause::LeadingDot => format!("`{written}` is sent as `{sent}`"),
        RewriteCause::BareString => format!("the string `{written}` is sent as the one path `{sent}`"),
        RewriteCause::Added => format!("`{sent}` is added by a rule or by ignoreAllExcept"),
        RewriteCause::Annotation => {
            format!("`{sent}` is added for the annotation pulumi.com/replaceOnUpdate")
        }
        RewriteCause::Kept => format!("`{sent}` is kept through a transform"),
    };
    format!("{option}: {what}")
}
