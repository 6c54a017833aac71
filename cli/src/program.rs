//! Runs a program to its end, and relays what it prints without its secrets.
//!
//! A program may print a secret before it sends the request that marks it as one. So its output is held until it ends,
//! unless a person at a debugger is waiting for it.

use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use ferrule_plan::mask::Secrets;

use crate::interrupts::{self, POLL, Supervised};

/// More output than this is relayed with the secrets that are known by then.
const MAX_HELD_BYTES: usize = 64 << 20;
/// An unfinished line that stays so for this long is taken for a prompt.
const PROMPT_PAUSE: Duration = Duration::from_millis(300);
/// How long an interrupted program has to end, and how long a child that outlives it is still read.
const GRACE: Duration = Duration::from_secs(2);

/// How long a program runs before the user is told why none of its output shows, at a terminal and in a log.
const NOTICE_AT_TERMINAL: Duration = Duration::from_secs(5);
const NOTICE_IN_LOG: Duration = Duration::from_secs(30);
const NOTICE: &str = "the program is still running. Its output is held until it ends, so that secrets can be masked; \
                      Ctrl-C stops the program and shows the output";

/// What the program prints goes to standard error. `awaits_debugger` has it relayed as it comes.
pub fn run(mut command: Command, secrets: &Secrets, awaits_debugger: bool) -> io::Result<ExitStatus> {
    let (keyboard, (reader, writer)) = (keyboard(), io::pipe()?);
    let reads_terminal = keyboard.is_some();
    command.stdin(keyboard.unwrap_or_else(Stdio::null)).stdout(writer.try_clone()?).stderr(writer);
    let mut program = Supervised::spawn(command, reads_terminal)?;
    let chunks = read_in_background(reader);

    let (mut held, mut last_output) = (Vec::new(), Instant::now());
    let (mut interrupted_at, mut ended_at) = (None, None);
    let delay = if io::stderr().is_terminal() { NOTICE_AT_TERMINAL } else { NOTICE_IN_LOG };
    let mut notice_at = (!awaits_debugger).then(|| Instant::now() + delay);
    while ended_at.is_none_or(|at: Instant| at.elapsed() < GRACE) {
        match chunks.recv_timeout(POLL) {
            Ok(chunk) => {
                held.extend(chunk);
                last_output = Instant::now();
            }
            Err(RecvTimeoutError::Disconnected) if ended_at.is_some() => break,
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(Duration::from_millis(1)),
            Err(RecvTimeoutError::Timeout) => {}
        }
        let is_prompt = reads_terminal && !held.ends_with(b"\n") && last_output.elapsed() > PROMPT_PAUSE;
        if !held.is_empty() && (awaits_debugger || is_prompt || held.len() > MAX_HELD_BYTES) {
            let _ = io::stderr().write_all(&secrets.mask_front(&mut held));
            notice_at = None;
        }
        if notice_at.take_if(|at| *at < Instant::now()).is_some() {
            crate::output::tell("info", NOTICE);
        }
        if ended_at.is_none() {
            program.pass_on_interrupt();
            if interrupts::received().is_some()
                && interrupted_at.get_or_insert_with(Instant::now).elapsed() > GRACE
            {
                program.kill();
            }
            ended_at = program.child.try_wait()?.map(|_| Instant::now());
        }
    }
    if interrupts::received().is_some() {
        // Its children may have ignored the signal.
        program.kill();
    }
    held.extend(chunks.try_iter().take(QUEUED_CHUNKS).flatten());
    if !held.is_empty() {
        let _ = io::stderr().write_all(&secrets.mask_bytes(&held));
    }
    program.child.wait()
}

/// How far a reader may get ahead.
const QUEUED_CHUNKS: usize = 256;

/// The channel closes at the end of the stream.
fn read_in_background(mut stream: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, chunks): (SyncSender<Vec<u8>>, _) = mpsc::sync_channel(QUEUED_CHUNKS);
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match stream.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => return Some(()),
                Ok(count) => sender.send(buffer[..count].to_vec()).ok()?,
            }
        }
    });
    chunks
}

/// The terminal, if there is one, so that a debugger's prompt works. Node marks its own streams as not inherited, so
/// this is a copy.
fn keyboard() -> Option<Stdio> {
    let input = io::stdin();
    #[cfg(unix)]
    let copy = std::os::fd::AsFd::as_fd(&input).try_clone_to_owned();
    #[cfg(windows)]
    let copy = std::os::windows::io::AsHandle::as_handle(&input).try_clone_to_owned();
    copy.ok().filter(|_| input.is_terminal()).map(Stdio::from)
}
