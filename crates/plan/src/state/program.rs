//! What the simulator records about a program, so that the next run can be compared with it.

use std::collections::BTreeMap;

use ferrule_core::path::PropertyPath;
use ferrule_core::trace::{Origin, Template};
use ferrule_core::urn;
use ferrule_core::value::{Properties, Value};

use crate::diff::key_of;

/// Where a resource's inputs come from, according to the program's [trace](ferrule_core::trace).
#[derive(Clone, Default)]
pub struct Provenance {
    /// The path of each `Output` among the inputs, with its origin if the program passed it on unchanged. None if a
    /// transform ran, since that may have moved them.
    pub places: Option<BTreeMap<PropertyPath, Option<Origin>>>,
    /// The known parts of each unknown string that has some. They are valid only if `places` is.
    pub templates: BTreeMap<PropertyPath, Template>,
    /// The URNs of the resources that its options come from, and that the `apply` which declares it waits for.
    pub within: Vec<String>,
}

impl Provenance {
    /// Forgets what these inputs are made of, since the SDK may have put ignored values into them.
    pub fn forget_origins(&mut self, is_edited: impl Fn(&str) -> bool) {
        let places = self.places.iter_mut().flatten().filter(|(place, _)| is_edited(key_of(place)));
        places.for_each(|(_, origin)| *origin = None);
        self.templates.retain(|place, _| !is_edited(key_of(place)));
    }
}

/// A call of a function or method. It has no `Debug`, since the protocol doesn't mark secret arguments.
#[derive(Clone)]
pub struct Call {
    /// The function's token.
    pub token: String,
    /// Its arguments, without a method's receiver.
    pub args: Properties,
    /// A reference to an explicit provider, or empty.
    pub provider: String,
    /// Whether it is a method.
    pub is_method: bool,
    /// The URN of a method's receiver, or empty.
    pub receiver: String,
    /// The mock that answered it.
    pub mock: Option<MockMatch>,
}

/// Which mock answered a call.
#[derive(Clone, Copy)]
pub struct MockMatch {
    /// Calls that the same mock answered have the same index.
    pub index: usize,
    /// Whether the mock lists exactly the call's arguments.
    pub is_exact: bool,
}

impl Call {
    /// The URN of its explicit provider.
    pub fn provider_urn(&self) -> Option<&str> {
        urn::split_provider_reference(&self.provider).map(|(urn, _)| urn)
    }

    /// Whether the real results of the two calls could differ.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.args != other.args
            || self.receiver != other.receiver
            || self.provider_urn() != other.provider_urn()
            || self.args.values().any(Value::contains_unknown)
    }
}

/// For each mock that a run used, by token and index: its first call, and whether a later call differed from that.
#[derive(Clone, Default)]
pub struct MockedCalls(pub BTreeMap<(String, usize), (Call, bool)>);

impl MockedCalls {
    /// Records a call, if a mock answered it.
    pub fn note(&mut self, call: Call) {
        let Some(mock) = call.mock else { return };
        let entry = self.0.entry((call.token.clone(), mock.index)).or_insert_with(|| (call.clone(), false));
        entry.1 |= entry.0.differs_from(&call);
    }
}
