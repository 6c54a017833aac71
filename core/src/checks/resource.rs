//! The resource that paths are checked against.

use super::schema::Schema;
use super::values_at::ValuesAt;
use crate::dialect::Dialect;
use crate::input::Fields;

pub(crate) struct CheckedResource<'a> {
    pub(super) type_token: &'a str,
    pub(super) schema: Option<&'a dyn Schema>,
    pub(super) dialect: &'a Dialect,
    pub(super) inputs: ValuesAt<'a>,
}

impl<'a> CheckedResource<'a> {
    pub fn new(
        type_token: &'a str,
        inputs: &'a Fields,
        schema: Option<&'a dyn Schema>,
        dialect: &'a Dialect,
    ) -> Self {
        Self { type_token, schema, dialect, inputs: ValuesAt::root(inputs) }
    }

    /// A resource without inputs or types, for checking only a path's syntax.
    pub(super) fn unknown(dialect: &'a Dialect) -> Self {
        static NO_INPUTS: Fields = Vec::new();
        Self::new("", &NO_INPUTS, None, dialect)
    }
}
