//! The requests that the engine rejects before it looks at any state.

use ferrule_core::urn::{PROVIDER_PREFIX, Urn};
use ferrule_core::wire::proto::alias::Alias;

use super::settings::Settings;
use crate::messages::{
    Result,
    failures::{self, Refusal},
};
use crate::monitor::Goal;
use crate::providers::configuration::package_of;

pub fn check(goal: &Goal, settings: &Settings) -> Result<()> {
    let refuse = |refusal| Err(failures::refused(&goal.urn, refusal));
    let options = &goal.options;
    for alias in &options.aliases {
        if let Some(Alias::Urn(text)) = &alias.alias
            && Urn::parse(text).is_none()
        {
            return refuse(Refusal::Alias(text));
        }
    }
    if !goal.custom && !goal.remote {
        return Ok(());
    }
    if goal.type_token.matches(':').count() < 2 {
        return refuse(Refusal::Type(&goal.type_token));
    }
    if !options.version.is_empty() && semver::Version::parse(&options.version).is_err() {
        return refuse(Refusal::Version(&options.version));
    }
    let timeouts =
        options.custom_timeouts.iter().flat_map(|it| [&it.create, &it.update, &it.delete, &it.read]);
    if let Some(text) = timeouts.filter(|_| goal.custom).find(|text| !text.is_empty() && !is_duration(text)) {
        return refuse(Refusal::Timeout(text));
    }
    if goal.type_token.starts_with(PROVIDER_PREFIX) {
        return Ok(());
    }
    check_provider(&goal.urn, &goal.type_token, &options.provider, settings)
}

/// Rejects the use of a disabled default provider. `subject` is a resource's URN or a function's token.
pub fn check_provider(subject: &str, token: &str, provider: &str, settings: &Settings) -> Result<()> {
    let package = package_of(token);
    if provider.is_empty() && settings.disables_default_provider(package) {
        return Err(failures::refused(subject, Refusal::DefaultProvider(package)));
    }
    Ok(())
}

/// Whether Go parses this as a duration: numbers, each with a unit, as in `1h30m` or `1.5s`.
fn is_duration(text: &str) -> bool {
    let is_numeral = |c: char| c.is_ascii_digit() || c == '.';
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let mut numbers = text.split(|c| !is_numeral(c)).filter(|it| !it.is_empty());
    let mut units = text.split(is_numeral).filter(|it| !it.is_empty());
    text == "0"
        || text.starts_with(is_numeral)
            && !text.ends_with(is_numeral)
            && numbers.all(|number| number.parse::<f64>().is_ok())
            && units.all(|unit| ["ns", "us", "µs", "μs", "ms", "s", "m", "h"].contains(&unit))
}
