//! The part of a state that decides the rest of its run, whatever its slots, serials and store ids.
//!
//! Every struct is taken apart field by field, so that a new field cannot be forgotten here.

mod replies;
mod teams;
mod values;

use super::counters::Counter;
use super::digest::{Digest, Key, Summaries};
use super::model::Model;
use super::relevance::Precision;
use super::state::SearchState;
use crate::engine::state::{AgentState, Control, Flags, History, Ledger, Store, Turn, TurnId};
use crate::engine::{About, Why};
use crate::scenario::jinja::{Chain, Undecided};
use crate::scenario::plan::Taint;
use std::hash::Hash;

pub(crate) struct Fingerprint {
    pub key: Key,
    /// If asked for: every size that later calls can be made of. A larger size never makes a call smaller.
    pub sizes: Vec<i64>,
    /// If asked for: what else decides those calls' sizes.
    pub shape: Key,
    pub work: u64,
}

struct Reader<'a, 'p> {
    model: &'a Model<'p>,
    store: &'a Store<'p>,
    summaries: &'a Summaries,
    current: &'a SearchState,
    digest: Digest,
    shape: Digest,
    sizes: Option<Vec<i64>>,
    /// Listed in the order in which they were first seen.
    undecided: indexmap::IndexSet<Undecided>,
}

pub(crate) fn take<'p>(
    model: &Model<'p>,
    store: &Store<'p>,
    summaries: &Summaries,
    current: &SearchState,
    with_sizes: bool,
) -> Fingerprint {
    let sizes_decide = model.sizes_decide(&current.state.ledger);
    let mut reader = Reader {
        model,
        store,
        summaries,
        current,
        digest: Digest::default(),
        shape: Digest::default(),
        undecided: Default::default(),
        sizes: (with_sizes || sizes_decide || model.sizes_texts).then(Vec::new),
    };
    reader.control(&current.state.control);
    reader.ledger(&current.state.ledger, sizes_decide);
    let Reader {
        mut digest,
        shape,
        sizes,
        ..
    } = reader;
    let sizes = sizes.unwrap_or_default();
    if sizes_decide || model.sizes_texts {
        digest.add((&sizes, shape.key()));
    }
    Fingerprint {
        key: digest.key(),
        work: digest.words + sizes.len() as u64 / 4,
        sizes,
        shape: shape.key(),
    }
}

impl Reader<'_, '_> {
    fn add(&mut self, value: impl Hash) {
        self.digest.add(value);
    }

    fn size(&mut self, size: impl Into<i64>) {
        if let Some(sizes) = &mut self.sizes {
            sizes.push(size.into());
        }
    }

    fn taint(&mut self, taint: Taint) {
        self.add(taint & self.model.features.taint);
    }

    fn count(&mut self, need: Precision, count: u32) {
        if need.is_any() {
            self.add(need.saturate(count.into()));
        }
    }

    fn rank(&self, id: TurnId) -> u32 {
        self.current.ranks[id.0 as usize]
    }

    fn control(&mut self, control: &Control) {
        let Control {
            turns,
            agents,
            teams,
            shortenings: _,
            request,
            turns_taken,
            lifetime,
            tool_uses,
            once_used,
            in_doubt,
            locks,
            blocked,
            speakers,
            awaited: _,
            stopped_by,
            finished: _,
        } = control;
        let (model, current) = (self.model, self.current);
        self.add((
            request,
            turns_taken,
            lifetime,
            once_used,
            stopped_by.map(|hit| hit.which),
        ));
        self.turns(current.turns.iter().map(|&id| &turns[id]));
        for open in &current.open {
            self.add((
                self.rank(open.ticket.turn),
                open.ticket.about,
                open.is_postponed,
            ));
        }
        for (index, agent) in agents.iter().enumerate() {
            self.agent(index, agent);
        }
        for (team, memory) in model.plan.teams.iter().zip(teams) {
            self.team_memory(team, memory);
        }
        for (&need, &uses) in model.relevant.uses.iter().zip(tool_uses) {
            self.count(need, uses);
        }
        for (effect, why) in in_doubt {
            let is_at_work = || {
                turns
                    .iter()
                    .any(|(_, turn)| turn.agent == effect.agent && !turn.flags.ended)
            };
            if model.features.may_return[effect.agent.index()] || is_at_work() {
                self.add(why);
                self.effect(effect);
            }
        }
        for holder in locks
            .iter()
            .copied()
            .chain(blocked.iter().copied().map(Some))
        {
            self.add(holder.map(|id| self.rank(id)));
        }
        if model.relevant.speakers {
            Chain::items(speakers)
                .iter()
                .for_each(|name| self.add(name.as_str()));
        }
    }

    fn ledger(&mut self, ledger: &Ledger, sizes_decide: bool) {
        let Ledger {
            now_ms,
            total,
            by_agent,
            largest_context: _,
            code_steps: _,
            size: _,
            serial: _,
            requests: _,
        } = ledger;
        let (model, relevant) = (self.model, &self.model.relevant);
        self.add(total.calls);
        let with_budget = by_agent
            .iter()
            .zip(&model.plan.agents)
            .filter_map(|(spend, agent)| Some((spend, agent.budget.as_ref()?)));
        for (spend, budget) in with_budget {
            self.add(
                spend.calls
                    * u64::from(budget.calls.is_some() && model.counters.has(Counter::AgentCalls)),
            );
            if sizes_decide && budget.tokens.or(budget.cost).is_some() {
                self.add((spend.input_tokens, spend.output_tokens));
            }
        }
        let budget = &model.plan.limits.budget;
        if sizes_decide && (budget.tokens.is_some() || relevant.tokens.is_any()) {
            self.add(total.tokens());
        }
        if sizes_decide && (budget.cost.is_some() || relevant.cost.is_any()) {
            self.add(((total.priced_usd * 1e12).round() as u64, total.unpriced));
        }
        if model.time_decides(ledger) {
            self.add(now_ms.round() as u64);
            self.current
                .open
                .iter()
                .for_each(|open| self.add(open.due_ms.round() as u64));
        }
    }

