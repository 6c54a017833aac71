import pulumi

options = pulumi.ResourceOptions(replace_on_changes=[".spec.replicas"])
pulumi.CustomResource("lab:index:Deployment", "nginx", {"spec": {"replicas": 1}}, options)
