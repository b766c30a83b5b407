//! A check: the scenario's graph, with the run that shows each finding drawn on it.

use super::topology::Topology;
use crate::check::{Finding, Level, Report, Witness};
use crate::engine::Why;
use crate::render::Page;
use crate::render::Pictures;
use crate::render::picture::{Diagram, Figure, Graph, Picture, Route};
use crate::report::check::excerpt;
use crate::run::record::TurnKind;
use crate::scenario::Plan;
use crate::scenario::plan::AgentId;
use crate::source::diagnostic::Sources;
use std::cell::RefCell;

/// Each path is found by making its run again.
const MOST_PATHS: usize = 40;

struct Checked<'a> {
    checks: Vec<(&'a Plan, &'a Report)>,
    sources: RefCell<Sources<'a>>,
}

pub(crate) fn of_checks<'a>(
    checks: impl IntoIterator<Item = (&'a Plan, &'a Report)>,
    sources: Sources<'a>,
) -> impl Pictures {
    Checked {
        checks: checks.into_iter().collect(),
        sources: sources.into(),
    }
}

impl Pictures for Checked<'_> {
    fn illustrate(&self, page: &mut Page) {
        let figure = |&(plan, report): &(&Plan, &Report)| {
            let title = if self.checks.len() > 1 {
                plan.name.as_str()
            } else {
                ""
            };
            let caption = match report.findings.len() {
                0 => String::new(),
                1..=MOST_PATHS => "The numbers follow the shortest run that shows the finding. A ring marks each agent that it is about.".into(),
                _ => format!("Only the first {MOST_PATHS} findings are drawn."),
            };
            vec![
                Figure::new(
                    title,
                    Picture::Graph(graph(plan, report, &mut self.sources.borrow_mut())),
                )
                .caption(caption),
            ]
        };
        let mut checks = Vec::from_iter(&self.checks);
        checks.sort_by_key(|(_, report)| report.findings.is_empty());
        page.lead_with(checks.into_iter().map(figure));
    }

    fn diagram(&self) -> Option<Diagram> {
        let graphs = self
            .checks
            .iter()
            .map(|(plan, report)| graph(plan, report, &mut self.sources.borrow_mut()));
        Some(Diagram::Flowchart(graphs.collect()))
    }
}

fn graph(plan: &Plan, report: &Report, sources: &mut Sources) -> Graph {
    let mut topology = Topology::of(plan);
    for finding in report.findings.iter().take(MOST_PATHS) {
        let route = route(&mut topology, plan, finding, sources);
        topology.graph.route(route);
    }
    topology.graph
}

fn route(topology: &mut Topology, plan: &Plan, finding: &Finding, sources: &mut Sources) -> Route {
    let hops = finding
        .witness
        .iter()
        .flat_map(|witness| hops(plan, witness));
    let agents = finding
        .agents
        .iter()
        .filter_map(|name| plan.agent_named(name));
    Route {
        label: format!("{} {}", finding.level, finding.kind),
        detail: finding.message.clone(),
        source: excerpt(finding, sources),
        is_error: finding.level == Level::Error,
        hops: hops
            .map(|(from, to)| (topology.node(from), topology.node(to)))
            .collect(),
        marked: agents.map(|agent| topology.node(agent)).collect(),
    }
}

/// Who led to each turn of the witness, once round its loop. Its list of names cannot tell,
/// since turns that follow one another there may be parallel branches.
fn hops(plan: &Plan, witness: &Witness) -> Vec<(AgentId, AgentId)> {
    let turns = witness.run(plan).map(|run| run.turns).unwrap_or_default();
    let id = |name: &str| plan.agent_named(name).unwrap_or(AgentId::ROOT);
    let mut left =
        witness.path.len() + witness.round.len() + usize::from(!witness.round.is_empty());
    let mut hops = Vec::new();
    for turn in &turns {
        if left == 0 {
            break;
        }
        left -= usize::from(turn.kind != TurnKind::Team);
        let to = id(&turn.agent);
        if turn.why == Why::Join {
            let joins = plan[plan[to].member_of].graph.joins.iter();
            let sources = joins
                .filter(|join| join.targets.contains(&to))
                .flat_map(|join| &join.sources);
            let others = sources.filter(|&&source| {
                source != id(&turn.from) && hops.iter().any(|&(_, ran)| ran == source)
            });
            let others: Vec<_> = others.map(|&source| (source, to)).collect();
            hops.extend(others);
        }
        hops.push((id(&turn.from), to));
    }
    hops
}
