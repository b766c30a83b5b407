//! Tells when one open request can be answered first without losing any order that makes a difference.
//!
//! Turns work on their own copies of the history and the keys, so parallel branches meet in only
//! two ways: through what they share at any step (a lock, a counter that a condition reads), and
//! through what one of them lands as it ends.

use super::demand::{Demand, Roots, expressions_of, in_condition, keys_in};
use super::model::Model;
use super::walker::Position;
use crate::engine::About;
use crate::engine::state::{Progress, Store, TeamState, Turn, TurnId};
use crate::mapping::construct::{Orchestrator, Role};
use crate::mapping::limit::Then;
use crate::mapping::rules::FanIn;
use crate::scenario::Plan;
use crate::scenario::file::Merge;
use crate::scenario::jinja::{Expression, Var};
use crate::scenario::plan::{AgentId, Edge, Target, ToolId, UNTRUSTED};

/// Sets of ids, a bit each. Two ids that share a bit only make the test stricter.
#[derive(Clone, Copy, Default)]
struct Footprint {
    /// Agents, tools and locks that remember their use.
    exclusive: u128,
    reads: u128,
    writes: u128,
    /// The writes whose order matters.
    replaces: u128,
    /// It posts, hands off or declares the work done.
    redirects: bool,
}

impl Footprint {
    fn add(&mut self, other: Footprint) {
        self.exclusive |= other.exclusive;
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.replaces |= other.replaces;
        self.redirects |= other.redirects;
    }

    fn clashes_with(&self, other: &Footprint) -> bool {
        (self.replaces & other.writes) | (self.writes & other.replaces) != 0
    }
}

fn bit(index: usize) -> u128 {
    1 << (index % 128)
}

fn keys_read<'e>(expressions: impl IntoIterator<Item = &'e Expression>) -> u128 {
    expressions
        .into_iter()
        .flat_map(keys_in)
        .fold(0, |all, key| all | bit(key.index()))
}

/// What has to hold for a request to go first.
#[derive(Clone, Copy, Default)]
pub struct Proviso {
    /// The step must not end this turn.
    pub keeps_open: Option<TurnId>,
    /// Other orders would show some agent more or fewer messages, to no other effect.
    pub changes_sizes: bool,
}

pub struct Independence<'a, 'p> {
    model: &'a Model<'p>,
    /// For each agent, with all that can run inside its turn.
    agents: Vec<Footprint>,
    tools: Vec<Footprint>,
    /// A condition reads counts that any step can change.
    is_watched: bool,
    order_is_read: bool,
    /// It matters which messages a new turn is given.
    messages_matter: bool,
}

impl<'a, 'p> Independence<'a, 'p> {
    pub fn new(model: &'a Model<'p>) -> Self {
        let plan = model.plan;
        let demand = Demand::of(plan, Roots::Writes);
        let tools: Vec<_> = (0..plan.tools.len() as u32)
            .map(|id| tool_footprint(plan, &demand, ToolId(id)))
            .collect();
        let own: Vec<_> = (0..plan.agents.len() as u32)
            .map(|id| own_footprint(model, &demand, &tools, AgentId(id)))
            .collect();
        let with_inner = |id: u32| {
            inside(plan, AgentId(id))
                .into_iter()
                .fold(Footprint::default(), |mut all, inner| {
                    all.add(own[inner.index()]);
                    all
                })
        };
        let of_teams = plan.teams.iter().flat_map(|team| {
            team.graph
                .edges
                .iter()
                .map(|edge| &edge.when)
                .chain(&team.until)
        });
        let mut reads = of_teams
            .filter_map(in_condition)
            .flat_map(|expression| &expression.reads);
        let has_untrusted = plan.tools.iter().any(|tool| tool.untrusted)
            || plan.requests.iter().any(|request| request.untrusted);
        let has_marks = plan.agents.iter().any(|agent| !agent.reads.is_empty())
            || (has_untrusted && model.traits.marks & UNTRUSTED != 0);
        Independence {
            model,
            agents: if model.may_run_in_parallel {
                (0..plan.agents.len() as u32).map(with_inner).collect()
            } else {
                own.clone()
            },
            tools,
            is_watched: demand.speakers
                || reads.any(|read| {
                    matches!(
                        read.var,
                        Var::Turns(_)
                            | Var::Uses(_)
                            | Var::Speakers
                            | Var::ModelCalls
                            | Var::Tokens
                            | Var::Cost
                    )
                }),
            order_is_read: demand.last_in_log
                || (has_marks && model.traits.window > 0)
                || (demand.texts.is_any() && plan.teams.len() > 1),
            messages_matter: has_marks || demand.message_count.is_any(),
        }
    }

