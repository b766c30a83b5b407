//! Decides which states a search treats as equal, and which orders of work it can leave out.

pub(crate) mod counters;
pub(crate) mod digest;
pub(crate) mod features;
pub(crate) mod fingerprint;
pub(crate) mod footprint;
pub(crate) mod independence;
pub(crate) mod liveness;
pub(crate) mod model;
pub(crate) mod relevance;
pub(crate) mod resumption;
pub(crate) mod state;
