//! One object under two names: finds a deletion that would remove the object that another resource stands for.
//!
//! An id alone proves nothing, and nor do equal inputs: a task definition keeps its id across revisions, and two
//! passwords with equal inputs are two passwords. So only the types in a table have an identity.

mod conflicts;
mod object;
mod provider;
mod table;

pub use conflicts::{Holder, Holders, equal_ids};
pub use object::{Identity, Likeness};
pub use provider::Provider;
pub use table::{Row, Scope, TABLE, has_identity};
