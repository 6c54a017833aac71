//! Asks whether to deploy.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use ferrule_process::interrupts;

/// The user's answer, or None if there is no terminal to ask at. An interrupt is a no.
pub fn ask() -> Option<bool> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return None;
    }
    let _deferral = interrupts::Deferral::begin();
    let _ = write!(io::stderr(), "\nDeploy this? Type yes or no: ");
    let (sender, answers) = mpsc::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next()));
    while interrupts::received().is_none() {
        match answers.recv_timeout(Duration::from_millis(50)) {
            Ok(Some(Ok(line))) => return Some(["y", "yes"].contains(&&*line.trim().to_lowercase())),
            Err(RecvTimeoutError::Timeout) => {}
            _ => break,
        }
    }
    Some(false)
}
