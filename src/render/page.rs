//! What a report says, apart from how any format shows it.

use super::Text;
use super::picture::{Diagram, Figure};

/// Build one as `page.heading("Totals").fields([("calls", "3")]).note("…")`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Page {
    pub title: Text,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Block {
    Heading(Text),
    Subheading(Text),
    Paragraph(Text),
    Note(Text),
    Warning(Text),
    /// Labels and their values.
    Fields(Vec<(Text, Text)>),
    Bullets(Vec<Text>),
    Table(Table),
    Bars(Vec<Bar>),
    /// Lines that keep their spacing, and are never wrapped.
    Code(String),
    /// Side by side. Only HTML draws them.
    Figures(Vec<Figure>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Align {
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    pub header: Text,
    pub align: Align,
}

/// Build one as `Table::new(["agent", "calls"]).right([1])`, then add each [`row`](Table::row).
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Table {
    pub columns: Vec<Column>,
    /// Each row has one cell for each column.
    pub rows: Vec<Vec<Text>>,
}

/// One bar of a histogram.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bar {
    pub label: Text,
    pub value: f64,
    /// The value in words, shown beside the bar.
    pub caption: Text,
}

/// An array of [`Text`] from values of mixed types: `table.row(cells![name("a"), "3"])`.
#[macro_export]
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { [$($crate::render::Text::from($cell)),*] };
}

fn texts(items: impl IntoIterator<Item = impl Into<Text>>) -> Vec<Text> {
    items.into_iter().map(Into::into).collect()
}

impl Page {
    pub(crate) fn new(title: impl Into<Text>) -> Self {
        Self {
            title: title.into(),
            blocks: Vec::new(),
        }
    }

    /// Adds a block, unless it is empty.
    pub(crate) fn push(&mut self, block: Block) -> &mut Self {
        if !block.is_empty() {
            self.blocks.push(block);
        }
        self
    }

    pub(crate) fn heading(&mut self, text: impl Into<Text>) -> &mut Self {
        self.push(Block::Heading(text.into()))
    }

    pub(crate) fn subheading(&mut self, text: impl Into<Text>) -> &mut Self {
        self.push(Block::Subheading(text.into()))
    }

    pub(crate) fn paragraph(&mut self, text: impl Into<Text>) -> &mut Self {
        self.push(Block::Paragraph(text.into()))
    }

    pub(crate) fn note(&mut self, text: impl Into<Text>) -> &mut Self {
        self.push(Block::Note(text.into()))
    }

    pub(crate) fn warning(&mut self, text: impl Into<Text>) -> &mut Self {
        self.push(Block::Warning(text.into()))
    }

    pub(crate) fn fields(
        &mut self,
        fields: impl IntoIterator<Item = (impl Into<Text>, impl Into<Text>)>,
    ) -> &mut Self {
        let fields = fields
            .into_iter()
            .map(|(label, value)| (label.into(), value.into()));
        self.push(Block::Fields(fields.collect()))
    }

    /// Adds one field, to the fields just before it if there are any.
    pub(crate) fn field(&mut self, label: impl Into<Text>, value: impl Into<Text>) -> &mut Self {
        let Some(Block::Fields(fields)) = self.blocks.last_mut() else {
            return self.fields([(label, value)]);
        };
        fields.push((label.into(), value.into()));
        self
    }

    pub(crate) fn bullets(
        &mut self,
        items: impl IntoIterator<Item = impl Into<Text>>,
    ) -> &mut Self {
        self.push(Block::Bullets(texts(items)))
    }

    pub(crate) fn table(&mut self, table: Table) -> &mut Self {
        self.push(Block::Table(table))
    }

    pub(crate) fn bars(&mut self, bars: impl IntoIterator<Item = Bar>) -> &mut Self {
        self.push(Block::Bars(bars.into_iter().collect()))
    }

    /// Adds rows of figures near the top, below any sentences and warnings that open the page.
    pub(crate) fn lead_with(&mut self, rows: impl IntoIterator<Item = Vec<Figure>>) {
        let opens = |block: &&Block| matches!(block, Block::Paragraph(_) | Block::Warning(_));
        let at = self.blocks.iter().take_while(opens).count();
        let rows = rows.into_iter().filter(|row| !row.is_empty());
        self.blocks.splice(at..at, rows.map(Block::Figures));
    }

