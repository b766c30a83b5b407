//! What a load simulation finds, which is also its JSON.

use crate::named::named;
use crate::study::result::{Study, Summary};
use serde::Serialize;

pub const FORMAT: &str = "agentprim.load/1";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Load {
    /// A run is a conversation, and its duration includes its waits. Only that has an interval.
    #[serde(flatten)]
    pub study: Study,
    pub arrivals_per_s: f64,
    /// From the first arrival to the end of the last conversation.
    pub span_ms: f64,
    /// Completed conversations over the span.
    pub throughput_per_s: f64,
    /// The conversations that did not complete.
    pub failed: u64,
    /// The time in which at least one step of a conversation waited for a slot or a rate limit.
    pub wait_ms: Option<Summary>,
    pub in_flight: Crowd,
    /// More work arrives than the bottleneck can do.
    pub overloaded: bool,
    /// The arrivals lasted long enough for the start and the end to matter little.
    pub settled: bool,
    /// The resource with the highest load.
    pub bottleneck: Option<Resource>,
    pub resources: Vec<Resource>,
    #[serde(flatten)]
    pub incidents: Incidents,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Crowd {
    /// Over time.
    pub mean: f64,
    pub max: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Resource {
    pub kind: ResourceKind,
    /// Of the agent or model.
    pub name: String,
    pub replicas: Option<usize>,
    /// Of each replica.
    pub slots: Option<u32>,
    /// The share of its slots, or of its limit, that was in use over the span.
    pub utilisation: f64,
    /// The arrival rate over `capacity_per_s`.
    pub load: f64,
    /// The conversations that it could keep up with.
    pub capacity_per_s: f64,
    /// Of the steps that came to it.
    pub mean_wait_ms: f64,
    pub queue: Crowd,
}

named! {
    ResourceKind {
        Agent = "agent",
        Model = "model",
        RequestLimit = "request_limit",
        TokenLimit = "token_limit",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Incidents {
    pub crashes: u64,
    pub timeouts: u64,
    pub retries: u64,
    /// Sticky conversations that needed a replica which had crashed.
    pub lost_contexts: u64,
    /// Runs of a tool with an `effect`, by a retry, after an earlier try had begun it.
    pub repeated_effects: u64,
}
