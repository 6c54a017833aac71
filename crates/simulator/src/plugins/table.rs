//! What each provider needs in order to answer without credentials and without its cloud.

use std::net::SocketAddr;

use super::error::Result;
use super::kubernetes;
use super::question::Question;

/// How to run one provider offline. The plugin is not asked if it has a setting that is in none of these lists.
pub struct Entry {
    package: &'static str,
    /// Settings that the plugin gets as they are.
    pub passed: &'static [&'static str],
    /// Credentials, and settings that say where or how to connect. The plugin never gets them.
    pub withheld: &'static [&'static str],
    /// Made-up values for those withheld settings that the plugin requires.
    pub dummies: &'static [(&'static str, &'static str)],
    /// Settings that are overridden while the plugin runs. `DiffConfig` gets their real values.
    pub overrides: &'static [(&'static str, &'static str)],
    /// Settings that must be set, since the plugin would otherwise take them from the deployment's environment.
    pub required: &'static [&'static str],
    /// Recognizable values for other such settings, if they are unset, so that `vet` can see where the plugin uses
    /// them.
    pub markers: &'static [(&'static str, &'static str)],
    /// The only major version that this entry is valid for, if there is such a limit.
    pub major: Option<u64>,
    /// Refuses a question whose real answer could differ, although the plugin makes no network call for it here.
    pub vet: fn(Question<'_>) -> Result<()>,
    /// Environment variables. Every plugin gets those of all entries, since one provider may use another's client
    /// library. `STUB` stands for the stub's address.
    environment: &'static [(&'static str, &'static str)],
}

const STUB: &str = "<stub>";
const STUB_HOST: &str = "<stub, without a scheme>";

/// Any provider that isn't in the table.
const OTHER: Entry = Entry {
    package: "",
    passed: &[],
    withheld: &[],
    dummies: &[],
    overrides: &[],
    required: &[],
    markers: &[],
    major: None,
    vet: |_| Ok(()),
    environment: &[
        ("HTTP_PROXY", STUB),
        ("HTTPS_PROXY", STUB),
        ("ALL_PROXY", STUB),
        ("http_proxy", STUB),
        ("https_proxy", STUB),
        ("all_proxy", STUB),
        // Google's and Azure's clients reach their metadata servers without a proxy.
        ("GCE_METADATA_HOST", STUB_HOST),
        ("IDENTITY_ENDPOINT", STUB),
        ("IDENTITY_HEADER", "none"),
    ],
};

static TABLE: [Entry; 4] = [
    Entry {
        package: "aws",
        passed: &[
            "defaultTags",
            "ignoreTags",
            "region",
            "s3UsEast1RegionalEndpoint",
            "s3UsePathStyle",
            "skipRegionValidation",
            "tagPolicyCompliance",
            "userAgents",
        ],
        withheld: &[
            "accessKey",
            "allowedAccountIds",
            "assumeRole",
            "assumeRoleWithWebIdentity",
            "assumeRoles",
            "customCaBundle",
            "ec2MetadataServiceEndpoint",
            "ec2MetadataServiceEndpointMode",
            "endpoints",
            "forbiddenAccountIds",
            "httpProxy",
            "httpsProxy",
            "insecure",
            "noProxy",
            "profile",
            "retryMode",
            "secretKey",
            "sharedConfigFiles",
            "sharedCredentialsFiles",
            "stsRegion",
            "token",
            "tokenBucketRateLimiterCapacity",
            "useDualstackEndpoint",
            "useFipsEndpoint",
        ],
        dummies: &[("accessKey", "none"), ("secretKey", "none")],
        overrides: &[
            ("maxRetries", "1"),
            ("skipCredentialsValidation", "true"),
            ("skipMetadataApiCheck", "true"),
            ("skipRequestingAccountId", "true"),
        ],
        required: &["region"],
        environment: &[
            ("AWS_ENDPOINT_URL", STUB),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_EC2_METADATA_SERVICE_ENDPOINT", STUB),
        ],
        ..OTHER
    },
    Entry {
        package: "kubernetes",
        passed: &[
            "clusterIdentifier",
            "deleteUnreachable",
            "enableConfigMapMutable",
            "enablePatchForce",
            "enableSecretMutable",
            "enableServerSideApply",
            "kubeClientSettings",
            "namespace",
            "suppressDeprecationWarnings",
            "suppressHelmHookWarnings",
            "upsertExistingObjects",
        ],
        withheld: &["cluster", "context", "helmReleaseSettings", "kubeconfig"],
        // With a kubeconfig that it can't parse, the provider continues without a cluster.
        dummies: &[("kubeconfig", "[none]")],
        // Otherwise the provider would report every object as unchanged when it has no cluster.
        overrides: &[("skipUpdateUnreachable", "false")],
        markers: &[("namespace", kubernetes::AMBIENT_NAMESPACE)],
        major: Some(4),
        vet: kubernetes::vet,
        environment: &[("KUBERNETES_MASTER", STUB)],
        ..OTHER
    },
    Entry { package: "random", environment: &[], ..OTHER },
    OTHER,
];

/// A package's entry, if it has one of its own.
pub fn listed(package: &str) -> Option<&'static Entry> {
    TABLE.iter().find(|entry| entry.package == package)
}

/// A package's own entry, or else the entry for all other providers.
pub fn entry(package: &str) -> &'static Entry {
    listed(package).unwrap_or(&OTHER)
}

/// The variables that send a plugin's clients to the stub.
pub fn environment(stub: SocketAddr) -> impl Iterator<Item = (&'static str, String)> {
    TABLE.iter().flat_map(|entry| entry.environment).map(move |&(name, value)| match value {
        STUB => (name, format!("http://{stub}")),
        STUB_HOST => (name, stub.to_string()),
        _ => (name, value.to_owned()),
    })
}
