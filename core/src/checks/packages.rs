//! What published provider packages do that would otherwise look like a user's mistake.

/// Whether providers add this output to the inputs that they compare, which makes it a valid path.
pub(super) fn fills_in(output: &str) -> bool {
    matches!(output, "tagsAll" | "effectiveLabels" | "effectiveAnnotations" | "pulumiLabels")
}

/// Whether a resource's package may have put this path into `replaceOnChanges`, where its user can't remove it.
pub(crate) fn may_watch(type_token: &str, path: &str) -> bool {
    match crate::urn::package_of(type_token) {
        Some("command") => path == "triggers[*]",
        Some(package) => package.ends_with("-native"),
        None => false,
    }
}
