//! What a real preview can't tell, each with its remedy.

use ferrule_core::urn::name_of;
use ferrule_plan::uncertainty::{SOURCE_FIRST, Uncertainty};

pub use ferrule_plan::uncertainty::stale_function;

pub fn provider_not_asked() -> Uncertainty {
    let remedy = "deploy what the provider's configuration comes from first";
    Uncertainty::new(
        "its provider's configuration isn't known yet, so the engine didn't ask whether it is replaced",
        remedy,
    )
}

pub fn unknown_input(key: &str) -> Uncertainty {
    Uncertainty::new(
        format_args!("`{key}` isn't known yet, and the provider may replace it once it sees the value"),
        SOURCE_FIRST,
    )
}

pub fn stale_read(key: &str, read: &str, changed: &str) -> Uncertainty {
    let (read, changed) = (name_of(read), name_of(changed));
    Uncertainty::new(
        format_args!(
            "`{key}` comes from `{read}`, which the deployment may read only after it has changed `{changed}`"
        ),
        SOURCE_FIRST,
    )
}

pub fn too_many_ids() -> Uncertainty {
    Uncertainty::new("the stack's ids are too long to search its inputs for them", "split the stack")
}

pub fn left_out() -> Uncertainty {
    Uncertainty::new("the preview leaves it out", "preview without --target and --exclude")
}

pub fn partial() -> Uncertainty {
    Uncertainty::new(
        "the preview leaves resources out, and may not list them all",
        "preview without --target and --exclude",
    )
}

pub fn abridged() -> Uncertainty {
    let remedy = "save it with `pulumi preview --json --show-sames --show-replacement-steps`";
    Uncertainty::new("the saved preview doesn't list every step", remedy)
}
