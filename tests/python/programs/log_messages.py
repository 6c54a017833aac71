"""Messages, with and without a resource."""

import pulumi
from lab import Thing

thing = Thing("thing")
pulumi.info("plain")
pulumi.log.warn("about a resource", thing)
pulumi.log.info("passing", resource=thing, stream_id=3, ephemeral=True)
pulumi.debug("quiet")
