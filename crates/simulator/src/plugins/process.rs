//! A plugin's process: a clean environment, an empty home folder, and an end that doesn't depend on ours.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use tempfile::TempDir;

const PATH: &str = "/usr/bin:/bin";

/// Reads a process group, and waits for a line or for the end of its input, which comes even if we are killed.
const GUARD: &str = r#"trap '' HUP INT TERM; read group; read end
[ -z "$group" ] || kill -s KILL -- "-$group"; rm -rf -- "$1""#;

/// Dropping it ends the plugin and its children.
pub struct Process {
    guard: Child,
    plugin: Option<Child>,
    home: TempDir,
}

impl Process {
    /// Also returns where the plugin's port will arrive. That closes if it prints anything else first, or ends.
    pub fn start(
        program: &Path,
        folder: &Path,
        engine: SocketAddr,
        environment: impl Iterator<Item = (&'static str, String)>,
    ) -> io::Result<(Self, Receiver<u16>)> {
        let home = tempfile::Builder::new().prefix("ferrule-").tempdir()?;
        let mut guard = apart(Path::new("/bin/sh"));
        guard.args(["-c", GUARD, "ferrule"]).arg(home.path()).stdin(Stdio::piped());
        let mut process = Self { guard: guard.spawn()?, plugin: None, home };

        let mut command = apart(program);
        command.arg(engine.to_string()).stdout(Stdio::piped());
        command.envs(["HOME", "TMPDIR"].map(|name| (name, process.home.path())));
        command.envs(environment);
        if folder != Path::new("") {
            command.current_dir(folder);
        }
        let plugin = process.plugin.insert(command.spawn()?);
        let (orders, output) =
            process.guard.stdin.as_mut().zip(plugin.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        orders.write_all(format!("{}\n", plugin.id()).as_bytes())?;

        let (sender, port) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), String::new());
            output.by_ref().take(64).read_line(&mut line).ok()?;
            sender.send(line.trim().parse().ok()?).ok()?;
            io::copy(&mut output, &mut io::sink()).ok()
        })?;
        Ok((process, port))
    }
}

/// A command with nothing of ours: no variables, no streams, and a process group of its own.
fn apart(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", PATH).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

impl Drop for Process {
    fn drop(&mut self) {
        // A fork of the host may hold the pipe open, so closing it isn't enough.
        let _ = self.guard.stdin.take().map(|mut orders| orders.write_all(b"\n\n"));
        let _ = self.guard.wait();
        // Only now is the plugin reaped, so its group's number can't have gone to another.
        if let Some(plugin) = &mut self.plugin {
            let _ = plugin.kill();
            let _ = plugin.wait();
        }
    }
}
