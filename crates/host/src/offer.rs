//! The command's side: puts the plugin on the `PATH` of one run of the CLI.

use std::ffi::{CStr, OsStr, OsString};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use ferrule_core::switch;
use ferrule_core::value::{Properties, Value};
use ferrule_process::TempFolder;
use serde_json::{Value as Json, json};

use crate::names::{FOLDER, Interpreter, VERB};
use crate::search;
use crate::setup::Setup;

/// The variable that turns the host off, with the words that turn Ferrule off.
const SWITCH: &str = "FERRULE_LANGUAGE_HOST";
/// With any of these flags, or its `PULUMI_OPTION_` variable, the CLI runs another project or needs more of its host.
const STOCK_FLAGS: [&str; 7] =
    ["attach-debugger", "client", "cwd", "logflow", "otel-traces", "remote", "tracing"];
/// With the first two, the CLI doesn't look on `PATH`. The plugin's Python would ignore the third, and might not start.
const STOCK_VARIABLES: [&str; 3] = ["PULUMI_DEBUG_LANGUAGES", "PULUMI_IGNORE_AMBIENT_PLUGINS", "PYTHONHOME"];
/// Older kernels cut a script's first line after this many bytes.
const MAX_FIRST_LINE: usize = 127;

/// Ferrule's host for one project. It holds nothing open, and serves any number of previews.
#[derive(Clone, Debug)]
pub struct LanguageHost {
    runtime: String,
    interpreter: Interpreter,
}

