use std::io;
use std::path::PathBuf;

use ferrule_core::Code;

/// Why a process, a thread or a temporary folder couldn't do its work.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    #[error("can't run {0}: {1} [{code}]", code = Code::ProcessFailed)]
    Run(PathBuf, io::Error),
    #[error("can't write temporary files: {0} [{code}]", code = Code::InvalidFile)]
    TempFolder(io::Error),
    #[error("can't start a thread: {0} [{code}]", code = Code::Internal)]
    Thread(io::Error),
    #[error("a bug in Ferrule stopped the command [{code}]", code = Code::Internal)]
    Panic,
}
