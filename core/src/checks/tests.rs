use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

use super::*;
use crate::Result;
use crate::dialect::Dialect;
use crate::input::Input;
use crate::options::ResourceOptions;

/// A type written as JSON: `[T]` is a list, `{"*": T}` a map, `null` anything, and a string a scalar.
impl Schema for &Json {
    fn shape(&self) -> Shape<'_> {
        match *self {
            Json::Null => Shape::Any,
            Json::Array(element) => Shape::List(Box::new(&element[0])),
            Json::Object(map) if map.contains_key("*") => Shape::Map(Box::new(&map["*"])),
            Json::Object(fields) => {
                Shape::Object(fields.iter().map(|(name, schema)| field(name, schema)).collect())
            }
            _ => Shape::Scalar,
        }
    }

    fn outputs(&self) -> Option<Vec<Field<'_>>> {
        static OUTPUTS: std::sync::LazyLock<Json> = std::sync::LazyLock::new(
            || json!({"arn": "", "tagsAll": {"*": ""}, "masterSecrets": [""], "address": ""}),
        );
        let fields = OUTPUTS.as_object()?.iter();
        Some(Vec::from_iter(fields.map(|(name, schema)| field(name, schema))))
    }
}

fn field<'a>(wire_name: &str, schema: &'a Json) -> Field<'a> {
    let snake =
        wire_name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
    Field { name: snake.collect(), wire_name: wire_name.to_owned(), schema: Box::new(schema) }
}

fn try_run(options: Json, typed: bool) -> Result<(ResourceOptions, Vec<String>)> {
    let types = json!({
        "scalingConfig": {"desiredSize": "", "maxSize": ""}, "subnetIds": [""], "tags": {"*": ""}, "labels": {"*": ""},
        "rules": [{"cidr": "", "fromPort": ""}], "policy": "", "extra": null, "password": null,
        "network": {"zones": [""], "public": ""}, "properties": {"*": ""}, "tasks": "", "taskRole": "",
    });
    let Input::Map(mut inputs) = Input::from(json!({
        "scalingConfig": {"desiredSize": 1}, "tags": {"autoA": "", "team": "", "lastRun": "", "a,tags": ""},
        "labels": {"app": "", "app.example/tier": ""}, "rules": [{"cidr": "inside"}], "policy": "open", "arn": null,
        "tasks": r#"[{"name": "web", "image": "", "portMappings": []}]"#,
    })) else {
        panic!("not a map")
    };
    inputs.push(("password".into(), Input::secret(json!({"hidden": 1}).into())));
    inputs.push(("properties".into(), Input::secret(json!({"hidden.key": ""}).into())));
    let mut options = serde_json::from_value(options).unwrap();
    let types = &types;
    let subject = CheckedResource::new("lab:index:Thing", &inputs, typed.then_some(&types), &Dialect::NODE);
    let warnings =
        prepare_paths(&mut options, |_, _| PathSource::Constructor, &[], &subject, &RuleUsage::default())?;
    Ok((options, warnings.into_iter().map(|warning| warning.text).collect()))
}

fn run(options: Json, typed: bool) -> (ResourceOptions, Vec<String>) {
    try_run(options, typed).unwrap()
}

