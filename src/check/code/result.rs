//! What `check` reports on a codebase, which is also its JSON.

use std::collections::HashSet;

use serde::{Serialize, Serializer};

use crate::check::found::Note;
use crate::check::{FORMAT, Report, Totals};
use crate::scan::{Unknown, Unsupported};
use crate::scenario::Plan;

pub(crate) struct CodeReport {
    /// The folder or file that was checked.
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
}

pub(crate) struct TeamReport {
    /// Its places lead into the code.
    pub plan: Plan,
    pub report: Report,
}

impl CodeReport {
    /// One report over all teams. A finding that several variants of a team share is listed once.
    pub(crate) fn merged(&self) -> Report {
        let reports = || self.teams.iter().map(|team| &team.report);
        let (first, mut seen) = (reports().next(), HashSet::new());
        let findings = reports().flat_map(|report| &report.findings);
        let findings = findings.filter(|finding| {
            seen.insert((
                finding.kind,
                finding.level,
                &finding.location,
                &finding.message,
            ))
        });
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
            caveats: self.not_followed.iter().map(Unknown::to_string).collect(),
            assumptions: first
                .map(|report| report.assumptions.clone())
                .unwrap_or_default(),
        }
    }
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
