//! How to fix a finding.

use super::cause::{Incident, is_planned_stop};
use super::result::Kind;
use crate::mapping::construct::Orchestrator;
use crate::scenario::Plan;
use crate::scenario::jinja::Var;
use crate::scenario::plan::{Condition, Team};

pub fn for_incident(plan: &Plan, kind: Kind, incident: &Incident) -> String {
    match (incident, incident.limit()) {
        (&Incident::Broken { line, after, .. }, _) => for_expectation(plan, &plan.expectations[line].condition, after),
        (_, None) if kind == Kind::LimitReachable => for_kind(plan, Kind::EndlessLoop),
        (_, Some(hit)) if kind == Kind::LimitReachable && is_planned_stop(plan, hit) => {
            "if that is how it should end, pass `--allow limit-reachable`; else give the team a `done` or an `until`".into()
        }
        _ => for_kind(plan, kind),
    }
}

/// A framework's fix for an expectation is about an agent that a model has passed over or come back to.
fn for_expectation(plan: &Plan, condition: &Condition, after: Option<Kind>) -> String {
    let is_about_spend = condition.reads(|var| var.is_total() || var == Var::ModelCalls);
    let is_about_speakers =
        condition.reads(|var| matches!(var, Var::Turns(_) | Var::Speakers | Var::LastFrom));
    let has_handoffs = plan
        .framework
        .as_ref()
        .is_some_and(|mapping| mapping.constructs.contains_key(&Orchestrator::Handoff));
    let model_routes = |team: &Team| match team.orchestrator {
        Orchestrator::Static | Orchestrator::RoundRobin => false,
        other => other == Orchestrator::Handoff || !has_handoffs,
    };
    match after {
        _ if is_about_spend => "bound the loops and narrow the views that this run spends on, or allow for it in the line".into(),
        Some(kind) => for_kind(plan, kind),
        None if is_about_speakers && plan.teams.iter().any(model_routes) => for_kind(plan, Kind::Expectation),
        None => fix(Kind::Expectation).into(),
    }
}

/// In the framework's own terms, if it has some.
pub fn for_kind(plan: &Plan, kind: Kind) -> String {
    let own_terms = plan
        .framework
        .as_ref()
        .and_then(|mapping| mapping.fix(kind.name()));
    own_terms.unwrap_or(fix(kind)).to_owned()
}

/// In the scenario's own terms.
fn fix(kind: Kind) -> &'static str {
    match kind {
        Kind::EndlessLoop => {
            "give the loop a way out: a rule with `done`, an edge to `end`, or an `until`"
        }
        Kind::LimitReachable => {
            "bound the loop in the design, such as with `when: visit < 3` or an `until`, or raise the limit"
        }
        Kind::Deadlock => {
            "let one of them start without the other, take locks in one order, or give the task a server"
        }
        Kind::StarvedJoin => "a join waits for all its sources; give alternatives an edge each",
        Kind::RepeatedJoin => "use one edge with all the sources, as in `from: [a, b]`",
        Kind::WriteConflict => {
            "give the key a `merge` that combines writes, or give each branch its own key"
        }
        Kind::LostUpdate => {
            "write only the change and give the key `merge: add` or `merge: append`, or give each branch its own key"
        }
        Kind::OrderDependent => {
            "give each branch its own key, or join the branches before anything reads their work"
        }
        Kind::ReadBeforeWrite => {
            "give the key an `initial` value, or make its writer run first on every path"
        }
        Kind::UnseenInput => {
            "make that agent run first, and widen the reader's `view` to include it"
        }
        Kind::NeverRuns => "add an edge, a handoff or a call that leads to it, or remove it",
        Kind::RepeatedEffect => {
            "make the tool safe to repeat, such as with an idempotency key, or run it last and only once"
        }
        Kind::OrphanToolCall => "make the tool call and the handoff in separate replies",
        Kind::ContextOverflow => {
            "narrow the agent's `view`, such as to `{last: 4}`, or keep long texts in artifacts"
        }
        Kind::Poisoning => {
            "give the tool an `approval`, or keep the untrusted text out of this agent's view"
        }
        Kind::RunError => "handle the error where it arises, or keep the agent from causing it",
        Kind::Expectation => "replay the run to see where it departs from what you expect",
    }
}
