//! Tokens, cost and time. They depend on the sizes of histories, which states do not tell apart,
//! so this walks the graph again and keeps at each node the variants that can still matter.

use super::graph::{Edge, Node, To};
use super::mixture::concentrate;
use super::space::StateSpace;
use super::stepper::{Chooser, Stepper};
use crate::check::abstraction::digest::{Digest, Key, KeyMap};
use crate::check::abstraction::model::Amounts;
use crate::check::abstraction::state::SearchState;
use crate::engine::{CacheModel, Fact, Work};
use std::collections::{BTreeMap, HashMap};

/// Input tokens, output tokens, dollars and milliseconds.
pub(crate) type Figures = [f64; 4];

/// A variant that is less likely than this adds nothing that a figure would show.
const NEGLIGIBLE: f64 = 1e-12;
/// Up to this many variants of a node are all kept for a mean.
const FEW_VARIANTS: usize = 4;
const MOST_VARIANTS: usize = 1_000;
const MOST_WORK: u64 = 20_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Objective {
    Least,
    /// The least, with all input read from the cache.
    LeastCached,
    /// The mean when the first, or else the last, open request always goes first.
    Mean {
        last_first: bool,
    },
    Most,
}

pub(crate) struct Spent {
    pub figures: Figures,
    pub has_unpriced_call: bool,
    /// Some history has reached the size at which it is shortened.
    pub is_shortened: bool,
    /// For each agent, the input tokens of its largest call.
    pub largest_inputs: Vec<u64>,
}

struct Variant {
    current: SearchState,
    shape: Key,
    sizes: Vec<i64>,
    /// What has been spent so far; for a mean, times `weight`.
    figures: Figures,
    weight: f64,
}

/// A node's variants. For a mean, the variants that share a key are merged.
#[derive(Default)]
struct Variants {
    by_key: KeyMap<Vec<usize>>,
    list: Vec<Option<Variant>>,
}

struct Pass<'a, 'p> {
    explored: &'a StateSpace<'p>,
    stepper: Stepper<'a, 'p>,
    objective: Objective,
    /// Ordered by component from the start, then by iteration of a loop.
    waiting: BTreeMap<(std::cmp::Reverse<u32>, usize, Node), Variants>,
    /// For a least figure: what the variants of each node have been on earlier iterations of a loop.
    earlier: HashMap<Node, Vec<(Key, Vec<i64>, Figures)>>,
    result: Option<Figures>,
    has_unpriced_call: bool,
    is_shortened: bool,
    largest_inputs: Vec<u64>,
}

/// `None` if there are too many variants, or if at these amounts a run leaves the graph.
pub(crate) fn measure(explored: &StateSpace, objective: Objective) -> Option<Spent> {
    let mut pass = Pass {
        explored,
        stepper: Stepper::new(&explored.model, true),
        objective,
        waiting: BTreeMap::new(),
        earlier: HashMap::new(),
        result: None,
        has_unpriced_call: false,
        is_shortened: false,
        largest_inputs: vec![0; explored.model.plan.agents.len()],
    };
    pass.stepper.engine.cache.model = match objective {
        Objective::LeastCached => CacheModel::AlwaysHits,
        _ => CacheModel::NeverHits,
    };
    let start = Variant {
        current: SearchState::start(explored.model.plan),
        shape: 0,
        sizes: Vec::new(),
        figures: [0.0; 4],
        weight: 1.0,
    };
    pass.add(0, 0, start);
    while let Some(((_, lap, node), variants)) = pass.waiting.pop_first() {
        let variants = pass.thin_out(variants);
        if variants.len() > MOST_VARIANTS {
            return None;
        }
        let edges = match objective {
            Objective::Mean { last_first: false } => explored.graph.actions(node).next()?,
            Objective::Mean { last_first: true } => explored.graph.actions(node).next_back()?,
            _ => explored.graph.out_of(node),
        };
        for variant in variants {
            if pass.may_matter(&variant, lap) && pass.is_new(node, &variant) {
                edges
                    .iter()
                    .try_for_each(|edge| pass.follow(&variant, edge, lap))?;
            }
        }
    }
    Some(Spent {
        figures: pass.result?,
        has_unpriced_call: pass.has_unpriced_call,
        is_shortened: pass.is_shortened,
        largest_inputs: pass.largest_inputs,
    })
}

impl Pass<'_, '_> {
    /// What is still to be spent is linear in the sizes, so a few variants with the same mean sizes stand for all.
    fn thin_out(&mut self, variants: Variants) -> Vec<Variant> {
        let mut all: Vec<_> = variants.list.into_iter().flatten().collect();
        if all.len() <= FEW_VARIANTS || !matches!(self.objective, Objective::Mean { .. }) {
            return all;
        }
        all.sort_by_key(|variant| (variant.shape, variant.sizes.len()));
        for alike in all.chunk_by_mut(|a, b| (a.shape, a.sizes.len()) == (b.shape, b.sizes.len())) {
            let points: Vec<_> = alike.iter().map(|variant| &variant.sizes[..]).collect();
            let mut weights: Vec<_> = alike.iter().map(|variant| variant.weight).collect();
            self.stepper.work += concentrate(&points, &mut weights);
            let total: f64 = weights.iter().sum();
            let figures: Figures = std::array::from_fn(|index| {
                alike.iter().map(|variant| variant.figures[index]).sum()
            });
            for (variant, weight) in alike.iter_mut().zip(weights) {
                (variant.weight, variant.figures) =
                    (weight, figures.map(|figure| figure * weight / total));
            }
        }
        all.retain(|variant| variant.weight > 0.0);
        all
    }

