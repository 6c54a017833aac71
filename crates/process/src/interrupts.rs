//! Ctrl-C and the other signals that end the command. They end it at once, unless there is a child process to stop or
//! a temporary file to remove first.

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use signal_hook::{consts, flag};

use crate::Error;

#[cfg(unix)]
const SIGNALS: [c_int; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
#[cfg(windows)]
const SIGNALS: [c_int; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGBREAK];

/// Only the command sets this. A test stack leaves signals to the test runner.
static FLAGS: OnceLock<Flags> = OnceLock::new();

#[derive(Default)]
struct Flags {
    /// The last signal, or 0.
    received: Arc<AtomicUsize>,
    /// The last signal that has not been forwarded to a child process, or 0.
    pending: Arc<AtomicUsize>,
    deferrals: Mutex<usize>,
    /// Whether `deferrals` is 0, in a form that a signal handler can read.
    ends_at_once: Arc<AtomicBool>,
}

/// Handles interrupts for the rest of the process's life.
pub fn install() {
    FLAGS.get_or_init(|| {
        let flags = Flags { ends_at_once: Arc::new(true.into()), ..Flags::default() };
        for signal in SIGNALS {
            #[cfg(unix)]
            if !remove_handler(signal) {
                continue;
            }
            // Registering fails only for signals that can't be caught.
            let _ = flag::register_conditional_default(signal, flags.ends_at_once.clone());
            let _ = flag::register_usize(signal, flags.received.clone(), signal as usize);
            let _ = flag::register_usize(signal, flags.pending.clone(), signal as usize);
        }
        flags
    });
}

/// Removes Python's or Node's handler. signal-hook would keep calling it, and Node's ends the process.
/// Returns false if the signal is ignored, as under `nohup`, and leaves it ignored.
#[cfg(unix)]
fn remove_handler(signal: c_int) -> bool {
    // SAFETY: no handler is installed, only the two standard dispositions.
    unsafe {
        libc::signal(signal, libc::SIG_IGN) != libc::SIG_IGN
            && libc::signal(signal, libc::SIG_DFL) != libc::SIG_ERR
    }
}

pub(crate) fn are_installed() -> bool {
    FLAGS.get().is_some()
}

/// The signal that has arrived since the last call, if any.
pub(crate) fn take_pending() -> Option<c_int> {
    Some(FLAGS.get()?.pending.swap(0, SeqCst) as c_int).filter(|signal| *signal != 0)
}

/// The signal that has interrupted the command, if any.
pub fn received() -> Option<c_int> {
    Some(FLAGS.get()?.received.load(SeqCst) as c_int).filter(|signal| *signal != 0)
}

/// Fails after an interrupt, so that the command cleans up and starts nothing more.
pub fn check() -> Result<(), Error> {
    received().map_or(Ok(()), |_| Err(Error::Interrupted))
}

/// Ends the process with the signal that was deferred, so that a calling shell script stops too.
pub fn end_if_received() {
    if let Some(signal) = received() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

/// While a deferral exists, an interrupt is recorded and doesn't end the process.
pub struct Deferral(());

impl Deferral {
    /// Defers interrupts until the value is dropped.
    pub fn begin() -> Self {
        count_deferrals(1);
        Self(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        count_deferrals(-1);
    }
}

fn count_deferrals(change: isize) {
    let Some(flags) = FLAGS.get() else { return };
    let mut deferrals = flags.deferrals.lock().unwrap_or_else(PoisonError::into_inner);
    *deferrals = deferrals.saturating_add_signed(change);
    flags.ends_at_once.store(*deferrals == 0, SeqCst);
}
