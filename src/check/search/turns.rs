//! Answers questions about `limits.turns` from a graph whose states leave its count out.
//!
//! Each edge knows how many turns it begins, so dynamic programming over the turns that are left takes the place of a
//! search with a state for each count.

use super::graph::{Edge, Node, To};
use super::space::StateSpace;
use fixedbitset::FixedBitSet;

/// The most edges times turns that one answer may take.
const MOST_VISITS: u64 = 8_000_000;

/// For each number of turns that are left, the value of each node.
type Layers = Vec<Vec<f64>>;

/// The value of an edge's target with the turns that it leaves, or `None` if the edge needs more than there are.
fn value_after(layers: &Layers, left: usize, edge: &Edge) -> Option<f64> {
    let layer = &layers[left.checked_sub(edge.turns as usize)?];
    Some(match edge.to {
        To::Node(next) => layer[next as usize],
        To::End(_) | To::Unexplored => 0.0,
    })
}

impl StateSpace<'_> {
    /// Whether the edges count exactly what the limit does, and the answers below are affordable.
    pub(crate) fn can_count_turns(&self, limit: u64) -> bool {
        let (graph, plan) = (&self.graph, self.model.plan);
        let has_loop_within_turn = || {
            let components = graph.components(|edge| edge.turns == 0);
            let mut edges = graph.edges.iter();
            edges.any(|edge| edge.turns == 0 && components.is_inside(edge))
        };
        graph.is_complete
            && plan.teams.len() == 1
            && plan.requests.len() == 1
            && (graph.edges.len() as u64).saturating_mul(limit) <= MOST_VISITS
            && !has_loop_within_turn()
    }

    /// Whether a search that counted turns up to the limit would have more states than this.
    pub(crate) fn outgrows_with_turns(&self, limit: u64, states: usize) -> bool {
        let position =
            |node: Node, taken: u64| node as usize * (limit as usize + 1) + taken as usize;
        let mut seen = FixedBitSet::with_capacity(position(self.graph.node_count() as Node, 0));
        let (mut waiting, mut found) = (vec![(0, 0)], 1);
        while let Some((node, taken)) = waiting.pop().filter(|_| found <= states) {
            for edge in self.graph.out_of(node) {
                let taken = taken + u64::from(edge.turns);
                if let To::Node(next) = edge.to
                    && taken <= limit
                    && !seen.put(position(next, taken))
                {
                    waiting.push((next, taken));
                    found += 1;
                }
            }
        }
        found > states
    }

    /// The probability that a run reaches the limit, under the order that makes it likeliest.
    pub(crate) fn chance_to_reach(&self, limit: u64) -> f64 {
        let layers = self.by_turns_left(limit, |layers, left, node| {
            let of_edge =
                |edge: &Edge| edge.probability * value_after(layers, left, edge).unwrap_or(1.0);
            let actions = self.graph.actions(node);
            actions
                .map(|edges| edges.iter().map(of_edge).sum())
                .fold(0.0, f64::max)
        });
        layers[limit as usize][0]
    }

    /// The greatest reward of a run in which no work runs in parallel, so that a step which meets the limit does nothing.
    pub(crate) fn most_before_limit(&self, limit: u64, reward: impl Fn(&Edge) -> f64) -> f64 {
        let layers = self.by_turns_left(limit, |layers, left, node| {
            let of_edge = |edge: &Edge| Some(reward(edge) + value_after(layers, left, edge)?);
            self.graph
                .out_of(node)
                .iter()
                .filter_map(of_edge)
                .fold(0.0, f64::max)
        });
        layers[limit as usize][0]
    }

    /// An upper bound on the reward of any run, and the edges of the run that comes nearest. Without a limit, the graph must have no cycle.
    pub(crate) fn heaviest_path(
        &self,
        limit: Option<u64>,
        reward: impl Fn(&Edge) -> f64,
    ) -> (f64, Vec<usize>) {
        let edges = |node| {
            let edges = self.graph.out_of(node).iter();
            edges.map(|edge| Edge {
                turns: edge.turns * u32::from(limit.is_some()),
                ..*edge
            })
        };
        // A step that meets the limit may have done other work first, so its reward counts.
        let best = |layers: &Layers, left: usize, node: Node| {
            let valued = edges(node).map(|edge| {
                let rest = value_after(layers, left, &edge).unwrap_or(0.0);
                (reward(&edge) + rest, edge)
            });
            valued.max_by(|one, other| one.0.total_cmp(&other.0))
        };
        let update = |layers: &Layers, left, node| best(layers, left, node).map_or(0.0, |it| it.0);
        let layers = match limit {
            Some(limit) => self.by_turns_left(limit, update),
            None => self.solve(
                0,
                self.components.iter().flatten().copied().collect(),
                update,
            ),
        };
        let (mut path, mut at) = (Vec::new(), Some((layers.len() - 1, 0)));
        while let Some((left, (_, edge))) =
            at.and_then(|(left, node)| Some((left, best(&layers, left, node)?)))
        {
            path.push(edge.id as usize);
            at = match edge.to {
                To::Node(next) => left
                    .checked_sub(edge.turns as usize)
                    .map(|left| (left, next)),
                To::End(_) | To::Unexplored => None,
            };
        }
        (layers[layers.len() - 1][0], path)
    }

    fn by_turns_left(&self, limit: u64, update: impl Fn(&Layers, usize, Node) -> f64) -> Layers {
        let within_turn = self.graph.components(|edge| edge.turns == 0);
        self.solve(
            limit,
            within_turn.iter().flatten().copied().collect(),
            update,
        )
    }

    /// In `order`, each node comes after those of its own layer that its value depends on.
    fn solve(
        &self,
        limit: u64,
        order: Vec<Node>,
        update: impl Fn(&Layers, usize, Node) -> f64,
    ) -> Layers {
        let mut layers = Layers::new();
        for left in 0..=limit as usize {
            layers.push(vec![0.0; order.len()]);
            for &node in &order {
                layers[left][node as usize] = update(&layers, left, node);
            }
        }
        layers
    }
}
