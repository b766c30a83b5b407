//! A breadth-first search of every state that a model distinguishes.

use super::graph::{Begins, Edge, FirstOccurrence, Graph, Node, StepRecord, To};
use super::loops::Loops;
use super::space::StateSpace;
use super::stats::SearchStats;
use super::step_size::StepSize;
use super::stepper::{Chooser, Picks, Stepper};
use crate::check::abstraction::digest::KeyMap;
use crate::check::abstraction::independence::Independence;
use crate::check::abstraction::model::Model;
use crate::check::abstraction::state::SearchState;
use crate::check::occurrence::{Cause, Occurrence};
use crate::check::rules::{ExpectLines, endless_loop, is_planned_stop, occurrences};
use crate::engine::state::TurnId;
use crate::engine::{Ending, Fact, OutcomeKind};
use crate::findings::Kind;
use crate::mapping::construct::Role;
use crate::mapping::limit::{Counts, Per, Then};
use crate::scenario::plan::KeyId;
use std::cell::OnceCell;
use std::collections::VecDeque;

/// What a state may cost on average, in the units of `Stepper::work`.
const WORK_PER_STATE: u64 = 1_500;
/// The most open turns, summed over all the states that wait to be expanded.
const MOST_WAITING_TURNS: usize = 1_000_000;
/// The deepest nesting that is searched. Agents that call each other with no limit have infinitely many states.
pub(crate) const DEEPEST_CALL: u32 = 64;

#[derive(Clone, Copy)]
pub(crate) struct Budget<'a> {
    pub states: usize,
    pub depth: u32,
    /// This is called for each new state.
    pub progress: &'a dyn Fn(),
}

impl<'a> Budget<'a> {
    pub(crate) fn new(states: usize, progress: &'a dyn Fn()) -> Self {
        Budget {
            states: states.max(1),
            depth: u32::MAX,
            progress,
        }
    }

    /// The budget for one of several searches.
    pub(crate) fn share(self, one_in: usize) -> Self {
        Budget {
            states: (self.states / one_in).max(self.few().states),
            ..self
        }
    }

    /// The budget for a search that is only worth making if it is small.
    pub(crate) fn few(self) -> Self {
        const FEW_STATES: usize = 10_000;
        Budget {
            states: self.states.min(FEW_STATES),
            ..self
        }
    }
}

struct Search<'a, 'p> {
    stepper: Stepper<'a, 'p>,
    /// With and without regard to the order of lists. Most plans never have two requests open, and so need neither.
    independence: [OnceCell<Independence<'a, 'p>>; 2],
    loops: Option<&'a Loops<'p>>,
    budget: Budget<'a>,
    graph: Graph,
    nodes: KeyMap<Node>,
    waiting: VecDeque<(SearchState, u32)>,
    waiting_turns: usize,
    stats: SearchStats,
    /// For each agent: whether it has worked beside another.
    ran_in_parallel: Vec<bool>,
}

/// With `loops`, a limit that is reached inside a trap counts as an endless loop.
pub(crate) fn explore<'p>(
    model: Model<'p>,
    loops: Option<&Loops<'p>>,
    budget: Budget,
) -> StateSpace<'p> {
    let agents = model.plan.agents.len();
    let mut search = Search {
        stepper: Stepper::new(&model, false),
        independence: Default::default(),
        loops,
        budget,
        graph: Graph {
            starts: vec![0],
            found_by: vec![0],
            ..Graph::default()
        },
        nodes: KeyMap::default(),
        waiting: VecDeque::from([(SearchState::start(model.plan), 0)]),
        waiting_turns: 0,
        stats: SearchStats {
            ran: vec![false; agents],
            ..SearchStats::default()
        },
        ran_in_parallel: vec![false; agents],
    };
    search.graph.cause_lists.insert(Vec::new());
    while let Some((current, depth)) = search.waiting.pop_front() {
        search.waiting_turns -= current.turns.len();
        search.expand(&current, depth);
        search.graph.starts.push(search.graph.edges.len() as u32);
    }
    let Search {
        mut graph,
        nodes,
        stats,
        ran_in_parallel,
        ..
    } = search;
    graph.is_complete = graph.edges.iter().all(|edge| edge.to != To::Unexplored);
    let components = graph.components(|_| true);
    let mut explored = StateSpace {
        model,
        graph,
        components,
        nodes,
        stats,
    };
    let has_trap = explored.traps().next().is_some();
    explored.stats.is_interrupted |= has_trap && explored.stats.is_reduced;
    let is_beside_others = |nodes: &[Node]| {
        nodes
            .iter()
            .flat_map(|&node| explored.graph.out_of(node))
            .any(|edge| ran_in_parallel[edge.agent.index()])
    };
    let starves_others = explored.traps().any(is_beside_others);
    explored.stats.abandons_work |= starves_others;
    explored
}

