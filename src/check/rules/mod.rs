//! The kinds of finding: one file for each, and the registry that applies them all.
//!
//! To add a kind, name it in `crate::findings`, write its [`Rule`] here, and list it in [`rule()`].

mod bypassed_approval;
mod common;
mod context_overflow;
mod deadlock;
mod discarded_write;
mod duplicated_input;
mod duplicated_state;
pub(crate) mod endless_loop;
mod expectation;
mod goto_beside_edge;
mod hidden_key;
mod invalid_graph;
mod invalid_update;
mod limit_reachable;
mod lost_checkpoint;
mod lost_update;
mod misplaced_handoff;
mod missing_checkpointer;
mod missing_thread_id;
mod never_runs;
mod order_dependent;
mod orphan_tool_call;
mod pinned_task;
mod poisoning;
mod premature_stop;
mod read_before_write;
mod repeated_effect;
mod repeated_join;
mod router_listener;
mod rule;
mod run_error;
mod silent_executor;
mod stale_state;
mod starved_join;
mod uncached_loop;
mod undeclared_key;
mod unfilled_placeholder;
mod unhandled_message;
mod unknown_route;
mod unmatched_label;
mod unresumed_pause;
mod unseen_input;
mod unused_guardrail;
mod unused_ignore;
mod volatile_prompt;
mod write_conflict;

pub(crate) use common::loops::is_planned_stop;
pub(crate) use rule::{Coverage, Manual, Rule};

use super::finding::{Finding, Witness};
use super::found::{Found, TeamEvidence};
use super::occurrence::{Cause, ConfirmedFault, ConfirmedFaults, Incident, Occurrence};
use super::program::Exploration;
use super::trail::{Trail, split_loop};
use crate::engine::{Ending, Engine, Fact, State};
use crate::findings::{Kind, Level};
use crate::mapping::Mapping;
use crate::run::record::without_float_noise;
use crate::scenario::Plan;
use crate::scenario::jinja::Var;
use common::names;
use rule::Evidence;

/// A longer witness is shown as a loop if it ends in one, whatever its kind.
const LONGEST_PLAIN_WITNESS: usize = 24;

pub(crate) fn rule(kind: Kind) -> &'static dyn Rule {
    match kind {
        Kind::EndlessLoop => &endless_loop::EndlessLoop,
        Kind::LimitReachable => &limit_reachable::LimitReachable,
        Kind::Deadlock => &deadlock::Deadlock,
        Kind::StarvedJoin => &starved_join::StarvedJoin,
        Kind::RepeatedJoin => &repeated_join::RepeatedJoin,
        Kind::WriteConflict => &write_conflict::WriteConflict,
        Kind::LostUpdate => &lost_update::LostUpdate,
        Kind::OrderDependent => &order_dependent::OrderDependent,
        Kind::ReadBeforeWrite => &read_before_write::ReadBeforeWrite,
        Kind::UnseenInput => &unseen_input::UnseenInput,
        Kind::NeverRuns => &never_runs::NeverRuns,
        Kind::RepeatedEffect => &repeated_effect::RepeatedEffect,
        Kind::OrphanToolCall => &orphan_tool_call::OrphanToolCall,
        Kind::ContextOverflow => &context_overflow::ContextOverflow,
        Kind::PrematureStop => &premature_stop::PrematureStop,
        Kind::BypassedApproval => &bypassed_approval::BypassedApproval,
        Kind::PinnedTask => &pinned_task::PinnedTask,
        Kind::UnmatchedLabel => &unmatched_label::UnmatchedLabel,
        Kind::RouterListener => &router_listener::RouterListener,
        Kind::SilentExecutor => &silent_executor::SilentExecutor,
        Kind::UnhandledMessage => &unhandled_message::UnhandledMessage,
        Kind::Poisoning => &poisoning::Poisoning,
        Kind::RunError => &run_error::RunError,
        Kind::Expectation => &expectation::Expectation,
        Kind::InvalidGraph => &invalid_graph::InvalidGraph,
        Kind::UnknownRoute => &unknown_route::UnknownRoute,
        Kind::InvalidUpdate => &invalid_update::InvalidUpdate,
        Kind::GotoBesideEdge => &goto_beside_edge::GotoBesideEdge,
        Kind::UndeclaredKey => &undeclared_key::UndeclaredKey,
        Kind::HiddenKey => &hidden_key::HiddenKey,
        Kind::DiscardedWrite => &discarded_write::DiscardedWrite,
        Kind::DuplicatedState => &duplicated_state::DuplicatedState,
        Kind::StaleState => &stale_state::StaleState,
        Kind::MissingThreadId => &missing_thread_id::MissingThreadId,
        Kind::LostCheckpoint => &lost_checkpoint::LostCheckpoint,
        Kind::UnresumedPause => &unresumed_pause::UnresumedPause,
        Kind::MissingCheckpointer => &missing_checkpointer::MissingCheckpointer,
        Kind::UnfilledPlaceholder => &unfilled_placeholder::UnfilledPlaceholder,
        Kind::DuplicatedInput => &duplicated_input::DuplicatedInput,
        Kind::UnusedGuardrail => &unused_guardrail::UnusedGuardrail,
        Kind::VolatilePrompt => &volatile_prompt::VolatilePrompt,
        Kind::UncachedLoop => &uncached_loop::UncachedLoop,
        Kind::UnusedIgnore => &unused_ignore::UnusedIgnore,
        Kind::MisplacedHandoff => &misplaced_handoff::MisplacedHandoff,
    }
}

