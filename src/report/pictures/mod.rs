//! The pictures of each result: the figures of its HTML page, and its Mermaid diagram.

mod map;
mod run;
mod scan;
mod sequence;
mod timeline;

pub use run::of_run;
