//! Project and stack files, with the meaning that the engine's YAML and JSON libraries give them.

use std::collections::HashMap;
use std::path::Path;

use ferrule_plan::json;
use libyaml_safer::{EventData, Parser, ScalarStyle};
use serde_json::{Map, Value as Json};

use super::scalar;

/// How much aliases may add to a file, counting each value as `VALUE_BYTES` beside its text.
const MAX_ALIASED_BYTES: usize = 16 << 20;
const VALUE_BYTES: usize = 64;
const MAX_DEPTH: usize = 200;

/// The file's first document. The error names the file.
pub fn read(path: &Path) -> Result<Json, String> {
    if path.extension().is_some_and(|extension| extension == "json") {
        return json::read(path).map(as_doubles).map_err(|error| error.to_string());
    }
    let text = json::read_text(path).map_err(|error| error.to_string())?;
    let mut reader = Reader { parser: Parser::new(), anchors: HashMap::new(), line: 0, aliased: 0 };
    reader.parser.set_input(text.as_bytes());
    reader.document().map_err(|cause| json::FileError::new(path, cause).to_string())
}

/// The engine reads every JSON number as a double.
fn as_doubles(value: Json) -> Json {
    match value {
        Json::Number(number) => number.as_f64().into(),
        Json::Array(items) => items.into_iter().map(as_doubles).collect(),
        Json::Object(fields) => fields.into_iter().map(|(key, field)| (key, as_doubles(field))).collect(),
        other => other,
    }
}

#[derive(Clone, Default)]
struct Node {
    value: Json,
    bytes: usize,
    height: usize,
    /// It is a bare `<<`.
    merges: bool,
}

impl Node {
    fn adopt(&mut self, child: Node) -> Json {
        self.bytes += child.bytes;
        self.height = self.height.max(child.height + 1);
        child.value
    }
}

struct Reader<'a> {
    parser: Parser<&'a [u8]>,
    anchors: HashMap<String, Node>,
    line: u64,
    aliased: usize,
}

impl Reader<'_> {
    fn refuse<T>(&self, cause: impl std::fmt::Display) -> Result<T, String> {
        Err(format!("{cause} at line {}", self.line))
    }

    fn document(&mut self) -> Result<Json, String> {
        Ok(self.node(0)?.unwrap_or_default().value)
    }

    /// The next value, or `None` at the end of its container.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, String> {
        let event = self.parser.parse().map_err(|error| error.to_string())?;
        self.line = event.start_mark.line + 1;
        if depth > MAX_DEPTH {
            return self.refuse(format_args!("nested more than {MAX_DEPTH} levels deep"));
        }
        let (anchor, node) = match event.data {
            EventData::StreamStart { .. } | EventData::DocumentStart { .. } => return self.node(depth),
            EventData::Alias { anchor } => return self.alias(&anchor, depth).map(Some),
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let is_bare = style == ScalarStyle::Plain && tag.is_none();
                let (bytes, merges) = (VALUE_BYTES + value.len(), is_bare && value == "<<");
                let value =
                    scalar::resolve(value, tag.as_deref(), is_bare).or_else(|cause| self.refuse(cause))?;
                (anchor, Node { value, bytes, height: 0, merges })
            }
            EventData::SequenceStart { anchor, .. } => {
                let (mut list, mut items) = (Node { bytes: VALUE_BYTES, ..Node::default() }, Vec::new());
                while let Some(item) = self.node(depth + 1)? {
                    items.push(list.adopt(item));
                }
                (anchor, Node { value: items.into(), ..list })
            }
            EventData::MappingStart { anchor, .. } => (anchor, self.mapping(depth)?),
            _ => return Ok(None),
        };
        if let Some(anchor) = anchor {
            self.charge(node.bytes)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some(node))
    }

    fn charge(&mut self, bytes: usize) -> Result<(), String> {
        self.aliased += bytes;
        if self.aliased > MAX_ALIASED_BYTES {
            return self
                .refuse(format_args!("its aliases expand to more than {} MiB", MAX_ALIASED_BYTES >> 20));
        }
        Ok(())
    }

    fn alias(&mut self, anchor: &str, depth: usize) -> Result<Node, String> {
        let Some(node) = self.anchors.get(anchor) else {
            return self.refuse(format_args!("the alias `*{anchor}` names no complete anchor before it"));
        };
        if depth + node.height > MAX_DEPTH {
            return self.refuse(format_args!("its aliases nest more than {MAX_DEPTH} levels deep"));
        }
        self.charge(node.bytes)?;
        Ok(self.anchors[anchor].clone())
    }

    fn mapping(&mut self, depth: usize) -> Result<Node, String> {
        let mut node = Node { bytes: VALUE_BYTES, ..Node::default() };
        let (mut fields, mut merged) = (Map::new(), Vec::new());
        while let Some(key) = self.node(depth + 1)? {
            let merges = key.merges;
            let key = node.adopt(key);
            let value = self.node(depth + 1)?.unwrap_or_default();
            match (node.adopt(value), scalar::text(&key)) {
                (Json::Array(sources), _) if merges => merged.extend(sources),
                (source, _) if merges => merged.push(source),
                _ if key.is_array() || key.is_object() => return self.refuse("a key is not a plain value"),
                (_, name) if fields.contains_key(&name) => {
                    return self.refuse(format_args!("`{name}` appears twice"));
                }
                (value, name) => drop(fields.insert(name, value)),
            }
        }
        for source in merged {
            let Json::Object(source) = source else {
                return self.refuse("`<<` takes mappings, in the one that ends");
            };
            for (key, value) in source {
                fields.entry(key).or_insert(value);
            }
        }
        Ok(Node { value: fields.into(), ..node })
    }
}
