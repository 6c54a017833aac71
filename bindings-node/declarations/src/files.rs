//! Finds the file that declares a script's types, and the file that an import refers to.
//!
//! `oxc_resolver` is not used. It would add `exports` and `typesVersions`, but what those select depends on the
//! project's compiler version and options, which aren't known here. A wrong choice could reject a valid path, so
//! such packages give no types. The rest is too short to be worth another JSON parser in every deployment.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub(crate) fn is_declaration_file(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.as_encoded_bytes().ends_with(b".d.ts"))
}

/// The canonical path, so that a linked package's dependencies are resolved from its real folder.
fn existing(file: PathBuf) -> Option<PathBuf> {
    file.is_file().then(|| dunce::canonicalize(file).ok())?
}

/// A package that is generated into a project may run from its TypeScript source.
pub(crate) fn declarations_of(script: &Path) -> Option<PathBuf> {
    match script.extension()?.to_str()? {
        "js" => existing(script.with_extension("d.ts")),
        "ts" => existing(script.to_owned()),
        _ => None,
    }
}

pub(crate) fn resolve(importer: &Path, specifier: &str) -> Option<PathBuf> {
    let folder = importer.parent()?;
    if matches!(specifier.split('/').next(), Some("." | "..")) {
        // Compiled code is described by its declarations, even where newer sources lie beside them.
        let extensions: &[&str] = if is_declaration_file(importer) { &["d.ts"] } else { &["ts", "d.ts"] };
        return within(folder, specifier, extensions);
    }
    let name_parts = if specifier.starts_with('@') { 2 } else { 1 };
    let (name, subpath) = match specifier.match_indices('/').nth(name_parts - 1) {
        Some((slash, _)) => (&specifier[..slash], Some(&specifier[slash + 1..])),
        None => (specifier, None),
    };
    let package = folder.ancestors().map(|up| up.join("node_modules").join(name)).find(|it| it.is_dir())?;
    let manifest: Value = serde_json::from_slice(&fs::read(package.join("package.json")).ok()?).ok()?;
    // What these select depends on the compiler's version and options.
    if manifest.get("exports").or(manifest.get("typesVersions")).is_some() {
        return None;
    }
    let main = || ["typings", "types", "main"].into_iter().find_map(|field| manifest[field].as_str());
    within(&package, subpath.or_else(main).unwrap_or("."), &["d.ts", "ts"])
}

/// The file that `relative` names, with or without an extension, or else the index of the folder that it names.
fn within(folder: &Path, relative: &str, extensions: &[&str]) -> Option<PathBuf> {
    let stem =
        [".d.ts", ".ts", ".js"].into_iter().find_map(|end| relative.strip_suffix(end)).unwrap_or(relative);
    let names_folder = matches!(relative.rsplit('/').next(), Some("" | "." | ".."));
    let stems = [stem.to_owned(), format!("{relative}/index")];
    stems[usize::from(names_folder)..]
        .iter()
        .flat_map(|stem| extensions.iter().map(move |extension| folder.join(format!("{stem}.{extension}"))))
        .find_map(existing)
}
