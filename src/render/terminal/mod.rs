//! A page for a terminal: never wider than it but for code, and with no control characters but our colours.

mod table;
mod wrap;

use super::{Bar, Block, Page, Style, Text};
use crate::source::text::printable_lines;
use colored::Colorize;
use std::fmt::Write;
use std::ops::RangeInclusive;
use table::GAP;
use wrap::Printable;

const WIDTHS: RangeInclusive<usize> = 20..=10_000;
const LONGEST_BAR: usize = 40;

pub(crate) fn render(page: &Page, width: usize, color: bool) -> String {
    let mut screen = Screen::new(width, color);
    if !page.title.is_empty() {
        screen.hanging(
            "",
            Style::Plain,
            &Printable::new(&page.title, Style::Strong),
        );
    }
    let mut previous = None;
    for block in &page.blocks {
        if !screen.out.is_empty() && !previous.is_some_and(|previous| sit_together(previous, block))
        {
            screen.end_line();
        }
        screen.block(block);
        previous = Some(block);
    }
    screen.out
}

/// The text in a style. The caller decides whether its stream takes colour.
pub(crate) fn paint(text: &str, style: Style, color: bool) -> String {
    let mut screen = Screen::new(0, color);
    screen.paint(text, style);
    screen.out
}

fn sit_together(first: &Block, second: &Block) -> bool {
    let is_remark = |block: &Block| matches!(block, Block::Note(_) | Block::Warning(_));
    let is_heading = |block: &Block| matches!(block, Block::Heading(_) | Block::Subheading(_));
    (is_heading(first) && !is_heading(second)) || (is_remark(first) && is_remark(second))
}

struct Screen {
    out: String,
    width: usize,
    color: bool,
}

impl Screen {
    fn new(width: usize, color: bool) -> Self {
        if color {
            // `colored` would otherwise decide by standard output alone.
            colored::control::set_override(true);
        }
        Self {
            out: String::new(),
            width: width.clamp(*WIDTHS.start(), *WIDTHS.end()),
            color,
        }
    }

    fn block(&mut self, block: &Block) {
        let body = |text| Printable::new(text, Style::Plain);
        match block {
            Block::Heading(text) | Block::Subheading(text) => {
                self.hanging("", Style::Plain, &Printable::new(text, Style::Strong));
            }
            Block::Paragraph(text) => self.hanging("", Style::Plain, &body(text)),
            Block::Note(text) => self.hanging("note: ", Style::Dim, &body(text)),
            Block::Warning(text) => self.hanging("warning: ", Style::Warn, &body(text)),
            Block::Fields(fields) => {
                self.fields(
                    &fields
                        .iter()
                        .map(|(label, value)| (label, value))
                        .collect::<Vec<_>>(),
                );
            }
            Block::Bullets(items) => items
                .iter()
                .for_each(|item| self.hanging("- ", Style::Dim, &body(item))),
            Block::Table(table) => table::draw(self, table),
            Block::Bars(bars) => self.bars(bars),
            Block::Code(text) => {
                for line in printable_lines(text).lines() {
                    self.out += format!("    {line}").trim_end();
                    self.out.push('\n');
                }
            }
            Block::Figures(_) => {}
        }
    }

    /// Wrapped text after a prefix, with the later lines indented to match.
    fn hanging(&mut self, prefix: &str, style: Style, text: &Printable) {
        self.paint(prefix, style);
        self.continue_at(wrap::width(prefix), text);
    }

    /// Wraps text from the cursor, which is `indent` columns in.
    fn continue_at(&mut self, indent: usize, text: &Printable) {
        for (index, line) in text.wrap(self.width - indent).iter().enumerate() {
            if index > 0 {
                self.spaces(indent);
            }
            self.styled(line);
            self.end_line();
        }
    }

    /// Values start in one column. A label too long for that stands on a line of its own.
    fn fields(&mut self, fields: &[(&Text, &Text)]) {
        let labels: Vec<Printable> = fields
            .iter()
            .map(|(label, _)| Printable::new(label, Style::Dim))
            .collect();
        let short = labels
            .iter()
            .map(Printable::width)
            .filter(|&width| width <= self.width * 2 / 5);
        let column = short.max().unwrap_or(0);
        for (label, (_, value)) in labels.iter().zip(fields) {
            let mut used = wrap::width(&label.text);
            if used > column || label.text.contains('\n') {
                self.continue_at(0, label);
                used = 0;
            } else {
                self.styled(label);
            }
            self.spaces(column + GAP - used);
            self.continue_at(column + GAP, &Printable::new(value, Style::Plain));
        }
    }

    fn bars(&mut self, bars: &[Bar]) {
        let widest = |part: fn(&Bar) -> &Text| {
            bars.iter()
                .map(|bar| Printable::new(part(bar), Style::Plain).width().max(1))
                .max()
                .unwrap_or(0)
        };
        let words = widest(|bar| &bar.label) + widest(|bar| &bar.caption) + 2 * GAP;
        let full = self.width.saturating_sub(words).clamp(8, LONGEST_BAR);
        table::draw(self, &Bar::table(bars, full));
    }

    fn styled(&mut self, line: &Printable) {
        let mut done = 0;
        for (part, style) in &line.styles {
            self.out += &line.text[done..part.start];
            self.paint(&line.text[part.clone()], *style);
            done = part.end;
        }
        self.out += &line.text[done..];
    }

    fn paint(&mut self, text: &str, style: Style) {
        let words = text.trim_end_matches(' ');
        let painted = match style {
            _ if !self.color || words.is_empty() => return self.out += text,
            Style::Plain => return self.out += text,
            Style::Strong => words.bold(),
            Style::Dim => words.dimmed(),
            Style::Code => words.magenta(),
            Style::Name => words.cyan(),
            Style::Good => words.green(),
            Style::Warn => words.yellow(),
            Style::Bad => words.red().bold(),
            Style::Link => words.underline(),
        };
        let _ = write!(self.out, "{painted}{}", &text[words.len()..]);
    }

    fn spaces(&mut self, count: usize) {
        self.out.extend(std::iter::repeat_n(' ', count));
    }

    fn end_line(&mut self) {
        self.out.truncate(self.out.trim_end_matches(' ').len());
        self.out.push('\n');
    }
}
