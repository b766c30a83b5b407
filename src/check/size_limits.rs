//! Context windows, and budgets of tokens or money: the limits that a run's sizes decide.

use super::occurrence::Incident;
use super::search::growth::Growth;
use super::search::space::StateSpace;
use super::search::step_size::CallSize;
use crate::engine::{BudgetUnit, FaultKind, LimitKind};
use crate::scenario::Plan;
use crate::scenario::plan::{AgentId, ModelId};
use indexmap::IndexSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum SizeLimit {
    Window(ModelId),
    /// Without an owner, all agents share it.
    Tokens {
        owner: Option<AgentId>,
    },
    Cost {
        owner: Option<AgentId>,
    },
}

impl SizeLimit {
    /// The limits of the agents that run in this search.
    pub(crate) fn in_force(explored: &StateSpace) -> IndexSet<SizeLimit> {
        let plan = explored.model.plan;
        let agents = || plan.agent_ids().filter(|id| explored.stats.ran[id.index()]);
        let models = agents().filter_map(|id| plan[id].model);
        let windows = models.filter(|&model| plan[model].context.is_some());
        let own = agents().filter_map(|id| Some((Some(id), plan[id].budget.as_ref()?)));
        let budgets = own
            .chain([(None, &plan.limits.budget)])
            .flat_map(|(owner, budget)| {
                let tokens = budget.tokens.map(|_| SizeLimit::Tokens { owner });
                tokens
                    .into_iter()
                    .chain(budget.cost.map(|_| SizeLimit::Cost { owner }))
            });
        windows.map(SizeLimit::Window).chain(budgets).collect()
    }

    pub(crate) fn reached_in(plan: &Plan, incident: &Incident) -> Option<SizeLimit> {
        if let Some(fault) = incident.error() {
            let model = plan[fault.agent].model;
            return model
                .filter(|_| fault.kind == FaultKind::ContextOverflow)
                .map(SizeLimit::Window);
        }
        let hit = incident.limit()?;
        let LimitKind::Budget { unit, own } = hit.which else {
            return None;
        };
        let owner = own.then_some(hit.agent);
        match unit {
            BudgetUnit::Calls => None,
            BudgetUnit::Tokens => Some(SizeLimit::Tokens { owner }),
            BudgetUnit::Cost => Some(SizeLimit::Cost { owner }),
        }
    }

    /// Whether the bound on all messages shows that no run reaches this limit.
    pub(crate) fn is_out_of_reach(self, plan: &Plan, growth: &Growth) -> bool {
        let budget = |owner: Option<AgentId>| {
            let own = owner.and_then(|id| plan[id].budget.as_ref());
            own.unwrap_or(&plan.limits.budget)
        };
        let most = |owner: Option<AgentId>, used: &dyn Fn(&CallSize) -> f64| {
            growth.most(|call| used(call) * f64::from(owner.is_none_or(|id| id == call.agent)))
        };
        let tokens = |call: &CallSize| (growth.input_of(call) + call.output) as f64;
        let cost = |call: &CallSize| {
            let price = plan[call.model].price.as_ref();
            price.map_or(0.0, |price| {
                price.upper_bound_usd(growth.input_of(call), call.output)
            })
        };
        growth.is_bound()
            && match self {
                SizeLimit::Window(model) => {
                    let mut calls = growth.calls().filter(|call| call.model == model);
                    calls.all(|call| Some(growth.input_of(call)) <= plan[model].context)
                }
                SizeLimit::Tokens { owner } => {
                    (budget(owner).tokens).is_none_or(|bound| most(owner, &tokens) < bound.max)
                }
                SizeLimit::Cost { owner } => {
                    (budget(owner).cost).is_none_or(|bound| most(owner, &cost) < bound.max)
                }
            }
    }
}
