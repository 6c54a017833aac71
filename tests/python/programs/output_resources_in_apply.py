"""Resources and exports made inside callbacks."""

import pulumi
from lab import Thing


def more(count):
    made = [Thing(f"inner-{i}", index=i) for i in range(int(count))]
    made[0].id.apply(lambda id_: Thing("innermost", source=id_))
    return [thing.urn for thing in made]


pulumi.export("urns", Thing("outer", count=3).count.apply(more))
