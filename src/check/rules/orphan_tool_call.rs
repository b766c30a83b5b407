//! The `orphan-tool-call` finding.

use super::rule::{Manual, Rule};
use crate::check::finding::Finding;
use crate::check::found::{Found, TeamEvidence};
use crate::check::occurrence::{Cause, Incident};
use crate::check::program::usage;
use crate::code::summary::Term;
use crate::engine::{Hazard, HazardKind};
use crate::findings::{Kind, Level};
use crate::scan::program::NodeKind;
use crate::scenario::Plan;
use crate::scenario::plan::Condition;

pub(crate) struct OrphanToolCall;

impl Rule for OrphanToolCall {
    fn manual(&self) -> Manual {
        Manual {
            summary: "A model is sent a tool call without its result, or a result without its call",
            details: "A reply both calls a tool and hands off, and the next agent's history has \
                the call but no answer to it. Model providers reject such a history. \
                      In code, a slice of the history can likewise keep a result and lose its call.",
            level: Level::Error,
            other_level_when: "it comes from a slice, whose cut may never fall there",
            fix: "make the tool call and the handoff in separate replies",
            example: "last_messages.faulty.py",
        }
    }

    /// Each place that leaves a call unanswered is one cause.
    fn cause(&self, _: &Plan, incident: &Incident) -> Option<Cause> {
        let Incident::Hazard(Hazard {
            kind: HazardKind::OrphanToolCall,
            place,
            ..
        }) = incident
        else {
            return None;
        };
        Some(Cause::new(Kind::OrphanToolCall, Level::Error, place))
    }

    fn may_break(&self, _: &Condition) -> bool {
        false
    }

    fn in_team(&self, evidence: &TeamEvidence, found: &mut Found) {
        let Some(program) = evidence.program() else {
            return;
        };
        let is_saved = program.runs.iter().any(|run| run.keeps_state());
        for (id, node) in program.real_nodes() {
            let adds_results = |key: &str| {
                program.real_nodes().find(|(other, tools)| {
                    tools.kind != NodeKind::Function
                        && tools.writes(key)
                        && (is_saved || (*other != id && usage::may_follow(program, id, *other)))
                })
            };
            let is_cut = |term: &Term| matches!(term, Term::Tail { of, start, is_inspected: false } if of.steps.is_empty() && start.is_none_or(|start| start < 0) && adds_results(&of.key).is_some());
            let mut arguments =
                node.function.summary.calls().flat_map(|(event, call)| {
                    call.args.iter().map(move |argument| (event, argument))
                });
            let Some((event, cut)) = arguments
                .find_map(|(event, argument)| Some((event, Term::find(argument, &is_cut)?)))
            else {
                continue;
            };
            let message = format!(
                "`{}` sends the model only the last messages, and the cut can fall between a tool call and its result, which providers reject",
                node.name
            );
            let help = program.spelled(
                "trim with `trim_messages(…, start_on=\"human\")`",
                "trim with `trimMessages(…, { startOn: \"human\" })`",
            );
            let finding = Finding::new(Kind::OrphanToolCall, cut.at.clone(), message)
                .label(event.at.clone(), "the model is called here");
            found.add(finding.level(Level::Warning).about([&node.name]).help(help));
        }
    }
}
