//! The part of a fingerprint that comes from texts, histories and keys.

use super::Reader;
use crate::check::abstraction::digest::{characters, metered_sizes};
use crate::check::abstraction::liveness::Residue;
use crate::check::abstraction::relevance::Precision;
use crate::engine::MessageKind;
use crate::engine::state::{Cell, History, Link, Message, Part, Turn, TurnId, Write};
use crate::scenario::file::Merge;
use crate::scenario::jinja::{Chain, Undecided};
use crate::scenario::plan::{AgentId, KeyId, Text};
use minijinja::Value;
use minijinja::value::ValueKind;

/// How far back a history is searched for the last message that a view would keep.
const LOOKED_BACK: usize = 256;

impl Reader<'_, '_> {
    pub(super) fn text(&mut self, text: Text) {
        self.add(text.is_empty());
        self.size(text.tokens);
        if !self.model.plan.meters.is_empty() {
            self.shape.add(text.is_stated);
        }
        self.text_class(text);
    }

    pub(super) fn text_class(&mut self, text: Text) {
        let need = self.model.relevant.texts;
        if need.is_any() {
            self.words(need, self.store.text(text));
        }
    }

    fn words(&mut self, need: Precision, words: &str) {
        if need.exact {
            return self.add(words);
        }
        self.digest.words += words.len() as u64 / 8;
        self.add(words.is_empty());
        if words.is_empty() {
            return;
        }
        let cases = self
            .model
            .ignores_case
            .then(|| [words.to_lowercase(), words.to_uppercase()]);
        let needles = &self.model.relevant.needles;
        for form in cases.iter().flatten().map(String::as_str).chain([words]) {
            for (index, needle) in needles
                .iter()
                .enumerate()
                .filter(|(_, needle)| form.contains(needle.as_str()))
            {
                self.add((index, form == needle));
            }
            self.add(needles.len());
        }
    }

    pub(super) fn history(&mut self, history: History) {
        let (features, relevant, store) = (&self.model.features, &self.model.relevant, self.store);
        self.taint(store[history].taint);
        self.growth(history, History::default());
        if features.filters {
            self.add(self.summaries.marked(history));
        }
        if relevant.messages {
            self.add(self.summaries.contents(history));
        }
        if self.model.reads_last || (features.prints_values && self.sizes.is_some()) {
            self.message(store[history].last.map(|id| &store[id]));
            if features.filters && relevant.last_in_log {
                self.last_in_each_view(history);
            }
        }
        for (age, link) in store
            .backwards(history)
            .take(features.window as usize)
            .enumerate()
        {
            self.recent(age, link);
        }
    }

    fn message(&mut self, message: Option<&Message>) {
        let Message {
            from, text, taint, ..
        } = message.copied().unwrap_or_default();
        if self.model.features.prints_values {
            self.size(text.tokens);
        }
        if self.model.reads_last {
            self.add(self.model.relevant.last_from.then_some(from));
            self.text_class(text);
            self.taint(taint);
        }
    }

    /// What `last` would be without the last speaker's messages, and with only some authors'.
    fn last_in_each_view(&mut self, history: History) {
        let (store, plan) = (self.store, self.model.plan);
        let said = || {
            let links = store.backwards(history).take(LOOKED_BACK);
            links
                .filter(|link| link.last == Some(link.entry.message))
                .map(|link| &store[link.entry.message])
        };
        let speaker = said().next().map(|message| message.from);
        self.add(speaker);
        self.message(said().find(|message| Some(message.from) != speaker));
        self.message(said().find(|message| !message.text.is_empty()));
        for authors in &self.model.features.author_lists {
            let is_by = |message: &Message, author| {
                message.from == author
                    || (author != AgentId::ROOT && plan.is_within(message.from, author))
            };
            self.message(
                said().find(|message| authors.iter().any(|&author| is_by(message, author))),
            );
        }
    }

    /// A message that is still inside some window.
    fn recent(&mut self, age: usize, link: &Link) {
        let message = &self.store[link.entry.message];
        let taint = message.taint & self.model.features.taint;
        if taint != 0 || (self.model.relevant.last_in_log && message.kind != MessageKind::Reply) {
            self.add((age, taint, message.kind));
        }
        if self.model.sizes_texts {
            return;
        }
        self.size(characters(link) - characters(&self.store[link.before]));
        if let Some(sizes) = &mut self.sizes {
            sizes.extend(metered_sizes(self.store, link, &self.model.plan.meters).flatten());
        }
        if self.model.features.filters && self.sizes.is_some() {
            self.shape
                .add((message.from, message.kind, link.entry.part == Part::Whole));
            self.size(message.text.tokens);
        }
    }

