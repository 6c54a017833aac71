//! The types whose objects have a fixed identity, and the properties that make it up.

/// Where a name is unique.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// In an AWS account.
    Account,
    /// In one region of an AWS account.
    Region,
    /// In a Kubernetes cluster.
    Cluster,
}

/// One kind of object.
pub struct Row {
    /// The types that manage such an object, without their package.
    pub types: &'static [&'static str],
    /// The properties that name it. An optional one is followed by `=` and its default.
    pub fields: &'static [&'static str],
    /// Where that name is unique.
    pub scope: Scope,
    /// The outputs that name it in any account and region, written like `fields`.
    pub(super) unique: &'static [&'static str],
    /// The properties that mean the same in any letter case.
    pub(super) caseless: &'static [&'static str],
    /// The properties that hold a DNS name, which also means the same with a final dot.
    pub(super) dns_names: &'static [&'static str],
}

const fn regional(types: &'static [&'static str], fields: &'static [&'static str]) -> Row {
    Row { types, fields, scope: Scope::Region, unique: &["arn"], caseless: &[], dns_names: &[] }
}

const fn global(types: &'static [&'static str], fields: &'static [&'static str]) -> Row {
    Row { scope: Scope::Account, ..regional(types, fields) }
}

/// The first field names a role, user or group, which IAM reads in any letter case.
const fn iam(types: &'static [&'static str], fields: &'static [&'static str]) -> Row {
    Row { caseless: fields.split_at(1).0, ..global(types, fields) }
}

/// The rows for the package `aws`. Kubernetes objects all share one rule.
pub const TABLE: &[Row] = &[
    regional(&["cloudwatch/eventRule:EventRule"], &["name", "eventBusName=default"]),
    // Its `arn` is that of the destination, which many targets may share.
    Row {
        unique: &[],
        ..regional(&["cloudwatch/eventTarget:EventTarget"], &["rule", "targetId", "eventBusName=default"])
    },
    regional(&["cloudwatch/logGroup:LogGroup"], &["name"]),
    regional(&["cloudwatch/metricAlarm:MetricAlarm"], &["name"]),
    regional(&["ecr/lifecyclePolicy:LifecyclePolicy"], &["repository"]),
    regional(&["ecr/repositoryPolicy:RepositoryPolicy"], &["repository"]),
    regional(&["ecs/cluster:Cluster"], &["name"]),
    iam(&["iam/group:Group"], &["name"]),
    iam(&["iam/groupPolicy:GroupPolicy"], &["group", "name"]),
    iam(&["iam/groupPolicyAttachment:GroupPolicyAttachment"], &["group", "policyArn"]),
    iam(&["iam/role:Role"], &["name"]),
    iam(&["iam/rolePolicy:RolePolicy"], &["role", "name"]),
    iam(&["iam/rolePolicyAttachment:RolePolicyAttachment"], &["role", "policyArn"]),
    iam(&["iam/user:User"], &["name"]),
    iam(&["iam/userPolicy:UserPolicy"], &["user", "name"]),
    iam(&["iam/userPolicyAttachment:UserPolicyAttachment"], &["user", "policyArn"]),
    // `name` may be relative to the zone, or empty for its apex.
    Row {
        unique: &["zoneId", "fqdn", "type", "setIdentifier="],
        dns_names: &["name", "fqdn"],
        ..global(&["route53/record:Record"], &["zoneId", "name=", "type", "setIdentifier="])
    },
    global(&["s3/bucket:Bucket", "s3/bucketV2:BucketV2"], &["bucket"]),
    global(
        &[
            "s3/bucketCorsConfiguration:BucketCorsConfiguration",
            "s3/bucketCorsConfigurationV2:BucketCorsConfigurationV2",
        ],
        &["bucket"],
    ),
    global(
        &[
            "s3/bucketLifecycleConfiguration:BucketLifecycleConfiguration",
            "s3/bucketLifecycleConfigurationV2:BucketLifecycleConfigurationV2",
        ],
        &["bucket"],
    ),
    global(&["s3/bucketLogging:BucketLogging", "s3/bucketLoggingV2:BucketLoggingV2"], &["bucket"]),
    global(&["s3/bucketNotification:BucketNotification"], &["bucket"]),
    global(&["s3/bucketObject:BucketObject", "s3/bucketObjectv2:BucketObjectv2"], &["bucket", "key"]),
    global(&["s3/bucketOwnershipControls:BucketOwnershipControls"], &["bucket"]),
    global(&["s3/bucketPolicy:BucketPolicy"], &["bucket"]),
    global(&["s3/bucketPublicAccessBlock:BucketPublicAccessBlock"], &["bucket"]),
    global(&["s3/bucketReplicationConfig:BucketReplicationConfig"], &["bucket"]),
    global(
        &[
            "s3/bucketServerSideEncryptionConfiguration:BucketServerSideEncryptionConfiguration",
            "s3/bucketServerSideEncryptionConfigurationV2:BucketServerSideEncryptionConfigurationV2",
        ],
        &["bucket"],
    ),
    global(
        &["s3/bucketVersioning:BucketVersioning", "s3/bucketVersioningV2:BucketVersioningV2"],
        &["bucket"],
    ),
    global(
        &[
            "s3/bucketWebsiteConfiguration:BucketWebsiteConfiguration",
            "s3/bucketWebsiteConfigurationV2:BucketWebsiteConfigurationV2",
        ],
        &["bucket"],
    ),
    regional(&["secretsmanager/secretPolicy:SecretPolicy"], &["secretArn"]),
    regional(&["sns/topic:Topic"], &["name"]),
    regional(&["sns/topicPolicy:TopicPolicy"], &["arn"]),
    regional(&["sns/topicSubscription:TopicSubscription"], &["topic", "protocol", "endpoint"]),
    regional(&["sqs/queue:Queue"], &["name"]),
    regional(&["sqs/queuePolicy:QueuePolicy"], &["queueUrl"]),
    regional(&["ssm/parameter:Parameter"], &["name"]),
];

pub(super) fn aws_row(type_token: &str) -> Option<&'static Row> {
    let name = type_token.strip_prefix("aws:")?;
    TABLE.iter().find(|row| row.types.contains(&name))
}

/// The API group and kind of a Kubernetes object. One object is served under every version of its group. A Patch owns
/// only some fields of an object, and a List or a Helm release stands for several.
pub(super) fn kubernetes_kind(type_token: &str) -> Option<(&str, &str)> {
    let (api, kind) = type_token.strip_prefix("kubernetes:")?.split_once(':')?;
    let (group, _) = api.split_once('/')?;
    let is_object = !["helm.sh", "kustomize", "yaml"].contains(&group);
    (is_object && !kind.ends_with("Patch") && !kind.ends_with("List")).then_some((group, kind))
}

/// Whether objects of this type have a fixed identity.
pub fn has_identity(type_token: &str) -> bool {
    aws_row(type_token).is_some() || kubernetes_kind(type_token).is_some()
}
