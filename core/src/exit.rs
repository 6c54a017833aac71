//! The exit statuses of a program's process.

/// The status by which a failed program tells the language host that the user has already seen the error.
pub const ALREADY_REPORTED: i32 = 32;

/// Whether the language host would see a success if the process exited with `status`. Unix keeps only the low byte.
pub fn is_success(status: i64) -> bool {
    if cfg!(windows) { status as u32 == 0 } else { status as u8 == 0 }
}
