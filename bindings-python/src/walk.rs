//! The one walk over a program's values, which turns them into the core's [`Input`] trees.
//!
//! Like the official SDK's, it reads each part once and in order. At a part that has yet to settle it stops, and later
//! goes on from there: a change to what it has passed is not seen, and a change to what lies ahead is.

use ferrule_core::input::{Budget, Direct, Fields, Input, Loss, Output, Refusal, ResourceId};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyIterator, PyList, PySet, PyString, PyTuple};

use crate::kinds::Sent;
use crate::plan::{Class, Hint, Plan, Shape};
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
    Properties(&'a Plan),
}

type Entries = Vec<(Py<PyAny>, Py<PyAny>)>;

/// How far a walk had come in one container when it stopped.
pub enum Place {
    List { items: Vec<Input>, current: Py<PyAny>, rest: Py<PyIterator> },
    Mapping { fields: Fields, entries: Entries, at: usize },
}

/// What a walk keeps while it waits.
#[derive(Default)]
pub struct Progress {
    budget: Budget,
    /// The containers around the part that it waits for, the outermost last.
    pub places: Vec<Place>,
    /// Whether a resource was among the values.
    pub met_resource: bool,
}

/// One stretch of a walk. What it returns is good only if it has not `stopped`.
pub struct Walk<'a, 'py> {
    /// The Python side's `Job`: it adopts awaitables, and resources of earlier runs.
    job: &'a Object<'py>,
    progress: &'a mut Progress,
    /// A resource's own `translate_input_property`.
    pub translate: Option<Object<'py>>,
    /// Whether aliases and their kin are allowed.
    pub in_options: bool,
    /// Whether it also stops at a resource that has yet to be registered.
    pub awaits_resources: bool,
    /// The cell that it has stopped at.
    pub stopped: Option<Object<'py>>,
}

fn unsupported(what: impl Into<Box<str>>) -> Input {
    Input::Refused(Refusal::Unsupported(what.into()))
}