    fn agent(&mut self, index: usize, agent: &AgentState) {
        let AgentState {
            visits,
            calls,
            resume,
            memory,
            projected: _,
            latest_arrival: _,
            busy,
            loaded,
        } = *agent;
        self.count(self.model.relevant.visits[index], visits);
        self.count(self.model.relevant.calls[index], calls);
        self.add(u8::from(busy) | u8::from(loaded) << 1 | u8::from(resume.is_some()) << 2);
        if let Some((rule, results)) = resume {
            self.add(rule);
            self.results(results);
        }
        if self.model.remembers[index] {
            let log = self.current.state.control.turns[TurnId::ROOT].history;
            self.history(memory.history);
            self.growth(log, memory.source);
        }
    }

    /// The turns that wait for their wave all go into one log, so only the sum of their sizes matters.
    fn turns<'t>(&mut self, turns: impl Iterator<Item = &'t Turn>) {
        let features = &self.model.features;
        let adds_up = !self.model.carries && features.window == 0 && !features.prints_values;
        let mut waiting: Option<(TurnId, std::ops::Range<usize>)> = None;
        for turn in turns {
            let start = self.sizes.as_ref().map_or(0, Vec::len);
            self.turn(turn);
            let Some(sizes) = self.sizes.as_mut().filter(|_| adds_up && turn.flags.ended) else {
                continue;
            };
            match &waiting {
                Some((team, sum)) if *team == turn.parent && sum.len() == sizes.len() - start => {
                    let own = sizes.split_off(start);
                    sizes[sum.clone()]
                        .iter_mut()
                        .zip(own)
                        .for_each(|(sum, size)| *sum += size);
                }
                _ => waiting = Some((turn.parent, start..sizes.len())),
            }
        }
    }

    fn turn(&mut self, turn: &Turn) {
        let Turn {
            serial: _,
            agent,
            role,
            rules: _,
            parent,
            slot,
            scope: _,
            depth: _,
            lineage: _,
            children: _,
            awaited: _,
            origin,
            handoff_mode,
            directive,
            rule,
            spare_calls,
            reply,
            round,
            unstarted: _,
            unfinished: _,
            results,
            request,
            task,
            given,
            opening,
            history,
            before_reply,
            carried,
            values: _,
            writes: _,
            tally,
            scope_tally,
            answer,
            handoffs,
            done,
            flags,
            extras,
            team,
        } = turn;
        let Flags {
            announced,
            admitted,
            grant_decided,
            refused,
            picks_again,
            cut,
            stopped,
            is_task,
            ended,
            has_receipts,
            waiting,
            exchanging,
        } = *flags;
        let awaits_admission = || {
            self.current.open.iter().any(|open| {
                open.ticket.about == About::Admission && open.ticket.serial == turn.serial
            })
        };
        let bits = [
            announced,
            admitted && !announced,
            grant_decided && !announced && awaits_admission(),
            refused,
            picks_again,
            cut,
            stopped,
            is_task,
            ended,
            has_receipts,
            waiting,
            exchanging && !ended,
            *done,
            origin.why == Why::Lead,
        ];
        self.add((
            agent,
            *role as u8,
            self.rank(*parent),
            slot,
            *handoff_mode as u8,
            bits.iter()
                .fold(0u32, |all, &bit| all << 1 | u32::from(bit)),
        ));
        self.directive(directive);
        self.actions(*handoffs);
        self.values_of(turn);
        self.extras(extras.as_deref(), ended);
        self.history(*history);
        self.growth(*history, *given);
        if self.model.plan[self.model.plan[*agent].member_of].carries || team.is_some() {
            self.carried(*carried);
        }
        if self.model.features.filters || !round.is_empty() {
            self.growth(*history, *before_reply);
        }
        self.said(*answer);
        if team.is_some() && self.model.reads_last && self.model.plan[*agent].has_router {
            self.add(history == opening);
        }
        if ended {
            if self.model.plan[*agent].has_tasks {
                self.text_class(*task);
            }
            return self.add(reply.kind);
        }
        self.add((
            tally,
            scope_tally,
            spare_calls,
            *task == self.store[*request].text,
        ));
        self.text(*task);
        self.taint(self.store[*request].taint);
        self.history(*opening);
        if let Some(team) = team {
            return self.team(team);
        }
        let is_last = reply.ends_turn && reply.calls.is_empty() && reply.handoffs.is_empty();
        if !is_last {
            self.add(rule);
            self.results(*results);
        }
        self.reply(reply);
        self.round(round);
    }

    fn growth(&mut self, history: History, start: History) {
        if let Some(sizes) = self.sizes.as_mut().filter(|_| !self.model.sizes_texts) {
            self.summaries.growth(self.store, history, start, sizes);
        }
        if self.model.relevant.message_count.is_any() {
            self.count(
                self.model.relevant.message_count,
                self.store[history]
                    .len
                    .saturating_sub(self.store[start].len),
            );
        }
    }
}