impl Search<'_, '_> {
    fn is_over_budget(&self) -> bool {
        self.stepper.work
            > (self.budget.states as u64)
                .saturating_mul(WORK_PER_STATE)
                .max(1_000_000)
            || self.stepper.is_out_of_memory()
            || self.waiting_turns > MOST_WAITING_TURNS
    }

    fn expand(&mut self, current: &SearchState, depth: u32) {
        let width = current.open.len();
        self.stats.widest = self.stats.widest.max(width);
        for open in &current.open {
            self.stats.ran[open.agent.index()] = true;
            self.ran_in_parallel[open.agent.index()] |= width > 1;
        }
        let mut agents = current.state.control.agents.iter();
        self.stats.has_resumptions |= agents.any(|agent| agent.resume.is_some());
        let only = match self.stepper.model {
            _ if width < 2 || self.is_over_budget() => Some(0),
            model if model.follows_clock() => Some(current.earliest()),
            model if model.reduced => self.ample_action(current),
            _ => None,
        };
        self.graph.has_orders |= only.is_none();
        for action in only.map_or(0..width, |action| action..action + 1) {
            let mut list = Some(Picks::new());
            while let Some(given) = list {
                list = self.follow(current, action, given, depth);
            }
        }
    }

    /// A request whose going first covers every order (an ample set of one). Failing that, a postponed turn goes first.
    fn ample_action(&mut self, current: &SearchState) -> Option<usize> {
        let postponed = |wanted: bool| {
            (0..current.open.len())
                .filter(move |&action| current.open[action].is_postponed == wanted)
        };
        let independent = postponed(false).find(|&action| {
            self.is_independent(current, action, false) || self.only_reorders_lists(current, action)
        });
        let lone = independent.or_else(|| postponed(true).next());
        self.stats.is_reduced |= lone.is_some();
        lone
    }

    fn is_independent(
        &mut self,
        current: &SearchState,
        action: usize,
        ignores_list_order: bool,
    ) -> bool {
        let Some(proviso) = self.independence[usize::from(ignores_list_order)]
            .get_or_init(|| Independence::new(self.stepper.model, ignores_list_order))
            .proviso(&self.stepper.engine.store, current, action)
        else {
            return false;
        };
        let may_go = proviso
            .keeps_open
            .is_none_or(|turn| self.keeps_open(current, action, turn));
        self.stats.skips_sizes |= may_go && proviso.changes_sizes;
        may_go
    }

    /// Whether a request is independent but for the order in which it appends to a list. If so, the orders that are
    /// left out are noted.
    fn only_reorders_lists(&mut self, current: &SearchState, action: usize) -> bool {
        let model = self.stepper.model;
        let mut keys = (0..model.plan.keys.len() as u32).map(KeyId);
        if !keys.any(|key| model.is_unordered_list(key))
            || !self.is_independent(current, action, true)
        {
            return false;
        }
        let node = self.graph.starts.len() as Node - 1;
        let others = (0..current.open.len()).filter(|&other| other != action);
        self.graph
            .untried_swaps
            .extend(others.map(|other| (node, [action, other])));
        true
    }

    fn keeps_open(&mut self, current: &SearchState, action: usize, id: TurnId) -> bool {
        let (model, turn) = (self.stepper.model, &current.state.control.turns[id]);
        if id == current.open[action].ticket.turn
            && turn.flags.announced
            && turn.reply.ends_turn
            && turn.reply.calls.is_empty()
        {
            return false;
        }
        let (watermark, mut list, mut stays) = (
            self.stepper.engine.store.watermark(),
            Some(Picks::new()),
            true,
        );
        while let Some(given) = list.filter(|_| stays && !self.is_over_budget()) {
            let mut chooser = Chooser::new(model, model.amounts, given);
            let (next, _) = self.stepper.step(current, action, &mut chooser);
            stays = next
                .state
                .control
                .turns
                .get(id)
                .is_some_and(|now| now.serial == turn.serial && !now.flags.ended);
            list = chooser.next_list();
            self.stepper.undo(watermark);
        }
        stays
    }