    /// `None` if this request's step may not commute with another's.
    pub fn proviso(&self, store: &Store, position: &Position, action: usize) -> Option<Proviso> {
        if self.is_watched {
            return None;
        }
        let (turns, ticket) = (&position.state.control.turns, position.open[action].ticket);
        let mut proviso = Proviso::default();
        if let About::Action(slot) = ticket.about {
            self.meets_round(store, &turns[ticket.turn], slot as usize)?;
        }
        let mut id = ticket.turn;
        while id != TurnId::ROOT {
            let (branch, outer) = (&turns[id], &turns[turns[id].parent]);
            let ends_freely = match (branch.slot, &outer.team) {
                (Some(slot), _) => self.meets_round(store, outer, slot as usize)?,
                (None, Some(team)) => self.meets_team(position, id, team, &mut proviso)?,
                (None, None) => return None,
            };
            proviso.keeps_open = proviso.keeps_open.or((!ends_freely).then_some(id));
            id = branch.parent;
        }
        Some(proviso)
    }

    /// Whether one of a reply's calls may also end before the others.
    fn meets_round(&self, store: &Store, caller: &Turn, slot: usize) -> Option<bool> {
        let unfinished = caller
            .round
            .iter()
            .enumerate()
            .filter(|(_, pending)| pending.progress != Progress::Finished);
        if unfinished.clone().count() < 2 {
            return Some(true);
        }
        let (mut own, mut others) = (Footprint::default(), Footprint::default());
        for (index, pending) in unfinished {
            let footprint = match store[pending.action].target {
                Target::Tool(_) if pending.progress == Progress::Running => continue,
                Target::Tool(_) | Target::Handoff(_) if self.model.traits.restarts => return None,
                Target::Tool(tool) => self.tools[tool.index()],
                Target::Agent(agent) => self.agents[agent.index()],
                _ => continue,
            };
            if index == slot { &mut own } else { &mut others }.add(footprint);
        }
        let starts_later = caller.unstarted > 0 || own.redirects || others.redirects;
        let is_read_later =
            starts_later && (own.writes | others.writes) & (own.reads | others.reads) != 0;
        let has_until = caller.role == Role::Lead
            && self.model.plan[self.model.plan[caller.agent].member_of]
                .until
                .is_some();
        (own.exclusive & others.exclusive == 0)
            .then_some(!own.clashes_with(&others) && !is_read_later && !has_until)
    }

