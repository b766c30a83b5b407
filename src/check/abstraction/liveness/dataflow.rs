//! Backward dataflow over a plan: the variables that may still be read, from each point on.
//!
//! A static team's edges are followed, and so are the handoffs of a team that has no other way to pass control on. In
//! any other team, every member may follow every other.

use super::uses::{Uses, Variable, overwritten_by};
use crate::mapping::construct::{Orchestrator, Role};
use crate::mapping::limit::Then;
use crate::mapping::rules::{ResumedHandoffs, TextReply, Transfer};
use crate::scenario::Plan;
use crate::scenario::plan::{AgentId, Edge, Team};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

/// A point relative to a turn of one agent.
#[derive(Clone, Copy)]
pub(crate) enum Point {
    /// It is due.
    Before,
    /// Only what is read until it ends, in it and in all the turns inside it.
    During,
    /// It has decided its writes. For a team, this includes what its `until` reads.
    After,
}

const POINTS: usize = 3;

fn node(point: Point, agent: AgentId) -> usize {
    agent.index() * POINTS + point as usize
}

pub(crate) struct Solution {
    live: Vec<FixedBitSet>,
    /// For each team, whether it is known which turns can follow each of its members.
    pub has_known_order: Vec<bool>,
}

fn has_known_order(plan: &Plan, team: &Team) -> bool {
    let passes_control = |id: AgentId| {
        let rules = plan.rules(plan[id].rules, Role::Member);
        let is_replayed = plan.has_approvals && rules.resumed_handoffs != ResumedHandoffs::Call;
        rules.handoff != Transfer::Call && !is_replayed
    };
    match team.orchestrator {
        Orchestrator::Static => true,
        Orchestrator::Handoff => {
            plan.teams.len() == 1
                && team.needs.iter().all(Vec::is_empty)
                && (plan.agent_ids())
                    .all(|id| passes_control(id) && !plan[id].handoffs.contains(&team.lead))
        }
        _ => false,
    }
}

/// What is live at `to` is live at `from` too, unless it is overwritten on the way.
#[derive(Clone)]
struct Flow {
    from: usize,
    overwritten: Vec<usize>,
}

struct Problem<'a> {
    plan: &'a Plan,
    variables: &'a IndexSet<Variable>,
    live: Vec<FixedBitSet>,
    /// For each node, the flows that lead to it.
    flows: Vec<Vec<Flow>>,
    has_known_order: &'a [bool],
}

impl Solution {
    pub(crate) fn of(plan: &Plan, uses: &Uses, variables: &IndexSet<Variable>) -> Solution {
        let nodes = plan.agents.len() * POINTS;
        let teams = plan.teams.iter();
        let has_known_order: Vec<_> = teams.map(|team| has_known_order(plan, team)).collect();
        let mut problem = Problem {
            has_known_order: &has_known_order,
            plan,
            variables,
            live: vec![FixedBitSet::with_capacity(variables.len()); nodes],
            flows: vec![Vec::new(); nodes],
        };
        let mut limits = plan
            .rule_sets
            .iter()
            .flat_map(|set| &set.0)
            .flat_map(|rules| &rules.limits);
        let turns_run_whole =
            limits.all(|limit| matches!(limit.then, Then::Raise | Then::RaiseOnReach));
        for id in (0..plan.agents.len() as u32).map(AgentId) {
            problem.add_reads(id, uses);
            problem.add_turn(id, turns_run_whole);
            problem.add_successors(id);
        }
        Solution {
            live: problem.solve(),
            has_known_order,
        }
    }

    pub(crate) fn at(&self, point: Point, agent: AgentId) -> &FixedBitSet {
        &self.live[node(point, agent)]
    }
}

