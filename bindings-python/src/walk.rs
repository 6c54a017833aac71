//! Encodes a program's values as the core's [`Input`] trees.
//!
//! As in the official SDK, each part is read once and in order. The walk pauses at an output that hasn't settled, and
//! resumes there. So a change to a part that was already read is not sent, and a change to a later part is.

use ferrule_core::input::{Budget, Direct, Fields, Input, Loss, Output, Refusal, ResourceId};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyIterator, PyList, PySet, PyString, PyTuple};

use crate::classes::{Class, Hint, InputClass, Shape};
use crate::enums::ValueKind;
use crate::unknowns::contains_unknowns;

type Object<'py> = Bound<'py, PyAny>;

/// How the keys of one mapping are spelled on the wire, and what their values' types are.
#[derive(Clone, Copy)]
pub enum Keys<'a> {
    /// As the resource's own `translate_input_property` says, if it has one.
    Untyped,
    /// As written.
    Verbatim(Option<&'a Hint>),
    /// As the properties of an input class.
    Properties(&'a InputClass),
}

type Entries = Vec<(Py<PyAny>, Py<PyAny>)>;

/// The walk's position in one container when it paused.
pub enum Frame {
    List { items: Vec<Input>, current: Py<PyAny>, rest: Py<PyIterator> },
    Mapping { fields: Fields, entries: Entries, at: usize },
}

/// The state that a walk keeps while it is paused.
#[derive(Default)]
pub struct Progress {
    budget: Budget,
    /// The containers around the awaited value, the outermost last.
    pub frames: Vec<Frame>,
    /// Whether a resource was among the values.
    pub saw_resource: bool,
}

/// A walk, up to its next pause. Its result is valid only if `paused_at` is `None`.
pub struct Walk<'a, 'py> {
    /// Python's `Job`, which wraps awaitables in cells and knows the current run.
    job: &'a Object<'py>,
    progress: &'a mut Progress,
    /// A resource's own `translate_input_property`.
    pub translate: Option<Object<'py>>,
    /// Whether the values are options, which may hold aliases and custom timeouts.
    pub in_options: bool,
    /// Whether the walk also pauses at a resource that isn't registered yet.
    pub awaits_resources: bool,
    /// The cell at which the walk has paused.
    pub paused_at: Option<Object<'py>>,
}

fn unsupported(what: impl Into<Box<str>>) -> Input {
    Input::Refused(Refusal::Unsupported(what.into()))
}

/// Refuses a value by the name of its type, with `detail` after that.
fn unsupported_type(value: &Object<'_>, detail: &str) -> PyResult<Input> {
    Ok(unsupported(format!("{}{detail}", value.get_type().name()?)))
}

/// An instance's `__dict__`.
fn attributes<'py>(value: &Object<'py>) -> PyResult<Bound<'py, PyDict>> {
    Ok(value.getattr(intern!(value.py(), "__dict__"))?.cast_into()?)
}

/// A snapshot of a mapping's entries, since a getter or a translation may change it during the walk.
fn entries(mapping: &Object<'_>) -> PyResult<Entries> {
    match mapping.cast_exact::<PyDict>() {
        Ok(dict) => Ok(dict.iter().map(|(key, value)| (key.unbind(), value.unbind())).collect()),
        Err(_) => mapping
            .try_iter()?
            .map(|key| key.and_then(|key| Ok((key.clone().unbind(), mapping.get_item(key)?.unbind()))))
            .collect(),
    }
}

/// The entries that were added to a mapping after `seen` was read.
fn added_entries(mapping: &Object<'_>, seen: &Entries) -> PyResult<Entries> {
    let seen = PySet::new(mapping.py(), seen.iter().map(|(key, _)| key))?;
    Ok(entries(mapping)?.into_iter().filter(|(key, _)| !seen.contains(key).unwrap_or(true)).collect())
}

impl<'a, 'py> Walk<'a, 'py> {
    pub fn new(job: &'a Object<'py>, progress: &'a mut Progress) -> Self {
        Self { job, progress, translate: None, in_options: false, awaits_resources: false, paused_at: None }
    }

    /// Encodes the top-level mapping. A `None` value is left out, and an invalid key is reported in its own entry.
    pub fn outermost(&mut self, mapping: &Object<'py>, keys: Keys) -> PyResult<Fields> {
        let fields = self.fields(Some(mapping), || entries(mapping), keys, true)?;
        Ok(if let Input::Map(fields) = fields { fields } else { Fields::new() })
    }

