//! Combines a resource's own lifecycle options with those from transformations and rules, before it is sent.

use std::collections::HashMap;
use std::sync::Arc;

use super::declaration::{Edit, Position, ResourceKind, parse_rules};
use super::handle::Runtime;
use super::report::About;
use super::resources::{Identity, Record};
use super::shared::Shared;
use crate::checks::{self, CheckedResource, Lifecycle, Origin, PathSource, Rule, Schema};
use crate::diagnostic::Diagnostic;
use crate::dialect::Dialect;
use crate::input::{Fields, Input, ResourceId};
use crate::options::{ResourceOptions, spelled};
use crate::{Code, Error, Result};

impl Record {
    /// The warning for a component whose lifecycle options none of its children has. It is given once every child is
    /// registered.
    pub(super) fn unused_options_warning(&mut self, dialect: &Dialect) -> Option<Diagnostic> {
        self.sent_before_children = true;
        let unused = self.unused_options.take_if(|_| self.unregistered_children == 0)?;
        Some(unused.reaches_no_child(self.identity.kind == ResourceKind::Remote, dialect))
    }
}

impl Runtime {
    /// Adds a rule for the whole stack, written like one entry of `descendants`. It must come before the resources that
    /// it is for. Any failure fails the run, which would otherwise go on without the rule.
    pub fn add_rule(&self, rule: Input, position: Option<Position>) -> Result<()> {
        let shared = self.shared()?;
        let subject = position.as_ref().map_or("lifecycle".to_owned(), |at| format!("lifecycle at {at}"));
        shared.note_ferrule_only(|| subject.clone());
        let added = parse_rules(Input::List(vec![rule]), position.as_ref(), &shared.settings.dialect)
            .and_then(|rules| {
                let warnings = checks::check_rules(&rules, &shared.settings.dialect);
                shared.add_rules(rules)?;
                self.report_all(About::new(&subject, position.as_ref()), warnings)
            });
        added.map_err(|error| error.of(&subject)).inspect_err(|error| shared.lock().fail(error))
    }

    /// Says what a transformation did to a resource that is declared and not yet registered.
    pub fn transformed(&self, resource: ResourceId, edit: Edit) -> Result<()> {
        self.shared()?.lock().lifecycles.edits.entry(resource).or_default().push(edit);
        Ok(())
    }

    /// Says that the program has registered a stack transformation, which misses the resources declared so far.
    pub fn add_stack_transformation(&self, position: Option<Position>) -> Result<()> {
        let missed = self.shared()?.lock().resources.missed_by("transformation", |_| true);
        missed.map_or(Ok(()), |diagnostic| self.report(diagnostic, None, position))
    }

    /// Says that the binding answers [`Callback::Types`](super::Callback::Types).
    pub fn offer_types(&self) -> Result<()> {
        self.shared()?.lock().lifecycles.offers_types = true;
        Ok(())
    }
}

impl Shared {
    fn add_rules(&self, rules: Vec<Rule>) -> Result<()> {
        let state = &mut *self.lock();
        let made =
            state.resources.records.iter().filter(|record| !record.adopted).map(|record| &record.identity);
        for identity in made {
            let why = match identity.kind {
                ResourceKind::Remote => "whose children it may be for",
                ResourceKind::Custom
                    if rules.iter().any(|rule| rule.options.matches(&identity.type_token)) =>
                {
                    "which it is for"
                }
                _ => continue,
            };
            let message =
                format_args!("it comes after {identity}, {why}; call it before making any resource");
            return Err(Error::new(Code::InvalidUse, message));
        }
        state.lifecycles.add_stack_rules(rules);
        Ok(())
    }

    /// Applies rules to a resource's lifecycle options, and checks them. It reads the resource's types, so it runs on
    /// the program's thread.
    pub fn prepare_lifecycle_options(
        &self,
        id: ResourceId,
        identity: &Identity,
        options: &mut ResourceOptions,
        inputs: &Fields,
        schema: Option<&dyn Schema>,
    ) -> Result<Vec<Diagnostic>> {
        let (dialect, custom) = (&self.settings.dialect, identity.kind == ResourceKind::Custom);
        if !identity.descendants.is_empty() {
            self.note_ferrule_only(|| format!("{identity}: the option `descendants`"));
        }
        if !options.ignore_all_except.is_empty() {
            self.note_ferrule_only(|| {
                format!("{identity}: the option `{}`", spelled("ignore_all_except", dialect))
            });
        }
        let mut warnings = checks::check_rules(&identity.descendants, dialect);
        let (edits, rules) = {
            let state = &mut *self.lock();
            if let Some(parent) = identity.parent {
                let parent = state.resources.get(parent)?;
                parent.unregistered_children -= 1;
                parent.unused_options.take_if(|unused| unused.is_part_of(options));
                let unused =
                    parent.sent_before_children.then(|| parent.unused_options_warning(dialect)).flatten();
                warnings.extend(unused.map(|unused| {
                    Diagnostic::new(
                        unused.code,
                        format!("on its parent, {}, {}", parent.identity, unused.text),
                    )
                }));
            }
            if !custom {
                state.resources.get(id)?.unused_options = Lifecycle::of(options).map(Box::new);
                options.ignore_all_except.clear();
            }
            let lifecycles = &mut state.lifecycles;
            lifecycles.transform_owners.extend(options.transforms.iter().map(|function| (*function, id)));
            let rules =
                if custom { lifecycles.rules_for(identity, &self.rule_usage) } else { Arc::default() };
            (lifecycles.edits.remove(&id).unwrap_or_default(), rules)
        };
        if identity.kind == ResourceKind::Component {
            checks::repair_paths(options);
            return Ok(warnings);
        }
        if !custom && edits.iter().any(|edit| edit.own && !edit.changed) {
            warnings.push(checks::transformations_reach_no_child());
        }
        // A resource that is read or fetched isn't managed, so rules don't apply to it.
        let managed = options.id.is_none() && options.urn.is_none();
        if !managed {
            options.ignore_all_except.clear();
        }

        let origins = Vec::from_iter(
            edits.iter().map(|edit| Origin::function("transformation", edit.position.as_ref(), edit.own)),
        );
        let added = edits
            .iter()
            .zip(&origins)
            .flat_map(|(edit, origin)| edit.added.iter().map(move |text| (text.as_str(), origin)));
        let added = HashMap::<_, _>::from_iter(added);
        let source = |_: &str, text: &str| {
            added.get(text).map_or(PathSource::Constructor, |origin| PathSource::Added(origin))
        };
        let subject = CheckedResource::new(&identity.type_token, inputs, schema, dialect);
        warnings.extend(checks::prepare_paths(
            options,
            source,
            if managed { &rules } else { &[] },
            &subject,
            &self.rule_usage,
        )?);

        if custom {
            self.lock().resources.get(id)?.deleted_first = options.delete_before_replace == Some(true);
            let deleted_first = |upstream| {
                let mut state = self.lock();
                let record = state.resources.get(upstream).ok()?;
                record.deleted_first.then(|| record.identity.name.clone())
            };
            warnings.extend(checks::missed_by_cascade(
                &identity.type_token,
                options,
                inputs,
                deleted_first,
                dialect,
            ));
        }
        Ok(warnings)
    }
}
