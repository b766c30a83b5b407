//! The outcomes with their probabilities, and the least, mean and worst totals.

pub(crate) mod likelihood;
mod linearity;

use super::result::{Range, Totals};
use super::search::graph::{Node, To};
use super::search::odds::{Reward, agree, rounded, without_noise};
use super::search::space::StateSpace;
use super::search::spend::{Objective, measure};
use super::searches::{NEGLIGIBLE_RISK, Searches};
use super::windows::LargestInputs;
use crate::engine::OutcomeKind;
use crate::scenario::plan::AgentId;
use crate::source::text::thousands;
use indexmap::IndexMap;
use linearity::Nonlinear;

/// The rarest runs are left out of a mean size, which leaves this many digits sound.
const MEAN_DIGITS: usize = 7;

const MEANS_DEPEND_ON_ORDER: &str = "what a run spends depends on which parallel work finishes first, which has no odds, so not every mean is known";

/// How a run that stays in a loop has been seen to end, with the loop's agents if it is a trap.
pub(crate) type LoopEnding = (Option<Vec<AgentId>>, OutcomeKind);

pub(crate) struct Bounds<'a, 'p> {
    searches: &'a Searches<'p>,
    /// The search whose probabilities hold.
    pub for_odds: Option<&'a StateSpace<'p>>,
    pub caveats: Vec<String>,
    /// `totals` fills it in.
    pub largest_inputs: Option<LargestInputs>,
}

impl<'a, 'p> Bounds<'a, 'p> {
    pub(crate) fn new(searches: &'a Searches<'p>) -> Self {
        let mut bounds = Bounds {
            searches,
            for_odds: None,
            caveats: Vec::new(),
            largest_inputs: None,
        };
        bounds.for_odds = searches
            .for_odds()
            .filter(|explored| bounds.has_sound_odds(explored));
        if searches.near_start.is_some() {
            bounds.caveats.push("agents go on from where their last turn has stopped, in too many combinations to compute probabilities or totals".into());
        } else if searches.sizes_are_settled && searches.for_odds().is_none() {
            bounds.caveats.push("sizes decide which runs reach a window or a budget, and there are too many to compute probabilities or totals".into());
        }
        bounds
    }

    fn has_sound_odds(&mut self, explored: &StateSpace) -> bool {
        let note = match () {
            _ if explored.graph.has_unknown_odds => {
                "some odds are unknown, so there are no probabilities or means"
            }
            _ if cancellation_depends_on_order(explored)
                && endings(explored)
                    .filter(|&kind| kind != OutcomeKind::Completed)
                    .count()
                    + explored.traps().take(1).count()
                    > 1 =>
            {
                "which of several endings comes first depends on the order of parallel work, so there are no probabilities"
            }
            _ if self.searches.shortening_affects_flow() => {
                "how a run goes depends on when a history is shortened, so there are no probabilities or means"
            }
            _ if self.may_outlast_its_count(explored) => {
                "runs are likely to reach a limit that is too large to count up to, so there are no probabilities or means"
            }
            _ => return true,
        };
        self.caveats.push(note.into());
        false
    }

    /// The chance of a run n times as long as the mean falls as e⁻ⁿ, so a limit far beyond the mean changes no figure.
    fn may_outlast_its_count(&self, explored: &StateSpace) -> bool {
        const MEANS: f64 = 30.0;
        if turn_limit_risk(self.searches).is_some_and(|risk| risk > NEGLIGIBLE_RISK)
            && explored.traps().next().is_none()
        {
            return true;
        }
        let nearest = (self.searches.nearest_unknown_limit())
            .unwrap_or(u64::MAX)
            .min(explored.model.plan.limits.guard) as f64;
        if !explored.has_cycles() {
            return explored
                .extreme(|edge| edge.calls, 0.0, f64::max)
                .is_none_or(|most| most > nearest);
        }
        let stays_in_loops = explored
            .graph
            .edges
            .iter()
            .filter(|edge| explored.components.is_inside(edge));
        let rarest = stays_in_loops.map(|edge| edge.from).filter_map(|node| {
            let exits = explored
                .graph
                .out_of(node)
                .iter()
                .filter(|edge| !explored.components.is_inside(edge));
            exits.map(|edge| edge.probability).reduce(|a, b| a + b)
        });
        let steps = Reward {
            on_edge: &|_| 1.0,
            is_final: &|_| false,
            in_trap: &|_| 0.0,
        };
        let mean = explored
            .expected_under(&steps, f64::max)
            .unwrap_or(f64::INFINITY);
        rarest.map(f64::recip).fold(mean, f64::max) * MEANS > nearest
    }

