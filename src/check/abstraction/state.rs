//! A state of a search: the engine's state, and the requests that wait for an answer.

use crate::engine::state::TurnId;
use crate::engine::{
    About, Answer, Choice, ChoiceSource, Engine, Event, Request, State, Ticket, Work,
};
use crate::scenario::Plan;
use crate::scenario::plan::{AgentId, DrawSiteId};
use smallvec::SmallVec;

/// A person's answer, as a site of choice.
pub(crate) const PERSON: DrawSiteId = DrawSiteId(u32::MAX);

/// A request that has had no answer.
#[derive(Clone, Copy)]
pub(crate) struct Open {
    pub ticket: Ticket,
    pub number: u32,
    pub agent: AgentId,
    pub due_ms: f64,
    pub asks_person: bool,
    /// The request stands for the beginning of a turn, and takes no time.
    pub is_postponed: bool,
}

impl Open {
    fn of(request: &Request, now_ms: f64) -> Open {
        Open {
            ticket: request.ticket,
            number: request.number,
            agent: request.agent,
            due_ms: now_ms + request.duration_ms,
            asks_person: matches!(request.work, Work::Approval { granted: None, .. }),
            is_postponed: request.ticket.about == About::Admission
                && matches!(request.work, Work::Code),
        }
    }
}

#[derive(Clone)]
pub(crate) struct SearchState {
    pub state: State,
    /// The open requests, in an order that depends only on the fingerprint. There are none before the start and after the end.
    pub open: SmallVec<[Open; 2]>,
    /// The open turns in such an order, each before those inside it. Call `put_in_order` before reading it.
    pub turns: SmallVec<[TurnId; 4]>,
    /// For each slot, its turn's position in `turns`.
    pub ranks: SmallVec<[u32; 4]>,
    is_in_order: bool,
}

impl SearchState {
    pub(crate) fn start(plan: &Plan) -> SearchState {
        SearchState {
            state: State::new(plan),
            open: SmallVec::new(),
            turns: SmallVec::new(),
            ranks: SmallVec::new(),
            is_in_order: false,
        }
    }

    /// Answers the open request at `action`, or begins the conversation. The engine keeps the step's facts and requests.
    pub(crate) fn advance(
        &mut self,
        engine: &mut Engine,
        action: usize,
        choice_source: &mut dyn ChoiceSource,
        keeps_time: bool,
    ) {
        engine.facts.clear();
        engine.requests.clear();
        let answered = (action < self.open.len()).then(|| self.open.remove(action));
        let event = answered.map_or(Event::Start, |open| {
            let lineage = self.state.control.turns[open.ticket.turn].lineage;
            let mut person = || {
                choice_source.choose(Choice {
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
        engine.step(&mut self.state, event, choice_source);
        // Whether a summary is needed depends on sizes, which states do not tell apart. So it is no step of its own.
        let mut summaries = std::collections::VecDeque::new();
        let mut noted = 0;
        loop {
            let now_ms = self.state.ledger.now_ms;
            for request in &engine.requests[noted..] {
                let open = Open::of(request, now_ms);
                match request.ticket.about {
                    About::Summary => summaries.push_back(open),
                    _ => self.open.push(open),
                }
            }
            noted = engine.requests.len();
            let Some(summary) = summaries.pop_front() else {
                break;
            };
            let event = Event::Answered {
                ticket: summary.ticket,
                at_ms: if keeps_time {
                    summary.due_ms.max(now_ms)
                } else {
                    0.0
                },
                answer: Answer::Scripted,
            };
            engine.step(&mut self.state, event, choice_source);
        }
        let state = &self.state;
        self.open
            .retain(|open| state.ending.is_none() && state.control.awaits(open.ticket));
        self.is_in_order = false;
        // Ranking the turns takes long where calls nest deeply, and the root's requests come first in any case.
        let is_inner = |open: &Open| open.ticket.turn != TurnId::ROOT;
        match self.open.iter().filter(|open| is_inner(open)).count() {
            0 | 1 => self.open.sort_by_key(is_inner),
            _ => self.put_in_order(),
        }
    }

    pub(crate) fn put_in_order(&mut self) {
        if std::mem::replace(&mut self.is_in_order, true) {
            return;
        }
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
    pub(crate) fn earliest(&self) -> usize {
        let by_time = |&a: &usize, &b: &usize| {
            let (a, b) = (&self.open[a], &self.open[b]);
            a.due_ms.total_cmp(&b.due_ms).then(a.number.cmp(&b.number))
        };
        (0..self.open.len()).min_by(by_time).unwrap_or(0)
    }
}