    /// Adds a block right below this heading, or at the end if there is no such heading.
    pub(crate) fn insert_under(&mut self, heading: &str, block: Block) {
        let at = self
            .section(heading)
            .map_or(self.blocks.len(), |section| section.start + 1);
        self.blocks.insert(at, block);
    }

    pub(crate) fn remove_section(&mut self, heading: &str) -> Vec<Block> {
        self.blocks
            .drain(self.section(heading).unwrap_or_default())
            .collect()
    }

    /// A heading, and the blocks before the next one.
    fn section(&self, heading: &str) -> Option<std::ops::Range<usize>> {
        let is_it =
            |block: &Block| matches!(block, Block::Heading(text) if text.to_string() == heading);
        let start = self.blocks.iter().position(is_it)?;
        let rest = self.blocks[start + 1..].iter();
        let length = rest
            .take_while(|block| !matches!(block, Block::Heading(_)))
            .count();
        Some(start..start + 1 + length)
    }
}

impl Block {
    fn is_empty(&self) -> bool {
        match self {
            Self::Heading(text) | Self::Subheading(text) | Self::Paragraph(text) => text.is_empty(),
            Self::Note(text) | Self::Warning(text) => text.is_empty(),
            Self::Fields(fields) => fields.is_empty(),
            Self::Bullets(items) => items.is_empty(),
            Self::Table(table) => table.rows.is_empty() || table.columns.is_empty(),
            Self::Bars(bars) => bars.is_empty(),
            Self::Code(text) => text.is_empty(),
            Self::Figures(figures) => figures.is_empty(),
        }
    }
}

impl Table {
    pub(crate) fn new(headers: impl IntoIterator<Item = impl Into<Text>>) -> Self {
        let column = |header| Column {
            header,
            align: Align::Left,
        };
        Self {
            columns: texts(headers).into_iter().map(column).collect(),
            rows: Vec::new(),
        }
    }

    /// Aligns these columns, counted from 0, to the right. An open range such as `1..` works.
    pub(crate) fn right(mut self, columns: impl IntoIterator<Item = usize>) -> Self {
        let count = self.columns.len();
        for index in columns.into_iter().take_while(|&index| index < count) {
            self.columns[index].align = Align::Right;
        }
        self
    }

    /// Adds a row. Missing cells are empty.
    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Text>>) -> &mut Self {
        let mut row = texts(cells);
        debug_assert!(row.len() <= self.columns.len(), "more cells than columns");
        row.resize(self.columns.len(), Text::default());
        self.rows.push(row);
        self
    }

    pub(crate) fn has_header(&self) -> bool {
        self.columns.iter().any(|column| !column.header.is_empty())
    }
}

impl Bar {
    pub(crate) fn new(label: impl Into<Text>, value: f64, caption: impl Into<Text>) -> Self {
        Self {
            label: label.into(),
            value,
            caption: caption.into(),
        }
    }

    /// Each bar's length, where the longest has `full`. Only a value of zero has no length.
    pub(crate) fn lengths(bars: &[Self], full: usize) -> impl Iterator<Item = usize> {
        let largest = bars.iter().map(|bar| bar.value).fold(0.0, f64::max);
        bars.iter().map(move |bar| {
            let length = (bar.value / largest * full as f64).round() as usize;
            length.max(usize::from(bar.value > 0.0))
        })
    }

    /// The bars as table rows drawn with block characters, the longest `full` columns wide.
    pub(super) fn table(bars: &[Self], full: usize) -> Table {
        const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
        let mut table = Table::new([""; 3]).right([2]);
        for (bar, length) in bars.iter().zip(Self::lengths(bars, full * 8)) {
            let drawn = "█".repeat(length / 8) + EIGHTHS[length % 8];
            table.row([bar.label.clone(), drawn.into(), bar.caption.clone()]);
        }
        table
    }
}

/// A result that can be drawn. Nothing here is computed for the formats that are only text.
pub(crate) trait Pictures {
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
