//! A breadth-first search of every state that a model tells apart.

use super::cause::{Cause, Lines, Sighting, is_planned_stop, sightings};
use super::digest::KeyMap;
use super::graph::{Begins, Components, Edge, First, Graph, Node, To};
use super::independence::Independence;
use super::loops::Loops;
use super::model::Model;
use super::result::Kind;
use super::traces::Traces;
use super::walker::{Chooser, Picks, Position, Walker};
use crate::engine::state::TurnId;
use crate::engine::{Ending, Fact, OutcomeKind};
use crate::mapping::limit::{Counts, Per, Then};
use std::collections::VecDeque;

/// What a state may cost on average, in the units of `Walker::work`.
const WORK_PER_STATE: u64 = 1_500;
/// The open turns of all the states that wait to be expanded.
const MOST_WAITING_TURNS: usize = 1_000_000;
/// Agents that call each other with no limit have no last state.
pub const DEEPEST_CALL: u32 = 64;

#[derive(Clone, Copy)]
pub struct Budget<'a> {
    pub states: usize,
    pub depth: u32,
    /// Is told of each new state.
    pub progress: &'a dyn Fn(),
}

impl Budget<'_> {
    /// For one of several searches.
    pub fn share(self, one_in: usize) -> Self {
        const FEW_STATES: usize = 10_000;
        Budget {
            states: self.states.min((self.states / one_in).max(FEW_STATES)),
            ..self
        }
    }
}

pub struct Explored<'p> {
    pub model: Model<'p>,
    pub graph: Graph,
    pub components: Components,
    pub nodes: KeyMap<Node>,
    pub traces: Traces,
}

impl Explored<'_> {
    pub fn has_cycles(&self) -> bool {
        self.graph
            .edges
            .iter()
            .any(|edge| self.components.is_inside(edge))
    }

    pub fn traps(&self) -> impl Iterator<Item = &[Node]> {
        self.components
            .iter()
            .filter(|nodes| self.graph.is_trap(&self.components, nodes))
    }

    pub fn meets_exhaustion(&self) -> bool {
        self.graph
            .causes
            .values()
            .any(|first| first.sighting.incident.is_exhaustion())
    }

    pub fn meets_ledger(&self) -> bool {
        self.graph
            .causes
            .values()
            .any(|first| first.sighting.incident.is_about_ledger())
    }
}

struct Search<'a, 'p> {
    walker: Walker<'a, 'p>,
    independence: Independence<'a, 'p>,
    loops: Option<&'a Loops<'p>>,
    budget: Budget<'a>,
    graph: Graph,
    nodes: KeyMap<Node>,
    waiting: VecDeque<(Position, u32)>,
    waiting_turns: usize,
    traces: Traces,
    /// For each agent: whether it has worked beside another.
    crowded: Vec<bool>,
}

/// With `loops`, a limit that is reached inside a trap counts as an endless loop.
pub fn explore<'p>(model: Model<'p>, loops: Option<&Loops<'p>>, budget: Budget) -> Explored<'p> {
    let agents = model.plan.agents.len();
    let mut search = Search {
        walker: Walker::new(&model, false),
        independence: Independence::new(&model),
        loops,
        budget,
        graph: Graph {
            starts: vec![0],
            found_by: vec![0],
            ..Graph::default()
        },
        nodes: KeyMap::default(),
        waiting: VecDeque::from([(Position::start(model.plan), 0)]),
        waiting_turns: 0,
        traces: Traces {
            ran: vec![false; agents],
            ..Traces::default()
        },
        crowded: vec![false; agents],
    };
    search.graph.cause_lists.insert(Vec::new());
    while let Some((position, depth)) = search.waiting.pop_front() {
        search.waiting_turns -= position.turns.len();
        search.expand(&position, depth);
        search.graph.starts.push(search.graph.edges.len() as u32);
    }
    let Search {
        mut graph,
        nodes,
        traces,
        ..
    } = search;
    graph.is_complete = graph.edges.iter().all(|edge| edge.to != To::Unexplored);
    let components = graph.components(|_| true);
    let mut explored = Explored {
        model,
        graph,
        components,
        nodes,
        traces,
    };
    let has_trap = explored.traps().next().is_some();
    explored.traces.is_interrupted |= has_trap && explored.traces.is_reduced;
    explored
}

impl Search<'_, '_> {
    fn is_spent(&self) -> bool {
        self.walker.work
            > (self.budget.states as u64)
                .saturating_mul(WORK_PER_STATE)
                .max(1_000_000)
            || self.walker.is_out_of_memory()
            || self.waiting_turns > MOST_WAITING_TURNS
    }

