use super::*;
use ferrule_plan::{Denial, Gate, Op};

const INSTANCE: &str = "aws:rds/instance:Instance";
const NONE: [&str; 0] = [];

fn db(name: &str, key: u8) -> Declared {
    thing(name, json!({"key": key})).with(|it| it.r#type = INSTANCE.into())
}

fn group(name: &str) -> Declared {
    thing(name, json!({})).with(|it| (it.r#type, it.custom) = ("shop:index:Group".into(), false))
}

fn under(parent: &str, child: Declared) -> Declared {
    child.with(|it| it.parent = parent.into())
}

fn ruled() -> Stack {
    let mut stack = Stack::new(Json::Null);
    stack.0.rules = serde_json::from_value(json!({"*": {"forceNew": ["key"]}})).unwrap();
    stack
}

/// `db` under `inner` under `app` is replaced, `gone` is deleted, `web` is updated and `new` is created.
fn mixed() -> Report {
    let program = |version: u8, last: Declared| {
        let web = thing("web", json!({"size": version}));
        [group("app"), under("app", group("inner")), under("inner", db("db", version)), web, last]
    };
    ruled().deployed(program(1, thing("gone", json!({})))).plan(program(2, db("new", 1)))
}

#[test]
fn a_selector_is_a_name_a_type_in_either_spelling_or_a_urn() {
    let plan = mixed();
    let urn = plan.steps.iter().find(|step| step.name == "db").unwrap().urn.clone();
    let typed = format!("{INSTANCE}::db");
    for selector in
        ["db", " db ", INSTANCE, "aws:rds:Instance", "aws:*", "*:Instance::db", &typed, &urn, "app", "shop:*"]
    {
        assert_eq!(stopped(&plan, selector), ["replace db"], "{selector}");
    }
    assert_eq!(stopped(&plan, "*"), ["replace db", "delete gone"]);
    assert_eq!(stopped(&plan, "web"), NONE);
}

#[test]
fn a_keep_that_selects_nothing_is_an_error_whatever_is_allowed() {
    let plan = mixed();
    for (selector, words) in [
        ("bd", "did you mean `db`?"),
        ("aws:rds:Instanse", "did you mean `aws:rds/instance:Instance`?"),
        ("lab:index:Thing::db", "did you mean `aws:rds:Instance::db`?"),
        ("new", "only what the change creates"),
        ("", "the stack has `app`, `db`"),
    ] {
        let gate = Gate { keep: paths(&["web", selector]), approvals: allowed(&["*"]), ..Gate::default() };
        let error = gate.decide(&plan).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn allow_takes_resources_out_of_both_conditions_and_lists_them() {
    let plan = mixed();
    let judge = |allow: &[&str]| {
        let deny = vec![Denial::Op(Op::Create), Denial::Op(Op::Replace)];
        let decision = Gate { keep: paths(&["*"]), approvals: allowed(allow), deny, ..Gate::default() }
            .decide(&plan)
            .unwrap();
        let names = |findings: &[ferrule_plan::Finding]| {
            Vec::from_iter(findings.iter().map(|it| &*it.name)).join(" ")
        };
        (decision.passed, names(&decision.stopped), names(&decision.allowed))
    };
    assert_eq!(judge(&["app"]), (false, "gone new".into(), "db db".into()));
    assert_eq!(judge(&["aws:rds:Instance", "gone"]), (true, "".into(), "db gone new db".into()));
    let unused = Gate { approvals: allowed(&["bd"]), ..Gate::default() };
    assert_eq!(unused.warnings(&plan), ["--allow bd selects nothing [unmatched-argument]"]);
}

#[test]
fn an_uncertainty_closes_the_gate_and_has_a_remedy() {
    let plan = Stack::new(Json::Null).deployed([db("db", 1)]).plan([db("db", 2)]);
    let judge = |keep, deny| Gate { keep: paths(keep), deny, ..Gate::default() }.decide(&plan).unwrap();
    assert_eq!([denied(&plan, "replace"), denied(&plan, "delete")], [["uncertain db"], ["uncertain db"]]);
    assert_eq!(denied(&plan, "create"), NONE);
    assert!(check(&plan, "updated", "db").unwrap_err().to_string().starts_with("`db` may still be replaced"));
    assert!(!judge(&[], vec![Denial::Uncertain]).passed);
    let details = judge(&["db"], Vec::new()).stopped[0].details();
    assert!(
        details[0].contains("there are no rules") && details[1].contains("an entry in the rules"),
        "{details:?}"
    );
}

#[test]
fn an_alias_keeps_a_resource_under_either_name_and_is_offered_where_it_is_missing() {
    let stack = ruled().deployed([thing("db", json!({"key": 1}))]);
    let renamed =
        |key: u8| stack.plan([thing("main", json!({"key": key})).with(|it| it.aliases = alias("db"))]);
    assert_eq!([stopped(&renamed(1), "db"), stopped(&renamed(1), "main")], [NONE, NONE]);
    assert_eq!(stopped(&renamed(2), "db"), ["replace db"]);

    let plan = stack.plan([thing("main", json!({"key": 1}))]);
    let alias = "give it an alias with the name \"db\"";
    assert!(says(&plan, "main", alias) && !says(&plan, "db", "hint"));
    let error = check(&plan, "not_replaced", "main").unwrap_err().to_string();
    assert!(error.lines().next().unwrap().ends_with(alias), "{error}");
    assert!(check(&plan, "kept", "db").unwrap_err().to_string().contains(alias));
    let moved = stack.plan([group("app"), under("app", thing("db", json!({"key": 1})))]);
    assert!(moved.to_text(false).contains("if `db` has only moved"));
}

#[test]
fn renames_are_paired_by_their_inputs() {
    let plan = ruled().deployed([db("a", 1), db("b", 2)]).plan([db("y", 2), db("x", 1)]);
    assert!(says(&plan, "x", "is `a` under a new name") && says(&plan, "y", "is `b` under a new name"));
}

#[test]
fn a_plan_that_would_fail_never_passes() {
    let stack = ruled().deployed([db("db", 1)]);
    let plan = Simulator::new(&stack.0, stack.1).finish(Some("it threw".into())).0;
    assert!(!Gate { keep: paths(&["db"]), ..Gate::default() }.decide(&plan).unwrap().passed);
}

#[test]
fn a_dependent_that_only_depends_on_what_is_deleted_first_gets_a_hint() {
    let program = |key: u8, first: bool| {
        let web = thing("web", json!({})).with(|it| it.dependencies = vec![urn("db")]);
        [thing("db", json!({"key": key})).with(|it| it.delete_before_replace = first), web]
    };
    let plan = |first| ruled().deployed(program(1, first)).plan(program(2, first));
    assert!(says(&plan(true), "web", "with `db` in its replaceWith"));
    assert_eq!(plan(false).reasons("web").unwrap(), NONE);
}

#[test]
fn a_comment_puts_what_is_destroyed_first() {
    let mut plan = mixed();
    plan.plan.notes.clear();
    plan.gate = Gate { keep: paths(&["app", "gone"]), approvals: allowed(&["gone"]), ..Gate::default() }
        .decide(&plan)
        .ok();
    insta::assert_snapshot!(plan.to_markdown(), @r"
    **Plan: 1 to create, 1 to update, 1 to replace, 1 to delete, 2 unchanged.**

    **Gate: closed, 1 stopped, 1 allowed, 2 kept.**

    #### Stopped by the gate (1)

    - `--keep app`: replace `db` (`aws:rds/instance:Instance`)
      - replaced: `key` changed and the provider can't update it in place
      - if it is intended, approve it with `ferrule up --allow-replace db`

    #### Let through by an approval (1)

    - `--keep gone`: delete `gone` (`lab:index:Thing`)
      - deleted: the program no longer declares it

    #### Deleted (1)

    - `gone` (`lab:index:Thing`)
      - deleted: the program no longer declares it

    #### Replaced (1)

    - `db` (`aws:rds/instance:Instance`)
      - replaced: `key` changed and the provider can't update it in place

    #### Updated (1)

    - `web` (`lab:index:Thing`)
      - updated: `size` changed

    #### Created (1)

    - `new` (`aws:rds/instance:Instance`)
      - created: it is not in the state
    ");
}

/// The text that a Markdown reader finds outside code spans.
fn outside_code(line: &str) -> String {
    let (mut rest, mut prose) = (line, String::new());
    let run = |text: &str| text.len() - text.trim_start_matches('`').len();
    while let Some(start) = rest.find('`') {
        prose += &rest[..start];
        let fence = run(&rest[start..]);
        rest = &rest[start + fence..];
        loop {
            rest = &rest[rest.find('`').expect("a span that is never closed")..];
            let closing = run(rest);
            rest = &rest[closing..];
            if closing == fence {
                break;
            }
        }
    }
    prose + rest
}

#[test]
fn no_name_is_markup_in_a_comment() {
    for name in
        ["@team", "`@team`", "a` @team `b", "``<img>\n# x", "[x](http://y)", "` www.evil.example `", "a`b"]
    {
        let program =
            |key: u8| [thing(name, json!({name: key, "key": key})), thing("b", json!({"key": key}))];
        let follower =
            |[first, second]: [Declared; 2]| [first, second.with(|it| it.replace_with = vec![urn(name)])];
        let mut plan = ruled().deployed(follower(program(1))).plan(follower(program(2)));
        plan.gate = Gate { keep: paths(&[name]), ..Gate::default() }.decide(&plan).ok();
        let prose: String = plan.to_markdown().lines().map(outside_code).collect();
        assert!(
            !prose.contains(['@', '<', '[', '\\']) && !prose.contains("www") && !prose.contains("# x"),
            "{prose}"
        );
    }
}

#[test]
fn a_long_comment_is_cut_after_what_is_destroyed() {
    let many = (0..2000).map(|number| thing(&format!("thing-{number}"), json!({})));
    let comment = ruled().deployed([db("db", 1)]).plan(many).to_markdown();
    assert!(
        comment.len() < 65_536 && comment.contains("#### Deleted (1)") && comment.contains("more entries")
    );
}

#[test]
fn an_input_that_cannot_be_compared_may_hide_an_update() {
    let program = || [thing("a", json!({})), thing("b", json!({"of": "@a.arn"}))];
    let plan = ruled().deployed(program()).plan(program());
    assert_eq!((denied(&plan, "update"), denied(&plan, "replace")), (paths(&["uncertain b"]), Vec::new()));
    assert!(check(&plan, "no_changes", "").is_err() && check(&plan, "same", "b").is_err());
    assert!(check(&plan, "same", "a").is_ok());
}

#[test]
fn allow_refuses_a_name_that_unrelated_resources_share() {
    let judge =
        |plan: &Report, allow: &str| Gate { approvals: allowed(&[allow]), ..Gate::default() }.decide(plan);
    let twins = || [db("db", 1), thing("db", json!({}))];
    for plan in [ruled().deployed(twins()).plan([]), ruled().deployed([db("db", 1)]).plan(twins())] {
        assert!(
            judge(&plan, "db")
                .unwrap_err()
                .to_string()
                .ends_with("`aws:rds:Instance::db`, `lab:index:Thing::db`")
        );
        assert!(judge(&plan, "aws:rds:Instance::db").is_ok());
    }
    assert!(judge(&ruled().deployed([group("db"), under("db", db("db", 1))]).plan([]), "db").is_ok());
}

#[test]
fn an_alias_that_matches_nothing_is_named_if_its_type_is_deleted() {
    let misspelt = || [thing("main", json!({})).with(|it| it.aliases = alias("bd"))];
    let plan = ruled().deployed([thing("db", json!({}))]).plan(misspelt());
    assert!(says(&plan, "main", "no alias of `main` matches") && !says(&plan, "db", "hint"));
    assert!(!says(&ruled().plan(misspelt()), "main", "alias"));
}

#[test]
fn a_dependent_that_is_replaced_after_its_upstream_is_gone_gets_a_hint() {
    let program = |key: u8| {
        let after_db = |it: &mut Request| it.dependencies = vec![urn("db")];
        let watcher = thing("watcher", json!({"spec": "@db.spec"})).with(after_db);
        [
            thing("db", json!({"key": key, "spec": {"of": key}})),
            thing("web", json!({"key": key})).with(after_db),
            watcher.with(|it| it.replace_on_changes = paths(&["spec.of"])),
        ]
    };
    let rule = json!({"forceNew": ["key"], "deleteBeforeReplace": true});
    let plan = Stack::new(rule).deployed(program(1)).plan(program(2));
    assert!(says(&plan, "web", "with `db` in its replaceWith, it is deleted before `db`"));
    assert!(says(&plan, "watcher", "which `spec.of` in replaceOnChanges doesn't match"));
}

fn allowed(selectors: &[&str]) -> Vec<(ferrule_plan::Approval, String)> {
    selectors.iter().map(|it| (ferrule_plan::Approval::BOTH, (*it).to_owned())).collect()
}
