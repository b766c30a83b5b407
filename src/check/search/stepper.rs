//! Steps the engine from any state, with the choices and the order given from outside.

use crate::check::abstraction::digest::Summaries;
use crate::check::abstraction::fingerprint::{self, Fingerprint};
use crate::check::abstraction::model::{Amounts, Model};
use crate::check::abstraction::state::SearchState;
use crate::engine::state::{Spend, Watermark};
use crate::engine::{About, CacheModel, Choice, ChoiceSource, Detail, Engine};
use crate::scenario::plan::{AgentId, DrawSiteId, Drawn};
use smallvec::SmallVec;

/// A turn's first choices get a step of their own only among this many parallel turns. Fewer are cheap to combine.
const MANY_TURNS: usize = 4;
/// So do those of a turn with a choice among this many options, which every step before it would otherwise repeat.
const MANY_OPTIONS: usize = 8;
/// The option taken at each site, in order.
pub(crate) type Picks = SmallVec<[(DrawSiteId, u32); 2]>;

/// Makes choices from a list and then takes each first option, and records the choices that it was asked for.
pub(crate) struct Chooser<'a> {
    model: &'a Model<'a>,
    amounts: Amounts,
    given: Picks,
    pub made: Picks,
    /// For each choice made, its next possible option.
    alternatives: SmallVec<[Option<u32>; 2]>,
    pub probability: f64,
    pub is_known: bool,
    /// Whether an unbounded size, and whether an unbounded duration, has been drawn.
    pub has_tail: [bool; 2],
}

impl<'a> Chooser<'a> {
    pub(crate) fn new(model: &'a Model<'a>, amounts: Amounts, given: Picks) -> Self {
        Chooser {
            model,
            amounts,
            given,
            made: Picks::new(),
            alternatives: SmallVec::new(),
            probability: 1.0,
            is_known: true,
            has_tail: [false; 2],
        }
    }

    /// The list that leads to the step's next outcome, if there is one.
    pub(crate) fn next_list(&self) -> Option<Picks> {
        let last = self.alternatives.iter().rposition(Option::is_some)?;
        let mut list = Picks::from_slice(&self.made[..=last]);
        list[last].1 = self.alternatives[last]?;
        Some(list)
    }
}

pub(crate) fn possible_options(choice: Choice) -> impl DoubleEndedIterator<Item = u32> {
    (0..choice.weights.len() as u32).filter(move |&option| choice.weights[option as usize] > 0.0)
}

/// Takes the first option that `given` has for this site out of it.
pub(crate) fn take_pick(given: &mut Picks, choice: Choice) -> Option<u32> {
    let current = given.iter().position(|&(site, _)| site == choice.site)?;
    let (_, option) = given.remove(current);
    possible_options(choice).find(|&possible| possible == option)
}

impl ChoiceSource for Chooser<'_> {
    fn choose(&mut self, choice: Choice) -> usize {
        let option = take_pick(&mut self.given, choice)
            .or_else(|| possible_options(choice).next())
            .unwrap_or(0);
        self.made.push((choice.site, option));
        self.alternatives
            .push(possible_options(choice).find(|&other| other > option));
        self.probability *= choice.weights[option as usize];
        self.is_known &= choice.known;
        option as usize
    }

    fn amount(&mut self, drawn: &Drawn) -> f64 {
        let is_size = self.model.features.size_sites[drawn.site.index()];
        self.has_tail[usize::from(!is_size)] |= drawn.quantity.most().is_infinite();
        self.amounts.of(drawn)
    }

    fn postpones(&mut self, agent: AgentId, others: usize) -> bool {
        let is_worthwhile =
            |options| options >= MANY_OPTIONS || (options > 0 && others >= MANY_TURNS);
        self.model.resumptions.covers(agent)
            || (self.model.reduced
                && self.model.postponable[agent.index()].is_some_and(is_worthwhile))
    }
}

/// An engine that takes steps as one model sees them.
pub(crate) struct Stepper<'a, 'p> {
    pub model: &'a Model<'p>,
    pub engine: Engine<'p>,
    summaries: Summaries,
    with_sizes: bool,
    /// Roughly the words that have been hashed and copied.
    pub work: u64,
    /// An upper bound on the bytes of text in the store.
    text_bytes: u64,
}

