//! The identity of one cloud object, and whether two identities are the same.

use std::sync::Arc;

use super::provider::{Part, Provider};
use super::table::{Row, Scope, aws_row, kubernetes_kind};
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
    /// In Kubernetes, which leaves it out of `name`. Unset if the kind has none, or the kubeconfig is yet to give it.
    namespace: Part,
    /// Whether neither the resource nor its provider sets a namespace.
    follows_kubeconfig: bool,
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
        let key = |start: &[&str], parts: Vec<Option<String>>| {
            start.iter().map(|it| Some((*it).to_owned())).chain(parts).collect::<Option<Vec<_>>>()
        };
        let mut identity = Self {
            name: None,
            unique: None,
            scope: Scope::Cluster,
            region: part(&["region"]),
            namespace: Part::Unset,
            follows_kubeconfig: false,
            provider: provider.clone(),
        };
        if let Some(row) = aws_row(type_token) {
            let name = row.fields.iter().map(|field| spell(row, field, |it| part(&[it])));
            let unique = row.unique.iter().map(|field| spell(row, field, |it| at(outputs, &[it])));
            identity.name = key(&[row.types[0]], name.collect());
            identity.unique = key(&["", row.types[0]], unique.collect()).filter(|_| !row.unique.is_empty());
            identity.scope = row.scope;
        } else {
            let (group, kind) = kubernetes_kind(type_token)?;
            let namespace = ["metadata", "namespace"];
            identity.namespace = part(&namespace).or(&provider.namespace);
            identity.follows_kubeconfig = at(inputs, &namespace).or(&provider.namespace) == Part::Unset;
            let name = part(&["metadata", "name"]).text().filter(|_| identity.namespace != Part::Unknown);
            identity.name = key(&[group, kind], vec![name]);
            identity.unique = key(&["", group, kind], vec![at(outputs, &["metadata", "uid"]).text()]);
        }
        Some(identity)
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
            namespace: if matches!(read.namespace, Part::Text(_)) {
                read.namespace
            } else {
                self.namespace.clone()
            },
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
        let by_name = by_name.min(self.compare_namespaces(other));
        match are_unique_equal {
            None => by_name,
            // A bucket has the same ARN in every service that imitates S3.
            Some(true) if self.provider.has_other_endpoints(&other.provider) => Likeness::Possible,
            Some(true) => Likeness::Same,
            // Kubernetes deletes by name, whatever uid the state has.
            Some(false) if self.scope == Scope::Cluster && by_name == Likeness::Same => Likeness::Same,
            Some(false) => Likeness::Different,
        }
    }

    fn compare_namespaces(&self, other: &Self) -> Likeness {
        match (&self.namespace, &other.namespace) {
            (a, b) if a == b => Likeness::Same,
            (Part::Text(_), Part::Text(_)) => Likeness::Different,
            _ if self.follows_kubeconfig && other.follows_kubeconfig => Likeness::Same,
            _ => Likeness::Possible,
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

/// The value of one of a row's fields, in the spelling that is compared.
fn spell(row: &Row, field: &str, read: impl Fn(&str) -> Part) -> Option<String> {
    let (name, default) =
        field.split_once('=').map_or((field, Part::Unset), |(name, it)| (name, Part::Text(it.to_owned())));
    let text = read(name).or(&default).text()?;
    Some(if row.dns_names.contains(&name) {
        text.trim_end_matches('.').to_lowercase()
    } else if row.caseless.contains(&name) {
        text.to_lowercase()
    } else {
        text
    })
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
        let created = |name: &str, set: &str| {
            let inputs = json!({"zoneId": "Z", "name": name, "type": "A", "setIdentifier": set});
            let mut outputs = inputs.clone();
            outputs["fqdn"] = "www.example.com".into();
            identity("aws:route53/record:Record", inputs, outputs, &own)
        };
        assert_eq!(created("www", "").compare(&created("www.example.com", "")), Same);
        assert_eq!(created("www", "blue").compare(&created("www", "BLUE")), Different);
        assert_eq!(record("").compare(&record("")), Same);
        let role = |name: &str| identity("aws:iam/role:Role", json!({"name": name}), json!({}), &own);
        assert_eq!(
            [role("Web").compare(&role("web")), role("web.").compare(&role("web"))],
            [Same, Different]
        );
    }

    #[test]
    fn only_the_kubeconfig_knows_a_namespace_that_is_left_out() {
        let own = provider("a", json!({}));
        let scaler = |version: &str, given: Option<&str>, found: Option<&str>| {
            let [inputs, outputs] =
                [given, found].map(|it| json!({"metadata": {"name": "web", "namespace": it}}));
            identity(&format!("kubernetes:autoscaling/{version}:Scaler"), inputs, outputs, &own)
        };
        let old = scaler("v1", None, Some("default"));
        assert_eq!(old.compare(&scaler("v2", None, None)), Same);
        assert_eq!(old.compare(&scaler("v1", Some("default"), None)), Same);
        assert_eq!(old.compare(&scaler("v1", Some("other"), None)), Different);
        assert_eq!(
            scaler("v1", Some("default"), Some("default")).compare(&scaler("v1", None, None)),
            Possible
        );
    }

    #[test]
    fn some_equal_arns_prove_nothing() {
        let own = provider("a", json!({}));
        let target = |rule: &str| {
            let fields = json!({"rule": rule, "targetId": "jobs", "arn": "arn:aws:sqs:east:1:q"});
            identity("aws:cloudwatch/eventTarget:EventTarget", fields.clone(), fields, &own)
        };
        assert_eq!(target("daily").compare(&target("hourly")), Different);
        let bucket = |provider| {
            identity(
                "aws:s3/bucket:Bucket",
                json!({"bucket": "b"}),
                json!({"arn": "arn:aws:s3:::b"}),
                provider,
            )
        };
        let elsewhere = provider("b", json!({"endpoints": "[{\"s3\":\"http://127.0.0.1:9000\"}]"}));
        assert_eq!(bucket(&own).compare(&bucket(&elsewhere)), Possible);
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