    pub(crate) fn outcomes(
        &mut self,
        loop_endings: &[LoopEnding],
    ) -> IndexMap<OutcomeKind, Option<f64>> {
        let searches = self.searches;
        let searches: Vec<_> = match searches.totals_affect_flow() {
            true if searches.ledger_is_exact() => searches.sized.iter().collect(),
            true => searches.sized.iter().chain([searches.main()]).collect(),
            false => vec![searches.main()],
        };
        let risk = turn_limit_risk(self.searches)
            .filter(|_| self.searches.main().traps().next().is_none());
        let may_reach_turn_limit = risk.is_some()
            && !(self.searches.totals_affect_flow() && self.searches.ledger_is_exact());
        let is_reached = |kind: &OutcomeKind| {
            searches
                .iter()
                .any(|explored| endings(explored).any(|ending| ending == *kind))
                || loop_endings.iter().any(|(_, ending)| ending == kind)
                || (*kind == OutcomeKind::Limit && may_reach_turn_limit)
        };
        let probability = |kind: OutcomeKind| {
            let explored = self.for_odds?;
            let ends_so = |nodes: &[Node]| {
                let agents = explored.graph.agents_in(&explored.components, nodes);
                let seen = loop_endings
                    .iter()
                    .find(|(trap, _)| trap.as_ref() == Some(&agents));
                seen.map_or(OutcomeKind::Endless, |(_, ending)| *ending) == kind
            };
            let counted = explored.probability(&|edge| edge.to == To::End(kind), &ends_so)?;
            Some(counted + risk.filter(|_| kind == OutcomeKind::Limit).unwrap_or(0.0))
        };
        let outcomes: IndexMap<_, _> = OutcomeKind::ALL
            .iter()
            .copied()
            .filter(is_reached)
            .map(|kind| (kind, probability(kind)))
            .collect();
        if self.for_odds.is_some() && outcomes.values().any(Option::is_none) {
            self.caveats.push(
                "how a run ends depends on the order of parallel work, which has no odds".into(),
            );
        }
        outcomes
    }

    pub(crate) fn totals(&mut self) -> Totals {
        let searches = self.searches;
        let Some(explored) = searches
            .for_odds()
            .filter(|_| !searches.shortening_affects_flow())
        else {
            return Totals::default();
        };
        let plan = explored.model.plan;
        let (has_cycles, has_traps, depends_on_order) = (
            explored.has_cycles(),
            explored.traps().next().is_some(),
            cancellation_depends_on_order(explored),
        );
        let turn_limit = searches
            .uncounted_turns()
            .filter(|_| searches.nearest_unknown_limit().is_none() && explored.stats.widest < 2);
        let most_calls = match has_cycles {
            false => explored.extreme(|edge| edge.calls, 0.0, f64::max),
            true => {
                turn_limit.map(|limit| explored.most_before_limit(limit, |edge| edge.calls.into()))
            }
        };
        let mostly_completes = || {
            explored
                .probability(&|edge| edge.to == To::End(OutcomeKind::Completed), &|_| {
                    false
                })
                .is_some_and(|share| agree(share, 1.0))
        };
        let has_unexplored_budget = searches.totals_affect_flow() && !explored.model.with_ledger;
        let has_least = !has_traps && !depends_on_order;
        let has_mean =
            !has_traps && self.for_odds.is_some() && (!depends_on_order || mostly_completes());
        let has_most = !depends_on_order
            && !has_unexplored_budget
            && most_calls.is_some_and(|most| most <= plan.limits.guard as f64);
        let unbounded = has_cycles && searches.uncounted.0.is_empty() && !has_unexplored_budget;
        if depends_on_order {
            self.caveats.push("what is spent before parallel work is cut off depends on its order, and there are too many orders to try".into());
        }
        if has_traps {
            self.caveats.push(
                "a run can enter a loop that it never leaves, so the least and mean figures are unknown".into(),
            );
        }
        if let Some(limit) = searches.uncounted.0.iter().map(|bound| bound.max).min() {
            self.caveats.push(format!(
                "counting up to a limit of {} takes too many states, so {} unknown",
                thousands(limit),
                if most_calls.is_some() {
                    "the worst tokens and cost are"
                } else {
                    "the worst case is"
                }
            ));
        }
        let calls = Reward {
            on_edge: &|edge| edge.calls.into(),
            is_final: &|_| false,
            in_trap: &|_| 0.0,
        };
        let model_calls = Range {
            min: has_least
                .then(|| explored.extreme(|edge| edge.calls, f64::INFINITY, f64::min))
                .flatten(),
            mean: has_mean.then(|| explored.expected(&calls)).flatten(),
            max: most_calls.filter(|_| has_most),
            unbounded: unbounded
                && explored
                    .graph
                    .edges
                    .iter()
                    .any(|edge| edge.calls > 0 && explored.components.is_inside(edge)),
        };
        if self.for_odds.is_some() && !has_traps && !depends_on_order && model_calls.mean.is_none()
        {
            self.caveats.push(
                match explored.graph.has_orders {
                    true => MEANS_DEPEND_ON_ORDER,
                    false => "a loop repeats so often that its means did not converge",
                }
                .into(),
            );
        }
        let ([input_tokens, output_tokens, cost_usd, duration_ms], nonlinear) =
            self.sizes(explored, model_calls);
        // The graph leaves out summaries, and each call follows at most one.
        let with_summaries = Range {
            mean: None,
            max: model_calls.max.map(|calls| 2.0 * calls),
            ..model_calls
        };
        Totals {
            model_calls: if nonlinear.summarises {
                with_summaries
            } else {
                model_calls
            },
            input_tokens,
            output_tokens,
            cost_usd,
            duration_ms,
        }
    }

