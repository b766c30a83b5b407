//! Bounds the size of every call at once, without a state for each size.
//!
//! No history holds more than all the messages of its run. So it is enough to know the most that each step can add to
//! those, whoever sees them, and to find the run that adds the most.

use super::explore::{Budget, explore};
use super::graph::Edge;
use super::space::StateSpace;
use super::step_size::{CallSize, StepSize};
use super::witness::Route;
use crate::check::abstraction::model::{Amounts, Model};
use crate::scenario::jinja::Var;

pub(crate) struct Growth<'p> {
    explored: StateSpace<'p>,
    /// The limit on turns, if only that ends the graph's loops.
    turns: Option<u64>,
    /// The most tokens of all the messages of a run.
    messages: u64,
    /// The path of that run.
    pub route: Route,
}

impl<'p> Growth<'p> {
    /// Returns `None` where the bound does not hold, or there is none. `turns` is a limit that `main` has not counted.
    pub(crate) fn of(main: &StateSpace<'p>, turns: Option<u64>, budget: Budget) -> Option<Self> {
        let (plan, features) = (main.model.plan, &main.model.features);
        let grows_with_run = |var| matches!(var, Var::Messages | Var::Speakers);
        let mut reads = plan.expressions().flat_map(|expression| &expression.reads);
        if !main.graph.is_complete
            || (main.has_cycles() && turns.is_none())
            || features.repeats_messages
            || plan.shortens
            || (main.stats.skips_sizes && features.prints_last)
            || reads.any(|read| grows_with_run(read.var))
        {
            return None;
        }
        let model = Model {
            amounts: if main.stats.has_tail[0] {
                Amounts::Farthest
            } else {
                Amounts::Most
            },
            sizes_texts: true,
            ..main.model.clone()
        };
        let explored = explore(model, None, budget);
        let turns = turns.filter(|_| explored.has_cycles());
        let has_end = turns.map_or(!explored.has_cycles(), |limit| {
            explored.can_count_turns(limit)
        });
        (explored.graph.is_complete && has_end).then_some(())?;
        let added = |edge: &Edge| explored.graph.sizes[edge.id as usize].messages as f64;
        let (messages, path) = explored.heaviest_path(turns, added);
        Some(Growth {
            route: Route::new(&explored.graph, &path, &[]),
            messages: messages as u64,
            explored,
            turns,
        })
    }

    /// Whether the figures below cover every run. They do not if a run was cut off for its size on the way.
    pub(crate) fn is_bound(&self) -> bool {
        !self.explored.hits_budget()
    }

    /// No call has more input than this.
    pub(crate) fn input_of(&self, call: &CallSize) -> u64 {
        call.head + self.messages
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = &CallSize> {
        self.explored
            .graph
            .sizes
            .iter()
            .flat_map(|step| &step.calls)
    }

    /// The greatest sum, over the calls of one run, of what each may use.
    pub(crate) fn most(&self, used: impl Fn(&CallSize) -> f64) -> f64 {
        let of_step = |step: &StepSize| step.calls.iter().map(&used).sum();
        let each: Vec<f64> = self.explored.graph.sizes.iter().map(of_step).collect();
        self.explored
            .heaviest_path(self.turns, |edge| each[edge.id as usize])
            .0
    }
}
