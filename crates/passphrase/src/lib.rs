//! Decrypts the secrets of a stack that has a passphrase: PBKDF2 with SHA-256 gives a key for AES-256-GCM.
//!
//! This is a crate of its own so that debug builds can optimize it, since a key takes a million rounds. It uses no
//! other crate of Ferrule's.

use std::sync::{Mutex, PoisonError};

use aes_gcm::{AeadInOut, Aes256Gcm, KeyInit, Nonce};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::Sha256;

const ROUNDS: u32 = 1_000_000;
const VARIABLE: &str = "PULUMI_CONFIG_PASSPHRASE";
const FILE_VARIABLE: &str = "PULUMI_CONFIG_PASSPHRASE_FILE";

/// The last key, with its passphrase and salt. A stack's configuration and state nearly always share one.
static LAST: Mutex<Option<(String, String, Key)>> = Mutex::new(None);

/// Why there is no key, although the environment has a passphrase.
#[derive(Debug, thiserror::Error)]
pub enum PassphraseError {
    /// The file with the passphrase can't be read.
    #[error("{FILE_VARIABLE}: {0}")]
    File(std::io::Error),
    /// The stack's `encryptionsalt` has the wrong form.
    #[error("the encryption salt is damaged")]
    Salt,
    /// The passphrase in this environment variable is wrong.
    #[error("the passphrase in {0} is not this stack's; correct it, or unset it")]
    Wrong(&'static str),
}

/// The key of one stack.
#[derive(Clone)]
pub struct Key([u8; 32]);

impl Key {
    /// The key for a stack's `encryptionsalt`, if the environment has a passphrase. A wrong one is an error.
    pub fn from_environment(salt: &str) -> Result<Option<Self>, PassphraseError> {
        let file = std::env::var_os(FILE_VARIABLE).filter(|path| !path.is_empty());
        let (source, passphrase) = match (std::env::var(VARIABLE), file) {
            (Ok(passphrase), _) => (VARIABLE, passphrase),
            (_, Some(path)) => {
                let text = std::fs::read_to_string(path).map_err(PassphraseError::File)?;
                (FILE_VARIABLE, text.trim().to_owned())
            }
            _ => return Ok(None),
        };
        let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, _, key)) = last.as_ref().filter(|last| last.0 == passphrase && last.1 == salt) {
            return Ok(Some(key.clone()));
        }
        let (bytes, check) = salt
            .strip_prefix("v1:")
            .and_then(|rest| rest.split_once(':'))
            .and_then(|(bytes, check)| Some((STANDARD.decode(bytes).ok()?, check)))
            .ok_or(PassphraseError::Salt)?;
        let key = Self(pbkdf2::pbkdf2_hmac_array::<Sha256, 32>(passphrase.as_bytes(), &bytes, ROUNDS));
        if key.open(check).as_deref() != Some("pulumi") {
            return Err(PassphraseError::Wrong(source));
        }
        *last = Some((passphrase, salt.to_owned(), key.clone()));
        Ok(Some(key))
    }

    /// Decrypts `v1:NONCE:CIPHERTEXT`, unless it is damaged or was made with another key.
    pub fn open(&self, encrypted: &str) -> Option<String> {
        let (nonce, body) = encrypted.strip_prefix("v1:")?.split_once(':')?;
        let nonce = Nonce::try_from(&STANDARD.decode(nonce).ok()?[..]).ok()?;
        let mut body = STANDARD.decode(body).ok()?;
        Aes256Gcm::new(&self.0.into()).decrypt_in_place(&nonce, &[], &mut body).ok()?;
        String::from_utf8(body).ok()
    }
}
