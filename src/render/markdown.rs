//! A page as GitHub-flavoured Markdown, in which users' text stays text.

use super::{Align, Bar, Block, Page, Span, Style, Table, Text};
use crate::source::text::printable_lines;

const LONGEST_BAR: usize = 24;

pub(crate) fn render(page: &Page) -> String {
    let title = (!page.title.is_empty()).then(|| heading("#", &page.title));
    let parts: Vec<String> = title
        .into_iter()
        .chain(page.blocks.iter().map(block))
        .collect();
    parts.join("\n\n") + "\n"
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => heading("##", text),
        Block::Subheading(text) => heading("###", text),
        Block::Paragraph(text) => line(text),
        Block::Note(text) => format!("> **Note:** {}", inline(text)),
        Block::Warning(text) => format!("> **Warning:** {}", inline(text)),
        Block::Fields(fields) => lines(fields.iter().map(|(label, value)| field(label, value))),
        Block::Bullets(items) => lines(items.iter().map(|item| format!("- {}", line(item)))),
        Block::Table(contents) => table(contents),
        Block::Bars(bars) => table(&Bar::table(bars, LONGEST_BAR)),
        Block::Code(text) => fenced(&printable_lines(text)),
        Block::Figures(_) => String::new(),
    }
}

/// The fence is longer than any run of backticks inside it.
fn fenced(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max();
    let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines
        .map(|line| line.trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

fn heading(marks: &str, text: &Text) -> String {
    format!("{marks} {}", inline(text)).replace(" #", " \\#")
}

fn field(label: &Text, value: &Text) -> String {
    if label.is_empty() {
        return format!("- {}", line(value));
    }
    let label = label.to_string();
    let colon = if label.ends_with(['?', ':']) { "" } else { ":" };
    format!("- **{}{colon}** {}", inline(&label.into()), inline(value))
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let header = table.columns.iter().map(|column| inline(&column.header));
    let rule = table.columns.iter().map(|column| {
        if column.align == Align::Right {
            "--:"
        } else {
            "---"
        }
    });
    let top = [
        row(header.collect()),
        row(rule.map(str::to_owned).collect()),
    ];
    lines(
        top.into_iter().chain(
            table
                .rows
                .iter()
                .map(|cells| row(cells.iter().map(inline).collect())),
        ),
    )
}

/// Text at the start of a line, where it could also open a list, a heading or a rule.
fn line(text: &Text) -> String {
    let mut line = inline(text);
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = line.len() - rest.len();
    let is_numbered = digits > 0
        && (matches!(rest, "." | ")") || rest.starts_with(". ") || rest.starts_with(") "));
    if is_numbered || line.starts_with(['#', '-', '+', '=']) {
        line.insert(digits, '\\');
    }
    line
}

fn inline(text: &Text) -> String {
    let mut joined: String = text.spans.iter().map(span).collect();
    // GitHub reads the text between two dollar signs as mathematics.
    if joined.matches("\\$").count() == 1 && !text.to_string().contains('\\') {
        joined = joined.replace("\\$", "$");
    }
    joined.trim_end_matches("<br>").trim().to_owned()
}

fn span(span: &Span) -> String {
    let text = printable_lines(&span.text);
    if let Some(address) = span.web_address() {
        return format!("<{address}>");
    }
    // Asterisks and backticks are markup only in some surroundings; tags always are.
    let is_wordlike =
        text.starts_with(char::is_alphanumeric) && text.ends_with(char::is_alphanumeric);
    match span.style {
        Style::Code if text.contains(['`', '|', '\n']) => format!("<code>{}</code>", escape(&text)),
        Style::Code => format!("`{text}`"),
        Style::Strong if is_wordlike => format!("**{}**", escape(&text)),
        Style::Strong => format!("<b>{}</b>", escape(&text)),
        _ => escape(&text),
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let inside_word = || {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        match c {
            '\n' => escaped += "<br>",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '_' if inside_word() => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
