//! Interrupts. One ends the command at once, unless there is a child to stop or a folder to remove first.

use std::ffi::c_int;
use std::process::{Child, Command};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use signal_hook::{consts, flag};

#[cfg(unix)]
const SIGNALS: [c_int; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
#[cfg(windows)]
const SIGNALS: [c_int; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGBREAK];

/// How often to look for an interrupt while waiting for a child.
pub const POLL: Duration = Duration::from_millis(50);

/// Only the command sets this. A test stack leaves signals to the test runner.
static FLAGS: OnceLock<Flags> = OnceLock::new();

#[derive(Default)]
struct Flags {
    /// The last signal, or 0.
    received: Arc<AtomicUsize>,
    /// The same, until it has been passed on to a child.
    pending: Arc<AtomicUsize>,
    deferrals: Mutex<usize>,
    /// Whether `deferrals` is 0, in a form that a signal handler can read.
    ends_at_once: Arc<AtomicBool>,
}

/// Takes over the process's interrupts, for good.
pub fn install() {
    FLAGS.get_or_init(|| {
        let flags = Flags { ends_at_once: Arc::new(true.into()), ..Flags::default() };
        for signal in SIGNALS.into_iter().filter(|signal| take_from_host(*signal)) {
            // These fail only for signals that can't be caught.
            let _ = flag::register_conditional_default(signal, flags.ends_at_once.clone());
            let _ = flag::register_usize(signal, flags.received.clone(), signal as usize);
            let _ = flag::register_usize(signal, flags.pending.clone(), signal as usize);
        }
        flags
    });
}

/// Removes the host's handler, which signal-hook would go on calling: Node's ends the process. Returns false for a
/// signal that is ignored, as under `nohup`, which then stays so.
fn take_from_host(signal: c_int) -> bool {
    #[cfg(unix)]
    // SAFETY: no handler is installed, only the two standard dispositions.
    unsafe {
        if libc::signal(signal, libc::SIG_IGN) == libc::SIG_IGN {
            return false;
        }
        libc::signal(signal, libc::SIG_DFL);
    }
    SIGNALS.contains(&signal)
}

/// The signal that has interrupted the command, if any has.
pub fn received() -> Option<c_int> {
    Some(FLAGS.get()?.received.load(SeqCst) as c_int).filter(|signal| *signal != 0)
}

/// Fails after an interrupt, so that the command cleans up and starts nothing more.
pub fn check() -> Result<(), String> {
    received().map_or(Ok(()), |_| Err("interrupted".to_owned()))
}

/// Ends the process as a deferred interrupt would have, so that a shell script stops too.
pub fn end_if_received() {
    if let Some(signal) = received() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

/// While one exists, an interrupt is only noted.
pub struct Deferral(());

impl Deferral {
    pub fn new() -> Self {
        Self::count(1);
        Self(())
    }

    fn count(change: isize) {
        let Some(flags) = FLAGS.get() else { return };
        let mut deferrals = flags.deferrals.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals = deferrals.saturating_add_signed(change);
        flags.ends_at_once.store(*deferrals == 0, SeqCst);
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        Self::count(-1);
    }
}

/// A child process that gets the command's interrupts.
pub struct Supervised {
    pub child: Child,
    #[cfg_attr(windows, allow(dead_code, reason = "Windows has no process groups to signal"))]
    has_own_group: bool,
    _deferral: Deferral,
}

impl Supervised {
    /// In a process group of its own, a child gets each interrupt exactly once, and so do its children. But it can't
    /// read the terminal then.
    pub fn spawn(mut command: Command, reads_terminal: bool) -> std::io::Result<Self> {
        let (has_own_group, _deferral) = (!reads_terminal && FLAGS.get().is_some(), Deferral::new());
        #[cfg(unix)]
        if has_own_group {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        #[cfg(target_os = "linux")]
        // SAFETY: `prctl` is async-signal-safe. It has the child told to stop if the command is killed outright.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
                Ok(())
            });
        }
        Ok(Self { child: command.spawn()?, has_own_group, _deferral })
    }

    /// Passes on an interrupt that has come since the last call. A Windows console has done that already.
    pub fn pass_on_interrupt(&self) {
        #[cfg(unix)]
        if let Some(signal) = FLAGS.get().map(|it| it.pending.swap(0, SeqCst)).filter(|it| *it != 0) {
            self.signal(signal as c_int);
        }
    }

    /// Ends the child at once, and its process group if it has its own.
    pub fn kill(&mut self) {
        #[cfg(unix)]
        if self.has_own_group {
            self.signal(libc::SIGKILL);
        }
        let _ = self.child.kill();
    }

    #[cfg(unix)]
    fn signal(&self, signal: c_int) {
        let id = self.child.id() as libc::pid_t;
        // SAFETY: `kill` takes no pointers.
        unsafe { libc::kill(if self.has_own_group { -id } else { id }, signal) };
    }
}
