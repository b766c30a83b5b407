//! What the caller of `check` can choose.

use super::finding::Finding;
use crate::findings::{Kind, Level};

pub(crate) const DEFAULT_MAX_STATES: usize = 500_000;

#[derive(Clone, Debug)]
pub struct Options {
    /// The most states of any one search.
    pub max_states: usize,
    /// The user has chosen `max_states`, so no search may take a lower limit of its own.
    pub is_max_states_stated: bool,
    /// The kinds that are errors, whatever their own level.
    pub deny: Vec<Kind>,
    /// The kinds that are not reported.
    pub allow: Vec<Kind>,
    /// Tries every order, even of independent work, and keeps the values that nothing can read any more. Tests compare the two.
    pub every_order: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            max_states: DEFAULT_MAX_STATES,
            is_max_states_stated: false,
            deny: Vec::new(),
            allow: Vec::new(),
            every_order: false,
        }
    }
}

impl Options {
    /// These options with a search's own limit on states, unless the user has stated one.
    pub(crate) fn with_default_max_states(&self, states: usize) -> Options {
        let mut options = self.clone();
        if !self.is_max_states_stated {
            options.max_states = states;
        }
        options
    }

    /// `None` for a finding that is allowed.
    pub fn level_of(&self, finding: &Finding) -> Option<Level> {
        let level = if self.deny.contains(&finding.kind) {
            Level::Error
        } else {
            finding.level
        };
        (!self.allow.contains(&finding.kind)).then_some(level)
    }
}