    /// Adds one outcome of an action, and gives the choices that lead to the next.
    fn follow(
        &mut self,
        current: &SearchState,
        action: usize,
        given: Picks,
        depth: u32,
    ) -> Option<Picks> {
        let (model, open) = (self.stepper.model, current.open.get(action));
        let mut edge = Edge {
            id: self.graph.edges.len() as u32,
            from: self.graph.starts.len() as Node - 1,
            to: To::Unexplored,
            action: action as u32,
            probability: 1.0,
            picks: 0,
            causes: 0,
            calls: 0,
            turns: 0,
            load: 0,
            agent: open.map(|open| open.agent).unwrap_or_default(),
            begins: Begins::Nothing,
            is_postponed: open.is_some_and(|open| open.is_postponed),
        };
        if self.is_over_budget() {
            self.graph
                .records
                .extend(model.records_steps.then(StepRecord::default));
            self.graph
                .sizes
                .extend(model.sizes_texts.then(StepSize::default));
            self.graph.edges.push(edge);
            return None;
        }
        let store = &self.stepper.engine.store;
        let (watermark, messages, links) =
            (store.watermark(), store.messages.len(), store.links().len());
        let mut chooser = Chooser::new(model, model.amounts, given);
        let (mut next, spent) = self.stepper.step(current, action, &mut chooser);
        (edge.probability, edge.calls) = (chooser.probability, spent.calls as u32);
        edge.picks = self.graph.picks.insert_full(chooser.made.clone()).0 as u32;
        edge.load =
            (2 + self.stepper.engine.requests.len() + self.stepper.engine.store.messages.len()
                - messages) as u32;
        self.graph.has_unknown_odds |= !chooser.is_known;
        self.stats.has_tail =
            [0, 1].map(|index| self.stats.has_tail[index] || chooser.has_tail[index]);
        let record = || StepRecord::of(&self.stepper.engine.facts);
        self.graph.records.extend(model.records_steps.then(record));
        let size = || StepSize::of(&self.stepper.engine, messages, links);
        self.graph.sizes.extend(model.sizes_texts.then(size));
        self.note_facts(&mut edge);
        self.note_interruption(current, action, &next);
        edge.causes = self.note_causes(current, &mut next);
        if let Some(Ending::Completed) = next.state.ending {
            self.stats
                .endings
                .add(next.state.values(), model.relevant.exact_keys());
        }
        let known = self.graph.node_count();
        edge.to = match &next.state.ending {
            Some(Ending::TooLarge(_)) | None => self.place(next, depth + 1),
            Some(ending) => To::End(ending.kind()),
        };
        if self.graph.node_count() == known {
            self.stepper.undo(watermark);
        }
        self.graph.edges.push(edge);
        chooser.next_list()
    }

    fn note_facts(&mut self, edge: &mut Edge) {
        for fact in &self.stepper.engine.facts {
            self.stats.is_shortened |= matches!(fact, Fact::Shortened);
            self.stats.applied.extend(fact.applied());
            if let &Fact::Turn {
                agent, depth, role, ..
            } = fact
            {
                self.stats.has_called_turns |= depth > 0;
                edge.turns += u32::from(role != Role::Lead);
                self.stats.ran[agent.index()] = true;
                edge.load += 1;
                edge.begins = if depth == 0 || edge.begins == Begins::Turn {
                    Begins::Turn
                } else {
                    Begins::CalledTurn
                };
            }
        }
    }

