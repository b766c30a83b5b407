//! What `check` reports on a codebase, which is also its JSON.

use std::collections::HashSet;

use serde::{Serialize, Serializer};

use crate::check::found::Note;
use crate::check::{FORMAT, Finding, Kind, Level, Report, Totals};
use crate::scan::{Unknown, Unsupported};
use crate::scenario::Plan;
use crate::source::Location;

#[derive(Default)]
pub(crate) struct CodeReport {
    /// The folders or files that were checked.
    pub name: String,
    pub teams: Vec<TeamReport>,
    /// What the scan could not resolve, as `scan` lists it.
    pub unknown: Vec<Unknown>,
    pub unsupported: Vec<Unsupported>,
    /// The teams whose scenario was invalid, each with the cause.
    pub unchecked: Vec<Unknown>,
    /// Everything that could hide a fault, the weightiest first. Its paths are those of the findings.
    pub not_followed: Vec<Unknown>,
    pub notes: Vec<Note>,
    /// The findings that belong to no team, which are those about comments.
    pub other_findings: Vec<Finding>,
    pub ignored: usize,
    pub baselined: usize,
}

pub(crate) struct TeamReport {
    /// Its places lead into the code.
    pub plan: Plan,
    pub report: Report,
}

impl CodeReport {
    /// A scenario's report, as one of several that are checked together.
    pub(crate) fn of_scenario(name: String, team: TeamReport) -> CodeReport {
        let site = Location {
            file: name.clone(),
            line: 1,
            column: 1,
            end: None,
        };
        let gap = team
            .report
            .caveats
            .first()
            .filter(|_| !team.report.complete);
        CodeReport {
            name,
            not_followed: Vec::from_iter(gap.map(|gap| Unknown::new(site, gap.clone()))),
            teams: vec![team],
            ..CodeReport::default()
        }
    }

    /// Adds the report on another path.
    pub(crate) fn extend(&mut self, other: CodeReport) {
        self.name += if self.name.is_empty() { "" } else { ", " };
        self.name += &other.name;
        let site = |team: &TeamReport| team.plan.document.locate(Default::default());
        let checked: HashSet<_> = self.teams.iter().map(site).collect();
        // Paths may overlap. A team that was read twice is kept again only for a finding that it has gained.
        let findings: HashSet<_> = self.findings().map(identity).collect();
        let adds = |team: &TeamReport| {
            !checked.contains(&site(team))
                || team
                    .report
                    .findings
                    .iter()
                    .any(|finding| !findings.contains(&identity(finding)))
        };
        self.teams.extend(other.teams.into_iter().filter(adds));
        self.unknown.extend(other.unknown);
        self.unsupported.extend(other.unsupported);
        self.unchecked.extend(other.unchecked);
        self.notes.extend(other.notes);
        let known = std::mem::take(&mut self.not_followed);
        let is_new = |new: &Unknown| {
            !known
                .iter()
                .any(|old| (&old.site, &old.why) == (&new.site, &new.why))
        };
        let added = Vec::from_iter(other.not_followed.into_iter().filter(is_new));
        self.not_followed = [known, added].concat();
    }

    /// Removes these findings of the merged report from every team that has them, and returns their number.
    pub(crate) fn remove<'f>(&mut self, findings: impl IntoIterator<Item = &'f Finding>) -> usize {
        let removed: HashSet<_> = findings.into_iter().map(identity).collect();
        let teams = self.teams.iter_mut().map(|team| &mut team.report.findings);
        for findings in teams.chain([&mut self.other_findings]) {
            findings.retain(|finding| !removed.contains(&identity(finding)));
        }
        removed.len()
    }

    /// The report of the only team, which is a scenario's, with the findings of the merged one.
    pub(crate) fn with_figures(&self) -> Report {
        let own = &self.teams[0].report;
        let mut findings = [&own.findings[..], &self.other_findings].concat();
        findings.sort_by_key(|finding| finding.level);
        Report {
            findings,
            ignored: self.ignored,
            baselined: self.baselined,
            ..own.clone()
        }
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        let of_teams = self.teams.iter().flat_map(|team| &team.report.findings);
        of_teams.chain(&self.other_findings)
    }

    /// One report over all teams. A finding that several variants of a team share is listed once.
    pub(crate) fn merged(&self) -> Report {
        let reports = || self.teams.iter().map(|team| &team.report);
        let (first, mut seen) = (reports().next(), HashSet::new());
        let findings = self
            .findings()
            .filter(|finding| seen.insert(identity(finding)));
        let mut findings: Vec<_> = findings.cloned().collect();
        findings.sort_by_key(|finding| finding.level);
        Report {
            format: FORMAT,
            scenario: first
                .filter(|_| self.teams.len() == 1)
                .map_or(&self.name, |only| &only.scenario)
                .clone(),
            orchestrator: first
                .map(|report| report.orchestrator.clone())
                .unwrap_or_default(),
            framework: first.and_then(|report| report.framework.clone()),
            construct: first.and_then(|report| report.construct.clone()),
            complete: self.not_followed.is_empty(),
            states: reports().map(|report| report.states).sum(),
            outcomes: reports()
                .flat_map(|report| report.outcomes.clone())
                .collect(),
            totals: Totals::default(),
            sampled: None,
            has_unknown_odds: reports().any(|report| report.has_unknown_odds),
            findings,
            allowed: reports().map(|report| report.allowed).sum(),
            ignored: self.ignored,
            baselined: self.baselined,
            caveats: self.not_followed.iter().map(Unknown::to_string).collect(),
            assumptions: first
                .map(|report| report.assumptions.clone())
                .unwrap_or_default(),
        }
    }
}

fn identity(finding: &Finding) -> (Kind, Level, Location, String) {
    (
        finding.kind,
        finding.level,
        finding.location.clone(),
        finding.message.clone(),
    )
}

/// The usual report, over all teams, with each team's own under `teams`.
impl Serialize for CodeReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Document<'a> {
            #[serde(flatten)]
            merged: Report,
            teams: Vec<&'a Report>,
            unknown: &'a [Unknown],
            unsupported: &'a [Unsupported],
            not_followed: &'a [Unknown],
            notes: &'a [Note],
        }
        let document = Document {
            merged: self.merged(),
            teams: self.teams.iter().map(|team| &team.report).collect(),
            unknown: &self.unknown,
            unsupported: &self.unsupported,
            not_followed: &self.not_followed,
            notes: &self.notes,
        };
        document.serialize(serializer)
    }
}