    fn value(&mut self, value: &Object<'py>, hint: Option<&Hint>) -> PyResult<Input> {
        if let Ok(text) = value.cast_exact::<PyString>() {
            return Ok(self.text(text));
        }
        if let Err(refusal) = self.spend(0) {
            return Ok(Input::Refused(refusal));
        }
        if value.is_none() {
            return Ok(Input::Null);
        }
        if let Ok(flag) = value.cast_exact::<PyBool>() {
            return Ok(Input::Bool(flag.is_true()));
        }
        let (sent, input_class) = if value.is_exact_instance_of::<PyDict>() {
            (ValueKind::Mapping, None)
        } else if value.is_exact_instance_of::<PyList>() {
            (ValueKind::Sequence, None)
        } else if value.is_exact_instance_of::<PyInt>() {
            (ValueKind::Integer, None)
        } else {
            Class::of(&value.get_type()).map(|class| (class.sent, class.input_class.as_ref()))?
        };
        if let Some(input_class) = input_class {
            return self.inside(value, |walk| walk.object(value, input_class));
        }
        match sent {
            ValueKind::Text => Ok(self.text(value.cast()?)),
            ValueKind::Integer => integer(value),
            ValueKind::Real => Ok(Input::Number(value.cast::<PyFloat>()?.value())),
            ValueKind::Unknown => Ok(Input::Unknown),
            ValueKind::Sequence => self.inside(value, |walk| walk.list(value, hint)),
            ValueKind::Mapping => self.inside(value, |walk| walk.map(value, hint)),
            ValueKind::Record if self.in_options => self.inside(value, |walk| walk.record(value)),
            ValueKind::Asset => {
                self.inside(value, |walk| walk.file(value, ["path", "text", "uri"], Input::Asset))
            }
            ValueKind::Archive => {
                self.inside(value, |walk| walk.file(value, ["assets", "path", "uri"], Input::Archive))
            }
            ValueKind::Resource => self.resource(value),
            ValueKind::Output => self.output(value, hint),
            ValueKind::Awaitable => {
                let cell = self.job.call_method1(intern!(value.py(), "adopt"), (value,))?;
                match self.data(&cell)? {
                    Some(data) => self.wrapped(&data.get_item(0)?, hint),
                    None => Ok(Input::Unknown),
                }
            }
            ValueKind::Object | ValueKind::Record | ValueKind::Unsupported => unsupported_type(value, ""),
        }
    }

    /// Encodes one entry of a mapping. The inner error means that the key can't be sent.
    fn entry(
        &mut self,
        key: &Object<'py>,
        value: &Object<'py>,
        keys: Keys,
    ) -> PyResult<Result<(String, Input), Input>> {
        let translated = match (keys, &self.translate) {
            (Keys::Untyped, Some(translate)) => Some(translate.call1((key,))?),
            _ => None,
        };
        let key = translated.as_ref().unwrap_or(key);
        let Some(name) = key.cast::<PyString>().ok().and_then(|text| text.to_str().ok()) else {
            return unsupported_type(key, " as a key, which must be well-formed text").map(Err);
        };
        let (name, hint) = match keys {
            Keys::Untyped => (name, None),
            Keys::Verbatim(hint) => (name, hint),
            Keys::Properties(input_class) => {
                input_class.find(name).map_or((name, None), |field| (&field.wire_name, Some(&field.hint)))
            }
        };
        if let Err(refusal) = self.spend(name.len()) {
            return Ok(Err(Input::Refused(refusal)));
        }
        Ok(Ok((name.to_owned(), self.value(value, hint)?)))
    }

    /// Counts a value against the size limits. Values on the way back to the paused position were counted before.
    fn spend(&mut self, bytes: usize) -> Result<(), Refusal> {
        if self.progress.frames.is_empty() { self.progress.budget.spend(bytes) } else { Ok(()) }
    }

    fn inside(
        &mut self,
        container: &Object<'py>,
        walk: impl FnOnce(&mut Self) -> PyResult<Input>,
    ) -> PyResult<Input> {
        if let Err(refusal) = self.progress.budget.enter(container.as_ptr() as usize) {
            return Ok(Input::Refused(refusal));
        }
        let input = walk(self);
        self.progress.budget.leave();
        input
    }

    fn text(&mut self, text: &Bound<'py, PyString>) -> Input {
        let Ok(text) = text.to_str() else { return unsupported("str with a lone surrogate") };
        self.progress.budget.spend(text.len()).map_or_else(Input::Refused, |()| text.into())
    }