    fn note_interruption(&mut self, current: &SearchState, action: usize, next: &SearchState) {
        let (plan, Some(answered)) = (self.stepper.model.plan, current.open.get(action)) else {
            return;
        };
        let ending = next.state.ending.as_ref().filter(|ending| {
            !matches!(
                ending.kind(),
                OutcomeKind::Completed | OutcomeKind::Deadlock
            )
        });
        let others = current
            .open
            .iter()
            .filter(|open| open.number != answered.number);
        let cancels = next.state.ending.is_none()
            && others
                .clone()
                .any(|open| !next.state.control.awaits(open.ticket));
        let quiet = self
            .stepper
            .engine
            .facts
            .iter()
            .filter_map(|fact| match fact {
                Fact::Limited(hit) => Some(hit).filter(|hit| {
                    hit.limit(plan)
                        .is_some_and(|limit| limit.then == Then::Stop && limit.per != Per::Turn)
                }),
                _ => None,
            });
        let newly_stopped = next
            .state
            .control
            .stopped_by
            .as_ref()
            .filter(|_| current.state.control.stopped_by.is_none());
        let hit = match ending {
            Some(Ending::Limit(hit)) => Some(hit),
            _ => quiet.chain(newly_stopped).next(),
        };
        let limit = hit.and_then(|hit| hit.limit(plan));
        let is_last = others.count() == 0;
        self.stats.abandons_work |= cancels || (ending.is_some() && !is_last);
        let comes_after_all = is_last
            && (limit.is_some_and(|limit| limit.counts == Counts::Waves)
                || hit.is_some_and(|hit| !self.ran_in_parallel[hit.agent.index()]));
        let is_beside_others =
            self.ran_in_parallel[answered.agent.index()] || self.stats.skips_sizes;
        if cancels || ((ending.is_some() || hit.is_some()) && is_beside_others && !comes_after_all)
        {
            self.stats.is_interrupted = true;
            self.stats.shares_a_limit |= hit.is_some_and(|hit| !hit.is_per_turn(plan));
        }
    }

    fn note_causes(&mut self, current: &SearchState, next: &mut SearchState) -> u32 {
        let model = self.stepper.model;
        let lines = match (model.tests_expectations, model.with_ledger) {
            (false, _) => ExpectLines::None,
            (true, false) => ExpectLines::WithoutLedger,
            (true, true) => ExpectLines::All,
        };
        let mut list = Vec::new();
        for occurrence in occurrences(&mut self.stepper.engine, &mut next.state, lines) {
            let endless = self.endless_loop(current, &occurrence);
            let is_itself = endless.is_none() || occurrence.cause.kind != Kind::LimitReachable;
            for cause in endless
                .into_iter()
                .chain(is_itself.then(|| occurrence.cause.clone()))
            {
                let entry = self.graph.causes.entry(cause);
                list.push(entry.index());
                let first = entry.or_insert_with(|| FirstOccurrence {
                    occurrence: occurrence.clone(),
                    edge: self.graph.edges.len(),
                    agents: Default::default(),
                });
                first.agents.extend(occurrence.incident.agent());
            }
        }
        if list.is_empty() {
            0
        } else {
            self.graph.cause_lists.insert_full(list).0 as u32
        }
    }

    fn endless_loop(&mut self, current: &SearchState, occurrence: &Occurrence) -> Option<Cause> {
        let (plan, incident) = (self.stepper.model.plan, &occurrence.incident);
        let loops = self.loops.filter(|_| {
            incident.is_limit_hit()
                && !incident
                    .limit()
                    .is_some_and(|hit| is_planned_stop(plan, hit))
        })?;
        loops
            .trap_around(&mut self.stepper, current)
            .map(|agents| endless_loop::cause(plan, agents))
    }

    fn place(&mut self, current: SearchState, depth: u32) -> To {
        if current.state.ending.is_some() {
            return To::Unexplored;
        }
        let turns = &current.state.control.turns;
        if current
            .open
            .iter()
            .any(|open| turns[open.ticket.turn].depth > DEEPEST_CALL)
        {
            self.stats.is_too_deep = true;
            return To::Unexplored;
        }
        let key = self.stepper.fingerprint(&current).key;
        if let Some(&known) = self.nodes.get(&key) {
            return To::Node(known);
        }
        if self.graph.node_count() >= self.budget.states || depth > self.budget.depth {
            return To::Unexplored;
        }
        let node = self.graph.node_count() as Node;
        self.nodes.insert(key, node);
        self.graph.found_by.push(self.graph.edges.len() as u32);
        self.waiting_turns += current.turns.len();
        self.waiting.push_back((current, depth));
        (self.budget.progress)();
        To::Node(node)
    }
}
