//! The `repeated-join` finding.

use super::common::{add_agents, label_all};
use super::rule::{Evidence, Manual, Rule};
use crate::check::finding::Finding;
use crate::check::found::Found;
use crate::check::occurrence::{Cause, ConfirmedFault, ConfirmedFaults, Incident};
use crate::check::program::Exploration;
use crate::check::reachability::reachable_from;
use crate::engine::HazardKind;
use crate::findings::{Kind, Level};
use crate::scan::lower::program::StepKind;
use crate::scenario::Plan;
use crate::scenario::plan::AgentId;

pub(crate) struct RepeatedJoin;

impl Rule for RepeatedJoin {
    fn manual(&self) -> Manual {
        Manual {
            summary: "An agent that should join parallel branches runs more than once for one \
                fan-out",
            details: "Separate edges into one agent each start it. If the branches differ in \
                length, it first runs on partial results and then runs again, and so does \
                everything after it. What follows from the extra run, such as a later join \
                that repeats or is left waiting, is not reported separately.",
            level: Level::Error,
            other_level_when: "it is found in LangGraph code, where it repeats work but raises nothing",
            fix: "use one edge with all the sources, as in `from: [a, b]`",
            example: "uneven_branches.faulty.py",
        }
    }

    /// Each agent that runs again is one cause.
    fn cause(&self, _: &Plan, incident: &Incident) -> Option<Cause> {
        let HazardKind::RepeatedJoin { .. } = incident.hazard()? else {
            return None;
        };
        Some(Cause::new(
            Kind::RepeatedJoin,
            Level::Error,
            incident.agent()?,
        ))
    }

    fn explains(&self, plan: &Plan, all: &ConfirmedFaults, fault: &ConfirmedFault) -> bool {
        let repetition =
            |agent: AgentId| all.get(&Cause::new(Kind::RepeatedJoin, Level::Error, agent));
        let repeated = || {
            plan.agent_ids()
                .filter(|&agent| repetition(agent).is_some())
        };
        let turns = &fault.trail.turns;
        let hazard = match &fault.incident {
            Incident::Hazard(hazard) => hazard,
            Incident::Reordered { keys, .. } => {
                return repeated().any(|agent| keys.iter().any(|&key| plan[agent].writes(key)));
            }
            _ => return false,
        };
        let agent = hazard.agent;
        match hazard.kind {
            HazardKind::UnseenInput { .. } => repetition(agent).is_some(),
            HazardKind::LostUpdate { lost, .. } => lost == agent && repetition(agent).is_some(),
            HazardKind::StarvedJoin { .. } => {
                turns.contains(&agent) && reachable_from(plan, repeated()).contains(&agent)
            }
            HazardKind::RepeatedJoin { from } => {
                let came_first = |&other: &AgentId| {
                    repetition(other).is_some_and(|earlier| earlier.trail.turns.len() < turns.len())
                        && turns.iter().filter(|&&turn| turn == other).count() > 1
                };
                reachable_from(plan, repeated().filter(came_first)).contains(&from)
            }
            _ => false,
        }
    }

    fn describe(&self, finding: Finding, evidence: &Evidence) -> Finding {
        let Some(&HazardKind::RepeatedJoin { from }) = evidence.fault.incident.hazard() else {
            return finding;
        };
        let plan = evidence.plan;
        let edges = evidence
            .fault
            .incident
            .agent()
            .into_iter()
            .flat_map(|agent| {
                let team = &plan[plan[agent].member_of];
                let into_it = team
                    .graph
                    .edges
                    .iter()
                    .filter(move |edge| edge.leads_to(agent));
                into_it.map(move |edge| {
                    (
                        edge.place,
                        format!("this edge also starts {}", plan[agent].name),
                    )
                })
            });
        label_all(add_agents(finding, plan, [from]), plan, edges)
    }

    fn in_search(&self, search: &Exploration, found: &mut Found) {
        for (hazard, witness) in search.hazards(Kind::RepeatedJoin) {
            let steps = search.steps_of(witness);
            let Some(join) = hazard
                .agents
                .first()
                .and_then(|name| search.node_named(name))
                .filter(|_| search.is_sure(&steps))
            else {
                continue;
            };
            let arrivals: Vec<_> = steps
                .iter()
                .filter_map(|step| match &step.kind {
                    StepKind::Route { to, at, .. } if to.contains(&join) => Some((step.node, at)),
                    _ => None,
                })
                .collect();
            let (Some((early, early_at)), Some((late, late_at))) =
                (arrivals.first(), arrivals.last())
            else {
                continue;
            };
            let ([name, early_name, late_name], program) = (
                [join, *early, *late].map(|index| &search.node(index).name),
                search.program,
            );
            if early == late {
                continue;
            }
            let message = format!(
                "`{name}` runs twice: once after `{early_name}`, before `{late_name}` has finished, and again after `{late_name}`"
            );
            let help = match program.is_python {
                true => format!(
                    "wait for both with `add_edge([\"{early_name}\", \"{late_name}\"], \"{name}\")`, or add the node with `defer=True`"
                ),
                false => format!(
                    "wait for both with `addEdge([\"{early_name}\", \"{late_name}\"], \"{name}\")`, or add the node with `{{ defer: true }}`"
                ),
            };
            let finding = Finding::new(Kind::RepeatedJoin, (*late_at).clone(), message)
                .label((*early_at).clone(), "this edge starts it a step earlier");
            found.add(Finding {
                witness: Some(witness.clone()),
                ..finding
                    .level(Level::Warning)
                    .about([name, late_name])
                    .help(help)
            });
        }
    }

    fn explains_in_code(&self, cause: &Finding, other: &Finding) -> bool {
        other.kind == Kind::StarvedJoin
            && other.passes_through(&cause.agents[..cause.agents.len().min(1)])
    }
}
