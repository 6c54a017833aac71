//! Reading what `pulumi stack export` writes.

pub mod deployment;
pub mod file;
