//! The input values at a path. Each segment is cached for all of a resource's paths, so checking takes time linear in
//! paths plus keys.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::input::{Fields, Input};
use crate::path::Step;
use crate::spelling::{TypoIndex, normalized};
use crate::value::{SIGNATURE_KEY, UNKNOWN};

/// A value that a check may look into and quote. Secrets and unknowns are opaque.
#[derive(Clone, Copy)]
enum Node<'a> {
    Map(&'a Fields),
    List(&'a [Input]),
    Text(&'a str),
    Scalar,
    Opaque,
}

impl<'a> Node<'a> {
    fn of(input: &'a Input) -> Option<Self> {
        Some(match input {
            Input::Absent | Input::Null => return None,
            Input::Map(fields) if fields.iter().all(|(key, _)| key != SIGNATURE_KEY) => Self::Map(fields),
            Input::List(items) => Self::List(items),
            Input::String(text) if text == UNKNOWN => Self::Opaque,
            Input::String(text) => Self::Text(text),
            Input::Bool(_) | Input::Number(_) => Self::Scalar,
            Input::Output(output) if !output.secret => {
                return output.value.as_ref().map_or(Some(Self::Opaque), Self::of);
            }
            _ => Self::Opaque,
        })
    }

    fn fields(self) -> &'a [(String, Input)] {
        if let Self::Map(fields) = self { fields } else { &[] }
    }

    fn items(self) -> &'a [Input] {
        if let Self::List(items) = self { items } else { &[] }
    }
}

/// The kinds of value at a path. There can be several after a `*`, and there are none where nothing is set.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Kinds {
    pub map: bool,
    pub list: bool,
    scalar: bool,
    pub opaque: bool,
}

impl Kinds {
    pub const NONE: Self = Self { map: false, list: false, scalar: false, opaque: false };
    pub const MAP: Self = Self { map: true, ..Self::NONE };
    pub const LIST: Self = Self { list: true, ..Self::NONE };
    pub const SCALAR: Self = Self { scalar: true, ..Self::NONE };
}

#[derive(Default)]
pub(super) struct ValuesAt<'a> {
    pub kinds: Kinds,
    nodes: Vec<Node<'a>>,
    /// The entries of all the maps here, sorted by key.
    entries: OnceCell<Vec<(&'a str, &'a Input)>>,
    typo_index: OnceCell<TypoIndex<'a>>,
    leaves: OnceCell<HashMap<String, Vec<Step>>>,
    below: RefCell<HashMap<Step, Rc<Self>>>,
    texts: OnceCell<(HashSet<&'a str>, TypoIndex<'a>)>,
    json: OnceCell<Option<Box<Documents>>>,
}

self_cell::self_cell!(
    /// The JSON objects and arrays in the strings at a path.
    pub(super) struct Documents {
        owner: Vec<Input>,
        #[not_covariant]
        dependent: ValuesAt,
    }
);

impl<'a> ValuesAt<'a> {
    pub fn root(inputs: &'a Fields) -> Self {
        Self::new(vec![Node::Map(inputs)])
    }

    fn new(nodes: Vec<Node<'a>>) -> Self {
        let mut kinds = Kinds::NONE;
        for node in &nodes {
            *match node {
                Node::Map(_) => &mut kinds.map,
                Node::List(_) => &mut kinds.list,
                Node::Text(_) | Node::Scalar => &mut kinds.scalar,
                Node::Opaque => &mut kinds.opaque,
            } = true;
        }
        Self { kinds, nodes, ..Self::default() }
    }

    fn entries(&self) -> &[(&'a str, &'a Input)] {
        self.entries.get_or_init(|| {
            let fields = self.nodes.iter().flat_map(|node| node.fields());
            let mut entries = Vec::from_iter(fields.map(|(key, input)| (key.as_str(), input)));
            entries.sort_unstable_by_key(|(key, _)| *key);
            entries
        })
    }

    /// The entries from the first whose key isn't before `start`.
    fn entries_from(&self, start: &str) -> &[(&'a str, &'a Input)] {
        &self.entries()[self.entries().partition_point(|(key, _)| *key < start)..]
    }

    /// Whether a map here has the key, even if its value is null.
    pub fn has(&self, key: &str) -> bool {
        self.entries_from(key).first().is_some_and(|(first, _)| *first == key)
    }

