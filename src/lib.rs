//! The parts of the `agentprim` binary.
//!
//! The public interface is the command line and the file formats. This library exports only what
//! the binary, the tests and the fuzzer need, and nothing here is stable.

mod billing;
mod check;
mod cli;
mod code;
mod engine;
mod findings;
#[cfg(any(test, fuzzing))]
mod fuzz;
mod live;
mod load;
mod mapping;
mod named;
mod predict;
mod profile;
mod render;
mod report;
mod run;
mod scan;
mod scenario;
mod settings;
mod source;
mod study;
mod trace;

pub use cli::{Cli, main};
#[cfg(any(test, fuzzing))]
pub use fuzz::fuzz;

// The rest is for the tests in `tests/cli`.
pub use check::{
    Kind, Level, Next, Options as CheckOptions, Range, Report, START, TransitionSystem, check,
    check_without_figures, manual,
};
pub use engine::OutcomeKind;
pub use mapping::Mapping;
pub use mapping::construct::Orchestrator;
pub use mapping::page::Affects;
pub use mapping::rules::RuleName;
pub use render::json::render as to_json;
pub use run::record::{Call, Outcome, Totals, WorkKind};
pub use run::{Run, Script, Tape, simulate};
pub use scenario::{Options, Plan, load};
pub use source::Source;
pub use source::yaml::Place;
