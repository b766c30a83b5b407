//! Sizes and durations that vary. Every sample is a quantile, so one uniform draw decides it.

/// Tokens or milliseconds.
#[derive(Clone, Debug, PartialEq)]
pub enum Quantity {
    Fixed(f64),
    /// Uniform; with `whole`, over the integers from `low` to `high`.
    Between {
        low: f64,
        high: f64,
        whole: bool,
    },
    LogNormal {
        median: f64,
        sigma: f64,
    },
    Exponential {
        mean: f64,
    },
    /// Equally likely values, in rising order.
    OneOf(Vec<f64>),
    /// The lowest `share` of a quantity, none of which exceeds `cap`: the runs that beat a timeout.
    Below {
        whole: Box<Quantity>,
        share: f64,
        cap: f64,
    },
}

/// The 95th percentile of the standard normal distribution.
const Z_95: f64 = 1.644_853_626_951_472_2;

impl Quantity {
    pub fn log_normal(median: f64, p95: f64) -> Quantity {
        match libm::log(p95 / median) / Z_95 {
            0.0 => Quantity::Fixed(median),
            sigma => Quantity::LogNormal { median, sigma },
        }
    }

    /// The value that a share `u` of samples stays under, for `u` strictly between 0 and 1.
    pub fn quantile(&self, u: f64) -> f64 {
        match self {
            Self::Fixed(value) => *value,
            Self::Between {
                low,
                high,
                whole: true,
            } => low + (u * (high - low + 1.0)) as u64 as f64,
            Self::Between { low, high, .. } => low + u * (high - low),
            Self::LogNormal { median, sigma } => median * libm::exp(sigma * normal_quantile(u)),
            Self::Exponential { mean } => -mean * libm::log1p(-u),
            Self::OneOf(values) => {
                values[((u * values.len() as f64) as usize).min(values.len() - 1)]
            }
            Self::Below { whole, share, cap } => whole.quantile(u * share).min(*cap),
        }
    }

    /// The share of samples that are at most `x`.
    pub fn share_up_to(&self, x: f64) -> f64 {
        let share = match self {
            Self::Fixed(value) => f64::from(*value <= x),
            Self::Between {
                low,
                high,
                whole: true,
            } => (x.floor() - low + 1.0) / (high - low + 1.0),
            Self::Between { low, high, .. } => (x - low) / (high - low),
            Self::LogNormal { median, sigma } => {
                0.5 * libm::erfc(-libm::log(x / median) / sigma / std::f64::consts::SQRT_2)
            }
            Self::Exponential { mean } => -libm::expm1(-x / mean),
            Self::OneOf(values) => {
                values.partition_point(|&value| value <= x) as f64 / values.len() as f64
            }
            Self::Below { whole, share, .. } => whole.share_up_to(x) / share,
        };
        share.clamp(0.0, 1.0)
    }

    pub fn least(&self) -> f64 {
        match self {
            Self::Fixed(value) | Self::Between { low: value, .. } => *value,
            Self::LogNormal { .. } | Self::Exponential { .. } => 0.0,
            Self::OneOf(values) => values[0],
            Self::Below { whole, .. } => whole.least(),
        }
    }

    /// Infinite for a quantity with a tail.
    pub fn most(&self) -> f64 {
        match self {
            Self::Fixed(value) | Self::Between { high: value, .. } => *value,
            Self::LogNormal { .. } | Self::Exponential { .. } => f64::INFINITY,
            Self::OneOf(values) => values[values.len() - 1],
            Self::Below { whole, cap, .. } => whole.most().min(*cap),
        }
    }

    /// A value in the middle that can be drawn.
    pub fn typical(&self) -> f64 {
        match self {
            Self::OneOf(_) | Self::Below { .. } => self.quantile(0.5),
            _ => self.mean(),
        }
    }

    pub fn mean(&self) -> f64 {
        const SLICES: u32 = 1_000;
        match self {
            Self::Fixed(mean) | Self::Exponential { mean } => *mean,
            Self::Between { low, high, .. } => (low + high) / 2.0,
            Self::LogNormal { median, sigma } => median * libm::exp(sigma * sigma / 2.0),
            Self::OneOf(values) => values.iter().sum::<f64>() / values.len() as f64,
            Self::Below { .. } => {
                let middles = (0..SLICES).map(|slice| (f64::from(slice) + 0.5) / f64::from(SLICES));
                middles.map(|u| self.quantile(u)).sum::<f64>() / f64::from(SLICES)
            }
        }
    }
}

/// The inverse of the standard normal distribution, by Acklam's rational approximation
/// (relative error under 1.2e-9).
fn normal_quantile(u: f64) -> f64 {
    const TAIL: f64 = 0.02425;
    const A: [f64; 6] = [
        -39.696_830_286_653_76,
        220.946_098_424_520_5,
        -275.928_510_446_968_7,
        138.357_751_867_269,
        -30.664_798_066_147_16,
        2.506_628_277_459_239,
    ];
    const B: [f64; 6] = [
        -54.476_098_798_224_06,
        161.585_836_858_040_9,
        -155.698_979_859_886_6,
        66.801_311_887_719_72,
        -13.280_681_552_885_72,
        1.0,
    ];
    const C: [f64; 6] = [
        -0.007_784_894_002_430_293,
        -0.322_396_458_041_136_5,
        -2.400_758_277_161_838,
        -2.549_732_539_343_734,
        4.374_664_141_464_968,
        2.938_163_982_698_783,
    ];
    const D: [f64; 5] = [
        0.007_784_695_709_041_462,
        0.322_467_129_070_039_8,
        2.445_134_137_142_996,
        3.754_408_661_907_416,
        1.0,
    ];
    let polynomial =
        |terms: &[f64], x: f64| terms[1..].iter().fold(terms[0], |sum, term| sum * x + term);
    let lower_tail = |u: f64| {
        let q = (-2.0 * libm::log(u)).sqrt();
        polynomial(&C, q) / polynomial(&D, q)
    };
    if u < TAIL {
        lower_tail(u)
    } else if u > 1.0 - TAIL {
        -lower_tail(1.0 - u)
    } else {
        let q = u - 0.5;
        q * polynomial(&A, q * q) / polynomial(&B, q * q)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_quantiles_match_the_tables() {
        for (u, z) in [
            (0.5, 0.0),
            (0.975, 1.959_964),
            (0.001, -3.090_232),
            (0.999_999, 4.753_424),
        ] {
            assert!((normal_quantile(u) - z).abs() < 1e-6, "{u}");
        }
    }

    #[test]
    fn a_log_normal_has_the_stated_median_and_p95() {
        let latency = Quantity::log_normal(2_000.0, 6_000.0);
        assert!((latency.quantile(0.5) - 2_000.0).abs() < 1e-3);
        assert!((latency.quantile(0.95) - 6_000.0).abs() < 1e-3);
        assert!((latency.share_up_to(6_000.0) - 0.95).abs() < 1e-9);
    }

    #[test]
    fn whole_ranges_reach_both_ends() {
        let size = Quantity::Between {
            low: 3.0,
            high: 5.0,
            whole: true,
        };
        assert_eq!([0.01, 0.5, 0.99].map(|u| size.quantile(u)), [3.0, 4.0, 5.0]);
    }
}
