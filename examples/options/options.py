"""An example of each resource option. `cargo xtask gen` copies each part into the references."""

import pulumi
import pulumi_aws as aws

# option: ignoreChanges
opts = pulumi.ResourceOptions(ignore_changes=["desired_count"])
aws.ecs.Service("web", desired_count=2, opts=opts)

# option: replaceOnChanges
opts = pulumi.ResourceOptions(replace_on_changes=["tags.generation"])
aws.s3.Bucket("cache", tags={"generation": "1"}, opts=opts)

# option: deleteBeforeReplace
opts = pulumi.ResourceOptions(delete_before_replace=True)
aws.s3.Bucket("logs", bucket="acme-logs", opts=opts)

# option: ignoreAllExcept
opts = pulumi.ResourceOptions(ignore_all_except=["task_definition"])
aws.ecs.Service("api", task_definition="api:7", desired_count=2, opts=opts)

# option: descendants
opts = pulumi.ResourceOptions(descendants=[{"type": aws.s3.Bucket, "protect": True}])
archive = pulumi.ComponentResource("acme:data:Archive", "archive", opts=opts)
aws.s3.Bucket("invoices", opts=pulumi.ResourceOptions(parent=archive))

# option: parent
site = pulumi.ComponentResource("acme:web:Site", "site")
aws.s3.Bucket("assets", opts=pulumi.ResourceOptions(parent=site))

# option: dependsOn
group = aws.cloudwatch.LogGroup("worker")
aws.ecs.Service("worker", opts=pulumi.ResourceOptions(depends_on=[group]))

# option: protect
aws.s3.Bucket("backups", opts=pulumi.ResourceOptions(protect=True))

# option: retainOnDelete
aws.kms.Key("signing", opts=pulumi.ResourceOptions(retain_on_delete=True))

# option: deletedWith
uploads = aws.s3.Bucket("uploads", force_destroy=True)
opts = pulumi.ResourceOptions(deleted_with=uploads)
aws.s3.BucketObject("robots.txt", bucket=uploads.id, content="", opts=opts)

# option: replaceWith
cluster = aws.ecs.Cluster("batch")
aws.ecs.Service("batch", opts=pulumi.ResourceOptions(replace_with=[cluster]))

# option: replacementTrigger
opts = pulumi.ResourceOptions(replacement_trigger="rotation-2")
aws.iam.AccessKey("deploy", user="deploy", opts=opts)

# option: provider
ireland = aws.Provider("ireland", region="eu-west-1")
aws.s3.Bucket("replica", opts=pulumi.ResourceOptions(provider=ireland))

# option: providers
tokyo = aws.Provider("tokyo", region="ap-northeast-1")
opts = pulumi.ResourceOptions(providers=[tokyo])
pulumi.ComponentResource("acme:web:Site", "japan", opts=opts)

# option: aliases
opts = pulumi.ResourceOptions(aliases=[pulumi.Alias(name="pictures")])
aws.s3.Bucket("images", opts=opts)

# option: import
opts = pulumi.ResourceOptions(import_="acme-legacy")
aws.s3.Bucket("legacy", bucket="acme-legacy", opts=opts)

# option: id
aws.s3.Bucket("shared", opts=pulumi.ResourceOptions(id="acme-shared"))

# option: urn
reports = aws.s3.Bucket("reports")
reports.urn.apply(lambda urn: aws.s3.Bucket("reports", opts=pulumi.ResourceOptions(urn=urn)))

# option: customTimeouts
opts = pulumi.ResourceOptions(custom_timeouts=pulumi.CustomTimeouts(create="1h"))
aws.rds.Instance("db", instance_class="db.t3.micro", opts=opts)

# option: additionalSecretOutputs
opts = pulumi.ResourceOptions(additional_secret_outputs=["url"])
aws.sqs.Queue("payments", opts=opts)

# option: hideDiffs
opts = pulumi.ResourceOptions(hide_diffs=["dashboardBody"])
aws.cloudwatch.Dashboard("shop", dashboard_name="shop", dashboard_body="{}", opts=opts)

# option: version
aws.s3.Bucket("pinned", opts=pulumi.ResourceOptions(version="7.48.0"))

# option: pluginDownloadURL
opts = pulumi.ResourceOptions(plugin_download_url="https://plugins.example.com")
aws.s3.Bucket("mirrored", opts=opts)

# option: envVarMappings
opts = pulumi.ResourceOptions(env_var_mappings={"AUDIT_PROFILE": "AWS_PROFILE"})
aws.Provider("audit", opts=opts)


# option: transformations
def tag(args: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult:
    props = {**args.props, "tags": {"team": "red"}}
    return pulumi.ResourceTransformationResult(props, args.opts)


aws.s3.Bucket("tagged", opts=pulumi.ResourceOptions(transformations=[tag]))


# option: transforms
def retain(args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult:
    args.opts.retain_on_delete = True
    return pulumi.ResourceTransformResult(args.props, args.opts)


aws.s3.Bucket("retained", opts=pulumi.ResourceOptions(transforms=[retain]))

# option: hooks
announce = pulumi.ResourceHook("announce", lambda args: print("created", args.name))
hooks = pulumi.ResourceHookBinding(after_create=[announce])
aws.s3.Bucket("announced", opts=pulumi.ResourceOptions(hooks=hooks))


# option: stateMigrations
def drop_inputs(args: pulumi.StateMigrationArgs) -> pulumi.StateMigrationResult:
    component, *children = args.old_state
    return pulumi.StateMigrationResult([{**component, "inputs": {}}, *children])


opts = pulumi.ResourceOptions(state_migrations=[drop_inputs])
pulumi.ComponentResource("acme:web:Site", "blog", opts=opts)
