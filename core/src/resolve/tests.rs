use serde_json::{Value as Json, json};

use super::*;
use crate::path::ExtendedPath;
use crate::value::{ASSET, OUTPUT, Properties, SECRET, SIGNATURE_KEY, UNKNOWN, Value};

pub(super) fn properties(json: Json) -> Properties {
    let Value::Map(fields) = json.into() else { panic!("not a map") };
    fields
}

fn secret(value: impl Into<Json>) -> Json {
    json!({SIGNATURE_KEY: SECRET, "value": value.into()})
}

fn parsed(paths: &[&str]) -> Vec<ExtendedPath> {
    paths.iter().map(|text| ExtendedPath::parse(text).unwrap()).collect()
}

fn try_ignoring(path: &str, program: Json, prior: Json) -> Result<Properties, ResolveError> {
    let mut inputs = properties(program);
    let paths = OwnPaths { ignore_changes: parsed(&[path]), ..OwnPaths::default() };
    paths.resolve(&mut inputs, Some(&properties(prior)), &[]).map(|_| inputs)
}

#[track_caller]
fn assert_sends(path: &str, program: Json, prior: Json, expected: Json) {
    assert_eq!(
        try_ignoring(path, json!({"p": program}), json!({"p": prior})),
        Ok(properties(json!({"p": expected})))
    );
}

