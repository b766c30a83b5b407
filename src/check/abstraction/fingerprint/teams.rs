//! A team's part of a fingerprint.

use super::Reader;
use crate::engine::state::{Carried, Due, Joins, TeamMemory, TeamState, Unfinished};
use crate::engine::{Origin, Why};
use crate::mapping::construct::{Orchestrator, Role};
use crate::scenario::plan::{AgentId, Team};

impl Reader<'_, '_> {
    pub(super) fn team(&mut self, team: &TeamState) {
        let TeamState {
            id,
            running: _,
            due,
            wave,
            visits,
            turns_before,
            closing,
            joins,
            deferred,
            fired,
            completed,
            tasks,
            needs,
            last_speaker,
            bad_picks,
            handed,
            unfiltered,
            chosen,
            answers,
        } = team;
        if !completed.is_empty() {
            self.add((fired, completed));
        }
        if !handed.is_empty() {
            self.add(handed);
        }
        if let &Some((log, _)) = unfiltered {
            self.history(log);
        }
        let control = &self.current.state.control;
        let order_shows = self.model.order_shows;
        self.add((
            visits,
            *turns_before == control.turns_taken,
            closing,
            needs,
            last_speaker.filter(|_| self.reads_last_speaker(team)),
            bad_picks,
            chosen,
        ));
        self.add((due.len(), deferred.len(), answers.len()));
        for due in due.iter().chain(deferred) {
            self.due(due);
        }
        if self.model.lands_in_finishing_order(*id) && order_shows {
            wave.iter().for_each(|&ended| self.add(self.rank(ended)));
        }
        self.joins(&self.model.plan[*id], joins);
        if self.model.plan[*id].orchestrator == Orchestrator::Queue {
            let waiting = tasks.iter().flat_map(|(address, tasks)| {
                tasks
                    .iter()
                    .map(move |(serial, task)| (serial, address, task))
            });
            let mut waiting: Vec<_> = waiting.collect();
            waiting.sort_by_key(|&(serial, ..)| serial);
            for (_, address, task) in waiting {
                self.add(address);
                self.due(task);
            }
        }
        answers.iter().for_each(|&answer| self.said(Some(answer)));
    }

    /// Only a lead's pick is compared with the last speaker, and each member's turn replaces it.
    fn reads_last_speaker(&self, team: &TeamState) -> bool {
        let (plan, turns) = (self.model.plan, &self.current.state.control.turns);
        let (declared, mut open) = (&plan[team.id], self.current.turns.iter());
        let rules = plan.rules(declared.rules, Role::Member);
        (!rules.repeat_pick || rules.pick_attempts > 0)
            && (!team.due.is_empty() || open.any(|&id| turns[id].agent == declared.lead))
    }

    fn joins(&mut self, team: &Team, joins: &Joins) {
        for (join, heard) in joins {
            for (slot, (serial, arrival)) in heard {
                let earlier = || heard.values().filter(|(other, _)| other < serial).count();
                self.add((
                    join,
                    slot,
                    *serial == 0,
                    (self.model.order_shows && team.carries).then(earlier),
                ));
                self.due(arrival);
            }
        }
    }

    pub(super) fn team_memory(&mut self, team: &Team, memory: &TeamMemory) {
        let TeamMemory {
            active,
            opened_for,
            unread,
            unread_stops,
            unfinished,
        } = memory;
        let (plan, request) = (self.model.plan, self.current.state.control.request);
        let keeps_position = plan.rules(team.rules, Role::Member).keeps_position;
        let is_current = *opened_for == Some(request);
        let opens_again = request as usize + 1 < plan.requests.len()
            || !is_current
            || (keeps_position && team.agent != AgentId::ROOT);
        let reads_active = match team.orchestrator {
            Orchestrator::Handoff | Orchestrator::RoundRobin => true,
            Orchestrator::Selector => keeps_position,
            _ => false,
        };
        if opens_again && reads_active {
            self.add((active, is_current && active.is_some()));
        }
        if *unread > 0 {
            self.add((team.agent, unread, unread_stops));
        }
        if let Some(Unfinished { due, joins }) = unfinished.as_deref() {
            self.add((team.agent, due.len()));
            due.iter().for_each(|due| self.due(due));
            self.joins(team, joins);
        }
    }

    fn due(&mut self, due: &Due) {
        let Due {
            agent,
            role,
            origin:
                Origin {
                    from,
                    why,
                    action: _,
                },
            directive,
            payload,
            results,
            carried,
            admitted,
            fan_in,
            task_number,
            behind_gate,
            holds_gates,
            overtaken_by,
        } = due;
        self.add((
            agent,
            role,
            *why == Why::Start,
            *why == Why::Lead,
            *task_number != 0,
            admitted,
            fan_in,
            overtaken_by,
        ));
        self.add(self.model.relevant.last_from.then_some(from));
        if behind_gate | holds_gates != 0 {
            self.add((behind_gate, holds_gates));
        }
        self.taint(self.model.plan[*from].taint);
        self.directive(directive);
        self.text(*payload);
        self.results(*results);
        self.carried(*carried);
    }

    pub(super) fn carried(&mut self, Carried { previous, path }: Carried) {
        if self.model.carries {
            self.history(previous);
            self.history(path);
        }
    }
}
