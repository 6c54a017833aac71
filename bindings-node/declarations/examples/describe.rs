//! Prints the types of resource classes as JSON, one a line. Each line of the input is a class's name, a space, and
//! the script that exports it.

use ferrule_core::checks::{Schema, Shape};
use ferrule_declarations::Declarations;
use serde_json::{Value, json};

/// Types may refer to themselves.
const LEVELS: usize = 6;

fn describe(schema: &dyn Schema, levels: usize) -> Value {
    let Some(left) = levels.checked_sub(1) else { return json!({ "kind": "deeper" }) };
    match schema.shape() {
        Shape::Any => json!({ "kind": "any" }),
        Shape::Scalar => json!({ "kind": "scalar" }),
        Shape::List(element) => json!({ "kind": "list", "element": describe(element.as_ref(), left) }),
        Shape::Map(element) => json!({ "kind": "map", "element": describe(element.as_ref(), left) }),
        Shape::Object(fields) => {
            let fields = fields.iter().map(|it| (it.name.as_str(), describe(it.schema.as_ref(), left)));
            json!({ "kind": "object", "fields": Value::from_iter(fields) })
        }
    }
}

fn main() -> std::io::Result<()> {
    let declarations = Declarations::new(None);
    for line in std::io::stdin().lines() {
        let line = line?;
        let types =
            line.split_once(' ').and_then(|(name, script)| declarations.resource(script.as_ref(), name));
        let described = types.map(|types| {
            let outputs = types.outputs().map(|all| Vec::from_iter(all.into_iter().map(|it| it.name)));
            json!({ "inputs": describe(&types, LEVELS), "outputs": outputs })
        });
        println!("{}", json!(described));
    }
    Ok(())
}
