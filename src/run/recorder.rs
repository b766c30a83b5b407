//! Steps an engine for a driver, and keeps all that a [`Run`](super::Run) is made from.

use super::Question;
use crate::engine::state::MessageId;
use crate::engine::{Answer, Detail, Engine, Event, Fact, Luck, Request, State, Work};
use crate::scenario::Plan;

pub struct Recorder<'p> {
    pub engine: Engine<'p>,
    pub state: State,
    /// By request number.
    pub(super) work: Vec<Worked>,
    /// Each with the request in hand, and the time.
    pub(super) facts: Vec<(Fact, u32, f64)>,
    /// The time at which each of the user's requests began.
    pub(super) request_starts: Vec<f64>,
    pub(super) last_answered: Option<u32>,
    taken: usize,
}

pub(super) struct Worked {
    pub request: Request,
    pub user_request: u32,
    pub start_ms: f64,
    pub end_ms: Option<f64>,
    /// The request whose answer let it start.
    pub after: Option<u32>,
    pub reply: Option<MessageId>,
}

impl<'p> Recorder<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        Recorder {
            engine: Engine::new(plan, Detail::Everything),
            state: State::new(plan),
            work: Vec::new(),
            facts: Vec::new(),
            request_starts: Vec::new(),
            last_answered: None,
            taken: 0,
        }
    }

    pub fn start(&mut self, luck: &mut dyn Luck) {
        self.step(Event::Start, luck);
    }

    /// Time never runs backwards: an `at_ms` in the past counts as now.
    pub fn answer(&mut self, request: &Request, at_ms: f64, answer: Answer, luck: &mut dyn Luck) {
        let (number, first_new) = (request.number as usize, self.engine.store.messages.len());
        let spent_before = self.state.ledger.total;
        let real_input = match &answer {
            Answer::Reply(reply) => Some(reply.input_tokens),
            _ => None,
        };
        let at_ms = at_ms.max(self.now_ms());
        self.last_answered = Some(request.number);
        let issued_before = self.work.len();
        self.step(
            Event::Answered {
                ticket: request.ticket,
                at_ms,
                answer,
            },
            luck,
        );
        let issued: u64 = self.work[issued_before..]
            .iter()
            .filter_map(|worked| model_output(&worked.request))
            .sum();
        let replied = self
            .engine
            .store
            .messages
            .get(first_new)
            .is_some_and(|message| message.from == request.agent);
        let (now_ms, worked) = (self.now_ms(), &mut self.work[number]);
        worked.end_ms = Some(now_ms);
        if let Work::Model(call) = &mut worked.request.work {
            worked.reply = replied.then_some(MessageId(first_new as u32));
            if let Some(input_tokens) = real_input {
                call.input_tokens = input_tokens.unwrap_or(call.input_tokens);
                call.output_tokens = (self.state.ledger.total.output_tokens
                    - spent_before.output_tokens
                    - issued) as u32;
            }
        }
    }

    fn step(&mut self, event: Event, luck: &mut dyn Luck) {
        self.engine.step(&mut self.state, event, luck);
        let (user_request, start_ms, after) = (
            self.state.control.request,
            self.now_ms(),
            self.last_answered,
        );
        self.request_starts
            .resize(user_request as usize + 1, start_ms);
        let worked = |request| Worked {
            request,
            user_request,
            start_ms,
            end_ms: None,
            after,
            reply: None,
        };
        self.work.extend(self.engine.requests.drain(..).map(worked));
        self.facts.extend(
            self.engine
                .facts
                .drain(..)
                .map(|fact| (fact, user_request, start_ms)),
        );
    }

    /// The requests that have been made since this was last called.
    pub fn take_requests(&mut self) -> Vec<Request> {
        let fresh = self.work[self.taken..]
            .iter()
            .map(|worked| worked.request)
            .collect();
        self.taken = self.work.len();
        fresh
    }

    /// A request whose answer is still wanted, and when it is due by its stated duration.
    pub fn open_request(&self, number: u32) -> Option<(Request, f64)> {
        let worked = self.work.get(number as usize)?;
        let is_open = worked.end_ms.is_none() && self.state.control.awaits(worked.request.ticket);
        is_open.then_some((worked.request, worked.start_ms + worked.request.duration_ms))
    }

    /// What to ask a person, if the request is for one.
    pub fn question(&self, request: &Request) -> Option<Question<'_>> {
        let Work::Approval {
            subject,
            input,
            granted: None,
        } = request.work
        else {
            return None;
        };
        let store = &self.engine.store;
        Some(Question {
            agent: &self.engine.plan[request.agent].name,
            subject: store.target_name(subject),
            input: store.text(input),
        })
    }

    pub fn now_ms(&self) -> f64 {
        self.state.ledger.now_ms
    }

    pub fn has_ended(&self) -> bool {
        self.state.ending.is_some()
    }
}

fn model_output(request: &Request) -> Option<u64> {
    match request.work {
        Work::Model(call) => Some(call.output_tokens.into()),
        _ => None,
    }
}