    /// Whether a member's turn may also end before the others.
    fn meets_team(
        &self,
        position: &Position,
        id: TurnId,
        team: &TeamState,
        proviso: &mut Proviso,
    ) -> Option<bool> {
        if team.running < 2 {
            return Some(true);
        }
        let (turns, declared) = (&position.state.control.turns, &self.model.plan[team.id]);
        let agent = turns[id].agent;
        let beside = turns
            .children(turns[id].parent)
            .filter(|&other| other != id && !turns[other].flags.ended);
        let mut beside: Vec<_> = beside.map(|other| turns[other].agent).collect();
        let (running, in_waves) = (beside.len(), self.model.runs_in_waves(team.id));
        let mut next = Vec::new();
        let mut meets_at_inlet = false;
        match declared.orchestrator {
            _ if in_waves => {}
            Orchestrator::Static => {
                meets_at_inlet = self.follow_edges(team, &mut beside, usize::MAX);
                next.push(agent);
                meets_at_inlet |= self.follow_edges(team, &mut next, 1);
                next.remove(0);
            }
            Orchestrator::Queue
                if team.tasks.is_empty()
                    && !beside
                        .iter()
                        .chain([&agent])
                        .any(|other| self.agents[other.index()].redirects) => {}
            _ => {
                beside.extend(&declared.order);
                meets_at_inlet = true;
            }
        }
        let (own, others) = (self.agents[agent.index()], self.together(&beside));
        if own.exclusive & others.exclusive != 0 {
            return None;
        }
        if in_waves && !self.model.lands_in_finishing_order(team.id) {
            return Some(true);
        }
        let (followers, their_followers) =
            (self.together(&next), self.together(&beside[running..]));
        let has_followers = !next.is_empty() || beside.len() > running;
        proviso.changes_sizes |= has_followers
            || self.model.traits.window > 0
            || self.model.traits.prints_values
            || (declared.carries && self.takes_latest(team));
        let tests = |agents: &[AgentId]| {
            keys_read(
                agents
                    .iter()
                    .flat_map(|&from| self.edges(team, from))
                    .filter_map(|edge| in_condition(&edge.when)),
            )
        };
        let is_read_meanwhile = !in_waves
            && (own.writes & (their_followers.reads | tests(&beside)))
                | (others.writes & (followers.reads | tests(&[agent])))
                != 0;
        let clashes = own.clashes_with(&others)
            || followers.clashes_with(&others)
            || followers.exclusive & others.exclusive != 0;
        let picks_a_message = self.order_is_read
            || (self.messages_matter
                && (has_followers || (declared.carries && self.takes_latest(team))));
        Some(
            !(clashes
                || is_read_meanwhile
                || picks_a_message
                || meets_at_inlet
                || declared.until.is_some()),
        )
    }

    fn takes_latest(&self, team: &TeamState) -> bool {
        let plan = self.model.plan;
        plan.rules(plan[team.id].rules, Role::Member).merge
            == crate::mapping::rules::MergeOrder::Latest
    }

    fn together(&self, agents: &[AgentId]) -> Footprint {
        let mut all = Footprint::default();
        agents
            .iter()
            .for_each(|agent| all.add(self.agents[agent.index()]));
        all
    }

    fn edges(&self, team: &TeamState, from: AgentId) -> impl Iterator<Item = &'p Edge> + use<'p> {
        let (plan, id) = (self.model.plan, team.id);
        plan[from]
            .edges
            .iter()
            .map(move |&edge| &plan[id].graph.edges[edge as usize])
    }

    /// Adds the agents that the first `ended` of these can start without any other's help.
    /// Tells whether it can matter who arrives somewhere first.
    fn follow_edges(&self, team: &TeamState, agents: &mut Vec<AgentId>, ended: usize) -> bool {
        let gates = &self.model.plan[team.id].graph.gates;
        let (mut index, mut order_matters, first_new) = (0, false, agents.len());
        while let Some(&from) = agents.get(index).filter(|_| index < ended) {
            index += 1;
            for edge in self.edges(team, from) {
                let heard = |gate: u32, slot: usize| {
                    team.gates
                        .get(&gate)
                        .is_some_and(|heard| heard.contains_key(&(slot as u32)))
                };
                let sources = |gate: u32| gates[gate as usize].sources.iter().enumerate();
                let opens = |gate: u32, ended: &[AgentId]| {
                    sources(gate).all(|(slot, source)| heard(gate, slot) || ended.contains(source))
                };
                let is_heard_twice = |gate: u32| {
                    sources(gate).any(|(slot, &source)| source == from && heard(gate, slot))
                };
                order_matters |= edge.gate.is_some() && in_condition(&edge.when).is_some();
                for inlet in edge.to.iter().flatten() {
                    let mut on_the_way = edge
                        .gate
                        .into_iter()
                        .chain(inlet.gate.map(|(gate, _)| gate));
                    order_matters |= on_the_way.clone().any(is_heard_twice);
                    if inlet.fan_in != FanIn::Deferred
                        && on_the_way.all(|gate| opens(gate, &agents[..index]))
                    {
                        order_matters |= inlet.shared;
                        if !agents[first_new..].contains(&inlet.agent) {
                            agents.push(inlet.agent);
                        }
                    }
                }
            }
        }
        order_matters
    }
}