fn all() -> impl Iterator<Item = &'static dyn Rule> {
    Kind::ALL.iter().map(|&kind| rule(kind))
}

pub fn manual(kind: Kind) -> Manual {
    rule(kind).manual()
}

/// The usual help for a kind, in the framework's own terms if its mapping has some.
pub(crate) fn help(framework: Option<&Mapping>, kind: Kind) -> String {
    let own_terms = framework.and_then(|mapping| mapping.fix(kind.name()));
    own_terms.unwrap_or(manual(kind).fix).to_owned()
}

/// Which `expect` lines are tested as a run ends.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExpectLines {
    None,
    WithoutLedger,
    All,
}

/// The faults that the engine's last step has shown.
pub(crate) fn occurrences(
    engine: &mut Engine,
    state: &mut State,
    lines: ExpectLines,
) -> Vec<Occurrence> {
    let (plan, facts) = (engine.plan, &engine.facts);
    let incidents = facts.iter().filter_map(|fact| match fact {
        Fact::Hazard(hazard) => Some(Incident::Hazard(hazard.clone())),
        Fact::Limited(hit) => Some(Incident::Limited(*hit)),
        Fact::Caught(ending) => Some(Incident::Caught(ending.clone())),
        _ => None,
    });
    let mut found: Vec<_> = incidents
        .filter_map(|incident| classify(plan, incident))
        .filter(|one| !rule(one.cause.kind).follows_within_step(plan, &one.incident, facts))
        .collect();
    let Some(ending) = state.ending.clone() else {
        return found;
    };
    let (outcome, mut holds) = (ending.kind(), Vec::new());
    engine.expectations(state, outcome, &mut holds);
    let reads = |line: usize, var: fn(Var) -> bool| plan.expectations[line].condition.reads(var);
    let is_accepted = !holds.contains(&false)
        && (0..holds.len()).any(|line| reads(line, |var| var == Var::Outcome));
    let mut ended = classify(plan, Incident::Ended(ending));
    if let Some(ended) = ended.as_mut().filter(|_| is_accepted) {
        ended.cause.level = Level::Warning;
    }
    let after = ended.as_ref().map(|ended| ended.cause.kind);
    found.extend(ended);
    let is_tested = |line| match lines {
        ExpectLines::None => false,
        ExpectLines::WithoutLedger => !reads(line, Var::is_total),
        ExpectLines::All => true,
    };
    for line in (0..holds.len()).filter(|&line| !holds[line] && is_tested(line)) {
        let values = engine.values_read(state, outcome, line);
        found.extend(classify(
            plan,
            Incident::Broken {
                line,
                values,
                after,
            },
        ));
    }
    found
}

