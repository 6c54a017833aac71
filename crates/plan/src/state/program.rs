//! What the simulator records about a program, so that the next run can be compared with it.

use std::collections::BTreeMap;

use ferrule_core::path::PropertyPath;
use ferrule_core::trace::{Origin, Template};
use ferrule_core::urn;
use ferrule_core::value::{Properties, Value};

/// What a program's [trace](ferrule_core::trace) says about a resource.
#[derive(Clone, Default)]
pub struct Provenance {
    /// Each output among its inputs, with its origin if it is passed on untouched. A transform voids this.
    pub places: Option<BTreeMap<PropertyPath, Option<Origin>>>,
    /// The template of each unknown text that has one. They hold only while `places` does.
    pub templates: BTreeMap<PropertyPath, Template>,
    /// The URNs behind the `apply` that declares it, and behind its options.
    pub within: Vec<String>,
}

/// A call of a function or method. It has no `Debug`, since secret arguments travel unmarked.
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
    /// Calls that one mock can't tell apart have the same number.
    pub index: usize,
    /// Whether it was given for exactly these arguments.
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

/// For each mock that a run used, by token and place in the file: its first call, and whether another one differed.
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
