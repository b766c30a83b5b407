//! Weighs a scenario's findings against what the code may do beyond the scenario.

use crate::check::found::Note;
use crate::check::{Finding, Kind, Level, Options, Report, Totals};
use crate::scan::lower::Lowered;
use crate::scan::messages::Executor;
use crate::scan::{HandoffKind, Impact, Pick, Scan, Team, Unknown};

pub(super) struct Judge<'a> {
    pub scan: &'a Scan,
    pub team: &'a Team,
    pub lowered: &'a Lowered,
    pub options: &'a Options,
}

impl Judge<'_> {
    /// Drops and weakens findings, and returns those that are true but unremarkable as notes.
    pub(crate) fn revise(&self, report: &mut Report) -> Vec<Note> {
        report
            .findings
            .retain(|finding| !self.is_unfounded(finding));
        let unremarkable = report
            .findings
            .extract_if(.., |finding| self.is_unremarkable(finding));
        let notes = unremarkable.map(|finding| Note {
            location: Some(finding.location),
            message: finding.message,
        });
        let notes = notes.collect();
        report
            .findings
            .iter_mut()
            .for_each(|finding| self.weaken(finding));

        notes
    }

    fn is_unfounded(&self, finding: &Finding) -> bool {
        match (finding.kind, &finding.witness) {
            _ if self.team.semantics.has_mailboxes => true,
            // A team that is refused never runs.
            _ if self
                .team
                .misuses
                .refusals
                .iter()
                .any(|refusal| refusal.is_at_build) =>
            {
                true
            }
            (Kind::RepeatedJoin, _) if self.chooses_its_join(finding) => true,
            // That a router takes several routes at once is only a guess.
            (Kind::RunError, _) if !finding.certain => {
                (self.team.routes.iter()).any(|route| route.pick == Pick::Some)
            }
            // An unknown part may lead to the agent, and the code may start a run at any agent that no construct lists.
            (Kind::NeverRuns, _) => {
                let may_lead_there = |unknown: &Unknown| {
                    let is_idle = |agent| finding.agents.contains(agent);
                    unknown.impact == Impact::Behaviour
                        && (unknown.agents.is_empty() || !unknown.agents.iter().all(is_idle))
                };
                self.team.is_gathered
                    || !self.team.misuses.refusals.is_empty()
                    || self.lowered.unknown.iter().any(may_lead_there)
            }
            // A turn too many, as after a repeated join, is left waiting at a join that has fired all the same.
            (Kind::StarvedJoin, Some(run)) => {
                finding.agents.iter().all(|agent| run.path.contains(agent))
            }
            _ => false,
        }
    }

    /// Whether the code states how the edges into the agent combine, and so asks for each of its turns.
    fn chooses_its_join(&self, finding: &Finding) -> bool {
        let Some(agent) = finding
            .agents
            .first()
            .and_then(|name| self.team.agent(name))
        else {
            return false;
        };
        let mut incoming = self
            .team
            .routes
            .iter()
            .filter(|route| route.to.contains(&agent.name));
        self.team.semantics.steps_state_their_joins
            || incoming.any(|route| !route.settings.is_empty())
    }

    fn is_unremarkable(&self, finding: &Finding) -> bool {
        match finding.kind {
            Kind::LimitReachable => {
                finding.level != Level::Error && !self.lowered.has_loop_conditions
            }
            // An agent without a task costs nothing.
            Kind::NeverRuns => self.team.semantics.agents_work_elsewhere,
            // Which edges a step's own code sends along is a guess, and it may always be all of them.
            Kind::StarvedJoin if self.team.semantics.steps_gather_messages => {
                let guessed = self
                    .team
                    .routes
                    .iter()
                    .filter(|route| route.may_end && route.kind != HandoffKind::Conditional);
                guessed
                    .flat_map(|route| &route.from)
                    .any(|step| involves(finding, step))
            }
            // Conditions or types may let only one message through, and a step may be written to take several.
            Kind::RepeatedJoin if self.team.semantics.steps_gather_messages => {
                let target = finding
                    .agents
                    .first()
                    .and_then(|name| self.team.messages.executor(name));
                // Without channels, the edges only stand for the order of a list in which an agent recurs.
                !finding.certain
                    || self.team.messages.channels.is_empty()
                    || target.is_some_and(Executor::may_gather)
            }
            _ => false,
        }
    }

    fn weaken(&self, finding: &mut Finding) {
        let unknown = self
            .lowered
            .unknown
            .iter()
            .filter(|unknown| could_refute(unknown, finding));
        let unknown = unknown.min_by_key(|unknown| unknown.impact);
        finding.certain &= unknown.is_none();
        let at_unknown =
            unknown.map(|unknown| format!("at {}, {}", self.position(&unknown.site), unknown.why));
        let Some(reason) = at_unknown.or_else(|| self.intended_use(finding)) else {
            return;
        };
        if finding.level == Level::Error && !self.options.deny.contains(&finding.kind) {
            finding.level = Level::Warning;
            finding
                .notes
                .push(format!("this is not counted as an error: {reason}"));
        } else {
            finding.notes.push(format!("this may not happen: {reason}"));
        }
    }

    /// A common way of writing code that shows as this finding.
    fn intended_use(&self, finding: &Finding) -> Option<String> {
        let (team, semantics) = (self.team, self.team.semantics);
        let has_variants = || {
            self.scan
                .teams
                .iter()
                .filter(|other| other.site == team.site)
                .count()
                > 1
        };
        let reason = match finding.kind {
            Kind::EndlessLoop => {
                let mut exits = self.lowered.loop_exits.iter();
                let exit = exits.find(|exit| {
                    exit.agent
                        .as_ref()
                        .is_none_or(|agent| involves(finding, agent))
                })?;
                return Some(format!(
                    "the code at {} may be meant to end the loop",
                    self.position(&exit.site)
                ));
            }
            Kind::NeverRuns if has_variants() => "the same code builds this team in other ways too",
            Kind::RepeatedJoin if semantics.steps_gather_messages => {
                "the step may be meant to take each message by itself"
            }
            _ => return None,
        };
        Some(reason.to_owned())
    }

    fn position(&self, site: &crate::source::Location) -> String {
        site.under(self.scan.folder()).file_and_line()
    }
}

