//! The runtimes and runtime options that the host knows.

use ferrule_core::value::{Properties, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Toolchain {
    Pip,
    Poetry,
    Uv,
}

#[derive(Debug, Default, PartialEq)]
pub struct PythonOptions {
    /// Without one, the lock file decides.
    pub toolchain: Option<Toolchain>,
    pub virtualenv: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct NodeOptions {
    pub typescript: bool,
    pub tsconfig: Option<String>,
    pub nodeargs: Vec<String>,
}

/// A project file's `runtime`.
#[derive(Debug, PartialEq)]
pub enum Setup {
    Python(PythonOptions),
    Node(NodeOptions),
}

impl Setup {
    /// `None` if the runtime, an option or a value is for the stock host.
    pub fn read(runtime: &str, options: &Properties) -> Option<Self> {
        match runtime {
            "python" => read_python(options).map(Self::Python),
            "nodejs" => read_node(options).map(Self::Node),
            _ => None,
        }
    }
}

fn read_python(options: &Properties) -> Option<PythonOptions> {
    let mut read = PythonOptions::default();
    for (name, value) in options {
        match (name.as_str(), value.as_str()?) {
            ("toolchain", "pip") => read.toolchain = Some(Toolchain::Pip),
            ("toolchain", "poetry") => read.toolchain = Some(Toolchain::Poetry),
            ("toolchain", "uv") => read.toolchain = Some(Toolchain::Uv),
            ("virtualenv", folder) => read.virtualenv = unless_empty(folder),
            _ => return None,
        }
    }
    Some(read)
}

fn read_node(options: &Properties) -> Option<NodeOptions> {
    const MANAGERS: [&str; 5] = ["auto", "bun", "npm", "pnpm", "yarn"];
    let mut read = NodeOptions { typescript: true, tsconfig: None, nodeargs: Vec::new() };
    for (name, value) in options {
        match (name.as_str(), value) {
            ("typescript", Value::Bool(on)) => read.typescript = *on,
            ("tsconfig", Value::String(file)) => read.tsconfig = unless_empty(file),
            // Libraries differ on escapes and comments.
            ("nodeargs", Value::String(words)) if !words.contains(['\\', '#', '\r']) => {
                read.nodeargs = shell_words::split(words).ok()?;
            }
            // These two matter only to `pulumi install`.
            ("packagemanager", Value::String(manager)) if MANAGERS.contains(&manager.as_str()) => {}
            ("production", Value::Bool(_)) => {}
            _ => return None,
        }
    }
    let preloads =
        read.nodeargs.iter().any(|word| word.trim_start_matches("--require=") == "ferrule/register");
    let debugs = read.nodeargs.iter().any(|word| word.starts_with("--inspect"));
    (preloads && !debugs).then_some(read)
}

fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(runtime: &str, options: serde_json::Value) -> Option<Setup> {
        let Value::Map(options) = options.into() else { unreachable!() };
        Setup::read(runtime, &options)
    }

    #[test]
    fn known_options_are_read() {
        let python = PythonOptions { toolchain: Some(Toolchain::Uv), virtualenv: None };
        assert_eq!(read("python", json!({"toolchain": "uv", "virtualenv": ""})), Some(Setup::Python(python)));
        let nodeargs = ["--require=ferrule/register", "--title=a b"].map(String::from).to_vec();
        let options = json!({"typescript": false, "nodeargs": "--require=ferrule/register '--title=a b'"});
        let node = NodeOptions { typescript: false, tsconfig: None, nodeargs };
        assert_eq!(read("nodejs", options), Some(Setup::Node(node)));
    }

    #[test]
    fn anything_else_is_for_the_stock_host() {
        let preload = "--require ferrule/register";
        for (runtime, options) in [
            ("bun", json!({})),
            ("python", json!({"typechecker": "mypy"})),
            ("python", json!({"toolchain": "conda"})),
            ("python", json!({"virtualenv": true})),
            ("nodejs", json!({})),
            ("nodejs", json!({"nodeargs": preload, "typescript": "false"})),
            ("nodejs", json!({"nodeargs": preload, "packagemanager": "deno"})),
            ("nodejs", json!({"nodeargs": format!("{preload} --inspect-brk")})),
            ("nodejs", json!({"nodeargs": format!("{preload} \"--title=a\\b\"")})),
            ("nodejs", json!({"nodeargs": format!("{preload} 'open")})),
        ] {
            assert_eq!(read(runtime, options.clone()), None, "{options}");
        }
    }
}
