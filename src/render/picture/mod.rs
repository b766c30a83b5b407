//! What a picture shows, apart from how HTML or Mermaid draws it.

mod chart;
mod graph;
pub mod layout;
mod rows;
mod scale;
mod sequence;
mod timeline;

pub use chart::{Axis, Chart, Hue, Mark, Point, Radar, Series, Spoke};
pub use graph::{Edge, Graph, Line, Node, Route, Shape};
pub use rows::{Gauge, Range, Ranges, Track};
pub use scale::{Scale, Unit};
pub use sequence::{Event, Sequence};
pub use timeline::{Arrow, Entry, Sight, Timeline, Work};

use super::{Page, Text};

/// A result that can be drawn. Nothing here is computed for the formats that are only text.
pub trait Pictures {
    /// Adds figures to the result's page, for HTML.
    fn illustrate(&self, page: &mut Page);

    /// The result for Mermaid, if it has such a form.
    fn diagram(&self) -> Option<Diagram> {
        None
    }
}

/// For a result that has figures and no diagram.
impl<F: Fn(&mut Page)> Pictures for F {
    fn illustrate(&self, page: &mut Page) {
        self(page);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub title: Text,
    pub picture: Picture,
    /// How to read it.
    pub caption: Text,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    Timeline(Timeline),
    Graph(Graph),
    Chart(Chart),
    Radar(Radar),
    Ranges(Ranges),
    Gauges(Vec<Gauge>),
    Tracks(Vec<Track>),
}

pub enum Diagram {
    Sequence(Sequence),
    Flowchart(Vec<Graph>),
}

impl Figure {
    pub fn new(title: impl Into<Text>, picture: Picture) -> Self {
        Self {
            title: title.into(),
            picture,
            caption: Text::default(),
        }
    }

    pub fn caption(self, caption: impl Into<Text>) -> Self {
        Self {
            caption: caption.into(),
            ..self
        }
    }
}