    /// A least, mean or worst figure is known only if the same figure for the calls is known.
    fn sizes(&mut self, explored: &StateSpace, calls: Range) -> ([Range; 4], Nonlinear) {
        let (plan, stats) = (explored.model.plan, &explored.stats);
        let mut is_priced = calls.min.is_some()
            || plan
                .agents
                .iter()
                .flat_map(|agent| agent.model)
                .all(|model| plan[model].price.is_some());
        let mut is_too_costly = false;
        let mut pass = |known: Option<f64>, objective| {
            let spent = known.map(|_| measure(explored, objective))?;
            is_too_costly |= spent.is_none();
            is_priced &= spent.as_ref().is_some_and(|spent| !spent.has_unpriced_call)
                || plan.models.iter().all(|model| model.price.is_some());
            spent
        };
        let most = pass(
            calls.max.filter(|_| !explored.has_cycles()),
            Objective::Most,
        );
        let is_greatest = !stats.has_tail[0] && !stats.skips_sizes;
        let nonlinear = Nonlinear::of(plan, most.as_ref().filter(|_| is_greatest));
        self.largest_inputs = most.as_ref().map(|most| LargestInputs {
            of_agents: most.largest_inputs.clone(),
            is_bound: is_greatest && !most.is_shortened,
        });
        let most = most.map(|spent| spent.figures);
        let mut pass = |known, objective| pass(known, objective).map(|spent| spent.figures);
        let least = pass(
            calls.min,
            if nonlinear.caches {
                Objective::LeastCached
            } else {
                Objective::Least
            },
        );
        let mean = pass(calls.mean, Objective::Mean { last_first: false });
        let other_mean = if explored.graph.has_orders {
            pass(calls.mean, Objective::Mean { last_first: true })
        } else {
            mean
        };
        let mut ranges: [Range; 4] = std::array::from_fn(|index| {
            let of =
                |figures: Option<[f64; 4]>| figures.map(|figures| without_noise(figures[index]));
            let has_tail = stats.has_tail[usize::from(index == 3)];
            Range {
                min: of(least),
                mean: of(mean)
                    .filter(|&mean| of(other_mean).is_some_and(|other| agree(mean, other)))
                    .map(|mean| rounded(mean, MEAN_DIGITS)),
                max: of(most).filter(|_| !has_tail),
                unbounded: calls.unbounded || has_tail,
            }
        });
        if stats.skips_sizes {
            self.caveats.push("what parallel agents are shown depends on their order, and there are too many orders to count tokens".into());
            (ranges[0], ranges[2]) = Default::default();
        } else if is_too_costly {
            self.caveats
                .push("histories can have too many sizes to count every figure".into());
        } else if mean.is_some() && ranges[..3].iter().any(|range| range.mean.is_none()) {
            self.caveats.push(MEANS_DEPEND_ON_ORDER.into());
        }
        if !is_priced {
            ranges[2] = Range::default();
        }
        if stats.widest > 1 || (explored.model.follows_clock() && explored.hits_budget()) {
            ranges[3] = Range::default();
        }
        if nonlinear.caches || nonlinear.crosses_tier {
            ranges[2].mean = None;
        }
        let spoilt = [
            nonlinear.spoils_input(),
            nonlinear.summarises,
            nonlinear.spoils_input() || nonlinear.gets_cheaper,
            nonlinear.summarises,
        ];
        for (range, _) in ranges
            .iter_mut()
            .zip(spoilt)
            .filter(|(_, is_spoilt)| *is_spoilt)
        {
            *range = Range::default();
        }
        let is_shown = is_priced || nonlinear.spoils_input();
        self.caveats
            .extend(nonlinear.caveat().filter(|_| is_shown).map(str::to_owned));
        (ranges, nonlinear)
    }
}

/// The probability that a run reaches a `limits.turns` that no search has counted.
pub(crate) fn turn_limit_risk(searches: &Searches) -> Option<f64> {
    Some(searches.main().chance_to_reach(searches.uncounted_turns()?))
}

/// Whether the orders that were left out would be cut off at other points.
pub(crate) fn cancellation_depends_on_order(explored: &StateSpace) -> bool {
    explored.stats.is_reduced && explored.stats.is_interrupted
}

pub(crate) fn endings(explored: &StateSpace) -> impl Iterator<Item = OutcomeKind> {
    OutcomeKind::ALL.iter().copied().filter(|&kind| {
        explored
            .graph
            .edges
            .iter()
            .any(|edge| edge.to == To::End(kind))
    })
}
