//! Running the Pulumi CLI, and showing that it is still at work.

use std::io::{BufRead, BufReader, ErrorKind, IsTerminal, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use ferrule_core::text::inert;

use super::interrupts::Relay;

/// How often a terminal's one line of progress is rewritten, and how often a log gets another.
const TERMINAL_PACE: Duration = Duration::from_secs(1);
const LOG_PACE: Duration = Duration::from_secs(10);
/// How long to read on after the CLI has ended. A plugin that it left behind may hold its streams open.
const GRACE: Duration = Duration::from_secs(2);

pub struct Ended {
    pub status: ExitStatus,
    pub was_interrupted: bool,
    pub output: String,
    /// The lines of standard error that start with `error`. All of it has been shown.
    pub errors: String,
}

enum Event {
    Output(Vec<u8>),
    Remark(String),
    Exit(std::io::Result<ExitStatus>),
}

pub fn run(mut command: Command) -> Result<Ended, String> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let relay = Relay::install(&mut command);
    let mut child = command.spawn().map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            "the Pulumi CLI, `pulumi`, is not on PATH; install it, or use `ferrule plan`".to_owned()
        }
        _ => format!("can't run `pulumi`: {error}"),
    })?;
    relay.pass_to(child.id());

    let (sender, events) = mpsc::channel();
    let (out, remarks) =
        (child.stdout.take().zip(Some(sender.clone())), child.stderr.take().zip(Some(sender.clone())));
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
    std::thread::spawn(move || sender.send(Event::Exit(child.wait())).ok());

    let mut progress = Progress::start();
    let (mut output, mut errors, mut status) = (Vec::new(), String::new(), None);
    loop {
        match events.recv_timeout(if status.is_some() { GRACE } else { progress.pace() }) {
            Ok(Event::Output(bytes)) => output.extend(bytes),
            Ok(Event::Remark(line)) => {
                progress.say(&format!("pulumi: {}", inert(line.trim_end())));
                errors.extend(line.starts_with("error").then(|| line + "\n"));
            }
            Ok(Event::Exit(ended)) => {
                relay.pass_to(0);
                status = Some(ended);
            }
            Err(RecvTimeoutError::Timeout) if status.is_none() => progress.tick(),
            Err(_) => break,
        }
    }
    progress.clear();
    let status = status
        .ok_or("lost track of `pulumi`")?
        .map_err(|error| format!("can't wait for `pulumi`: {error}"))?;
    let output = String::from_utf8_lossy(&output).into_owned();
    Ok(Ended { status, was_interrupted: relay.was_interrupted(), output, errors })
}

/// On standard error, so that the result stays clean.
struct Progress {
    started: Instant,
    is_terminal: bool,
}

impl Progress {
    fn start() -> Self {
        let mut progress = Self { started: Instant::now(), is_terminal: std::io::stderr().is_terminal() };
        progress.say("running `pulumi preview`");
        progress
    }

    fn pace(&self) -> Duration {
        if self.is_terminal { TERMINAL_PACE } else { LOG_PACE }
    }

    fn tick(&mut self) {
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
        if self.is_terminal {
            let _ = write!(std::io::stderr(), "\r\x1b[K");
        }
    }
}
