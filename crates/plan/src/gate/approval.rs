//! What a user has approved for a resource.

/// What has been approved for one resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Approval {
    /// Its replacement.
    pub replace: bool,
    /// Its deletion.
    pub delete: bool,
}

impl Approval {
    /// `--allow-replace`
    pub const REPLACE: Self = Self { replace: true, delete: false };
    /// `--allow-delete`
    pub const DELETE: Self = Self { replace: false, delete: true };
    /// `--allow`
    pub const BOTH: Self = Self { replace: true, delete: true };

    /// The flag that gives it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::REPLACE => "--allow-replace",
            Self::DELETE => "--allow-delete",
            _ => "--allow",
        }
    }
}
