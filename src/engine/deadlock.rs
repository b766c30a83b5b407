//! Who waits for what, when work remains and nobody can move.

use super::Step;
use super::state::Progress;
use crate::scenario::Plan;
use crate::scenario::plan::{AgentId, KeyId, LockId, Target, TopicId};
use indexmap::IndexSet;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wait {
    pub agent: AgentId,
    pub awaited: Awaited,
    /// Who could end the wait: the key's writers, or the lock's holder.
    pub on: Vec<AgentId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Awaited {
    Key(KeyId),
    Lock(LockId),
    /// Someone to serve the task that it has posted.
    Server(TopicId),
    /// The answer of an agent that it has called.
    Answer,
}

impl Step<'_, '_> {
    pub(super) fn waits(&self) -> Vec<Wait> {
        let plan = self.plan;
        let mut writers = std::collections::HashMap::new();
        let mut waits = IndexSet::new();
        for (_, turn) in self.control.turns.iter() {
            for pending in &turn.round {
                let (awaited, on) = match (pending.progress, self.store[pending.action].target) {
                    (Progress::Blocked(lock), _) => {
                        let holder =
                            self.control.locks[lock.index()].map(|holder| self.turn(holder).agent);
                        (Awaited::Lock(lock), holder)
                    }
                    (Progress::Running, Target::Agent(called)) => (Awaited::Answer, Some(called)),
                    _ => continue,
                };
                waits.insert(Wait {
                    agent: turn.agent,
                    awaited,
                    on: on.into_iter().collect(),
                });
            }
            let Some(team) = &turn.team else { continue };
            for (&address, tasks) in &team.tasks {
                let mut servers = self.servers(team.id, address).peekable();
                if let (None, Some((_, task))) = (servers.peek(), tasks.front()) {
                    waits.insert(Wait {
                        agent: task.origin.from,
                        awaited: Awaited::Server(address.topic),
                        on: Vec::new(),
                    });
                }
                for agent in servers {
                    for &key in plan[agent]
                        .waits_for
                        .iter()
                        .filter(|&&key| !turn.values.is_set(key))
                    {
                        let on = writers.entry(key).or_insert_with(|| {
                            plan.agent_ids()
                                .filter(|&writer| plan[writer].writes(key))
                                .collect::<Vec<_>>()
                        });
                        waits.insert(Wait {
                            agent,
                            awaited: Awaited::Key(key),
                            on: on.clone(),
                        });
                    }
                }
            }
        }
        waits.into_iter().collect()
    }
}

impl Wait {
    pub fn describe(&self, plan: &Plan) -> String {
        let agent = &plan[self.agent].name;
        let others = self
            .on
            .iter()
            .map(|&other| plan[other].name.as_str())
            .collect::<Vec<_>>()
            .join(" or ");
        match self.awaited {
            Awaited::Key(key) if self.on.is_empty() => {
                format!("{agent} waits for {}, which nobody sets", plan[key])
            }
            Awaited::Key(key) => format!("{agent} waits for {}, which {others} sets", plan[key]),
            Awaited::Lock(lock) => format!(
                "{agent} waits for the lock {}, which {others} holds",
                plan[lock]
            ),
            Awaited::Server(topic) => format!(
                "{agent} posted a task to {}, which nobody serves",
                plan[topic].name
            ),
            Awaited::Answer => format!("{agent} waits for the answer of {others}"),
        }
    }

    /// Agents that each wait on the next, and the last on the first. Empty if there are none.
    pub fn cycle(waits: &[Wait]) -> Vec<AgentId> {
        let mut stuck: indexmap::IndexMap<AgentId, Vec<AgentId>> = Default::default();
        for wait in waits {
            stuck.entry(wait.agent).or_default().extend(&wait.on);
        }
        let mut path = IndexSet::new();
        while let Some(&agent) = path.last().or(stuck.keys().next()) {
            path.insert(agent);
            match stuck[&agent]
                .iter()
                .find(|other| stuck.contains_key(*other))
            {
                Some(&next) => {
                    if let (position, false) = path.insert_full(next) {
                        return path.into_iter().skip(position).collect();
                    }
                }
                None => {
                    stuck.swap_remove(&agent);
                    path.pop();
                }
            }
        }
        Vec::new()
    }
}

pub(super) fn describe(plan: &Plan, waits: &[Wait]) -> String {
    const MOST_SHOWN: usize = 12;
    let mut parts: Vec<_> = waits
        .iter()
        .take(MOST_SHOWN)
        .map(|wait| wait.describe(plan))
        .collect();
    if waits.len() > MOST_SHOWN {
        parts.push(format!("and {} more", waits.len() - MOST_SHOWN));
    }
    parts.join("; ")
}
