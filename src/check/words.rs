//! Puts a finding into words: what happens, where in the file, and how to fix it.

use super::cause::{Incident, is_planned_stop};
use super::findings::Shown;
use super::result::{Finding, Kind, Level, Witness};
use super::unreached::Unreached;
use super::witness::{Trail, split_loop};
use crate::engine::{Ending, FaultKind, HazardKind, Wait};
use crate::run::describe_hazard;
use crate::run::record::without_float_noise;
use crate::scenario::Plan;
use crate::scenario::plan::AgentId;
use crate::text::shortened;
use crate::yaml::Place;
use indexmap::IndexSet;

/// The agents that it is about, where it is, and what happens.
type Account = (Vec<AgentId>, Place, String);

pub fn finding(plan: &Plan, kind: Kind, shown: &Shown, certain: bool) -> Finding {
    let is_loop = matches!(kind, Kind::EndlessLoop | Kind::LimitReachable);
    let account = match &shown.incident {
        incident if is_loop => of_loop(plan, kind, incident, &shown.trail, certain),
        Incident::Hazard(hazard) => {
            let others = match &hazard.kind {
                &HazardKind::LostUpdate { lost: other, .. }
                | &HazardKind::UnseenInput { unseen: other, .. }
                | &HazardKind::RepeatedJoin { from: other } => vec![other],
                HazardKind::StarvedJoin { missing, .. } => missing.clone(),
                _ => Vec::new(),
            };
            (
                [vec![hazard.agent], others].concat(),
                hazard.place,
                describe_hazard(plan, hazard).1,
            )
        }
        Incident::Ended(ending) => of_ending(plan, ending),
        Incident::Caught(ending) => {
            let (agents, place, message) = of_ending(plan, ending);
            (
                agents,
                place,
                format!("{message}; its caller gets the error"),
            )
        }
        Incident::Limited(hit) => (vec![hit.agent], plan[hit.agent].place, hit.describe(plan)),
        &Incident::Broken(line) => {
            let line = &plan.expectations[line];
            (
                Vec::new(),
                line.place,
                format!(
                    "`{}` {} false",
                    shortened(&line.source, 120),
                    if certain { "is" } else { "can be" }
                ),
            )
        }
        Incident::Reordered {
            keys,
            first,
            second,
        } => {
            let [one, other] = shown
                .contrast
                .as_ref()
                .map(|(_, values)| {
                    values
                        .clone()
                        .map(|value| shortened(&value.to_string(), 60).to_string())
                })
                .unwrap_or_default();
            let (key, names) = (&plan[keys[0]], [&plan[*first].name, &plan[*second].name]);
            let mut message = format!(
                "{key} ends as {one} if {} finishes first, and as {other} if {} does",
                names[0], names[1]
            );
            message.extend(
                keys[1..]
                    .iter()
                    .map(|&more| format!("; {} differs too", plan[more])),
            );
            let sets = [first, second]
                .into_iter()
                .map(|&agent| &plan[agent])
                .chain(&plan.agents)
                .flat_map(|agent| &agent.policy)
                .flat_map(|rule| &rule.sets);
            (
                vec![*first, *second],
                sets.into_iter()
                    .find(|set| set.key == keys[0])
                    .map_or(key.place, |set| set.place),
                message,
            )
        }
    };
    let is_planned = shown
        .incident
        .limit()
        .is_some_and(|hit| is_planned_stop(plan, hit));
    let mut finding = Finding {
        certain,
        witness: Some(witness(
            plan,
            &shown.trail,
            is_loop || shown.trail.turns.len() > 24,
        )),
        other_witness: shown
            .contrast
            .as_ref()
            .map(|(trail, _)| witness(plan, trail, false)),
        ..plain(plan, kind, account)
    };
    if kind == Kind::LimitReachable && shown.incident.limit().is_none() {
        finding.help = help(plan, Kind::EndlessLoop);
    } else if is_planned && kind == Kind::LimitReachable {
        finding.help = "if that is how it should end, pass `--allow limit-reachable`; else give the team a `done` or an `until`".into();
    }
    finding
}

pub fn never_runs(plan: &Plan, idle: &Unreached) -> Finding {
    let (first, rest) = (&plan[idle.agents[0]], names(plan, &idle.agents[1..]));
    let why = if idle.is_named {
        "no run takes a path that leads to it"
    } else {
        "nothing leads to it"
    };
    let mut message = format!("{} never runs: {why}", first.name);
    if !rest.is_empty() {
        message += &format!(", nor therefore to {}", shortened(&rest.join(", "), 200));
    }
    Finding {
        level: idle.level,
        certain: true,
        ..plain(
            plan,
            Kind::NeverRuns,
            (idle.agents.clone(), first.place, message),
        )
    }
}

fn plain(plan: &Plan, kind: Kind, (agents, place, message): Account) -> Finding {
    let agents: IndexSet<_> = agents
        .into_iter()
        .filter(|&agent| agent != AgentId::ROOT)
        .collect();
    Finding {
        kind,
        level: Level::Error,
        certain: false,
        probability: None,
        agents: names(plan, &agents.into_iter().collect::<Vec<_>>()),
        message,
        help: help(plan, kind),
        location: plan.document.locate(place),
        place,
        witness: None,
        other_witness: None,
    }
}