/// The plugin's files. Keep this until the CLI has ended.
pub struct Offer(#[allow(dead_code, reason = "dropping it removes the files")] TempFolder);

impl LanguageHost {
    /// The host for a project file with these contents, unless the project needs the stock host.
    pub fn for_project(manifest: &Json, interpreter: Interpreter) -> Option<Self> {
        let runtime = manifest["runtime"].as_str().or(manifest["runtime"]["name"].as_str())?;
        let options = match manifest["runtime"]["options"].clone().into() {
            Value::Map(options) => options,
            Value::Null => Properties::new(),
            _ => return None,
        };
        Setup::read(runtime, &options)?;
        manifest["plugins"]["languages"].is_null().then(|| Self { runtime: runtime.to_owned(), interpreter })
    }

    /// Makes the preview that `command` runs use this host. Call it when the command has all its arguments and variables.
    /// `None` means that the command is unchanged, and uses the stock host.
    pub fn offer(&self, command: &mut Command) -> Option<Offer> {
        if needs_stock_host(command) {
            return None;
        }
        let (name, path) = (format!("pulumi-language-{}", self.runtime), variable(command, "PATH")?);
        let stock = find_stock_host(&name, command.get_program(), &path)?;
        let temporary = TempFolder::new().ok()?;
        let folder = std::path::absolute(temporary.path().join(FOLDER)).ok()?;
        let plugin = folder.join(name);
        let script = self.script(json!([VERB, self.runtime, plugin.to_str()?, stock.to_str()?]))?;
        fs::create_dir(&folder).and_then(|()| fs::write(&plugin, script)).ok()?;
        fs::set_permissions(&plugin, fs::Permissions::from_mode(0o700)).ok()?;
        let folders = [folder].into_iter().chain(std::env::split_paths(&path));
        command.env("PATH", std::env::join_paths(folders).ok()?);
        Some(Offer(temporary))
    }

    /// A script that loads this native module and nothing else, and calls the command with `args` and its own.
    /// It isn't a shell script, since a shell drops variables whose names it can't spell.
    fn script(&self, args: Json) -> Option<String> {
        let module = json!(own_module()?.to_str()?);
        let (executable, flags, body) = match &self.interpreter {
            Interpreter::Python(python) => (
                python,
                " -IS",
                format!(
                    "import sys\n\
                     from importlib.machinery import ExtensionFileLoader, ModuleSpec\n\
                     loader = ExtensionFileLoader('ferrule._tools', {module})\n\
                     tools = loader.create_module(ModuleSpec(loader.name, loader, origin=loader.path))\n\
                     loader.exec_module(tools)\n\
                     sys.exit(tools.run_cli({args} + sys.argv[1:], ''))\n"
                ),
            ),
            Interpreter::Node(node) => (
                node,
                // As the main script, it would go through any loader in NODE_OPTIONS.
                " --eval=require(process.argv[1])",
                format!(
                    "const tools = {{ exports: {{}} }};\n\
                     process.dlopen(tools, {module});\n\
                     process.exit(tools.exports.runCli({args}.concat(process.argv.slice(2)), '', ''));\n"
                ),
            ),
        };
        let executable = dunce::canonicalize(executable).ok()?;
        let first_line =
            format!("#!{}{flags}", executable.to_str().filter(|it| !it.contains(char::is_whitespace))?);
        (first_line.len() <= MAX_FIRST_LINE).then(|| format!("{first_line}\n{body}"))
    }
}

/// The value that `command` would give a variable, unless it is empty.
fn variable(command: &Command, name: &str) -> Option<OsString> {
    let own = command.get_envs().find(|(it, _)| *it == name).map(|(_, value)| value.map(OsStr::to_owned));
    own.unwrap_or_else(|| std::env::var_os(name)).filter(|value| !value.is_empty())
}

fn needs_stock_host(command: &Command) -> bool {
    let text = |name: &str| variable(command, name).map(|value| value.to_string_lossy().into_owned());
    let has_flag = |flag: &str| {
        let is_flag = |arg: &OsStr| arg.as_bytes().starts_with(format!("--{flag}").as_bytes());
        command.get_args().any(is_flag)
            || text(&format!("PULUMI_OPTION_{}", flag.to_uppercase().replace('-', "_"))).is_some()
    };
    // `-C` is `--cwd`, and may stand in a group of short flags.
    let may_change_folder = |arg: &OsStr| {
        arg.as_bytes().strip_prefix(b"-").is_some_and(|rest| !rest.starts_with(b"-") && rest.contains(&b'C'))
    };
    [SWITCH, switch::VARIABLE].into_iter().filter_map(text).any(|value| switch::is_off(&value))
        || STOCK_VARIABLES.into_iter().any(|it| text(it).is_some())
        || text("NODE_OPTIONS").is_some_and(|options| options.contains("--inspect"))
        || STOCK_FLAGS.into_iter().any(has_flag)
        || command.get_args().any(may_change_folder)
}

/// The host that the CLI would start. A script, or a host that takes the place of the CLI's own, may do more than the stock
/// one, so it gives `None`.
fn find_stock_host(name: &str, cli: &OsStr, path: &OsStr) -> Option<PathBuf> {
    let cli = if Path::new(cli).is_absolute() { cli.into() } else { search::on_path(cli.to_str()?, path)? };
    let bundled = dunce::canonicalize(cli).ok()?.with_file_name(name);
    let host = search::on_path(name, path).unwrap_or_else(|| bundled.clone());
    let real =
        dunce::canonicalize(&host).ok().filter(|_| host.is_absolute() && search::is_executable(&host))?;
    let mut start = [0; 2];
    File::open(&real).and_then(|mut file| file.read_exact(&mut start)).ok()?;
    (&start != b"#!" && dunce::canonicalize(bundled).ok().is_none_or(|it| it == real)).then_some(host)
}

/// The file of the shared library that holds this code.
fn own_module() -> Option<PathBuf> {
    // SAFETY: `Dl_info` is plain data. After a successful call, `dli_fname` is null or a string that the loader keeps.
    let name = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let found = libc::dladdr(own_module as *const libc::c_void, &mut info) != 0;
        (found && !info.dli_fname.is_null()).then(|| CStr::from_ptr(info.dli_fname))?
    };
    dunce::canonicalize(OsStr::from_bytes(name.to_bytes())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_and_variables_that_the_host_does_not_know_choose_the_stock_host() {
        let needs = |args: &str, variables: &[(&str, &str)]| {
            needs_stock_host(Command::new("pulumi").args(args.split(' ')).envs(variables.iter().copied()))
        };
        assert!(!needs("preview --stack=Cloud -r", &[(SWITCH, "on"), ("PULUMI_DEBUG_LANGUAGES", "")]));
        for args in
            ["--cwd=a", "--cwd a", "-Ca", "-rC a", "--client=:1", "--attach-debugger", "--tracing file:a"]
        {
            assert!(needs(args, &[]), "{args}");
        }
        for variable in [
            (SWITCH, " OFF"),
            ("FERRULE", "0"),
            ("PULUMI_OPTION_ATTACH_DEBUGGER", "true"),
            ("PULUMI_DEBUG_LANGUAGES", "python:1"),
            ("NODE_OPTIONS", "--inspect=0"),
        ] {
            assert!(needs("preview", &[variable]), "{variable:?}");
        }
    }

    #[test]
    fn a_project_that_names_its_own_host_keeps_it() {
        let host = |manifest| LanguageHost::for_project(&manifest, Interpreter::Node("node".into()));
        assert!(host(json!({"runtime": "python", "plugins": {"providers": []}})).is_some());
        assert!(host(json!({"runtime": "python", "plugins": {"languages": []}})).is_none());
    }
}
