//! Reading another stack's outputs.

/// Whether the output `name` is secret. If `name` or `secret_names` is unknown, or the engine is too old to list the
/// secret ones, every output counts as secret as soon as one is (`any_secret`).
pub fn is_secret_output(name: Option<&str>, secret_names: Option<&[String]>, any_secret: bool) -> bool {
    name.zip(secret_names).map_or(any_secret, |(name, names)| names.iter().any(|secret| secret == name))
}
