//! What a search records besides its graph.

use crate::engine::state::Values;
use crate::scenario::plan::KeyId;
use crate::source::yaml::Place;
use std::collections::HashSet;

#[derive(Default)]
pub(crate) struct SearchStats {
    /// For each agent: whether it has had a turn, or been asked to.
    pub ran: Vec<bool>,
    /// The rules that have applied, and the edges and cases that have fired.
    pub applied: HashSet<Place>,
    /// The most requests that are open at once.
    pub widest: usize,
    /// Some orders were left out.
    pub is_reduced: bool,
    /// In the orders that were left out, some calls would have other sizes.
    pub skips_sizes: bool,
    /// Work has been cut off while other work was, or could have been, under way.
    pub is_interrupted: bool,
    /// Some work was still open then, so what it would have gone on to do has not been seen.
    pub abandons_work: bool,
    /// A limit that parallel branches share has cut work off.
    pub shares_a_limit: bool,
    /// A size or duration with no upper end has been drawn.
    pub has_tail: [bool; 2],
    /// Some history has reached the size at which it is shortened.
    pub is_shortened: bool,
    /// Some agent has been called by another, which may catch its errors.
    pub has_called_turns: bool,
    /// Some turn has ended at its tool results, and left the rest of its policy to the next.
    pub has_resumptions: bool,
    /// Some call of an agent lay beyond `DEEPEST_CALL`.
    pub is_too_deep: bool,
    pub endings: Endings,
}

/// The values that completed runs have ended with, as far as the search tells them apart.
#[derive(Default)]
pub(crate) struct Endings {
    first: Option<Values>,
    differing: Vec<KeyId>,
}

impl Endings {
    pub(crate) fn add(&mut self, values: &Values, keys: impl Iterator<Item = KeyId>) {
        let first = self.first.get_or_insert_with(|| values.clone());
        for key in keys {
            if !self.differing.contains(&key) && first[key].value != values[key].value {
                self.differing.push(key);
            }
        }
    }

    pub(crate) fn differ_in(&self, key: KeyId) -> bool {
        self.differing.contains(&key)
    }
}
