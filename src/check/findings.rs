//! Gathers the causes that the searches have met, each with a real run that shows it.

use super::bounds::LoopEnding;
use super::cause::{Cause, Incident, Sighting, is_planned_stop};

use super::consequence::{cuts_runs_off, is_part_of_another, may_break};
use super::graph::Edge;
use super::likelihood::likelihood;
use super::model::Amounts;
use super::order::races;
use super::result::{Finding, Kind, Level};
use super::search::Explored;
use super::survey::Survey;
use super::unreached::unreached;
use super::witness::{Route, Runner, Trail, first_option, last_option, show};
use super::{Options, words};
use crate::engine::{Ending, OutcomeKind};
use crate::scenario::Plan;
use crate::scenario::plan::AgentId;
use indexmap::{IndexMap, IndexSet};

pub struct Shown {
    pub incident: Incident,
    pub trail: Trail,
    /// All to whom it can happen.
    pub agents: IndexSet<AgentId>,
    /// For a race: the other order, and the key's value after each.
    pub contrast: Option<(Trail, [serde_json::Value; 2])>,
}

pub struct Gathering<'a, 'p> {
    plan: &'p Plan,
    survey: &'a Survey<'p>,
    options: &'a Options,
    shown: IndexMap<Cause, Shown>,
    /// Those that a run has failed to show, though another may have since.
    unconfirmed: Vec<Cause>,
    pub loop_endings: Vec<LoopEnding>,
    /// Why some fault may have been missed.
    pub gaps: Vec<String>,
}

impl<'a, 'p> Gathering<'a, 'p> {
    pub fn new(survey: &'a Survey<'p>, options: &'a Options) -> Self {
        let plan = survey.main().model.plan;
        let mut gathering = Gathering {
            plan,
            survey,
            options,
            shown: IndexMap::new(),
            unconfirmed: Vec::new(),
            loop_endings: Vec::new(),
            gaps: Vec::new(),
        };
        for explored in gathering.searches() {
            gathering.show_first_sightings(explored);
        }
        if gathering
            .searches()
            .any(|explored| !explored.graph.is_complete)
            || survey.main().has_cycles()
        {
            gathering.stay_in_loops();
        }
        if !survey.main().graph.is_complete {
            gathering.run_blind();
        }
        gathering.swap_orders();
        gathering
    }

    fn searches(&self) -> impl Iterator<Item = &'a Explored<'p>> + use<'a, 'p> {
        self.survey.searches()
    }

    fn add(&mut self, cause: Cause, (sighting, trail): (Sighting, Trail)) {
        let met = self
            .searches()
            .filter_map(|explored| explored.graph.causes.get(&cause));
        let agents: Vec<_> = met
            .flat_map(|first| &first.agents)
            .copied()
            .chain(sighting.incident.agent())
            .collect();
        let shown = Shown {
            incident: sighting.incident,
            trail,
            agents: IndexSet::new(),
            contrast: None,
        };
        self.shown
            .entry(cause)
            .or_insert(shown)
            .agents
            .extend(agents);
    }

    fn show_first_sightings(&mut self, explored: &Explored) {
        let graph = &explored.graph;
        for (cause, first) in graph
            .causes
            .iter()
            .filter(|(cause, _)| cause.kind != Kind::Expectation)
        {
            if !self.shown.contains_key(cause) {
                let route = Route::new(graph, &graph.path_through(first.edge), &[]);
                self.show(cause, explored, &route);
            }
        }
    }

    /// A search that leaves out a count, a size or the time can meet what no real run gets to. That is no finding.
    fn show(&mut self, cause: &Cause, explored: &Explored, route: &Route) {
        let first = &explored.graph.causes[cause].sighting;
        let is_it = |sighting: &Sighting| first.cause.is_shown_by(&sighting.cause);
        match show(self.plan, route, explored.model.amounts, first, is_it) {
            Some(shown) => self.add(cause.clone(), shown),
            None if self.survey.ledger_steers() => {}
            None => self.unconfirmed.push(cause.clone()),
        }
    }

    /// Goes round each loop until something ends the run.
    fn stay_in_loops(&mut self) {
        for lasso in &self.survey.lassos {
            let mut runner = Runner::new(self.plan, Amounts::Typical);
            let Some(sighting) = runner.follow(&lasso.route, &mut first_option, |sighting| {
                sighting.incident.is_exhaustion()
            }) else {
                continue;
            };
            match &sighting.incident {
                Incident::Ended(Ending::TooLarge(_)) if self.survey.uncounted.is_some() => self
                    .loop_endings
                    .push((lasso.trap.clone(), OutcomeKind::Limit)),
                Incident::Ended(ending) => {
                    self.loop_endings.push((lasso.trap.clone(), ending.kind()))
                }
                _ if self.survey.uncounted.is_some() => self.gaps.push(
                    "what follows once a called agent has reached its limit was not explored"
                        .into(),
                ),
                _ => {}
            }
            let is_planned = sighting
                .incident
                .limit()
                .is_some_and(|hit| is_planned_stop(self.plan, hit));
            let cause = lasso
                .trap
                .as_deref()
                .filter(|_| !is_planned)
                .map_or(sighting.cause.clone(), |agents| {
                    Cause::endless(self.plan, agents)
                });
            self.add(cause, (sighting, runner.into_trail()));
        }
    }

