//! Finds the cases in which version 4 of the Kubernetes provider would give another diff if it had a cluster. Without
//! one it doesn't try to connect, so the stub can't detect them.
//!
//! The provider compares the inputs with the object in the state, on the client. It needs the cluster or the kubeconfig
//! only for what [`vet`] refuses, and to validate inputs against the cluster's schemas.

use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::urn::type_of;
use ferrule_core::value::{Properties, Value};
use ferrule_plan::diff;

use super::error::{PluginError, Result};
use super::question::Question;

/// The namespace that the plugin gets if its configuration has none. `Check` puts it wherever the kubeconfig's
/// namespace would go, which reveals those objects. No real namespace has an underscore.
pub const AMBIENT_NAMESPACE: &str = "from_kubeconfig";

const RELEASE: &str = "kubernetes:helm.sh/v3:Release";
const NAMESPACE: &[&str] = &["metadata", "namespace"];
const REPLACE_UNREADY: &[&str] = &["metadata", "annotations", "pulumi.com/replaceUnready"];

pub fn vet(question: Question<'_>) -> Result<()> {
    let Question { urn, old_inputs, old_outputs, inputs, .. } = question;
    if type_of(urn) == RELEASE {
        return Err(PluginError::NeedsCluster("it compares a Helm release with its chart and the cluster"));
    }
    if at(inputs, REPLACE_UNREADY).is_some() {
        return Err(PluginError::NeedsCluster(
            "with `pulumi.com/replaceUnready`, the object's status decides",
        ));
    }
    // Without a cluster, the provider assumes that a kind which it doesn't know is namespaced. That is confirmed if the
    // old object, of the same kind, has a namespace.
    let is_same_kind = ["apiVersion", "kind"].iter().all(|key| at(old_inputs, &[key]) == at(inputs, &[key]));
    match at(inputs, NAMESPACE) {
        Some(_) if !is_same_kind || at(old_outputs, NAMESPACE).is_none() => Err(PluginError::NeedsCluster(
            "only the cluster may know whether the object's kind has namespaces",
        )),
        Some(namespace) if namespace.as_str() == Some(AMBIENT_NAMESPACE) => {
            Err(PluginError::Unset("namespace"))
        }
        _ => Ok(()),
    }
}

/// The value at a path, unless it is null or an empty string.
fn at<'a>(fields: &'a Properties, keys: &[&str]) -> Option<&'a Value> {
    let value =
        diff::at(fields, &PropertyPath(keys.iter().map(|key| Segment::key(*key)).collect()))?.peel().0;
    (*value != Value::Null && value.as_str() != Some("")).then_some(value)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    fn is_asked(type_token: &str, old: Json, new: Json) -> bool {
        let [old, new] = [old, new].map(|json| match Value::from(json) {
            Value::Map(fields) => fields,
            _ => unreachable!(),
        });
        let urn = format!("urn:pulumi:dev::project::{type_token}::it");
        let question = Question {
            urn: &urn,
            id: "it",
            old_inputs: &old,
            old_outputs: &old,
            inputs: &new,
            ignore_changes: &[],
        };
        vet(question).is_ok()
    }

    #[test]
    fn a_release_another_kind_and_unknown_metadata_are_not_asked_about() {
        let object = |kind| json!({"kind": kind, "metadata": {"namespace": "default"}});
        let widget = "kubernetes:example.com/v1:Widget";
        assert!(is_asked(widget, object("Widget"), object("Widget")));
        assert!(!is_asked(RELEASE, object("Widget"), object("Widget")));
        assert!(!is_asked(widget, object("Gadget"), object("Widget")));
        assert!(!is_asked(
            widget,
            object("Widget"),
            json!({"kind": "Widget", "metadata": ferrule_core::value::UNKNOWN})
        ));
    }
}
