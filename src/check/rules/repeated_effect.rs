//! The `repeated-effect` finding.

use super::rule::{Evidence, Manual, Rule};
use crate::check::finding::Finding;
use crate::check::found::{Found, TeamEvidence};
use crate::check::occurrence::{Cause, Incident};
use crate::code::summary::{Effect, Event, EventKind, Role, Sources, Summary};
use crate::engine::{HazardKind, Retry};
use crate::findings::{Kind, Level};
use crate::scan::program::{Node, Program};
use crate::scenario::Plan;
use crate::scenario::jinja::Var;
use crate::scenario::plan::Condition;

pub(crate) struct RepeatedEffect;

impl Rule for RepeatedEffect {
    fn manual(&self) -> Manual {
        Manual {
            summary: "A resume or a retry runs an `effect` tool again",
            details: "A payment or a message may go out twice. A retry is the same agent running \
                the same tool with the same input, within one request, after a failure or a \
                timeout. A framework that restarts a turn after an approval also repeats the \
                tools that came before it. \
                      In code, an effect is a call that reaches a write to the network, a database, a file, a process \
                      or module-level state, before an `interrupt` or in a tool beside one.",
            level: Level::Error,
            other_level_when: "the retry follows a plain failure, which may have had no effect; or \
                               in code, the write may be harmless to repeat, or needs two tool calls in one reply",
            fix: "make the tool safe to repeat, such as with an idempotency key, or run it \
                last and only once",
            example: "post_in_node.faulty.py",
        }
    }

    /// Each tool is one cause.
    fn cause(&self, _: &Plan, incident: &Incident) -> Option<Cause> {
        let HazardKind::RepeatedEffect { tool, after } = incident.hazard()? else {
            return None;
        };
        let level = match after {
            Retry::Failure => Level::Warning,
            _ => Level::Error,
        };
        Some(Cause::new(Kind::RepeatedEffect, level, tool))
    }

    fn may_break(&self, line: &Condition) -> bool {
        line.reads(|var| matches!(var, Var::Uses(_)))
    }

    fn describe(&self, finding: Finding, evidence: &Evidence) -> Finding {
        let Some(&HazardKind::RepeatedEffect { tool, .. }) = evidence.fault.incident.hazard()
        else {
            return finding;
        };
        let plan = evidence.plan;
        finding.label(
            plan.document.locate(plan[tool].place),
            "this tool has an effect",
        )
    }

    fn in_team(&self, evidence: &TeamEvidence, found: &mut Found) {
        let Some(program) = evidence.program() else {
            return;
        };
        for (_, node) in program.real_nodes() {
            let functions = std::iter::once((&*node.name, &node.function.summary))
                .chain(node.tools.iter().map(|tool| (&*tool.name, &tool.summary)));
            found.findings.extend(
                functions
                    .filter_map(|(name, summary)| before_pause(name, summary))
                    .chain(beside_pause(program, node))
                    .map(|finding| finding.about([&node.name])),
            );
        }
    }
}

/// The effects that a second run would make again. One that depends on what the first has left behind would not.
fn effects<'a>(
    summary: &'a Summary,
    events: &'a [Event],
) -> impl Iterator<Item = (&'a Event, &'a Effect)> {
    let all = events.iter().filter_map(|event| {
        if let EventKind::Effect(effect) = &event.kind {
            Some((event, effect))
        } else {
            None
        }
    });
    all.filter(|(event, _)| {
        !summary
            .sources_of(event.guard)
            .has(Sources::MUTABLE | Sources::OUTSIDE | Sources::UNREAD)
    })
}

fn finding_at(event: &Event, message: String) -> Finding {
    Finding::new(Kind::RepeatedEffect, event.own_location().clone(), message)
        .label(event.at.clone(), "this is the write")
}

fn before_pause(name: &str, summary: &Summary) -> Option<Finding> {
    let pauses = summary.events.iter().enumerate().filter(
        |(_, event)| matches!(&event.kind, EventKind::Call(call) if call.role == Role::Pause),
    );
    let pairs = pauses.flat_map(|(index, pause)| {
        effects(summary, &summary.events[..index])
            .map(move |(event, effect)| (pause, event, effect))
    });
    let (pause, event, effect) = pairs
        .filter(|(pause, event, _)| summary.guards.overlap(pause.guard, event.guard))
        .min_by_key(|(.., effect)| !effect.accumulates)?;
    let message = format!(
        "`{name}` writes to {} before it calls `interrupt`, and LangGraph resumes by running it again from the top, so the write happens twice",
        effect.target
    );
    let finding = finding_at(event, message).label(pause.at.clone(), "the run pauses here");
    Some(
        finding
            .level(if effect.accumulates {
                Level::Error
            } else {
                Level::Warning
            })
            .help("move the write after the `interrupt`, or into a node or a `task` of its own"),
    )
}

fn beside_pause(program: &Program, node: &Node) -> Option<Finding> {
    let (pausing, pause) = node
        .tools
        .iter()
        .find_map(|tool| Some((tool, tool.summary.pause()?)))
        .filter(|_| node.repeats_tools_together && !program.has_one_tool_call_at_a_time)?;
    let others = node
        .tools
        .iter()
        .filter(|tool| tool.summary.pause().is_none());
    let (tool, event, effect) = others
        .flat_map(|tool| {
            effects(&tool.summary, &tool.summary.events)
                .map(move |(event, effect)| (tool, event, effect))
        })
        .find(|(.., effect)| effect.accumulates)?;
    let message = format!(
        "if the model calls `{}` beside `{}`, which pauses, the resume runs both again, and `{0}` writes to {} twice",
        tool.name, pausing.name, effect.target
    );
    let finding = finding_at(event, message)
        .label(pause.at.clone(), "the run pauses here")
        .label(
            node.at.clone(),
            "this node runs the calls of one reply together",
        );
    Some(finding.level(Level::Warning).help(program.spelled("bind the tools with `parallel_tool_calls=False`, or give the pausing tool a node of its own", "bind the tools with `parallel_tool_calls: false`, or give the pausing tool a node of its own")))
}
