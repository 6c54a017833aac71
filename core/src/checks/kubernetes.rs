//! The checks for Kubernetes objects.

use crate::diagnostic::{Code, Diagnostic};
use crate::dialect::Dialect;
use crate::options::{ResourceOptions, spelled};
use crate::value::{Properties, Value};

/// The API server's limit on the keys and values of one object's annotations, together.
const MAX_ANNOTATION_BYTES: usize = 262_144;
const REPLACE_ON_UPDATE: &str = "pulumi.com/replaceOnUpdate";
/// Where client-side apply keeps a copy of the whole object.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub(crate) fn applies_to(type_token: &str) -> bool {
    type_token.starts_with("kubernetes:")
}

/// A boolean, which providers and annotations spell as text.
pub(crate) fn flag(value: &Value) -> Option<bool> {
    match value.peel().0 {
        Value::Bool(flag) => Some(*flag),
        Value::String(text) => text.trim().to_ascii_lowercase().parse().ok(),
        _ => None,
    }
}

pub(crate) struct Object<'a> {
    pub type_token: &'a str,
    pub inputs: &'a Properties,
    /// Whether its provider is configured for client-side apply.
    pub client_side: bool,
}

impl Object<'_> {
    /// Turns the replace-on-update annotation into its option, and warns about what the cluster won't survive.
    pub fn check(&self, options: &mut ResourceOptions, dialect: &Dialect) -> Vec<Diagnostic> {
        let metadata = fields(self.inputs.get("metadata"));
        let annotations = fields(metadata.and_then(|metadata| metadata.get("annotations")));
        let annotated = annotations.and_then(|all| all.get(REPLACE_ON_UPDATE)).and_then(flag) == Some(true);
        if annotated && !options.replace_on_changes.iter().any(|path| path == "*") {
            options.replace_on_changes.push("*".to_owned());
        }
        let named =
            metadata.and_then(|metadata| metadata.get("name")).is_some_and(|name| *name != Value::Null);
        let collision = named.then(|| self.collision(options, dialect)).flatten();
        collision.into_iter().chain(self.oversize(annotations)).collect()
    }

    fn collision(&self, options: &ResourceOptions, dialect: &Dialect) -> Option<Diagnostic> {
        let renames = |path: &String| path == "metadata.name" || path == "metadata.namespace";
        let forced = !options.replace_on_changes.iter().all(renames)
            || options.replacement_trigger.is_some()
            || !options.replace_with.is_empty();
        (forced && options.delete_before_replace != Some(true) && !self.type_token.ends_with("Patch")).then(|| {
            Diagnostic::new(Code::KubernetesNameCollision, format!(
                "it has a fixed `metadata.name` and an option that forces replacement. The new object would be created \
                 first, under the same name, so the update fails or the object is lost when the old one is deleted; \
                 set {} to true, or leave the name out",
                spelled("delete_before_replace", dialect)
            ))
        })
    }

    fn oversize(&self, annotations: Option<&Properties>) -> Option<Diagnostic> {
        let entry = |(key, value): (&String, &Value)| key.len() + value.peel().0.as_str().map_or(0, str::len);
        let own: usize = annotations.into_iter().flatten().map(entry).sum();
        let text = if own > MAX_ANNOTATION_BYTES {
            format!(
                "`metadata.annotations` takes {own} bytes, and Kubernetes refuses more than {MAX_ANNOTATION_BYTES}; \
                 move the large values into a ConfigMap"
            )
        } else if self.client_side {
            let total = Some(own + LAST_APPLIED.len() + self.json_bytes())
                .filter(|total| *total > MAX_ANNOTATION_BYTES)?;
            format!(
                "client-side apply is configured. Where it copies the object into `{LAST_APPLIED}`, as kubectl \
                 and providers before version 4 do, the annotations take about {total} bytes, and Kubernetes \
                 refuses more than {MAX_ANNOTATION_BYTES}; use server-side apply (enableServerSideApply: true)"
            )
        } else {
            return None;
        };
        Some(Diagnostic::new(Code::KubernetesAnnotationSize, text))
    }

    fn json_bytes(&self) -> usize {
        let mut object = Value::Map(self.inputs.clone());
        object.reveal();
        object.to_string().len()
    }
}

fn fields(value: Option<&Value>) -> Option<&Properties> {
    if let Value::Map(fields) = value?.peel().0 { Some(fields) } else { None }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(
        inputs: serde_json::Value,
        options: serde_json::Value,
        client_side: bool,
    ) -> (Vec<String>, Vec<String>) {
        let Value::Map(inputs) = inputs.into() else { panic!("not a map") };
        let mut options: ResourceOptions = serde_json::from_value(options).unwrap();
        let object = Object { type_token: "kubernetes:core/v1:ConfigMap", inputs: &inputs, client_side };
        let warnings = object.check(&mut options, &Dialect::NODE);
        (options.replace_on_changes, warnings.into_iter().map(|warning| warning.text).collect())
    }

    #[test]
    fn the_annotation_watches_everything() {
        let annotated = |value| json!({"metadata": {"annotations": {REPLACE_ON_UPDATE: value}}});
        assert_eq!(check(annotated("true"), json!({}), false), (vec!["*".to_owned()], vec![]));
        assert_eq!(check(annotated("false"), json!({}), false), (vec![], vec![]));
    }

    #[test]
    fn a_fixed_name_needs_delete_first() {
        let named = json!({"metadata": {"name": "web"}});
        assert!(
            check(named.clone(), json!({"replaceOnChanges": ["data"]}), false).1[0]
                .contains("deleteBeforeReplace")
        );
        assert!(
            check(named, json!({"replaceOnChanges": ["data"], "deleteBeforeReplace": true}), false)
                .1
                .is_empty()
        );
    }

    #[test]
    fn annotations_may_fill_the_limit_exactly() {
        let sized = |bytes: usize| json!({"metadata": {"annotations": {"k": "x".repeat(bytes - 1)}}});
        assert!(check(sized(262_144), json!({}), false).1.is_empty());
        assert!(check(sized(262_145), json!({}), false).1[0].contains("262145 bytes"));
    }

    #[test]
    fn only_client_side_apply_counts_the_whole_object() {
        let big = json!({"data": {"k": "x".repeat(300_000)}});
        assert!(check(big.clone(), json!({}), false).1.is_empty());
        assert!(check(big, json!({}), true).1[0].contains("server-side apply"));
    }
}
