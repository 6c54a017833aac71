//! Passing interrupts on to the Pulumi CLI, each exactly once: at a second one it stops without cleaning up.

pub use platform::Relay;

#[cfg(unix)]
mod platform {
    use std::os::unix::process::CommandExt;
    use std::process::Command;
    use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

    const SIGNALS: [libc::c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

    static CHILD: AtomicI32 = AtomicI32::new(0);
    static RECEIVED: AtomicI32 = AtomicI32::new(0);

    /// Handles the signals until it is dropped.
    pub struct Relay([libc::sighandler_t; 3]);

    extern "C" fn relay(signal: libc::c_int) {
        RECEIVED.store(signal, SeqCst);
        let child = CHILD.load(SeqCst);
        if child > 0 {
            // SAFETY: `kill` takes no pointers, and may be called in a signal handler.
            unsafe { libc::kill(-child, signal) };
        }
    }

    impl Relay {
        /// The child gets a process group of its own, or a terminal would signal it too.
        pub fn install(command: &mut Command) -> Self {
            command.process_group(0);
            RECEIVED.store(0, SeqCst);
            let handler = relay as extern "C" fn(libc::c_int) as libc::sighandler_t;
            // SAFETY: the handler only uses atomics and `kill`.
            Self(SIGNALS.map(|signal| unsafe { libc::signal(signal, handler) }))
        }

        /// Zero is nobody. A signal that came before the child existed is passed on now.
        pub fn pass_to(&self, child: u32) {
            let early = RECEIVED.load(SeqCst);
            CHILD.store(child as i32, SeqCst);
            if early != 0 {
                relay(early);
            }
        }

        pub fn was_interrupted(&self) -> bool {
            RECEIVED.load(SeqCst) != 0
        }
    }

    impl Drop for Relay {
        fn drop(&mut self) {
            CHILD.store(0, SeqCst);
            for (signal, handler) in SIGNALS.into_iter().zip(self.0) {
                // SAFETY: this is the handler that the signal had before.
                unsafe { libc::signal(signal, handler) };
            }
        }
    }
}

/// A console sends its interrupt to every process on it, so this one only has to outlast the CLI.
#[cfg(windows)]
mod platform {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
    use windows_sys::core::BOOL;

    static RECEIVED: AtomicBool = AtomicBool::new(false);

    /// Handles the console's events until it is dropped.
    pub struct Relay;

    extern "system" fn notice(_event: u32) -> BOOL {
        RECEIVED.store(true, SeqCst);
        true.into()
    }

    impl Relay {
        pub fn install(_: &mut std::process::Command) -> Self {
            RECEIVED.store(false, SeqCst);
            // SAFETY: the handler only uses an atomic.
            unsafe { SetConsoleCtrlHandler(Some(notice), true.into()) };
            Self
        }

        pub fn pass_to(&self, _: u32) {}

        pub fn was_interrupted(&self) -> bool {
            RECEIVED.load(SeqCst)
        }
    }

    impl Drop for Relay {
        fn drop(&mut self) {
            // SAFETY: this only takes the handler off the process's list.
            unsafe { SetConsoleCtrlHandler(Some(notice), false.into()) };
        }
    }
}
