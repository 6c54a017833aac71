//! The page of `ferrule:` settings and environment variables.

use ferrule_core::settings::{SETTINGS, Setting};

pub fn page() -> String {
    let sections =
        String::from_iter(SETTINGS.iter().map(|Setting { name, accepts, default, doc, example }| {
            format!(
                "## `ferrule:{name}`\n\n{doc}\n\n- **Takes** {accepts}.\n- **Default:** {default}.\n\n\
             ```yaml\nconfig:\n  ferrule:{name}: {example}\n```\n\n"
            )
        }));
    format!(
        "# Settings

Ferrule's settings are Pulumi configuration. Put one in a stack's file, such as `Pulumi.prod.yaml`, or in `Pulumi.yaml` for
all stacks. Any other key that starts with `ferrule:` is the error [`invalid-setting`](diagnostics/invalid-setting.md).

{sections}## Environment variables

| Variable | Effect |
|---|---|
| `FERRULE` | `off`, `0`, `false` or `no`, in any letter case, [gives the official SDK](switching.md#switch-back). `on`, `1`, `true` and `yes` change nothing, and any other value gives a warning |
| `FERRULE_CACHE_DIR` | the folder of [the TypeScript cache](typescript.md#the-cache) |
| `FERRULE_LANGUAGE_HOST` | `off` makes the command's previews use Pulumi's language host in place of [Ferrule's](performance.md#ferrules-language-host) |
| `FERRULE_PLUGIN_TIMEOUT` | the seconds that [`ferrule plan --providers`](providers.md) waits for a plugin |
| `NO_COLOR` | turns off colour in the command's output |
"
    )
}