fn warning(path: &str) -> String {
    run(json!({"ignoreChanges": [path]}), true).1.concat()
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
        ("tags_all.cost_center", "tagsAll.cost_center"),
        (".rules[from_port=80].from_port", "rules[fromPort=80].fromPort"),
        ("scaling_config.*_size", "scalingConfig.*Size"),
        ("tags_all[\"cost_*\"]", "tagsAll.cost_*"),
        ("task_role[some_key=x].other_key", "taskRole[some_key=x].other_key"),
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
        ("rules[cidr==x].cidr", "`rules[cidr=x].cidr`"),
        ("rules[cdir=x].cidr", "`rules[cidr=x].cidr`"),
        ("rules[cidr=insde]", "`rules[cidr=inside]`"),
        ("scalingConfig[a=b].desiredSize", "`scalingConfig.desiredSize`"),
        ("tasks[name=web].imgae", "`tasks[name=web].image`"),
        ("tasks[name=Web].image", "`tasks[name=web].image`"),
        ("tasks[name=web].port_mappings", "`tasks[name=web].portMappings`"),
        ("tasks.image", "`tasks[*].image`"),
        ("labels.app.example/*", "`labels[\"app.example/*\"]`"),
        ("tags.Team", "`tags.team`"),
        ("tags.", "`tags`"),
        ("policy.rev", "`policy`"),
        ("policy[*].image", "`policy`"),
        ("policy.*", "`policy`"),
        ("labels.\"app.example/tier\"", "`labels[\"app.example/tier\"]`"),
        ("extra.'a.example/op'.x", "`extra[\"a.example/op\"].x`"),
        (r"tags.a\.example/op", "`tags[\"a.example/op\"]`"),
        (r"tags.a\\.b\\.c", "`tags[\"a.b.c\"]`"),
        ("\"tags\".\"team\"", "`tags.team`"),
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
        "tags.robot:*",
        "rules[cidr=outside].fromPort",
        "rules[cidr=\"insde\"]",
        "tasks[name=injected].memory",
        "tasks[0].image",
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
    assert_eq!(
        [warnings("tags.t*", "tags.team"), warnings("rules[*]", "rules[cidr=inside].fromPort")],
        [1, 1]
    );
    assert_eq!(
        [warnings("tags.a*", "tags.team"), warnings("rules[cidr=outside]", "rules[cidr=inside]")],
        [0, 0]
    );
}

#[test]
fn hide_diffs_is_translated_only_where_the_official_sdks_cannot_use_it() {
    let (options, warnings) = run(json!({"hideDiffs": ["rules[from_port=1].from_port", "subnet_ids"]}), true);
    assert_eq!(options.hide_diffs, ["rules[fromPort=1].fromPort", "subnet_ids"]);
    assert_eq!(warnings.len(), 1);
}

#[test]
fn types_say_where_a_stranger_belongs() {
    for (written, ending) in [
        ("desiredSize", "did you mean `scalingConfig.desiredSize`?"),
        ("cidr", "did you mean `rules[*].cidr`?"),
        ("zones[0]", "did you mean `network.zones[0]`?"),
        ("from_port", "did you mean `rules[*].fromPort`?"),
        ("all", "did you mean `*`?"),
        ("network.0.zones", "did you mean `network.zones`?"),
        ("scalingConfig.0.desiredSize", "did you mean `scalingConfig.desiredSize`?"),
        ("subnetIds.0", "did you mean `subnetIds[0]`?"),
        ("TagsAll", "did you mean `tagsAll`?"),
        ("properties.kafka.url", "did you mean `properties[\"kafka.url\"]`?"),
        ("policy, scaling_config.max_size", "write `[\"policy\", \"scalingConfig.maxSize\"]`"),
        ("tags.x,tags.y", "write `[\"tags.x\", \"tags.y\"]`"),
        (
            "arn",
            "`arn` is an output, which no edit of the program changes; remove it, or name the input that it follows from",
        ),
        ("hidden", "has no input `hidden`; remove it, or check its name in the provider's documentation"),
        ("!tags", "a path can't be negated; to ignore everything else, write `ignoreAllExcept: [\"tags\"]`"),
        ("!tags.team", "a path can't be negated; list the paths that you do mean"),
        (
            "colour*",
            "has no input that matches `colour*`; remove it, or check its name in the provider's documentation",
        ),
        ("scalingConfig.*size", "list each input (`scalingConfig.desiredSize`, `scalingConfig.maxSize`)"),
        ("rules[cidr=insde]", "write `rules[cidr=\"insde\"]`); did you mean `rules[cidr=inside]`?"),
        ("tags.last_run", "(for this very key, write `tags[\"last_run\"]`); did you mean `tags.lastRun`?"),
        ("tgas[\"Team\"]", "did you mean `tags[\"Team\"]`?"),
    ] {
        assert!(warning(written).ends_with(ending), "{written}: {}", warning(written));
    }
}

#[test]
fn a_quoted_key_is_exact() {
    for path in ["tags[\"Team\"]", "tags[\"last_run\"]", "tags[\"x,tags\"]", "tags.a,tags", "tagsAll"] {
        assert_eq!(warning(path), "");
    }
}

