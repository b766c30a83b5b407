//! Checks a team whose functions are summarised: one search, which the rules then read.

use std::sync::Arc;

use crate::check::found::Found;
use crate::check::program::Exploration;
use crate::check::{Finding, Options, Report, check_without_figures, rules};
use crate::findings::{Kind, Level};
use crate::scan::lower::program::{Step, StepKind, StepMap};
use crate::scan::program::Program;
use crate::scenario::Plan;

const MAX_STATES: usize = 5_000;
/// The faults that a node has only when it runs.
const NEED_A_RUN: [Kind; 6] = [
    Kind::DiscardedWrite,
    Kind::DuplicatedState,
    Kind::GotoBesideEdge,
    Kind::HiddenKey,
    Kind::InvalidUpdate,
    Kind::UndeclaredKey,
];

fn is_gap(caveat: &str) -> bool {
    caveat.starts_with("the search")
}

/// Adds to `found`, and gives the report of the search without its findings.
pub(super) fn search(
    program: &Program,
    map: &StepMap,
    plan: &Plan,
    options: &Options,
    found: &mut Found,
) -> Report {
    let everything = Options {
        allow: Vec::new(),
        deny: Vec::new(),
        ..options.with_default_max_states(MAX_STATES)
    };
    let (mut report, graph) = check_without_figures(plan, &everything);
    let hazards = std::mem::take(&mut report.findings);
    // A graph that is refused never runs.
    if program.refusals.is_empty() {
        let search = Exploration::new(program, map, &graph, &hazards);
        let known = found.findings.len();
        rules::in_search(&search, found);
        // These say that something does not run, which a missing edge could make false.
        let rests_on_wiring = |finding: &&mut Finding| {
            !program.is_wired_exactly
                && matches!(finding.kind, Kind::StarvedJoin | Kind::ReadBeforeWrite)
        };
        for finding in found.findings[known..].iter_mut().filter(rests_on_wiring) {
            finding.level = Level::Warning;
            finding.notes.push(
                "this is not counted as an error: some of the graph's wiring was not followed"
                    .to_owned(),
            );
        }
        // Another error may be what keeps every run from a node.
        let errors = found.findings.iter().filter(|it| it.level == Level::Error);
        let knows_all_paths = errors.count() == 1
            && program.is_wired_exactly
            && !report.caveats.iter().any(|caveat| is_gap(caveat));
        for finding in found.findings.iter_mut().filter(|it| it.witness.is_none()) {
            let first = finding.agents.first();
            let Some(node) =
                first.and_then(|name| program.nodes.iter().position(|it| *it.name == **name))
            else {
                continue;
            };
            let is_inside = |step: &Step| {
                let subgraph = program.nodes[node].subgraph.as_ref();
                subgraph.is_some_and(|inner| Arc::ptr_eq(inner, &map.nodes[step.node].program))
            };
            let has_run =
                |step: &Step| step.node == node && matches!(step.kind, StepKind::Route { .. });
            let path = (search.path_to(|_| true, has_run))
                .or_else(|| search.path_to(|_| true, |step| step.node == node || is_inside(step)));
            finding.witness = path.map(|path| search.witness(&path));
            if finding.witness.is_none()
                && knows_all_paths
                && finding.level == Level::Error
                && NEED_A_RUN.contains(&finding.kind)
            {
                finding.level = Level::Warning;
                finding
                    .notes
                    .push("this is not counted as an error: no run gets to this node".to_owned());
            }
        }
    }
    // The step that takes the input is no node of the code.
    let starts: Vec<&String> = map
        .nodes
        .iter()
        .filter(|node| node.id == Program::START)
        .map(|node| &node.name)
        .collect();
    for witness in found
        .findings
        .iter_mut()
        .flat_map(|finding| &mut finding.witness)
    {
        witness.path.retain(|name| !starts.contains(&name));
        witness.round.retain(|name| !starts.contains(&name));
    }
    // The engine stops at the first fault of a run, which says nothing of what the search has covered.
    report.caveats.retain(|caveat| is_gap(caveat));
    report.complete = report.caveats.is_empty();
    report
}
