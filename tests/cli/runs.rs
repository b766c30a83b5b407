//! Simulates a scenario given as text, and reads the run's JSON.

use crate::harness::{Outcome, agentprim};
use serde_json::Value as Json;

pub fn simulate(scenario: &str, flags: &str) -> Outcome {
    agentprim(&format!("simulate s.yaml {flags}"))
        .file("s.yaml", scenario)
        .run()
}

#[track_caller]
pub fn run(scenario: &str, flags: &str) -> Run {
    Run(simulate(scenario, &format!("--format json {flags}")).json())
}

#[track_caller]
pub fn shipped(name: &str, flags: &str) -> Run {
    Run(agentprim(&format!(
        "simulate scenarios/{name}.yaml --format json {flags}"
    ))
    .run()
    .json())
}

pub struct Run(pub Json);

impl std::ops::Deref for Run {
    type Target = Json;

    fn deref(&self) -> &Json {
        &self.0
    }
}

/// One field of each item of a list, joined by spaces; with no field, the items themselves.
pub fn each(list: &Json, field: &str) -> String {
    let items = list.as_array().unwrap().iter();
    let values = items.map(|item| if field.is_empty() { item } else { &item[field] });
    let texts = values.map(|value| value.as_str().map_or(value.to_string(), str::to_owned));
    texts.collect::<Vec<_>>().join(" ")
}

impl Run {
    pub fn speakers(&self) -> String {
        each(&self["speakers"], "")
    }

    pub fn callers(&self) -> String {
        each(&self["calls"], "agent")
    }

    pub fn texts(&self) -> String {
        each(&self["pool"]["messages"], "text")
    }

    pub fn total(&self, name: &str) -> f64 {
        self["totals"][name].as_f64().unwrap()
    }

    pub fn outcome(&self) -> String {
        format!(
            "{} {}",
            self["outcome"]["kind"].as_str().unwrap(),
            self["outcome"]["detail"].as_str().unwrap()
        )
    }

    fn seen_ids(&self, call: usize) -> Vec<usize> {
        let sees = &self["calls"][call]["sees"];
        let mut ids = sees["extends"]
            .as_u64()
            .map_or(Vec::new(), |earlier| self.seen_ids(earlier as usize));
        for range in sees["ranges"].as_array().unwrap() {
            ids.extend(range[0].as_u64().unwrap() as usize..=range[1].as_u64().unwrap() as usize);
        }
        ids
    }

    /// The texts that a call saw, with `-` for a message that has none.
    pub fn seen(&self, call: usize) -> String {
        let texts = self
            .seen_ids(call)
            .into_iter()
            .map(|id| self["pool"]["messages"][id]["text"].as_str().unwrap());
        texts
            .map(|text| if text.is_empty() { "-" } else { text })
            .collect::<Vec<_>>()
            .join(" ")
    }
}
