//! Partial-order reduction: decides when one open request can go first without losing an order that matters.
//!
//! Turns work on their own copies of the history and the keys, so parallel branches meet in only
//! two ways: through what they share at any step (a lock, a counter that a condition reads), and
//! through what one of them commits as it ends.

use super::footprint::{self, Footprint, keys_read};
use super::model::Model;
use super::relevance::{RelevantValues, Roots};
use super::state::SearchState;
use crate::engine::About;
use crate::engine::state::{Progress, Store, TeamState, Turn, TurnId};
use crate::mapping::construct::{Orchestrator, Role};
use crate::mapping::rules::{FanIn, JoinCounts, MergeOrder, Overlap, StopTests};
use crate::scenario::jinja::Var;
use crate::scenario::plan::{AgentId, Edge, KeyId, Target, Team, UNTRUSTED};

/// What has to hold for a request to go first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Proviso {
    /// The step must not end this turn.
    pub keeps_open: Option<TurnId>,
    /// Other orders would show some agent more or fewer messages, to no other effect.
    pub changes_sizes: bool,
}

pub(crate) struct Independence<'a, 'p> {
    model: &'a Model<'p>,
    /// Each agent's footprint, including everything that can run inside its turn.
    agents: Vec<Footprint>,
    tools: Vec<Footprint>,
    /// A condition reads counts that any step can change.
    order_is_observed: bool,
    order_is_read: bool,
    /// Which messages a new turn is given can affect the run.
    messages_matter: bool,
}

impl<'a, 'p> Independence<'a, 'p> {
    /// With `ignores_list_order`, appends commute unless a condition can see their order.
    pub(crate) fn new(model: &'a Model<'p>, ignores_list_order: bool) -> Self {
        let plan = model.plan;
        let keys: Vec<_> = (0..plan.keys.len() as u32).map(KeyId).collect();
        let relevant = RelevantValues::of(
            plan,
            Roots {
                keys: &keys,
                ..Roots::EXPECTATIONS
            },
        );
        let tools = footprint::of_tools(plan, &relevant);
        let commutes = |&key: &KeyId| {
            footprint::always_commutes(plan, key)
                || (ignores_list_order && model.is_unordered_list(key))
        };
        let commutes: Vec<_> = keys.iter().map(commutes).collect();
        let changes_at_any_step = |var| {
            matches!(
                var,
                Var::Turns(_)
                    | Var::Uses(_)
                    | Var::Speakers
                    | Var::ModelCalls
                    | Var::Tokens
                    | Var::Cost
            )
        };
        let has_untrusted = plan.tools.iter().any(|tool| tool.untrusted)
            || plan.requests.iter().any(|request| request.untrusted);
        let has_taint = plan.agents.iter().any(|agent| !agent.reads.is_empty())
            || (has_untrusted && model.features.taint & UNTRUSTED != 0);
        Independence {
            model,
            agents: footprint::of_agents(model, &relevant, &tools, &commutes),
            tools,
            order_is_observed: relevant.speakers
                || plan
                    .teams
                    .iter()
                    .flat_map(Team::expressions)
                    .flat_map(|expression| &expression.reads)
                    .any(|read| changes_at_any_step(read.var)),
            order_is_read: relevant.last_in_log
                || (has_taint && model.features.window > 0)
                || (relevant.texts.is_any() && plan.teams.len() > 1),
            messages_matter: has_taint || relevant.message_count.is_any(),
        }
    }