    fn expand(&mut self, position: &Position, depth: u32) {
        let width = position.open.len();
        self.traces.widest = self.traces.widest.max(width);
        for open in &position.open {
            self.traces.ran[open.agent.index()] = true;
            self.crowded[open.agent.index()] |= width > 1;
        }
        let only = match self.walker.model {
            _ if width < 2 || self.is_spent() => Some(0),
            model if model.follows_clock() => Some(position.earliest()),
            model if model.reduced => self.lone_action(position),
            _ => None,
        };
        self.graph.has_orders |= only.is_none();
        for action in only.map_or(0..width, |action| action..action + 1) {
            let mut list = Some(Picks::new());
            while let Some(given) = list {
                list = self.follow(position, action, given, depth);
            }
        }
    }

    /// A request that may go first on behalf of every order. A turn that has been postponed must.
    fn lone_action(&mut self, position: &Position) -> Option<usize> {
        let postponed = |wanted: bool| {
            (0..position.open.len())
                .filter(move |&action| position.open[action].is_postponed == wanted)
        };
        let independent = postponed(false).find(|&action| {
            let Some(proviso) =
                self.independence
                    .proviso(&self.walker.engine.store, position, action)
            else {
                return false;
            };
            let may_go = proviso
                .keeps_open
                .is_none_or(|turn| self.keeps_open(position, action, turn));
            self.traces.skips_sizes |= may_go && proviso.changes_sizes;
            may_go
        });
        let lone = independent.or_else(|| postponed(true).next());
        self.traces.is_reduced |= lone.is_some();
        lone
    }

    fn keeps_open(&mut self, position: &Position, action: usize, id: TurnId) -> bool {
        let (model, turn) = (self.walker.model, &position.state.control.turns[id]);
        if id == position.open[action].ticket.turn
            && turn.flags.announced
            && turn.reply.ends_turn
            && turn.reply.calls.is_empty()
        {
            return false;
        }
        let (watermark, mut list, mut stays) = (
            self.walker.engine.store.watermark(),
            Some(Picks::new()),
            true,
        );
        while let Some(given) = list.filter(|_| stays && !self.is_spent()) {
            let mut chooser = Chooser::new(model, model.amounts, given);
            let (next, _) = self.walker.step(position, action, &mut chooser);
            stays = next
                .state
                .control
                .turns
                .get(id)
                .is_some_and(|now| now.serial == turn.serial && !now.flags.ended);
            list = chooser.next_list();
            self.walker.undo(watermark);
        }
        stays
    }

    /// Adds one outcome of an action, and gives the choices that lead to the next.
    fn follow(
        &mut self,
        position: &Position,
        action: usize,
        given: Picks,
        depth: u32,
    ) -> Option<Picks> {
        let (model, open) = (self.walker.model, position.open.get(action));
        let mut edge = Edge {
            from: self.graph.starts.len() as Node - 1,
            to: To::Unexplored,
            action: action as u32,
            probability: 1.0,
            picks: 0,
            causes: 0,
            calls: 0,
            load: 0,
            agent: open.map(|open| open.agent).unwrap_or_default(),
            begins: Begins::Nothing,
            is_postponed: open.is_some_and(|open| open.is_postponed),
        };
        if self.is_spent() {
            self.graph.edges.push(edge);
            return None;
        }
        let (watermark, messages) = (
            self.walker.engine.store.watermark(),
            self.walker.engine.store.messages.len(),
        );
        let mut chooser = Chooser::new(model, model.amounts, given);
        let (mut next, spent) = self.walker.step(position, action, &mut chooser);
        (edge.probability, edge.calls) = (chooser.probability, spent.calls as u32);
        edge.picks = self.graph.picks.insert_full(chooser.made.clone()).0 as u32;
        edge.load =
            (2 + self.walker.engine.requests.len() + self.walker.engine.store.messages.len()
                - messages) as u32;
        self.graph.has_unknown_odds |= !chooser.is_known;
        self.traces.has_tail =
            [0, 1].map(|index| self.traces.has_tail[index] || chooser.has_tail[index]);
        self.note_turns(&mut edge);
        self.note_interruption(position, action, &next);
        edge.causes = self.note_causes(position, &mut next);
        if let Some(Ending::Completed) = next.state.ending {
            self.traces
                .endings
                .add(next.state.values(), model.demand.exact_keys());
        }
        let known = self.graph.node_count();
        edge.to = match &next.state.ending {
            Some(Ending::TooLarge(_)) | None => self.place(next, depth + 1),
            Some(ending) => To::End(ending.kind()),
        };
        if self.graph.node_count() == known {
            self.walker.undo(watermark);
        }
        self.graph.edges.push(edge);
        chooser.next_list()
    }

