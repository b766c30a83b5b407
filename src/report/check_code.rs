//! The result of `check` on a codebase: its findings, what was not followed, and one closing line.

use super::check::{add_findings, counts, left_out};
use crate::check::Report;
use crate::check::code::CodeReport;
use crate::render::{Page, Text, dim, good, prose, strong};
use crate::source::Location;
use crate::source::text::plural;
use indexmap::IndexSet;

/// Without `--verbose`, a page lists only this many of the things that were not followed.
const MOST_LISTED: usize = 5;

/// What a terminal prints between the findings and the closing line.
pub(crate) fn details(report: &CodeReport, verbose: bool) -> Page {
    let mut page = Page::default();
    if verbose {
        add_details(&mut page, report, true);
    }
    page
}

/// `merged` is the report over all teams.
pub(crate) fn page(report: &CodeReport, merged: &Report, verbose: bool) -> Page {
    let teams = plural(report.teams.len() as u64, "team");
    let place = match &report.name[..] {
        "." => String::new(),
        name => format!(" in {name}"),
    };
    let mut page = Page::new(strong(format!("Checked {teams}{place}")));
    page.paragraph(closing_line(report, merged, true));
    add_findings(&mut page, &merged.findings);
    add_details(&mut page, report, verbose);
    page
}

/// `lists_gaps` tells whether the output lists what was not followed.
pub(crate) fn closing_line(report: &CodeReport, merged: &Report, lists_gaps: bool) -> Text {
    let mut line = counts(merged);
    if line.is_empty() {
        line = good("No findings");
    }
    line += format!(
        " in {}{}.",
        plural(report.teams.len() as u64, "team"),
        left_out(merged)
    );
    let unread =
        IndexSet::<_>::from_iter(report.unsupported.iter().map(|framework| framework.name));
    if !unread.is_empty() {
        line += format!(
            " Code on {} is not read.",
            Vec::from_iter(unread).join(" and ")
        );
    }
    if let gaps @ 1.. = report.not_followed.len() as u64 {
        let hint = if lists_gaps { "" } else { "; see --verbose" };
        line += format!(
            " {} not followed could hide a fault{hint}.",
            plural(gaps, "part")
        );
    }
    line
}

fn add_details(page: &mut Page, report: &CodeReport, verbose: bool) {
    let line = |site: &Location| dim(site.file_and_line()) + " ";
    if verbose && !report.notes.is_empty() {
        let notes = report.notes.iter();
        page.heading("Notes").bullets(notes.map(|note| {
            note.location.as_ref().map(line).unwrap_or_default() + prose(&note.message)
        }));
    }
    let all = &report.not_followed;
    if !all.is_empty() {
        let shown = if verbose {
            all.len()
        } else {
            all.len().min(MOST_LISTED)
        };
        let listed = all[..shown]
            .iter()
            .map(|unknown| line(&unknown.site) + prose(&unknown.why));
        let more = (shown < all.len()).then(|| {
            prose(&format!(
                "and {} more, which `--verbose` lists",
                all.len() - shown
            ))
        });
        page.heading("Not followed").bullets(listed.chain(more));
    }
}
