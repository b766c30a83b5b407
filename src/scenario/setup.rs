//! What a plan is loaded from: the scenario's text and the options that change it.

use super::prices::Prices;
use crate::mapping::construct::Orchestrator;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// A file's name and text, as a saved run holds them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Embedded {
    pub file: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Options {
    /// Overrides the outermost orchestrator.
    pub orchestrator: Option<Orchestrator>,
    /// Overrides the framework: a mapping's name or path, then optionally `:CONSTRUCT`.
    pub framework: Option<String>,
    /// A mapping that is not built in, once it has been read.
    pub mapping: Option<Embedded>,
    /// Each param's value, as it was typed.
    pub params: IndexMap<String, String>,
    pub prices: Prices,
    pub max_calls: Option<u64>,
    /// Real endpoints answer for the agents and tools that have one.
    pub live: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Setup {
    pub scenario: Embedded,
    pub options: Options,
}
