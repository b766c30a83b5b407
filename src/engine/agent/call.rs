//! One model call: its limits, its size and price, and the reply's arrival.

use crate::engine::state::{ActionId, Actions, Cue, Message, Moves, Said, TurnId, Viewpoint};
use crate::engine::{
    About, Answer, Fact, FaultKind, Flow, HazardKind, ModelCall, Offer, Step, Work,
};
use crate::mapping::construct::Role;
use crate::mapping::limit::Then;
use crate::scenario::plan::{Agent, AgentId, Marks, ModelId, ORPHAN_CALL, Target, Text};
use crate::text::thousands;

/// Turns the characters that a framework adds into tokens.
const CHARS_PER_TOKEN: u64 = 4;

impl<'p> Step<'_, 'p> {
    pub(in crate::engine) fn call_model(&mut self, id: TurnId) -> Flow {
        let agent = &self.plan[self.turn(id).agent];
        if self.is_called_off(id) {
            return self.end(id);
        }
        let last_call = match agent.model.map_or(Ok(None), |_| self.limit_on_call(id))? {
            Some(Then::Results) if self.turn(id).flags.announced => return self.cut_short(id),
            Some(Then::Stop) => return self.end(id),
            then => then == Some(Then::LastCall),
        };
        self.check_own_limits(id)?;
        if !self.turn(id).flags.announced {
            self.announce(id)?;
        }
        let offer = self.offer(id, last_call);
        match agent.model {
            Some(model) => self.ask_model(id, agent, model, offer),
            None => {
                let duration_ms = self.decide(id, offer, 0)?.unwrap_or(0.0);
                self.control.agents[self.control.turns[id].agent.index()].calls += 1;
                self.ledger.code_steps += 1;
                self.turn_mut(id).tally.calls += 1;
                self.ask(id, About::Reply, Work::Code, duration_ms);
                Ok(())
            }
        }
    }

    /// A limit has stopped its scope, or it is a lead whose team's `until` has come true.
    fn is_called_off(&self, id: TurnId) -> bool {
        let turn = self.turn(id);
        self.turn(turn.scope).flags.stopped
            || (turn.role == Role::Lead && turn.slot.is_none() && self.team(turn.parent).closing)
    }

    fn offer(&mut self, id: TurnId, last_call: bool) -> Offer {
        let turn = self.turn(id);
        let tools = !last_call && turn.cue != Cue::Answer;
        let (moves, agent) = (turn.moves, &self.plan[turn.agent]);
        let withheld = self.too_deep(id, Then::Withhold);
        if let Some(hit) = withheld.filter(|_| {
            !agent.helpers.is_empty() || (moves == Moves::AsCalls && !agent.handoffs.is_empty())
        }) {
            self.note(|_| Fact::Limited(hit));
        }
        let agents = tools && withheld.is_none();
        let handoffs = match moves {
            Moves::Nothing => false,
            Moves::AsCalls => agents,
            Moves::One | Moves::All => tools,
        };
        Offer {
            tools,
            agents,
            handoffs,
        }
    }

    fn ask_model(&mut self, id: TurnId, agent: &'p Agent, model: ModelId, offer: Offer) -> Flow {
        let from = Viewpoint {
            is_prompt: true,
            ..self.within(id)
        };
        self.marks_read = 0;
        let prompt = self.render_sized(&agent.prompt, &agent.prompt_tokens, from)?;
        let task = if self.turn(id).slot.is_some() {
            Text::EMPTY
        } else {
            self.render(&agent.task, from)?
        };
        let prompt_marks = self.marks_read;
        let history = self.turn(id).history;
        let (offered_tokens, offered_chars) = self.offered_size(id, offer);
        let added_chars = self.store[history].added_chars + offered_chars;
        let own_tokens = u64::from(prompt.tokens) + u64::from(task.tokens) + offered_tokens;
        let input_tokens =
            own_tokens + self.store[history].tokens + added_chars.div_ceil(CHARS_PER_TOKEN);
        if let Some(window) = self.plan[model]
            .context
            .filter(|&window| input_tokens > window)
        {
            let message = format!(
                "a call of {} has {} tokens, and its model's context holds {}",
                agent.name,
                thousands(input_tokens),
                thousands(window)
            );
            return self.raise(id, FaultKind::ContextOverflow, agent.place, message);
        }
        let stated_duration = self.decide(id, offer, prompt_marks)?;
        let duration_ms = stated_duration.unwrap_or_else(|| {
            agent
                .latency
                .as_ref()
                .map_or(0.0, |latency| self.draw(latency))
        });
        if self.detailed {
            self.note_what_it_lacks(id, agent, prompt_marks);
        }
        let turn = &mut self.control.turns[id];
        turn.reply.input_tokens = input_tokens;
        let (caller, output_tokens) = (turn.agent, turn.reply.tokens);
        self.control.agents[caller.index()].calls += 1;
        self.count(id, |tally| tally.calls += 1);
        self.charge(caller, 1, input_tokens as i64, output_tokens);
        self.ledger.largest_context = self.ledger.largest_context.max(input_tokens);
        let call = ModelCall {
            prompt,
            task,
            history,
            offer,
            input_tokens,
            output_tokens,
            added_chars,
        };
        self.ask(id, About::Reply, Work::Model(call), duration_ms);
        Ok(())
    }

    /// The tokens of what is offered, and the characters that the framework adds to the call.
    fn offered_size(&self, id: TurnId, offer: Offer) -> (u64, u64) {
        let (turn, adds) = (self.turn(id), &self.rules(id).adds);
        let (mut tokens, mut chars) = (0, u64::from(adds.call));
        let mut add = |agent: &Agent| {
            if offer.tools {
                tokens += u64::from(agent.tool_tokens);
                chars += u64::from(adds.tool) * agent.tools.len() as u64;
            }
            if offer.agents {
                tokens += u64::from(agent.helper_tokens);
                chars += u64::from(adds.agent) * agent.helpers.len() as u64;
            }
        };
        let agent = &self.plan[turn.agent];
        add(agent);
        if let Cue::Play(parts) = &turn.cue {
            parts
                .iter()
                .for_each(|&(played, _)| add(&self.plan[played]));
        }
        if offer.handoffs && !agent.handoffs.is_empty() {
            chars +=
                u64::from(adds.routing) + u64::from(adds.handoff) * agent.handoffs.len() as u64;
        }
        (tokens, chars)
    }

    fn note_what_it_lacks(&mut self, id: TurnId, agent: &Agent, prompt_marks: Marks) {
        let turn = self.turn(id);
        let (marks, is_final) = (
            self.store[turn.history].marks | prompt_marks,
            turn.reply.ends_turn,
        );
        if marks & ORPHAN_CALL != 0 {
            let links = self
                .store
                .backwards(turn.history)
                .take_while(|link| link.marks & ORPHAN_CALL != 0);
            let first = links
                .last()
                .and_then(|link| self.store[link.entry.message].actions.first());
            self.hazard(
                id,
                first.map_or(agent.place, |action| self.store[action].place),
                HazardKind::OrphanToolCall,
            );
        }
        for reads in agent
            .reads
            .iter()
            .filter(|reads| is_final && (marks | self.marks_read) & reads.mark == 0)
            .collect::<Vec<_>>()
        {
            let spoke = self.control.agents[reads.agent.index()].visits > 0;
            self.hazard(
                id,
                reads.place,
                HazardKind::UnseenInput {
                    unseen: reads.agent,
                    spoke,
                },
            );
        }
    }

    /// `input_tokens` is negative where a real count corrects an estimate.
    pub(super) fn charge(
        &mut self,
        agent: AgentId,
        calls: u64,
        input_tokens: i64,
        output_tokens: u32,
    ) {
        let price = self.plan[agent]
            .model
            .and_then(|model| self.plan[model].price);
        let cost = price.map_or(0.0, |price| {
            input_tokens as f64 * price.input + f64::from(output_tokens) * price.output
        });
        for spend in [
            &mut self.ledger.total,
            &mut self.ledger.by_agent[agent.index()],
        ] {
            spend.calls += calls;
            spend.input_tokens = spend.input_tokens.saturating_add_signed(input_tokens);
            spend.output_tokens += u64::from(output_tokens);
            spend.priced_usd += cost;
            spend.unpriced |= price.is_none();
        }
    }

    pub(in crate::engine) fn take_reply(&mut self, id: TurnId, answer: Answer) -> Flow {
        match answer {
            Answer::Reply(real) => self.adopt_live_reply(id, &real)?,
            Answer::Failure(message) => {
                return self.raise(
                    id,
                    FaultKind::Driver,
                    self.plan[self.turn(id).agent].place,
                    message,
                );
            }
            _ => {}
        }
        let winner = self.settle_handoffs(id);
        let (turn, adds) = (self.turn(id), &self.rules(id).adds);
        let (reply, from, serial) = (turn.reply, turn.agent, turn.serial);
        let end = if turn.moves == Moves::Nothing {
            reply.calls.end
        } else {
            reply.handoffs.end
        };
        let actions = Actions {
            start: reply.calls.start,
            end,
        };
        if !(actions.is_empty() && reply.text.is_empty() && self.plan[from].model.is_none()) {
            let is_handoff =
                |action: ActionId| matches!(self.store[action].target, Target::Handoff(_));
            let added = actions.iter().map(|action| {
                if is_handoff(action) {
                    adds.handoff_call
                } else {
                    adds.tool_call
                }
            });
            let added_chars = added.fold(0, u32::saturating_add);
            let message = Message {
                kind: reply.kind,
                from,
                turn: serial,
                text: reply.text,
                actions,
                tokens: reply.tokens,
                added_chars,
                marks: reply.marks,
            };
            let turn = self.turn_mut(id);
            turn.before_reply = turn.history;
            turn.answer = Some(Said {
                from,
                text: reply.text,
                marks: reply.marks,
            });
            self.add_message(id, message);
        }
        winner?;
        if self.plan[from].model.is_some() {
            self.count(id, |tally| {
                tally.steps += 1;
                tally.messages += 1 + actions.iter().len() as u32;
            });
            self.check_step_reached(id)?;
        }
        self.open_round(id)
    }
}
