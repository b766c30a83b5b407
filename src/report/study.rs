//! A study as a page: outcomes, totals, cost by agent and histograms. Also sweeps of studies.

use super::run::{add_assumptions, add_rows, cost, outcome_kind};
use crate::cells;
use crate::engine::OutcomeKind;
use crate::render::{Bar, Page, Table, Text, bad, dim, good, name, plain, prose};
use crate::study::interval::share_95;
use crate::study::result::*;
use crate::text::{dollars, duration, percent, plural, thousands};
use indexmap::IndexSet;

/// With `full`, it has every agent and a histogram of every total.
pub fn page(study: &Study, full: bool) -> Page {
    let mut page = Page::new(title(&study.design, seeds(study)));
    add_stop(&mut page, study, "");
    page.heading("Outcomes").table(outcomes(study));
    if !study.failures.is_empty() {
        page.heading("Failures").table(failures(study, full));
    }
    add_expectations(&mut page, study);
    page.heading("Totals per run").table(totals(study));
    page.note(prose(
        "`--seed N` in place of `--runs` shows the run with that seed.",
    ));
    add_agents(&mut page, study, full);
    let spending = if study.total(Total::Cost).is_some() {
        Total::Cost
    } else {
        Total::ModelCalls
    };
    let usual = [spending, Total::Duration];
    for &total in if full { Total::ALL } else { &usual } {
        if let Some(summary) = study.total(total) {
            add_histogram(
                &mut page,
                &format!("Runs by {}", label(total)),
                &summary.spread,
                total,
            );
        }
    }
    add_assumptions(&mut page, &study.assumptions);
    page
}

pub fn title(design: &Design, extent: String) -> Text {
    let framework = design.framework.as_ref().map(|id| match &design.construct {
        Some(construct) => format!("as {id} ({construct})"),
        None => format!("as {id}"),
    });
    let parts = [
        Some(design.scenario.clone()),
        Some(design.orchestrator.clone()),
        framework,
        Some(extent),
    ];
    Text::join(parts.into_iter().flatten(), " · ")
}

pub fn seeds(study: &Study) -> String {
    format!("{} from seed {}", plural(study.runs, "run"), study.seed)
}

/// Says why a study ended early. `about` opens the sentence.
pub fn add_stop(page: &mut Page, study: &Study, about: &str) {
    let made = format!(
        "after {} of {}",
        thousands(study.runs),
        plural(study.runs_asked, "run")
    );
    let warning = match study.stopped {
        None => return,
        Some(Stop::Interrupted) => format!("{about}interrupted {made}"),
        Some(Stop::Crowded) => format!(
            "{about}arrivals stopped {made}, because no more conversations fit in memory at once"
        ),
        Some(Stop::Endless) => format!(
            "{about}stopped {made}, because runs do not end by themselves. `agentprim check` finds the loop; with a lower `--max-calls` the study goes on"
        ),
    };
    page.warning(prose(&warning));
}

pub fn label(total: Total) -> &'static str {
    match total {
        Total::ModelCalls => "calls",
        Total::Tokens => "tokens",
        Total::InputTokens => "tokens in",
        Total::OutputTokens => "tokens out",
        Total::Cost => "cost",
        Total::Duration => "time",
        Total::LargestContext => "largest context",
    }
}

pub fn figure(total: Total, value: f64) -> String {
    match total {
        Total::Cost => dollars(value),
        Total::Duration => duration(value),
        _ => number(value),
    }
}

/// `1,235`, `3.857`, `0.0042`: four significant digits, or all before the point.
pub fn number(value: f64) -> String {
    let sign = if value < 0.0 { "-" } else { "" };
    match value.abs() {
        size if size >= 999.95 || size == 0.0 => {
            format!("{sign}{}", thousands(size.round() as u64))
        }
        size => {
            let decimals = (3.0 - libm::log10(size).floor()).min(12.0) as usize;
            format!("{value:.decimals$}")
                .trim_end_matches('0')
                .trim_end_matches('.')
                .to_owned()
        }
    }
}

/// Half the width of an interval, to two significant digits.
pub fn margin(ci95: Option<[f64; 2]>) -> Option<f64> {
    ci95.and_then(|[low, high]| format!("{:.1e}", (high - low) / 2.0).parse().ok())
}

fn share_cells(study: &Study, runs: u64) -> [Text; 3] {
    let [low, high] = share_95(runs, study.runs).map(percent);
    cells![
        thousands(runs),
        percent(study.share(runs)),
        dim(format!("{low} to {high}"))
    ]
}

