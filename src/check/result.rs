//! What `check` reports, which is also its JSON.

use super::finding::Finding;
use crate::engine::OutcomeKind;
use crate::findings::Level;
use crate::run::diff::Metric;
use indexmap::IndexMap;
use serde::Serialize;

pub(crate) const FORMAT: &str = "agentprim.check/1";

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub format: &'static str,
    pub scenario: String,
    pub orchestrator: String,
    pub framework: Option<String>,
    pub construct: Option<String>,
    /// Every fault that a run can show is among the findings.
    pub complete: bool,
    pub states: usize,
    /// The ways in which a run can end.
    pub outcomes: IndexMap<OutcomeKind, Option<f64>>,
    pub totals: Totals,
    /// Seeded runs, where the search leaves a probability or a mean unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampled: Option<Sampled>,
    #[serde(skip)]
    pub(crate) has_unknown_odds: bool,
    /// Errors first, then by position.
    pub findings: Vec<Finding>,
    /// How many findings `--allow` has left out.
    pub allowed: usize,
    /// How many a comment has left out.
    pub ignored: usize,
    /// How many are left out because a baseline lists them.
    pub baselined: usize,
    /// Why the search is not complete, or a figure is missing.
    pub caveats: Vec<String>,
    pub assumptions: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    pub model_calls: Range,
    pub input_tokens: Range,
    pub output_tokens: Range,
    pub cost_usd: Range,
    pub duration_ms: Range,
}

/// What the runs of `simulate --runs` show.
#[derive(Clone, Debug, Serialize)]
pub struct Sampled {
    pub runs: u64,
    /// The share of those runs that ended in each way.
    pub outcomes: IndexMap<OutcomeKind, f64>,
    pub(crate) totals: IndexMap<Metric, SampledTotal>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct SampledTotal {
    pub min: f64,
    pub mean: f64,
    pub max: f64,
    /// The 95% interval of the mean.
    pub ci95: Option<[f64; 2]>,
}

/// `None` is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Range {
    #[serde(serialize_with = "whole_if_it_is")]
    pub min: Option<f64>,
    #[serde(serialize_with = "whole_if_it_is")]
    pub mean: Option<f64>,
    #[serde(serialize_with = "whole_if_it_is")]
    pub max: Option<f64>,
    /// Nothing in the design sets a maximum.
    pub unbounded: bool,
}

fn whole_if_it_is<S: serde::Serializer>(
    figure: &Option<f64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match *figure {
        Some(figure) if figure.fract() == 0.0 && figure < 9e15 => {
            serializer.serialize_u64(figure as u64)
        }
        other => other.serialize(serializer),
    }
}

impl Totals {
    pub(crate) fn by_metric(&self) -> [(Metric, Range); 5] {
        [
            (Metric::ModelCalls, self.model_calls),
            (Metric::InputTokens, self.input_tokens),
            (Metric::OutputTokens, self.output_tokens),
            (Metric::Cost, self.cost_usd),
            (Metric::Duration, self.duration_ms),
        ]
    }
}

impl Report {
    pub fn count(&self, level: Level) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.level == level)
            .count()
    }
}
