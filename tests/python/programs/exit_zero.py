"""An early, successful exit still registers what came before it."""

import pulumi
from lab import Thing

Thing("first").id.apply(lambda id_: Thing("second", source=id_))
pulumi.export("done", True)
raise SystemExit(0)
