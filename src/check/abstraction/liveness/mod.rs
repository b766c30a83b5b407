//! Clears the keys, counts and positions that nothing can read any more, so that states which differ only in
//! those are one. A line of loops then has the sum of their states, and not the product.

mod dataflow;
mod uses;

use super::state::SearchState;
use crate::engine::state::{Control, Turn, TurnId};
use crate::scenario::Plan;
use crate::scenario::plan::{AgentId, KeyId};
use dataflow::{Point, Solution};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use minijinja::Value;
use uses::{Uses, Variable};

/// A plan with more agents times variables than this is searched with all of them live.
const MOST_BITS: usize = 20_000_000;

/// What the search needs of a key that no expression can read any more.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Residue {
    Nothing,
    /// Whether it is set, since a team that writes it back can then clash with another turn.
    Presence,
    /// Its value, since that decides whether a parallel write is a lost update.
    Value,
}

pub(crate) struct Liveness {
    /// Those that something reads and that can die. A set of variables holds positions in this.
    variables: IndexSet<Variable>,
    live: Solution,
    residues: Vec<Residue>,
}

impl Liveness {
    /// `None` where nothing can die.
    pub(crate) fn of(plan: &Plan, residues: Vec<Residue>) -> Option<Liveness> {
        let uses = Uses::of(plan);
        let mut variables = uses.all();
        variables.retain(|variable| !matches!(variable, Variable::Key(key) if residues[key.index()] == Residue::Value));
        let is_worthwhile = (1..=MOST_BITS).contains(&(variables.len() * plan.agents.len()));
        is_worthwhile.then(|| Liveness {
            live: Solution::of(plan, &uses, &variables),
            variables,
            residues,
        })
    }

    pub(crate) fn clear_dead(&self, plan: &Plan, current: &mut SearchState) {
        let control = &mut current.state.control;
        let mut live = FixedBitSet::with_capacity(self.variables.len());
        for &id in &current.turns {
            points_ahead(plan, &self.live, &control.turns[id], &mut |point, agent| {
                live.union_with(self.live.at(point, agent))
            });
        }
        for dead in live.zeroes() {
            match self.variables[dead] {
                Variable::Key(key) => self.clear_key(plan, control, &current.turns, key),
                Variable::Visits(agent) => control.agents[agent.index()].visits = 0,
                Variable::Calls(agent) => control.agents[agent.index()].calls = 0,
                Variable::ToolUses(tool) => control.tool_uses[tool.index()] = 0,
                Variable::Once(rule) => control.once_used[rule as usize] = false,
                Variable::Position(agent) => control.agents[agent.index()].resume = None,
            }
        }
    }

    /// A write that replaces stays without its value, because it can still clash.
    fn clear_key(&self, plan: &Plan, control: &mut Control, open: &[TurnId], key: KeyId) {
        let blank = Value::from(0);
        let keeps_presence = self.residues[key.index()] == Residue::Presence;
        for &id in open {
            let turn = &mut control.turns[id];
            if !turn.values.is_set(key) {
                continue;
            }
            turn.values.overwrite(
                key,
                if keeps_presence {
                    blank.clone()
                } else {
                    Value::UNDEFINED
                },
            );
            turn.writes.retain_mut(|write| {
                if write.key == key {
                    (write.value, write.taint) = (blank.clone(), 0);
                }
                write.key != key || !plan[key].accumulates()
            });
        }
    }
}

/// Visits the points of the plan from which an open turn goes on.
fn points_ahead(
    plan: &Plan,
    solution: &Solution,
    turn: &Turn,
    visit: &mut dyn FnMut(Point, AgentId),
) {
    visit(Point::After, turn.agent);
    let reply = &turn.reply;
    let has_decided_all = turn.flags.announced
        && !plan[turn.agent].is_lead
        && reply.ends_turn
        && !turn.is_to_be_rejected()
        && reply.calls.is_empty()
        && reply.handoffs.is_empty();
    match &turn.team {
        _ if turn.flags.ended => {}
        Some(team) if solution.has_known_order[team.id.index()] => {
            team.due
                .iter()
                .chain(&team.deferred)
                .for_each(|due| visit(Point::Before, due.agent));
        }
        None if has_decided_all => {}
        _ => visit(Point::During, turn.agent),
    }
}
