//! Builds a value from the YAML parser's events. A serde library won't do: scalars must resolve as they do in Go's YAML
//! library, and aliases need limits.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use ferrule_plan::json::{self, FileError};
use libyaml_safer::{EventData, Parser, ScalarStyle};
use serde_json::{Map, Value as Json};

use super::scalar::{self, ScalarError};
use super::text::to_text;

/// How much aliases may add to a file, counting each value as `VALUE_BYTES` beside its text.
const MAX_ALIASED_BYTES: usize = 16 << 20;
const VALUE_BYTES: usize = 64;
const MAX_DEPTH: usize = 200;

#[derive(Debug, thiserror::Error)]
enum YamlError {
    #[error(transparent)]
    Syntax(#[from] libyaml_safer::Error),
    #[error(transparent)]
    Scalar(#[from] ScalarError),
    #[error("nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("its aliases expand to more than {} MiB", MAX_ALIASED_BYTES >> 20)]
    AliasesTooLarge,
    #[error("the alias `*{0}` names no complete anchor before it")]
    UnknownAnchor(String),
    #[error("a key is a list or a mapping")]
    ComplexKey,
    #[error("`{0}` appears twice")]
    DuplicateKey(String),
    #[error("`<<` must be given mappings, in the mapping that ends")]
    InvalidMerge,
}

/// Reads a JSON file of rules or mocks. Without a file, there are none.
pub fn read_optional<T: serde::de::DeserializeOwned + Default>(
    path: Option<&Path>,
) -> Result<Arc<T>, FileError> {
    Ok(Arc::new(path.map(json::read).transpose()?.unwrap_or_default()))
}

/// Reads a JSON file, or the first document of a YAML file.
pub fn read(path: &Path) -> Result<Json, FileError> {
    if path.extension().is_some_and(|extension| extension == "json") {
        return json::read(path).map(as_doubles);
    }
    let text = json::read_text(path)?;
    let mut reader = Reader { parser: Parser::new(), anchors: HashMap::new(), line: 0, aliased: 0 };
    reader.parser.set_input(text.as_bytes());
    match reader.node(0) {
        Ok(node) => Ok(node.unwrap_or_default().value),
        Err(YamlError::Syntax(cause)) => Err(FileError::new(path, cause)),
        Err(cause) => Err(FileError::new(path, format!("{cause} at line {}", reader.line))),
    }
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

/// A value, with the size and depth that an alias of it would add.
#[derive(Clone, Default)]
struct Node {
    value: Json,
    bytes: usize,
    height: usize,
    /// Whether the node is the merge key, a bare `<<`.
    is_merge_key: bool,
}

impl Node {
    fn add_child(&mut self, child: Node) -> Json {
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
    /// The next value, or `None` at the end of its container.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, YamlError> {
        let event = self.parser.parse()?;
        self.line = event.start_mark.line + 1;
        if depth > MAX_DEPTH {
            return Err(YamlError::TooDeep);
        }
        let (anchor, node) = match event.data {
            EventData::StreamStart { .. } | EventData::DocumentStart { .. } => return self.node(depth),
            EventData::Alias { anchor } => return self.alias(&anchor, depth).map(Some),
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let is_bare = style == ScalarStyle::Plain && tag.is_none();
                let (bytes, is_merge_key) = (VALUE_BYTES + value.len(), is_bare && value == "<<");
                let value = scalar::resolve(value, tag.as_deref(), is_bare)?;
                (anchor, Node { value, bytes, height: 0, is_merge_key })
            }
            EventData::SequenceStart { anchor, .. } => {
                let (mut list, mut items) = (Node { bytes: VALUE_BYTES, ..Node::default() }, Vec::new());
                while let Some(item) = self.node(depth + 1)? {
                    items.push(list.add_child(item));
                }
                (anchor, Node { value: items.into(), ..list })
            }
            EventData::MappingStart { anchor, .. } => (anchor, self.mapping(depth)?),
            _ => return Ok(None),
        };
        if let Some(anchor) = anchor {
            self.count_aliased(node.bytes)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some(node))
    }

    fn count_aliased(&mut self, bytes: usize) -> Result<(), YamlError> {
        self.aliased += bytes;
        if self.aliased > MAX_ALIASED_BYTES { Err(YamlError::AliasesTooLarge) } else { Ok(()) }
    }

    fn alias(&mut self, anchor: &str, depth: usize) -> Result<Node, YamlError> {
        let node = self.anchors.get(anchor).ok_or_else(|| YamlError::UnknownAnchor(anchor.to_owned()))?;
        if depth + node.height > MAX_DEPTH {
            return Err(YamlError::TooDeep);
        }
        self.count_aliased(node.bytes)?;
        Ok(self.anchors[anchor].clone())
    }

    fn mapping(&mut self, depth: usize) -> Result<Node, YamlError> {
        let mut node = Node { bytes: VALUE_BYTES, ..Node::default() };
        let (mut fields, mut merged) = (Map::new(), Vec::new());
        while let Some(key) = self.node(depth + 1)? {
            let is_merge_key = key.is_merge_key;
            let key = node.add_child(key);
            let value = self.node(depth + 1)?.unwrap_or_default();
            match (node.add_child(value), to_text(&key)) {
                (Json::Array(sources), _) if is_merge_key => merged.extend(sources),
                (source, _) if is_merge_key => merged.push(source),
                _ if key.is_array() || key.is_object() => return Err(YamlError::ComplexKey),
                (_, name) if fields.contains_key(&name) => return Err(YamlError::DuplicateKey(name)),
                (value, name) => drop(fields.insert(name, value)),
            }
        }
        for source in merged {
            let Json::Object(source) = source else { return Err(YamlError::InvalidMerge) };
            for (key, value) in source {
                fields.entry(key).or_insert(value);
            }
        }
        Ok(Node { value: fields.into(), ..node })
    }
}
