//! The page of the command's verbs and flags.

use clap::{Arg, Command};

pub fn page() -> String {
    let mut command = ferrule_cli::command();
    command.build();
    let verbs = || command.get_subcommands().filter(|verb| verb.get_name() != "help" && !verb.is_hide_set());
    let rows = String::from_iter(
        verbs().map(|verb| format!("| [`{0}`](#ferrule-{0}) | {1} |\n", verb.get_name(), about(verb))),
    );
    format!(
        "# The `ferrule` command

The wheel and the npm package install the same command. In a Node project, run it as `npx ferrule`. `ferrule VERB --help`
prints the text on this page.

| Verb | What it does |
|---|---|
{rows}{}",
        String::from_iter(verbs().map(section))
    )
}

fn about(verb: &Command) -> String {
    verb.get_about().map(ToString::to_string).unwrap_or_default()
}

fn section(verb: &Command) -> String {
    let name = verb.get_name();
    let usage = verb.clone().render_usage().to_string().replace("Usage: ", "");
    let shown = verb.get_arguments().filter(|arg| arg.get_id() != "help" && !arg.is_hide_set());
    let statuses = verb.get_after_help().map(|text| format!("\n{text}\n")).unwrap_or_default();
    let guide = guide(name).map(|link| format!(" See {link}.")).unwrap_or_default();
    format!(
        "\n## `ferrule {name}`\n\n{}.{guide}\n\n```text\n{usage}\n```\n\n| Argument | Meaning |\n|---|---|\n{}{statuses}",
        about(verb),
        String::from_iter(shown.map(row))
    )
}

fn row(arg: &Arg) -> String {
    let value = arg.get_value_names().and_then(<[_]>::first).filter(|_| arg.get_action().takes_values());
    let words = [
        arg.is_last_set().then(|| "--".to_owned()),
        arg.get_short().map(|short| format!("-{short},")),
        arg.get_long().map(|long| format!("--{long}")),
        value.map(ToString::to_string),
    ];
    let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    let help = help.replace('<', "\\<").replace('|', "\\|");
    format!("| `{}` | {help} |\n", Vec::from_iter(words.into_iter().flatten()).join(" "))
}

fn guide(verb: &str) -> Option<&'static str> {
    Some(match verb {
        "inspect" | "plan" => "[Offline plans](plan.md)",
        "preview" => "[Gate a pull request](pull-requests.md)",
        "up" => "[Protect data](keeping.md)",
        "drift" => "[Share a resource](sharing.md)",
        "refactor" => "[Rename and move](refactoring.md)",
        "doctor" => "[Switch a project](switching.md)",
        _ => return None,
    })
}
