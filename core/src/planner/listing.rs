//! What a [`State`] shows of its resources.

use super::state::{Life, State, name_of, type_of};
use crate::value::Properties;

/// One resource of a [`State`].
#[derive(Clone, Default)]
pub struct Resource {
    /// Its URN.
    pub urn: String,
    /// Its id, or empty for a component.
    pub id: String,
    /// Its inputs.
    pub inputs: Properties,
    life: Life,
}

impl Resource {
    /// Its logical name.
    pub fn name(&self) -> &str {
        name_of(&self.urn)
    }

    /// Its type.
    pub fn type_token(&self) -> &str {
        type_of(&self.urn)
    }

    /// Whether it is only left over from a replacement that didn't complete.
    pub fn is_leftover(&self) -> bool {
        self.life != Life::Live
    }
}

impl State {
    /// The resources, without default providers. The first call unpacks all of their inputs.
    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        let list = || {
            let listed = self.iter().map(|it| {
                let inputs = it.inputs.clone().into_properties();
                Resource { urn: it.urn.clone(), id: it.id.clone(), inputs, life: it.life }
            });
            listed.collect()
        };
        self.listing.get_or_init(list).iter()
    }
}
