//! Runs `pulumi preview`, relays its standard error, and shows that it is still working.

use std::io::{self, Write};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use ferrule_host::is_path_warning;
use ferrule_process::{Child, ChildKind, Event, stderr};
use indicatif::{ProgressBar, ProgressStyle};

use super::engine_log::EngineLog;

/// After how long without output a terminal's progress line is rewritten, and a log gets another line.
const TERMINAL_INTERVAL: Duration = Duration::from_secs(1);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    /// Standard error, from the first line that starts with `error`.
    pub errors: String,
}

pub fn run(command: Command, log: &mut EngineLog) -> io::Result<Finished> {
    let cli = Child::spawn(command, ChildKind::PulumiCli)?;
    let _ = writeln!(io::stderr(), "running `pulumi preview`");
    // indicatif draws on standard error, and only if that is a terminal.
    let style = ProgressStyle::with_template("{msg}").map_err(io::Error::other)?;
    let progress = ProgressBar::no_length().with_style(style);
    let interval = if progress.is_hidden() { LOG_INTERVAL } else { TERMINAL_INTERVAL };

    let (mut stdout, mut unrelayed, mut errors) = (Vec::new(), Vec::new(), String::new());
    let mut relay = |bytes: &[u8]| {
        for line in String::from_utf8_lossy(bytes).lines().filter(|line| !is_path_warning(line)) {
            progress.suspend(|| stderr::line("pulumi", log.secrets().mask(line).trim_end()));
            if line.starts_with("error") || !errors.is_empty() {
                errors.extend([line, "\n"]);
            }
        }
    };
    let mut last_shown = Instant::now();
    let status = cli.wait(|event| match event {
        Event::Stdout(bytes) => stdout.extend(bytes),
        Event::Stderr(bytes) => {
            unrelayed.extend(bytes);
            let whole_lines = unrelayed.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
            relay(unrelayed.drain(..whole_lines).as_slice());
            last_shown = Instant::now();
        }
        Event::Idle if last_shown.elapsed() >= interval => {
            let message = format!("still previewing, after {} s", progress.elapsed().as_secs());
            if progress.is_hidden() {
                let _ = writeln!(io::stderr(), "{message}");
            }
            progress.set_message(message);
            last_shown = Instant::now();
        }
        Event::Idle => {}
    })?;
    relay(&unrelayed);
    progress.finish_and_clear();
    Ok(Finished { status, stdout: String::from_utf8_lossy(&stdout).into_owned(), errors })
}
