//! Pictures with a row for each of several things that are compared.

use super::{Hue, Unit};

/// How widely a figure varies in each.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranges {
    pub unit: Unit,
    pub rows: Vec<Range>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub label: String,
    pub min: f64,
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
}

/// How full something is, where 1 is full.
#[derive(Clone, Debug, PartialEq)]
pub struct Gauge {
    pub label: String,
    pub share: f64,
    pub hue: Hue,
}

/// Who spoke in one run, over the turns that are shown.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    pub label: String,
    /// How many turns come before those shown.
    pub skipped: usize,
    pub speakers: Vec<String>,
    /// How it ended, or how much more there is.
    pub ending: String,
    /// Where it parts from the baseline: a position in `speakers`, or just past them.
    pub parts_at: Option<usize>,
    /// What differs there.
    pub difference: String,
}
