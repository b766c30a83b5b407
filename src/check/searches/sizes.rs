//! Decides what sizes and time can do to a run: by a bound, by runs at the greatest amounts, or by searching them.

use super::Searches;
use crate::check::abstraction::counters::Counter;
use crate::check::abstraction::model::Amounts;
use crate::check::occurrence::Occurrence;
use crate::check::search::explore::{Budget, explore};
use crate::check::search::graph::{Edge, To};
use crate::check::search::growth::Growth;
use crate::check::search::odds::Reward;
use crate::check::search::space::StateSpace;
use crate::check::search::spend::{Objective, measure};
use crate::check::search::witness::{Route, Runner, first_option};
use crate::check::size_limits::SizeLimit;
use crate::scenario::Plan;
use crate::scenario::file::Lasts;
use crate::scenario::jinja::Var;
use crate::scenario::plan::{Agent, Compaction};
use indexmap::IndexSet;

/// What the tails of log-normal and exponential quantities can do to a run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tails {
    Irrelevant,
    /// They add no fault, up to `Amounts::Farthest`.
    Harmless,
    Unexplored,
}

/// A route on which a run at the greatest amounts reaches a window or a budget.
pub(crate) struct Overrun {
    pub route: Route,
    pub occurrence: Occurrence,
    /// The route goes round a loop that has no exit.
    pub is_trapped: bool,
}

impl<'p> Searches<'p> {
    pub(super) fn measure_sizes(&mut self) {
        let main = self.main();
        let (plan, features, relevant) =
            (main.model.plan, &main.model.features, &main.model.relevant);
        let is_read = relevant.has_totals();
        let varies = features.sizes_vary || features.durations_vary || plan.cache_groups > 0;
        let budget = self.budget.share(4);
        if is_read || plan.limits.time_ms.is_some() {
            let least = (is_read && varies).then_some(Amounts::Least);
            let extremes = [Amounts::Most].into_iter().chain(least);
            self.sized = extremes
                .map(|amounts| self.search_sizes(amounts, budget))
                .collect();
            return;
        }
        if !features.has_windows_to_overflow && !features.has_size_budget {
            return;
        }
        let mut open = SizeLimit::in_force(main);
        if let Some(growth) = self.growth() {
            open.retain(|limit| !limit.is_out_of_reach(plan, growth));
        }
        if open.is_empty() && self.growth().is_some() {
            self.sizes_are_settled = true;
            return;
        }
        if !features.has_size_budget && self.largest_run_fits_windows() {
            return;
        }
        // Such a limit cuts runs short and changes nothing else, so the main graph holds every other fault.
        let only_ends_runs = main.graph.is_complete
            && !main.stats.has_called_turns
            && !plan.shortens
            && plan.expectations.is_empty();
        if only_ends_runs {
            let may_be_exact = !features.sizes_vary && self.near_start.is_none();
            let small = if may_be_exact {
                self.budget.share(16)
            } else {
                self.budget.few()
            };
            self.sized = vec![self.search_sizes(Amounts::Most, small)];
            self.sizes_are_settled = self.reaches_all(open);
            if self.sizes_are_settled
                || self.sized[0].graph.is_complete
                || small.states == budget.states
            {
                return;
            }
        }
        self.sized = vec![self.search_sizes(Amounts::Most, budget)];
    }

