//! From a scenario's text to a checked [`Plan`].

mod build;
pub mod deployment;
pub mod file;
pub mod jinja;
pub mod plan;
pub mod prices;
pub mod quantity;
pub mod setup;
mod tokens;

pub use build::{DEFAULT_GUARD, DEFAULT_LATENCY_MS, Unsupported, load, parse_duration};
pub use plan::Plan;
pub use setup::{Options, Setup};
