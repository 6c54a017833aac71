//! Explains why a run makes no progress, and finds dependency cycles.

use std::collections::HashMap;

use super::resources::{Identity, Parked, Resources};
use crate::input::ResourceId;
use crate::{Code, Error, text};

/// Something that the binding is still waiting for.
#[derive(Clone, Debug, Default)]
pub struct Wait {
    /// The resource whose registration it holds up, if any.
    pub resource: Option<ResourceId>,
    /// What it is: "the input `v`", "the apply at main.py:3".
    pub what: String,
    /// The resources that it certainly waits for.
    pub on: Vec<ResourceId>,
}

/// How many waits, and how many links of a cycle, a message lists.
const MOST_WAITS: usize = 3;
const MOST_LINKS: usize = 12;

const NEVER_SETTLED: &str = "never settled; look for something awaited that is never resolved";

pub(super) struct Stall<'a> {
    resources: &'a Resources,
    waits: &'a [Wait],
    /// For each unregistered resource, the unregistered resources that it waits for.
    links: HashMap<ResourceId, Vec<Link<'a>>>,
}

#[derive(Clone, Copy)]
struct Link<'a> {
    to: ResourceId,
    through: Through<'a>,
}

#[derive(Clone, Copy)]
enum Through<'a> {
    Core(&'a Parked),
    Host(&'a str),
}

impl<'a> Stall<'a> {
    pub fn new(resources: &'a Resources, waits: &'a [Wait]) -> Self {
        let mut stall = Self { resources, waits, links: HashMap::new() };
        // A component may finish making its children while its own registration waits, so that wait is no link.
        let parked = resources.iter().filter_map(|(id, record)| {
            let parked = record.parked.as_ref().filter(|parked| !parked.for_children)?;
            Some((id, Link { to: parked.on, through: Through::Core(parked) }))
        });
        let held = waits.iter().flat_map(|wait| {
            let link = |to: &ResourceId| {
                Some((wait.resource?, Link { to: *to, through: Through::Host(&wait.what) }))
            };
            wait.on.iter().filter_map(link)
        });
        for (from, link) in parked.chain(held) {
            if stall.is_open(from) && stall.is_open(link.to) {
                stall.links.entry(from).or_default().push(link);
            }
        }
        stall
    }

    fn is_open(&self, id: ResourceId) -> bool {
        self.resources.records.get(id.0 as usize).is_some_and(|record| record.outcome.is_none())
    }

    fn identity(&self, id: ResourceId) -> &Identity {
        &self.resources.records[id.0 as usize].identity
    }

    /// The failure of resources that wait for each other, if some do.
    pub fn cycle(&self) -> Option<Error> {
        let mut cycle = self.find_cycle()?;
        let oldest = (0..cycle.len()).min_by_key(|at| cycle[*at].0)?;
        cycle.rotate_left(oldest);
        let mut links =
            Vec::from_iter(cycle.iter().take(MOST_LINKS).map(|(from, link)| self.describe(*from, *link)));
        if cycle.len() > MOST_LINKS {
            links.push(format!("and so on, through {} more", cycle.len() - MOST_LINKS));
        }
        let message =
            format_args!("it is in a circular dependency: {}. Remove one of these links", links.join("; "));
        Some(Error::new(Code::Deadlock, message).of(self.identity(cycle[0].0)))
    }

    /// A depth-first search without recursion, since a chain of resources may be of any length.
    fn find_cycle(&self) -> Option<Vec<(ResourceId, Link<'a>)>> {
        let mut followed = HashMap::<ResourceId, usize>::new();
        let mut on_trail = HashMap::<ResourceId, usize>::new();
        let mut trail = Vec::<(ResourceId, Link<'a>)>::new();
        for (mut here, _) in self.resources.iter() {
            loop {
                let next = self.links.get(&here).and_then(|links| {
                    let followed = followed.entry(here).or_default();
                    links.get(*followed).inspect(|_| *followed += 1)
                });
                if let Some(link) = next {
                    on_trail.insert(here, trail.len());
                    trail.push((here, *link));
                    if let Some(start) = on_trail.get(&link.to) {
                        return Some(trail.split_off(*start));
                    }
                    here = link.to;
                } else {
                    let Some((back, _)) = trail.pop() else { break };
                    on_trail.remove(&back);
                    here = back;
                }
            }
        }
        None
    }

    fn describe(&self, from: ResourceId, link: Link<'_>) -> String {
        let (waiter, awaited) = (self.identity(from), self.identity(link.to));
        let name = &waiter.name;
        let parked = match link.through {
            Through::Host(what) => return format!("{what} of \"{name}\" waits for {awaited}"),
            Through::Core(parked) => parked,
        };
        let what = parked.option.map_or("an input".to_owned(), |option| format!("the option {option}"));
        match parked.component {
            Some(component) => {
                let own = if waiter.parent == Some(component) { "its own parent, " } else { "" };
                let component = self.identity(component);
                format!("{what} of \"{name}\" names {own}{component}, and so waits for {awaited} under it")
            }
            None => format!("{what} of \"{name}\" waits for {awaited}"),
        }
    }

    /// The waits that don't depend on another unregistered resource, each with the resource that it blocks.
    fn causes(&self) -> Vec<(Option<&Identity>, &str)> {
        let at_bottom = |wait: &&Wait| !wait.on.iter().any(|id| self.is_open(*id));
        let mut causes = Vec::from_iter(self.waits.iter().filter(at_bottom).map(|wait| {
            (wait.resource.filter(|id| self.is_open(*id)).map(|id| self.identity(id)), wait.what.as_str())
        }));
        let explained =
            std::collections::HashSet::<_>::from_iter(self.waits.iter().filter_map(|wait| wait.resource));
        for (id, record) in self.resources.iter().filter(|(id, _)| !explained.contains(id)) {
            if record.outcome.is_none() && !record.submitted {
                causes.push((Some(&record.identity), "an input or option"));
            } else if record.initializing && Some(id) != self.resources.root {
                causes.push((Some(&record.identity), "its initialization"));
            }
        }
        causes.sort_by_key(|(resource, _)| resource.is_none());
        if causes.is_empty() {
            let open =
                self.resources.iter().filter(|(_, record)| record.outcome.is_none() || record.initializing);
            causes.extend(open.map(|(_, record)| (Some(&*record.identity), "the program")));
        }
        causes
    }

    /// Describes what the run waits for, unless everything is registered.
    pub fn awaited(&self) -> Option<String> {
        let causes = self.causes();
        let mut parts = Vec::from_iter(causes.iter().take(MOST_WAITS).map(|cause| match cause {
            (Some(resource), what) => format!("{resource} waits for {what}"),
            (None, what) => format!("the run waits for {what}"),
        }));
        if causes.len() > MOST_WAITS {
            parts.push(format!("and {} more", causes.len() - MOST_WAITS));
        }
        (!parts.is_empty()).then(|| text::escape(&parts.join("; ")).into_owned())
    }

    /// The error for a run that can make no more progress, unless everything is registered.
    pub fn proof(&self) -> Option<Error> {
        self.cycle().or_else(|| {
            let (resource, what) = *self.causes().first()?;
            let error = Error::new(Code::Deadlock, format_args!("{what} {NEVER_SETTLED}"));
            Some(resource.into_iter().fold(error, Error::of))
        })
    }
}
