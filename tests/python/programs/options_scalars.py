"""Options that go out as they are."""

import pulumi
from lab import Provider, Thing
from pulumi import ResourceOptions

Thing(
    "a",
    ResourceOptions(
        protect=True, retain_on_delete=True, version="1.2.3", plugin_download_url="https://example.com"
    ),
)
Thing("b", ResourceOptions(protect=False, retain_on_delete=False, import_="existing", hide_diffs=["n"]), n=1)
Thing("c", ResourceOptions(custom_timeouts=pulumi.CustomTimeouts(create="1m", delete="2h")))
Thing("d", ResourceOptions(custom_timeouts={"update": "30s"}))
Provider("mapped", opts=ResourceOptions(env_var_mappings={"MINE": "THEIRS"}))
