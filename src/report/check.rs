//! The result of `check`: findings as a compiler would print them, then the outcomes and bounds.

use super::totals;
use crate::cells;
use crate::check::{Finding, Level, Range, Report, Sampled, Witness};
use crate::render::{Page, Table, Text, bad, code, dim, good, name, prose, strong, warn};
use crate::source::diagnostic::{self, Diagnostic, Sources};
use crate::source::text::{dollars, percent, plural, thousands};

/// A longer path is shown by its two ends.
const LONGEST_PATH: usize = 12;
/// A smaller probability is given in words.
const NEGLIGIBLE: f64 = 1e-9;

pub(crate) fn diagnostic(finding: &Finding, sources: &mut Sources) -> Diagnostic {
    let level = match finding.level {
        Level::Error => diagnostic::Level::Error,
        Level::Warning => diagnostic::Level::Warning,
    };
    let labels = finding
        .labels
        .iter()
        .map(|label| (&label.location, label.message.as_str()));
    let head = Diagnostic::new(level, &finding.message)
        .code(finding.kind.name())
        .quote(sources, &finding.location, labels);
    remarks(finding)
        .into_iter()
        .fold(head, Diagnostic::note)
        .help(&finding.help)
}

/// The marked lines of a finding, or nothing if its file is not quoted.
pub(crate) fn excerpt(finding: &Finding, sources: &mut Sources) -> String {
    if sources
        .line(&finding.location.file, finding.location.line)
        .is_none()
    {
        return String::new();
    }
    let labels = finding
        .labels
        .iter()
        .map(|label| (&label.location, label.message.as_str()));
    let text = Diagnostic::error("")
        .quote(sources, &finding.location, labels)
        .render(false);
    text.split_once('\n')
        .map_or(String::new(), |(_, lines)| lines.to_owned())
}

/// A finding's own notes, how likely it is, and the run that shows it.
pub(crate) fn remarks(finding: &Finding) -> Vec<String> {
    let mut remarks = finding.notes.clone();
    remarks.extend(frequency(finding));
    if let Some(witness) = &finding.witness {
        if let Some(path) = path(witness) {
            remarks.push(format!("shortest run: {path}"));
        }
        if let (Some(calls @ 1..), Some(input), Some(output)) = (
            witness.model_calls,
            witness.input_tokens,
            witness.output_tokens,
        ) {
            let cost = witness
                .cost_usd
                .map_or(String::new(), |usd| format!(", {}", dollars(usd)));
            let tokens = plural(input + output, "token");
            remarks.push(format!(
                "spent by then: {}, {tokens}{cost}",
                plural(calls, "call")
            ));
        }
    }
    let saved = finding
        .witness
        .iter()
        .chain(&finding.other_witness)
        .flat_map(|witness| &witness.saved);
    remarks.extend(saved.map(|file| format!("see it: agentprim simulate --replay {file}")));
    remarks
}

/// In which runs the fault happens. Nothing is claimed unless it is certain or a run has shown it.
fn frequency(finding: &Finding) -> Option<String> {
    Some(match finding.probability {
        _ if finding.certain => "happens in every run".into(),
        Some(probability) if probability > 1.0 - NEGLIGIBLE => "happens in almost every run".into(),
        Some(probability) if probability < NEGLIGIBLE => {
            "happens in under one in a billion runs".into()
        }
        Some(probability) => format!("happens in {} of runs", percent(probability)),
        None => finding
            .witness
            .as_ref()
            .map(|_| "can happen, with unknown probability".into())?,
    })
}

fn share(probability: f64) -> String {
    if probability < NEGLIGIBLE {
        "under one in a billion".to_owned()
    } else {
        percent(probability)
    }
}

fn path(witness: &Witness) -> Option<String> {
    let shortened = |names: &[String]| match names.len().checked_sub(LONGEST_PATH) {
        Some(more @ 2..) => {
            let (start, end) = (
                &names[..LONGEST_PATH / 2],
                &names[names.len() - LONGEST_PATH / 2..],
            );
            format!(
                "{} → … {} more → {}",
                start.join(" → "),
                thousands(more as u64),
                end.join(" → ")
            )
        }
        _ => names.join(" → "),
    };
    match (&witness.path[..], &witness.round[..]) {
        ([], []) => None,
        (path, []) => Some(shortened(path)),
        ([], round) => Some(format!("({}) again and again", shortened(round))),
        (path, round) => Some(format!(
            "{} → ({}) again and again",
            shortened(path),
            shortened(round)
        )),
    }
}

fn title(report: &Report) -> Text {
    let framework = report
        .framework
        .as_ref()
        .map_or(String::new(), |id| format!(", as {id}"));
    strong(&report.scenario) + format!(" ({}{framework})", report.orchestrator)
}

