//! A page as one self-contained HTML file, light and dark.

mod chart;
mod figure;
mod graph;
mod radar;
mod rows;
mod svg;
mod timeline;

use super::{Align, Bar, Block, Page, Span, Style, Table, Text};
use crate::source::text::printable_lines;
use figure::Assets;

const STYLE: &str = include_str!("page.css");

pub(crate) fn render(page: &Page) -> String {
    let assets = Assets::of(&page.blocks);
    let blocks = page.blocks.iter().enumerate();
    let body: String = blocks
        .map(|(number, one)| block(one, number) + "\n")
        .collect();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <link rel=\"icon\" href=\"data:,\">\n\
         <title>{}</title>\n<style>\n{STYLE}{}</style>\n</head>\n\
         <body>\n{}<main>\n<h1>{}</h1>\n{body}</main>\n{}</body>\n</html>\n",
        assets.policy(),
        escape(&page.title.to_string()),
        assets.style,
        assets.markers,
        inline(&page.title),
        assets.script(),
    )
}

fn block(block: &Block, number: usize) -> String {
    match block {
        Block::Heading(text) => element("h2", text),
        Block::Subheading(text) => element("h3", text),
        Block::Paragraph(text) => element("p", text),
        Block::Note(text) => format!("<p class=\"note\"><b>Note:</b> {}</p>", inline(text)),
        Block::Warning(text) => {
            format!("<p class=\"warning\"><b>Warning:</b> {}</p>", inline(text))
        }
        Block::Fields(fields) => group(
            "dl",
            fields
                .iter()
                .map(|(label, value)| element("dt", label) + &element("dd", value)),
        ),
        Block::Bullets(items) => group("ul", items.iter().map(|item| element("li", item))),
        Block::Table(contents) => table(contents),
        Block::Bars(contents) => bars(contents),
        Block::Code(text) => format!("<pre tabindex=\"0\">{}</pre>", escape(text)),
        Block::Figures(figures) => figure::figures(figures, number),
    }
}

fn element(tag: &str, text: &Text) -> String {
    format!("<{tag}>{}</{tag}>", inline(text))
}

fn group(tag: &str, lines: impl Iterator<Item = String>) -> String {
    format!(
        "<{tag}>\n{}</{tag}>",
        lines.map(|line| line + "\n").collect::<String>()
    )
}

fn table(table: &Table) -> String {
    let row = |tag: &str, cells: &mut dyn Iterator<Item = &Text>| {
        let cells = cells
            .zip(&table.columns)
            .map(|(cell, column)| match column.align {
                Align::Left => element(tag, cell),
                Align::Right => format!("<{tag} class=\"right\">{}</{tag}>", inline(cell)),
            });
        format!("<tr>{}</tr>", cells.collect::<String>())
    };
    let header = row("th", &mut table.columns.iter().map(|column| &column.header));
    let head = if table.has_header() {
        format!("<thead>{header}</thead>\n")
    } else {
        String::new()
    };
    let body = group(
        "tbody",
        table.rows.iter().map(|cells| row("td", &mut cells.iter())),
    );
    format!("<div class=\"scroll\"><table>\n{head}{body}\n</table></div>")
}

fn bars(bars: &[Bar]) -> String {
    let rows = bars.iter().zip(Bar::lengths(bars, 100)).map(|(bar, length)| {
        let (label, caption) = (inline(&bar.label), inline(&bar.caption));
        format!("<tr><td>{label}</td><td class=\"bar\"><div style=\"width:{length}%\"></div></td><td class=\"right\">{caption}</td></tr>")
    });
    format!("<table class=\"bars\">{}</table>", group("tbody", rows))
}

fn inline(text: &Text) -> String {
    text.spans.iter().map(span).collect()
}

fn span(span: &Span) -> String {
    let text = escape(&span.text);
    let class = match span.style {
        Style::Link if span.web_address().is_some() => {
            return format!("<a href=\"{text}\">{text}</a>");
        }
        Style::Plain | Style::Link => return text,
        Style::Strong => return format!("<strong>{text}</strong>"),
        Style::Code => return format!("<code>{text}</code>"),
        Style::Dim => "dim",
        Style::Name => "name",
        Style::Good => "good",
        Style::Warn => "warn",
        Style::Bad => "bad",
    };
    format!("<span class=\"{class}\">{text}</span>")
}

/// Text for an element or a quoted attribute.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in printable_lines(text).chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&#39;",
            _ => escaped.push(c),
        }
    }
    escaped
}
