//! The identity of one cloud object, and whether two identities are the same.

use std::sync::Arc;

use super::provider::{Part, Provider};
use super::table::{Scope, aws_row, kubernetes_kind};
use crate::value::{Properties, Value};

/// What is known of the object that a resource stands for.
#[derive(Clone)]
pub struct Identity {
    /// The kind of object, followed by the properties that name it, if all of those are known.
    name: Option<Vec<String>>,
    /// The kind of object, followed by its ARN or uid.
    unique: Option<Vec<String>>,
    scope: Scope,
    /// The resource's own `region`.
    region: Part,
    provider: Arc<Provider>,
}

/// Whether two resources stand for one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// They don't, or too little is known.
    Different,
    /// They have one name, but their account, region or cluster can't be shown to be the same.
    Possible,
    /// They do.
    Same,
}

impl Identity {
    /// Reads each property from the outputs, or else from the inputs. None if the type has no fixed identity.
    pub fn of(
        type_token: &str,
        inputs: &Properties,
        outputs: &Properties,
        provider: &Arc<Provider>,
    ) -> Option<Self> {
        let part = |path: &[&str]| match at(outputs, path) {
            Part::Text(text) => Part::Text(text),
            unset_or_unknown => at(inputs, path).or(&unset_or_unknown),
        };
        let (kind, scope, parts, unique) = if let Some(row) = aws_row(type_token) {
            let parts = row.fields.iter().map(|field| {
                let text = match field.split_once('=') {
                    Some((name, default)) => part(&[name]).or(&Part::Text(default.to_owned())).text()?,
                    None => part(&[field]).text()?,
                };
                // A DNS name means the same with a final dot.
                Some(if row.ignores_case { text.trim_end_matches('.').to_lowercase() } else { text })
            });
            (row.types[0].to_owned(), row.scope, Vec::from_iter(parts), at(outputs, &["arn"]))
        } else {
            let (group, kind) = kubernetes_kind(type_token)?;
            let namespace = part(&["metadata", "namespace"]).or(&provider.namespace);
            let parts = [namespace.or(&Part::Text("default".to_owned())), part(&["metadata", "name"])];
            (
                format!("{group}:{kind}"),
                Scope::Cluster,
                parts.map(Part::text).into(),
                at(outputs, &["metadata", "uid"]),
            )
        };
        Some(Self {
            name: std::iter::once(Some(kind.clone())).chain(parts).collect(),
            unique: unique.text().map(|text| vec![String::new(), kind, text]),
            scope,
            region: part(&["region"]),
            provider: provider.clone(),
        })
    }

    /// Whether one of these `ignoreChanges` paths may keep an old value of a property that names the object.
    pub fn may_be_ignored(type_token: &str, paths: &[String]) -> bool {
        let fields = aws_row(type_token)
            .map_or(&["metadata", "metadata.name", "metadata.namespace"][..], |it| it.fields);
        let mut names = fields.iter().filter_map(|field| field.split('=').next()).chain(["*", "region"]);
        names.any(|name| paths.iter().any(|path| path == name))
    }

    /// This identity, completed by what is known from the resource's `outputs`.
    pub fn with_outputs(&self, type_token: &str, outputs: &Properties) -> Self {
        let Some(read) = Self::of(type_token, &Properties::new(), outputs, &self.provider) else {
            return self.clone();
        };
        Self {
            name: read.name.or_else(|| self.name.clone()),
            unique: read.unique.or_else(|| self.unique.clone()),
            region: if matches!(read.region, Part::Text(_)) { read.region } else { self.region.clone() },
            ..self.clone()
        }
    }

    pub(super) fn has_name(&self) -> bool {
        self.name.is_some()
    }

    /// Two identities can be alike only if they have one of these in common.
    pub fn keys(&self) -> impl Iterator<Item = &Vec<String>> {
        self.name.iter().chain(&self.unique)
    }

    /// Whether the two are one object.
    pub fn compare(&self, other: &Self) -> Likeness {
        let are_unique_equal = self.unique.as_ref().zip(other.unique.as_ref()).map(|(a, b)| a == b);
        let by_name = match self.name.is_some() && self.name == other.name {
            false => Likeness::Different,
            true if self.provider.has_same_target(&other.provider) => self.compare_regions(other),
            true => self.compare_regions(other).min(Likeness::Possible),
        };
        match are_unique_equal {
            None => by_name,
            Some(true) => Likeness::Same,
            // Kubernetes deletes by name, whatever uid the state has.
            Some(false) if self.scope == Scope::Cluster && by_name == Likeness::Same => Likeness::Same,
            Some(false) => Likeness::Different,
        }
    }

