//! The requests, answers and choices that pass between the engine and a driver.

use super::ids::{About, Ticket};
use super::state::History;
use crate::billing::Usage;
use crate::scenario::plan::{AgentId, DrawSiteId, Drawn, ModelId, Odds, Target, Text, ToolId};
use serde::{Deserialize, Serialize};

/// Supplies the engine's random choices and amounts, synchronously.
pub(crate) trait ChoiceSource {
    /// Returns the index of an option whose weight is above 0.
    fn choose(&mut self, choice: Choice) -> usize;
    /// Draws a number of tokens or milliseconds. It is never called for a fixed quantity.
    fn amount(&mut self, drawn: &Drawn) -> f64;
    /// Draws a number from 0 to 1 that decides only what a call costs. No tape holds it, and a search takes 0.
    fn unrecorded(&mut self, _site: DrawSiteId) -> f64 {
        0.0
    }
    /// Whether a turn that is about to begin beside `others` waits for an `About::Admission` first,
    /// so that its choices fall in a step of their own.
    fn postpones(&mut self, _agent: AgentId, _others: usize) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Choice<'a> {
    pub site: DrawSiteId,
    pub weights: &'a [f64],
    /// Whether the probabilities are known. If not, the weights are equal.
    pub known: bool,
    /// The `Turn::lineage` of the turn that the choice is for, since several turns may share a site.
    pub lineage: u32,
}

impl Choice<'_> {
    /// The option that a uniform draw between 0 and 1 selects.
    #[inline]
    pub(crate) fn option_at(&self, unit: f64) -> usize {
        let mut rest = unit;
        let chosen = self.weights.iter().position(|weight| {
            rest -= weight;
            rest < 0.0
        });
        chosen
            .or_else(|| self.weights.iter().rposition(|&weight| weight > 0.0))
            .unwrap_or(0)
    }
}

impl<'a> From<&'a Odds> for Choice<'a> {
    fn from(odds: &'a Odds) -> Self {
        Choice {
            site: odds.site,
            weights: &odds.weights,
            known: odds.known,
            lineage: 0,
        }
    }
}

pub(crate) enum Event {
    Start,
    Answered {
        ticket: Ticket,
        at_ms: f64,
        answer: Answer,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub ticket: Ticket,
    /// The request's number in its conversation, counted from 0.
    pub number: u32,
    pub agent: AgentId,
    pub work: Work,
    /// The duration that the scenario gives the work.
    pub duration_ms: f64,
}

impl Request {
    /// Whether it is an approval, or the user's pause between two requests.
    pub(crate) fn waits_for_person(&self) -> bool {
        matches!(self.work, Work::Approval { .. }) || self.ticket.about == About::Pause
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Work {
    Model(ModelCall),
    /// A code step: its reply is decided, and costs nothing.
    Code,
    Tool {
        tool: ToolId,
        input: Text,
    },
    /// With `granted: None`, a person must answer.
    Approval {
        subject: Target,
        input: Text,
        granted: Option<bool>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ModelCall {
    pub model: ModelId,
    pub prompt: Text,
    /// The agent's standing assignment.
    pub task: Text,
    pub history: History,
    pub offer: Offer,
    pub input_tokens: u64,
    /// The reply's tokens, with its reasoning. It is 0 for a live agent, whose answer has the count.
    pub output_tokens: u32,
    pub cache_read_tokens: u32,
    pub cache_write_tokens: u32,
    pub reasoning_tokens: u32,
    /// The part of the input that the framework adds.
    pub added_chars: u64,
}

impl ModelCall {
    /// A call that is yet to be sized.
    #[inline(always)]
    pub(super) fn new(
        model: ModelId,
        [prompt, task]: [Text; 2],
        history: History,
        offer: Offer,
    ) -> Self {
        ModelCall {
            model,
            prompt,
            task,
            history,
            offer,
            input_tokens: 0,
            output_tokens: 0,
            cache_read_tokens: 0,
            cache_write_tokens: 0,
            reasoning_tokens: 0,
            added_chars: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn usage(&self) -> Usage {
        Usage {
            input_tokens: self.input_tokens,
            output_tokens: self.output_tokens.into(),
            cache_read_tokens: self.cache_read_tokens.into(),
            cache_write_tokens: self.cache_write_tokens.into(),
            reasoning_tokens: self.reasoning_tokens.into(),
        }
    }
}

/// Which of an agent's tools, helpers and handoffs one call offers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Offer {
    pub tools: bool,
    pub agents: bool,
    pub handoffs: bool,
}

impl Offer {
    pub(super) const NOTHING: Offer = Offer {
        tools: false,
        agents: false,
        handoffs: false,
    };
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// The work went as the scenario scripts it.
    #[default]
    Scripted,
    Approval(bool),
    /// The reply of a live agent.
    Reply(Box<LiveReply>),
    /// The result of a live tool.
    Result {
        text: String,
        failed: bool,
    },
    /// The work could not be done, and this error is thrown.
    Failure(String),
}

impl Answer {
    /// Whether the answer ends the run in an error, so that a resumed run asks again.
    pub(crate) fn is_failure(&self) -> bool {
        match self {
            Answer::Reply(reply) => reply.incomplete.is_some(),
            other => matches!(other, Answer::Failure(_)),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct LiveReply {
    pub text: String,
    /// The calls of tools and agents. A name that is not offered counts as invented.
    pub calls: Vec<LiveCall>,
    /// The handoffs, each with its payload as the input.
    pub handoffs: Vec<LiveCall>,
    /// `artifacts.KEY` or `context.KEY` to its value. A key that the scenario lacks reaches only the record.
    pub sets: indexmap::IndexMap<String, serde_json::Value>,
    /// The queue topics that the reply posts to.
    pub posts: Vec<String>,
    pub done: bool,
    /// A called agent could not do its task, and the text says why.
    pub failed: bool,
    /// Why the model did not finish the reply, such as "was cut off". It is counted, and then ends the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    /// The data that the driver needs to continue the conversation after a resume.
    #[serde(skip_serializing_if = "serde_json::Value::is_null")]
    pub memo: serde_json::Value,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u32>,
    /// These three are parts of the input and the output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_read_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_tokens: Option<u64>,
}

impl LiveReply {
    /// Returns the reported usage. `counted` has the input and the output for an endpoint that reports none.
    pub(crate) fn usage(&self, counted: (u64, u32)) -> Usage {
        let input_tokens =
            (self.input_tokens).map_or(counted.0, |tokens| tokens.min(u32::MAX.into()));
        let output_tokens = self.output_tokens.unwrap_or(counted.1).into();
        let part = |tokens: Option<u64>, whole: u64| tokens.unwrap_or(0).min(whole);
        let cache_read_tokens = part(self.cache_read_tokens, input_tokens);
        Usage {
            input_tokens,
            output_tokens,
            cache_read_tokens,
            cache_write_tokens: part(self.cache_write_tokens, input_tokens - cache_read_tokens),
            reasoning_tokens: part(self.reasoning_tokens, output_tokens),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct LiveCall {
    pub name: String,
    pub input: String,
    /// A result that needs no work: an acknowledgement, or an error about the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<LiveResult>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct LiveResult {
    pub text: String,
    pub failed: bool,
}
