//! One run after another on the same memory, keeping only the totals.

use crate::engine::state::Spend;
use crate::engine::{Answer, Detail, Ending, Engine, Event, OutcomeKind, Request, State, Work};
use crate::run::{Clock, SeededLuck};
use crate::scenario::Plan;
use crate::scenario::plan::AgentId;
use anyhow::{Result, bail};

/// A conversation, and all that it needs to run.
pub struct Trial<'p> {
    pub engine: Engine<'p>,
    pub state: State,
    luck: SeededLuck,
    /// Whether each expectation held, once the run has been judged.
    pub held: Vec<bool>,
    /// The approval that the run is paused for.
    pub question: Option<Request>,
    clock: Clock<Request>,
    cancelled: Vec<Request>,
}

impl<'p> Trial<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        Trial {
            engine: Engine::new(plan, Detail::Totals),
            state: State::new(plan),
            luck: SeededLuck::new(plan, 0),
            held: Vec::new(),
            question: None,
            clock: Clock::default(),
            cancelled: Vec::new(),
        }
    }

    /// Begins the run that `simulate --seed` makes.
    #[inline]
    pub fn start(&mut self, seed: u64) {
        self.engine.reset(&mut self.state);
        self.luck.reseed(seed, 0);
        self.question = None;
        self.engine
            .step(&mut self.state, Event::Start, &mut self.luck);
    }

    /// Pauses the run instead, if only a person can answer.
    #[inline]
    pub fn answer(&mut self, request: &Request, at_ms: f64, answer: Answer) {
        if let Work::Approval { granted: None, .. } = request.work {
            self.question = Some(*request);
            return;
        }
        let event = Event::Answered {
            ticket: request.ticket,
            at_ms,
            answer,
        };
        self.engine.step(&mut self.state, event, &mut self.luck);
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.state.ending.is_some() || self.question.is_some()
    }

    /// Makes a whole run, in which no work waits for other conversations.
    pub fn run(&mut self, seed: u64) {
        self.clock.clear();
        self.cancelled.clear();
        self.start(seed);
        let mut largest_answered = 0;
        while !self.is_over() {
            let Some((at_ms, request)) = self.earliest() else {
                break;
            };
            if !self.state.control.awaits(request.ticket) {
                self.cancelled.push(request);
                continue;
            }
            if let Work::Model(call) = &request.work {
                largest_answered = call.input_tokens.max(largest_answered);
            }
            self.answer(&request, at_ms, Answer::Scripted);
        }
        if self.state.ending.is_none() {
            self.state.ledger.largest_context = largest_answered;
            self.refund_unanswered();
        }
    }

    /// A lone request has nothing to be ordered against, and bypasses the clock.
    #[inline]
    fn earliest(&mut self) -> Option<(f64, Request)> {
        let (now_ms, fresh) = (self.state.ledger.now_ms, &mut self.engine.requests);
        if fresh.len() == 1 && self.clock.is_empty() {
            return fresh
                .pop()
                .map(|request| (now_ms + request.duration_ms, request));
        }
        for request in fresh.drain(..) {
            self.clock.set(now_ms + request.duration_ms, request);
        }
        self.clock.pop()
    }

    /// As in its record, a paused run leaves out the calls that have had no reply.
    #[cold]
    fn refund_unanswered(&mut self) {
        let (plan, ledger) = (self.engine.plan, &mut self.state.ledger);
        let waiting = std::iter::from_fn(|| self.clock.pop()).map(|(_, request)| request);
        for request in waiting.chain(self.cancelled.drain(..)) {
            let Work::Model(call) = request.work else {
                continue;
            };
            let price = plan[request.agent]
                .model
                .and_then(|model| plan[model].price);
            let usd = price.map_or(0.0, |price| {
                price.of(call.input_tokens, call.output_tokens.into())
            });
            for spend in [
                &mut ledger.total,
                &mut ledger.by_agent[request.agent.index()],
            ] {
                spend.calls -= 1;
                spend.input_tokens -= call.input_tokens;
                spend.output_tokens -= u64::from(call.output_tokens);
                spend.priced_usd -= usd;
            }
        }
    }

    /// The outcome of a run that is over; fills in `held`. A run that was too large is refused.
    #[inline]
    pub fn judge(&mut self, seed: u64) -> Result<OutcomeKind> {
        let kind = match &self.state.ending {
            Some(Ending::TooLarge(_)) => bail!(
                "with seed {seed}, {}\nhelp: lower `limits` or `--max-calls`, or give `tokens` in place of long texts",
                self.detail()
            ),
            Some(ending) => ending.kind(),
            None => OutcomeKind::Paused,
        };
        if !self.engine.plan.expectations.is_empty() {
            self.engine
                .expectations(&mut self.state, kind, &mut self.held);
        }
        Ok(kind)
    }

    pub fn detail(&self) -> String {
        let plan = self.engine.plan;
        match &self.state.ending {
            Some(ending) => ending.detail(plan),
            None => format!("{} waits for a person's approval", plan[self.asker()].name),
        }
    }

    pub fn asker(&self) -> AgentId {
        self.question.map_or(AgentId::ROOT, |request| request.agent)
    }

    pub fn spend(&self) -> &Spend {
        &self.state.ledger.total
    }
}