    fn note_turns(&mut self, edge: &mut Edge) {
        for fact in &self.walker.engine.facts {
            if let &Fact::Turn { agent, depth, .. } = fact {
                self.traces.ran[agent.index()] = true;
                edge.load += 1;
                edge.begins = if depth == 0 || edge.begins == Begins::Turn {
                    Begins::Turn
                } else {
                    Begins::CalledTurn
                };
            }
        }
    }

    fn note_interruption(&mut self, position: &Position, action: usize, next: &Position) {
        let (plan, Some(answered)) = (self.walker.model.plan, position.open.get(action)) else {
            return;
        };
        let ending = next.state.ending.as_ref().filter(|ending| {
            !matches!(
                ending.kind(),
                OutcomeKind::Completed | OutcomeKind::Deadlock
            )
        });
        let others = position
            .open
            .iter()
            .filter(|open| open.number != answered.number);
        let cancels = next.state.ending.is_none()
            && others
                .clone()
                .any(|open| !next.state.control.awaits(open.ticket));
        let quiet = self
            .walker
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
            .filter(|_| position.state.control.stopped_by.is_none());
        let hit = match ending {
            Some(Ending::Limit(hit)) => Some(hit),
            _ => quiet.chain(newly_stopped).next(),
        };
        let limit = hit.and_then(|hit| hit.limit(plan));
        let comes_after_all = others.count() == 0
            && (limit.is_some_and(|limit| limit.counts == Counts::Waves)
                || hit.is_some_and(|hit| !self.crowded[hit.agent.index()]));
        let is_beside_others = self.crowded[answered.agent.index()] || self.traces.skips_sizes;
        if cancels || ((ending.is_some() || hit.is_some()) && is_beside_others && !comes_after_all)
        {
            self.traces.is_interrupted = true;
            self.traces.shares_a_limit |= hit.is_some_and(|hit| !hit.is_per_turn(plan));
        }
    }

    fn note_causes(&mut self, position: &Position, next: &mut Position) -> u32 {
        let model = self.walker.model;
        let lines = match (model.tests_expectations, model.with_ledger) {
            (false, _) => Lines::None,
            (true, false) => Lines::WithoutLedger,
            (true, true) => Lines::All,
        };
        let mut list = Vec::new();
        for sighting in sightings(&mut self.walker.engine, &mut next.state, lines) {
            let endless = self.endless_loop(position, &sighting);
            let is_itself = endless.is_none() || sighting.cause.kind != Kind::LimitReachable;
            for cause in endless
                .into_iter()
                .chain(is_itself.then(|| sighting.cause.clone()))
            {
                let entry = self.graph.causes.entry(cause);
                list.push(entry.index());
                let first = entry.or_insert_with(|| First {
                    sighting: sighting.clone(),
                    edge: self.graph.edges.len(),
                    agents: Default::default(),
                });
                first.agents.extend(sighting.incident.agent());
            }
        }
        if list.is_empty() {
            0
        } else {
            self.graph.cause_lists.insert_full(list).0 as u32
        }
    }

    fn endless_loop(&mut self, position: &Position, sighting: &Sighting) -> Option<Cause> {
        let (plan, incident) = (self.walker.model.plan, &sighting.incident);
        let loops = self.loops.filter(|_| {
            incident.is_exhaustion()
                && !incident
                    .limit()
                    .is_some_and(|hit| is_planned_stop(plan, hit))
        })?;
        loops
            .trap_around(&mut self.walker, position)
            .map(|agents| Cause::endless(plan, agents))
    }

    fn place(&mut self, position: Position, depth: u32) -> To {
        if position.state.ending.is_some() {
            return To::Unexplored;
        }
        let turns = &position.state.control.turns;
        if position
            .open
            .iter()
            .any(|open| turns[open.ticket.turn].depth > DEEPEST_CALL)
        {
            self.traces.is_too_deep = true;
            return To::Unexplored;
        }
        let key = self.walker.fingerprint(&position).key;
        if let Some(&known) = self.nodes.get(&key) {
            return To::Node(known);
        }
        if self.graph.node_count() >= self.budget.states || depth > self.budget.depth {
            return To::Unexplored;
        }
        let node = self.graph.node_count() as Node;
        self.nodes.insert(key, node);
        self.graph.found_by.push(self.graph.edges.len() as u32);
        self.waiting_turns += position.turns.len();
        self.waiting.push_back((position, depth));
        (self.budget.progress)();
        To::Node(node)
    }
}
