//! Where version 4 of the Kubernetes provider would answer otherwise with a cluster. Without one it doesn't try to
//! connect, so the stub can't tell.
//!
//! Its diff compares the inputs with the object in the state, on the client. It needs the cluster or the kubeconfig
//! only for what [`vet`] refuses, and to validate inputs against the cluster's schemas.

use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::value::{Properties, Value};
use ferrule_plan::diff;
use ferrule_plan::state::type_of;

use super::error::PluginError;
use super::question::Question;

/// The default namespace of a plugin whose configuration has none. Its `Check` puts this wherever it would have put
/// the kubeconfig's. No real namespace has an underscore.
pub const AMBIENT_NAMESPACE: &str = "from_kubeconfig";

const RELEASE: &str = "kubernetes:helm.sh/v3:Release";
const NAMESPACE: &[&str] = &["metadata", "namespace"];
const REPLACE_UNREADY: &[&str] = &["metadata", "annotations", "pulumi.com/replaceUnready"];

pub fn vet(question: Question<'_>) -> Result<(), PluginError> {
    let Question { urn, old_inputs, old_outputs, inputs, .. } = question;
    if type_of(urn) == RELEASE {
        return Err(PluginError::Live("it compares a Helm release with its chart and the cluster"));
    }
    if at(inputs, REPLACE_UNREADY).is_some() {
        return Err(PluginError::Live("with `pulumi.com/replaceUnready`, the object's status decides"));
    }
    // It takes a kind that it doesn't know to have namespaces. An object that has one in the cluster proves it right.
    let is_same_kind = ["apiVersion", "kind"].iter().all(|key| at(old_inputs, &[key]) == at(inputs, &[key]));
    match at(inputs, NAMESPACE) {
        Some(_) if !is_same_kind || at(old_outputs, NAMESPACE).is_none() => {
            Err(PluginError::Live("only the cluster may know whether the object's kind has namespaces"))
        }
        Some(namespace) if namespace.as_str() == Some(AMBIENT_NAMESPACE) => {
            Err(PluginError::Unset("namespace"))
        }
        _ => Ok(()),
    }
}

/// What is at a place, unless that is null or empty text.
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
