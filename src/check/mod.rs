//! Explores every choice, failure, approval and order of a plan, through the same `step` as a run.
//!
//! [`searches`] decides which graphs of states to [`search`], and [`abstraction`] which states to
//! merge. The [`rules`] name the faults that occur, and the [`collector`] makes each a finding once a
//! real run, its witness, has shown it. [`bounds`] computes probabilities and totals.

mod abstraction;
pub(crate) mod baseline;
mod bounds;
pub(crate) mod code;
mod collector;
mod finding;
mod found;
pub(crate) mod identity;
mod occurrence;
mod options;
mod program;
mod reachability;
mod result;
mod rules;
mod sampling;
mod search;
mod searches;
mod size_limits;
pub(crate) mod suppression;
mod trail;
mod transition;
mod windows;

pub use crate::findings::{Kind, Level};
pub(crate) use finding::{Finding, Label, Witness};
pub(crate) use options::DEFAULT_MAX_STATES;
pub use options::Options;
pub(crate) use result::{FORMAT, Sampled, Totals};
pub use result::{Range, Report};
pub use rules::manual;

use search::state_graph::StateGraph;
pub use transition::{Next, START, TransitionSystem};

use crate::engine::OutcomeKind;
use crate::scenario::Plan;
use crate::source::text::{percent, plural};
use abstraction::counters::Counter;
use search::explore::Budget;
use search::graph::Begins;
use searches::{Searches, Tails};
use windows::LargestInputs;

pub fn check(plan: &Plan, options: &Options) -> Report {
    check_with_progress(plan, options, &|_| {})
}

/// Now and then, `progress` is told how many states have been visited.
pub(crate) fn check_with_progress(
    plan: &Plan,
    options: &Options,
    progress: &dyn Fn(u64),
) -> Report {
    let report = match windows::left_out(plan) {
        None => search(plan, options, progress, false).0,
        Some(relaxed) => {
            let (report, largest) = search(&relaxed, options, progress, true);
            let largest = if largest.is_bound {
                largest
            } else {
                largest.with_sampled(&relaxed)
            };
            windows::taken_in(plan, report, largest, |states| {
                let options = options.with_default_max_states(options.max_states.min(states));
                search(plan, &options, progress, false).0
            })
        }
    };
    Report {
        sampled: sampling::for_missing_figures(plan, &report),
        ..report
    }
}

/// With `bounds_calls`, the second result tells how large calls get even where the worst totals are unknown.
fn search(
    plan: &Plan,
    options: &Options,
    progress: &dyn Fn(u64),
    bounds_calls: bool,
) -> (Report, LargestInputs) {
    let visited = std::cell::Cell::new(0u64);
    let count_state = || {
        visited.update(|count| count + 1);
        if visited.get().is_multiple_of(256) {
            progress(visited.get());
        }
    };
    let searches = Searches::run(
        plan,
        Budget::new(options.max_states, &count_state),
        !options.every_order,
    );
    let mut bounds = bounds::Bounds::new(&searches);
    let mut collector = collector::FindingCollector::new(&searches, options);
    let mut found = collector.findings(bounds.for_odds);
    found.extend(rules::in_plan(plan, &searches.main().stats.ran));
    let (outcomes, totals) = (bounds.outcomes(&collector.loop_endings), bounds.totals());
    let mut report = report(&searches, options, &found, collector.gaps);
    report
        .caveats
        .extend(indexmap::IndexSet::<_>::from_iter(bounds.caveats));
    let report = Report {
        outcomes,
        totals,
        ..report
    };
    let bounded = || {
        Some(LargestInputs::bounded_by(
            plan,
            bounds_calls.then(|| searches.growth())??,
        ))
    };
    (
        report,
        bounds.largest_inputs.or_else(bounded).unwrap_or_default(),
    )
}

/// One search, with no limit counted, gives the findings and the graph that they came from.
///
/// The report has no totals and no probabilities. It has no `endless-loop` or `limit-reachable`
/// either, since the caller reads loops from the graph, and only the plainest `order-dependent`.
pub fn check_without_figures<'p>(plan: &'p Plan, options: &Options) -> (Report, StateGraph<'p>) {
    let budget = Budget::new(options.max_states, &|| {});
    let searches = Searches::single(plan, budget, !options.every_order, |_| true);
    report_and_graph(searches, options)
}

/// Like `check_without_figures`, for a plan whose calls are all optional. A limit on one turn is not
/// counted, since the turn could as well have ended there by itself.
///
/// With `follows_traps`, one run goes round each loop that has no exit, to see what ends it.
fn check_optional_calls<'p>(
    plan: &'p Plan,
    options: &Options,
    follows_traps: bool,
) -> (Report, StateGraph<'p>) {
    let budget = Budget::new(options.max_states, &|| {});
    let is_counted = |counter| !matches!(counter, Counter::Turn(_));
    let mut searches = Searches::single(plan, budget, !options.every_order, is_counted);
    if follows_traps && searches.main().traps().next().is_some() {
        searches.lassos = searches.loops.lassos();
        searches
            .lassos
            .retain(|lasso| lasso.trap.is_some() && lasso.begins == Begins::Turn);
    }
    report_and_graph(searches, options)
}

