//! Virtual time: work finishes when its duration has passed, and ties go in issue order.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

pub struct Clock<T> {
    alarms: BinaryHeap<Alarm<T>>,
    issued: u64,
}

struct Alarm<T> {
    at_ms: f64,
    number: u64,
    item: T,
}

impl<T> Default for Clock<T> {
    fn default() -> Self {
        Clock {
            alarms: BinaryHeap::new(),
            issued: 0,
        }
    }
}

impl<T> Clock<T> {
    pub fn set(&mut self, at_ms: f64, item: T) {
        self.issued += 1;
        self.alarms.push(Alarm {
            at_ms,
            number: self.issued,
            item,
        });
    }

    /// The earliest item, with its time.
    pub fn pop(&mut self) -> Option<(f64, T)> {
        self.alarms.pop().map(|alarm| (alarm.at_ms, alarm.item))
    }

    pub fn is_empty(&self) -> bool {
        self.alarms.is_empty()
    }

    pub fn clear(&mut self) {
        self.alarms.clear();
    }
}

impl<T> Ord for Alarm<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other
            .at_ms
            .total_cmp(&self.at_ms)
            .then(other.number.cmp(&self.number))
    }
}

impl<T> PartialOrd for Alarm<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Alarm<T> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl<T> Eq for Alarm<T> {}
