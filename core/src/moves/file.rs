//! Reads, checks and prints the moves file.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::address::{Address, Key};
use crate::{Code, Error, Result};

const VERSION: u64 = 1;

/// One resource's old and new address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a move, with `from` and `to`")]
pub struct Move {
    /// Where it was.
    pub from: Address,
    /// Where it is.
    pub to: Address,
    /// The line on which the move starts, or 0 if it wasn't read from a file.
    #[serde(skip)]
    pub line: usize,
}

/// Why a move can't stand with the others. A number is the line of the other move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    /// Both addresses are the same.
    #[error("its `from` and `to` are the same")]
    ToItself,
    /// Another move starts at the same address.
    #[error("the move at line {0} has the same `from`, and a resource can have only one new name")]
    SameFrom(usize),
    /// Another move ends at the same address.
    #[error("the move at line {0} has the same `to`, and two resources can't become one")]
    SameTo(usize),
    /// Other moves lead from its new address to its old one.
    #[error(
        "it leads back to the `from` of the move at line {0}. To undo a rename, exchange `from` and `to` in that \
         move. Two resources can't swap names"
    )]
    Cycle(usize),
}

/// The moves of a project. They form chains, which neither branch nor loop.
#[derive(Clone, Debug, Default)]
pub struct Moves {
    list: Vec<Move>,
    by_from: HashMap<Key, usize>,
    by_to: HashMap<Key, usize>,
    /// For the first and the last move of each chain, the move at its other end.
    other_end: Vec<usize>,
}

/// Read first, since a newer version may have other fields.
#[derive(Deserialize)]
#[serde(expecting = "an object with `version` and `moves`")]
struct Header {
    #[serde(rename = "version")]
    _version: Version,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: Version,
    moves: Vec<Move>,
}

#[derive(Deserialize)]
#[serde(try_from = "serde_json::Value")]
struct Version;

impl TryFrom<serde_json::Value> for Version {
    type Error = String;

    fn try_from(version: serde_json::Value) -> Result<Self, String> {
        match version.as_u64() {
            Some(VERSION) => Ok(Self),
            Some(newer) if newer > VERSION => {
                Err(format!("a newer Ferrule is needed to read version {newer}"))
            }
            _ => Err(format!("`version` must be the number {VERSION}")),
        }
    }
}

impl Moves {
    /// Reads the file at `path`. If there is none, there are no moves.
    pub fn read(path: &Path) -> Result<Self> {
        let invalid = |cause: &dyn std::fmt::Display| Error::new(Code::InvalidFile, cause);
        let moves = match std::fs::read(path).map(String::from_utf8) {
            Ok(Ok(text)) => Self::parse(&text),
            Ok(Err(_)) => Err(invalid(&"the file is not UTF-8 text; save it as UTF-8")),
            // A link to a missing file stands for moves that can't be read.
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => Ok(Self::default()),
            Err(error) => Err(invalid(&error)),
        };
        moves.map_err(|error| error.within(path.display()))
    }

    /// Parses and checks the file's text. An error names the line.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let document =
            serde_json::from_str::<Header>(text).and_then(|_| serde_json::from_str::<Document>(text));
        let document = document.map_err(|error| {
            let kind = if error.is_data() { "" } else { "not valid JSON: " };
            Error::new(Code::InvalidFile, format_args!("{kind}{error}"))
        })?;
        let mut moves = Self::default();
        for (written, line) in
            document.moves.into_iter().zip(lines_of_moves(text).chain(std::iter::repeat(1)))
        {
            let name = written.from.name.clone();
            moves.add(Move { line, ..written }).map_err(|conflict| {
                Error::new(Code::InvalidFile, format_args!("the move of `{name}` at line {line}: {conflict}"))
            })?;
        }
        Ok(moves)
    }

    /// Adds a move after the others. One that is there already, as after a merge of two branches, changes nothing.
    pub fn add(&mut self, new: Move) -> Result<(), Conflict> {
        let (from, to) = (new.from.key(), new.to.key());
        match (self.by_from.get(&from), self.by_to.get(&to)) {
            _ if from == to => return Err(Conflict::ToItself),
            (Some(one), Some(other)) if one == other => return Ok(()),
            (Some(other), _) => return Err(Conflict::SameFrom(self.list[*other].line)),
            (_, Some(other)) => return Err(Conflict::SameTo(self.list[*other].line)),
            (None, None) => {}
        }
        let index = self.list.len();
        let next = self.by_from.get(&to).copied();
        let first = self.by_to.get(&from).map_or(index, |previous| self.other_end[*previous]);
        let last = next.map_or(index, |next| self.other_end[next]);
        if next == Some(first) {
            return Err(Conflict::Cycle(self.list[first].line));
        }
        self.other_end.push(index);
        (self.other_end[first], self.other_end[last]) = (last, first);
        self.by_from.insert(from, index);
        self.by_to.insert(to, index);
        self.list.push(new);
        Ok(())
    }

    /// The moves, in the file's order.
    pub fn list(&self) -> &[Move] {
        &self.list
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The move from this address.
    pub fn starting_at(&self, address: &Address) -> Option<&Move> {
        self.leaving(&address.key()).map(|index| &self.list[index])
    }

    /// The address at the end of the chain of moves that starts at this one.
    pub fn latest<'a>(&'a self, mut address: &'a Address) -> &'a Address {
        while let Some(next) = self.starting_at(address) {
            address = &next.to;
        }
        address
    }

    pub(super) fn leaving(&self, key: &Key) -> Option<usize> {
        self.by_from.get(key).copied()
    }

    pub(super) fn reaching(&self, key: &Key) -> Option<usize> {
        self.by_to.get(key).copied()
    }

    /// The file's text, with a line for each address, so that a review shows the old one above the new one.
    pub fn to_text(&self) -> String {
        let quoted = |text: &String| serde_json::Value::from(text.as_str()).to_string();
        let address = |it: &Address| {
            let parents = Vec::from_iter(it.parents.iter().map(quoted)).join(", ");
            let (type_token, name) = (quoted(&it.type_token), quoted(&it.name));
            format!(r#"{{ "type": {type_token}, "name": {name}, "parents": [{parents}] }}"#)
        };
        let moves = self.list.iter().map(|it| {
            format!(
                "\n    {{\n      \"from\": {},\n      \"to\":   {}\n    }}",
                address(&it.from),
                address(&it.to)
            )
        });
        format!("{{\n  \"version\": {VERSION},\n  \"moves\": [{}\n  ]\n}}\n", Vec::from_iter(moves).join(","))
    }
}

/// The folder of the project file that the Pulumi CLI finds from `start`. The moves file is there too.
pub fn project_folder(start: &Path) -> Option<&Path> {
    let names = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"];
    start.ancestors().find(|folder| names.iter().any(|name| folder.join(name).is_file()))
}

/// The line on which each move of a valid document starts. The parser gives positions only for errors.
fn lines_of_moves(text: &str) -> impl Iterator<Item = usize> {
    let (mut line, mut depth, mut quoted, mut escaped) = (1, 0, false, false);
    text.bytes().filter_map(move |byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'\n' => line += 1,
            b'}' | b']' => depth -= 1,
            b'{' | b'[' => {
                depth += 1;
                return (depth == 3).then_some(line);
            }
            _ => {}
        }
        None
    })
}
