//! A child process whose output is read as it comes, and to which the command forwards its interrupts.

use std::io::{self, ErrorKind, IsTerminal, PipeWriter, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use signal_hook::consts::SIGINT;

use crate::interrupts::{self, Deferral};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long an interrupted program has to end. Also how long output is read after the child has ended, since a process
/// that it left behind may keep the pipes open.
const GRACE: Duration = Duration::from_secs(2);
/// How many chunks of output may wait to be handled.
const QUEUE_LENGTH: usize = 256;

/// What a child is, which decides how it is connected and stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChildKind {
    /// A user's program. It may read the terminal, its standard error is joined to its standard output, and it is
    /// killed if it outlasts an interrupt.
    Program,
    /// The Pulumi CLI. It has no input, and may take as long as it needs to clean up after an interrupt.
    PulumiCli,
    /// The Pulumi CLI while it changes a stack. It gets every interrupt as Ctrl-C, at which it finishes its running steps.
    PulumiDeployment,
}

/// What happened while waiting for a child.
pub enum Event {
    /// The child wrote to its standard output.
    Stdout(Vec<u8>),
    /// The child wrote to its standard error.
    Stderr(Vec<u8>),
    /// A moment passed without output.
    Idle,
}

/// A running child process.
pub struct Child {
    process: std::process::Child,
    kind: ChildKind,
    events: Receiver<Event>,
    #[cfg_attr(windows, allow(dead_code, reason = "Windows has no process groups to signal"))]
    has_own_group: bool,
    _deferral: Deferral,
}

impl Child {
    /// Starts `command`. In a process group of its own, the child and its children get each interrupt exactly once,
    /// which matters because the Pulumi CLI skips its clean-up at the second. A child that reads the terminal has to
    /// stay in the command's group.
    pub fn spawn(mut command: Command, kind: ChildKind) -> io::Result<Self> {
        let terminal = terminal_input().filter(|_| kind == ChildKind::Program);
        let (has_own_group, _deferral) =
            (terminal.is_none() && interrupts::are_installed(), Deferral::begin());
        let (sender, events) = mpsc::sync_channel(QUEUE_LENGTH);
        let stdout = pipe_to(sender.clone(), Event::Stdout)?;
        let stderr =
            if kind == ChildKind::Program { stdout.try_clone()? } else { pipe_to(sender, Event::Stderr)? };
        command.stdin(terminal.unwrap_or_else(Stdio::null)).stdout(stdout).stderr(stderr);
        #[cfg(unix)]
        if has_own_group {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        #[cfg(target_os = "linux")]
        // SAFETY: `prctl` is async-signal-safe. It makes Linux signal the child if the command is killed.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
                Ok(())
            });
        }
        Ok(Self { process: command.spawn()?, kind, events, has_own_group, _deferral })
    }

    /// Waits for the child to end, and meanwhile gives each event to `handle`.
    pub fn wait(mut self, mut handle: impl FnMut(Event)) -> io::Result<ExitStatus> {
        let kind = self.kind;
        let must_stop = || kind == ChildKind::Program && interrupts::received().is_some();
        let (mut interrupted_at, mut ended_at) = (None, None);
        while ended_at.is_none_or(|at: Instant| at.elapsed() < GRACE) {
            match self.events.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Disconnected) if ended_at.is_some() => break,
                Err(RecvTimeoutError::Disconnected) => std::thread::sleep(Duration::from_millis(1)),
                event => handle(event.unwrap_or(Event::Idle)),
            }
            if ended_at.is_none() {
                let signals = interrupts::take_pending().into_iter();
                signals.for_each(|it| {
                    self.signal(if kind == ChildKind::PulumiDeployment { SIGINT } else { it })
                });
                if must_stop() && interrupted_at.get_or_insert_with(Instant::now).elapsed() > GRACE {
                    self.kill();
                }
                ended_at = self.process.try_wait()?.map(|_| Instant::now());
            }
        }
        if must_stop() {
            // The program's own children may have ignored the signal.
            self.kill();
        }
        self.events.try_iter().take(QUEUE_LENGTH).for_each(handle);
        self.process.wait()
    }

    /// Ends the child at once, with its process group if it has its own.
    fn kill(&mut self) {
        #[cfg(unix)]
        if self.has_own_group {
            self.signal(libc::SIGKILL);
        }
        let _ = self.process.kill();
    }

    /// Does nothing on Windows, where the console sends an interrupt to the child itself.
    fn signal(&self, _signal: std::ffi::c_int) {
        #[cfg(unix)]
        {
            let id = self.process.id() as libc::pid_t;
            // SAFETY: `kill` takes no pointers.
            unsafe { libc::kill(if self.has_own_group { -id } else { id }, _signal) };
        }
    }
}

/// Makes a pipe, and a thread that sends what is written to the pipe as events.
fn pipe_to(sender: SyncSender<Event>, event: fn(Vec<u8>) -> Event) -> io::Result<PipeWriter> {
    let (mut reader, writer) = io::pipe()?;
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match reader.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => return Some(()),
                Ok(count) => sender.send(event(buffer[..count].to_vec())).ok()?,
            }
        }
    });
    Ok(writer)
}

/// Standard input, if it is a terminal. It is a duplicate, because Node marks its own streams as not inherited.
fn terminal_input() -> Option<Stdio> {
    let input = io::stdin();
    #[cfg(unix)]
    let copy = std::os::fd::AsFd::as_fd(&input).try_clone_to_owned();
    #[cfg(windows)]
    let copy = std::os::windows::io::AsHandle::as_handle(&input).try_clone_to_owned();
    copy.ok().filter(|_| input.is_terminal()).map(Stdio::from)
}
