//! What differs between the recorder and the simulator.

use ferrule_core::prior::Entry;
use ferrule_core::value::Properties;
use ferrule_plan::state::Call;

use super::goal::Goal;
use super::record::Record;

/// What the program learns about a resource. An output that is left out is unknown to it.
#[derive(Default)]
pub struct Answer {
    /// The id, or empty for a component.
    pub id: String,
    /// The outputs that are known.
    pub outputs: Properties,
}

/// What an `OfflineMonitor` does with resources.
pub trait Model: Send + 'static {
    /// Takes a resource that the program registers or reads.
    fn accept(&mut self, goal: Goal) -> Answer;

    /// The state that the run starts from, for an SDK that asks.
    fn prior_state(&self) -> Vec<Entry> {
        Vec::new()
    }

    /// Sees a function call, a method call or a resource's registered outputs.
    fn observe(&mut self, _record: Record) {}

    /// Sees a function or method call, with its arguments.
    fn called(&mut self, _call: Call) {}
}
