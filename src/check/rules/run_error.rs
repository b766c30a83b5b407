//! The `run-error` finding.

use super::common::add_other_agents;
use super::rule::{Evidence, Manual, Rule};
use crate::check::finding::Finding;
use crate::check::occurrence::{Cause, Incident};
use crate::engine::FaultKind;
use crate::findings::{Kind, Level};
use crate::scenario::Plan;

pub(crate) struct RunError;

impl Rule for RunError {
    fn manual(&self) -> Manual {
        Manual {
            summary: "The framework would raise an error",
            details: "This covers every error that has no kind of its own, such as a tool that \
                fails, a call of a tool that does not exist, or an expression that has no \
                value.",
            level: Level::Error,
            other_level_when: "",
            fix: "handle the error where it arises, or keep the agent from causing it",
            example: "model-invents-a-tool.faulty.yaml",
        }
    }

    /// Each failing tool is one cause, and so is each place that raises any other error.
    fn cause(&self, _: &Plan, incident: &Incident) -> Option<Cause> {
        let (fault, kind) = (incident.error()?, Kind::RunError);
        match fault.kind {
            FaultKind::ContextOverflow
            | FaultKind::WriteConflict { .. }
            | FaultKind::UnsetKey(_) => None,
            FaultKind::Tool(tool) => Some(Cause::new(kind, Level::Error, ("tool", tool))),
            other => Some(Cause::new(kind, Level::Error, (other, fault.place))),
        }
    }

    fn ends_runs_early(&self) -> bool {
        true
    }

    fn describe(&self, finding: Finding, evidence: &Evidence) -> Finding {
        let finding = add_other_agents(finding, evidence);
        match evidence.fault.incident.error().map(|fault| fault.kind) {
            // A mapping's advice is about the errors that its framework raises.
            Some(FaultKind::Raised | FaultKind::Expression) => finding.help(self.manual().fix),
            _ => finding,
        }
    }
}