impl<'a, 'p> Stepper<'a, 'p> {
    pub(crate) fn new(model: &'a Model<'p>, with_sizes: bool) -> Self {
        let summaries =
            Summaries::new(model.plan, &model.features, with_sizes || model.with_ledger);
        let mut engine = Engine::new(model.plan, Detail::Everything);
        engine.cache.model = match model.amounts {
            Amounts::Least if model.with_ledger => CacheModel::AlwaysHits,
            _ => CacheModel::NeverHits,
        };
        engine.charges = model.sizes_texts.then(Vec::new);
        Stepper {
            model,
            engine,
            summaries,
            with_sizes,
            work: 0,
            text_bytes: 0,
        }
    }

    /// The state after a step, and what the step has spent. Its calls leave out summaries.
    pub(crate) fn step(
        &mut self,
        from: &SearchState,
        action: usize,
        choice_source: &mut dyn ChoiceSource,
    ) -> (SearchState, Spend) {
        const WORK_PER_TURN: u64 = 40;
        let (model, mut next) = (self.model, from.clone());
        self.engine.charges.iter_mut().for_each(Vec::clear);
        model.resumptions.choose(&mut next, action, choice_source);
        next.advance(&mut self.engine, action, choice_source, model.with_ledger);
        next.put_in_order();
        let (before, ledger) = (&from.state.ledger.total, &mut next.state.ledger);
        let requests = self.engine.requests.iter();
        let summaries = requests.filter(|request| request.ticket.about == About::Summary);
        let spent = Spend {
            calls: ledger.total.calls - before.calls - summaries.count() as u64,
            input_tokens: ledger.total.input_tokens - before.input_tokens,
            output_tokens: ledger.total.output_tokens - before.output_tokens,
            priced_usd: ledger.total.priced_usd - before.priced_usd,
            unpriced: ledger.total.unpriced,
            ..Spend::default()
        };
        self.text_bytes += ledger.size.bytes;
        self.work += WORK_PER_TURN * from.turns.len() as u64
            + ledger.size.bytes / 2
            + ledger.size.entries * 4;
        if next.state.ending.is_none() {
            if !model.with_ledger {
                for spend in ledger.by_agent.iter_mut().chain([&mut ledger.total]) {
                    *spend = Spend {
                        calls: spend.calls,
                        ..Spend::default()
                    };
                }
            }
            if let Some(liveness) = &model.features.liveness {
                liveness.clear_dead(model.plan, &mut next);
            }
            model.resumptions.forget(&mut next);
            if !model.with_ledger && !self.with_sizes && !model.sizes_texts {
                model.forget_long_values(&mut next);
            }
            model
                .counters
                .forget_others(&mut next.state, &next.turns, &model.relevant);
        }
        (next, spent)
    }

    pub(crate) fn fingerprint(&mut self, current: &SearchState) -> Fingerprint {
        self.summaries.catch_up(
            &self.engine.store,
            &self.model.features,
            &self.model.relevant,
        );
        let print = fingerprint::take(
            self.model,
            &self.engine.store,
            &self.summaries,
            current,
            self.with_sizes,
        );
        self.work += print.work;
        print
    }

    /// A state's key as a model without a ledger sees it.
    pub(crate) fn key_in(
        &mut self,
        model: &Model,
        current: &SearchState,
    ) -> crate::check::abstraction::digest::Key {
        self.summaries.catch_up(
            &self.engine.store,
            &self.model.features,
            &self.model.relevant,
        );
        fingerprint::take(model, &self.engine.store, &self.summaries, current, false).key
    }

    /// Forgets what the steps since the watermark have stored.
    pub(crate) fn undo(&mut self, watermark: Watermark) {
        self.engine.store.truncate(watermark);
        self.summaries.catch_up(
            &self.engine.store,
            &self.model.features,
            &self.model.relevant,
        );
    }

    pub(crate) fn is_out_of_memory(&self) -> bool {
        self.text_bytes > 256 << 20
            || self.engine.store.links().len() > 6_000_000
            || self.summaries.figures_held() > 32_000_000
    }
}
