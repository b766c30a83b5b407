//! Collects the causes that the searches have found, and confirms each with a real run.

use super::abstraction::model::Amounts;
use super::bounds::likelihood::{always_ends_in_one_of, likelihood};
use super::bounds::{LoopEnding, cancellation_depends_on_order};
use super::finding::Finding;
use super::occurrence::{Cause, ConfirmedFault, ConfirmedFaults, Incident, Occurrence};
use super::options::Options;
use super::rules::{self, Coverage, endless_loop, is_planned_stop, rule};
use super::search::graph::Edge;
use super::search::loops::Lasso;
use super::search::order::{Race, plain_races, races};
use super::search::random_runs::random_runs;
use super::search::space::StateSpace;
use super::search::witness::{Route, Runner, confirm, first_option, last_option};
use super::searches::{Overrun, Searches};
use super::trail::Trail;
use crate::engine::{Ending, OutcomeKind};
use crate::findings::{Kind, Level};
use crate::scenario::Plan;
use indexmap::{IndexMap, IndexSet};
use std::cell::OnceCell;

pub(crate) struct FindingCollector<'a, 'p> {
    plan: &'p Plan,
    searches: &'a Searches<'p>,
    options: &'a Options,
    confirmed: ConfirmedFaults,
    /// The causes that one run has failed to show. A later run may have confirmed them.
    unconfirmed: Vec<Cause>,
    random_runs: OnceCell<IndexMap<Cause, (Occurrence, Trail)>>,
    pub loop_endings: Vec<LoopEnding>,
    /// Why some fault may have been missed.
    pub gaps: Vec<String>,
}

impl<'a, 'p> FindingCollector<'a, 'p> {
    pub(crate) fn new(searches: &'a Searches<'p>, options: &'a Options) -> Self {
        let plan = searches.main().model.plan;
        let mut collector = FindingCollector {
            plan,
            searches,
            options,
            confirmed: IndexMap::new(),
            unconfirmed: Vec::new(),
            random_runs: OnceCell::new(),
            loop_endings: Vec::new(),
            gaps: Vec::new(),
        };
        for explored in searches.near_start.iter().chain(collector.searches()) {
            collector.confirm_first_occurrences(explored);
        }
        if searches.is_single {
            collector.run_loops_to_limit();
            collector.add_races(plain_races(searches.main()));
            return collector;
        }
        if collector
            .searches()
            .any(|explored| !explored.graph.is_complete)
            || searches.main().has_cycles()
        {
            collector.run_loops_to_limit();
        }
        collector.confirm_overruns();
        if !searches.main().graph.is_complete {
            collector.run_with_fixed_choices();
        }
        collector.swap_orders();
        collector
    }

    fn searches(&self) -> impl Iterator<Item = &'a StateSpace<'p>> + use<'a, 'p> {
        self.searches.iter()
    }

    fn add(&mut self, cause: Cause, (occurrence, trail): (Occurrence, Trail)) {
        let met = self
            .searches()
            .filter_map(|explored| explored.graph.causes.get(&cause));
        let agents: Vec<_> = met
            .flat_map(|first| &first.agents)
            .copied()
            .chain(occurrence.incident.agent())
            .collect();
        let confirmed = ConfirmedFault {
            incident: occurrence.incident,
            trail,
            agents: IndexSet::new(),
            contrast: None,
        };
        self.confirmed
            .entry(cause)
            .or_insert(confirmed)
            .agents
            .extend(agents);
    }

    fn confirm_first_occurrences(&mut self, explored: &StateSpace) {
        let graph = &explored.graph;
        for (cause, first) in graph
            .causes
            .iter()
            .filter(|(cause, _)| cause.kind != Kind::Expectation)
        {
            let is_left_to_caller = self.searches.is_single && cause.kind == Kind::LimitReachable;
            if !is_left_to_caller && !self.confirmed.contains_key(cause) {
                let route = Route::new(graph, &graph.path_through(first.edge), &[]);
                self.confirm(cause, explored, &route);
            }
        }
    }

    /// A search that leaves out a count, a size or the time can find a fault that no real run reaches,
    /// so only a run makes it a finding.
    fn confirm(&mut self, cause: &Cause, explored: &StateSpace, route: &Route) {
        let first = &explored.graph.causes[cause].occurrence;
        let is_it = |occurrence: &Occurrence| first.cause.is_shown_by(&occurrence.cause);
        let searches = self.searches;
        let may_be_cut_short = searches.totals_affect_flow();
        let amounts = match explored.model.amounts {
            Amounts::Mean if may_be_cut_short => Amounts::Least,
            amounts => amounts,
        };
        // A loop that a window or a budget ends before another limit has its finding.
        let may_be_missed = searches.sizes_are_settled
            && !searches.ledger_is_exact()
            && !first.incident.is_limit_hit();
        // A real run does not follow a path on which the search has chosen agents' positions.
        let by_chance = || {
            let runs = || self.random_runs.get_or_init(|| random_runs(self.plan));
            searches
                .near_start
                .is_some()
                .then(runs)?
                .values()
                .find(|(seen, _)| is_it(seen))
                .cloned()
        };
        match confirm(self.plan, route, amounts, first, is_it).or_else(by_chance) {
            Some(confirmed) => self.add(cause.clone(), confirmed),
            None if may_be_cut_short && !may_be_missed => {}
            None => self.unconfirmed.push(cause.clone()),
        }
    }