    fn search_sizes(&self, amounts: Amounts, budget: Budget) -> StateSpace<'p> {
        explore(
            self.main().model.with_ledger_at(amounts),
            Some(&self.loops),
            budget,
        )
    }

    pub(crate) fn growth(&self) -> Option<&Growth<'p>> {
        let find = || {
            let (main, first) = (self.main(), &self.loops.explored);
            let limit = main.model.plan.limits.turns.map(|bound| bound.max as u64);
            let budget = self.budget.share(16);
            // The first graph is the smaller, and serves wherever its loops end at the limit on turns alone.
            match main
                .model
                .counters
                .only(|bound| bound.counter != Counter::TurnsTaken)
            {
                others
                    if others == first.model.counters
                        && limit.is_some_and(|limit| first.can_count_turns(limit)) =>
                {
                    Growth::of(first, limit, budget)
                }
                _ => Growth::of(main, self.uncounted_turns(), budget),
            }
        };
        self.growth.get_or_init(find).as_ref()
    }

    fn largest_run_fits_windows(&self) -> bool {
        let main = self.main();
        main.graph.is_complete
            && !main.has_cycles()
            && !main.hits_budget()
            && !main.stats.skips_sizes
            && measure(main, Objective::Most).is_some_and(|most| !most.is_shortened)
    }

    /// Looks for a run to each of these limits: in the search with sizes, round each loop, and along the largest run.
    fn reaches_all(&mut self, mut open: IndexSet<SizeLimit>) -> bool {
        let plan = self.main().model.plan;
        let mut reach = |occurrence: &Occurrence| {
            let limit = SizeLimit::reached_in(plan, &occurrence.incident);
            (
                limit.is_some_and(|limit| open.shift_remove(&limit)),
                open.is_empty(),
            )
        };
        let mut is_done = false;
        for first in self.sized[0].graph.causes.values() {
            is_done = reach(&first.occurrence).1;
        }
        let loops = self
            .lassos
            .iter()
            .map(|lasso| (&lasso.route, lasso.trap.is_some()));
        let largest = self.growth().map(|growth| (&growth.route, false));
        let mut overruns = Vec::new();
        for (route, is_trapped) in loops.chain(largest) {
            if is_done {
                break;
            }
            let is_overrun = |seen: &Occurrence| seen.incident.is_budget_hit();
            let seen =
                Runner::new(plan, Amounts::Most).follow(route, &mut first_option, is_overrun);
            if let Some(occurrence) = seen {
                let is_new;
                (is_new, is_done) = reach(&occurrence);
                overruns.extend(is_new.then(|| Overrun {
                    route: route.clone(),
                    occurrence,
                    is_trapped,
                }));
            }
        }
        self.overruns = overruns;
        is_done
    }

    /// Whether the searches with sizes and time cover every amount that a run can draw.
    pub(crate) fn ledger_is_exact(&self) -> bool {
        self.sized.iter().all(|sized| {
            let (features, follows_clock) = (&sized.model.features, sized.model.follows_clock());
            let reads_sizes = sized.model.sizes_decide(&Default::default());
            sized.graph.is_complete
                && !sized.stats.is_shortened
                && !features.reads_cached_cost
                && !(reads_sizes
                    && (features.sizes_vary || (sized.stats.skips_sizes && !follows_clock)))
                && !(follows_clock && (features.durations_vary || sized.stats.widest > 1))
        })
    }

    pub(crate) fn tails(&self) -> Tails {
        if self.is_single {
            return Tails::Irrelevant;
        }
        let main = self.main();
        let [sizes_have_tail, durations_have_tail] = main.stats.has_tail;
        let depends_on_sizes = main.model.features.has_windows_to_overflow
            || self
                .sized
                .iter()
                .any(|sized| sized.model.sizes_decide(&Default::default()));
        let depends_on_time = self.sized.iter().any(|sized| sized.model.follows_clock());
        match (sizes_have_tail && depends_on_sizes) || (durations_have_tail && depends_on_time) {
            false => Tails::Irrelevant,
            true if self.sizes_are_settled => Tails::Harmless,
            true if self.tails_add_no_fault() => Tails::Harmless,
            true => Tails::Unexplored,
        }
    }

    fn tails_add_no_fault(&self) -> bool {
        !self.totals_affect_flow() && {
            let model = self.main().model.with_ledger_at(Amounts::Farthest);
            let far = explore(model, Some(&self.loops), self.budget.share(16)).graph;
            let is_known = |cause| {
                self.iter()
                    .any(|near| near.graph.causes.contains_key(cause))
            };
            far.is_complete && far.causes.keys().all(is_known)
        }
    }

    /// Whether a shortened history can decide something. A smaller size may then lead to a larger call, so the
    /// searches at the extremes prove nothing.
    pub(crate) fn shortening_affects_flow(&self) -> bool {
        let model = &self.main().model;
        let counts_calls = model.counters.has(Counter::RunCalls)
            || model.counters.has(Counter::AgentCalls)
            || model.relevant.model_calls.is_any();
        let reads_messages = model.relevant.messages || model.relevant.message_count.is_any();
        let affects = |compaction: &Compaction| {
            counts_calls || (reads_messages && compaction.lasts == Lasts::Turn)
        };
        model
            .plan
            .agents
            .iter()
            .filter_map(Agent::compaction)
            .any(affects)
            || self.sized.iter().any(|sized| sized.stats.is_shortened)
    }

    /// Whether sizes or time can change the course of a run.
    pub(crate) fn totals_affect_flow(&self) -> bool {
        let plan = self.main().model.plan;
        conditions_read_totals(plan)
            || self
                .sized
                .iter()
                .any(|sized| sized.hits_budget() || !sized.graph.is_complete)
    }

    /// The search whose odds are those of real runs, if there is one.
    pub(crate) fn for_odds(&self) -> Option<&StateSpace<'p>> {
        match self.sized.first() {
            _ if self.near_start.is_some() => None,
            Some(sized) if self.totals_affect_flow() && self.ledger_is_exact() => Some(sized),
            Some(sized) if self.totals_affect_flow() && !budget_hit_is_negligible(sized) => None,
            _ => Some(self.main()).filter(|main| main.graph.is_complete),
        }
    }
}

fn conditions_read_totals(plan: &Plan) -> bool {
    plan.team_conditions()
        .any(|condition| condition.reads(Var::is_total))
}

/// Whether, even at the greatest amounts, too few runs exceed a window or budget to show in any figure.
fn budget_hit_is_negligible(sized: &StateSpace) -> bool {
    let (graph, plan) = (&sized.graph, sized.model.plan);

    let meets = |edge: &Edge| {
        edge.to == To::Unexplored
            || graph
                .causes_of(edge)
                .any(|cause| graph.causes[cause].occurrence.incident.is_budget_hit())
    };
    let reward = Reward {
        on_edge: &|edge| meets(edge).into(),
        is_final: &meets,
        in_trap: &|_| 1.0,
    };
    !graph.has_unknown_odds
        && !conditions_read_totals(plan)
        && sized
            .expected_under(&reward, f64::max)
            .is_some_and(|risk| risk < 1e-14)
}
