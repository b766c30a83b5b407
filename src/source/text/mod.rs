//! Small text helpers: keeping users' text inert, suggesting names and wording figures.

mod figures;
mod hash;
mod names;
mod safety;

pub(crate) use figures::{dollars, duration, percent, plural, thousands};
pub(crate) use hash::short_hash;
pub(crate) use names::{nearest, same_word, shortened, suggestion};
pub(crate) use safety::{is_unprintable, printable, printable_lines, yaml_comment, yaml_scalar};
