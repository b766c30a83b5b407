//! Framework pages and the rule sets that `--as` runs by.

pub mod construct;
pub mod limit;
pub mod rules;
