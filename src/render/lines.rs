//! A finding on one line: as a compiler's short form, or as a command of GitHub Actions.

use super::Style;
use super::terminal::paint;
use crate::check::{Finding, Level};
use crate::source::diagnostic::Sources;
use crate::source::files::from_repository_top;
use crate::source::text::printable;

pub(crate) fn concise(finding: &Finding, color: bool) -> String {
    let style = if finding.level == Level::Error {
        Style::Bad
    } else {
        Style::Warn
    };
    format!(
        "{}: {} {}\n",
        paint(
            &printable(&finding.location.to_string()),
            Style::Strong,
            color
        ),
        paint(
            &format!("{}[{}]", finding.level, finding.kind),
            style,
            color
        ),
        printable(&finding.message)
    )
}

/// The log shows only the message, so that begins with the place too.
pub(crate) fn github(finding: &Finding, sources: &mut Sources) -> String {
    let at = &finding.location;
    let (file, (end_line, end_column)) = (from_repository_top(&at.file), sources.end_of(at));
    // GitHub takes columns only for a range within one line.
    let columns = match end_line == at.line {
        true => format!(",col={},endColumn={end_column}", at.column),
        false => String::new(),
    };
    let labels = finding
        .labels
        .iter()
        .map(|label| format!("{}: {}", label.location, label.message));
    let lines = [format!("{at}: {}", finding.message)]
        .into_iter()
        .chain(labels)
        .chain([format!("help: {}", finding.help)]);
    format!(
        "::{} title=agentprim ({}),file={},line={},endLine={end_line}{columns}::{}\n",
        finding.level,
        finding.kind,
        escape(&file).replace(':', "%3A").replace(',', "%2C"),
        at.line,
        Vec::from_iter(lines.map(|line| escape(&line))).join("%0A")
    )
}

fn escape(text: &str) -> String {
    printable(text).replace('%', "%25")
}
