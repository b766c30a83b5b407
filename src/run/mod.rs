//! One run: the seeded driver, and the record of what happened.

mod assumptions;
mod clock;
pub mod diff;
mod driver;
mod luck;
mod notes;
pub mod primitives;
pub mod record;
mod recorder;
mod saved;
mod transcript;

pub use assumptions::{DEPLOYMENT_IGNORED, assumptions, takes_part};
pub use clock::Clock;
pub use driver::{Question, Script, Tape, fits, is_live, simulate};
pub use luck::{SeededLuck, Stream, TapedLuck};
pub use notes::{describe_hazard, describe_values};
pub use record::Run;
pub use recorder::Recorder;
pub use saved::{MAX_SAVED_BYTES, Replay};
