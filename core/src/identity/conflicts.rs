//! Finds the resources that share an object, and says how to mend each case. The wrong mend deletes the object.

use std::collections::{BTreeSet, HashMap};

use super::object::{Identity, Likeness};
use crate::diagnostic::{Code, Diagnostic};
use crate::dialect::Language;
use crate::prior::alias_code;
use crate::text::shell_word;
use crate::urn::{name_of, type_of};

/// A resource, or an entry of the state, that stands for an object with a fixed identity.
#[derive(Clone)]
pub struct Holder {
    /// Its URN.
    pub urn: String,
    /// Its object.
    pub identity: Identity,
    /// Whether the object stays when the entry is removed: it is external, or has `retainOnDelete`.
    pub leaves_object: bool,
    /// Whether it is the old copy of a replaced resource, which the state still lists.
    pub is_pending: bool,
    /// Whether the state protects it.
    pub is_protected: bool,
    /// Whether other entries of the state refer to it.
    pub has_dependents: bool,
}

impl Holder {
    /// A resource of the program.
    pub fn new(urn: String, identity: Identity) -> Self {
        Self {
            urn,
            identity,
            leaves_object: false,
            is_pending: false,
            is_protected: false,
            has_dependents: false,
        }
    }

    /// How to take the entry out of the state without deleting its object.
    fn how_to_drop(&self) -> String {
        let urn = &self.urn;
        let edit = |change: String| {
            format!(
                "run `pulumi stack export --file state.json`, {change}, and run `pulumi stack import --file state.json`"
            )
        };
        if self.is_pending {
            edit(format!("remove the entry of {urn} that has `\"delete\": true`"))
        } else if self.has_dependents {
            edit(format!("remove the entry of {urn} and that URN wherever other entries list it"))
        } else {
            let force = if self.is_protected { "--force " } else { "" };
            format!("run `pulumi state delete {force}{}`, never with --target-dependents", shell_word(urn))
        }
    }
}

/// Holders, indexed by identity.
#[derive(Default)]
pub struct Holders {
    all: Vec<Holder>,
    by_key: HashMap<Vec<String>, Vec<usize>>,
    by_urn: HashMap<String, usize>,
}

impl FromIterator<Holder> for Holders {
    fn from_iter<I: IntoIterator<Item = Holder>>(holders: I) -> Self {
        let mut index = Self { all: holders.into_iter().collect(), ..Self::default() };
        for (at, holder) in index.all.iter().enumerate() {
            holder.identity.keys().for_each(|key| index.by_key.entry(key.clone()).or_default().push(at));
            index.by_urn.extend((!holder.is_pending).then(|| (holder.urn.clone(), at)));
        }
        index
    }
}

impl Holders {
    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = &Holder> {
        self.all.iter()
    }

    /// The one with this URN that isn't pending deletion.
    pub fn get(&self, urn: &str) -> Option<&Holder> {
        self.by_urn.get(urn).map(|at| &self.all[*at])
    }

    /// Among those that `is_candidate` accepts, the one that is most like `identity`.
    fn most_like(
        &self,
        identity: &Identity,
        is_candidate: impl Fn(&Holder) -> bool,
    ) -> Option<(&Holder, Likeness)> {
        let near = BTreeSet::from_iter(identity.keys().filter_map(|key| self.by_key.get(key)).flatten());
        let near = near.into_iter().map(|at| &self.all[*at]).filter(|it| is_candidate(it));
        let compared = near.map(|it| (it, it.identity.compare(identity)));
        compared.filter(|it| it.1 != Likeness::Different).rev().max_by_key(|it| it.1)
    }

    /// Called on the prior state, before `new` is created: finds another entry whose object it would take. `own` is
    /// the URN of its own entry, and `is_declared` says whether the program still has an entry's resource.
    pub fn taken_by(
        &self,
        new: &Holder,
        own: Option<&str>,
        is_declared: impl Fn(&str) -> bool,
        language: Language,
    ) -> Option<(&Holder, Diagnostic)> {
        let own_entry = own.and_then(|urn| self.get(urn));
        if own_entry.is_some_and(|it| it.identity.compare(&new.identity) != Likeness::Different) {
            return None;
        }
        // A resource that moves on to another object deletes its old one, which a second declaration may still need.
        let is_twin = |it: &Holder| !it.is_pending && Some(&*it.urn) != own && is_declared(&it.urn);
        if let Some(old) = own_entry.filter(|it| !it.leaves_object && new.identity.has_name())
            && let Some((twin, Likeness::Same)) = self.most_like(&old.identity, is_twin)
        {
            let text = format!(
                "replacing `{}` would delete the object that `{}` stands for too. To keep it, {}",
                name_of(&old.urn),
                name_of(&twin.urn),
                old.how_to_drop()
            );
            return Some((old, Diagnostic::new(Code::SameObject, text)));
        }
        let (old, likeness) =
            self.most_like(&new.identity, |it| !it.leaves_object && Some(&*it.urn) != own)?;
        if likeness == Likeness::Possible {
            return Some((old, possibly_shared(&new.urn, &old.urn)));
        }
        let (name, old_name) = (name_of(&new.urn), name_of(&old.urn));
        let mend = if old.is_pending {
            format!("To keep it, {}", old.how_to_drop())
        } else if own.is_none() && !is_declared(&old.urn) {
            let alias = alias_code(language, &old.urn, &new.urn);
            format!(
                "If `{name}` is `{old_name}` renamed or moved, give it {alias}, or run `ferrule refactor --write`"
            )
        } else {
            "If the names come from positions in a list, name each item by a key of its own and run `ferrule refactor \
             --write`, since aliases can't shift. If the program declares the object twice, remove the newer \
             declaration. Otherwise give up the name in one deployment, and take it in the next"
                .to_owned()
        };
        let text = format!(
            "`{name}` would stand for the same object as `{old_name}` ({}) in the state, and deleting or replacing \
             `{old_name}` would then delete it. {mend}",
            type_of(&old.urn)
        );
        Some((old, Diagnostic::new(Code::SameObject, text)))
    }

