//! A resource in its final form.

use crate::Result;
use crate::diagnostic::Diagnostic;
use crate::runtime::report::About;
use crate::runtime::shared::Shared;
use crate::value::Properties;
use crate::wire::proto;

/// A resource as the engine will deploy it.
pub(super) struct Final<'a> {
    pub urn: &'a str,
    pub parent: &'a str,
    pub type_token: &'a str,
    pub custom: bool,
    /// The id, if the program only reads it.
    pub read: Option<&'a str>,
    pub options: &'a mut proto::TransformResourceOptions,
    /// After a transform, these may be output values.
    pub inputs: &'a mut Properties,
    pub about: About<'a>,
}

impl Final<'_> {
    pub async fn report(&self, shared: &Shared, diagnostic: Option<Diagnostic>) -> Result<()> {
        shared.report(self.about, Vec::from_iter(diagnostic)).await
    }
}
