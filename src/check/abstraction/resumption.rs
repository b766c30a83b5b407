//! Forgets where agents stand in their policies between turns.
//!
//! Where a framework ends a turn at its tool results, the agent's next turn goes on from there, so a team has a state
//! for each combination of its members' positions. If nothing that an agent does can steer the others, a search may
//! forget its position and try all of them at each turn. That adds runs and loses none, so it finds every fault, but it
//! gives no figures.

use super::relevance::RelevantValues;
use super::state::SearchState;
use crate::engine::state::{Directive, Results};
use crate::engine::{Choice, ChoiceSource};
use crate::mapping::construct::Role;
use crate::mapping::limit::Then;
use crate::mapping::rules::AfterTools;
use crate::scenario::Plan;
use crate::scenario::jinja::Var;
use crate::scenario::plan::{AgentId, DrawSiteId, Rule, Target, Template, Tool, UNTRUSTED};

/// The position from which a turn goes on, as a site of choice. A real run makes no such choice.
pub(crate) const POSITION: DrawSiteId = DrawSiteId(u32::MAX - 1);

/// For each agent whose position is forgotten, the rules at which it can go on, with the results that it then has.
#[derive(Default)]
pub(crate) struct Resumptions(Vec<Vec<(u32, Results)>>);

impl Resumptions {
    /// Covers those of the `wanted` agents that cannot steer the others.
    pub(crate) fn of(
        plan: &Plan,
        relevant: &RelevantValues,
        wanted: impl Fn(AgentId) -> bool,
    ) -> Self {
        let of_agent =
            |id| match wanted(id) && may_resume(plan, id) && is_passive(plan, relevant, id) {
                true => positions(plan, relevant, id),
                false => Vec::new(),
            };
        Resumptions(
            (0..plan.agents.len() as u32)
                .map(AgentId)
                .map(of_agent)
                .collect(),
        )
    }

    /// The number of ways in which the covered agents can stand.
    pub(crate) fn combinations(&self) -> usize {
        let each = self.0.iter().map(|positions| 1 + positions.len());
        each.fold(1, usize::saturating_mul)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn covers(&self, agent: AgentId) -> bool {
        self.0
            .get(agent.index())
            .is_some_and(|positions| !positions.is_empty())
    }

    pub(crate) fn forget(&self, current: &mut SearchState) {
        for (agent, positions) in current.state.control.agents.iter_mut().zip(&self.0) {
            let is_listed = |(rule, results): &mut (u32, Results)| {
                let mut listed = positions.iter();
                listed
                    .any(|(known, given)| known == rule && given.taint == results.taint & UNTRUSTED)
            };
            agent.resume.take_if(is_listed);
        }
    }

    /// Chooses a position for the turn that this action begins, if it begins one.
    pub(crate) fn choose(
        &self,
        current: &mut SearchState,
        action: usize,
        choice_source: &mut dyn ChoiceSource,
    ) {
        let open = current.open.get(action);
        let Some(open) = open.filter(|open| open.is_postponed && self.covers(open.agent)) else {
            return;
        };
        let turn = &mut current.state.control.turns[open.ticket.turn];
        if turn.rule > 0 || turn.directive != Directive::Policy {
            return;
        }
        let positions = &self.0[open.agent.index()];
        let options = 1 + positions.len();
        let option = choice_source.choose(Choice {
            site: POSITION,
            weights: &vec![1.0 / options as f64; options],
            known: true,
            lineage: turn.lineage,
        });
        if let Some(position) = option.checked_sub(1) {
            (turn.rule, turn.results) = positions[position];
        }
    }
}

/// Whether a turn of the agent can end at its tool results.
pub(crate) fn may_resume(plan: &Plan, id: AgentId) -> bool {
    let agent = &plan[id];
    let mut limits = Role::ALL
        .iter()
        .flat_map(|&role| &plan.rules(agent.rules, role).limits);
    limits.any(|limit| limit.then == Then::Results)
        || plan.rules(agent.rules, Role::Called).after_tools == AfterTools::End
        || agent.tools.iter().any(|&tool| plan[tool].ends_turn)
}

fn tools<'p>(plan: &'p Plan, rule: &'p Rule) -> impl Iterator<Item = &'p Tool> {
    rule.calls.iter().filter_map(move |call| match call.target {
        Target::Tool(tool) => Some(&plan[tool]),
        _ => None,
    })
}

/// Whether the agent only calls tools, and says nothing that a condition looks for.
fn is_passive(plan: &Plan, relevant: &RelevantValues, id: AgentId) -> bool {
    let goes_unnoticed = |template: &Template| match template {
        _ if !relevant.texts.is_any() => true,
        Template::Fixed(text) if !relevant.texts.exact => {
            let text = plan.texts[text.id as usize].to_lowercase();
            let mut needles = relevant.needles.iter();
            !needles.any(|needle| text.contains(&needle.to_lowercase()))
        }
        _ => false,
    };
    let is_plain_tool = |tool: &&Tool| {
        tool.approval.is_none() && goes_unnoticed(&tool.returns) && goes_unnoticed(&tool.error)
    };
    let is_plain = |rule: &Rule| {
        rule.sets.is_empty()
            && rule.posts.is_empty()
            && rule.handoffs.is_empty()
            && !rule.done
            && rule.say.as_ref().is_none_or(goes_unnoticed)
            && tools(plan, rule).filter(is_plain_tool).count() == rule.calls.len()
    };
    let expressions = plan.expressions_of(id);
    let mut reads = expressions.iter().flat_map(|expression| &expression.reads);
    let totals = [&relevant.message_count, &relevant.model_calls];
    !plan[id].is_lead
        && !reads.any(|read| read.var == Var::ResultText)
        && !relevant
            .uses
            .iter()
            .chain(totals)
            .any(|count| count.is_any())
        && plan[id].policy.iter().all(is_plain)
}

fn positions(plan: &Plan, relevant: &RelevantValues, id: AgentId) -> Vec<(u32, Results)> {
    let (policy, mut positions) = (&plan[id].policy, Vec::new());
    for (index, rule) in policy
        .iter()
        .enumerate()
        .filter(|(_, rule)| !rule.calls.is_empty())
    {
        let begins_group = |&at: &usize| policy.get(at).is_none_or(|rule| !rule.is_alternative);
        let next = match rule.repeat {
            true => (0..=index).rfind(begins_group),
            false => (index + 1..=policy.len()).find(begins_group),
        };
        let is_untrusted = tools(plan, rule).any(|tool| tool.untrusted);
        let may_fail = relevant.result_failed && tools(plan, rule).any(Tool::may_fail);
        for failed in [false].into_iter().chain(may_fail.then_some(true)) {
            let results = Results {
                failed,
                taint: if is_untrusted { UNTRUSTED } else { 0 },
                ..Results::default()
            };
            positions.push((next.unwrap_or(0) as u32, results));
        }
    }
    positions
}