    fn confirm_overruns(&mut self) {
        for Overrun {
            route,
            occurrence,
            is_trapped,
        } in &self.searches.overruns
        {
            let cause = &occurrence.cause;
            if self.confirmed.contains_key(cause)
                || (*is_trapped && cause.kind == Kind::LimitReachable)
            {
                continue;
            }
            let is_it = |seen: &Occurrence| seen.cause == *cause;
            if let Some(confirmed) = confirm(self.plan, route, Amounts::Most, occurrence, is_it) {
                self.loop_endings.extend(
                    occurrence
                        .incident
                        .ending()
                        .map(|ending| (None, ending.kind())),
                );
                self.add(cause.clone(), confirmed);
            }
        }
    }

    /// Goes round each loop until something ends the run.
    fn run_loops_to_limit(&mut self) {
        for lasso in &self.searches.lassos {
            let ended = self.run_loop(lasso, Amounts::Typical);
            // With smaller sizes the run may get past a window or a budget, to a limit that no search has counted.
            if ended.as_ref().is_some_and(Incident::is_budget_hit)
                && !self.searches.uncounted.0.is_empty()
            {
                self.run_loop(lasso, Amounts::Least);
            }
            if ended.is_none() && self.searches.near_start.is_some() {
                self.gaps.push(
                    "no run could be kept in one of the loops, so what ends it was not seen".into(),
                );
            }
        }
    }

    /// Returns what has ended the run.
    fn run_loop(&mut self, lasso: &Lasso, amounts: Amounts) -> Option<Incident> {
        let mut runner = Runner::new(self.plan, amounts);
        let is_limit_hit = |seen: &Occurrence| seen.incident.is_limit_hit();
        let occurrence = runner.follow(&lasso.route, &mut first_option, is_limit_hit)?;
        let (incident, has_uncounted) = (
            occurrence.incident.clone(),
            !self.searches.uncounted.0.is_empty(),
        );
        match &incident {
            Incident::Ended(Ending::TooLarge(_)) if has_uncounted => self
                .loop_endings
                .push((lasso.trap.clone(), OutcomeKind::Limit)),
            Incident::Ended(ending) => self.loop_endings.push((lasso.trap.clone(), ending.kind())),
            _ if has_uncounted => self.gaps.push(
                "what follows once a called agent has reached its limit was not explored".into(),
            ),
            _ => {}
        }
        let is_planned = incident
            .limit()
            .is_some_and(|hit| is_planned_stop(self.plan, hit));
        match lasso.trap.as_deref().filter(|_| !is_planned) {
            Some(agents) => self.add(
                endless_loop::cause(self.plan, agents),
                (occurrence, runner.into_trail()),
            ),
            None => self.add(occurrence.cause.clone(), (occurrence, runner.into_trail())),
        }
        Some(incident)
    }

    /// Looks beyond an incomplete search with two runs, which always take the first or the last option.
    fn run_with_fixed_choices(&mut self) {
        for mut choose in [first_option, last_option] {
            let mut runner = Runner::new(self.plan, Amounts::Typical);
            let is_ending =
                |occurrence: &Occurrence| matches!(occurrence.incident, Incident::Ended(_));
            let seen = runner.follow(&Route::unguided(), &mut choose, is_ending);
            self.loop_endings.extend(
                runner
                    .current
                    .state
                    .ending
                    .as_ref()
                    .map(|ending| (None, ending.kind())),
            );
            let is_known = |seen: &Occurrence| {
                seen.incident.is_limit_hit()
                    && self
                        .confirmed
                        .keys()
                        .any(|cause| cause.kind == Kind::EndlessLoop)
            };
            if let Some(occurrence) = seen.filter(|seen| !is_known(seen)) {
                self.add(occurrence.cause.clone(), (occurrence, runner.into_trail()));
            }
        }
    }

    fn swap_orders(&mut self) {
        let first = &self.searches.loops.explored;
        let explored = if first.graph.is_complete {
            first
        } else {
            self.searches.main()
        };
        let (races, is_complete) = races(explored, self.searches.budget);
        if !is_complete {
            self.gaps.push(
                "only some orders of parallel work, and some choices after them, were compared for `order-dependent`".into(),
            );
        }
        self.add_races(races);
    }

    fn add_races(&mut self, races: Vec<Race>) {
        for race in races {
            let [trail, other] = race.trails;
            self.confirmed.insert(
                race.occurrence.cause,
                ConfirmedFault {
                    incident: race.occurrence.incident,
                    trail,
                    agents: IndexSet::new(),
                    contrast: Some((other, race.values)),
                },
            );
        }
    }