fn type_name(value: &Object<'_>) -> PyResult<String> {
    Ok(value.get_type().name()?.to_string())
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

/// The entries that a mapping has gained.
fn newcomers(mapping: &Object<'_>, seen: &Entries) -> PyResult<Entries> {
    let seen = PySet::new(mapping.py(), seen.iter().map(|(key, _)| key))?;
    Ok(entries(mapping)?.into_iter().filter(|(key, _)| !seen.contains(key).unwrap_or(true)).collect())
}

impl<'a, 'py> Walk<'a, 'py> {
    pub fn new(job: &'a Object<'py>, progress: &'a mut Progress) -> Self {
        Self { job, progress, translate: None, in_options: false, awaits_resources: false, stopped: None }
    }

    /// The entries of the outermost mapping. `None` leaves one out, and a refusal takes the place of its own entry.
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
        let (sent, plan) = if value.is_exact_instance_of::<PyDict>() {
            (Sent::Mapping, None)
        } else if value.is_exact_instance_of::<PyList>() {
            (Sent::Sequence, None)
        } else if value.is_exact_instance_of::<PyInt>() {
            (Sent::Integer, None)
        } else {
            Class::of(&value.get_type()).map(|class| (class.sent, class.plan.as_ref()))?
        };
        if let Some(plan) = plan {
            return self.inside(value, |walk| walk.object(value, plan));
        }
        match sent {
            Sent::Text => Ok(self.text(value.cast()?)),
            Sent::Integer => integer(value),
            Sent::Real => Ok(Input::Number(value.cast::<PyFloat>()?.value())),
            Sent::Unknown => Ok(Input::Unknown),
            Sent::Sequence => self.inside(value, |walk| walk.list(value, hint)),
            Sent::Mapping => self.inside(value, |walk| walk.map(value, hint)),
            Sent::Record if self.in_options => self.inside(value, |walk| walk.record(value)),
            Sent::Asset => self.inside(value, |walk| walk.file(value, ["path", "text", "uri"], Input::Asset)),
            Sent::Archive => {
                self.inside(value, |walk| walk.file(value, ["assets", "path", "uri"], Input::Archive))
            }
            Sent::Resource => self.resource(value),
            Sent::Output => self.output(value, hint),
            Sent::Awaitable => {
                let cell = self.job.call_method1(intern!(value.py(), "adopt"), (value,))?;
                match self.data(&cell)? {
                    Some(data) => self.wrapped(&data.get_item(0)?, hint),
                    None => Ok(Input::Unknown),
                }
            }
            Sent::Object | Sent::Record | Sent::Unsupported => Ok(unsupported(type_name(value)?)),
        }
    }

    /// One entry of a mapping, or a refusal of its key.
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
            return Ok(Err(unsupported(format!(
                "{} as a key, which must be well-formed text",
                type_name(key)?
            ))));
        };
        let (name, hint) = match keys {
            Keys::Untyped => (name, None),
            Keys::Verbatim(hint) => (name, hint),
            Keys::Properties(plan) => {
                plan.find(name).map_or((name, None), |field| (&field.wire_name, Some(&field.hint)))
            }
        };
        if let Err(refusal) = self.spend(name.len()) {
            return Ok(Err(Input::Refused(refusal)));
        }
        Ok(Ok((name.to_owned(), self.value(value, hint)?)))
    }

    /// The way back to where the walk had stopped is paid for already.
    fn spend(&mut self, bytes: usize) -> Result<(), Refusal> {
        if self.progress.places.is_empty() { self.progress.budget.spend(bytes) } else { Ok(()) }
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
            Some(_) => return Ok(unsupported(format!("{}, where no list is expected", type_name(list)?))),
        };
        let py = list.py();
        let (mut items, mut current, mut rest) = match self.progress.places.pop() {
            Some(Place::List { items, current, rest }) => {
                (items, Some(current.into_bound(py)), rest.into_bound(py))
            }
            _ => (Vec::new(), None, list.try_iter()?),
        };
        while let Some(item) = current.take().map(Ok).or_else(|| rest.next()).transpose()? {
            let input = self.value(&item, item_hint)?;
            if self.stopped.is_some() {
                self.progress.places.push(Place::List { items, current: item.unbind(), rest: rest.unbind() });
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
            Shape::Object(plan) => Keys::Properties(plan),
            _ => Keys::Verbatim(None),
        };
        self.fields(Some(mapping), || entries(mapping), keys, false)
    }

    /// Walks the entries that `read` gives. After a stop, those ahead are taken afresh from `live`.
    fn fields(
        &mut self,
        live: Option<&Object<'py>>,
        read: impl FnOnce() -> PyResult<Entries>,
        keys: Keys,
        outermost: bool,
    ) -> PyResult<Input> {
        let py = self.job.py();
        let (mut fields, mut entries, first, live) = match self.progress.places.pop() {
            Some(Place::Mapping { fields, entries, at }) => (fields, entries, at, live),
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
                    _ if self.stopped.is_some() => {
                        self.progress.places.push(Place::Mapping { fields, entries, at });
                        return Ok(Input::Unknown);
                    }
                    Ok(field) => fields.push(field),
                    Err(refused) if outermost => fields.push((key.to_string(), refused)),
                    Err(refused) => return Ok(refused),
                }
            }
            at += 1;
            if let Some(live) = live.filter(|_| at == entries.len()) {
                entries.extend(newcomers(live, &entries)?);
            }
        }
        Ok(Input::Map(fields))
    }

    fn object(&mut self, object: &Object<'py>, plan: &Plan) -> PyResult<Input> {
        let py = object.py();
        let read = || {
            let mut present = Entries::new();
            for (key, value) in attributes(object)? {
                if !value.is_none() && plan.named(key.extract()?).is_some_and(|field| field.reader.is_none())
                {
                    present.push((key.unbind(), value.unbind()));
                }
            }
            for field in &plan.fields {
                let value = field.reader.as_ref().map(|reader| reader.call1(py, (object,))).transpose()?;
                let value = value.filter(|value| !value.is_none(py));
                present
                    .extend(value.map(|value| (PyString::new(py, &field.name).into_any().unbind(), value)));
            }
            Ok(present)
        };
        self.fields(None, read, Keys::Properties(plan), false)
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
        Ok(unsupported(type_name(file)?))
    }

    fn resource(&mut self, resource: &Object<'py>) -> PyResult<Input> {
        let Some(node) = attributes(resource)?.get_item(intern!(resource.py(), "_ferrule"))? else {
            return Ok(unsupported(format!(
                "{}, whose constructor has not called super().__init__",
                type_name(resource)?
            )));
        };
        if self.awaits_resources {
            let py = resource.py();
            self.stopped = node.call_method0(intern!(py, "unregistered"))?.extract()?;
        }
        self.progress.met_resource |= !self.in_options;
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

    /// A cell's data. One that has failed raises its error, and one that has yet to settle stops the walk.
    fn data(&mut self, cell: &Object<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let state = cell.call_method0(intern!(cell.py(), "_poll"))?;
        if state.is_none() {
            self.stopped = Some(cell.clone());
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
            // The value isn't sent, but the resources in it count.
            sources_in(&self.wrapped(&value, hint)?, &mut dependencies);
        }
        let value = if known { Some(self.wrapped(&value, hint)?) } else { None };
        let output = Input::Output(Box::new(Output { value, secret, dependencies }));
        Ok(match self.origin(cell)? {
            Some((resource, name)) => Input::Direct(Box::new(Direct { resource, name, output })),
            None => output,
        })
    }

    /// The resource whose property a cell is, and the property's name, if the planner wants to know.
    fn origin(&self, cell: &Object<'py>) -> PyResult<Option<(ResourceId, String)>> {
        let py = cell.py();
        if self.in_options || !self.job.getattr(intern!(py, "traces"))?.is_truthy()? {
            return Ok(None);
        }
        let Some(node) = cell.getattr_opt("_node")?.filter(|node| !node.is_none()) else { return Ok(None) };
        let name: String = node.call_method1("wire_name", (cell.getattr("_key")?,))?.extract()?;
        Ok(Some((self.id(&node)?, name)).filter(|(_, name)| !name.is_empty()))
    }

    /// The value of an output or an awaitable. One directly inside another counts as a level of nesting.
    fn wrapped(&mut self, value: &Object<'py>, hint: Option<&Hint>) -> PyResult<Input> {
        match Class::of(&value.get_type())?.sent {
            Sent::Output | Sent::Awaitable => self.inside(value, |walk| walk.value(value, hint)),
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
