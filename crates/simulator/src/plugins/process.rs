//! A plugin's process. It has a clean environment and an empty home folder, and is stopped even if Ferrule is killed.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use tempfile::TempDir;

const PATH: &str = "/usr/bin:/bin";

/// A shell script that stops the plugin. It reads the plugin's process group, and waits for another line or for the end
/// of its input, which comes even if Ferrule is killed. Then it kills the group and removes the home folder.
const GUARD: &str = r#"trap '' HUP INT TERM; read group; read end
[ -z "$group" ] || kill -s KILL -- "-$group"; rm -rf -- "$1""#;

/// Dropping it ends the plugin and its children.
pub struct Process {
    guard: Child,
    plugin: Option<Child>,
    home: TempDir,
}

impl Process {
    /// Starts the plugin. The receiver gets its port, or is closed if the plugin exits or prints anything else first.
    pub fn start(
        program: &Path,
        folder: &Path,
        engine: SocketAddr,
        environment: impl Iterator<Item = (&'static str, String)>,
    ) -> io::Result<(Self, Receiver<u16>)> {
        let home = tempfile::Builder::new().prefix("ferrule-").tempdir()?;
        let mut guard = isolated_command(Path::new("/bin/sh"));
        guard.args(["-c", GUARD, "ferrule"]).arg(home.path()).stdin(Stdio::piped());
        let mut process = Self { guard: guard.spawn()?, plugin: None, home };

        let mut command = isolated_command(program);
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

/// A command that inherits no environment variables and no streams, and has its own process group.
fn isolated_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", PATH).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

impl Drop for Process {
    fn drop(&mut self) {
        // A forked child of this process may hold the pipe open, so closing it isn't enough.
        let _ = self.guard.stdin.take().map(|mut orders| orders.write_all(b"\n\n"));
        let _ = self.guard.wait();
        // The plugin is reaped only now, so that no other process could have reused its group id.
        if let Some(plugin) = &mut self.plugin {
            let _ = plugin.kill();
            let _ = plugin.wait();
        }
    }
}