    /// `for_odds` is the search whose probabilities hold.
    pub(crate) fn findings(&mut self, for_odds: Option<&StateSpace>) -> Vec<Finding> {
        let mut findings = self.describe(|_| true, for_odds);
        self.raise_unavoidable_limits(&mut findings);
        let is_error = |finding: &Finding| self.options.level_of(finding) == Some(Level::Error);
        let errors: Vec<_> = findings
            .iter()
            .filter(|(_, finding)| is_error(finding))
            .map(|(cause, _)| (cause.kind, cause.subject))
            .collect();
        self.confirm_expectations(&|cause| errors.contains(&(cause.kind, cause.subject)));
        findings.extend(self.describe(|cause| cause.kind == Kind::Expectation, for_odds));
        let mut findings: Vec<_> = findings.into_iter().map(|(_, finding)| finding).collect();
        let never_confirmed = self
            .unconfirmed
            .iter()
            .filter(|&cause| !self.confirmed.contains_key(cause));
        self.gaps.extend(never_confirmed.map(|cause| {
            format!(
                "a possible `{}` could not be confirmed by a run",
                cause.kind
            )
        }));
        let main = self.searches.main();
        if main.graph.is_complete && self.gaps.is_empty() && !cancellation_depends_on_order(main) {
            let ran: Vec<_> = (0..self.plan.agents.len())
                .map(|agent| self.searches().any(|explored| explored.stats.ran[agent]))
                .collect();
            let some_run_ends_early = self.searches.totals_affect_flow()
                || (self.searches.is_single
                    && (main.hits_limit() || main.traps().next().is_some()))
                || findings
                    .iter()
                    .any(|finding| rule(finding.kind).ends_runs_early());
            let coverage = Coverage {
                ran,
                some_run_ends_early,
            };
            findings.extend(rules::after_search(self.plan, &coverage));
        }
        findings
    }

    /// Makes errors of limits that are each only possible, if every run ends at one of them.
    fn raise_unavoidable_limits(&self, findings: &mut [(Cause, Finding)]) {
        let ends_run = |cause: &Cause| {
            let incident = &self.confirmed[cause].incident;
            cause.kind == Kind::LimitReachable
                && matches!(incident, Incident::Ended(Ending::Limit(hit)) if !is_planned_stop(self.plan, hit))
        };
        let limits: Vec<_> = self
            .confirmed
            .keys()
            .filter(|cause| ends_run(cause))
            .collect();
        let is_reported = |(cause, finding): &(Cause, Finding)| ends_run(cause) && finding.certain;
        if limits.len() < 2
            || !self.plan.expectations.is_empty()
            || findings.iter().any(is_reported)
            || !always_ends_in_one_of(self.searches, &limits)
        {
            return;
        }
        for (_, finding) in findings.iter_mut().filter(|(cause, _)| ends_run(cause)) {
            finding.level = Level::Error;
            finding
                .notes
                .push("every run ends at this limit or at another".into());
        }
    }

    /// An `expect` line that breaks only after some other error is a consequence of that.
    fn confirm_expectations(&mut self, is_error: &dyn Fn(&Cause) -> bool) {
        for explored in self.searches() {
            let graph = &explored.graph;
            for cause in graph
                .causes
                .keys()
                .filter(|cause| cause.kind == Kind::Expectation)
            {
                let Incident::Broken { line, .. } = graph.causes[cause].occurrence.incident else {
                    continue;
                };
                let condition = &self.plan.expectations[line].condition;
                let explains = |edge: &Edge, other: &Cause| {
                    is_error(other) && (edge.fails() || rule(other.kind).may_break(condition))
                };
                let path = graph.shortest_path(
                    0,
                    |edge| !graph.causes_of(edge).any(|other| explains(edge, other)),
                    |edge| graph.causes_of(edge).any(|other| other == cause),
                );
                if let Some(path) = path.filter(|_| !self.confirmed.contains_key(cause)) {
                    self.confirm(cause, explored, &Route::new(graph, &path, &[]));
                }
            }
        }
    }

    fn describe(
        &self,
        wanted: impl Fn(&Cause) -> bool,
        for_odds: Option<&StateSpace>,
    ) -> Vec<(Cause, Finding)> {
        let causes = self.confirmed.iter().filter(|(cause, confirmed)| {
            wanted(cause) && !rules::is_consequence(self.plan, &self.confirmed, cause, confirmed)
        });
        let described = causes.map(|(cause, confirmed)| {
            let (certain, probability) =
                likelihood(self.searches, cause, &confirmed.incident, for_odds);
            let finding = rules::describe(self.plan, cause, confirmed, certain);
            (
                cause.clone(),
                Finding {
                    probability,
                    ..finding
                },
            )
        });
        described.collect()
    }
}
