//! The runtime, driven as a binding drives it, against an engine that the tests script.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod callbacks;
mod dependencies;
mod failures;
mod harness;
mod requests;
mod rules;
mod secrets;
mod transforms;
mod waiting;
mod warnings;
