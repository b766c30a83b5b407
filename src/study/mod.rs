//! Many runs of a design: distributions, differences between designs, and behaviour under load.

mod distribution;
pub mod glimpse;
pub mod interval;
pub mod load;
pub mod paired;
mod paths;
pub mod result;
mod tally;
mod trial;
mod workers;

pub use result::Study;
pub use workers::{Order, Watch, study};
