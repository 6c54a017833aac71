//! What a binding says about a resource in its constructor.

use std::fmt;
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::checks::Rule;
use crate::dialect::Dialect;
use crate::input::{Input, ResourceId};
use crate::options::ResourceOptions;
use crate::wire::proto::SourcePosition;
use crate::{Result, text};

/// Who manages a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ResourceKind {
    /// A provider. Provider resources are custom too.
    #[default]
    Custom,
    /// The program itself.
    Component,
    /// A component that a plugin constructs.
    Remote,
}

/// A place in the user's program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// An absolute path, or a `file:` URL.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, or 0 if it isn't known.
    pub column: u32,
}

impl Position {
    pub(super) fn to_wire(&self) -> Option<SourcePosition> {
        const ESCAPED: &AsciiSet =
            &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
        let uri = if self.file.starts_with("file:") {
            self.file.to_string()
        } else if std::path::Path::new(&*self.file).is_absolute() {
            let path = self.file.replace(std::path::MAIN_SEPARATOR, "/");
            format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
        } else {
            return None;
        };
        Some(SourcePosition { uri, line: self.line as i32, column: self.column as i32 })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", text::escape(&self.file), self.line)
    }
}

/// What is known about a resource in its constructor. The options here are those that its children inherit.
#[derive(Clone, Debug, Default)]
pub struct Declaration {
    /// The resource's type.
    pub type_token: String,
    /// Its name.
    pub name: String,
    /// Who manages it.
    pub kind: ResourceKind,
    /// The `parent` option. Without it, the parent is the stack.
    pub parent: Option<ResourceId>,
    /// The `provider` option.
    pub provider: Option<ResourceId>,
    /// The `providers` option, each with its key if it was given in a map.
    pub providers: Vec<(Option<String>, ResourceId)>,
    /// The `protect` option.
    pub protect: Option<bool>,
    /// The `descendants` option.
    pub descendants: Input,
    /// Whether this component makes its children later. What depends on it then waits for
    /// [`initialized`](super::Runtime::initialized).
    pub initializing: bool,
    /// Where the user constructs it.
    pub position: Option<Position>,
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, &self.name, &self.type_token, self.position.as_ref())
    }
}

/// Names a resource, as every message does.
pub(super) fn describe(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    type_token: &str,
    at: Option<&Position>,
) -> fmt::Result {
    write!(f, "resource \"{}\" ({})", text::escape(name), text::escape(type_token))?;
    at.iter().try_for_each(|position| write!(f, " at {position}"))
}

/// What one in-process transformation did to a resource.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    /// Where the function is defined.
    pub position: Option<Position>,
    /// Whether it is in the resource's own options, rather than an ancestor's or the stack's.
    pub own: bool,
    /// Whether it changed any input or option.
    pub changed: bool,
    /// What it added to the options that hold paths or names.
    pub added: Vec<String>,
}

/// Reads the value of the `descendants` option.
pub(super) fn parse_rules(input: Input, position: Option<&Position>, dialect: &Dialect) -> Result<Vec<Rule>> {
    if matches!(input, Input::Absent | Input::Null) {
        return Ok(Vec::new());
    }
    let (options, _) = ResourceOptions::parse(vec![("descendants".into(), input)], dialect)?;
    Ok(options.descendants.into_iter().map(|options| Rule::new(options, position)).collect())
}