fn outcomes(study: &Study) -> Table {
    let mut table = Table::new(["outcome", "runs", "share", "95% interval"]).right(1..);
    for (&kind, &runs) in &study.outcomes {
        table.row(
            [outcome_kind(kind)]
                .into_iter()
                .chain(share_cells(study, runs)),
        );
    }
    table
}

fn failures(study: &Study, full: bool) -> Table {
    let mut table = Table::new(["share", "first seed", "how that run ended"]).right([0, 1]);
    add_rows(&mut table, &study.failures, full, 2, |_, failure| {
        let how = outcome_kind(failure.kind) + ": " + prose(&failure.detail);
        cells![
            percent(study.share(failure.runs)),
            plain(failure.first_seed),
            how
        ]
        .into()
    });
    table
}

pub fn add_expectations(page: &mut Page, study: &Study) {
    let mut table = Table::new(["", "expectation", "broken in", "share", "first seed"]).right(2..);
    for line in &study.expectations {
        table.row(cells![
            if line.broken == 0 {
                good("holds")
            } else {
                bad("BROKEN")
            },
            &line.condition,
            thousands(line.broken),
            percent(study.share(line.broken)),
            line.first_seed.map_or(Text::default(), plain)
        ]);
    }
    if !study.expectations.is_empty() {
        page.heading("Expectations").table(table);
    }
}

fn totals(study: &Study) -> Table {
    let mut table =
        Table::new(["", "mean", "± 95%", "p50", "p95", "p99", "max", "its seed"]).right(1..);
    for (&total, summary) in &study.totals {
        let Some(Summary {
            spread,
            ci95,
            max_seed,
        }) = summary
        else {
            table.row(cells![label(total), dim("unknown")]);
            continue;
        };
        let show = |value| figure(total, value);
        table.row(cells![
            match total {
                Total::InputTokens => "· in",
                Total::OutputTokens => "· out",
                Total::LargestContext => "context",
                _ => label(total),
            },
            show(spread.mean),
            dim(margin(*ci95).map_or("unknown".into(), show)),
            show(spread.p50),
            show(spread.p95),
            show(spread.p99),
            show(spread.max),
            plain(max_seed)
        ]);
    }
    table
}

pub fn add_agents(page: &mut Page, study: &Study, full: bool) {
    let whole_usd = study
        .total(Total::Cost)
        .map(|cost| cost.spread.mean)
        .filter(|&usd| usd > 0.0);
    let headers = ["", "calls", "tokens in", "tokens out", "cost"];
    let mut table = Table::new(headers.into_iter().chain(whole_usd.map(|_| "of cost"))).right(1..);
    add_rows(&mut table, &study.agents, full, 0, |_, agent| {
        let share = agent
            .cost_usd
            .zip(whole_usd)
            .map(|(usd, whole)| percent(usd / whole).into());
        let means = cells![
            name(&agent.name),
            number(agent.model_calls),
            number(agent.input_tokens),
            number(agent.output_tokens),
            cost(agent.cost_usd)
        ];
        means.into_iter().chain(share).collect()
    });
    if !study.agents.is_empty() {
        page.heading("Means by agent").table(table);
    }
}

/// Adds nothing for a figure that hardly varies.
pub fn add_histogram(page: &mut Page, heading: &str, spread: &Spread, total: Total) {
    let all: u64 = spread.histogram.iter().map(|bin| bin.count).sum();
    let is_count = !matches!(total, Total::Cost | Total::Duration);
    let bars = spread.histogram.iter().map(|bin| {
        let from = figure(total, bin.from);
        let range = match bin.to.map(|to| to - f64::from(is_count)) {
            None => format!("{from} or more"),
            Some(to) if to == bin.from => from,
            Some(to) => format!("{from} to {}", figure(total, to)),
        };
        Bar::new(
            range,
            bin.count as f64,
            percent(bin.count as f64 / all as f64),
        )
    });
    if spread.histogram.len() > 1 {
        page.heading(heading).bars(bars);
    }
}

/// `revise=0.3, model=small`
pub fn setting<T>(row: &SweepRow<T>) -> String {
    let pairs: Vec<_> = row
        .params
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    pairs.join(", ")
}