    /// `None` if this request's step may not commute with another's.
    pub(crate) fn proviso(
        &self,
        store: &Store,
        current: &SearchState,
        action: usize,
    ) -> Option<Proviso> {
        if self.order_is_observed {
            return None;
        }
        let (turns, ticket) = (&current.state.control.turns, current.open[action].ticket);
        let mut proviso = Proviso::default();
        if let About::Action(slot) = ticket.about {
            self.meets_round(store, &turns[ticket.turn], slot as usize)?;
        }
        let mut id = ticket.turn;
        while id != TurnId::ROOT {
            let (branch, outer) = (&turns[id], &turns[turns[id].parent]);
            let ends_freely = match (branch.slot, &outer.team) {
                (Some(slot), _) => self.meets_round(store, outer, slot as usize)?,
                (None, Some(team)) => self.meets_team(current, id, team, &mut proviso)?,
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
                Target::Tool(_) | Target::Handoff(_) if self.model.features.restarts => {
                    return None;
                }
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
        self.are_apart(&own, &others)
            .then_some(!own.clashes_with(&others) && !is_read_later && !has_until)
    }

    /// Whether two pieces of parallel work can meet only as one of them ends.
    fn are_apart(&self, own: &Footprint, others: &Footprint) -> bool {
        own.exclusive & others.exclusive == 0
            && !(self.model.features.has_live_keys && own.shares_keys_with(others))
    }

    /// Whether a member's turn may also end before the others.
    fn meets_team(
        &self,
        current: &SearchState,
        id: TurnId,
        team: &TeamState,
        proviso: &mut Proviso,
    ) -> Option<bool> {
        if team.running < 2 {
            return Some(true);
        }
        let (turns, declared) = (&current.state.control.turns, &self.model.plan[team.id]);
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
        let rules = self.model.plan.rules(declared.rules, Role::Member);
        let may_cancel = rules.done_cancels && (own.exits || others.exits);
        if may_cancel || !self.are_apart(&own, &others) {
            return None;
        }
        let calls_agents = |member: &AgentId| !self.model.plan[*member].helpers.is_empty();
        let last_is_counted =
            rules.stop_tests == StopTests::Last && beside.iter().chain([&agent]).any(calls_agents);
        let mut inlets = declared.graph.edges.iter().flat_map(Edge::inlets);
        meets_at_inlet |= rules.fan_in == FanIn::Once && inlets.any(|inlet| inlet.shared);
        meets_at_inlet |= team.deferred.iter().any(|due| due.behind_gate != 0);
        meets_at_inlet |= rules.overlap == Overlap::Wait && !team.due.is_empty();
        meets_at_inlet |= !in_waves
            && rules.join_counts == JoinCounts::Arrivals
            && !declared.graph.joins.is_empty();
        if in_waves && !self.model.lands_in_finishing_order(team.id) {
            return Some(true);
        }
        let (followers, their_followers) =
            (self.together(&next), self.together(&beside[running..]));
        let has_followers = !next.is_empty() || beside.len() > running;
        proviso.changes_sizes |= has_followers
            || self.model.features.window > 0
            || self.model.features.prints_values
            || (declared.carries && self.takes_latest(team));
        let tests = |agents: &[AgentId]| {
            keys_read(
                agents
                    .iter()
                    .flat_map(|&from| self.model.plan.edges_from(from))
                    .flat_map(Edge::expressions),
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
                || last_is_counted
                || declared.until.is_some()),
        )
    }

    fn takes_latest(&self, team: &TeamState) -> bool {
        let plan = self.model.plan;
        plan.rules(plan[team.id].rules, Role::Member).merge == MergeOrder::Latest
    }

    fn together(&self, agents: &[AgentId]) -> Footprint {
        Footprint::of_all(&self.agents, agents)
    }

    /// Adds the agents that the first `ended` of these can start without any other's help.
    /// Returns whether the order in which they reach an agent can matter.
    fn follow_edges(&self, team: &TeamState, agents: &mut Vec<AgentId>, ended: usize) -> bool {
        let joins = &self.model.plan[team.id].graph.joins;
        let (mut index, mut order_matters, first_new) = (0, false, agents.len());
        while let Some(&from) = agents.get(index).filter(|_| index < ended) {
            index += 1;
            for edge in self.model.plan.edges_from(from) {
                let heard = |join: u32, slot: usize| {
                    team.joins
                        .get(&join)
                        .is_some_and(|heard| heard.contains_key(&(slot as u32)))
                };
                let sources = |join: u32| joins[join as usize].sources.iter().enumerate();
                let opens = |join: u32, ended: &[AgentId]| {
                    sources(join).all(|(slot, source)| heard(join, slot) || ended.contains(source))
                };
                let is_reached_twice = |join: u32| {
                    sources(join).any(|(slot, &source)| source == from && heard(join, slot))
                };
                order_matters |= edge.join.is_some() && edge.expressions().next().is_some();
                for inlet in edge.inlets() {
                    let mut on_the_way = edge
                        .join
                        .into_iter()
                        .chain(inlet.join.map(|(join, _)| join));
                    order_matters |= on_the_way.clone().any(is_reached_twice);
                    if inlet.fan_in != FanIn::Deferred
                        && on_the_way.all(|join| opens(join, &agents[..index]))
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
