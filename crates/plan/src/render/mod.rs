//! A plan and the gate's decision as text and as Markdown.

pub mod markdown;
pub mod masking;
pub mod text;
