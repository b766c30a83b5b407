//! The jobs of one step, first in, first out.

use super::state::TurnId;
use std::collections::VecDeque;

/// Something that a turn can do without waiting.
#[derive(Clone, Copy)]
pub(super) enum Job {
    /// Ask for approval if it needs one, then open its team or make its first call.
    Begin,
    /// Make a model call.
    Call,
    /// Start what its last reply called for, or take in the results.
    Work,
    /// Pass its work to whoever started it.
    End,
}

/// A job, its turn, and the serial that the turn must still have.
type Item = (Job, TurnId, u32);

/// There is seldom more than one job, so the first has a place of its own.
#[derive(Default)]
pub(super) struct Agenda {
    first: Option<Item>,
    rest: VecDeque<Item>,
}

impl Agenda {
    #[inline(always)]
    pub fn push(&mut self, item: Item) {
        match self.first {
            None if self.rest.is_empty() => self.first = Some(item),
            _ => self.rest.push_back(item),
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Item> {
        self.first.take().or_else(|| self.rest.pop_front())
    }

    pub fn len(&self) -> usize {
        usize::from(self.first.is_some()) + self.rest.len()
    }

    pub fn clear(&mut self) {
        self.first = None;
        self.rest.clear();
    }
}