    fn list(&mut self, list: &Object<'py>, hint: Option<&Hint>) -> PyResult<Input> {
        let of_union;
        let item_hint = match hint.map(|hint| hint.shape(list.py())).transpose()? {
            None | Some(Shape::Any) => None,
            Some(Shape::List(item)) => Some(&**item),
            Some(Shape::Union(union)) => {
                of_union = Hint::item_of(union.bind(list.py()))?;
                Some(&of_union)
            }
            Some(_) => return unsupported_type(list, ", where no list is expected"),
        };
        let py = list.py();
        let (mut items, mut current, mut rest) = match self.progress.frames.pop() {
            Some(Frame::List { items, current, rest }) => {
                (items, Some(current.into_bound(py)), rest.into_bound(py))
            }
            _ => (Vec::new(), None, list.try_iter()?),
        };
        while let Some(item) = current.take().map(Ok).or_else(|| rest.next()).transpose()? {
            let input = self.value(&item, item_hint)?;
            if self.paused_at.is_some() {
                self.progress.frames.push(Frame::List { items, current: item.unbind(), rest: rest.unbind() });
                return Ok(Input::Unknown);
            }
            items.push(input);
            if matches!(items.last(), Some(Input::Refused(_))) {
                break;
            }
        }
        Ok(Input::List(items))
    }

    fn map(&mut self, mapping: &Object<'py>, hint: Option<&Hint>) -> PyResult<Input> {
        let chosen;
        let shape = match hint.map(|hint| hint.shape(mapping.py())).transpose()? {
            Some(Shape::Union(union)) => {
                chosen = Shape::choose(union, mapping)?;
                &chosen
            }
            shape => shape.unwrap_or(&Shape::Any),
        };
        let keys = match shape {
            Shape::Any | Shape::BareMap => Keys::Untyped,
            Shape::Map(value) => Keys::Verbatim(Some(value)),
            Shape::Object(input_class) => Keys::Properties(input_class),
            _ => Keys::Verbatim(None),
        };
        self.fields(Some(mapping), || entries(mapping), keys, false)
    }

    /// Encodes the entries that `read` returns. After a pause, the remaining entries are read again from `live`.
    fn fields(
        &mut self,
        live: Option<&Object<'py>>,
        read: impl FnOnce() -> PyResult<Entries>,
        keys: Keys,
        outermost: bool,
    ) -> PyResult<Input> {
        let py = self.job.py();
        let (mut fields, mut entries, first, live) = match self.progress.frames.pop() {
            Some(Frame::Mapping { fields, entries, at }) => (fields, entries, at, live),
            _ => read().map(|entries| (Fields::with_capacity(entries.len()), entries, 0, None))?,
        };
        let mut at = first;
        while let Some((key, value)) = entries.get_mut(at) {
            let key = key.bind(py);
            let look_up = |live: &Object<'py>| live.contains(key)?.then(|| live.get_item(key)).transpose();
            let now = live.filter(|_| at > first).map(look_up);
            let is_gone = matches!(now, Some(Ok(None)));
            if let Some(now) = now.transpose()?.flatten() {
                *value = now.unbind();
            }
            if !(is_gone || outermost && value.is_none(py)) {
                match self.entry(key, value.bind(py), keys)? {
                    _ if self.paused_at.is_some() => {
                        self.progress.frames.push(Frame::Mapping { fields, entries, at });
                        return Ok(Input::Unknown);
                    }
                    Ok(field) => fields.push(field),
                    Err(refused) if outermost => fields.push((key.to_string(), refused)),
                    Err(refused) => return Ok(refused),
                }
            }
            at += 1;
            if let Some(live) = live.filter(|_| at == entries.len()) {
                entries.extend(added_entries(live, &entries)?);
            }
        }
        Ok(Input::Map(fields))
    }

    fn object(&mut self, object: &Object<'py>, input_class: &InputClass) -> PyResult<Input> {
        let py = object.py();
        let read = || {
            let mut present = Entries::new();
            for (key, value) in attributes(object)? {
                if !value.is_none()
                    && input_class.named(key.extract()?).is_some_and(|field| field.reader.is_none())
                {
                    present.push((key.unbind(), value.unbind()));
                }
            }
            for field in &input_class.fields {
                let value = field.reader.as_ref().map(|reader| reader.call1(py, (object,))).transpose()?;
                let value = value.filter(|value| !value.is_none(py));
                present
                    .extend(value.map(|value| (PyString::new(py, &field.name).into_any().unbind(), value)));
            }
            Ok(present)
        };
        self.fields(None, read, Keys::Properties(input_class), false)
    }

    fn record(&mut self, record: &Object<'py>) -> PyResult<Input> {
        let read = || entries(&record.call_method0("_given")?);
        self.fields(None, read, Keys::Verbatim(None), false)
    }