impl Problem<'_> {
    fn flow(&mut self, from: usize, to: usize) {
        self.flows[to].push(Flow {
            from,
            overwritten: Vec::new(),
        });
    }

    fn follows_handoffs(&self, id: AgentId) -> bool {
        let team = self.plan[id].member_of;
        self.has_known_order[team.index()] && self.plan[team].orchestrator == Orchestrator::Handoff
    }

    fn read_at(&mut self, node: usize, read: &[Variable]) {
        self.live[node].extend(
            read.iter()
                .filter_map(|variable| self.variables.get_index_of(variable)),
        );
    }

    fn add_reads(&mut self, id: AgentId, uses: &Uses) {
        let (agent, in_turn, in_edges) = (
            &self.plan[id],
            &uses.in_turn[id.index()],
            &uses.in_edges[id.index()],
        );
        self.read_at(node(Point::During, id), in_turn);
        self.read_at(node(Point::After, id), in_edges);
        self.read_at(
            node(Point::During, self.plan[agent.member_of].agent),
            in_edges,
        );
        if agent.team.is_some() {
            self.read_at(node(Point::After, id), in_turn);
        }
    }

    /// From before a turn to its end.
    fn add_turn(&mut self, id: AgentId, runs_whole: bool) {
        let (plan, agent) = (self.plan, &self.plan[id]);
        let (before, during) = (node(Point::Before, id), node(Point::During, id));
        let outer = plan[agent.member_of].agent;
        self.flow(node(Point::During, outer), during);
        for &called in agent.helpers.iter().chain(&agent.handoffs) {
            self.flow(during, node(Point::During, called));
        }
        if agent.is_lead && plan[agent.member_of].orchestrator != Orchestrator::Static {
            self.flow(during, node(Point::During, outer));
        }
        match agent.team.map(|team| &plan[team]) {
            Some(team) if team.orchestrator == Orchestrator::Static => {
                let of_requests = plan
                    .requests
                    .iter()
                    .flat_map(|request| &request.start)
                    .filter(|_| id == AgentId::ROOT);
                for &start in team.start.iter().chain(of_requests) {
                    self.flow(before, node(Point::Before, start));
                }
            }
            _ => self.flow(before, during),
        }
        let keys = overwritten_by(plan, id).into_iter().filter(|_| runs_whole);
        let overwritten = keys
            .filter_map(|key| self.variables.get_index_of(&Variable::Key(key)))
            .collect();
        self.flows[node(Point::After, id)].push(Flow {
            from: before,
            overwritten,
        });
    }

    /// From the end of a turn to the turns that can follow it, and to the end of its team.
    fn add_successors(&mut self, id: AgentId) {
        let (plan, after) = (self.plan, node(Point::After, id));
        if id == AgentId::ROOT {
            if plan.requests.len() > 1 {
                self.flow(after, node(Point::Before, id));
            }
            return;
        }
        let team = &plan[plan[id].member_of];
        self.flow(after, node(Point::After, team.agent));
        if !self.has_known_order[plan[id].member_of.index()] {
            self.flow(after, node(Point::During, team.agent));
        }
        if self.follows_handoffs(id) {
            let goes_again =
                plan.rules(plan[id].rules, Role::Member).text_reply == TextReply::Again;
            for &next in plan[id].handoffs.iter().chain(goes_again.then_some(&id)) {
                self.flow(after, node(Point::Before, next));
            }
        }
        for inlet in plan.edges_from(id).flat_map(Edge::inlets) {
            self.flow(after, node(Point::Before, inlet.agent));
        }
    }

    fn solve(mut self) -> Vec<FixedBitSet> {
        let mut waiting: IndexSet<usize> = (0..self.live.len()).collect();
        while let Some(to) = waiting.pop() {
            for flow in &self.flows[to] {
                let mut live = self.live[to].clone();
                flow.overwritten
                    .iter()
                    .for_each(|&variable| live.remove(variable));
                if !live.is_subset(&self.live[flow.from]) {
                    self.live[flow.from].union_with(&live);
                    waiting.insert(flow.from);
                }
            }
        }
        self.live
    }
}
