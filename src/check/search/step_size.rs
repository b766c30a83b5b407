//! What one step adds to the sizes of a run.

use crate::check::abstraction::digest::{characters, metered_sizes};
use crate::engine::Engine;
use crate::engine::state::CHARS_PER_TOKEN;
use crate::scenario::plan::{AgentId, ModelId};

#[derive(Default)]
pub(crate) struct StepSize {
    /// The most tokens that the step's new messages have, in any history and under any meter.
    pub messages: u64,
    pub calls: Vec<CallSize>,
}

pub(crate) struct CallSize {
    pub agent: AgentId,
    pub model: ModelId,
    /// The tokens of the prompt and the tools.
    pub head: u64,
    pub output: u64,
}

impl StepSize {
    /// The engine's last step has made the messages and histories from these two positions on.
    pub(crate) fn of(engine: &Engine, first_message: usize, first_link: usize) -> StepSize {
        let (plan, store) = (engine.plan, &engine.store);
        let rules = plan.rule_sets.iter().flat_map(|set| &set.0);
        let retold = u64::from(rules.map(|rules| rules.adds.retold).max().unwrap_or(0));
        let mut sizes = vec![0; store.messages.len() - first_message];
        for link in &store.links()[first_link..] {
            let Some(position) = (link.entry.message.0 as usize).checked_sub(first_message) else {
                continue;
            };
            let plain = characters(link) - characters(&store[link.before]);
            let metered = metered_sizes(store, link, &plan.meters).map(|[text, rest]| text + rest);
            let events = 1 + store[link.entry.message].actions.iter().len() as u64;
            let size = metered.fold(plain, i64::max) as u64 + retold * events;
            sizes[position] = size.max(sizes[position]);
        }
        let calls = engine.charges.iter().flatten().map(|charge| CallSize {
            agent: charge.agent,
            model: charge.model,
            // A charge rounds each of the two down.
            head: charge.tool_tokens + charge.prompt_tokens + 2,
            output: charge.usage.output_tokens,
        });
        StepSize {
            messages: sizes.iter().sum::<u64>().div_ceil(CHARS_PER_TOKEN),
            calls: calls.collect(),
        }
    }
}
