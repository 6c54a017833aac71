//! Turns `ignoreAllExcept` into `ignoreChanges` paths for all the other inputs, which it takes from the resource's
//! types.

use super::resource::CheckedResource;
use super::schema::{Schema, Shape};
use super::walk::named;
use crate::options::spelled;
use crate::path::{self, ExtendedPath, Step};
use crate::spelling::{Tolerance, nearest};
use crate::{Code, Error, Result};

/// Bounds the recursion through a type that refers to itself.
const MOST_SEGMENTS: usize = 64;

/// A path of `ignoreAllExcept` as it was written, and its segments below the current level.
#[derive(Clone, Copy)]
struct Kept<'a> {
    text: &'a str,
    rest: &'a [Step],
}

/// The declared siblings of these paths at each of their levels, in wire spelling.
pub(super) fn siblings(texts: &[String], subject: &CheckedResource<'_>) -> Result<Vec<String>> {
    let refuse = |(text, problem): (&str, String)| {
        let (option, other) =
            (spelled("ignore_all_except", subject.dialect), spelled("ignore_changes", subject.dialect));
        let fallback = if problem.ends_with('?') {
            String::new()
        } else {
            format!("; or list what to ignore in {other}")
        };
        Error::new(Code::InvalidValue, format_args!("the path `{text}` in {option} {problem}{fallback}"))
    };
    let paths = texts.iter().map(|text| match ExtendedPath::parse(path::repair(text)) {
        Ok(path) if (1..=MOST_SEGMENTS).contains(&path.0.len()) => Ok(path),
        Ok(_) => Err(refuse((text, "names no input; correct it".to_owned()))),
        Err(error) => Err(refuse((text, format!("is malformed: {error}; correct it")))),
    });
    let paths = paths.collect::<Result<Vec<_>>>()?;
    let kept = Vec::from_iter(texts.iter().zip(&paths).map(|(text, path)| Kept { text, rest: &path.0 }));
    level(subject.schema, &[], &kept).map_err(refuse)
}

fn level<'a>(
    schema: Option<&dyn Schema>,
    above: &[Step],
    kept: &[Kept<'a>],
) -> Result<Vec<String>, (&'a str, String)> {
    let Some(first) = kept.first() else { return Ok(Vec::new()) };
    let here = ExtendedPath(above.to_vec());
    let fields = match schema.map_or(Shape::Any, Schema::shape) {
        Shape::Object(fields) => fields,
        _ if above.is_empty() => {
            let problem = "needs the resource's types to know its other inputs, and it has none; use its provider package's class";
            return Err((first.text, problem.to_owned()));
        }
        other => {
            let what = match other {
                Shape::Map(_) => "is a map, whose other keys can't be known",
                Shape::List(_) => "is a list, whose other items can't be known",
                Shape::Scalar => "is a plain value",
                _ => "has no type that lists its fields",
            };
            return Err((first.text, format!("reaches into `{here}`, which {what}; keep all of `{here}`")));
        }
    };

    let mut by_field = vec![Vec::new(); fields.len()];
    for path in kept {
        let Some((Step::Key(key), rest)) = path.rest.split_first() else {
            return Err((
                path.text,
                "has `*` or an index, and only a name has siblings; name each field".to_owned(),
            ));
        };
        let found =
            named(&fields, key).and_then(|field| fields.iter().position(|other| std::ptr::eq(other, field)));
        let Some(place) = found else {
            let names = fields.iter().map(|field| field.wire_name.as_str());
            let meant = nearest(key, names, Tolerance::Loose)
                .map(|name| ExtendedPath([above, &[Step::Key(name.to_owned())], rest].concat()));
            let advice =
                meant.map_or("check its name".to_owned(), |meant| format!("did you mean `{meant}`?"));
            return Err((path.text, format!("names no input, as there is no `{key}`; {advice}")));
        };
        by_field[place].push(Kept { rest, ..*path });
    }

    let mut ignored = Vec::new();
    for (field, kept) in fields.iter().zip(by_field) {
        let way = [above, &[Step::Key(field.wire_name.clone())]].concat();
        let (whole, parts): (Vec<_>, Vec<_>) = kept.iter().partition(|path| path.rest.is_empty());
        let inside = level(Some(field.schema.as_ref()), &way, &parts)?;
        if kept.is_empty() {
            ignored.push(ExtendedPath(way).to_string());
        } else if whole.is_empty() {
            ignored.extend(inside);
        }
    }
    Ok(ignored)
}
