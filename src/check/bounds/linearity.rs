//! Decides which totals the passes of `spend` can be trusted for.
//!
//! Those passes assume that a larger size never makes a later call cheaper, and for a mean that cost is linear.
//! Caches, price tiers, dropped reasoning and shortened histories each break that, but only above some size.

use crate::billing::Retention;
use crate::check::search::spend::Spent;
use crate::scenario::Plan;
use crate::scenario::plan::{Agent, Model};

/// What can happen in some run, as far as the pass at the greatest sizes cannot rule it out.
#[derive(Clone, Copy, Default)]
pub(super) struct Nonlinear {
    /// A history is compacted, cleared or trimmed.
    pub shortens: bool,
    /// A summary adds a call.
    pub summarises: bool,
    /// A later request drops the reasoning of an earlier one.
    pub drops_reasoning: bool,
    pub caches: bool,
    pub crosses_tier: bool,
    /// A tier lowers a rate.
    pub gets_cheaper: bool,
}

impl Nonlinear {
    /// `most` is the pass at the greatest sizes, if there is one and no run can exceed it.
    pub(super) fn of(plan: &Plan, most: Option<&Spent>) -> Nonlinear {
        let shortens = plan.shortens && most.is_none_or(|most| most.is_shortened);
        let mut found = Nonlinear {
            shortens,
            ..Nonlinear::default()
        };
        for (index, agent) in plan.agents.iter().enumerate() {
            let largest = most.map_or(u64::MAX, |most| most.largest_inputs[index]);
            let Some(model) = agent
                .model
                .map(|model| &plan[model])
                .filter(|_| largest > 0)
            else {
                continue;
            };
            found.summarises |= shortens && agent.compaction().is_some();
            found.drops_reasoning |= plan.requests.len() > 1 && has_reasoning_to_drop(agent, model);
            found.caches |= model
                .facts
                .cache()
                .is_some_and(|cache| largest >= cache.minimum);
            if let Some(price) = &model.price {
                let crosses_tier = price.tiers.iter().any(|(above, _)| largest > *above);
                found.crosses_tier |= crosses_tier;
                found.gets_cheaper |= crosses_tier && !price.rises_with_size();
            }
        }
        found
    }

    pub(super) fn spoils_input(self) -> bool {
        self.shortens || self.drops_reasoning
    }

    pub(super) fn caveat(self) -> Option<&'static str> {
        Some(match () {
            _ if self.shortens => {
                "a history can be shortened by its size, so not every total is known"
            }
            _ if self.drops_reasoning => {
                "each request drops the reasoning before it, so input and cost are unknown"
            }
            _ if self.caches => {
                "cost depends on the cache: it is at least that of reading all input from it, and at most that of reading none"
            }
            _ if self.crosses_tier => {
                "a call may be large enough for other rates, so the mean cost is unknown"
            }
            _ => return None,
        })
    }
}

fn has_reasoning_to_drop(agent: &Agent, model: &Model) -> bool {
    let reasons =
        model.facts.reasoning.is_some() || agent.policy.iter().any(|rule| rule.reasoning.is_some());
    reasons && model.facts.keeps_reasoning == Retention::Turn
}