fn report_and_graph<'p>(searches: Searches<'p>, options: &Options) -> (Report, StateGraph<'p>) {
    let mut collector = collector::FindingCollector::new(&searches, options);
    let found = collector.findings(None);
    let report = report(&searches, options, &found, collector.gaps);
    (report, StateGraph::new(searches.loops.explored))
}

/// All of a report but its figures. `unconfirmed` tells why runs may have missed a fault.
fn report(
    searches: &Searches,
    options: &Options,
    found: &[Finding],
    unconfirmed: Vec<String>,
) -> Report {
    let plan = searches.main().model.plan;
    let kept = |finding: &Finding| {
        Some(Finding {
            level: options.level_of(finding)?,
            ..finding.clone()
        })
    };
    let mut findings: Vec<_> = found.iter().filter_map(kept).collect();
    findings.sort_by_cached_key(|finding| {
        let at = &finding.location;
        (
            finding.level,
            at.file.clone(),
            at.line,
            at.column,
            finding.kind,
        )
    });
    let tails = searches.tails();
    let gaps: indexmap::IndexSet<_> = gaps(searches, tails)
        .into_iter()
        .chain(unconfirmed)
        .collect();
    let mut assumptions = crate::run::assumptions(plan);
    let guesses = assumptions.extract_if(.., |line| line.starts_with("unknown odds"));
    let has_unknown_odds = guesses.count() > 0 || searches.main().graph.has_unknown_odds;
    if tails == Tails::Harmless {
        assumptions
            .push("no size or duration goes beyond all but one in a billion of its samples".into());
    }
    Report {
        format: FORMAT,
        scenario: plan.name.clone(),
        orchestrator: plan.orchestrator().to_string(),
        framework: plan.framework.as_ref().map(|mapping| mapping.id.clone()),
        construct: plan.teams[0].construct.clone(),
        complete: gaps.is_empty(),
        states: searches
            .deciding()
            .map(|explored| explored.graph.node_count())
            .max()
            .unwrap_or(0),
        outcomes: bounds::endings(searches.main())
            .map(|kind| (kind, None))
            .collect(),
        totals: Totals::default(),
        sampled: None,
        has_unknown_odds,
        allowed: found.len() - findings.len(),
        ignored: 0,
        baselined: 0,
        findings,
        caveats: gaps.into_iter().collect(),
        assumptions,
    }
}

/// Why the searches may have missed a fault.
fn gaps(searches: &Searches, tails: Tails) -> Vec<String> {
    let (main, mut gaps) = (searches.main(), Vec::new());
    if main.stats.is_too_deep {
        gaps.push(format!(
            "agents can call each other ever more deeply, and the search stopped {} calls down",
            search::explore::DEEPEST_CALL
        ));
    } else if let Some(stopped) = searches
        .deciding()
        .find(|explored| !explored.graph.is_complete)
    {
        let what = if stopped.model.with_ledger {
            "the search over sizes and time"
        } else {
            "the search"
        };
        gaps.push(format!(
            "{what} stopped after {}; `--max-states` lets it go further",
            plural(stopped.graph.node_count() as u64, "state")
        ));
    }
    let may_finish = bounds::endings(main).any(|kind| kind == OutcomeKind::Completed);
    let may_hide_faults = !searches.is_single || main.stats.abandons_work;
    if may_hide_faults
        && bounds::cancellation_depends_on_order(main)
        && (main.stats.shares_a_limit || !may_finish)
    {
        gaps.push("parallel work can be cut off, and only some of its orders were tried".into());
    }
    if searches.sizes_are_settled {
        return gaps;
    }
    if searches.sized.iter().any(|sized| sized.stats.skips_sizes) {
        gaps.push("the sizes of calls depend on the order of parallel work, and only some orders were tried".into());
    }
    if searches.shortening_affects_flow() {
        gaps.push("a history is shortened by its size, which can change how a run goes, and only some sizes were tried".into());
    }
    if searches.is_single && searches.totals_affect_flow() {
        gaps.push(
            "a condition reads tokens, cost or time, which this search does not follow".into(),
        );
    } else if tails == Tails::Unexplored {
        gaps.push(format!(
            "a size or duration with no upper end was taken no further than {} of its samples go",
            percent(abstraction::model::TAIL)
        ));
    } else if searches.totals_affect_flow()
        && !searches.ledger_is_exact()
        && searches.for_odds().is_none()
        && gaps.is_empty()
    {
        gaps.push(
            "sizes or durations decide how a run goes, and only their extremes were tried".into(),
        );
    }
    gaps
}
