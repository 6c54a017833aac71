//! Turns the output of `pulumi preview --json` into a plan.

pub mod calls;
pub mod convert;
pub mod digest;
mod explain;
mod hidden;
mod reasons;
mod risks;
mod uncertainties;
