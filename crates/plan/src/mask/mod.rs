//! Hides the secret values that Ferrule knows in the text that it prints or writes.

mod spellings;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Bound, Range};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use aho_corasick::AhoCorasick;

use ferrule_core::urn::Urn;
use ferrule_core::value::{UNKNOWN, Value};

/// What is printed in place of a secret.
pub const MASK: &str = "[secret]";

/// The Pulumi CLI has the same minimum: masking anything shorter would make all text unreadable.
const MIN_BYTES: usize = 3;
/// The automaton finds only this much of the start of a secret, and the rest is compared directly. That keeps the
/// automaton small, and also catches a long secret that a message has cut short.
const HEAD_BYTES: usize = 32;

/// The shortest match that is masked: for a whole secret, and for a line or a string inside one.
#[derive(Clone, Copy)]
struct Minimum {
    whole: usize,
    part: usize,
}

const IN_MESSAGES: Minimum = Minimum { whole: MIN_BYTES, part: MIN_BYTES };
/// A structured secret holds ordinary words too, such as a region.
const IN_DATA: Minimum = Minimum { whole: MIN_BYTES, part: 12 };
/// The engine stores names unencrypted, and a short match in one, such as `admin`, is a coincidence.
const IN_NAMES: Minimum = Minimum { whole: 6, part: 12 };

/// The secret values that one run has seen. Clones share them.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Mutex<Known>>);

/// How a text relates to the secret that it comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Line,
    /// A string or number inside a structure.
    Part,
    Whole,
}

#[derive(Default)]
struct Known {
    texts: BTreeMap<Arc<str>, Kind>,
    /// Built at the first search after a change.
    index: Option<Arc<Index>>,
}

impl Secrets {
    /// Adds a secret string, with each of its lines and, if it is JSON, each string and number inside.
    pub fn add_text(&self, text: &str) {
        self.known().add_text(text, Kind::Whole);
    }

