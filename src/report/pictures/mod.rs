//! The pictures of each result: the figures of its HTML page, and its Mermaid diagram.

mod compare;
mod import;
mod map;
mod run;
mod scan;
mod sequence;
mod spending;
mod study;
mod timeline;
pub mod topology;

pub use compare::of_comparison;
pub use run::of_run;
pub use study::{of_studies, of_study, of_sweep};
