//! Random choices, taken from a seed or from the tape of an earlier run.

use super::Tape;
use crate::engine::{Choice, ChoiceSource};
use crate::scenario::Plan;
use crate::scenario::plan::{DrawSiteId, Drawn};

/// Each draw is a hash of the seed, the conversation, the site, and how often that site has been drawn from.
pub(crate) struct SeededChoices {
    key: u64,
    /// For each site, its hash and its draws so far.
    sites: Vec<(u64, u64)>,
}

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// The finaliser of SplitMix64.
fn mix(mut z: u64) -> u64 {
    z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

impl SeededChoices {
    pub(crate) fn new(plan: &Plan, seed: u64) -> Self {
        let mut choice_source = SeededChoices {
            key: 0,
            sites: plan.sites.iter().map(|site| (mix(site.hash), 0)).collect(),
        };
        choice_source.reseed(seed, 0);
        choice_source
    }

    /// Resets all draw counts. A single run is conversation 0.
    pub(crate) fn reseed(&mut self, seed: u64, conversation: u64) {
        self.key = mix(mix(seed.wrapping_add(GOLDEN_RATIO)) ^ conversation);
        self.sites.iter_mut().for_each(|(_, draws)| *draws = 0);
    }

    /// Draws a number strictly between 0 and 1.
    fn unit(&mut self, site: DrawSiteId) -> f64 {
        let (hash, draws) = &mut self.sites[site.index()];
        *draws += 1;
        let bits = mix((self.key ^ *hash).wrapping_add(draws.wrapping_mul(GOLDEN_RATIO)));
        unit_of(bits)
    }
}

impl ChoiceSource for SeededChoices {
    fn choose(&mut self, choice: Choice) -> usize {
        choice.option_at(self.unit(choice.site))
    }

    fn amount(&mut self, drawn: &Drawn) -> f64 {
        drawn.quantity.quantile(self.unit(drawn.site))
    }

    fn unrecorded(&mut self, site: DrawSiteId) -> f64 {
        self.unit(site)
    }
}

/// A random stream for draws that belong to no conversation, such as arrival times.
pub(crate) struct Stream(u64);

impl Stream {
    pub(crate) fn new(seed: u64, purpose: &str) -> Self {
        let bytes = purpose.bytes().map(u64::from);
        Stream(bytes.fold(mix(!seed), |key, byte| mix(key.wrapping_add(byte))))
    }

    /// Draws a number strictly between 0 and 1.
    pub(crate) fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(GOLDEN_RATIO);
        unit_of(mix(self.0))
    }
}

fn unit_of(bits: u64) -> f64 {
    ((bits >> 12) as i64 as f64 + 0.5) / (1u64 << 52) as f64
}

/// Follows a tape's choices and amounts while they last, then the seed.
pub(crate) struct TapedChoices<'t> {
    seeded: SeededChoices,
    choices: std::slice::Iter<'t, u32>,
    amounts: std::slice::Iter<'t, f64>,
}

impl<'t> TapedChoices<'t> {
    pub(crate) fn new(plan: &Plan, seed: u64, tape: &'t Tape) -> Self {
        TapedChoices {
            seeded: SeededChoices::new(plan, seed),
            choices: tape.choices.iter(),
            amounts: tape.amounts.iter(),
        }
    }
}

impl ChoiceSource for TapedChoices<'_> {
    fn choose(&mut self, choice: Choice) -> usize {
        let seeded = self.seeded.choose(choice);
        let is_possible = |&taped: &usize| {
            choice
                .weights
                .get(taped)
                .is_some_and(|&weight| weight > 0.0)
        };
        self.choices
            .next()
            .map(|&taped| taped as usize)
            .filter(is_possible)
            .unwrap_or(seeded)
    }

    fn amount(&mut self, drawn: &Drawn) -> f64 {
        let seeded = self.seeded.amount(drawn);
        self.amounts.next().map_or(seeded, |taped| {
            taped.clamp(drawn.quantity.least(), drawn.quantity.most().min(1e12))
        })
    }

    fn unrecorded(&mut self, site: DrawSiteId) -> f64 {
        self.seeded.unrecorded(site)
    }
}
