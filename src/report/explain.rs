//! The manual's entry for a kind of finding, and the list of all kinds.

use crate::cells;
use crate::check::{Kind, Level, manual};
use crate::render::{Block, Page, Table, name, prose, strong};
use serde::Serialize;

/// This page is generated from the rules and their fixtures, and gives each example as a diff.
const FINDINGS_PAGE: &str = include_str!("../../docs/findings.md");

#[derive(Serialize)]
pub(crate) struct Entry {
    kind: Kind,
    summary: &'static str,
    details: &'static str,
    level: Level,
    /// When the level is the other one.
    other_level_when: Option<&'static str>,
    fix: &'static str,
    faulty: String,
    fixed: String,
}

impl Entry {
    pub(crate) fn of(kind: Kind) -> Entry {
        let entry = manual(kind);
        Entry {
            kind,
            summary: entry.summary,
            details: entry.details,
            level: entry.level,
            other_level_when: Some(entry.other_level_when).filter(|when| !when.is_empty()),
            fix: entry.fix,
            faulty: example(kind, '+'),
            fixed: example(kind, '-'),
        }
    }
}

/// The lines of a kind's diff that do not have the `other` side's mark.
fn example(kind: Kind, other: char) -> String {
    let heading = format!("## {kind}");
    let section = FINDINGS_PAGE.lines().skip_while(|&line| line != heading);
    let diff = section.skip_while(|&line| line != "```diff").skip(1);
    let lines = diff
        .take_while(|&line| line != "```")
        .filter(|line| !line.starts_with(other));
    lines
        .map(|line| line.get(1..).unwrap_or_default().to_owned() + "\n")
        .collect()
}

pub(crate) fn page(entry: &Entry) -> Page {
    let mut page = Page::new(name(entry.kind) + ": " + prose(entry.summary));
    page.paragraph(prose(entry.details))
        .field("level", prose(&manual(entry.kind).level_in_words()))
        .field("fix", prose(entry.fix))
        .heading("Faulty")
        .push(Block::Code(entry.faulty.clone()))
        .heading("Fixed")
        .push(Block::Code(entry.fixed.clone()));
    page
}

pub(crate) fn list(entries: &[Entry]) -> Page {
    let mut table = Table::new(["kind", "level", "meaning"]);
    for entry in entries {
        table.row(cells![
            name(entry.kind),
            entry.level.name(),
            prose(entry.summary)
        ]);
    }
    let mut page = Page::new(strong("Kinds of finding"));
    page.table(table).note(prose(
        "`agentprim explain KIND` gives an entry, with a faulty and a fixed example.",
    ));
    page
}
