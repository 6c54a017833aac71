//! Previews that are damaged or cut short. Whole ones come from the real engine, in tests/cli.

use super::*;
use ferrule_pulumi::{CallLog, PreviewDigest, Scope};

fn step(op: &str, name: &str) -> Json {
    let new = json!({"urn": urn(name), "custom": true});
    json!({"op": op, "urn": urn(name), "oldState": existing(name, json!({"key": 1})), "newState": new})
}

fn read(digest: Json) -> Report {
    let digest: PreviewDigest = json::parse(&digest.to_string()).unwrap();
    ferrule_pulumi::preview_to_plan(&digest, Scope::Unknown, &CallLog::default(), None).into()
}

#[test]
fn a_preview_that_failed_or_is_not_understood_is_an_error() {
    let whole = json!({"steps": [step("same", "db")], "changeSummary": {"same": 1}});
    assert_eq!(stopped(&read(whole.clone()), "db"), [""; 0]);
    for (key, value, words) in [
        (
            "diagnostics",
            json!([{"severity": "error", "message": "error: boom\n", "urn": urn("db")}]),
            "`db`: boom",
        ),
        ("changeSummary", Json::Null, "incomplete"),
        ("changeSummary", json!({"same": 1, "delete": 1}), "incomplete"),
        ("steps", json!([step("same", "db"), step("teleport", "other")]), "the operation `teleport`"),
        ("steps", json!([step("same", "db"), {"op": "delete", "urn": urn("other")}]), "doesn't say what"),
        ("maybeCorrupt", json!(true), "may be corrupt"),
    ] {
        let message = read(and(whole.clone(), key, value)).plan.error.unwrap().message;
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_preview_without_all_its_steps_vouches_for_nothing() {
    for (steps, summary) in [
        (json!([step("update", "db")]), json!({"update": 1, "same": 4})),
        (json!([step("update", "db"), step("replace", "other")]), json!({"update": 1, "replace": 1})),
    ] {
        let plan = read(json!({"steps": steps, "changeSummary": summary}));
        assert_eq!([stopped(&plan, "db"), stopped(&plan, "unlisted")], [["uncertain "], ["uncertain "]]);
        assert!(plan.warnings[0].contains("--show-sames --show-replacement-steps"));
    }
}
