//! Searches a team of which only the wiring is known. No loop is unrolled: each is a cycle of one graph.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value as Json;

use crate::check::found::Found;
use crate::check::transition::{Next, START, Transition, TransitionSystem};
use crate::check::{Finding, Kind, Options, Report, check_optional_calls, check_with_progress};
use crate::engine::OutcomeKind;
use crate::scan::limits::Mappings;
use crate::scan::{Agent, Pattern, Pick, Team};
use crate::scenario::Plan;
use crate::scenario::plan::AgentId;
use crate::source::text::shortened;

/// One team among many must not hold up the check of a codebase. `--max-states` overrides it.
const MAX_STATES: usize = 3_000;
/// Actors that all answer one another have no end of states, and the search can find no fault in them.
const MAX_STATES_OF_ACTORS: usize = 100;
const FEW_STATES: usize = 600;
const LARGE_CHAT: usize = 6;

/// Notes each loop in `found`. A loop that has no exit, and no limit that is meant to end it, is a
/// finding of the report.
pub(super) fn search(
    folder: &Path,
    team: &Team,
    mappings: &Mappings,
    plan: &Plan,
    options: &Options,
    progress: &dyn Fn(u64),
    found: &mut Found,
) -> Report {
    let options = &options.with_default_max_states(if team.semantics.has_mailboxes {
        MAX_STATES_OF_ACTORS
    } else if grows_without_new_faults(team) {
        FEW_STATES
    } else {
        MAX_STATES
    });
    if options.deny.contains(&Kind::LimitReachable) {
        return check_with_progress(plan, options, progress);
    }
    let limits = mappings.limits(team);
    let stated = limits
        .iter()
        .filter_map(|limit| Some((limit, &limit.set?.value)));
    let stated = Vec::from_iter(stated.filter(|(_, value)| **value != Some(Json::Null)));
    // A limit whose value is not known may be one that ends the loop as planned.
    let has_planned_stop = team.semantics.has_default_stop
        || stated.iter().any(|(limit, value)| {
            value.is_none() || (limit.is_quiet_stop && limit.agent.is_none())
        });
    let (mut report, graph) = check_optional_calls(plan, options, !has_planned_stop);
    if !has_planned_stop && !stated.is_empty() && cuts_shortest_run(plan, &graph) {
        return check_with_progress(plan, options, progress);
    }
    // Where agents take turns, no edge closes the loop, and the team is what lacks a limit.
    if matches!(team.pattern, Pattern::RoundRobin | Pattern::Selector) {
        let endless = report
            .findings
            .iter_mut()
            .filter(|finding| finding.kind == Kind::EndlessLoop);
        endless.for_each(|finding| finding.location = team.site.under(folder));
    }
    let is_reported =
        |finding: &Finding| matches!(finding.kind, Kind::EndlessLoop | Kind::LimitReachable);
    if !report.findings.iter().any(is_reported) {
        for message in loops(plan, &graph) {
            found.note(&team.site, message);
        }
    }
    report
}

/// Whether later states only repeat the first ones: a loop starts a branch on every round, so that turns pile up,
/// or a large chat differs only in who has spoken.
fn grows_without_new_faults(team: &Team) -> bool {
    let forks_in_loop = |agent: &Agent| {
        let own = || {
            team.routes
                .iter()
                .filter(|route| route.from.contains(&agent.name) && !route.kind.is_chosen())
        };
        let at_once = own().map(|route| {
            if route.pick == Pick::One {
                1
            } else {
                route.to.len()
            }
        });
        at_once.sum::<usize>() > 1 && own().any(|route| team.leads_to(route, &agent.name))
    };
    (team.pattern == Pattern::Selector && team.agents.len() >= LARGE_CHAT)
        || team.agents.iter().any(forks_in_loop)
}

/// Whether a limit ends even the shortest run that would finish. Only then are limits worth counting.
fn cuts_shortest_run(plan: &Plan, graph: &impl TransitionSystem) -> bool {
    let finishes = |step: &Transition| step.to == Next::End(OutcomeKind::Completed);
    let path = graph.shortest_path(START, &|_| true, &finishes);
    let run = path.and_then(|path| graph.witness(&path, &[]).run(plan).ok());
    run.is_some_and(|run| run.outcome.kind == OutcomeKind::Limit)
}

/// A sentence for each set of agents that can follow one another again and again. One agent and its
/// tools are no such loop.
fn loops(plan: &Plan, graph: &impl TransitionSystem) -> IndexSet<String> {
    let components = graph.components(&|_| true);
    let mut cycles: IndexMap<u32, (IndexSet<AgentId>, bool)> = IndexMap::new();
    for step in graph.transitions() {
        let component = components[step.from as usize];
        let (agents, has_exit) = cycles.entry(component).or_default();
        match step.to {
            Next::State(next) if components[next as usize] == component => {
                agents.extend(step.agent)
            }
            _ => *has_exit = true,
        }
    }
    let remarkable = cycles
        .into_values()
        .filter(|(agents, has_exit)| agents.len() > usize::from(*has_exit));
    let sentences = remarkable.map(|(mut agents, has_exit)| {
        agents.sort();
        let names =
            Vec::from_iter(agents.iter().map(|&agent| plan[agent].name.as_str())).join(", ");
        let end = match has_exit {
            true => "can repeat until it reaches a limit",
            false => "ends only at a limit",
        };
        format!("the loop of {} {end}", shortened(&names, 200))
    });
    sentences.collect()
}
