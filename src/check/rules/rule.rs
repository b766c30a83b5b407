//! What a kind of finding has to say about itself.

use crate::check::finding::Finding;
use crate::check::found::{Found, TeamEvidence};
use crate::check::occurrence::{Cause, ConfirmedFault, ConfirmedFaults, Incident};
use crate::check::program::Exploration;
use crate::engine::Fact;
use crate::findings::{Kind, Level};
use crate::scenario::Plan;
use crate::scenario::plan::Condition;

/// A kind's entry in `docs/findings.md`, in Markdown.
#[derive(Clone, Copy)]
pub struct Manual {
    /// What the rule finds, in one sentence without a full stop.
    pub summary: &'static str,
    /// Why the fault matters, and anything else that a user should know.
    pub details: &'static str,
    /// The usual level.
    pub level: Level,
    /// When the level is the other one, to follow "when". It is empty if that never happens.
    pub other_level_when: &'static str,
    /// The help of a finding, unless the rule or the framework's mapping has a better one.
    pub fix: &'static str,
    /// A file in `tests/findings/KIND/`. The manual shows how its fixed twin differs from it.
    pub example: &'static str,
}

impl Manual {
    pub fn level_in_words(&self) -> String {
        match (self.level, self.other_level_when) {
            (level, "") => level.to_string(),
            (Level::Error, when) => format!("error, or a warning when {when}"),
            (Level::Warning, when) => format!("warning, or an error when {when}"),
        }
    }
}

/// Only the manual entry is required. The last three methods concern code and the others the
/// search of a scenario. By default the rule finds nothing.
pub(crate) trait Rule {
    fn manual(&self) -> Manual;

    /// The cause of an incident, if it is of this kind. Equal causes share one finding.
    fn cause(&self, _plan: &Plan, _incident: &Incident) -> Option<Cause> {
        None
    }

    /// Whether an incident of this kind only follows from another fact of the same step.
    fn follows_within_step(&self, _plan: &Plan, _incident: &Incident, _step: &[Fact]) -> bool {
        false
    }

    /// Whether a fault of any kind is a consequence of one of this kind, and so is not reported.
    fn explains(&self, _plan: &Plan, _all: &ConfirmedFaults, _fault: &ConfirmedFault) -> bool {
        false
    }

    /// Whether the fault can change what an `expect` line reads, in a run that goes on after it.
    fn may_break(&self, _line: &Condition) -> bool {
        true
    }

    /// Whether the fault can end a run before the agents that come later have had a turn.
    fn ends_runs_early(&self) -> bool {
        false
    }

    /// Completes a finding, which so far has the engine's own message and place, the cause's
    /// level and the usual help.
    fn describe(&self, finding: Finding, _evidence: &Evidence) -> Finding {
        finding
    }

    /// The findings that rest on all runs together. It is called only after a complete search.
    fn after_search(&self, _plan: &Plan, _coverage: &Coverage) -> Vec<Finding> {
        Vec::new()
    }

    /// The findings that a plan shows without a search. `ran` tells, for each agent, whether some run gives it a turn.
    fn in_plan(&self, _plan: &Plan, _ran: &[bool]) -> Vec<Finding> {
        Vec::new()
    }

    /// The findings that the facts about a team in code show without a search.
    fn in_team(&self, _evidence: &TeamEvidence, _found: &mut Found) {}

    /// The findings that the search of a graph of functions shows.
    fn in_search(&self, _search: &Exploration, _found: &mut Found) {}

    /// Whether a finding in code only follows from `cause`, which is of this kind.
    fn explains_in_code(&self, _cause: &Finding, _other: &Finding) -> bool {
        false
    }
}

/// What is known about a fault that is to be described.
pub(crate) struct Evidence<'a> {
    pub plan: &'a Plan,
    pub fault: &'a ConfirmedFault,
    /// The usual help for any kind, in the framework's terms if its mapping has some.
    pub help_for: &'a dyn Fn(Kind) -> String,
}

/// What a complete search has seen over all runs.
pub(crate) struct Coverage {
    /// For each agent: whether it has had a turn.
    pub ran: Vec<bool>,
    /// A fault or a budget ends some run early.
    pub some_run_ends_early: bool,
}