    fn file(
        &mut self,
        file: &Object<'py>,
        sources: [&str; 3],
        build: fn(Fields) -> Input,
    ) -> PyResult<Input> {
        for source in sources {
            if let Some(value) = file.getattr_opt(source)? {
                return Ok(build(vec![(source.to_owned(), self.value(&value, None)?)]));
            }
        }
        unsupported_type(file, "")
    }

    fn resource(&mut self, resource: &Object<'py>) -> PyResult<Input> {
        let Some(node) = attributes(resource)?.get_item(intern!(resource.py(), "_ferrule"))? else {
            return unsupported_type(resource, ", whose constructor has not called super().__init__");
        };
        if self.awaits_resources {
            let py = resource.py();
            self.paused_at = node.call_method0(intern!(py, "unregistered"))?.extract()?;
        }
        self.progress.saw_resource |= !self.in_options;
        self.id(&node).map(Input::Resource)
    }

    fn id(&self, node: &Object<'py>) -> PyResult<ResourceId> {
        let py = node.py();
        let run = self.job.getattr(intern!(py, "run"))?;
        let id = if node.getattr(intern!(py, "run"))?.is(&run) {
            node.getattr(intern!(py, "id"))?
        } else {
            node.call_method1("id_in", (run,))?
        };
        id.extract().map(ResourceId)
    }

    /// A cell's data. A failed cell raises its error, and a pending cell pauses the walk.
    fn data(&mut self, cell: &Object<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let state = cell.call_method0(intern!(cell.py(), "_poll"))?;
        if state.is_none() {
            self.paused_at = Some(cell.clone());
            return Ok(None);
        }
        state.cast_into().map(Some).map_err(|failure| PyErr::from_value(failure.into_inner()))
    }

    fn output(&mut self, cell: &Object<'py>, hint: Option<&Hint>) -> PyResult<Input> {
        let Some(data) = self.data(cell)? else { return Ok(Input::Unknown) };
        let (value, known, secret, sources): (Object, bool, bool, Object) = data.extract()?;
        let mut dependencies: Vec<_> =
            sources.try_iter()?.map(|node| self.id(&node?)).collect::<PyResult<_>>()?;
        if !known && !contains_unknowns(value.clone())? {
            // An unknown value isn't sent, but the resources in it are still dependencies.
            sources_in(&self.wrapped(&value, hint)?, &mut dependencies);
        }
        let value = if known { Some(self.wrapped(&value, hint)?) } else { None };
        let output = Input::Output(Box::new(Output { value, secret, dependencies }));
        Ok(match self.origin(cell)? {
            Some((resource, name)) => Input::Direct(Box::new(Direct { resource, name, output })),
            None => output,
        })
    }

    /// If the cell is a resource's own output and the simulator runs, that resource and the output's name.
    fn origin(&self, cell: &Object<'py>) -> PyResult<Option<(ResourceId, String)>> {
        let py = cell.py();
        if self.in_options || !self.job.getattr(intern!(py, "traces"))?.is_truthy()? {
            return Ok(None);
        }
        let Some(node) = cell.getattr_opt("_node")?.filter(|node| !node.is_none()) else { return Ok(None) };
        let name: String = node.call_method1("wire_name", (cell.getattr("_key")?,))?.extract()?;
        Ok(Some((self.id(&node)?, name)).filter(|(_, name)| !name.is_empty()))
    }

    /// Encodes the value of an output or an awaitable. An output directly inside another counts as a level of nesting.
    fn wrapped(&mut self, value: &Object<'py>, hint: Option<&Hint>) -> PyResult<Input> {
        match Class::of(&value.get_type())?.sent {
            ValueKind::Output | ValueKind::Awaitable => self.inside(value, |walk| walk.value(value, hint)),
            _ => self.value(value, hint),
        }
    }
}

fn sources_in(input: &Input, found: &mut Vec<ResourceId>) {
    match input {
        Input::Resource(id) => found.push(*id),
        Input::List(items) => items.iter().for_each(|item| sources_in(item, found)),
        Input::Map(fields) => fields.iter().for_each(|(_, field)| sources_in(field, found)),
        Input::Direct(direct) => sources_in(&direct.output, found),
        Input::Output(output) => {
            found.extend(&output.dependencies);
            output.value.iter().for_each(|value| sources_in(value, found));
        }
        _ => {}
    }
}

fn integer(value: &Object<'_>) -> PyResult<Input> {
    const EXACT_UP_TO: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let Ok(number) = value.extract::<f64>() else { return Ok(unsupported("int too large for a double")) };
    let intact = number.abs() < EXACT_UP_TO || value.eq(number)?;
    Ok(if intact {
        Input::Number(number)
    } else {
        Input::Lossy(Loss::Rounded, Box::new(Input::Number(number)))
    })
}
