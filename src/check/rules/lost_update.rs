//! The `lost-update` finding.

use super::common::explained::of_defect;
use super::common::program::clash;
use super::common::{add_agents, label_key, reads_values};
use super::rule::{Evidence, Manual, Rule};
use crate::check::finding::Finding;
use crate::check::found::{Found, TeamEvidence};
use crate::check::occurrence::{Cause, Incident};
use crate::check::program::Exploration;
use crate::engine::HazardKind;
use crate::findings::{Kind, Level};
use crate::scan::DefectKind;
use crate::scan::program::Reducer;
use crate::scenario::Plan;
use crate::scenario::plan::Condition;

pub(crate) struct LostUpdate;

impl Rule for LostUpdate {
    fn manual(&self) -> Manual {
        Manual {
            summary: "One parallel write silently overwrites another",
            details: "Two branches write one key without seeing each other's write, and the \
                framework keeps only one of the values. Nothing is raised, and the result is \
                wrong.",
            level: Level::Error,
            other_level_when: "",
            fix: "write only the change and give the key `merge: add` or `merge: append`, or \
                give each branch its own key",
            example: "adk-one_output_key.faulty.py",
        }
    }

    /// Each key is one cause.
    fn cause(&self, _: &Plan, incident: &Incident) -> Option<Cause> {
        let HazardKind::LostUpdate { key, .. } = incident.hazard()? else {
            return None;
        };
        Some(Cause::new(Kind::LostUpdate, Level::Error, key))
    }

    fn may_break(&self, line: &Condition) -> bool {
        reads_values(line)
    }

    fn describe(&self, finding: Finding, evidence: &Evidence) -> Finding {
        let Some(&HazardKind::LostUpdate {
            key,
            lost,
            lost_place,
        }) = evidence.fault.incident.hazard()
        else {
            return finding;
        };
        let plan = evidence.plan;
        label_key(
            Finding {
                key: Some(plan[key].to_string()),
                ..add_agents(finding, plan, [lost])
            },
            plan,
            key,
            [(lost, lost_place)],
        )
    }

    fn in_search(&self, search: &Exploration, found: &mut Found) {
        let clashes = search
            .hazards(Kind::LostUpdate)
            .filter_map(|(hazard, witness)| clash(search, hazard, witness));
        // Such a reducer is usually chosen to allow just this.
        for clash in clashes.filter(|clash| clash.key.reducer == Reducer::Replace && !clash.is_echo)
        {
            found.note(
                &clash.finding.location,
                format!(
                    "{}, and its reducer keeps only one of the values",
                    clash.finding.message
                ),
            );
        }
    }

    fn in_team(&self, evidence: &TeamEvidence, found: &mut Found) {
        for defect in &evidence.team.misuses.defects {
            if let DefectKind::SharedOutput { key, other } = &defect.kind {
                let what = format!(
                    "`{other}` and `{}` both store their reply in `{key}`",
                    defect.agent
                );
                found.add(of_defect(Kind::LostUpdate, defect, &what).about([&defect.agent, other]));
            }
        }
    }
}