/// All but the findings, which a terminal prints before it.
pub(crate) fn summary(report: &Report) -> Page {
    let mut page = Page::new(title(report));
    page.paragraph(verdict(report));
    add_figures(&mut page, report);
    page
}

pub(crate) fn page(report: &Report) -> Page {
    let mut page = Page::new(title(report));
    page.paragraph(verdict(report));
    add_findings(&mut page, &report.findings);
    add_figures(&mut page, report);
    page
}

pub(super) fn add_findings(page: &mut Page, findings: &[Finding]) {
    for finding in findings {
        let paint = if finding.level == Level::Error {
            bad
        } else {
            warn
        };
        page.heading(paint(finding.level) + " " + code(finding.kind));
        page.paragraph(code(&finding.location) + ": " + prose(&finding.message));
        let labels = finding
            .labels
            .iter()
            .map(|label| code(&label.location) + ": " + prose(&label.message));
        page.bullets(
            labels
                .chain(remarks(finding).into_iter().map(Text::from))
                .chain([strong("fix") + ": " + prose(&finding.help)]),
        );
    }
}

/// The numbers of errors and warnings; empty if there is neither.
pub(super) fn counts(report: &Report) -> Text {
    let counts = [
        (Level::Error, bad as fn(String) -> Text),
        (Level::Warning, warn),
    ];
    let counts = counts
        .into_iter()
        .filter(|(level, _)| report.count(*level) > 0);
    Text::join(
        counts.map(|(level, paint)| paint(plural(report.count(level) as u64, level.name()))),
        " and ",
    )
}

/// The numbers of findings that are not shown, in parentheses; empty if there is none.
pub(super) fn left_out(report: &Report) -> String {
    let counts = [
        (report.allowed, "allowed"),
        (report.ignored, "ignored"),
        (report.baselined, "in the baseline"),
    ];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0);
    match Vec::from_iter(counts.map(|(count, why)| format!("{count} {why}"))).join(", ") {
        all if all.is_empty() => all,
        all => format!(" ({all})"),
    }
}

pub(crate) fn verdict(report: &Report) -> Text {
    let (mut found, left_out) = (counts(report), left_out(report));
    if found.is_empty() {
        found = match (report.complete, left_out.is_empty()) {
            (true, true) => good("No faults"),
            (true, false) => good("Nothing to report"),
            (false, _) => warn("Nothing found so far"),
        };
    }
    found += left_out;
    let states = plural(report.states as u64, "state");
    match report.complete {
        true => found + format!(". Every path was explored: {states}."),
        false => found + ". " + warn("The search is not complete") + format!(": {states}."),
    }
}

fn add_figures(page: &mut Page, report: &Report) {
    let unknown_share = if report.complete && report.outcomes.len() == 1 {
        "certain"
    } else {
        "possible"
    };
    let outcome = |(kind, probability): (_, &Option<f64>)| {
        (
            name(kind),
            probability.map_or(dim(unknown_share), |probability| share(probability).into()),
        )
    };
    if !report.outcomes.is_empty() {
        page.heading("Outcomes")
            .fields(report.outcomes.iter().map(outcome));
    }
    let rows = report.totals.by_metric();
    let mut table = Table::new(["", "least", "mean", "worst"]).right(1..);
    for (total, range) in rows
        .into_iter()
        .filter(|(_, range)| *range != Range::default())
    {
        let cell = |figure: Option<f64>| {
            figure.map_or(dim("unknown"), |figure| {
                totals::figure(total, figure).into()
            })
        };
        table.row(cells![
            totals::label(total),
            cell(range.min),
            cell(range.mean),
            if range.unbounded {
                warn("unbounded")
            } else {
                cell(range.max)
            }
        ]);
    }
    if !table.rows.is_empty() {
        page.heading("Bounds").table(table);
    }
    for note in &report.caveats {
        page.note(prose(note));
    }
    if let Some(sampled) = &report.sampled {
        add_sampled(page, sampled);
    }
    super::run::add_assumptions(page, &report.assumptions);
}

fn add_sampled(page: &mut Page, sampled: &Sampled) {
    let outcomes = sampled.outcomes.iter();
    page.heading(format!("Sampled from {}", plural(sampled.runs, "run")))
        .fields(outcomes.map(|(kind, &share)| (name(kind), percent(share))));
    let mut table = Table::new(["", "least seen", "mean", "± 95%", "most seen"]).right(1..);
    for (&metric, total) in &sampled.totals {
        let figure = |value| totals::figure(metric, value);
        table.row(cells![
            totals::label(metric),
            figure(total.min),
            figure(total.mean),
            dim(totals::margin(total.ci95).map_or(String::new(), figure)),
            figure(total.max)
        ]);
    }
    page.table(table);
}