fn tool_footprint(plan: &Plan, demand: &Demand, id: ToolId) -> Footprint {
    let lock = plan[id].lock.map_or(0, |lock| {
        bit(plan.agents.len() + plan.tools.len() + lock.index())
    });
    let counted = if demand.uses[id.index()].is_any() {
        bit(plan.agents.len() + id.index())
    } else {
        0
    };
    Footprint {
        exclusive: lock | counted,
        ..Footprint::default()
    }
}

fn own_footprint(model: &Model, demand: &Demand, tools: &[Footprint], id: AgentId) -> Footprint {
    let (plan, agent) = (model.plan, &model.plan[id]);
    let resumes = Role::ALL
        .iter()
        .flat_map(|&role| &plan.rules(agent.rules, role).limits)
        .any(|limit| limit.then == Then::Results);
    let remembers = demand.visits[id.index()].is_any()
        || demand.calls[id.index()].is_any()
        || agent
            .policy
            .iter()
            .any(|rule| rule.once.is_some() || (resumes && !rule.calls.is_empty()))
        || agent.budget.is_some()
        || agent.team.is_some()
        || model.remembers[id.index()];
    let mut footprint = Footprint {
        exclusive: if remembers { bit(id.index()) } else { 0 },
        reads: keys_read(expressions_of(plan, id)),
        redirects: agent
            .policy
            .iter()
            .any(|rule| rule.done || !rule.posts.is_empty() || !rule.handoffs.is_empty()),
        ..Footprint::default()
    };
    if let Some(team) = agent.team.map(|team| &plan[team]) {
        footprint.reads |= keys_read(
            team.graph
                .edges
                .iter()
                .map(|edge| &edge.when)
                .chain(&team.until)
                .filter_map(in_condition),
        );
        if plan.rules(agent.rules, Role::Member).writes_back
            == crate::mapping::rules::WritesBack::All
            && !plan.keys.is_empty()
        {
            (footprint.writes, footprint.replaces) = (!0, !0);
        }
    }
    footprint.reads |= agent
        .waits_for
        .iter()
        .fold(0, |all, key| all | bit(key.index()));
    agent
        .tools
        .iter()
        .for_each(|tool| footprint.add(tools[tool.index()]));
    for set in agent.policy.iter().flat_map(|rule| &rule.sets) {
        footprint.writes |= bit(set.key.index());
        footprint.replaces |= if plan[set.key].merge == Some(Merge::Add) {
            0
        } else {
            bit(set.key.index())
        };
    }
    footprint
}

/// The agent, and all that may run before its turn ends.
fn inside(plan: &Plan, id: AgentId) -> indexmap::IndexSet<AgentId> {
    let mut found = indexmap::IndexSet::from([id]);
    let mut index = 0;
    while let Some(&outer) = found.get_index(index) {
        index += 1;
        let agent = &plan[outer];
        found.extend(agent.helpers.iter().chain(&agent.handoffs));
        let team = agent.team.or(agent.is_lead.then_some(agent.member_of));
        found.extend(
            team.into_iter()
                .flat_map(|team| plan[team].order.iter().chain([&plan[team].lead])),
        );
    }
    found
}