    fn may_matter(&self, variant: &Variant, lap: usize) -> bool {
        match self.objective {
            Objective::Least | Objective::LeastCached => {
                let could_win = |best: Figures| {
                    variant
                        .figures
                        .iter()
                        .zip(best)
                        .any(|(&so_far, best)| so_far < best)
                };
                lap <= self.explored.graph.node_count() && self.result.is_none_or(could_win)
            }
            Objective::Mean { .. } => variant.weight > NEGLIGIBLE,
            Objective::Most => true,
        }
    }

    /// For a least figure, a variant adds nothing if an earlier one at its node was no larger in any way.
    fn is_new(&mut self, node: Node, variant: &Variant) -> bool {
        if !matches!(self.objective, Objective::Least | Objective::LeastCached) {
            return true;
        }
        let earlier = self.earlier.entry(node).or_default();
        let is_beaten = earlier.iter().any(|(shape, sizes, figures)| {
            *shape == variant.shape && covers((&variant.sizes, &variant.figures), (sizes, figures))
        });
        earlier
            .extend((!is_beaten).then(|| (variant.shape, variant.sizes.clone(), variant.figures)));
        !is_beaten
    }

    fn follow(&mut self, variant: &Variant, edge: &Edge, lap: usize) -> Option<()> {
        if self.stepper.work > MOST_WORK || self.stepper.is_out_of_memory() {
            return None;
        }
        let (graph, model) = (&self.explored.graph, &self.explored.model);
        let (amounts, share) = match self.objective {
            Objective::Least | Objective::LeastCached => (Amounts::Least, 1.0),
            Objective::Mean { .. } => (Amounts::Mean, edge.probability),
            Objective::Most => (Amounts::Most, 1.0),
        };
        let mut chooser = Chooser::new(model, amounts, graph.picks[edge.picks as usize].clone());
        let (current, spent) =
            self.stepper
                .step(&variant.current, edge.action as usize, &mut chooser);
        self.has_unpriced_call |= spent.unpriced;
        self.note_sizes();
        let awaited = self
            .stepper
            .engine
            .requests
            .iter()
            .filter(|_| current.state.ending.is_none());
        let added = [
            spent.input_tokens as f64,
            spent.output_tokens as f64,
            spent.priced_usd,
            awaited.map(|request| request.duration_ms).sum(),
        ];
        let figures = std::array::from_fn(|index| {
            share * (variant.figures[index] + variant.weight * added[index])
        });
        match (edge.to, &current.state.ending) {
            _ if spent.calls != u64::from(edge.calls) => return None,
            (To::Node(node), None) => {
                let print = self.stepper.fingerprint(&current);
                let lap = if self.explored.components.is_inside(edge) {
                    lap + usize::from(node <= edge.from)
                } else {
                    0
                };
                self.add(
                    node,
                    lap,
                    Variant {
                        shape: print.shape,
                        current,
                        sizes: print.sizes,
                        figures,
                        weight: share * variant.weight,
                    },
                );
            }
            (To::End(kind), Some(ending)) if ending.kind() == kind => {
                let combine = match self.objective {
                    Objective::Least | Objective::LeastCached => f64::min,
                    Objective::Mean { .. } => |a, b| a + b,
                    Objective::Most => f64::max,
                };
                self.result = Some(self.result.map_or(figures, |known| {
                    std::array::from_fn(|index| combine(known[index], figures[index]))
                }));
            }
            _ => return None,
        }
        Some(())
    }

    fn note_sizes(&mut self) {
        let engine = &self.stepper.engine;
        self.is_shortened |= engine
            .facts
            .iter()
            .any(|fact| matches!(fact, Fact::Shortened));
        for request in &engine.requests {
            if let Work::Model(call) = request.work {
                let largest = &mut self.largest_inputs[request.agent.index()];
                *largest = call.input_tokens.max(1).max(*largest);
            }
        }
    }

    fn add(&mut self, node: Node, lap: usize, variant: Variant) {
        let component = std::cmp::Reverse(self.explored.components.of[node as usize]);
        let Variants { by_key, list } = self.waiting.entry((component, lap, node)).or_default();
        let mut key = Digest::default();
        key.add((variant.shape, variant.sizes.len()));
        if let Objective::Mean { .. } = self.objective {
            key.add(&variant.sizes);
        }
        let candidates = by_key.entry(key.key()).or_default();
        self.stepper.work += (candidates.len() * variant.sizes.len() / 8) as u64;
        let dominates = |a: &Variant, b: &Variant| {
            let (high, low) = if self.objective == Objective::Most {
                (a, b)
            } else {
                (b, a)
            };
            covers((&high.sizes, &high.figures), (&low.sizes, &low.figures))
        };
        if let (Objective::Mean { .. }, Some(Some(twin))) = (
            self.objective,
            candidates.first().map(|&index| &mut list[index]),
        ) {
            twin.weight += variant.weight;
            twin.figures =
                std::array::from_fn(|index| twin.figures[index] + variant.figures[index]);
        } else if !candidates
            .iter()
            .flat_map(|&index| &list[index])
            .any(|candidate| dominates(candidate, &variant))
        {
            candidates.retain(|&index| {
                list[index]
                    .take_if(|candidate| dominates(&variant, candidate))
                    .is_none()
            });
            candidates.push(list.len());
            list.push(Some(variant));
        }
    }
}

/// Whether the first sizes and figures are each at least the second.
fn covers(high: (&[i64], &Figures), low: (&[i64], &Figures)) -> bool {
    high.0.len() == low.0.len()
        && high
            .1
            .iter()
            .zip(low.1)
            .all(|(high, low)| *high >= low - 1e-12)
        && high.0.iter().zip(low.0).all(|(high, low)| high >= low)
}
