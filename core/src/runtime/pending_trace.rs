//! Records where a resource's inputs come from, for an offline monitor.

use crate::input::{Fields, Input, ResourceId};
use crate::path::{PropertyPath, Segment};
use crate::trace::Template;

/// The options whose value decides which resource this is, or whether it is replaced.
const DECISIVE: [&str; 6] =
    ["replacementTrigger", "replacement_trigger", "import", "import_", "id", "aliases"];

/// A resource, and the name of one of its outputs.
type Source = (ResourceId, String);

/// A resource's trace, before the URNs in it are known.
#[derive(Default)]
pub(super) struct PendingTrace {
    pub places: Vec<(PropertyPath, Option<Source>)>,
    pub templates: Vec<(PropertyPath, Template<ResourceId>)>,
    pub within: Vec<ResourceId>,
}

impl PendingTrace {
    /// Notes where a registration's values come from, and takes out what a binding has added to them.
    pub fn read(&mut self, inputs: &mut Fields, options: &mut Fields) {
        for (name, option) in options {
            let sources = Self::default().visit(&mut Vec::new(), option);
            if DECISIVE.contains(&name.as_str()) {
                self.within.extend(sources);
            }
        }
        for (name, input) in inputs {
            self.visit(&mut vec![Segment::Key(name.clone())], input);
        }
    }

    /// Unwraps and notes each output in `input`, and returns the resources behind them.
    fn visit(&mut self, place: &mut Vec<Segment>, input: &mut Input) -> Vec<ResourceId> {
        let mut inside = |segment, input: &mut Input| {
            place.push(segment);
            let sources = self.visit(place, input);
            place.pop();
            sources
        };
        let (origin, sources) = match input {
            Input::List(items) => {
                return (0..)
                    .zip(items)
                    .flat_map(|(index, item)| inside(Segment::Index(index), item))
                    .collect();
            }
            Input::Map(fields) => {
                return fields
                    .iter_mut()
                    .flat_map(|(key, field)| inside(Segment::Key(key.clone()), field))
                    .collect();
            }
            Input::Resource(id) => (Some((*id, "id".to_owned())), vec![*id]),
            Input::Direct(direct) => {
                let origin = (direct.resource, std::mem::take(&mut direct.name));
                *input = std::mem::take(&mut direct.output);
                let inner = Self::default().visit(&mut Vec::new(), input);
                match Template::parse(&origin.1) {
                    Some(template) => {
                        self.templates.push((PropertyPath(place.clone()), template));
                        (None, inner)
                    }
                    None => (Some(origin.clone()), vec![origin.0]),
                }
            }
            Input::Output(output) => {
                let inner = output.value.iter_mut().flat_map(|it| Self::default().visit(&mut Vec::new(), it));
                (None, inner.chain(output.dependencies.iter().copied()).collect())
            }
            Input::Asset(fields) | Input::Archive(fields) => {
                let inner = fields.iter_mut().flat_map(|(_, it)| Self::default().visit(&mut Vec::new(), it));
                (None, inner.collect())
            }
            _ => (None, Vec::new()),
        };
        if !sources.is_empty() {
            self.places.push((PropertyPath(place.clone()), origin));
        }
        sources
    }
}
