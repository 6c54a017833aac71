//! The page of the path grammar. The core's parser reads each example, and says what it is made of.

use ferrule_core::path::{ExtendedPath, Step};

const EXAMPLES: [(&str, &str); 13] = [
    ("tags", "an input, and all that is under it"),
    ("spec.replicas", "a field of an object, or a key of a map"),
    (r#"labels["app.example/tier"]"#, "a key with a dot or a bracket in it"),
    (r#"hosts["\*.example.com"]"#, "a key with a star in it"),
    ("ports[0]", "the first item of a list"),
    ("rules[*].cidr", "that field in every item"),
    ("tags.*", "every key of a map. `tags[*]` is the same"),
    ("*", "every input"),
    (
        "containers[name=app].image",
        "that field in the item whose `name` is `app`, wherever it stands. Two such items are an error",
    ),
    ("ports[containerPort=80]", "an item, by a number or a boolean"),
    (r#"items[metadata.name="a]b"]"#, "an item, by a nested field and a value in quotes"),
    (r#"tags["robot:*"]"#, "the keys that start with `robot:`, in the program or in the state"),
    ("tags.auto*", "the keys that start with `auto`"),
];

fn kind(step: &Step) -> &'static str {
    match step {
        Step::Key(_) => "key",
        Step::Index(_) => "index",
        Step::Wildcard => "wildcard",
        Step::Pattern(_) => "pattern",
        Step::Item(_) => "item",
    }
}

fn table(is_plain: bool) -> String {
    let rows = EXAMPLES.iter().filter_map(|(text, meaning)| {
        let path = ExtendedPath::parse(text).unwrap_or_else(|error| panic!("`{text}` is no path: {error}"));
        let steps = Vec::from_iter(path.0.iter().map(kind)).join(", ");
        (path.plain().is_some() == is_plain).then(|| format!("| `{text}` | {meaning} | {steps} |\n"))
    });
    format!("| Path | Names | Its steps |\n|---|---|---|\n{}", String::from_iter(rows))
}

pub fn page() -> String {
    format!(
        r#"# Paths

A path names a place in a resource's inputs. `ignoreChanges`, `replaceOnChanges` and `hideDiffs` take lists of paths. One that can't
match gives a [warning](warnings.md#paths) with the path that was probably meant.

## Plain paths

The engine follows these itself.

{}
## Paths that need the state

Ferrule [resolves these against the state](lifecycle.md#paths-that-need-the-state), so they need the setting
[`ferrule:readState`](settings.md#ferrulereadstate).

{}
So does any path that goes on into a string. It names a place in the JSON object or array that the string holds, as in
`policy.Statement` or `containerDefinitions[name=web].image`.

## Grammar

```text
path    = (name | bracket) {{ "." name | bracket }}
bracket = "[" (integer | "*" | quoted | item) "]"
item    = name {{ "." name }} "=" (quoted | text without "]")
name    = text without "." or "["
quoted  = text in double quotes, with \" for a quote
```

In a name or a quoted key, `*` stands for any text, and `\*` for a star. The function `path`, in the `ferrule` package, writes quotes and
escapes for you: `path("labels", "app.example/tier")`.

## What Ferrule mends

| Written | Sent |
|---|---|
| `.spec.replicas` | `spec.replicas` |
| `"tags"` in place of a list | `["tags"]` |
| `spec.min_ready_seconds`, in Python | `spec.minReadySeconds`. The resource's types guide this, so the keys of a map such as `tags`, and those inside JSON, are left alone |

A key in quotes is never taken for a typo, so `tags["Owner"]` beside `owner` gives no warning. In TypeScript, the editor can
[complete and check paths](typescript.md#paths-in-the-editor).
"#,
        table(true),
        table(false)
    )
}
