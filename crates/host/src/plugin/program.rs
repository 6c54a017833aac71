//! Runs the program to its end, and tells the engine how it ended.

use std::ffi::c_int;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use ferrule_core::Code;
use ferrule_core::exit::ALREADY_REPORTED;

use super::messages::RunResponse;

/// How long a program has to end after an interrupt, and how long its output may stay open after it has ended.
const GRACE: Duration = Duration::from_secs(5);
/// V8 prints this when its heap is full.
const FULL_HEAP: &[u8] = b"<--- Last few GCs --->";

pub enum Event {
    Cancel,
    Exited(io::Result<ExitStatus>),
}

pub struct Supervisor {
    sender: Sender<Event>,
    events: Receiver<Event>,
}

impl Supervisor {
    pub fn new() -> Self {
        let (sender, events) = mpsc::channel();
        Self { sender, events }
    }

    pub fn sender(&self) -> Sender<Event> {
        self.sender.clone()
    }

    /// Runs `command`, and relays those of its streams that are piped. An error means that it didn't start.
    pub fn run(self, mut command: Command) -> io::Result<RunResponse> {
        if self.events.try_recv().is_ok() {
            return Ok(failure("the preview was cancelled before the program started"));
        }
        let mut child = command.spawn()?;
        let (id, exited, (closed, streams)) = (child.id(), self.sender(), mpsc::channel());
        relay_in_background(child.stdout.take(), io::stdout(), closed.clone());
        relay_in_background(child.stderr.take(), io::stderr(), closed);
        std::thread::spawn(move || exited.send(Event::Exited(child.wait())));

        let (status, was_cancelled) = match self.events.recv() {
            Ok(Event::Exited(status)) => (status, false),
            _ => (self.stop(id), true),
        };
        let (deadline, mut is_heap_full) = (Instant::now() + GRACE, false);
        let is_output_open = loop {
            match streams.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(saw_full_heap) => is_heap_full |= saw_full_heap,
                Err(error) => break error == mpsc::RecvTimeoutError::Timeout,
            }
        };
        Ok(match status {
            Err(error) => failure(format_args!("can't wait for the program: {error}")),
            Ok(status) if status.code() == Some(ALREADY_REPORTED) => {
                RunResponse { bail: true, error: String::new() }
            }
            Ok(status) if !status.success() && is_heap_full => failure(format_args!(
                "the program ran out of memory ({status}); allow it more with `--max-old-space-size=MEGABYTES` in `nodeargs`"
            )),
            Ok(status) if !status.success() => failure(format_args!("the program failed ({status})")),
            Ok(_) if was_cancelled => failure("the program was interrupted"),
            Ok(_) if is_output_open => {
                failure("the program has ended, but a process that it started still holds its output")
            }
            Ok(_) => RunResponse::default(),
        })
    }

    /// Interrupts the program, and kills it if it doesn't end in time.
    fn stop(&self, id: u32) -> io::Result<ExitStatus> {
        for number in [libc::SIGINT, libc::SIGKILL] {
            signal(id, number);
            let deadline = Instant::now() + GRACE;
            while let Ok(event) = self.events.recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                if let Event::Exited(status) = event {
                    return status;
                }
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}

fn failure(message: impl std::fmt::Display) -> RunResponse {
    RunResponse { error: Code::ProcessFailed.label(message), bail: false }
}

pub fn signal(id: u32, number: c_int) {
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(id as libc::pid_t, number) };
}

/// Adds `--name value` for each value that isn't empty.
pub fn add_flags<const N: usize>(command: &mut Command, flags: [(&str, &str); N]) {
    for (name, value) in flags.into_iter().filter(|(_, value)| !value.is_empty()) {
        command.args([&format!("--{name}"), value]);
    }
}

fn relay_in_background(
    from: Option<impl Read + Send + 'static>,
    to: impl Write + Send + 'static,
    closed: Sender<bool>,
) {
    if let Some(from) = from {
        std::thread::spawn(move || closed.send(relay(BufReader::new(from), to)));
    }
}

/// Copies a stream to its end, by lines as the CLI reads it, and says whether it reported a full heap.
pub fn relay(mut from: impl BufRead, mut to: impl Write) -> bool {
    let (mut line, mut saw_full_heap) = (Vec::new(), false);
    while from.read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
        saw_full_heap |= line.starts_with(FULL_HEAP);
        let _ = to.write_all(&line).and_then(|()| to.flush());
        line.clear();
    }
    saw_full_heap
}
