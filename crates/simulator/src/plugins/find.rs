//! Finding an installed plugin where the Pulumi CLI would.

use std::env;
use std::path::{Path, PathBuf};

use semver::Version;

/// A plugin's executable, with its version if the name of its folder has one.
pub struct Installed {
    pub program: PathBuf,
    pub version: Option<Version>,
}

/// Finds a plugin. One on `PATH` wins, whatever its version. Otherwise it is exactly `version`, or the newest.
pub fn find(package: &str, version: Option<&Version>) -> Option<Installed> {
    if !package.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
        return None;
    }
    let file = format!("pulumi-resource-{package}");
    let is_on = |text: String| text == "1" || text.eq_ignore_ascii_case("true");
    let path = env::var_os("PATH").filter(|_| !env::var("PULUMI_IGNORE_AMBIENT_PLUGINS").is_ok_and(is_on));
    let mut ambient = path.iter().flat_map(env::split_paths).map(|folder| folder.join(&file));
    if let Some(program) = ambient.find(|it| it.is_absolute() && is_executable(it)) {
        return Some(Installed { program, version: None });
    }

    let home = env::var_os("PULUMI_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let home = home.or_else(|| Some(Path::new(&env::var_os("HOME")?).join(".pulumi")))?;
    let plugins = std::path::absolute(home.join("plugins")).ok()?;
    let prefix = format!("resource-{package}-v");
    let installed = plugins.read_dir().ok()?.flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let found = Version::parse(name.strip_prefix(&prefix)?).ok()?;
        let is_whole = entry.file_type().ok()?.is_dir() && !plugins.join(name + ".partial").exists();
        let fits = version.is_none_or(|wanted| wanted.cmp_precedence(&found).is_eq());
        (is_whole && fits).then(|| (found.pre.is_empty(), found, entry.path().join(&file)))
    });
    let (_, version, program) = installed.max()?;
    is_executable(&program).then_some(Installed { program, version: Some(version) })
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| {
        #[cfg(unix)]
        if std::os::unix::fs::PermissionsExt::mode(&it.permissions()) & 0o111 == 0 {
            return false;
        }
        it.is_file()
    })
}