    /// Whether a map here has the key with a value that isn't null.
    pub fn has_value(&self, key: &str) -> bool {
        self.has(key) && self.under(&Step::Key(key.to_owned())).kinds != Kinds::NONE
    }

    fn keys(&self) -> impl Iterator<Item = &'a str> {
        self.entries().chunk_by(|a, b| a.0 == b.0).map(|run| run[0].0)
    }

    /// The key that is one typo away from `word`.
    pub fn nearest(&self, word: &str) -> Option<&'a str> {
        self.typo_index.get_or_init(|| TypoIndex::new(self.keys().collect())).nearest(word)
    }

    fn strings(&self) -> impl Iterator<Item = &'a str> {
        self.nodes.iter().filter_map(|node| if let Node::Text(text) = node { Some(*text) } else { None })
    }

    /// The string here that is one typo away from `text`, unless `text` itself is here.
    pub fn nearest_text(&self, text: &str) -> Option<&'a str> {
        let index = || (self.strings().collect(), TypoIndex::new(self.strings().collect()));
        let (all, index) = self.texts.get_or_init(index);
        if all.contains(text) { None } else { index.nearest(text) }
    }

    /// The JSON in the strings here, if any of them holds an object or an array.
    pub fn json(&self) -> Option<&Documents> {
        let open = || {
            let likely = self.strings().filter(|text| text.trim_start().starts_with(['{', '[']));
            let parsed = likely.filter_map(|text| serde_json::from_str::<serde_json::Value>(text).ok());
            let documents = Some(Vec::from_iter(parsed.map(Input::from))).filter(|it| !it.is_empty())?;
            Some(Box::new(Documents::new(documents, |it| {
                ValuesAt::new(it.iter().filter_map(Node::of).collect())
            })))
        };
        self.json.get_or_init(open).as_deref()
    }

    /// The values one step further. A step that chooses some keys or items is taken for all of them.
    pub fn under(&self, segment: &Step) -> Rc<Self> {
        let segment =
            if matches!(segment, Step::Pattern(_) | Step::Item(_)) { &Step::Wildcard } else { segment };
        if let Some(known) = self.below.borrow().get(segment) {
            return known.clone();
        }
        let lists = self.nodes.iter().map(|node| node.items());
        let inputs: Vec<&Input> = match segment {
            Step::Key(name) => self
                .entries_from(name)
                .iter()
                .take_while(|(key, _)| key == name)
                .map(|(_, input)| *input)
                .collect(),
            Step::Index(index) => {
                lists.filter_map(|items| items.get(usize::try_from(*index).ok()?)).collect()
            }
            _ => self.entries().iter().map(|(_, input)| *input).chain(lists.flatten()).collect(),
        };
        let place = Rc::new(Self::new(inputs.into_iter().filter_map(Node::of).collect()));
        self.below.borrow_mut().insert(segment.clone(), place.clone());
        place
    }

    /// The shortest path to a nested key that is set and has this name, in any letter case.
    pub fn nested_key(&self, name: &str) -> Option<&[Step]> {
        self.leaves.get_or_init(|| self.find_leaves()).get(&normalized(name)).map(Vec::as_slice)
    }

    fn find_leaves(&self) -> HashMap<String, Vec<Step>> {
        /// A key of the same name that is nested deeper than this is probably unrelated.
        const DEEPEST: usize = 8;
        let mut leaves = HashMap::new();
        let mut level = Vec::from_iter(self.nodes.iter().map(|node| (Vec::new(), *node)));
        for _ in 0..DEEPEST {
            for (way, node) in std::mem::take(&mut level) {
                let keyed = node.fields().iter().map(|(key, input)| (Step::Key(key.clone()), input));
                for (segment, input) in keyed.chain(node.items().iter().map(|item| (Step::Wildcard, item))) {
                    let Some(inner) = Node::of(input) else { continue };
                    let longer = || [&way[..], std::slice::from_ref(&segment)].concat();
                    if let (Step::Key(key), false) = (&segment, way.is_empty()) {
                        leaves.entry(normalized(key)).or_insert_with(longer);
                    }
                    if matches!(inner, Node::Map(_) | Node::List(_)) {
                        level.push((longer(), inner));
                    }
                }
            }
        }
        leaves
    }
}
