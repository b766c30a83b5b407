//! The variables that each part of a plan reads, and the keys that a turn is sure to overwrite.

use crate::check::abstraction::resumption::may_resume;
use crate::scenario::Plan;
use crate::scenario::jinja::{Expression, Var};
use crate::scenario::plan::{AgentId, Condition, Edge, Formula, KeyId, Rule, ToolId};
use indexmap::IndexSet;

/// A part of the state that outlives a turn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    Key(KeyId),
    Visits(AgentId),
    Calls(AgentId),
    ToolUses(ToolId),
    /// Whether the rule with this number among those with `once` has applied.
    Once(u32),
    /// Where the agent's next turn goes on in its policy.
    Position(AgentId),
}

pub(crate) struct Uses {
    /// For each agent: by its own turn, or by its team's `until`.
    pub in_turn: Vec<Vec<Variable>>,
    /// For each agent: by the edges from it.
    pub in_edges: Vec<Vec<Variable>>,
    /// The `expect` lines read these however and wherever a run ends.
    expected: Vec<Variable>,
}

impl Uses {
    pub(crate) fn of(plan: &Plan) -> Uses {
        let ids = || (0..plan.agents.len() as u32).map(AgentId);
        let in_turn = |id: AgentId| {
            let agent = &plan[id];
            if let Some(team) = agent.team {
                let until = plan[team].until.iter().filter_map(Condition::expression);
                return read_by(plan, until, None);
            }
            let mut read = read_by(plan, plan.expressions_of(id), Some(id));
            read.extend(
                agent
                    .policy
                    .iter()
                    .filter_map(|rule| rule.once)
                    .map(Variable::Once),
            );
            read.extend(may_resume(plan, id).then_some(Variable::Position(id)));
            read
        };
        let awaited = |id: AgentId| plan[id].waits_for.iter().copied().map(Variable::Key);
        let expected = plan
            .expectations
            .iter()
            .filter_map(|line| line.condition.expression());
        Uses {
            in_turn: ids()
                .map(|id| in_turn(id).into_iter().chain(awaited(id)).collect())
                .collect(),
            in_edges: ids()
                .map(|id| {
                    read_by(
                        plan,
                        plan.edges_from(id).flat_map(Edge::expressions),
                        Some(id),
                    )
                })
                .collect(),
            expected: read_by(plan, expected, None),
        }
    }

    /// All that are read, but for those that `expect` keeps alive.
    pub(crate) fn all(&self) -> IndexSet<Variable> {
        let expected: IndexSet<_> = self.expected.iter().collect();
        let read = self.in_turn.iter().chain(&self.in_edges).flatten();
        read.filter(|variable| !expected.contains(variable))
            .copied()
            .collect()
    }
}

/// Without an `owner`, `visit` and `nth` may be any agent's.
fn read_by<'e>(
    plan: &Plan,
    expressions: impl IntoIterator<Item = &'e Expression>,
    owner: Option<AgentId>,
) -> Vec<Variable> {
    let owners = || owner.map_or_else(|| plan.agent_ids().collect(), |id| vec![id]);
    let mut read = IndexSet::new();
    for var in expressions
        .into_iter()
        .flat_map(|expression| &expression.reads)
        .map(|read| read.var)
    {
        match var {
            Var::Key(key) => read.extend([Variable::Key(key)]),
            Var::Turns(agent) => read.extend([Variable::Visits(agent)]),
            Var::Uses(tool) => read.extend([Variable::ToolUses(tool)]),
            Var::Speakers => read.extend(plan.agent_ids().map(Variable::Visits)),
            Var::Visit => read.extend(owners().into_iter().map(Variable::Visits)),
            Var::Nth => {
                for id in owners() {
                    read.insert(Variable::Calls(id));
                    read.extend(plan[id].tools.iter().copied().map(Variable::ToolUses));
                }
            }
            _ => {}
        }
    }
    read.into_iter().collect()
}

/// The keys that every turn of this agent replaces, unless it throws or a limit ends it quietly.
pub(crate) fn overwritten_by(plan: &Plan, id: AgentId) -> Vec<KeyId> {
    let agent = &plan[id];
    let always_applies = |rule: &Rule| {
        matches!(rule.when, Condition::Fixed(true)) && rule.chance.is_none() && rule.once.is_none()
    };
    let Some(last) = agent.policy.iter().position(always_applies) else {
        return Vec::new();
    };
    let possible = &agent.policy[..=last];
    let ends_at_once = |rule: &Rule| rule.calls.is_empty() && rule.handoffs.is_empty();
    if agent.is_lead || agent.live || agent.approval.is_some() || !possible.iter().all(ends_at_once)
    {
        return Vec::new();
    }
    let mut keys: Vec<_> = replaced_by(plan, &possible[last]).collect();
    keys.retain(|&key| {
        possible
            .iter()
            .all(|rule| rule.raises.is_some() || replaced_by(plan, rule).any(|other| other == key))
    });
    keys
}

/// An expression may have no value, and then writes nothing.
fn replaced_by(plan: &Plan, rule: &Rule) -> impl Iterator<Item = KeyId> {
    let sure = rule
        .sets
        .iter()
        .filter(|set| !matches!(set.value, Formula::Varying(_)));
    sure.map(|set| set.key)
        .filter(|&key| !plan[key].accumulates())
}
