//! Turns what a [`Recorder`] has kept into a [`Run`].

use super::record::*;
use super::recorder::{Recorder, Worked};
use super::{assumptions, notes};
use crate::engine::state::{Action, History, Part};
use crate::engine::{Ending, Fact, ModelCall, Origin, OutcomeKind, Why, Work};
use crate::mapping::construct::Role;
use crate::scenario::jinja::to_json;
use crate::scenario::plan::{AgentId, Space, Target, Text};
use anyhow::{Result, bail};
use std::collections::{HashMap, HashSet};

/// Each turn's position in the record, by its serial.
type Positions = HashMap<u32, usize>;

impl Recorder<'_> {
    /// `pause` says why a run that has not ended stops here.
    pub fn finish(mut self, seed: u64, pause: Option<String>) -> Result<Run> {
        let plan = self.engine.plan;
        if let Some(ending @ Ending::TooLarge(_)) = &self.state.ending {
            bail!(
                "{}\nhelp: lower `limits` or `--max-calls`, or give `tokens` in place of long texts",
                ending.detail(plan)
            );
        }
        let mut run = Run::empty(&plan.name);
        run.orchestrator = Some(plan.orchestrator().to_string());
        run.framework = plan.framework.as_ref().map(|mapping| mapping.id.clone());
        (run.construct, run.seed) = (plan.teams[0].construct.clone(), Some(seed));
        let positions = self.add_turns(&mut run);
        self.add_pool(&mut run, &positions);
        self.add_undeclared(&mut run);
        self.add_work(&mut run, &positions);
        run.add_up(rounded(self.now_ms()));
        run.outcome = notes::outcome(plan, self.state.ending.as_ref(), pause, &run);
        (run.notes, run.warnings) = notes::of(plan, self.facts.iter().map(|(fact, ..)| fact));
        run.assumptions = assumptions(plan);
        run.primitives = Some(super::primitives::Primitives::of(plan));
        run.unserved = self.unserved(&run);
        let mut results = Vec::new();
        self.engine
            .expectations(&mut self.state, run.outcome.kind, &mut results);
        let verdict = |(line, holds): (usize, bool)| Expectation {
            condition: plan.expectations[line].source.clone(),
            holds,
            values: if holds {
                Default::default()
            } else {
                self.engine
                    .values_read(&mut self.state, run.outcome.kind, line)
            },
        };
        run.expectations = results.into_iter().enumerate().map(verdict).collect();
        Ok(run)
    }

    fn name(&self, agent: AgentId) -> String {
        self.engine.plan[agent].name.clone()
    }

    fn optional(&self, text: Text) -> Option<String> {
        Some(self.engine.store.text(text))
            .filter(|text| !text.is_empty())
            .map(str::to_owned)
    }

    /// A paused run leaves out the calls that have had no reply, since a resume makes them. A live call counts only with its reply.
    fn is_kept(&self, worked: &Worked) -> bool {
        match worked.request.work {
            Work::Approval { .. } => true,
            Work::Model(_) if self.engine.plan[worked.request.agent].live => worked.usage.is_some(),
            _ => self.has_ended() || worked.end_ms.is_some(),
        }
    }

    fn add_turns(&self, run: &mut Run) -> Positions {
        let (plan, mut positions) = (self.engine.plan, Positions::new());
        let begun: HashSet<u32> = self
            .work
            .iter()
            .filter(|worked| !self.has_ended() && self.is_kept(worked))
            .map(|worked| worked.request.ticket.serial)
            .collect();
        for &(ref fact, request, at_ms) in &self.facts {
            if let &Fact::Restarted { was, serial } = fact {
                positions.extend(positions.get(&was).map(|&position| (serial, position)));
            }
            let &Fact::Turn {
                serial,
                agent,
                role,
                origin: Origin { from, why, action },
                depth,
            } = fact
            else {
                continue;
            };
            let kind = match role {
                Role::Lead => TurnKind::Lead,
                _ if plan[agent].team.is_some() => TurnKind::Team,
                _ => TurnKind::Agent,
            };
            if !(self.has_ended() || kind == TurnKind::Team || begun.contains(&serial)) {
                continue;
            }
            let action = action.map(|action| self.engine.store[action]);
            let reason = action.and_then(|action| self.optional(action.reason));
            if from != AgentId::ROOT
                && !matches!(
                    why,
                    Why::Start | Why::Active | Why::Again | Why::Lead | Why::Skill
                )
            {
                let payload = action.and_then(|action| self.optional(action.input));
                run.handoffs.push(Handoff {
                    from: self.name(from),
                    to: self.name(agent),
                    reason: reason.clone(),
                    payload,
                    kind: why,
                });
            }
            positions.entry(serial).or_insert(run.turns.len());
            let (agent, from, request) = (self.name(agent), self.name(from), request as usize + 1);
            run.turns.push(Turn {
                agent,
                kind,
                from,
                why,
                reason,
                request,
                depth,
                start_ms: rounded(at_ms),
            });
        }
        positions
    }

    fn add_pool(&self, run: &mut Run, positions: &Positions) {
        let (plan, store) = (self.engine.plan, &self.engine.store);
        let call = |Action { target, input, .. }| {
            let prefix = if matches!(target, Target::Handoff(_) | Target::UnknownHandoff(_)) {
                HANDOFF_PREFIX
            } else {
                ""
            };
            MessageCall {
                name: format!("{prefix}{}", store.target_name(target)),
                input: self.optional(input),
            }
        };
        let messages = store
            .messages
            .iter()
            .enumerate()
            .map(|(id, message)| Message {
                id,
                from: store.author(message).to_owned(),
                kind: message.kind,
                text: store.text(message.text).to_owned(),
                calls: message
                    .actions
                    .iter()
                    .filter(|_| !message.kind.is_tool_traffic())
                    .map(|action| call(store[action]))
                    .collect(),
                tokens: Some(message.tokens.into()),
                turn: positions.get(&message.turn).copied(),
            });
        run.pool.messages = messages.collect();
        for (key, cell) in plan
            .keys
            .iter()
            .zip(self.state.values().cells())
            .filter(|(_, cell)| !cell.value.is_undefined())
        {
            let space = if key.space == Space::Artifacts {
                &mut run.pool.artifacts
            } else {
                &mut run.pool.context
            };
            space.insert(key.name.clone(), to_json(&cell.value));
        }
        let mut tasks = indexmap::IndexMap::new();
        for (fact, ..) in &self.facts {
            match *fact {
                Fact::Wrote { ref write, version } => {
                    let (key, author) = (plan[write.key].to_string(), self.name(write.author));
                    run.pool.writes.push(Write {
                        key,
                        version,
                        author,
                        value: to_json(&write.value),
                    });
                }
                Fact::Posted { task, topic, from } => {
                    tasks.insert(
                        task,
                        Task {
                            topic: plan[topic].name.clone(),
                            from: self.name(from),
                            claimed_by: None,
                        },
                    );
                }
                Fact::Claimed { task, agent } => tasks[&task].claimed_by = Some(self.name(agent)),
                _ => {}
            }
        }
        run.pool.tasks = tasks.into_values().collect();
    }

    fn add_undeclared(&self, run: &mut Run) {
        for write in &self.undeclared {
            if let Some(name) = write.key.strip_prefix("artifacts.") {
                run.pool
                    .artifacts
                    .insert(name.to_owned(), write.value.clone());
                run.pool.writes.push(write.clone());
            }
        }
    }

    fn add_work(&self, run: &mut Run, positions: &Positions) {
        let (plan, store) = (self.engine.plan, &self.engine.store);
        let (mut first_to_see, mut prompts) = (HashMap::new(), HashMap::new());
        let mut items = vec![None; self.work.len()];
        let mut request_ends = vec![0; self.request_starts.len()];
        for worked in self.work.iter().filter(|worked| self.is_kept(worked)) {
            let request = worked.request;
            let (start_ms, end_ms) = (
                rounded(worked.start_ms),
                rounded(worked.end_ms.unwrap_or(self.now_ms())),
            );
            let (agent, turn) = (
                self.name(request.agent),
                positions.get(&request.ticket.serial).copied(),
            );
            let (kind, name) = match request.work {
                Work::Tool { tool, .. } => (WorkKind::Tool, plan[tool].name.clone()),
                Work::Approval { subject, .. } => {
                    (WorkKind::Approval, store.target_name(subject).to_owned())
                }
                Work::Code => (WorkKind::Code, agent.clone()),
                Work::Model(call) => {
                    let sees = self.sees(call.history, run.calls.len(), &mut first_to_see);
                    let prompt = self.prompt_if_new(request.agent, &call, &mut prompts);
                    let [input, output] = worked
                        .usage
                        .unwrap_or([Some(call.input_tokens), Some(call.output_tokens.into())]);
                    let own = &plan[request.agent];
                    let model = own.model.map(|model| &plan[model]);
                    let cost = || Some(without_float_noise(model?.price?.of(input?, output?)));
                    let real_model = model.filter(|_| own.live && own.remote.is_none());
                    items[request.number as usize] = Some(PathItem {
                        kind: WorkKind::Call,
                        index: run.calls.len(),
                    });
                    run.calls.push(Call {
                        agent,
                        sees,
                        model: real_model.map(|model| {
                            model.provider_name.as_ref().unwrap_or(&model.name).clone()
                        }),
                        input_tokens: input,
                        output_tokens: output,
                        start_ms,
                        end_ms,
                        cost_usd: cost(),
                        prompt,
                        added_chars: call.added_chars,
                        turn,
                        reply: worked.reply.map(|reply| reply.0 as usize),
                    });
                    request_ends[worked.user_request as usize] = run.calls.len();
                    continue;
                }
            };
            items[request.number as usize] = Some(PathItem {
                kind,
                index: run.steps.len(),
            });
            run.steps.push(Step {
                kind,
                agent,
                name,
                start_ms,
                end_ms,
                turn,
            });
        }
        let backwards = std::iter::successors(self.last_answered, |&number| {
            self.work[number as usize].after
        });
        run.critical_path = backwards
            .filter_map(|number| items[number as usize])
            .collect();
        run.critical_path.reverse();
        let (mut first, ends_ms) = (
            0,
            self.request_starts
                .iter()
                .skip(1)
                .copied()
                .chain([self.now_ms()]),
        );
        for ((start_ms, end_ms), end) in self.request_starts.iter().zip(ends_ms).zip(request_ends) {
            run.requests.push(Totals::of(
                &run.calls[first..end.max(first)],
                rounded(end_ms - start_ms),
            ));
            first = end.max(first);
        }
    }

    fn prompt_if_new<'a>(
        &'a self,
        agent: AgentId,
        call: &ModelCall,
        latest: &mut HashMap<&'a str, [&'a str; 2]>,
    ) -> Option<String> {
        let parts = [call.prompt, call.task].map(|text| self.engine.store.text(text));
        let is_new = latest.insert(&self.engine.plan[agent].name, parts) != Some(parts);
        is_new.then(|| {
            parts
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join("\n\n")
        })
    }

    /// `first_to_see` has, for the fingerprint of each history so far, the first call that saw it.
    fn sees(
        &self,
        history: History,
        call: usize,
        first_to_see: &mut HashMap<(u64, u64), usize>,
    ) -> Sees {
        let store = &self.engine.store;
        let fingerprint = |link: &crate::engine::state::Link| (link.print, link.tokens);
        let base = store
            .backwards(history)
            .find_map(|link| Some((link.len, *first_to_see.get(&fingerprint(link))?)));
        let mut sees = Sees {
            extends: base.map(|(_, call)| call),
            ..Sees::default()
        };
        for entry in store.entries_after(history, base.map_or(0, |(len, _)| len)) {
            sees.push(entry.message.0 as usize);
            sees.text_only
                .extend((entry.part == Part::TextOnly).then_some(entry.message.0 as usize));
        }
        sees.text_only.sort_unstable();
        first_to_see
            .entry(fingerprint(&store[history]))
            .or_insert(call);
        sees
    }

    fn unserved(&self, run: &Run) -> Vec<String> {
        let plan = self.engine.plan;
        let served: HashSet<_> = run
            .turns
            .iter()
            .map(|turn| (turn.request, turn.agent.as_str()))
            .collect();
        let needed = (1..).zip(&plan.requests).flat_map(|(number, request)| {
            request
                .needs
                .iter()
                .map(move |&agent| (number, plan[agent].name.as_str()))
        });
        let unserved =
            needed.filter(|need| run.outcome.kind != OutcomeKind::Paused && !served.contains(need));
        unserved
            .map(|(_, name)| name.to_owned())
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect()
    }
}

/// To the microsecond.
fn rounded(ms: f64) -> f64 {
    (ms * 1e3).round() / 1e3
}
