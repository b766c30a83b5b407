//! Tests of the real binary: one module for each feature, and one program, so that it links once.

mod check;
mod compare;
mod compatibility;
mod conditions;
mod conformance;
mod docs;
mod extremes;
mod frameworks;
pub mod generator;
pub mod harness;
mod import;
mod input;
mod live;
mod load;
mod map;
mod operations;
mod paired;
mod patterns;
mod pictures;
mod properties;
pub mod runs;
mod scan;
mod shell;
mod simulate;
mod starters;
mod state;
mod study;