fn classify(plan: &Plan, incident: Incident) -> Option<Occurrence> {
    if matches!(incident.ending(), Some(Ending::Completed)) {
        return None;
    }
    let cause = all().find_map(|rule| rule.cause(plan, &incident));
    debug_assert!(
        cause.is_some() || matches!(incident, Incident::Limited(_)),
        "no rule knows {incident:?}"
    );
    let mut cause = cause?;
    if matches!(incident, Incident::Caught(_)) {
        cause.level = Level::Warning;
    }
    Some(Occurrence { cause, incident })
}

/// Whether a fault only follows from another, or is a warning whose cause is also an error.
pub(crate) fn is_consequence(
    plan: &Plan,
    faults: &ConfirmedFaults,
    cause: &Cause,
    fault: &ConfirmedFault,
) -> bool {
    let as_error = Cause {
        level: Level::Error,
        ..cause.clone()
    };
    (cause.level == Level::Warning && faults.contains_key(&as_error))
        || all().any(|rule| rule.explains(plan, faults, fault))
}

/// The finding for a fault that a run has shown.
pub(crate) fn describe(
    plan: &Plan,
    cause: &Cause,
    fault: &ConfirmedFault,
    certain: bool,
) -> Finding {
    let help_for = &|kind| help(plan.framework.as_ref(), kind);
    let basic = common::basic_finding(plan, cause.kind, &fault.incident)
        .level(cause.level)
        .certain(certain)
        .help(help_for(cause.kind));
    let mut finding = rule(cause.kind).describe(
        basic,
        &Evidence {
            plan,
            fault,
            help_for,
        },
    );
    let trail = &fault.trail;
    if trail.is_too_large {
        finding.message += "; the run below stops sooner, at agentprim's size limit";
    }
    let may_loop = matches!(cause.kind, Kind::EndlessLoop | Kind::LimitReachable)
        || trail.turns.len() > LONGEST_PLAIN_WITNESS;
    let other = fault.contrast.as_ref();
    Finding {
        witness: Some(witness(plan, trail, may_loop)),
        other_witness: other.map(|(trail, _)| witness(plan, trail, false)),
        ..finding
    }
}

/// The findings that rest on all the runs of a complete search together.
pub(crate) fn after_search(plan: &Plan, coverage: &Coverage) -> impl Iterator<Item = Finding> {
    let found = all().flat_map(|rule| rule.after_search(plan, coverage));
    found.map(|finding| {
        let help = help(plan.framework.as_ref(), finding.kind);
        finding.help(help)
    })
}

/// The findings that a plan shows without a search. `ran` tells, for each agent, whether some run gives it a turn.
pub(crate) fn in_plan(plan: &Plan, ran: &[bool]) -> Vec<Finding> {
    let found = all().flat_map(|rule| rule.in_plan(plan, ran));
    let with_help = |finding: Finding| {
        let own = Some(finding.help.clone()).filter(|help| !help.is_empty());
        let help = own.unwrap_or_else(|| help(plan.framework.as_ref(), finding.kind));
        finding.help(help)
    };
    found.map(with_help).collect()
}

/// What the facts about a team in code show by themselves.
pub(crate) fn in_team(evidence: &TeamEvidence, found: &mut Found) {
    all().for_each(|rule| rule.in_team(evidence, found));
}

pub(crate) fn in_search(search: &Exploration, found: &mut Found) {
    all().for_each(|rule| rule.in_search(search, found));
}

/// Leaves out the findings in code that only follow from another.
pub(crate) fn drop_consequences(findings: &mut Vec<Finding>) {
    let causes = findings.clone();
    findings.retain(|other| {
        !causes.iter().any(|cause| {
            cause.kind != other.kind && rule(cause.kind).explains_in_code(cause, other)
        })
    });
}

/// With `may_loop`, the turns that repeat at its end are shown as a loop.
pub(crate) fn witness(plan: &Plan, trail: &Trail, may_loop: bool) -> Witness {
    let (path, round) = if may_loop {
        split_loop(&trail.turns)
    } else {
        (&trail.turns[..], &[][..])
    };
    Witness {
        path: names(plan, path),
        round: names(plan, round),
        model_calls: Some(trail.spent.calls),
        input_tokens: Some(trail.spent.input_tokens),
        output_tokens: Some(trail.spent.output_tokens),
        cost_usd: trail.spent.cost_usd().map(without_float_noise),
        saved: None,
        tape: trail.tape.clone(),
        applied: trail.applied.clone(),
    }
}