/// A table with a row for each of the sweep's, which opens with the values of the params.
pub fn sweep_table<T>(
    sweep: &Sweep<T>,
    headers: &[&str],
    cells: impl Fn(&T) -> Vec<Text>,
) -> Table {
    let params: Vec<_> = sweep
        .rows
        .iter()
        .take(1)
        .flat_map(|row| row.params.keys())
        .collect();
    let all_headers = params
        .iter()
        .map(|name| name.as_str())
        .chain(headers.iter().copied());
    let mut table = Table::new(all_headers).right(params.len()..);
    for row in &sweep.rows {
        table.row(row.params.values().map(name).chain(cells(&row.result)));
    }
    table
}

/// Each line once.
pub fn add_joint_assumptions<'s>(page: &mut Page, studies: impl Iterator<Item = &'s Study>) {
    let lines: IndexSet<_> = studies
        .flat_map(|study| study.assumptions.clone())
        .collect();
    add_assumptions(page, &Vec::from_iter(lines));
}

pub fn sweep_page(sweep: &Sweep<Study>, full: bool) -> Page {
    let Some(first) = sweep.rows.first().map(|row| &row.result) else {
        return Page::default();
    };
    let extent = format!(
        "{} for each value, from seed {}",
        plural(first.runs_asked, "run"),
        first.seed
    );
    let mut page = Page::new(title(&first.design, extent));
    for row in &sweep.rows {
        add_stop(&mut page, &row.result, &format!("{}: ", setting(row)));
    }
    let is_priced = sweep
        .rows
        .iter()
        .any(|row| row.result.total(Total::Cost).is_some());
    let shown = [
        Total::ModelCalls,
        if is_priced {
            Total::Cost
        } else {
            Total::Tokens
        },
        Total::Duration,
    ];
    let each = |study: &Study, write: &dyn Fn(Total, &Summary) -> Text| {
        shown.map(|total| {
            study
                .total(total)
                .map_or(dim("unknown"), |summary| write(total, summary))
        })
    };
    let headers: Vec<_> = ["completed"].into_iter().chain(shown.map(label)).collect();
    page.heading("Means, with 95% intervals")
        .table(sweep_table(sweep, &headers, |study| {
            let completed = percent(study.share(study.count(OutcomeKind::Completed)));
            [completed.into()]
                .into_iter()
                .chain(each(study, &mean_with_margin))
                .collect()
        }));
    page.heading("95th percentiles")
        .table(sweep_table(sweep, &headers[1..], |study| {
            each(study, &|total, summary| {
                figure(total, summary.spread.p95).into()
            })
            .into()
        }));
    add_labelled_faults(
        &mut page,
        "value",
        sweep.rows.iter().map(|row| (setting(row), &row.result)),
        full,
    );
    add_joint_assumptions(&mut page, sweep.rows.iter().map(|row| &row.result));
    page
}

pub fn mean_with_margin(total: Total, summary: &Summary) -> Text {
    let margin = margin(summary.ci95).filter(|&margin| margin > 0.0);
    plain(figure(total, summary.spread.mean))
        + margin.map_or(Text::default(), |margin| {
            dim(format!(" ± {}", figure(total, margin)))
        })
}

/// Each failure and broken expectation: its runs, its first seed, and what it is.
pub fn faults(study: &Study) -> impl Iterator<Item = (u64, u64, Text)> {
    let failures = study.failures.iter().map(|failure| {
        (
            failure.runs,
            failure.first_seed,
            outcome_kind(failure.kind) + ": " + prose(&failure.detail),
        )
    });
    let broken = study.expectations.iter().filter_map(|line| {
        Some((
            line.broken,
            line.first_seed?,
            bad("BROKEN") + ": " + &line.condition,
        ))
    });
    failures.chain(broken)
}

/// The faults of several studies, each under its label.
pub fn add_labelled_faults<'s>(
    page: &mut Page,
    header: &str,
    studies: impl Iterator<Item = (String, &'s Study)>,
    full: bool,
) {
    let mut table = Table::new([header, "share", "first seed", "what went wrong"]).right([1, 2]);
    let rows = studies.flat_map(|(label, study)| {
        faults(study).map(move |(runs, seed, what)| {
            cells![name(&label), percent(study.share(runs)), plain(seed), what]
        })
    });
    add_rows(&mut table, &rows.collect::<Vec<_>>(), full, 3, |_, row| {
        row.to_vec()
    });
    if !table.rows.is_empty() {
        page.heading("Failures").table(table);
    }
}