    /// Called on the resources that stay: finds one whose object the deletion of `old` would remove.
    pub fn lost_with(&self, old: &Holder) -> Option<Diagnostic> {
        let (survivor, likeness) = self.most_like(&old.identity, |_| !old.leaves_object)?;
        if likeness == Likeness::Possible {
            return Some(possibly_shared(&survivor.urn, &old.urn));
        }
        let (name, old_name, type_token) = (name_of(&survivor.urn), name_of(&old.urn), type_of(&old.urn));
        let text = match (survivor.urn == old.urn, old.is_pending) {
            (true, false) => format!(
                "the replacement of `{name}` ({type_token}) is the same object as the old one, which is deleted \
                 afterwards. Set deleteBeforeReplace on it, or undo what causes the replacement"
            ),
            (true, true) => format!(
                "the replacement of `{name}` ({type_token}) is the same object as the old one, so deleting the old one \
                 would delete it. To keep it, {}. Set deleteBeforeReplace on it for later replacements",
                old.how_to_drop()
            ),
            (false, _) => format!(
                "deleting `{old_name}` ({type_token}) would delete the object that `{name}` stands for. It is too late \
                 for an alias, which would delete it too. To keep it, {}",
                old.how_to_drop()
            ),
        };
        Some(Diagnostic::new(Code::SameObject, text))
    }

    /// Called on the resources that stay: a warning for each that shares its object with an earlier one.
    pub fn shared(&self) -> Vec<Diagnostic> {
        let warnings = self.all.iter().filter(|it| !it.leaves_object).filter_map(|holder| {
            let is_earlier = |it: &Holder| !it.leaves_object && it.urn < holder.urn;
            let (other, _) = self.most_like(&holder.identity, is_earlier).filter(|it| it.1 == Likeness::Same)?;
            let text = format!(
                "`{}` and `{}` ({}) stand for one object, so deleting either deletes it. Remove one from the program, \
                 and from the state with `pulumi state delete`",
                name_of(&other.urn),
                name_of(&holder.urn),
                type_of(&holder.urn)
            );
            Some(Diagnostic::new(Code::SharedObject, text))
        });
        warnings.collect()
    }
}

fn possibly_shared(survivor: &str, old: &str) -> Diagnostic {
    let text = format!(
        "`{}` names the same object as `{}` ({}) if their providers act in the same account, region or cluster, which \
         Ferrule can't tell. In that case, deleting one deletes both",
        name_of(survivor),
        name_of(old),
        type_of(old)
    );
    Diagnostic::new(Code::SharedObject, text)
}

/// For the types without a fixed identity: a warning for each deleted resource that has the id of one that stays. Both
/// lists have URNs and ids.
pub fn equal_ids<'a>(
    deleted: impl IntoIterator<Item = (&'a str, &'a str)>,
    survivors: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Vec<Diagnostic> {
    // Providers give these ids to every resource that has no object of its own.
    let is_telling = |(urn, id): &(&str, &str)| {
        !["", "none", "-"].contains(id)
            && !type_of(urn).ends_with("Patch")
            && !super::table::has_identity(type_of(urn))
    };
    let by_id = HashMap::<_, _>::from_iter(survivors.into_iter().map(|(urn, id)| ((type_of(urn), id), urn)));
    let warnings = deleted.into_iter().filter(is_telling).filter_map(|(urn, id)| {
        let survivor = by_id.get(&(type_of(urn), id))?;
        let text = format!(
            "`{}` ({}) is deleted, and has the same id as `{}`. If the two are one object, that deletes both",
            name_of(urn),
            type_of(urn),
            name_of(survivor)
        );
        Some(Diagnostic::new(Code::SharedObject, text))
    });
    warnings.collect()
}
