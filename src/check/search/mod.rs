//! Explores the states of a plan, and turns a path through them into a real run.

pub(crate) mod explore;
pub(crate) mod graph;
pub(crate) mod growth;
pub(crate) mod loops;
mod mixture;
pub(crate) mod odds;
pub(crate) mod order;
pub(crate) mod random_runs;
pub(crate) mod space;
pub(crate) mod spend;
pub(crate) mod state_graph;
pub(crate) mod stats;
pub(crate) mod step_size;
pub(crate) mod stepper;
pub(crate) mod swap;
mod turns;
pub(crate) mod witness;