#[test]
fn json_keeps_its_order_and_digits_and_is_rewritten_only_if_it_must_be() {
    let prior = r#"[ {"image": "ci", "name": "web", "id": 12345678901234567891, "cpu": 1.0} ]"#;
    let with = |image: &str, cpu: &str| {
        format!(r#"[{{"name": "web", "cpu": {cpu}, "image": "{image}", "id": 12345678901234567891}}]"#)
    };
    let path = "p[name=web].image";
    assert_sends(path, with("old", "1").into(), prior.into(), prior.into());
    assert_sends(path, with("ci", "2").into(), prior.into(), with("ci", "2").into());
    let edited = r#"[{"name":"web","cpu":2.50,"image":"ci","id":12345678901234567891}]"#;
    assert_sends(path, with("old", "2.50").into(), prior.into(), edited.into());
    let other_id = with("ci", "1").replace("891", "892");
    assert_sends(path, other_id.clone().into(), prior.into(), other_id.into());
    assert_sends("p.a", r#"{"a":1,"b":null}"#.into(), r#"{"a":1}"#.into(), r#"{"a":1,"b":null}"#.into());
}

#[test]
fn an_item_is_chosen_by_text_in_any_field() {
    let item = |port: Json, value| json!({"at": {"port": port}, "v": value});
    for (path, port) in
        [("80", json!(80)), ("\"80\"", json!("80")), ("true", json!(true)), ("0.50", json!(0.5))]
    {
        let [program, prior] = [1, 2].map(|value| json!([item(port.clone(), value)]));
        assert_sends(&format!("p[at.port={path}].v"), program, prior.clone(), prior);
    }
}

#[test]
fn a_secret_on_either_side_stays_secret() {
    let list = |image: Json| json!([{"name": "a", "image": image}]);
    let path = "p[name=a].image";
    assert_sends(path, list("new".into()), list(secret("old")), list(secret("old")));
    assert_sends(path, list(secret("new")), list("old".into()), list(secret("old")));
    assert_sends(path, list("new".into()), secret(list("old".into())), list(secret("old")));
    assert_sends("p[name=a]", list(secret("new")), list("old".into()), list(secret("old")));
    let text = |image: &str| format!(r#"[{{"image":"{image}","name":"a"}}]"#);
    assert_sends(path, text("new").into(), list(secret("old")), secret(text("old")));
    assert_sends(path, text("new").into(), secret(text("old")), secret(text("old")));
    assert_sends(path, secret(text("new")), text("old").into(), secret(text("old")));
    assert_sends(
        "p.k*",
        json!({"a": 1}),
        secret(json!({"key": 2})),
        secret(json!({"a": 1, "key": secret(2)})),
    );
}

#[test]
fn what_cannot_be_found_yet_is_unknown() {
    let prior = json!([{"name": "a", "image": "ci"}]);
    let path = "p[name=a].image";
    assert_sends(path, UNKNOWN.into(), prior.to_string().into(), UNKNOWN.into());
    assert_sends(path, json!([{"name": UNKNOWN, "image": "new"}]), prior.clone(), UNKNOWN.into());
    assert_sends(path, json!([{"name": "a", "image": UNKNOWN}]), prior.clone(), prior.clone());
    assert_sends(path, prior.to_string().into(), json!([{"name": "a", "image": UNKNOWN}]), UNKNOWN.into());
}

#[test]
fn an_edited_input_keeps_its_dependencies() {
    let output = |value: Json| json!({SIGNATURE_KEY: OUTPUT, "value": value, "dependencies": ["urn"]});
    assert_sends("p.k*", json!({"k": output(1.into())}), json!({"k": 2}), output(json!({"k": 2})));
}

#[test]
fn a_path_that_cannot_be_followed_is_an_error_without_values() {
    let twice = secret(json!([{"name": "a", "v": "hidden"}, {"name": "a"}]));
    let once = json!([{"name": "a", "v": 1}]);
    let asset = json!([{"name": "a", "v": {SIGNATURE_KEY: ASSET, "text": "hidden"}}]);
    for (program, prior, cause) in [
        (twice.clone(), once.clone(), "the program's list has several with `name=a`"),
        (once.clone(), twice, "the list in the state has several"),
        ("[hidden".into(), once.to_string().into(), "held JSON and no longer does"),
        (once.to_string().into(), asset, "JSON can't hold"),
    ] {
        let error =
            try_ignoring("p[name=a].v", json!({"p": program}), json!({"p": prior})).unwrap_err().to_string();
        assert!(
            error.contains(cause) && error.contains("`p[name=a].v`") && !error.contains("hidden"),
            "{error}"
        );
    }
}

#[test]
fn a_watched_value_is_compared_after_every_ignore() {
    let replacing = |program: Json, ignored: &[&str]| {
        let prior = json!({"p": [{"name": "a", "x": 1, "y": 1, "filled": 1, "__defaults": ["filled"]}]});
        let paths = OwnPaths {
            replace_on_changes: parsed(&["p[name=a]", "p[name=a].filled"]),
            ..OwnPaths::default()
        };
        let resolved =
            paths.resolve(&mut properties(json!({"p": program})), Some(&properties(prior)), &parsed(ignored));
        resolved.unwrap().replace_on_changes
    };
    assert_eq!(replacing(json!([{"name": "b"}, {"name": "a", "x": 1, "y": 1}]), &[]), [""; 0]);
    assert_eq!(replacing(json!([{"name": "a", "x": 2, "y": 1}]), &["p[0].x"]), [""; 0]);
    assert_eq!(replacing(json!([{"name": "a", "x": 2, "y": 1}]), &["p[0].y"]), ["p"]);
    assert_eq!(replacing(json!([{"name": "a", "x": UNKNOWN, "y": 1}]), &[]), ["p"]);
    assert_eq!(replacing(UNKNOWN.into(), &[]), ["p"]);
}

#[test]
fn a_string_or_secret_is_hidden_only_if_nothing_else_in_it_changed() {
    let hidden = |program: Json, prior: Json| {
        let paths = OwnPaths { hide_diffs: parsed(&["p[name=a].x*"]), ..OwnPaths::default() };
        paths
            .resolve(&mut properties(json!({"p": program})), Some(&properties(json!({"p": prior}))), &[])
            .unwrap()
            .hide_diffs
    };
    let list = |x, y| json!([{"name": "a", "x1": x, "y": y}]);
    assert_eq!(hidden(json!([{"name": "b"}, {"name": "a", "x1": 2}]), list(1, 1)), ["p[1].x1", "p[0].x1"]);
    for wrap in [|it: Json| Json::from(it.to_string()), |it: Json| secret(it)] {
        assert_eq!(hidden(wrap(list(2, 1)), wrap(list(1, 1))), ["p"]);
        assert_eq!(hidden(wrap(list(2, 2)), wrap(list(1, 1))), [""; 0]);
    }
}

#[test]
fn changes_show_no_secret_and_no_key_inside_one() {
    let old = json!({"a": r#"{"x": 1, "y": 2}"#, "b": secret(json!({"hidden": 1})), "c": "hidden"});
    let new = json!({"a": r#"{"y":2,"x":3}"#, "b": secret(json!({"hidden2": 1})), "c": secret("x"), "d": [secret("hidden")]});
    let found = changes(&properties(old), &properties(new));
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.path.to_string())), ["a.x", "b", "c", "d"]);
    assert_eq!(
        [&found[0].old, &found[0].new],
        [&Some(Shown::Json("1".into())), &Some(Shown::Json("3".into()))]
    );
    assert!(!format!("{found:?}").contains("hidden"));
}

#[test]
fn a_key_that_only_the_outputs_have_is_left_to_the_provider() {
    let outputs = json!({"tags": {"r1": 1, "r.2": 1, "own": 1}, "s": secret(json!({"r": 1})), "l": [{"name": "a", "r": 1}]});
    let found = |program: Json| {
        let (mut inputs, prior) =
            (properties(program), json!({"tags": {"own": 1}, "s": {}, "l": [{"name": "a"}]}));
        let paths = parsed(&["tags.r*", "s.r*", "l[name=a].r"]);
        (only_in_outputs(&paths, &mut inputs, &properties(prior), &properties(outputs.clone())), inputs)
    };
    assert_eq!(
        found(json!({"tags": {"r1": 1}, "s": {}, "l": [{"name": "a"}]})).0,
        ["tags[\"r.2\"]", "l[0].r"]
    );
    let (paths, inputs) = found(json!({"l": [{"name": "b"}, {"name": "a"}]}));
    assert_eq!((paths.len(), &inputs["tags"]), (2, &Value::Map(Properties::new())));
}

fn shifts(paths: &[&str], old: &[&str], new: &[&str]) -> String {
    let list = |names: &[&str]| {
        properties(json!({"c": Json::from_iter(names.iter().map(|name| json!({"name": name, "image": 1})))}))
    };
    let paths = parsed(paths);
    let found = shifted(&paths, &list(new), &list(old));
    assert!(found.is_empty() || may_shift(&paths, &list(new)));
    found.into_iter().map(|(_, problem)| problem).collect()
}

#[test]
fn a_shifted_index_is_found_in_both_directions() {
    assert!(shifts(&["c[0].image"], &["app"], &["proxy", "app"]).ends_with("write `c[name=app].image`"));
    assert!(
        shifts(&["c[0].image"], &["proxy", "app"], &["app"]).contains("\"app\" has moved from index 1 to 0")
    );
    assert!(shifts(&["c[1]"], &["app"], &["proxy", "app"]).ends_with("write `c[name=app]`"));
    assert!(
        shifts(&["c[*].image"], &["a", "b"], &["b", "a"]).ends_with("`c[name=b].image`, `c[name=a].image`")
    );
}

#[test]
fn an_index_that_still_names_its_item_is_left_alone() {
    assert_eq!(shifts(&["c[0].image", "c[*].image"], &["app"], &["app", "proxy"]), "");
    assert_eq!(shifts(&["c[0].image"], &["app", "a", "b"], &["app", "b", "a"]), "");
    assert_eq!(shifts(&["c[0].image"], &["app"], &["renamed"]), "");
    assert_eq!(shifts(&["c[0].image"], &["a", "a", "b"], &["b", "a", "a"]), "");
    assert_eq!(shifts(&["c[*]", "c[*].unset"], &["a", "b"], &["b", "a"]), "");
    assert_eq!(shifts(&["c", "c[0].image"], &["a", "b"], &["b", "a"]), "");
    assert!(!may_shift(&parsed(&["c[0]"]), &properties(json!({"c": [{"port": 1}]}))));
}

#[test]
fn a_shift_among_secret_items_names_none() {
    let list = |first, second| {
        properties(json!({"c": secret(json!([{"name": first}, {"name": second}]).to_string())}))
    };
    let found = shifted(&parsed(&["c[0]"]), &list("hidden1", "hidden2"), &list("hidden2", "hidden1"));
    assert!(found[0].1.ends_with("`c[name=NAME]`") && !found[0].1.contains("hidden"), "{found:?}");
}