    /// Adds whatever is marked as secret anywhere in these values.
    pub fn add_marked<'a>(&self, values: impl IntoIterator<Item = &'a Value>) {
        let mut known = self.known();
        values.into_iter().for_each(|value| known.add_marked(value));
    }

    /// Adds every secret that `other` has now.
    pub fn add_all(&self, other: &Self) {
        let texts = other.known().texts.clone();
        let mut known = self.known();
        texts.into_iter().for_each(|(text, kind)| known.insert(text, kind));
    }

    /// Whether no secret is known.
    pub fn is_empty(&self) -> bool {
        self.known().texts.is_empty()
    }

    /// The size of the known secrets.
    pub fn bytes(&self) -> usize {
        self.known().texts.iter().filter(|(_, kind)| **kind != Kind::Line).map(|(text, _)| text.len()).sum()
    }

    /// Masks a message, a traceback or a program's output.
    pub fn mask(&self, text: &str) -> String {
        self.mask_text(text, IN_MESSAGES)
    }

    /// Masks a resource's name, a property path, or one of Ferrule's sentences about those.
    pub fn mask_names(&self, text: &str) -> String {
        self.mask_text(text, IN_NAMES)
    }

    /// Masks the name at the end of a URN.
    pub fn mask_urn(&self, urn: &str) -> String {
        let (rest, name) = urn.split_at(Urn::parse(urn).map_or(0, |it| urn.len() - it.name.len()));
        format!("{rest}{}", self.mask_names(name))
    }

    /// Whether a value that is about to be saved is a secret, or has one inside.
    pub fn is_revealed_by(&self, text: &str) -> bool {
        let is_known = self.known().texts.contains_key(text);
        is_known || !self.index().find(text.as_bytes(), IN_DATA).is_empty()
    }

    /// Removes the front of an unfinished stream from `pending`, and masks it. What could be the start of a secret
    /// stays.
    pub fn mask_front(&self, pending: &mut Vec<u8>) -> Vec<u8> {
        let index = self.index();
        let mut found = index.find(pending, IN_MESSAGES);
        let mut end = index.unfinished(pending).unwrap_or(pending.len());
        while let Some(range) = found.pop_if(|range| range.end > end) {
            end = end.min(range.start);
        }
        replace(pending.drain(..end).as_slice(), &found)
    }

    /// Masks the rest of a stream that has ended.
    pub fn mask_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        replace(bytes, &self.index().find(bytes, IN_MESSAGES))
    }

    fn mask_text(&self, text: &str, minimum: Minimum) -> String {
        let masked = replace(text.as_bytes(), &self.index().find(text.as_bytes(), minimum));
        String::from_utf8_lossy(&masked).into_owned()
    }

    fn index(&self) -> Arc<Index> {
        let Known { texts, index } = &mut *self.known();
        index.get_or_insert_with(|| Arc::new(Index::new(texts))).clone()
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

impl Known {
    fn add_marked(&mut self, value: &Value) {
        match value.peel() {
            (inner, true) => self.add_value(inner, Kind::Whole),
            (Value::List(items), _) => items.iter().for_each(|item| self.add_marked(item)),
            (Value::Map(fields) | Value::Asset(fields) | Value::Archive(fields), _) => {
                fields.values().for_each(|field| self.add_marked(field));
            }
            _ => {}
        }
    }

    fn add_value(&mut self, value: &Value, kind: Kind) {
        let mut add_part =
            |part: &Value| self.add_value(part, if part.peel().1 { Kind::Whole } else { Kind::Part });
        match value.peel().0 {
            Value::List(items) => items.iter().for_each(add_part),
            Value::Map(fields) | Value::Asset(fields) | Value::Archive(fields) => {
                fields.values().for_each(&mut add_part);
            }
            Value::String(text) => self.add_text(text, kind),
            Value::Number(number) => self.add_text(&number.to_string(), kind),
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str, kind: Kind) {
        if self.texts.get(text).is_some_and(|known| *known >= kind) {
            return;
        }
        self.insert(text.into(), kind);
        self.insert(text.trim().into(), kind);
        if text.contains('\n') {
            text.lines().for_each(|line| self.insert(line.trim().into(), Kind::Line));
        }
        if text.trim_start().starts_with(['{', '['])
            && let Ok(json) = serde_json::from_str::<serde_json::Value>(text)
        {
            self.add_value(&json.into(), Kind::Part);
        }
    }

    fn insert(&mut self, text: Arc<str>, kind: Kind) {
        let is_common = ["true", "false", UNKNOWN, MASK].iter().any(|word| text.eq_ignore_ascii_case(word));
        if text.len() >= MIN_BYTES && !is_common && !text.trim().is_empty() {
            let known = self.texts.entry(text).or_insert(kind);
            *known = kind.max(*known);
            self.index = None;
        }
    }
}

/// Finds every spelling of every secret in one pass.
struct Index {
    spellings: BTreeMap<Vec<u8>, bool>,
    longest: usize,
    /// Finds the first `HEAD_BYTES` of each spelling. It is `None` if there are too many, and then everything is
    /// masked.
    heads: Option<AhoCorasick>,
    /// For each head, whether it starts a whole secret.
    is_whole: Vec<bool>,
}

impl Index {
    fn new(texts: &BTreeMap<Arc<str>, Kind>) -> Self {
        let (mut spellings, mut heads) = (BTreeMap::new(), BTreeMap::new());
        for (text, kind) in texts {
            // Text is encoded as a whole, but it may be quoted line by line.
            let encoded = if *kind == Kind::Line { Vec::new() } else { spellings::encoded(text) };
            for spelling in spellings::quoted(text).into_iter().chain(encoded) {
                *spellings.entry(spelling.into_bytes()).or_default() |= *kind == Kind::Whole;
            }
        }
        for (spelling, is_whole) in &spellings {
            *heads.entry(&spelling[..spelling.len().min(HEAD_BYTES)]).or_default() |= is_whole;
        }
        Self {
            longest: spellings.keys().map(Vec::len).max().unwrap_or(0),
            is_whole: heads.values().copied().collect(),
            heads: AhoCorasick::builder().dense_depth(1).build(heads.keys()).ok(),
            spellings,
        }
    }

    /// The ranges to mask, in order. Secrets that overlap or touch become one range.
    fn find(&self, text: &[u8], minimum: Minimum) -> Vec<Range<usize>> {
        let Some(heads) = &self.heads else { return Vec::from_iter(Some(0..text.len())) };
        let mut found: Vec<Range<usize>> = Vec::new();
        let mut extended = None;
        for head in heads.find_overlapping_iter(text) {
            let mut range = head.range();
            let least = if self.is_whole[head.pattern()] { minimum.whole } else { minimum.part };
            // Comparing again at each repeat of a periodic secret would take quadratic time.
            let is_repeat =
                extended.is_some_and(|(pattern, end)| pattern == head.pattern() && range.end <= end);
            if range.len() < least || is_repeat || is_inside_mask(text, &range) {
                continue;
            }
            if range.len() == HEAD_BYTES {
                range.end = range.start + self.longest_prefix(&text[range.start..]);
                extended = Some((head.pattern(), range.end));
            }
            while let Some(earlier) = found.pop_if(|earlier| earlier.end >= range.start) {
                range = earlier.start.min(range.start)..earlier.end.max(range.end);
            }
            found.push(range);
        }
        found
    }

    /// The length of the longest common prefix of `text` and any spelling. The spellings are sorted, so it is enough to
    /// compare the two neighbours of `text`.
    fn longest_prefix(&self, text: &[u8]) -> usize {
        let before = self.spellings.range::<[u8], _>((Bound::Unbounded, Bound::Excluded(text))).next_back();
        let shared = |spelling: &Vec<u8>| spelling.iter().zip(text).take_while(|(a, b)| a == b).count();
        before.map(|it| it.0).into_iter().chain(self.first_from(text)).map(shared).max().unwrap_or(0)
    }

    fn first_from(&self, text: &[u8]) -> Option<&Vec<u8>> {
        self.spellings.range::<[u8], _>((Bound::Included(text), Bound::Unbounded)).next().map(|it| it.0)
    }

    /// The start of a spelling that may continue after the end of `text`.
    fn unfinished(&self, text: &[u8]) -> Option<usize> {
        (text.len().saturating_sub(self.longest)..text.len())
            .find(|start| self.first_from(&text[*start..]).is_some_and(|it| it.starts_with(&text[*start..])))
    }
}

/// Text may be masked twice, and a secret may be the word `secret`.
fn is_inside_mask(text: &[u8], range: &Range<usize>) -> bool {
    (range.end.saturating_sub(MASK.len())..=range.start)
        .any(|start| text[start..].starts_with(MASK.as_bytes()))
}

fn replace(text: &[u8], ranges: &[Range<usize>]) -> Vec<u8> {
    let (mut masked, mut done) = (Vec::with_capacity(text.len()), 0);
    for range in ranges {
        masked.extend_from_slice(&text[done..range.start]);
        masked.extend_from_slice(MASK.as_bytes());
        done = range.end;
    }
    masked.extend_from_slice(&text[done..]);
    masked
}
