//! Where the engine reaches this run's callbacks, and the tokens that name them.

use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;

use crate::Result;
use crate::wire::proto;

/// What a callback token stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Transform,
    InvokeTransform,
    Hook,
    ErrorHook,
    Migration,
    /// The core's own transform, which gives a remote component's children their ancestors' `descendants`.
    Descendants,
    /// The core's own state migration on the root, which only reads the state.
    PriorState,
}

const ROLES: [Role; 7] = [
    Role::Transform,
    Role::InvokeTransform,
    Role::Hook,
    Role::ErrorHook,
    Role::Migration,
    Role::Descendants,
    Role::PriorState,
];

pub(super) struct Endpoint {
    /// Set when the server is first needed.
    pub address: OnceLock<Result<String>>,
    /// Starts every token, so that another local process can't guess one.
    nonce: String,
}

impl Endpoint {
    pub fn new() -> Self {
        let nonce = [0, 1].map(|half| format!("{:016x}", RandomState::new().hash_one(half))).concat();
        Self { address: OnceLock::new(), nonce }
    }

    pub fn callback(&self, role: Role, number: u32) -> proto::Callback {
        let target = self.address.get().and_then(|started| started.clone().ok()).unwrap_or_default();
        proto::Callback { target, token: format!("{}-{}-{number}", self.nonce, role as usize) }
    }

    pub fn read_token(&self, token: &str) -> Option<(Role, u32)> {
        let (role, number) = token.strip_prefix(&self.nonce)?.strip_prefix('-')?.split_once('-')?;
        Some((*ROLES.get(role.parse::<usize>().ok()?)?, number.parse().ok()?))
    }
}
