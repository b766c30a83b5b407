//! Steps the engine from any position, with the choices and the order given from outside.

use super::digest::Summaries;
use super::fingerprint::{self, Fingerprint};
use super::model::{Amounts, Model};
use crate::engine::state::{Spend, TurnId, Watermark};
use crate::engine::{About, Answer, Choice, Detail, Engine, Event, Luck, State, Ticket, Work};
use crate::scenario::Plan;
use crate::scenario::plan::{AgentId, Drawn, SiteId};
use smallvec::SmallVec;

/// With fewer turns beside it, a turn's first choices are cheap to combine with theirs.
const CROWD: usize = 4;
/// A person's answer, as a site of choice.
pub const PERSON: SiteId = SiteId(u32::MAX);

/// The option taken at each site, in order.
pub type Picks = SmallVec<[(SiteId, u32); 2]>;

/// A request that has had no answer.
#[derive(Clone, Copy)]
pub struct Open {
    pub ticket: Ticket,
    pub number: u32,
    pub agent: AgentId,
    pub due_ms: f64,
    pub asks_person: bool,
    /// It stands for the beginning of a turn, and takes no time.
    pub is_postponed: bool,
}

#[derive(Clone)]
pub struct Position {
    pub state: State,
    /// In an order that depends only on the fingerprint. With none, the conversation has not begun or is over.
    pub open: SmallVec<[Open; 2]>,
    /// The open turns in such an order, each before those inside it.  Unless several requests are open, `put_in_order` has to renew it.
    pub turns: SmallVec<[TurnId; 4]>,
    /// For each slot, its turn's position in `turns`.
    pub ranks: SmallVec<[u32; 4]>,
}

impl Position {
    pub fn start(plan: &Plan) -> Position {
        Position {
            state: State::new(plan),
            open: SmallVec::new(),
            turns: SmallVec::new(),
            ranks: SmallVec::new(),
        }
    }

    /// Answers the open request at `action`, or begins the conversation. The engine keeps the step's facts and requests.
    pub fn advance(
        &mut self,
        engine: &mut Engine,
        action: usize,
        luck: &mut dyn Luck,
        keeps_time: bool,
    ) {
        engine.facts.clear();
        engine.requests.clear();
        let answered = (action < self.open.len()).then(|| self.open.remove(action));
        let event = answered.map_or(Event::Start, |open| {
            let lineage = self.state.control.turns[open.ticket.turn].lineage;
            let mut person = || {
                luck.choose(Choice {
                    site: PERSON,
                    weights: &[0.5, 0.5],
                    known: false,
                    lineage,
                }) == 0
            };
            Event::Answered {
                ticket: open.ticket,
                at_ms: if keeps_time {
                    open.due_ms.max(self.state.ledger.now_ms)
                } else {
                    0.0
                },
                answer: if open.asks_person {
                    Answer::Approval(person())
                } else {
                    Answer::Scripted
                },
            }
        });
        engine.step(&mut self.state, event, luck);
        let now_ms = self.state.ledger.now_ms;
        self.open.extend(engine.requests.iter().map(|request| Open {
            ticket: request.ticket,
            number: request.number,
            agent: request.agent,
            due_ms: now_ms + request.duration_ms,
            asks_person: matches!(request.work, Work::Approval { granted: None, .. }),
            is_postponed: request.ticket.about == About::Admission
                && matches!(request.work, Work::Code),
        }));
        let state = &self.state;
        self.open
            .retain(|open| state.ending.is_none() && state.control.awaits(open.ticket));
        if self.open.len() > 1 {
            self.put_in_order();
        }
    }

    pub fn put_in_order(&mut self) {
        let turns = &self.state.control.turns;
        let inner = turns.iter().filter(|&(id, _)| id != TurnId::ROOT);
        let mut inner: SmallVec<[_; 8]> = inner
            .map(|(id, turn)| (turn.parent, turn.slot, turn.agent, turn.serial, id))
            .collect();
        inner.sort_unstable();
        self.ranks.clear();
        self.ranks.resize(
            inner
                .iter()
                .map(|entry| entry.4.0 as usize + 1)
                .max()
                .unwrap_or(1),
            0,
        );
        self.turns.clear();
        let mut waiting = SmallVec::<[TurnId; 8]>::from_slice(&[TurnId::ROOT]);
        while let Some(id) = waiting.pop() {
            self.ranks[id.0 as usize] = self.turns.len() as u32;
            self.turns.push(id);
            let children = inner.partition_point(|entry| entry.0 < id)
                ..inner.partition_point(|entry| entry.0 <= id);
            waiting.extend(inner[children].iter().rev().map(|entry| entry.4));
        }
        let ranks = &self.ranks;
        self.open.sort_by_key(|open| {
            let slot = if let About::Action(slot) = open.ticket.about {
                slot
            } else {
                0
            };
            (ranks[open.ticket.turn.0 as usize], slot)
        });
    }

    /// The request that is due first; ties go in issue order.
    pub fn earliest(&self) -> usize {
        let by_time = |&a: &usize, &b: &usize| {
            let (a, b) = (&self.open[a], &self.open[b]);
            a.due_ms.total_cmp(&b.due_ms).then(a.number.cmp(&b.number))
        };
        (0..self.open.len()).min_by(by_time).unwrap_or(0)
    }
}

/// Answers from a list, and then with each first option, and notes what it was asked.
pub struct Chooser<'a> {
    model: &'a Model<'a>,
    amounts: Amounts,
    given: Picks,
    pub made: Picks,
    /// For each choice made, its next possible option.
    alternatives: SmallVec<[Option<u32>; 2]>,
    pub probability: f64,
    pub is_known: bool,
    /// It has drawn a size, or a duration, that has no upper end.
    pub has_tail: [bool; 2],
}

