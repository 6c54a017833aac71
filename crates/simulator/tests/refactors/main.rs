//! `ferrule refactor`'s matcher and proposals, with the simulator in place of the engine.
#![allow(clippy::unwrap_used)]

mod cases;
mod program;
mod seeded;