    fn compare_regions(&self, other: &Self) -> Likeness {
        let (own, theirs) = (&self.provider, &other.provider);
        let follow_providers = self.region == Part::Unset && other.region == Part::Unset;
        let providers_agree =
            own.is_same_instance(theirs) || own.region == theirs.region && own.region != Part::Unknown;
        if self.scope != Scope::Region || follow_providers && providers_agree {
            return Likeness::Same;
        }
        match self.effective_region().zip(other.effective_region()) {
            Some((a, b)) if a == b => Likeness::Same,
            Some(_) => Likeness::Different,
            None => Likeness::Possible,
        }
    }

    fn effective_region(&self) -> Option<String> {
        let in_arn = self.unique.as_ref().and_then(|it| it.last()?.split(':').nth(3)).map(Value::from);
        self.region.clone().or(&Part::of(in_arn.as_ref())).or(&self.provider.region).text()
    }
}

fn at(fields: &Properties, path: &[&str]) -> Part {
    match (path, path.first().and_then(|key| fields.get(*key)).map(|it| it.peel().0)) {
        ([_, _, ..], Some(Value::Map(inner))) => at(inner, &path[1..]),
        ([_, _, ..], Some(value)) if *value != Value::Null => Part::Unknown,
        (_, value) => Part::of(value),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::Likeness::{Different, Possible, Same};
    use super::*;
    use crate::value::UNKNOWN;

    const QUEUE: &str = "aws:sqs/queue:Queue";

    fn fields(json: Json) -> Properties {
        let Value::Map(fields) = json.into() else { panic!() };
        fields
    }

    fn provider(id: &str, inputs: Json) -> Arc<Provider> {
        Provider::new(&format!("urn:pulumi:s::p::pulumi:providers:aws::{id}::{id}"), Some(&fields(inputs)))
            .into()
    }

    fn identity(type_token: &str, inputs: Json, outputs: Json, provider: &Arc<Provider>) -> Identity {
        Identity::of(type_token, &fields(inputs), &fields(outputs), provider).unwrap()
    }

    #[test]
    fn a_name_is_one_object_only_in_one_account_and_region() {
        let queue = |inputs, provider| identity(QUEUE, inputs, json!({}), &provider);
        let (named, east) = (json!({"name": "q"}), json!({"region": "east"}));
        let old = queue(named.clone(), provider("a", east.clone()));
        for (new, likeness) in [
            (queue(named.clone(), provider("a", east.clone())), Same),
            (queue(named.clone(), provider("b", json!({"region": "east", "version": "9"}))), Same),
            (queue(json!({"name": "q", "region": "east"}), provider("b", json!({"region": "west"}))), Same),
            (queue(json!({"name": "q", "region": "west"}), provider("a", east.clone())), Different),
            (queue(named.clone(), provider("b", json!({"region": "west"}))), Different),
            (queue(named.clone(), provider("b", json!({"region": "east", "profile": "x"}))), Possible),
            (queue(named, provider("b", json!({"region": UNKNOWN}))), Possible),
            (queue(json!({"name": UNKNOWN}), provider("a", east.clone())), Different),
            (queue(json!({}), provider("a", east)), Different),
        ] {
            assert_eq!((old.compare(&new), new.compare(&old)), (likeness, likeness));
        }
    }

    #[test]
    fn an_arn_decides_where_both_have_one() {
        let queue = |arn: &str, profile: &str| {
            identity(
                QUEUE,
                json!({"name": "q"}),
                json!({"arn": arn}),
                &provider(profile, json!({"profile": profile})),
            )
        };
        assert_eq!(queue("arn:aws:sqs:east:1:q", "a").compare(&queue("arn:aws:sqs:east:1:q", "b")), Same);
        assert_eq!(
            queue("arn:aws:sqs:east:1:q", "a").compare(&queue("arn:aws:sqs:east:2:q", "a")),
            Different
        );
    }

    #[test]
    fn other_spellings_of_a_name_are_the_same_object() {
        let own = provider("a", json!({}));
        let record = |name: &str| {
            identity(
                "aws:route53/record:Record",
                json!({"zoneId": "Z", "name": name, "type": "A"}),
                json!({}),
                &own,
            )
        };
        assert_eq!(record("WWW.example.com.").compare(&record("www.example.com")), Same);
        let scaler = |version: &str, metadata| {
            identity(
                &format!("kubernetes:autoscaling/{version}:Scaler"),
                json!({"metadata": metadata}),
                json!({}),
                &own,
            )
        };
        let old = scaler("v1", json!({"name": "web"}));
        assert_eq!(old.compare(&scaler("v2", json!({"name": "web", "namespace": "default"}))), Same);
        assert_eq!(old.compare(&scaler("v1", json!({"name": "web", "namespace": "other"}))), Different);
    }

    #[test]
    fn patches_revisions_and_passwords_have_no_identity() {
        for token in [
            "kubernetes:apps/v1:DeploymentPatch",
            "aws:ecs/taskDefinition:TaskDefinition",
            "random:index:Password",
        ] {
            assert!(!super::super::has_identity(token), "{token}");
        }
    }
}
