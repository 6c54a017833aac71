//! Running the Pulumi CLI, and showing that it is still at work.

use std::io::{BufRead, BufReader, ErrorKind, IsTerminal, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use ferrule_core::Code;
use ferrule_core::text::escape;

use super::engine_log::EngineLog;
use crate::interrupts::{self, POLL, Supervised};

/// How often a terminal's one line of progress is rewritten, and how often a log gets another.
const TERMINAL_PACE: Duration = Duration::from_secs(1);
const LOG_PACE: Duration = Duration::from_secs(10);
/// How long to read on after the CLI has ended. A plugin that it left behind may hold its streams open.
const GRACE: Duration = Duration::from_secs(2);

pub struct Ended {
    pub status: ExitStatus,
    pub was_interrupted: bool,
    pub output: String,
    /// Standard error from its first line that starts with `error`. All of it has been shown.
    pub errors: String,
}

enum Event {
    Output(Vec<u8>),
    Remark(String),
}

/// Passes each interrupt on exactly once, since at a second one the CLI stops without cleaning up.
pub fn run(mut command: Command, log: &mut EngineLog) -> Result<Ended, String> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut cli = Supervised::spawn(command, false).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Code::ProcessFailed
            .label("the Pulumi CLI, `pulumi`, is not on PATH; install it, or use `ferrule plan`"),
        _ => Code::ProcessFailed.label(format!("can't run `pulumi`: {error}")),
    })?;

    let (sender, events) = mpsc::channel();
    let (out, remarks) =
        (cli.child.stdout.take().zip(Some(sender.clone())), cli.child.stderr.take().zip(Some(sender)));
    std::thread::spawn(move || {
        let (mut stream, sender) = out?;
        let mut buffer = vec![0; 64 << 10];
        loop {
            match stream.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => return Some(()),
                Ok(count) => sender.send(Event::Output(buffer[..count].to_vec())).ok()?,
            }
        }
    });
    std::thread::spawn(move || {
        let (stream, sender) = remarks?;
        let mut lines = BufReader::new(stream).split(b'\n').map_while(Result::ok);
        lines
            .try_for_each(|line| sender.send(Event::Remark(String::from_utf8_lossy(&line).into_owned())).ok())
    });

    let mut progress = Progress::start();
    let (mut output, mut errors, mut status) = (Vec::new(), String::new(), None);
    loop {
        match events.recv_timeout(if status.is_some() { GRACE } else { POLL }) {
            Ok(Event::Output(bytes)) => output.extend(bytes),
            Ok(Event::Remark(line)) => {
                progress.say(&format!("pulumi: {}", escape(log.secrets().mask(&line).trim_end())));
                if line.starts_with("error") || !errors.is_empty() {
                    errors.extend([&line, "\n"]);
                }
            }
            Err(_) if status.is_some() => break,
            Err(RecvTimeoutError::Timeout) => progress.tick(),
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(Duration::from_millis(1)),
        }
        if status.is_none() {
            cli.pass_on_interrupt();
            status = cli
                .child
                .try_wait()
                .map_err(|error| Code::ProcessFailed.label(format!("can't wait for `pulumi`: {error}")))?;
        }
    }
    progress.clear();
    let status = status.ok_or("lost track of `pulumi`")?;
    let output = String::from_utf8_lossy(&output).into_owned();
    Ok(Ended { status, was_interrupted: interrupts::received().is_some(), output, errors })
}

/// On standard error, so that the result stays clean.
struct Progress {
    started: Instant,
    last_shown: Instant,
    is_terminal: bool,
}

impl Progress {
    fn start() -> Self {
        let mut progress = Self {
            started: Instant::now(),
            last_shown: Instant::now(),
            is_terminal: std::io::stderr().is_terminal(),
        };
        progress.say("running `pulumi preview`");
        progress
    }

    fn tick(&mut self) {
        if self.last_shown.elapsed() < if self.is_terminal { TERMINAL_PACE } else { LOG_PACE } {
            return;
        }
        self.clear();
        let end = if self.is_terminal { "" } else { "\n" };
        let _ =
            write!(std::io::stderr(), "still previewing, after {} s{end}", self.started.elapsed().as_secs());
    }

    fn say(&mut self, line: &str) {
        self.clear();
        let _ = writeln!(std::io::stderr(), "{line}");
    }

    fn clear(&mut self) {
        self.last_shown = Instant::now();
        if self.is_terminal {
            let _ = write!(std::io::stderr(), "\r\x1b[K");
        }
    }
}
