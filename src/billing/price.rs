//! The one place that prices a model call.
//!
//! Cost is not linear in tokens, so callers price each call whole, and never a sum of usages.

/// The tokens of one model call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Usage {
    /// The whole prompt, with what is read from the cache and written to it.
    pub input_tokens: u64,
    /// The reply, with its reasoning.
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    pub reasoning_tokens: u64,
}

impl Usage {
    /// The same call without a cache.
    pub(crate) fn uncached(self) -> Usage {
        Usage {
            cache_read_tokens: 0,
            cache_write_tokens: 0,
            ..self
        }
    }
}

/// US dollars per token. A read never costs more than fresh input, and a write never less.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rates {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

impl Rates {
    pub(crate) fn new(input: f64, output: f64, read: Option<f64>, write: Option<f64>) -> Rates {
        Rates {
            input,
            output,
            cache_read: read.map_or(input, |read| read.min(input)),
            cache_write: write.map_or(input, |write| write.max(input)),
        }
    }

    fn each(self) -> [f64; 4] {
        [self.input, self.output, self.cache_read, self.cache_write]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Price {
    pub base: Rates,
    /// In rising order, the input sizes above which the whole call has other rates.
    pub tiers: Vec<(u64, Rates)>,
}

impl Price {
    #[inline(always)]
    pub(crate) fn rates_at(&self, input_tokens: u64) -> &Rates {
        let mut tiers = self.tiers.iter().rev();
        let tier = tiers.find(|(above, _)| input_tokens > *above);
        tier.map_or(&self.base, |(_, rates)| rates)
    }

    /// Returns the cost of one call in US dollars.
    #[inline(always)]
    pub(crate) fn cost_usd(&self, usage: Usage) -> f64 {
        let rates = self.rates_at(usage.input_tokens);
        let (read, written) = (usage.cache_read_tokens, usage.cache_write_tokens);
        let output = usage.output_tokens as f64 * rates.output;
        if read | written == 0 {
            return usage.input_tokens as f64 * rates.input + output;
        }
        let fresh = usage.input_tokens.saturating_sub(read);
        fresh.saturating_sub(written) as f64 * rates.input
            + read as f64 * rates.cache_read
            + written as f64 * rates.cache_write
            + output
    }

    /// No call with at most this many tokens costs more, whatever its tier and its use of the cache.
    pub(crate) fn upper_bound_usd(&self, input_tokens: u64, output_tokens: u64) -> f64 {
        let tiers = self.tiers.iter().filter(|(above, _)| input_tokens > *above);
        let rates = tiers.map(|(_, rates)| rates).chain([&self.base]);
        let cost = |rates: &Rates| {
            input_tokens as f64 * rates.cache_write + output_tokens as f64 * rates.output
        };
        rates.map(cost).fold(0.0, f64::max)
    }

    pub(crate) fn has_cache_rates(&self) -> bool {
        self.base.cache_read < self.base.input
    }

    /// Makes a write to the cache cost this many times as much as fresh input.
    pub(crate) fn set_write_factor(&mut self, factor: f64) {
        let tiers = self.tiers.iter_mut().map(|(_, rates)| rates);
        for rates in tiers.chain([&mut self.base]) {
            rates.cache_write = rates.input * factor;
        }
    }

    /// Whether no tier lowers a rate, so that a larger call never costs less.
    pub(crate) fn rises_with_size(&self) -> bool {
        let tiers = self.tiers.iter().map(|(_, rates)| rates.each());
        let all = std::iter::once(self.base.each()).chain(tiers);
        all.is_sorted_by(|low, high| low.iter().zip(high).all(|(low, high)| low <= high))
    }
}

/// Rounds dollars to twelve places.
pub(crate) fn without_float_noise(usd: f64) -> f64 {
    (usd * 1e12).round() / 1e12
}