#[test]
fn the_name_of_a_secret_output_is_translated_and_checked() {
    let (options, warnings) =
        run(json!({"additionalSecretOutputs": ["master_secrets", "adress", "network"]}), true);
    assert_eq!(options.additional_secret_outputs, ["masterSecrets", "adress", "network"]);
    assert_eq!(
        warnings,
        [
            "the name `adress` in additionalSecretOutputs is not an output of the resource; did you mean `address`, \
          which stays in the clear?"
        ]
    );
}

#[test]
fn all_except_sends_the_declared_siblings_at_each_level() {
    let kept = [
        "tags",
        "scaling_config.max_size",
        "network",
        "network.zones",
        "rules",
        "labels",
        "extra",
        "password",
    ];
    let (options, warnings) =
        run(json!({"ignoreAllExcept": kept, "ignoreChanges": ["tags.team", "policy"]}), true);
    assert_eq!(
        options.ignore_changes,
        ["tags.team", "policy", "properties", "scalingConfig.desiredSize", "subnetIds", "taskRole", "tasks"]
    );
    assert_eq!(warnings, [""; 0]);
    let (_, warnings) =
        run(json!({"ignoreAllExcept": ["tags"], "replaceOnChanges": ["policy", "tags"]}), true);
    assert!(
        warnings.len() == 1 && warnings[0].contains("ignoreAllExcept leaves `policy` ignored"),
        "{warnings:?}"
    );
}

#[test]
fn all_except_refuses_a_path_whose_siblings_cannot_be_known() {
    for (path, typed, cause) in [
        ("tags", false, "needs the resource's types"),
        ("tags.team", true, "is a map"),
        ("rules[0].cidr", true, "is a list"),
        ("extra.a", true, "has no type"),
        ("*", true, "only a name has siblings"),
        ("network.*", true, "only a name has siblings"),
        ("network.zone", true, "did you mean `network.zones`?"),
        ("arn", true, "names no input"),
        ("", true, "names no input"),
        ("tags.", true, "is malformed"),
    ] {
        let error = try_run(json!({"ignoreAllExcept": [path]}), typed).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

fn any_path() -> impl Strategy<Value = String> {
    let words = [
        "tags",
        "tgas",
        "team",
        "Team",
        "last_run",
        "labels",
        "app",
        "example/tier",
        "example/*",
        "rules",
        "cidr",
        "0",
        "scaling_config",
        "scalingConfg",
        "desiredSize",
        "zones",
        "network",
        "policy",
        "arn",
        "arm",
        "tags_all",
        "all",
        "*",
        "auto*",
        "!tags",
        "tags,policy",
        "properties",
        "hidden",
        "key",
        "extra",
        "tasks",
        "name=Web",
        "cdir=insde",
        "imgae",
        "",
        "a\\",
    ];
    let forms = [(".", ""), (".", ""), (".", ""), ("[\"", "\"]"), ("['", "']"), ("[", "]"), ("[-1].", "")];
    let step = (prop::sample::select(words.to_vec()), prop::sample::select(forms.to_vec()));
    prop::collection::vec(step, 1..5).prop_map(|steps| {
        let text =
            String::from_iter(steps.into_iter().map(|(word, (open, close))| format!("{open}{word}{close}")));
        text.trim_start_matches('.').to_owned()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1500, ..ProptestConfig::default() })]

    #[test]
    fn following_a_suggestion_ends_the_warning(path in any_path(), typed: bool, hides: bool) {
        let option = if hides { "hideDiffs" } else { "ignoreChanges" };
        let warning = |path: &str| run(json!({option: [path]}), typed).1.concat();
        let first = warning(&path);
        let mut offers = Vec::from_iter(first.split_once("did you mean `").map(|(_, rest)| rest.trim_end_matches("`?").to_owned()));
        if let Some((_, list)) = first.split_once("of its own; write `") {
            offers.extend(serde_json::from_str::<Vec<String>>(list.trim_end_matches('`')).unwrap());
        }
        for offer in offers {
            prop_assert_eq!(warning(&offer), "", "after {}", first);
        }
        prop_assert!(path.contains("hidden") || !first.contains("hidden"));
    }
}