    /// What lies beyond a search that has stopped may still show in the runs that always choose alike.
    fn run_blind(&mut self) {
        for mut choose in [first_option, last_option] {
            let mut runner = Runner::new(self.plan, Amounts::Typical);
            let is_ending = |sighting: &Sighting| matches!(sighting.incident, Incident::Ended(_));
            let seen = runner.follow(&Route::blind(), &mut choose, is_ending);
            self.loop_endings.extend(
                runner
                    .position
                    .state
                    .ending
                    .as_ref()
                    .map(|ending| (None, ending.kind())),
            );
            let is_known = |seen: &Sighting| {
                seen.incident.is_exhaustion()
                    && self
                        .shown
                        .keys()
                        .any(|cause| cause.kind == Kind::EndlessLoop)
            };
            if let Some(sighting) = seen.filter(|seen| !is_known(seen)) {
                self.add(sighting.cause.clone(), (sighting, runner.into_trail()));
            }
        }
    }

    fn swap_orders(&mut self) {
        let first = &self.survey.loops.explored;
        let explored = if first.graph.is_complete {
            first
        } else {
            self.survey.main()
        };
        let (races, is_complete) = races(explored, self.survey.budget);
        if !is_complete {
            self.gaps.push(
                "only some orders of parallel work, and some choices after them, were compared for `order-dependent`".into(),
            );
        }
        for race in races {
            let [trail, other] = race.trails;
            self.shown.insert(
                race.sighting.cause,
                Shown {
                    incident: race.sighting.incident,
                    trail,
                    agents: IndexSet::new(),
                    contrast: Some((other, race.values)),
                },
            );
        }
    }

    /// `for_odds` is the search whose probabilities hold.
    pub fn findings(&mut self, for_odds: Option<&Explored>) -> Vec<Finding> {
        let mut findings = self.judge(|_| true, for_odds);
        let is_error = |finding: &Finding| self.options.level_of(finding) == Some(Level::Error);
        let errors: Vec<_> = findings
            .iter()
            .filter(|(_, finding)| is_error(finding))
            .map(|(cause, _)| (cause.kind, cause.subject))
            .collect();
        self.show_expectations(&|cause| errors.contains(&(cause.kind, cause.subject)));
        findings.extend(self.judge(|cause| cause.kind == Kind::Expectation, for_odds));
        let mut findings: Vec<_> = findings.into_iter().map(|(_, finding)| finding).collect();
        let never_shown = self
            .unconfirmed
            .iter()
            .filter(|&cause| !self.shown.contains_key(cause));
        self.gaps.extend(never_shown.map(|cause| {
            format!(
                "a possible `{}` could not be confirmed by a run",
                cause.kind
            )
        }));
        let main = self.survey.main();
        if main.graph.is_complete && self.gaps.is_empty() && !super::bounds::is_cut_unevenly(main) {
            let ran: Vec<_> = (0..self.plan.agents.len())
                .map(|agent| self.searches().any(|explored| explored.traces.ran[agent]))
                .collect();
            let is_cut_off = self.survey.ledger_steers()
                || findings.iter().any(|finding| cuts_runs_off(finding.kind));
            findings.extend(
                unreached(self.plan, &ran, is_cut_off)
                    .iter()
                    .map(|idle| words::never_runs(self.plan, idle)),
            );
        }
        findings
    }

    /// An `expect` line that breaks only after some other error is a consequence of that.
    fn show_expectations(&mut self, is_error: &dyn Fn(&Cause) -> bool) {
        for explored in self.searches() {
            let graph = &explored.graph;
            for cause in graph
                .causes
                .keys()
                .filter(|cause| cause.kind == Kind::Expectation)
            {
                let Incident::Broken { line, .. } = graph.causes[cause].sighting.incident else {
                    continue;
                };
                let condition = &self.plan.expectations[line].condition;
                let explains = |edge: &Edge, other: &Cause| {
                    is_error(other) && (edge.fails() || may_break(other.kind, condition))
                };
                let way = graph.way(
                    0,
                    |edge| !graph.causes_of(edge).any(|other| explains(edge, other)),
                    |edge| graph.causes_of(edge).any(|other| other == cause),
                );
                if let Some(way) = way.filter(|_| !self.shown.contains_key(cause)) {
                    self.show(cause, explored, &Route::new(graph, &way, &[]));
                }
            }
        }
    }

    fn judge(
        &self,
        wanted: impl Fn(&Cause) -> bool,
        for_odds: Option<&Explored>,
    ) -> Vec<(Cause, Finding)> {
        let causes = self.shown.iter().filter(|(cause, shown)| {
            wanted(cause) && !is_part_of_another(self.plan, &self.shown, cause, shown)
        });
        let judged = causes.map(|(cause, shown)| {
            let (certain, probability) = likelihood(self.survey, cause, &shown.incident, for_odds);
            let is_planned = shown
                .incident
                .limit()
                .is_some_and(|hit| is_planned_stop(self.plan, hit));
            let never_finishes = certain
                && !is_planned
                && cause.kind == Kind::LimitReachable
                && matches!(shown.incident, Incident::Ended(_));
            let level = if never_finishes && self.plan.expectations.is_empty() {
                Level::Error
            } else {
                cause.level
            };
            (
                cause.clone(),
                Finding {
                    level,
                    probability,
                    ..words::finding(self.plan, cause.kind, shown, certain)
                },
            )
        });
        judged.collect()
    }
}
