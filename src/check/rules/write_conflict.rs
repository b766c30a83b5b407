//! The `write-conflict` finding.

use super::common::program::clash;
use super::common::{add_agents, label_key, writes_by};
use super::rule::{Evidence, Manual, Rule};
use crate::check::finding::Finding;
use crate::check::found::Found;
use crate::check::occurrence::{Cause, Incident};
use crate::check::program::Exploration;
use crate::engine::FaultKind;
use crate::findings::{Kind, Level};
use crate::scenario::Plan;

pub(crate) struct WriteConflict;

impl Rule for WriteConflict {
    fn manual(&self) -> Manual {
        Manual {
            summary: "Parallel writes to one key raise an error",
            details: "Some frameworks refuse two writes to a key in one step unless the key says \
                how to combine them. LangGraph raises `InvalidUpdateError`.",
            level: Level::Error,
            other_level_when: "in code, the way to it passes something that was not followed",
            fix: "give the key a `merge` that combines writes, or give each branch its own key",
            example: "plain_fan_out.faulty.py",
        }
    }

    /// Each key is one cause.
    fn cause(&self, _: &Plan, incident: &Incident) -> Option<Cause> {
        let FaultKind::WriteConflict { key, .. } = incident.error()?.kind else {
            return None;
        };
        Some(Cause::new(Kind::WriteConflict, Level::Error, key))
    }

    fn ends_runs_early(&self) -> bool {
        true
    }

    fn describe(&self, finding: Finding, evidence: &Evidence) -> Finding {
        let (plan, error) = (evidence.plan, evidence.fault.incident.error());
        let Some(FaultKind::WriteConflict { key, other, .. }) = error.map(|fault| fault.kind)
        else {
            return finding;
        };
        let finding = Finding {
            key: Some(plan[key].to_string()),
            ..add_agents(finding, plan, [other])
        };
        label_key(finding, plan, key, writes_by(plan, key, [other]))
    }

    fn in_search(&self, search: &Exploration, found: &mut Found) {
        let mut pairs = Vec::new();
        for clash in search
            .hazards(Kind::WriteConflict)
            .filter_map(|(hazard, witness)| clash(search, hazard, witness))
        {
            let (program, key) = (search.program, &clash.key.name);
            if clash.is_echo && pairs.contains(&clash.finding.agents) {
                continue;
            }
            pairs.push(clash.finding.agents.clone());
            let message = format!(
                "{}, and `{key}` has no reducer, so LangGraph {} InvalidUpdateError",
                clash.finding.message,
                program.spelled("raises", "throws")
            );
            let help = match (clash.is_echo, program.is_python) {
                (true, _) if clash.has_subgraph => format!(
                    "leave `{key}` out of the subgraph's output schema, or give it a reducer"
                ),
                (true, _) => "return only the keys that the node changes".to_owned(),
                (false, true) => format!(
                    "give `{key}` a reducer, such as `Annotated[list, operator.add]`, or give each branch its own key"
                ),
                (false, false) => format!(
                    "give `{key}` a `reducer`, such as `(a, b) => a.concat(b)`, or give each branch its own key"
                ),
            };
            found.add(Finding {
                message,
                key: Some(key.to_string()),
                ..clash.finding.help(help)
            });
        }
    }
}
