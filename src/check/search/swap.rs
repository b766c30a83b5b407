//! Two runs that differ only in the order of one pair of steps.

use super::stepper::{Picks, possible_options};
use super::witness::{Route, Runner, first_option};
use crate::check::abstraction::digest::{Key, Summaries};
use crate::check::abstraction::fingerprint;
use crate::check::abstraction::model::{Amounts, Model};
use crate::check::abstraction::state::Open;
use crate::check::occurrence::{Incident, Occurrence};
use crate::check::trail::Trail;
use crate::engine::{Choice, Ending, HazardKind};
use crate::mapping::construct::Orchestrator;
use crate::scenario::jinja::to_json;
use crate::scenario::plan::{AgentId, DrawSiteId, KeyId};
use indexmap::IndexMap;
use serde_json::Value as Json;
use std::collections::HashMap;

const MOST_STEPS: usize = 2_000;

/// Who is choosing, and what. A choice must go with its owner when two steps are swapped.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Turn {
        lineage: u32,
        site: DrawSiteId,
    },
    /// In a queue the order decides who gets a task, so all choices with the same odds take the same option.
    Anyone {
        first_weight: u64,
    },
}

/// An owner, and how often it has chosen since the swap.
type Draw = (Owner, usize);

/// The choices that both runs make after the swap.
#[derive(Default)]
pub(crate) struct Trial {
    options: IndexMap<Draw, u32>,
    /// For each choice that was not given: its position in `options`, and an option that it did not take.
    untried: Vec<(usize, u32)>,
    /// Choices that could have differed were forced to take the same option.
    pub has_merged_choices: bool,
}

impl Trial {
    /// A site takes its options in turn, so that a loop ends soon.
    fn choose(&mut self, draw: Draw, choice: Choice) -> u32 {
        let current = self.options.len();
        let option = *self.options.entry(draw).or_insert_with(|| {
            let mut options: Vec<_> = possible_options(choice).collect();
            let option = options.remove(draw.1 % options.len());
            self.untried
                .extend(options.into_iter().map(|other| (current, other)));
            option
        });
        possible_options(choice)
            .find(|&possible| possible == option)
            .unwrap_or_else(|| first_option(choice))
    }

    /// The trials that agree with this one up to some choice, and take another option there.
    pub(crate) fn departures(&self) -> impl Iterator<Item = Trial> {
        self.untried.iter().map(|&(current, option)| {
            let mut options = self.options.clone();
            options.truncate(current + 1);
            options[current] = option;
            Trial {
                options,
                ..Trial::default()
            }
        })
    }
}

/// Two positions among the requests that are open at a route's end.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub actions: [usize; 2],
    /// Not only these steps are swapped, but all that is left of their turns.
    pub whole_turns: bool,
}

pub(crate) enum Swapped {
    /// The runs have come to the same state, or one has ended in a fault of its own.
    Alike,
    TooLong,
    Completed(Box<[Finished; 2]>),
}

pub(crate) struct Finished {
    pub values: Vec<Json>,
    /// The agents whose steps were swapped, in this run's order.
    pub agents: [AgentId; 2],
    /// The keys that another finding accounts for.
    pub explained: Vec<KeyId>,
    pub trail: Trail,
}

struct Side<'a, 'p> {
    model: &'a Model<'p>,
    runner: Runner<'p>,
    pair: [Open; 2],
    whole_turns: bool,
    summaries: Summaries,
    draws: HashMap<Owner, usize>,
    explained: Vec<KeyId>,
}

pub(crate) fn swap(
    model: &Model,
    route: &Route,
    pair: Pair,
    trial: &mut Trial,
    steps_left: &mut usize,
) -> Swapped {
    let [first, second] = pair.actions;
    let [Some(mut one), Some(mut other)] = [[first, second], [second, first]]
        .map(|actions| Side::new(model, route, Pair { actions, ..pair }))
    else {
        return Swapped::Alike;
    };
    let is_decided = (0..MOST_STEPS).any(|step| {
        one.step(step, trial);
        other.step(step, trial);
        match [&one, &other].map(|side| side.runner.has_ended()) {
            [false, false] => step > 0 && one.key() == other.key(),
            ended => ended == [true; 2],
        }
    });
    let steps = one.runner.trail.tape.order.len() + other.runner.trail.tape.order.len();
    *steps_left = steps_left.saturating_sub(steps);
    match [one.finish(), other.finish()] {
        [Some(one), Some(other)] => Swapped::Completed(Box::new([one, other])),
        _ if is_decided => Swapped::Alike,
        _ => Swapped::TooLong,
    }
}

impl<'a, 'p> Side<'a, 'p> {
    fn new(model: &'a Model<'p>, route: &Route, pair: Pair) -> Option<Self> {
        let [first, second] = pair.actions;
        let mut runner = Runner::new(model.plan, Amounts::Least);
        runner.follow(route, &mut first_option, |_| false);
        let open = &runner.current.open;
        Some(Side {
            model,
            pair: [*open.get(first)?, *open.get(second)?],
            whole_turns: pair.whole_turns,
            runner,
            summaries: Summaries::new(model.plan, &model.features, false),
            draws: HashMap::new(),
            explained: Vec::new(),
        })
    }

    /// The pair goes first. After that any order will do, since every other swap is tried too.
    fn step(&mut self, step: usize, trial: &mut Trial) {
        if self.runner.has_ended() {
            return;
        }
        let open = || self.runner.current.open.iter();
        let in_turn_of =
            |wanted: &Open| open().position(|open| open.ticket.serial == wanted.ticket.serial);
        let action = match self.whole_turns {
            true => self.pair.iter().find_map(in_turn_of),
            false => (self.pair.get(step))
                .and_then(|wanted| open().position(|open| open.number == wanted.number)),
        };
        let has_queue = self
            .model
            .plan
            .teams
            .iter()
            .any(|team| team.orchestrator == Orchestrator::Queue);
        let mut choose = |choice @ Choice { lineage, site, .. }: Choice| {
            let owner = match has_queue {
                true => Owner::Anyone {
                    first_weight: choice.weights[0].to_bits(),
                },
                false => Owner::Turn { lineage, site },
            };
            let count = self
                .draws
                .entry(owner)
                .and_modify(|count| *count += 1)
                .or_default();
            trial.has_merged_choices |= has_queue && *count > 0;
            trial.choose((owner, if has_queue { 0 } else { *count }), choice)
        };
        for Occurrence { incident, .. } in
            self.runner
                .step(action.unwrap_or(0), Picks::new(), &mut choose)
        {
            if let Incident::Hazard(hazard) = incident
                && let HazardKind::LostUpdate { key, .. } | HazardKind::ReadUnset { key } =
                    hazard.kind
            {
                self.explained.push(key);
            }
        }
    }

    fn key(&mut self) -> Key {
        let (
            model,
            Runner {
                engine, current, ..
            },
        ) = (self.model, &mut self.runner);
        current.put_in_order();
        self.summaries
            .catch_up(&engine.store, &model.features, &model.relevant);
        fingerprint::take(model, &engine.store, &self.summaries, current, false).key
    }

    fn finish(self) -> Option<Finished> {
        let state = &self.runner.current.state;
        matches!(state.ending, Some(Ending::Completed)).then_some(())?;
        Some(Finished {
            values: state
                .values()
                .cells()
                .iter()
                .map(|cell| to_json(&cell.value))
                .collect(),
            agents: self.pair.map(|open| open.agent),
            explained: self.explained,
            trail: self.runner.into_trail(),
        })
    }
}
