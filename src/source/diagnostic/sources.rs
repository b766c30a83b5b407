//! The files that diagnostics quote, each read once.

use crate::source::{Location, Source};
use std::collections::HashMap;

type Loader<'a> = Box<dyn Fn(&str) -> Option<Source> + 'a>;

pub struct Sources<'a> {
    load: Loader<'a>,
    lines: HashMap<String, Vec<String>>,
}

impl<'a> Sources<'a> {
    /// `load` takes a file's name, and gives `None` for a file that must not be quoted.
    pub fn new(load: impl Fn(&str) -> Option<Source> + 'a) -> Self {
        Sources {
            load: Box::new(load),
            lines: HashMap::new(),
        }
    }

    /// Quotes this one file and no other.
    pub fn only(source: &'a Source) -> Self {
        Self::new(|name| (name == source.name).then(|| source.clone()))
    }

    /// The line and column just after a range, or after the rest of the line at a position.
    pub fn end_of(&mut self, location: &Location) -> (usize, usize) {
        location.end.unwrap_or_else(|| {
            let line = self.line(&location.file, location.line).unwrap_or_default();
            let length = line.trim_end().chars().count();
            (location.line.max(1), length.max(location.column).max(1) + 1)
        })
    }

    /// The text of a line, counted from 1.
    pub fn line(&mut self, file: &str, number: usize) -> Option<&str> {
        let lines = self.lines.entry(file.to_owned()).or_insert_with(|| {
            let split = |source: Source| source.text.split('\n').map(str::to_owned).collect();
            (self.load)(file).map(split).unwrap_or_default()
        });
        lines.get(number.checked_sub(1)?).map(String::as_str)
    }
}
