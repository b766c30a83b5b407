//! The `starved-join` finding.

use super::common::{add_agents, label_all};
use super::rule::{Evidence, Manual, Rule};
use crate::check::finding::Finding;
use crate::check::found::Found;
use crate::check::occurrence::{Cause, Incident};
use crate::check::program::Exploration;
use crate::check::reachability::reachable_from;
use crate::engine::{Fact, Hazard, HazardKind};
use crate::findings::{Kind, Level};
use crate::scenario::Plan;

pub(crate) struct StarvedJoin;

impl Rule for StarvedJoin {
    fn manual(&self) -> Manual {
        Manual {
            summary: "A join is reached by only some of its sources, and never fires",
            details: "A join waits for all its sources. If a run takes only one of them, or one \
                can only run after the join, everything behind the join is skipped, and most \
                frameworks still report success. The agents and joins behind it are not \
                reported separately.",
            level: Level::Error,
            other_level_when: "",
            fix: "a join waits for all its sources; give alternatives an edge each",
            example: "exclusive_branches.faulty.py",
        }
    }

    /// Each join is one cause.
    fn cause(&self, _: &Plan, incident: &Incident) -> Option<Cause> {
        let HazardKind::StarvedJoin { team, join, .. } = incident.hazard()? else {
            return None;
        };
        Some(Cause::new(Kind::StarvedJoin, Level::Error, (team, join)))
    }

    /// A join that starves only because an earlier one does is not reported.
    fn follows_within_step(&self, plan: &Plan, incident: &Incident, step: &[Fact]) -> bool {
        let Incident::Hazard(hazard) = incident else {
            return false;
        };
        step.iter().any(|fact| match fact {
            Fact::Hazard(other) => {
                is_behind(plan, hazard, other) && !is_behind(plan, other, hazard)
            }
            _ => false,
        })
    }

    fn ends_runs_early(&self) -> bool {
        true
    }

    fn describe(&self, finding: Finding, evidence: &Evidence) -> Finding {
        let Some(HazardKind::StarvedJoin { missing, .. }) = evidence.fault.incident.hazard() else {
            return finding;
        };
        let plan = evidence.plan;
        let labels = missing.iter().map(|&source| {
            let source = &plan[source];
            (
                source.place,
                format!("the join still waits for {}", source.name),
            )
        });
        label_all(add_agents(finding, plan, missing.clone()), plan, labels)
    }

    fn in_search(&self, search: &Exploration, found: &mut Found) {
        let program = search.program;
        for (hazard, witness) in search.hazards(Kind::StarvedJoin) {
            let (steps, target) = (
                search.steps_of(witness),
                hazard
                    .agents
                    .first()
                    .and_then(|name| search.node_named(name)),
            );
            let has_run = |id: &usize| steps.iter().any(|step| step.node == *id);
            let join = program.joins.iter().find(|join| {
                Some(join.to) == target
                    && join.from.iter().any(has_run)
                    && !join.from.iter().all(has_run)
            });
            let Some(join) = join.filter(|join| search.is_sure(&steps) && !has_run(&join.to))
            else {
                continue;
            };
            let missing: Vec<String> = join
                .from
                .iter()
                .filter(|id| !has_run(id))
                .map(|id| format!("`{}`", program.nodes[*id].name))
                .collect();
            let name = &program.nodes[join.to].name;
            let message = format!(
                "`{name}` waits for all its sources, but {} may not run; the run then ends without `{name}`, and without an error",
                missing.join(" and ")
            );
            let help = format!(
                "give each source an edge of its own, and add `{name}` with {} if several may run",
                program.spelled("`defer=True`", "`{ defer: true }`")
            );
            found.add(Finding {
                witness: Some(witness.clone()),
                ..Finding::new(Kind::StarvedJoin, join.at.clone(), message)
                    .about([name])
                    .help(help)
            });
        }
    }

    fn explains_in_code(&self, cause: &Finding, other: &Finding) -> bool {
        other.kind == Kind::NeverRuns && other.agents.first() == cause.agents.first()
    }
}

/// Whether every source that one starved join misses comes after another starved join.
fn is_behind(plan: &Plan, later: &Hazard, earlier: &Hazard) -> bool {
    match (&later.kind, &earlier.kind) {
        (HazardKind::StarvedJoin { missing, .. }, HazardKind::StarvedJoin { .. }) => {
            let downstream = reachable_from(plan, [earlier.agent]);
            missing.iter().all(|agent| downstream.contains(agent))
        }
        _ => false,
    }
}
