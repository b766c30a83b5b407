//! A 128-bit hash, and running summaries of each history.

use super::features::PlanFeatures;
use super::relevance::RelevantValues;
use crate::engine::state::{History, Link, Part, Store};
use crate::scenario::Plan;
use crate::scenario::plan::Meter;
use std::hash::{BuildHasherDefault, Hash, Hasher};

/// The hash of a state. Among ten million states, the chance of a collision is under 10⁻²⁴.
pub(crate) type Key = u128;
pub(crate) type KeyMap<T> = std::collections::HashMap<Key, T, BuildHasherDefault<Digest>>;

#[derive(Clone, Copy)]
pub(crate) struct Digest {
    lanes: [u64; 2],
    /// The number of words hashed, as a measure of work.
    pub words: u64,
}

impl Default for Digest {
    fn default() -> Self {
        Digest {
            lanes: [0x243F_6A88_85A3_08D3, 0x1319_8A2E_0370_7344],
            words: 0,
        }
    }
}

impl Digest {
    pub(crate) fn add(&mut self, value: impl Hash) -> &mut Self {
        value.hash(self);
        self
    }

    pub(crate) fn key(&self) -> Key {
        u128::from(self.lanes[0]) << 64 | u128::from(self.lanes[1])
    }
}

impl Hasher for Digest {
    fn write_u64(&mut self, word: u64) {
        let fold = |lane: u64, factor: u64| {
            let product = u128::from(lane) * u128::from(factor);
            product as u64 ^ (product >> 64) as u64
        };
        let [first, second] = self.lanes;
        self.lanes = [
            fold(first ^ word, 0x9E37_79B9_7F4A_7C15).wrapping_add(second),
            fold(second.wrapping_add(word), 0xD6E8_FEB8_6659_FD93) ^ first.rotate_left(29),
        ];
        self.words += 1;
    }

    fn write_u8(&mut self, byte: u8) {
        self.write_u64(byte.into());
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_le_bytes(word));
        }
        self.write_usize(bytes.len());
    }

    fn finish(&self) -> u64 {
        self.lanes[0] ^ self.lanes[1]
    }
}

/// For each author: the tokens of its text, its other characters, and its messages.
const CLASSES_PER_AUTHOR: usize = 3;
/// For each author and meter: the characters that it bills for texts alone, and the rest.
const CLASSES_PER_METER: usize = 2;
const CHARS_PER_TOKEN: i64 = crate::engine::state::CHARS_PER_TOKEN as i64;

/// Running sums over every history in a store, so that none has to be walked.
#[derive(Default)]
pub(crate) struct Summaries {
    /// One bit for each class of tainted message that views can distinguish.
    marked: Vec<u128>,
    contents: Vec<u64>,
    /// `classes` figures for each history, where sizes are wanted and views or meters tell messages apart.
    sizes: Vec<i64>,
    classes: usize,
    meters: Vec<Meter>,
    /// How many authors are told apart: all, or none.
    authors: usize,
}

impl Summaries {
    pub(crate) fn new(plan: &Plan, features: &PlanFeatures, with_sizes: bool) -> Self {
        let authors = if features.filters_by_author {
            plan.agents.len()
        } else {
            1
        };
        let classes = if with_sizes && (features.filters || !plan.meters.is_empty()) {
            authors * (CLASSES_PER_AUTHOR + CLASSES_PER_METER * plan.meters.len())
        } else {
            0
        };
        Summaries {
            marked: vec![0],
            contents: vec![0],
            sizes: vec![0; classes],
            classes,
            meters: plan.meters.clone(),
            authors,
        }
    }

    /// Updates the sums after the store has been truncated or has grown.
    pub(crate) fn catch_up(
        &mut self,
        store: &Store,
        features: &PlanFeatures,
        relevant: &RelevantValues,
    ) {
        let links = store.links();
        self.marked.truncate(links.len());
        self.contents.truncate(links.len());
        self.sizes.truncate(links.len() * self.classes);
        for link in &links[self.marked.len()..] {
            let (before, message) = (link.before.index(), &store[link.entry.message]);
            let mut digest = Digest::default();
            let author = (features.hides_authors || relevant.messages).then_some(message.from);
            digest.add((author, message.kind, link.entry.part as u8));
            let taint = message.taint & features.taint;
            let bit = { digest }.add((taint, message.text.is_empty())).finish() % 128;
            self.marked
                .push(self.marked[before] | u128::from(taint != 0) << bit);
            if relevant.messages {
                digest.add((self.contents[before], store.text(message.text)));
            }
            self.contents.push(digest.finish());
            if self.classes > 0 {
                self.add_sizes(store, link);
            }
        }
    }

    fn add_sizes(&mut self, store: &Store, link: &Link) {
        let (start, before) = (self.sizes.len(), link.before.index() * self.classes);
        self.sizes.extend_from_within(before..before + self.classes);
        let message = &store[link.entry.message];
        let is_text = link.entry.part != Part::Whole || !message.kind.is_tool_traffic();
        let text = i64::from(message.text.tokens) * i64::from(is_text);
        let author = message.from.index() % self.authors;
        let own = &mut self.sizes[start + author * (self.classes / self.authors)..];
        own[0] += text;
        own[1] += characters(link) - characters(&store[link.before]) - text * CHARS_PER_TOKEN;
        own[2] += 1;
        let metered = own[CLASSES_PER_AUTHOR..].chunks_mut(CLASSES_PER_METER);
        for (own, sizes) in metered.zip(metered_sizes(store, link, &self.meters)) {
            (own[0], own[1]) = (own[0] + sizes[0], own[1] + sizes[1]);
        }
    }

    pub(crate) fn marked(&self, history: History) -> u128 {
        self.marked[history.index()]
    }

    pub(crate) fn contents(&self, history: History) -> u64 {
        self.contents[history.index()]
    }

    /// The sizes of the messages that `history` has added since `start`.
    pub(crate) fn growth(
        &self,
        store: &Store,
        history: History,
        start: History,
        sizes: &mut Vec<i64>,
    ) {
        let of = |history: History| &self.sizes[history.index() * self.classes..][..self.classes];
        match self.classes {
            0 => sizes.push(characters(&store[history]) - characters(&store[start])),
            _ => sizes.extend(
                of(history)
                    .iter()
                    .zip(of(start))
                    .map(|(all, before)| all - before),
            ),
        }
    }

    pub(crate) fn figures_held(&self) -> usize {
        self.sizes.len()
    }
}

pub(crate) fn characters(link: &Link) -> i64 {
    link.tokens as i64 * CHARS_PER_TOKEN + link.added_chars as i64
}

/// For each meter, the characters that a history's last entry would add in a view without tools, and the rest.
pub(crate) fn metered_sizes(
    store: &Store,
    link: &Link,
    meters: &[Meter],
) -> impl Iterator<Item = [i64; 2]> {
    meters.iter().enumerate().map(move |(index, meter)| {
        let message = &store[link.entry.message];
        let whole = (store.billed_chars(link, meter)) as i64
            + store.billed_reasoning(link, index) as i64 * CHARS_PER_TOKEN;
        let text = match link.entry.part {
            Part::Whole if message.kind.is_tool_traffic() => 0,
            Part::Whole if !message.actions.is_empty() && message.text.is_empty() => 0,
            Part::Whole if !message.actions.is_empty() => {
                let tokens = meter.tokens_of(message.text) + u64::from(meter.size.per_message);
                tokens as i64 * CHARS_PER_TOKEN
            }
            _ => whole,
        };
        [text, whole - text]
    })
}
