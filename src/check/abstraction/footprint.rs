//! What a tool or an agent's turn may touch.

use super::model::Model;
use super::relevance::RelevantValues;
use super::resumption::may_resume;
use crate::mapping::construct::{Orchestrator, Role};
use crate::mapping::rules::WritesBack;
use crate::scenario::Plan;
use crate::scenario::file::Merge;
use crate::scenario::jinja::{Expression, Var};
use crate::scenario::plan::{AgentId, Formula, KeyId, Rule, Set, Template, ToolId};

/// Sets of ids, a bit each. Two ids that share a bit only make the test stricter.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footprint {
    /// Agents, tools and locks that remember their use.
    pub exclusive: u128,
    pub reads: u128,
    pub writes: u128,
    /// The writes whose order matters.
    pub replaces: u128,
    /// The turn posts a task, hands off or declares the work done.
    pub redirects: bool,
    /// The turn declares the work done.
    pub exits: bool,
}

impl Footprint {
    /// The combined footprint of these agents.
    pub(crate) fn of_all<'a>(
        each: &[Footprint],
        agents: impl IntoIterator<Item = &'a AgentId>,
    ) -> Footprint {
        let mut all = Footprint::default();
        agents
            .into_iter()
            .for_each(|agent| all.add(each[agent.index()]));
        all
    }

    pub(crate) fn add(&mut self, other: Footprint) {
        self.exclusive |= other.exclusive;
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.replaces |= other.replaces;
        self.redirects |= other.redirects;
        self.exits |= other.exits;
    }

    pub(crate) fn clashes_with(&self, other: &Footprint) -> bool {
        (self.replaces & other.writes) | (self.writes & other.replaces) != 0
    }

    /// Whether one writes a key that the other reads or replaces.
    pub(crate) fn shares_keys_with(&self, other: &Footprint) -> bool {
        self.clashes_with(other) || (self.reads & other.writes) | (self.writes & other.reads) != 0
    }
}

fn bit(index: usize) -> u128 {
    1 << (index % 128)
}

pub(crate) fn keys_read<'e>(expressions: impl IntoIterator<Item = &'e Expression>) -> u128 {
    expressions
        .into_iter()
        .flat_map(Expression::keys)
        .fold(0, |all, key| all | bit(key.index()))
}

pub(crate) fn of_tools(plan: &Plan, relevant: &RelevantValues) -> Vec<Footprint> {
    let ids = (0..plan.tools.len() as u32).map(ToolId);
    ids.map(|id| tool_footprint(plan, relevant, id)).collect()
}

/// Whether writes to the key leave the same value in any order.
pub(crate) fn always_commutes(plan: &Plan, key: KeyId) -> bool {
    let constant = |rule: &Rule, set: &Set| match (&set.value, &rule.say) {
        (Formula::Fixed(value), _) => Some(format!("{value:?}")),
        (Formula::Varying(expression), Some(Template::Fixed(said)))
            if expression.reads.iter().all(|read| read.var == Var::Reply) =>
        {
            Some(format!(
                "{:?}",
                (&expression.source, &plan.texts[said.id as usize])
            ))
        }
        _ => None,
    };
    match plan[key].merge {
        Some(Merge::Add) => true,
        Some(Merge::Append) => {
            let mut values = plan.policy_rules().flat_map(|rule| {
                let sets = rule.sets.iter().filter(|set| set.key == key);
                sets.map(move |set| constant(rule, set))
            });
            let first = values.next().flatten();
            first.is_some() && values.all(|value| value == first)
        }
        _ => false,
    }
}

/// Each agent's footprint, including everything that can run inside its turn. `commutes` tells, for each key, whether
/// the order of its writes is taken not to matter.
pub(crate) fn of_agents(
    model: &Model,
    relevant: &RelevantValues,
    tools: &[Footprint],
    commutes: &[bool],
) -> Vec<Footprint> {
    let ids = || (0..model.plan.agents.len() as u32).map(AgentId);
    let own: Vec<_> = ids()
        .map(|id| own_footprint(model, relevant, tools, commutes, id))
        .collect();
    if !model.features.may_run_in_parallel {
        return own;
    }
    let with_inner = |id| Footprint::of_all(&own, &inside(model.plan, id));
    ids().map(with_inner).collect()
}

fn tool_footprint(plan: &Plan, relevant: &RelevantValues, id: ToolId) -> Footprint {
    let lock = plan[id].lock.map_or(0, |lock| {
        bit(plan.agents.len() + plan.tools.len() + lock.index())
    });
    let counted = if relevant.uses[id.index()].is_any() {
        bit(plan.agents.len() + id.index())
    } else {
        0
    };
    Footprint {
        exclusive: lock | counted,
        ..Footprint::default()
    }
}

fn own_footprint(
    model: &Model,
    relevant: &RelevantValues,
    tools: &[Footprint],
    commutes: &[bool],
    id: AgentId,
) -> Footprint {
    let (plan, agent) = (model.plan, &model.plan[id]);
    let resumes = may_resume(plan, id);
    let remembers = relevant.visits[id.index()].is_any()
        || relevant.calls[id.index()].is_any()
        || agent
            .policy
            .iter()
            .any(|rule| rule.once.is_some() || (resumes && !rule.calls.is_empty()))
        || agent
            .tools
            .iter()
            .any(|&tool| plan[tool].effect && model.features.may_return[id.index()])
        || agent.budget.is_some()
        || agent
            .team
            .is_some_and(|team| plan[team].orchestrator != Orchestrator::Static)
        || model.remembers[id.index()];
    let mut footprint = Footprint {
        exclusive: if remembers { bit(id.index()) } else { 0 },
        reads: keys_read(plan.expressions_of(id)),
        exits: agent.policy.iter().any(|rule| rule.done),
        redirects: agent
            .policy
            .iter()
            .any(|rule| rule.done || !rule.posts.is_empty() || !rule.handoffs.is_empty()),
        ..Footprint::default()
    };
    if let Some(team) = agent.team.map(|team| &plan[team]) {
        footprint.reads |= keys_read(team.expressions());
        if plan.rules(agent.rules, Role::Member).writes_back == WritesBack::All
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
        footprint.replaces |= if commutes[set.key.index()] {
            0
        } else {
            bit(set.key.index())
        };
    }
    footprint
}

/// The agent, and every agent that may run inside its turn.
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
