import ferrule
import pulumi

ferrule.require()
pulumi.CustomResource("lab:index:Thing", "a", {"on": ferrule.is_active()})