    /// A turn's keys and the writes that it has yet to commit.
    pub(super) fn values_of(&mut self, turn: &Turn) {
        let (model, outer) = (
            self.model,
            &self.current.state.control.turns[turn.parent].values,
        );
        let may_clash = model.features.may_run_in_parallel && self.may_have_rival(turn);
        for (key, cell) in (0..).map(KeyId).zip(turn.values.cells()) {
            let Cell {
                value,
                tokens,
                version: _,
                stamp,
                author: _,
                place,
                taint,
            } = cell;
            let (is_read, is_contested) = (
                model.features.read_keys[key.index()],
                model.features.contested_keys[key.index()] && model.features.may_run_in_parallel,
            );
            if !is_read && !is_contested {
                continue;
            }
            let mut writes = turn
                .writes
                .iter()
                .filter(|write| write.key == key)
                .peekable();
            let first = writes.peek().copied();
            let is_written = first.is_some() && !value.is_undefined();
            if is_contested {
                let seen = first.map_or(*stamp, |write| write.based_on);
                let residue = model.features.residues[key.index()];
                if may_clash || residue == Residue::Value {
                    self.add((first.is_some(), seen == outer[key].stamp));
                }
                match residue {
                    Residue::Value => self.add((place, first.map(|write| write.place))),
                    Residue::Presence => self.add(value.is_undefined()),
                    Residue::Nothing => {}
                }
            }
            if is_read {
                self.add(is_written);
            }
            if is_read && (is_written || !turn.flags.ended) {
                self.taint(*taint);
                self.value(key, value);
                if model.plan[key].keeps_size {
                    self.size(*tokens);
                }
                if model.features.may_run_in_parallel {
                    self.pending_additions(key, writes);
                }
            }
        }
    }

    /// Whether another turn's writes can land, or can have landed, while this one or a turn around it is open.
    fn may_have_rival(&self, turn: &Turn) -> bool {
        let turns = &self.current.state.control.turns;
        if turn.serial == turns[TurnId::ROOT].serial {
            return false;
        }
        let outer = &turns[turn.parent];
        let is_whole_wave = outer.team.as_ref().is_some_and(|team| {
            self.model.runs_in_waves(team.id) && outer.children == 1 && team.due.is_empty()
        });
        !is_whole_wave || self.may_have_rival(outer)
    }

    /// An addition to an accumulating key applies to whatever value the key has by then.
    fn pending_additions<'w>(&mut self, key: KeyId, writes: impl Iterator<Item = &'w Write>) {
        let need = self.model.relevant.keys[key.index()];
        let values = writes.map(
            |Write {
                 key: _,
                 value,
                 tokens: _,
                 author: _,
                 place: _,
                 taint: _,
                 stamp: _,
                 based_on: _,
                 reads_key: _,
             }| value,
        );
        match self.model.plan[key].merge {
            Some(Merge::Add) if need.is_any() => {
                let sum: f64 = values
                    .filter_map(|value| f64::try_from(value.clone()).ok())
                    .sum();
                self.value(key, &sum.into());
            }
            Some(Merge::Append) if need.exact => {
                values.for_each(|value| self.add(value.to_string()))
            }
            Some(Merge::Append) if need.counted => values.for_each(|value| {
                self.add(value.len().filter(|_| value.kind() != ValueKind::String))
            }),
            _ => {}
        }
    }

    /// The only thing that matters about a version is which other values share it.
    fn undecided(&mut self, unknown: Undecided) {
        let (position, _) = self.undecided.insert_full(unknown);
        self.add(position);
    }

    fn value(&mut self, key: KeyId, value: &Value) {
        let need = self.model.relevant.keys[key.index()];
        self.add(value.kind() as u8);
        if self.sizes.is_some() && self.model.features.prints_values {
            let printed = value.to_string();
            self.digest.words += printed.len() as u64;
            self.size(self.model.plan.tokenizer.count(&printed));
        }
        if let Some(unknown) = Undecided::of(value) {
            return self.undecided(unknown);
        }
        if need.counted {
            self.add(value.len());
        }
        match value.kind() {
            _ if !need.is_any() => {}
            _ if need.exact => self.add(value.to_string()),
            ValueKind::Number if !self.model.relevant.seeks_digits_in(key) => {
                let number = f64::try_from(value.clone()).unwrap_or(f64::NAN);
                let bound = need.up_to.unwrap_or(0.0).max(0.0);
                self.add(
                    (if number > bound {
                        f64::INFINITY
                    } else {
                        number + 0.0
                    })
                    .to_bits(),
                );
            }
            ValueKind::Seq | ValueKind::Iterable => {
                let items = Chain::items(value);
                self.digest.words += items.len() as u64;
                for needle in &self.model.relevant.needles {
                    self.add(items.iter().any(|item| item.as_str() == Some(needle)));
                }
                self.add(items.is_empty());
                self.words(need, &value.to_string());
            }
            ValueKind::String => self.words(need, value.as_str().unwrap_or_default()),
            _ => self.add(value.to_string()),
        }
    }
}
