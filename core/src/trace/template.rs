//! Text that an SDK function builds from outputs, such as a JSON policy around an ARN.
//!
//! While one output is unknown, so is the whole text. Its template still has the known parts, so that a plan can tell
//! whether the text changes.
//!
//! A binding writes it as the JSON `[operation, operand, ...]`. An operand is a scalar, a list, or an object with one key:
//! `{"fields": [[key, operand], ...]}` for a map, `{"output": [resource id, name]}` for an unknown output with its
//! [origin](crate::input::Direct), or `{"opaque": true}` for anything else.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::input::ResourceId;

/// Stands for an unknown part. JSON text can't hold it unescaped.
const HOLE: char = '\0';
const CONCAT: &str = "concat";

/// The known and unknown parts of a text. It may hold secrets, so it has no `Debug`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Template<R = String> {
    /// The functions that build it, outermost first.
    pub operations: Vec<String>,
    /// Their operands, with a mark for each hole.
    pub known: String,
    /// The resource and the output in each hole, if the program passed that on untouched.
    pub holes: Vec<Option<(R, String)>>,
}

impl Template<ResourceId> {
    /// Reads what a binding gives in place of an output's name. `None` if it is just a name.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut template = Self { operations: Vec::new(), known: String::new(), holes: Vec::new() };
        template.add_call(text).map(|()| template)
    }

    /// The same with URNs.
    pub(crate) fn resolve(self, urn: impl Fn(ResourceId) -> Option<String>) -> Template {
        let holes = self.holes.into_iter().map(|hole| hole.and_then(|(id, name)| Some((urn(id)?, name))));
        Template { operations: self.operations, known: self.known, holes: holes.collect() }
    }

    fn add_call(&mut self, text: &str) -> Option<()> {
        let call: Vec<Json> = serde_json::from_str(text).ok()?;
        let (operation, operands) = call.split_first()?;
        self.operations.push(operation.as_str()?.to_owned());
        self.known.push('(');
        for operand in operands {
            match operand {
                // It doesn't matter where the program splits the text.
                Json::String(_) if operation == CONCAT => {
                    let quoted = operand.to_string();
                    self.known.push_str(&quoted[1..quoted.len() - 1]);
                }
                _ => self.add(operand),
            }
        }
        self.known.push(')');
        Some(())
    }

    fn add(&mut self, operand: &Json) {
        match operand {
            Json::Array(items) => {
                self.known.push('[');
                for item in items {
                    self.add(item);
                    self.known.push(',');
                }
                self.known.push(']');
            }
            Json::Object(marker) if marker.contains_key("fields") => {
                self.known.push('{');
                self.add(&marker["fields"]);
            }
            Json::Object(_) => {
                let origin = serde_json::from_value::<(u32, String)>(operand["output"].clone()).ok();
                if origin.as_ref().and_then(|(_, name)| self.add_call(name)).is_none() {
                    self.known.push(HOLE);
                    self.holes.push(origin.map(|(id, name)| (ResourceId(id), name)));
                }
            }
            scalar => self.known.push_str(&format!("\t{scalar}\t")),
        }
    }
}