fn names(plan: &Plan, agents: &[AgentId]) -> Vec<String> {
    agents
        .iter()
        .map(|&agent| plan[agent].name.clone())
        .collect()
}

fn witness(plan: &Plan, trail: &Trail, may_loop: bool) -> Witness {
    let (path, round) = if may_loop {
        split_loop(&trail.turns)
    } else {
        (&trail.turns[..], &[][..])
    };
    Witness {
        path: names(plan, path),
        round: names(plan, round),
        model_calls: trail.spent.calls,
        input_tokens: trail.spent.input_tokens,
        output_tokens: trail.spent.output_tokens,
        cost_usd: trail.spent.cost_usd().map(without_float_noise),
        saved: None,
        tape: trail.tape.clone(),
    }
}

fn of_ending(plan: &Plan, ending: &Ending) -> Account {
    let message = ending.detail(plan);
    match ending {
        Ending::Error(fault) => {
            let other = if let FaultKind::WriteConflict { other, .. } = fault.kind {
                Some(other)
            } else {
                None
            };
            (
                [fault.agent].into_iter().chain(other).collect(),
                fault.place,
                message,
            )
        }
        Ending::Deadlock(waits) => {
            let stuck: Vec<_> = Wait::cycle(waits)
                .into_iter()
                .chain(waits.iter().map(|wait| wait.agent))
                .collect();
            let place = stuck
                .first()
                .map(|&agent| plan[agent].place)
                .unwrap_or_default();
            (stuck, place, format!("nobody can move: {message}"))
        }
        _ => (Vec::new(), Place::default(), message),
    }
}

fn of_loop(plan: &Plan, kind: Kind, incident: &Incident, trail: &Trail, certain: bool) -> Account {
    let mut round = split_loop(&trail.callers).1.to_vec();
    round.dedup();
    if round.len() > 1 && round.first() == round.last() {
        round.pop();
    }
    let hit = incident.limit();
    let ending = match (hit, incident.ending()) {
        (Some(hit), _) => hit.describe(plan),
        (None, Some(Ending::Error(fault))) => fault.message.clone(),
        _ => "no limit ends it".to_owned(),
    };
    let circuit = match &names(plan, &round)[..] {
        [] => String::new(),
        [alone] => format!("the loop in which {alone} goes again"),
        several => format!(
            "the loop {} → {}",
            shortened(&several.join(" → "), 200),
            several[0]
        ),
    };
    let is_planned = hit.is_some_and(|hit| is_planned_stop(plan, hit));
    let message = match kind {
        Kind::EndlessLoop if circuit.is_empty() => {
            format!("the run enters a loop with no way out: {ending}")
        }
        Kind::EndlessLoop => format!("{circuit} has no way out: {ending}"),
        _ if circuit.is_empty() => ending,
        _ if certain || is_planned => format!("{circuit} goes on until {ending}"),
        _ if hit.is_some() => format!("{circuit} can go on to a limit: {ending}"),
        _ => format!("{circuit} can go on and on, and {ending}"),
    };
    let stopped = hit
        .map(|hit| hit.agent)
        .filter(|&agent| agent != AgentId::ROOT && round.is_empty());
    let place = closing_place(plan, &round)
        .or(hit.and_then(|hit| hit.place))
        .or(stopped.map(|agent| plan[agent].place));
    (
        round.into_iter().chain(stopped).collect(),
        place.unwrap_or_default(),
        message,
    )
}

/// The edge, handoff or repeated rule that leads back to a loop's start, or else its first agent.
fn closing_place(plan: &Plan, round: &[AgentId]) -> Option<Place> {
    let step = |from: AgentId, to: AgentId| {
        let (agent, graph) = (&plan[from], &plan[plan[from].member_of].graph);
        let mut edges = agent
            .edges
            .iter()
            .map(|&edge| &graph.edges[edge as usize])
            .filter(|_| graph.stated);
        let edge = edges
            .find(|edge| edge.to.iter().flatten().any(|inlet| inlet.agent == to))
            .map(|edge| edge.place);
        let handoff = || {
            agent
                .policy
                .iter()
                .flat_map(|rule| &rule.handoffs)
                .find(|handoff| handoff.to.contains(&to))
                .map(|handoff| handoff.place)
        };
        let repeat = || {
            agent
                .policy
                .iter()
                .find(|rule| rule.repeat)
                .map(|rule| rule.place)
        };
        edge.or_else(handoff).or_else(repeat)
    };
    let back = (0..round.len())
        .rev()
        .find_map(|index| step(round[index], round[(index + 1) % round.len()]));
    back.or(round
        .iter()
        .find(|&&agent| !plan[agent].is_lead)
        .or(round.first())
        .map(|&agent| plan[agent].place))
}

/// In the framework's own terms, if it has some.
fn help(plan: &Plan, kind: Kind) -> String {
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
