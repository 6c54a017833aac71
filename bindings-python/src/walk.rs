//! The one walk over a program's values, which turns them into the core's [`Input`] trees.

use ferrule_core::input::{Budget, Fields, Input, Loss, Output, Refusal, ResourceId};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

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

/// One pass over some values. What it built is good only if nothing is left in `unsettled`.
pub struct Walk<'a, 'py> {
    /// The Python side's `Job`: it adopts awaitables, and resources of earlier runs.
    job: &'a Object<'py>,
    run: Object<'py>,
    budget: &'a mut Budget,
    /// A resource's own `translate_input_property`.
    pub translate: Option<Object<'py>>,
    /// Whether aliases and their kin are allowed.
    pub in_options: bool,
    pub unsettled: Vec<Object<'py>>,
    pub met_resource: bool,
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
pub fn entries<'py>(mapping: &Object<'py>) -> PyResult<Vec<(Object<'py>, Object<'py>)>> {
    match mapping.cast_exact::<PyDict>() {
        Ok(dict) => Ok(dict.iter().collect()),
        Err(_) => mapping
            .try_iter()?
            .map(|key| key.and_then(|key| Ok((key.clone(), mapping.get_item(key)?))))
            .collect(),
    }
}

impl<'a, 'py> Walk<'a, 'py> {
    pub fn new(job: &'a Object<'py>, budget: &'a mut Budget) -> PyResult<Self> {
        let run = job.getattr(intern!(job.py(), "run"))?;
        Ok(Self {
            job,
            run,
            budget,
            translate: None,
            in_options: false,
            unsettled: Vec::new(),
            met_resource: false,
        })
    }

    pub fn value(&mut self, value: &Object<'py>, hint: Option<&Hint>) -> PyResult<Input> {
        if let Ok(text) = value.cast_exact::<PyString>() {
            return Ok(self.text(text));
        }
        if let Err(refusal) = self.budget.spend(0) {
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
    pub fn entry(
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
        if let Err(refusal) = self.budget.spend(name.len()) {
            return Ok(Err(Input::Refused(refusal)));
        }
        Ok(Ok((name.to_owned(), self.value(value, hint)?)))
    }

    fn inside(
        &mut self,
        container: &Object<'py>,
        walk: impl FnOnce(&mut Self) -> PyResult<Input>,
    ) -> PyResult<Input> {
        if let Err(refusal) = self.budget.enter(container.as_ptr() as usize) {
            return Ok(Input::Refused(refusal));
        }
        let input = walk(self);
        self.budget.leave();
        input
    }

    fn text(&mut self, text: &Bound<'py, PyString>) -> Input {
        let Ok(text) = text.to_str() else { return unsupported("str with a lone surrogate") };
        self.budget.spend(text.len()).map_or_else(Input::Refused, |()| text.into())
    }

    fn list(&mut self, list: &Object<'py>, hint: Option<&Hint>) -> PyResult<Input> {
        let item_hint = match hint.map(|hint| hint.shape(list.py())).transpose()? {
            None | Some(Shape::Any) => None,
            Some(Shape::List(item)) => Some(&**item),
            Some(_) => return Ok(unsupported(format!("{}, where no list is expected", type_name(list)?))),
        };
        let mut items = Vec::new();
        for item in list.try_iter()? {
            items.push(self.value(&item?, item_hint)?);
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
        self.fields(entries(mapping)?, keys)
    }

    fn fields(&mut self, entries: Vec<(Object<'py>, Object<'py>)>, keys: Keys) -> PyResult<Input> {
        let mut fields = Fields::with_capacity(entries.len());
        for (key, value) in entries {
            match self.entry(&key, &value, keys)? {
                Ok(field) => fields.push(field),
                Err(refused) => return Ok(refused),
            }
        }
        Ok(Input::Map(fields))
    }

    fn object(&mut self, object: &Object<'py>, plan: &Plan) -> PyResult<Input> {
        let mut present = Vec::new();
        for (key, value) in attributes(object)? {
            let field = plan.named(key.extract()?).filter(|field| field.reader.is_none());
            present.extend(field.map(|field| (field, value)));
        }
        for field in &plan.fields {
            if let Some(reader) = &field.reader {
                present.push((field, reader.bind(object.py()).call1((object,))?));
            }
        }
        let set = present.into_iter().filter(|(_, value)| !value.is_none());
        let fields =
            set.map(|(field, value)| Ok((field.wire_name.clone(), self.value(&value, Some(&field.hint))?)));
        fields.collect::<PyResult<_>>().map(Input::Map)
    }

    fn record(&mut self, record: &Object<'py>) -> PyResult<Input> {
        let given =
            attributes(record)?.iter().filter(|(_, value)| !value.is(record.py().Ellipsis())).collect();
        self.fields(given, Keys::Verbatim(None))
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
        self.met_resource |= !self.in_options;
        self.id(&node).map(Input::Resource)
    }

    fn id(&self, node: &Object<'py>) -> PyResult<ResourceId> {
        let py = node.py();
        let id = if node.getattr(intern!(py, "run"))?.is(&self.run) {
            node.getattr(intern!(py, "id"))?
        } else {
            node.call_method1("id_in", (&self.run,))?
        };
        id.extract().map(ResourceId)
    }

    /// A cell's data. One that has failed raises its error, and one that has yet to settle is noted.
    fn data(&mut self, cell: &Object<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let state = cell.call_method0(intern!(cell.py(), "_poll"))?;
        if state.is_none() {
            self.unsettled.push(cell.clone());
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
        Ok(Input::Output(Box::new(Output { value, secret, dependencies })))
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