/// Whether the finding could turn out false once this unknown is known.
fn could_refute(unknown: &Unknown, finding: &Finding) -> bool {
    let is_relevant = match unknown.impact {
        Impact::Behaviour => true,
        Impact::Limit => matches!(finding.kind, Kind::EndlessLoop | Kind::LimitReachable),
        Impact::Choice => !finding.certain,
        Impact::Omission => false,
    };
    is_relevant
        && (unknown.agents.is_empty()
            || unknown.agents.iter().any(|agent| involves(finding, agent)))
}

/// Whether the finding is about this agent, or one of its runs passes through it.
fn involves(finding: &Finding, agent: &str) -> bool {
    // A scenario numbers a name that is reserved, or that takes a second turn.
    let is_same = |name: &String| {
        name == agent
            || name
                .rsplit_once('_')
                .is_some_and(|(stem, number)| stem == agent && number.parse::<u32>().is_ok())
    };
    let runs = finding.witness.iter().chain(&finding.other_witness);
    runs.flat_map(|run| run.path.iter().chain(&run.round))
        .chain(&finding.agents)
        .any(is_same)
}

/// Code does not say how large its calls are, how often a tool is called or how likely a route is.
/// The scenario's figures rest on stand-ins for all three.
pub(super) fn remove_figures(report: &mut Report) {
    (report.totals, report.sampled) = (Totals::default(), None);
    report.outcomes.values_mut().for_each(|odds| *odds = None);
    if report.complete {
        report.caveats.clear();
    }
    for finding in &mut report.findings {
        finding.probability = finding.probability.filter(|_| finding.certain);
        for run in finding.witness.iter_mut().chain(&mut finding.other_witness) {
            (
                run.model_calls,
                run.input_tokens,
                run.output_tokens,
                run.cost_usd,
            ) = (None, None, None, None);
        }
    }
}
