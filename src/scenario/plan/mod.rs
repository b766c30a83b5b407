//! A checked scenario: names are numbers, expressions are compiled, and constants are folded.

mod agent;
mod billing;
mod expressions;
mod prompts;
mod team;
mod visit;

pub(crate) use super::ids::*;
pub(crate) use agent::*;
pub(crate) use billing::*;
pub(crate) use expressions::*;
pub(crate) use team::*;

use super::file::{McpFile, Merge, Tokenizer};
use super::jinja::Jinja;
use super::quantity::Quantity;
use super::setup::Setup;
use crate::billing::Price;
use crate::mapping::Mapping;
use crate::mapping::construct::{Orchestrator, Role};
use crate::mapping::rules::Rules;
use crate::source::yaml::Place;
use minijinja::Value;
use std::ops::Index;

macro_rules! index_by_id {
    ($($id:ident => $field:ident: $item:ty,)*) => {$(
        impl Index<$id> for Plan {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}

index_by_id! {
    AgentId => agents: Agent,
    TeamId => teams: Team,
    ToolId => tools: Tool,
    ModelId => models: Model,
    KeyId => keys: Key,
    TopicId => topics: Topic,
    LockId => locks: String,
    DrawSiteId => sites: DrawSite,
    RuleSetId => rule_sets: RuleSet,
}

pub struct Plan {
    pub(crate) name: String,

    /// Turns a `Place` into a file, line and column.
    pub document: super::origin::Origin,
    /// All that is needed to load this plan again, except the text of a generated scenario.
    pub(crate) setup: Setup,
    pub(crate) framework: Option<Mapping>,
    pub(crate) requests: Vec<Request>,
    /// The root, then every agent, team and lead.
    pub(crate) agents: Vec<Agent>,
    /// The teams, of which the first is the root's.
    pub(crate) teams: Vec<Team>,
    pub(crate) tools: Vec<Tool>,
    pub(crate) models: Vec<Model>,
    /// The ways in which its models count tokens. There are none if every call is a plain sum of texts.
    pub(crate) meters: Vec<Meter>,
    /// The number of groups of agents whose requests may begin alike. It is 0 if nothing is cached.
    pub(crate) cache_groups: usize,
    /// Some agent compacts, clears or trims its history by size.
    pub(crate) shortens: bool,
    pub(crate) keys: Vec<Key>,
    pub(crate) topics: Vec<Topic>,
    pub(crate) locks: Vec<String>,
    pub(crate) sites: Vec<DrawSite>,
    pub(crate) rule_sets: Vec<RuleSet>,
    pub(crate) texts: Vec<String>,
    pub(crate) limits: Limits,
    pub(crate) deployment: super::deployment::Deployment,
    pub(crate) expectations: Vec<Expectation>,
    pub(crate) jinja: Jinja,
    pub(crate) tokenizer: Tokenizer,
    /// The number of rules with `once`.
    pub(crate) once_rules: usize,
    /// Some expression reads the text of a message.
    pub(crate) reads_text: bool,
    /// Some expression reads `speakers`.
    pub(crate) reads_speakers: bool,
    /// Some expression reads `tokens`, `cost` or `seconds`.
    pub(crate) reads_totals: bool,
    /// Some key can hold a value that has not been decided.
    pub(crate) has_unknowns: bool,
    /// Some tool or agent needs an approval.
    pub(crate) has_approvals: bool,
    /// Some condition reads `params`.
    pub(crate) has_switches: bool,
    /// The reason why the framework would refuse to build this design.
    pub(crate) refusal: Option<(Place, String)>,
    /// Warnings about keys that are stated and have no effect.
    pub(crate) warnings: Vec<String>,
}

impl Plan {
    pub(crate) fn orchestrator(&self) -> Orchestrator {
        self.teams[0].orchestrator
    }

    pub(crate) fn agent_ids(&self) -> impl Iterator<Item = AgentId> + use<> {
        (1..self.agents.len() as u32).map(AgentId)
    }

    pub(crate) fn agent_named(&self, name: &str) -> Option<AgentId> {
        self.agent_ids().find(|&id| self[id].name == name)
    }

    /// The rules of every agent's policy.
    pub(crate) fn policy_rules(&self) -> impl Iterator<Item = &Rule> {
        self.agents.iter().flat_map(|agent| &agent.policy)
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.teams.iter().flat_map(|team| &team.graph.edges)
    }

    pub(crate) fn edges_from(&self, id: AgentId) -> impl Iterator<Item = &Edge> {
        let graph = &self[self[id].member_of].graph;
        self[id]
            .edges
            .iter()
            .map(|outlet| &graph.edges[outlet.edge as usize])
    }

    pub(crate) fn rules(&self, set: RuleSetId, role: Role) -> &Rules {
        &self[set].0[role as usize]
    }

    /// Whether `agent` is `outer` or stands anywhere inside it.
    pub(crate) fn is_within(&self, mut agent: AgentId, outer: AgentId) -> bool {
        while agent != outer && agent != AgentId::ROOT {
            agent = self[self[agent].member_of].agent;
        }
        agent == outer
    }

    /// Formats a place as `file:line:column`.
    pub fn position(&self, place: Place) -> String {
        self.document.locate(place).to_string()
    }
}

/// A text in the plan or in a run's store, with its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text {
    /// 0 is the empty text; the plan's texts come first, then the store's.
    pub id: u32,
    pub tokens: u32,
    /// The size is in the provider's tokens, and was not counted from the text.
    pub is_stated: bool,
}

impl Text {
    pub const EMPTY: Text = Text::counted(0, 0);

    pub const fn counted(id: u32, tokens: u32) -> Text {
        Text {
            id,
            tokens,
            is_stated: false,
        }
    }

    pub fn with_stated_size(self, tokens: u32) -> Text {
        Text {
            id: self.id,
            tokens,
            is_stated: true,
        }
    }

    pub fn is_empty(self) -> bool {
        (self.id, self.tokens) == (0, 0)
    }
}

/// A place at which a random value is drawn. Its hash comes from names, so two designs get the same draws.
pub struct DrawSite {
    pub hash: u64,
}

#[derive(Clone)]
pub struct Drawn {
    pub site: DrawSiteId,
    pub quantity: Quantity,
}

#[derive(Clone)]
pub struct Odds {
    pub site: DrawSiteId,
    /// The probabilities, which add up to 1. For a yes-or-no choice, yes comes first.
    pub weights: Vec<f64>,
    /// Whether the probabilities are known. If not, the weights are equal.
    pub known: bool,
}

pub(crate) struct Request {
    pub text: Text,
    pub tokens: Option<Drawn>,
    /// Whether the conversation goes on to this request.
    pub chance: Option<Odds>,
    pub pause: Option<Drawn>,
    pub untrusted: bool,
    pub start: Vec<AgentId>,
    /// The agents that the request needs, as written. An agent may be in a nested team.
    pub needs: Vec<AgentId>,
    /// The numbers of framework limits that this request sets.
    pub limits: Vec<(String, Option<u64>)>,
}

#[derive(Clone, Copy)]
pub struct Bound {
    pub max: f64,
    /// The place at which the bound is stated, or `None` for a default.
    pub place: Option<Place>,
}

#[derive(Default)]
pub struct Budget {
    pub calls: Option<Bound>,
    pub tokens: Option<Bound>,
    pub cost: Option<Bound>,
}

#[derive(Default)]
pub(crate) struct Limits {
    pub turns: Option<Bound>,
    pub calls_per_turn: Option<Bound>,
    pub time_ms: Option<Bound>,
    pub budget: Budget,
    /// The model calls, or code steps, after which a run counts as endless.
    pub guard: u64,
}

pub struct Approval {
    /// The probability of approval, or `None` to ask a person.
    pub grants: Option<Odds>,
    pub latency: Option<Drawn>,
    pub place: Place,
}

pub struct Tool {
    pub name: String,
    pub name_tokens: u32,
    pub place: Place,
    pub description: String,
    pub parameters: Option<serde_json::Value>,
    pub schema_tokens: Option<u32>,
    pub returns: Template,
    pub tokens: Option<Drawn>,
    /// The latency of the runs that do not time out.
    pub latency: Option<Drawn>,
    pub fails: Option<Odds>,
    pub error: Template,
    pub timeout_ms: Option<f64>,
    pub times_out: Option<Odds>,
    pub effect: bool,
    /// Its result is the turn's reply.
    pub ends_turn: bool,
    pub untrusted: bool,
    pub approval: Option<Approval>,
    pub lock: Option<LockId>,
    pub mcp: Option<McpFile>,
    pub live: bool,
}

impl Tool {
    pub fn may_fail(&self) -> bool {
        [&self.fails, &self.times_out]
            .into_iter()
            .flatten()
            .any(|odds| odds.weights[0] > 0.0)
    }
}

pub struct Model {
    /// The model's key under `models`.
    pub name: String,
    pub place: Place,
    pub provider_name: Option<String>,
    pub(crate) price: Option<Price>,
    pub(crate) facts: ModelFacts,
    /// The latency, or `None` where the default is assumed.
    pub latency: Option<Quantity>,
    pub context: Option<u64>,
    pub endpoint: Option<String>,
    pub key_env: Option<String>,
}

pub struct Key {
    pub space: Space,
    pub name: String,
    pub initial: Option<Value>,
    pub merge: Option<Merge>,
    /// A prompt that names it is charged for the reply that it holds.
    pub keeps_size: bool,
    pub place: Place,
    /// The possible values of an unknown write, if there are several and something makes such a write.
    pub domain: Option<Domain>,
}

/// The values among which an unknown one is decided.
pub struct Domain {
    pub values: Vec<Value>,
    pub odds: Odds,
}

impl Key {
    /// Whether a write adds to the value that is there.
    pub fn accumulates(&self) -> bool {
        matches!(self.merge, Some(Merge::Append | Merge::Add))
    }

    /// Whether writes are appended to it as items, rather than as text.
    pub fn is_list(&self) -> bool {
        let is_text = |initial: &Value| initial.as_str().is_some();
        self.merge == Some(Merge::Append) && !self.initial.as_ref().is_some_and(is_text)
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}.{}", self.space.name(), self.name)
    }
}

pub struct Topic {
    pub name: String,
    pub servers: Vec<AgentId>,
}

/// The rules for each `Role`, with the settings in force. A limit's `default` holds its number.
pub struct RuleSet(pub [Rules; Role::ALL.len()]);

pub(crate) struct Expectation {
    pub source: String,
    pub place: Place,
    pub condition: Condition,
}
