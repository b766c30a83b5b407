//! Checks a codebase: each team is lowered to a scenario and searched, and the findings point into the code.

mod judge;
mod program;
mod result;
mod sampled;
mod wiring;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use indexmap::IndexMap;

use super::found::{Found, Note, TeamEvidence};
use super::{Finding, Kind, Level, Options, Report, rules};
use crate::code::tree::in_parallel;
use crate::scan::limits::Mappings;
use crate::scan::{Detail, Scan, Team, Unknown, lower_team};
use crate::scenario;
use crate::source::diagnostic::Diagnostics;
use crate::source::text::plural;
use judge::Judge;
pub(crate) use result::{CodeReport, TeamReport};
pub(crate) use sampled::add_sampled;

/// Checks the teams in parallel. `design` holds the flags that change a scenario, such as `--as`.
///
/// It fails if those flags do not fit. A team whose scenario is invalid is only listed as unchecked. Now and then,
/// `progress` is told how many teams are done, and how many there are.
pub(crate) fn check(
    scan: &Scan,
    design: &scenario::Options,
    options: &Options,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<CodeReport> {
    let mappings = Mappings::of(scan);
    let only_lone = scan.teams.iter().all(Team::is_lone);
    let (teams, lone): (Vec<&Team>, Vec<&Team>) = scan.teams.iter().partition(|team| {
        only_lone || !team.is_lone() || !facts_of(scan, team, &mappings).findings.is_empty()
    });
    let results: Vec<_> = teams
        .into_iter()
        .map(|team| (team, OnceLock::new()))
        .collect();
    let done = AtomicUsize::new(0);
    let report_progress = |_| progress(done.load(Ordering::Relaxed), results.len());
    in_parallel(&results, |(team, result)| {
        result.get_or_init(|| check_team(scan, team, &mappings, design, options, &report_progress));
        done.fetch_add(1, Ordering::Relaxed);
        report_progress(0);
    });
    let mut report = empty_report(scan, &lone);
    for (team, result) in results {
        match result.into_inner() {
            Some(Ok(checked)) => {
                report.teams.push(checked.team);
                report.not_followed.extend(checked.not_followed);
                report.notes.extend(checked.notes);
            }
            Some(Err(error))
                if *design != scenario::Options::default() && !error.is::<Diagnostics>() =>
            {
                return Err(error);
            }
            Some(Err(error)) => {
                let why = format!("`{}` was not checked: {}", team.name, cause(&error));
                report.unchecked.push(Unknown::new(team.site.clone(), why));
            }
            None => {}
        }
    }
    report.not_followed = everything_not_followed(scan, &report);
    report.notes.sort();
    report.notes.dedup();
    Ok(report)
}

struct Checked {
    team: TeamReport,
    not_followed: Vec<Unknown>,
    notes: Vec<Note>,
}

fn check_team(
    scan: &Scan,
    team: &Team,
    mappings: &Mappings,
    design: &scenario::Options,
    options: &Options,
    progress: &dyn Fn(u64),
) -> Result<Checked> {
    let lowered = lower_team(team, mappings, Detail::Control);
    let mut generated = lowered.scenario.clone();
    generated.prefix_paths(scan.folder());
    // The search of code gives no totals, so it need not wait for the price list.
    let design = scenario::Options {
        plain_models: true,
        ..design.clone()
    };
    let plan = scenario::load_generated(generated, &design)?;
    let (mut found, mut notes) = (facts_of(scan, team, mappings), Vec::new());
    let mut report = match team.program.as_deref().zip(lowered.steps.as_ref()) {
        Some((program, steps)) => program::search(program, steps, &plan, options, &mut found),
        None => {
            let mut report = wiring::search(
                scan.folder(),
                team,
                mappings,
                &plan,
                options,
                progress,
                &mut found,
            );
            notes = Judge {
                scan,
                team,
                lowered: &lowered,
                options,
            }
            .revise(&mut report);
            report
        }
    };
    let gap = report.caveats.first().filter(|_| !report.complete);
    let gap = gap.map(|gap| Unknown::new(team.site.clone(), format!("in `{}`, {gap}", team.name)));
    add_findings(&mut report, found.findings, scan, &plan, options);
    judge::remove_figures(&mut report);
    report.complete &= lowered.unknown.is_empty();
    report
        .caveats
        .extend(lowered.unknown.iter().map(Unknown::to_string));
    report.caveats.dedup();
    notes.extend(found.notes.into_iter().map(|note| Note {
        location: note.location.map(|at| at.under(scan.folder())),
        ..note
    }));
    Ok(Checked {
        team: TeamReport { plan, report },
        not_followed: gap.into_iter().chain(lowered.unknown).collect(),
        notes,
    })
}

fn facts_of(scan: &Scan, team: &Team, mappings: &Mappings) -> Found {
    let has_variants = scan
        .teams
        .iter()
        .filter(|other| other.site == team.site)
        .count()
        > 1;
    let mut found = Found::default();
    let mapping = mappings.of_team(team);
    rules::in_team(
        &TeamEvidence {
            team,
            has_variants,
            mapping,
        },
        &mut found,
    );
    found
}

/// Adds what the rules for code have found to what the search of the scenario has.
fn add_findings(
    report: &mut Report,
    mut found: Vec<Finding>,
    scan: &Scan,
    plan: &scenario::Plan,
    options: &Options,
) {
    for finding in &mut found {
        for location in finding
            .labels
            .iter_mut()
            .map(|label| &mut label.location)
            .chain([&mut finding.location])
        {
            *location = location.under(scan.folder());
        }
        if finding.help.is_empty() {
            finding.help = rules::help(plan.framework.as_ref(), finding.kind);
        }
    }
    found
        .iter_mut()
        .for_each(|finding| take_witness(finding, &mut report.findings));
    report.findings.extend(found);
    rules::drop_consequences(&mut report.findings);
    let count = report.findings.len();
    report.findings.retain_mut(|finding| {
        options
            .level_of(finding)
            .map(|level| finding.level = level)
            .is_some()
    });
    report.allowed += count - report.findings.len();
    report
        .findings
        .sort_by_cached_key(|finding| (finding.level, finding.location.clone()));
}

/// Where a rule says in the framework's words what the search has shown with a run, the two become one finding.
fn take_witness(finding: &mut Finding, searched: &mut Vec<Finding>) {
    let is_restated = matches!(
        finding.kind,
        Kind::ReadBeforeWrite | Kind::LostUpdate | Kind::EndlessLoop
    );
    let is_same = |other: &Finding| {
        other.kind == finding.kind
            && other
                .agents
                .first()
                .is_some_and(|agent| finding.agents.contains(agent))
    };
    if let Some(index) = searched
        .iter()
        .position(is_same)
        .filter(|_| is_restated && finding.witness.is_none())
    {
        let other = searched.remove(index);
        finding.witness = other.witness;
        finding.certain = other.certain && finding.level == Level::Error;
    }
}

/// A report with no team yet. `lone` are the agents that are not searched, since they have no handoff.
fn empty_report(scan: &Scan, lone: &[&Team]) -> CodeReport {
    let tests = (scan.skipped_tests > 0).then(|| Note {
        location: None,
        message: format!(
            "left out {}; to check tests, name their folder or file",
            plural(scan.skipped_tests as u64, "test file")
        ),
    });
    let agents = lone.iter().map(|team| Note {
        location: Some(team.site.under(scan.folder())),
        message: format!(
            "`{}` is in no team and hands off to nobody, so it has no paths to search",
            team.name
        ),
    });
    CodeReport {
        name: scan.path.display().to_string(),
        unknown: scan.all_unknown().into_iter().cloned().collect(),
        unsupported: scan.unsupported.clone(),
        notes: tests.into_iter().chain(agents).collect(),
        ..CodeReport::default()
    }
}

/// Adds what belongs to no checked team, and lists each fact once, with all the agents that it concerns.
fn everything_not_followed(scan: &Scan, report: &CodeReport) -> Vec<Unknown> {
    let unsupported = scan
        .unsupported
        .iter()
        .map(|framework| Unknown::new(framework.site.clone(), framework.message()));
    let others = [
        &report.unchecked,
        &scan.warnings,
        &report.not_followed,
        &report.unknown,
    ];
    let mut all: IndexMap<_, Unknown> = IndexMap::new();
    for unknown in unsupported.chain(others.into_iter().flatten().cloned()) {
        let site = unknown.site.under(scan.folder());
        let listed = all
            .entry((site.clone(), unknown.why.clone()))
            .or_insert_with(|| Unknown {
                site,
                ..unknown.clone()
            });
        listed.agents.extend(unknown.agents);
        listed.agents.sort();
        listed.agents.dedup();
    }
    let mut all: Vec<Unknown> = all.into_values().collect();
    all.sort_by_key(|unknown| unknown.impact);
    all
}

/// The first line of an error, without its help.
fn cause(error: &anyhow::Error) -> String {
    let located = error
        .downcast_ref::<Diagnostics>()
        .and_then(|all| all.iter().next());
    let message = located.map_or_else(|| error.to_string(), |first| first.message.clone());
    message.lines().next().unwrap_or_default().to_owned()
}
