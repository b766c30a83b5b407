//! How likely a run is to show a cause.

use super::{cancellation_depends_on_order, turn_limit_risk};
use crate::check::occurrence::{Cause, Incident};
use crate::check::rules::endless_loop;
use crate::check::search::graph::{Edge, Node};
use crate::check::search::space::StateSpace;
use crate::check::searches::Searches;
use crate::engine::LimitKind;
use crate::scenario::jinja::Var;

/// Whether every run ends in one of these causes, in whatever order its parallel work finishes.
pub(crate) fn always_ends_in_one_of(searches: &Searches, causes: &[&Cause]) -> bool {
    let holds_in = |explored: &StateSpace| {
        let graph = &explored.graph;
        let shows = |edge: &Edge| graph.causes_of(edge).any(|cause| causes.contains(&cause));
        let has_other_ending = graph.edges.iter().any(|edge| edge.fails() && !shows(edge));
        graph.is_complete
            && explored.is_certain(&shows, &|_| false)
            && !(cancellation_depends_on_order(explored) && has_other_ending)
    };
    match searches.for_odds() {
        Some(exact) => holds_in(exact),
        None => searches.iter().all(holds_in),
    }
}

/// Whether every run shows the cause, and its probability. `for_odds` is the search whose probabilities hold.
pub(crate) fn likelihood(
    searches: &Searches,
    cause: &Cause,
    incident: &Incident,
    for_odds: Option<&StateSpace>,
) -> (bool, Option<f64>) {
    let plan = searches.main().model.plan;
    let reads_totals = |line: usize| plan.expectations[line].condition.reads(Var::is_total);
    let is_about_totals = matches!(*incident, Incident::Broken { line, .. } if reads_totals(line));
    let judges: Vec<&StateSpace> = match searches.for_odds() {
        _ if is_about_totals => searches.sized.iter().collect(),
        Some(exact) => vec![exact],
        None => searches.iter().collect(),
    };
    let of = |explored: &StateSpace, with_odds: bool| {
        let graph = &explored.graph;
        let is_it = |other: &Cause| cause.is_shown_by(other);
        let shows = |edge: &Edge| edge.causes != 0 && graph.causes_of(edge).any(is_it);
        let is_its_trap = |nodes: &[Node]| {
            *cause == endless_loop::cause(plan, &graph.agents_in(&explored.components, nodes))
        };
        let is_met = graph.causes.keys().any(is_it) || explored.traps().any(is_its_trap);
        (
            is_met && explored.is_certain(&shows, &is_its_trap),
            (is_met && with_odds)
                .then(|| explored.probability(&shows, &is_its_trap))
                .flatten(),
        )
    };
    let is_only_ending = |explored: &StateSpace| {
        let graph = &explored.graph;
        let mut endings = graph.edges.iter().filter(|edge| edge.fails());
        matches!(*incident, Incident::Ended(_))
            && !explored.stats.shares_a_limit
            && explored.traps().next().is_none()
            && endings.all(|edge| graph.causes_of(edge).any(|other| other == cause))
    };
    let may_be_cut_off = judges
        .iter()
        .any(|explored| cancellation_depends_on_order(explored) && !is_only_ending(explored));
    let has_odds = for_odds.is_some() && (!is_about_totals || searches.ledger_is_exact());
    let verdicts: Vec<_> = judges
        .iter()
        .map(|explored| of(explored, has_odds && !may_be_cut_off))
        .collect();
    let is_turn_limit = incident
        .limit()
        .is_some_and(|hit| hit.which == LimitKind::Turns);
    let uncounted = || turn_limit_risk(searches).filter(|_| has_odds && is_turn_limit);
    (
        !may_be_cut_off && verdicts.iter().all(|verdict| verdict.0),
        verdicts
            .first()
            .and_then(|verdict| verdict.1)
            .or_else(uncounted),
    )
}
