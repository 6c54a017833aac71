//! What an outline says may be left out. tests/node/sparse holds the result against the compiler.

use serde_json::{Value, json};

fn outline(source: &str) -> Value {
    serde_json::from_str(&ferrule_declarations::outline(source, true).expect("valid syntax")).expect("JSON")
}

fn with_stubs(source: &str) -> String {
    let mut text = source.to_owned();
    for body in outline(source)["bodies"].as_array().expect("a list").iter().rev() {
        let at =
            |index: usize| usize::try_from(body[index].as_u64().expect("an offset")).expect("a small one");
        text.replace_range(at(1)..at(2), body[3].as_str().expect("a text"));
    }
    text
}

#[test]
fn an_isolated_file_lists_statements_before_import_types() {
    let source =
        r#"export type A = import("c").A; import "a"; /* import "x" */ export * from "b"; import "a";"#;
    assert_eq!(outline(source)["imports"], json!(["a", "b", "c"]));
}

#[test]
fn a_file_that_may_matter_to_others_is_not_isolated() {
    for source in [
        "interface Script {}",
        "export {}; declare global { interface A {} }",
        r#"export {}; declare module "./a" {}"#,
        r#"export namespace A { module "a" {} }"#,
        "export {}; export as namespace A;",
        "/// <reference types=\"a\" />\nexport {};",
        r#"import a = require("a"); export {};"#,
        r#"import type { A } from "a" with { "resolution-mode": "import" };"#,
        r#"export type A = import("a", { with: { "resolution-mode": "import" } }).A;"#,
        r#"export namespace A { import "a"; }"#,
    ] {
        let isolated = ferrule_declarations::outline(source, false)
            .is_some_and(|_| outline(source)["imports"].is_array());
        assert!(!isolated, "{source}");
    }
}

#[test]
fn a_syntax_error_leaves_no_outline() {
    assert_eq!(ferrule_declarations::outline("export interface A {", false), None);
}

#[test]
fn a_name_is_an_interface_only_if_it_is_nothing_else() {
    let source = r#"export interface A {} export interface B {} export const B: 1; interface C {}
        export interface D {} export { x as D } from "x"; export interface E {} export namespace E {}"#;
    assert_eq!(outline(source)["interfaces"], json!(["A"]));
}

#[test]
fn a_stub_keeps_the_kind_the_name_and_the_imports() {
    let source = r#"/* é */ interface A<T> extends B { a: T } declare var é: A<1>; type C = import("c").C;
        declare module "m" { import "n"; const a: 1 } declare namespace N { function f(a: 1): 2; }"#;
    let expected = r#"/* é */ interface A{} declare var é; type C = import("c").C;
        declare module "m" {import "n";} declare namespace N { function f(); }"#;
    assert_eq!(with_stubs(source), expected);
}

#[test]
fn an_isolated_file_keeps_namespaces_that_have_values() {
    let source = "export namespace A { interface I {} } export namespace B { const b: 1 }";
    assert_eq!(with_stubs(source), "export namespace A {} export namespace B { const b: 1 }");
}

#[test]
fn a_namespace_or_module_lists_the_declarations_inside_it() {
    let source = r#"declare module "m" { import "n"; class A {} namespace B { type C = 1 } enum D {} }"#;
    let names =
        |bodies: &Value| Vec::from_iter(bodies.as_array().expect("a list").iter().map(|it| it[0].clone()));
    let inner = &outline(source)["bodies"][0][4];
    assert_eq!((names(inner), names(&inner[1][4])), (vec![json!("A"), json!("B")], vec![json!("C")]));
}

#[test]
fn a_comment_is_listed_only_if_its_removal_changes_nothing() {
    let source =
        "/// <reference lib=\"dom\" />\ninterface A {\n  /** é */\n  a: 1 /*\n*/ b: `\n/* c */`\n\t// d\n}";
    let ranges: Vec<(usize, usize)> =
        serde_json::from_value(outline(source)["comments"].take()).expect("ranges");
    assert_eq!(
        Vec::from_iter(ranges.iter().map(|(start, end)| &source[*start..*end])),
        ["  /** é */", "\t// d"]
    );
}
