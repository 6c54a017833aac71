//! What an engine may or may not support.

/// A capability of the engine. The number is its place in the engine's own list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after the option or value that needs it")]
pub enum Feature {
    Secrets = 0,
    ResourceReferences = 1,
    OutputValues = 2,
    AliasSpecs = 3,
    ReplacementTrigger = 4,
    DeletedWith = 5,
    ReplaceWith = 6,
    Transforms = 7,
    InvokeTransforms = 8,
    Parameterization = 9,
    ResourceHooks = 10,
    ErrorHooks = 11,
    InvokeDependsOn = 14,
    StateMigrations = 16,
}

impl Feature {
    /// The features that engines without `GetDeploymentInfo` are asked for by name.
    pub const NAMED: [(Self, &str); 12] = [
        (Self::Secrets, "secrets"),
        (Self::ResourceReferences, "resourceReferences"),
        (Self::OutputValues, "outputValues"),
        (Self::AliasSpecs, "aliasSpecs"),
        (Self::ReplacementTrigger, "replacementTrigger"),
        (Self::DeletedWith, "deletedWith"),
        (Self::ReplaceWith, "replaceWith"),
        (Self::Transforms, "transforms"),
        (Self::InvokeTransforms, "invokeTransforms"),
        (Self::Parameterization, "parameterization"),
        (Self::ResourceHooks, "resourceHooks"),
        (Self::ErrorHooks, "errorHooks"),
    ];

    /// Every feature that Ferrule knows.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMED
            .into_iter()
            .map(|(feature, _)| feature)
            .chain([Self::InvokeDependsOn, Self::StateMigrations])
    }
}

/// A set of features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features(u32);

impl Features {
    /// Whether the feature is in the set.
    pub fn has(self, feature: Feature) -> bool {
        self.0 & (1 << feature as u32) != 0
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        Self(features.into_iter().fold(0, |set, feature| set | (1 << feature as u32)))
    }
}
