//! Programs as data, and the rounds of `ferrule refactor` on them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use ferrule_core::monitor::call;
use ferrule_core::moves::{Moves, StackMoves};
use ferrule_core::urn::{self, STACK_TYPE};
use ferrule_core::value::Value;
use ferrule_core::wire::encode;
use ferrule_core::wire::proto::register_resource_request::PropertyDependencies;
use ferrule_core::wire::proto::{self, RegisterResourceRequest as Request, RegisterResourceResponse};
use ferrule_plan::refactor::Proposal;
use ferrule_plan::{Plan, State};
use ferrule_simulator::{Setup, Simulator};
use serde_json::{Value as Json, json};

/// A resource. The top-level input `"@3"` is the id of the resource whose `id` is 3.
#[derive(Clone, Debug)]
pub struct Item {
    /// The same in each version of the program.
    pub id: usize,
    /// A type that ends in `Group` is a component's.
    pub type_token: &'static str,
    pub name: String,
    pub parent: Option<usize>,
    pub inputs: Json,
}

impl Item {
    pub fn is_component(&self) -> bool {
        self.type_token.ends_with("Group")
    }

    fn sources(&self) -> impl Iterator<Item = (&String, usize)> {
        let inputs = self.inputs.as_object().unwrap().iter();
        inputs.filter_map(|(key, value)| Some((key, value.as_str()?.strip_prefix('@')?.parse().ok()?)))
    }

    pub fn needs(&self, id: usize) -> bool {
        self.parent == Some(id) || self.sources().any(|(_, source)| source == id)
    }
}

pub struct Run {
    pub plan: Plan,
    pub state: Arc<State>,
    pub urns: BTreeMap<usize, String>,
}

/// Registers each item after those that it needs, with the aliases that the SDK makes of the moves. A change of `key`,
/// `role` or `bucket` replaces a resource.
pub fn deploy(old: &Arc<State>, program: &[Item], moves: &Moves) -> Run {
    let custom = program.iter().filter(|it| !it.is_component());
    let rules = custom.map(|it| (it.type_token.to_owned(), json!({"forceNew": ["key", "role", "bucket"]})));
    let setup =
        Setup { rules: serde_json::from_value(Json::Object(rules.collect())).unwrap(), ..Setup::default() };
    let simulator = Simulator::new(&setup, old.clone());
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let send = |request: Request| runtime.block_on(call(&simulator, request)).unwrap();
    let root = send(Request { r#type: STACK_TYPE.into(), name: "project-dev".into(), ..Request::default() });
    let mut stack = StackMoves::new(moves.clone(), old.iter().map(|it| (&*it.urn, &*it.parent)));
    let mut answers: HashMap<usize, RegisterResourceResponse> = HashMap::new();
    let mut waiting = std::collections::VecDeque::from_iter(program);
    while let Some(item) = waiting.pop_front() {
        if !item.sources().map(|it| it.1).chain(item.parent).all(|id| answers.contains_key(&id)) {
            waiting.push_back(item);
            continue;
        }
        let Value::Map(mut inputs) = Value::from(item.inputs.clone()) else { panic!("inputs are a map") };
        let mut request = Request {
            r#type: item.type_token.into(),
            name: item.name.clone(),
            custom: !item.is_component(),
            parent: item.parent.map_or(&root, |id| &answers[&id]).urn.clone(),
            ..Request::default()
        };
        for (key, source) in item.sources() {
            let RegisterResourceResponse { urn, id, .. } = &answers[&source];
            // As in a preview, a resource that is yet to be created has no id.
            let is_known = old.resources.is_empty() || old.iter().any(|it| it.id == *id);
            inputs.insert(key.clone(), if is_known { id.as_str().into() } else { Value::Unknown });
            request
                .property_dependencies
                .insert(key.clone(), PropertyDependencies { urns: vec![urn.clone()] });
            request.dependencies.push(urn.clone());
        }
        let urn = urn::create("dev", "project", &request.parent, item.type_token, &item.name);
        let aliases = stack.aliases(&urn, &request.parent, None).into_iter();
        request.aliases =
            aliases.map(|urn| proto::Alias { alias: Some(proto::alias::Alias::Urn(urn)) }).collect();
        request.object = Some(encode(&inputs));
        answers.insert(item.id, send(request));
    }
    let (mut plan, state) = simulator.finish(None);
    // A preview lists deleted children before their parents.
    plan.before.reverse();
    assert!(plan.error.is_none(), "{:?}", plan.error);
    Run { plan, state: state.into(), urns: answers.into_iter().map(|(id, it)| (id, it.urn)).collect() }
}

pub struct Refactor {
    pub before: Run,
    /// The run with the proposal's moves.
    pub after: Run,
    pub proposal: Proposal,
}

/// Deploys `before`, and finds the moves for `after` as the command does.
pub fn refactor(before: &[Item], after: &[Item], existing: &Moves) -> Refactor {
    let before = deploy(&Arc::default(), before, &Moves::default());
    let mut proposal = Proposal::new(&deploy(&before.state, after, existing).plan, existing.clone());
    for _ in 0..6 {
        let after = deploy(&before.state, after, &proposal.moves);
        if proposal.review(&after.plan).unwrap() {
            return Refactor { before, after, proposal };
        }
    }
    panic!("the moves keep changing");
}

impl Refactor {
    /// The ids of the items that take over an entry under another URN, each after the id of that entry's item.
    pub fn renames(&self) -> Vec<(usize, usize)> {
        let id = |run: &Run, urn: &str| *run.urns.iter().find(|it| it.1 == urn).unwrap().0;
        let renamed = self.after.plan.existing.iter().filter(|it| it.urn != it.new_urn);
        renamed.map(|it| (id(&self.before, &it.urn), id(&self.after, &it.new_urn))).collect()
    }
}
