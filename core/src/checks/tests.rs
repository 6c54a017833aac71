use serde_json::{Value as Json, json};

use super::*;
use crate::input::Input;

/// A type written as JSON: `[T]` is a list, `{"*": T}` a map, `null` anything, and a string a scalar.
impl Schema for &Json {
    fn shape(&self) -> Shape<'_> {
        match *self {
            Json::Null => Shape::Any,
            Json::Array(element) => Shape::List(Box::new(&element[0])),
            Json::Object(map) if map.contains_key("*") => Shape::Map(Box::new(&map["*"])),
            Json::Object(fields) => {
                Shape::Object(Vec::from_iter(fields.iter().map(|(wire_name, schema)| {
                    Field {
                        name: wire_name
                            .chars()
                            .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()))
                            .collect(),
                        wire_name: wire_name.clone(),
                        schema: Box::new(schema),
                    }
                })))
            }
            _ => Shape::Scalar,
        }
    }

    fn has_output(&self, name: &str) -> bool {
        name == "tags_all"
    }
}

fn run(options: Json, typed: bool) -> (ResourceOptions, Vec<String>) {
    let types = json!({
        "scalingConfig": {"desiredSize": "", "maxSize": ""}, "subnetIds": [""], "tags": {"*": ""}, "labels": {"*": ""},
        "rules": [{"cidr": "", "fromPort": ""}], "policy": "", "extra": null, "password": null,
    });
    let Input::Map(mut inputs) = Input::from(json!({
        "scalingConfig": {"desiredSize": 1}, "tags": {"autoA": "", "team": ""}, "labels": {"app": "", "app.example/tier": ""},
        "rules": [{"cidr": ""}], "policy": "{}",
    })) else {
        panic!("not a map")
    };
    inputs.push(("password".into(), Input::secret(json!({"hidden": 1}).into())));
    let mut options = serde_json::from_value(options).unwrap();
    let types = &types;
    let warnings = check_paths(&mut options, [].iter(), &inputs, typed.then_some(&types), &Dialect::NODE);
    (options, warnings.into_iter().map(|warning| warning.text).collect())
}

#[test]
fn types_translate_every_depth_but_not_the_keys_of_maps() {
    for (written, sent) in [
        ("scaling_config.desired_size", "scalingConfig.desiredSize"),
        (".scaling_config.maxSize", "scalingConfig.maxSize"),
        ("subnet_ids[0]", "subnetIds[0]"),
        ("rules[*].from_port", "rules[*].fromPort"),
        ("tags.cost_center", "tags.cost_center"),
        ("extra.any_thing", "extra.any_thing"),
        ("rules.[0][\"cidr\"]", "rules.[0][\"cidr\"]"),
        ("tags_all", "tags_all"),
    ] {
        let (options, warnings) = run(json!({"ignoreChanges": [written]}), true);
        assert_eq!((options.ignore_changes, warnings), (vec![sent.to_owned()], vec![]));
    }
}

#[test]
fn a_path_that_cannot_work_is_sent_as_written_with_its_correction() {
    for (written, advice) in [
        ("tag", "`tags`"),
        ("scalingConfig.desiredSise", "`scalingConfig.desiredSize`"),
        ("scalingConfig[0].desiredSize", "`scalingConfig.desiredSize`"),
        ("labels.app.example/tier", "`labels[\"app.example/tier\"]`"),
        ("labels['app.example/tier']", "`labels[\"app.example/tier\"]`"),
        ("rules.cidr", "`rules[*].cidr`"),
        ("rules.0.cidr", "`rules[0].cidr`"),
        ("rules[-1]", "`rules[*]`"),
        ("tags.auto*", "`tags.autoA`"),
        ("tags.Team", "`tags.team`"),
        ("tags.", "`tags`"),
        ("policy.rev", "`policy`"),
        ("", "`*`"),
    ] {
        for typed in [false, true] {
            let (options, warnings) = run(json!({"ignoreChanges": [written]}), typed);
            assert_eq!(options.ignore_changes, [written]);
            assert!(
                warnings.len() == 1 && warnings[0].rsplit("; ").next().unwrap().contains(advice),
                "{warnings:?}"
            );
        }
    }
}

#[test]
fn without_types_snake_case_is_a_near_miss() {
    let (_, warnings) = run(json!({"ignoreChanges": ["scaling_config.desired_size"]}), false);
    assert!(warnings[0].ends_with("did you mean `scalingConfig.desiredSize`?"));
}

#[test]
fn what_the_program_does_not_set_raises_no_alarm() {
    let paths = [
        "*",
        "subnetIds",
        "scalingConfig.maxSize",
        "tags.owner",
        "rules[3].fromPort",
        "extra.a.b",
        "password.hiden",
    ];
    for typed in [false, true] {
        assert_eq!(run(json!({"ignoreChanges": paths}), typed).1, [""; 0]);
    }
}

#[test]
fn only_types_can_prove_a_stranger_wrong() {
    let options = json!({"replaceOnChanges": ["colour"]});
    assert_eq!((run(options.clone(), false).1.len(), run(options, true).1.len()), (0, 1));
}

#[test]
fn a_watched_path_must_not_lie_wholly_under_an_ignored_one() {
    let warnings = |ignored, watched| {
        run(json!({"ignoreChanges": [ignored], "replaceOnChanges": [watched]}), true).1.len()
    };
    assert_eq!([warnings("tags", "tags.team"), warnings("rules[*]", "rules[0].cidr")], [1, 1]);
    assert_eq!([warnings("tags.team", "tags"), warnings("tags", "*")], [0, 0]);
}