impl<'a> Chooser<'a> {
    pub fn new(model: &'a Model<'a>, amounts: Amounts, given: Picks) -> Self {
        Chooser {
            model,
            amounts,
            given,
            made: Picks::new(),
            alternatives: SmallVec::new(),
            probability: 1.0,
            is_known: true,
            has_tail: [false; 2],
        }
    }

    /// The list that leads to the step's next outcome, if there is one.
    pub fn next_list(&self) -> Option<Picks> {
        let last = self.alternatives.iter().rposition(Option::is_some)?;
        let mut list = Picks::from_slice(&self.made[..=last]);
        list[last].1 = self.alternatives[last]?;
        Some(list)
    }
}

pub fn possible_options(choice: Choice) -> impl DoubleEndedIterator<Item = u32> {
    (0..choice.weights.len() as u32).filter(move |&option| choice.weights[option as usize] > 0.0)
}

/// Takes the first option that `given` has for this site out of it.
pub fn take_pick(given: &mut Picks, choice: Choice) -> Option<u32> {
    let position = given.iter().position(|&(site, _)| site == choice.site)?;
    let (_, option) = given.remove(position);
    possible_options(choice).find(|&possible| possible == option)
}

impl Luck for Chooser<'_> {
    fn choose(&mut self, choice: Choice) -> usize {
        let option = take_pick(&mut self.given, choice)
            .or_else(|| possible_options(choice).next())
            .unwrap_or(0);
        self.made.push((choice.site, option));
        self.alternatives
            .push(possible_options(choice).find(|&other| other > option));
        self.probability *= choice.weights[option as usize];
        self.is_known &= choice.known;
        option as usize
    }

    fn amount(&mut self, drawn: &Drawn) -> f64 {
        let is_size = self.model.traits.size_sites[drawn.site.index()];
        self.has_tail[usize::from(!is_size)] |= drawn.quantity.most().is_infinite();
        self.amounts.of(drawn)
    }

    fn postpones(&mut self, agent: AgentId, others: usize) -> bool {
        self.model.reduced && others >= CROWD && self.model.postponable[agent.index()]
    }
}

/// An engine that takes steps as one model sees them.
pub struct Walker<'a, 'p> {
    pub model: &'a Model<'p>,
    pub engine: Engine<'p>,
    summaries: Summaries,
    with_sizes: bool,
    /// Roughly the words that have been hashed and copied.
    pub work: u64,
    /// The bytes of text in the store, or more.
    text_bytes: u64,
}

impl<'a, 'p> Walker<'a, 'p> {
    pub fn new(model: &'a Model<'p>, with_sizes: bool) -> Self {
        let summaries = Summaries::new(
            model.plan.agents.len(),
            &model.traits,
            with_sizes || model.with_ledger,
        );
        Walker {
            model,
            engine: Engine::new(model.plan, Detail::Everything),
            summaries,
            with_sizes,
            work: 0,
            text_bytes: 0,
        }
    }

    /// The position after a step, and what the step has spent.
    pub fn step(
        &mut self,
        from: &Position,
        action: usize,
        luck: &mut dyn Luck,
    ) -> (Position, Spend) {
        const WORK_PER_TURN: u64 = 40;
        let (model, mut next) = (self.model, from.clone());
        next.advance(&mut self.engine, action, luck, model.with_ledger);
        if next.open.len() < 2 {
            next.put_in_order();
        }
        let (before, ledger) = (&from.state.ledger.total, &mut next.state.ledger);
        let spent = Spend {
            calls: ledger.total.calls - before.calls,
            input_tokens: ledger.total.input_tokens - before.input_tokens,
            output_tokens: ledger.total.output_tokens - before.output_tokens,
            priced_usd: ledger.total.priced_usd - before.priced_usd,
            unpriced: ledger.total.unpriced,
        };
        self.text_bytes += ledger.size.bytes;
        self.work += WORK_PER_TURN * from.turns.len() as u64
            + ledger.size.bytes / 2
            + ledger.size.entries * 4;
        if next.state.ending.is_none() {
            if !model.with_ledger {
                for spend in ledger.by_agent.iter_mut().chain([&mut ledger.total]) {
                    *spend = Spend {
                        calls: spend.calls,
                        ..Spend::default()
                    };
                }
            }
            if !model.with_ledger && !self.with_sizes {
                model.forget_long_values(&mut next);
            }
            model
                .counters
                .forget_others(&mut next.state, &next.turns, &model.demand);
        }
        (next, spent)
    }

    pub fn fingerprint(&mut self, position: &Position) -> Fingerprint {
        self.summaries
            .catch_up(&self.engine.store, &self.model.traits, &self.model.demand);
        let print = fingerprint::take(
            self.model,
            &self.engine.store,
            &self.summaries,
            position,
            self.with_sizes,
        );
        self.work += print.work;
        print
    }

    /// A position's key as a model without a ledger sees it.
    pub fn key_in(&mut self, model: &Model, position: &Position) -> super::digest::Key {
        self.summaries
            .catch_up(&self.engine.store, &self.model.traits, &self.model.demand);
        fingerprint::take(model, &self.engine.store, &self.summaries, position, false).key
    }

    /// Forgets what the steps since the watermark have stored.
    pub fn undo(&mut self, watermark: Watermark) {
        self.engine.store.truncate(watermark);
        self.summaries
            .catch_up(&self.engine.store, &self.model.traits, &self.model.demand);
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.text_bytes > 256 << 20
            || self.engine.store.links().len() > 6_000_000
            || self.summaries.figures_held() > 32_000_000
    }
}
