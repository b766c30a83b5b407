//! The states that a search has found, and the steps between them.

use super::step_size::StepSize;
use super::stepper::Picks;
use crate::check::occurrence::{Cause, Occurrence};
use crate::engine::{Fact, OutcomeKind};
use crate::scenario::plan::{AgentId, TeamId};
use crate::source::yaml::Place;
use indexmap::{IndexMap, IndexSet};
use std::collections::{HashMap, VecDeque};
use std::ops::Range;

/// A state's number. The start is 0, and nearer states come first.
pub(crate) type Node = u32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum To {
    Node(Node),
    End(OutcomeKind),
    /// A state that the search's budget left out.
    Unexplored,
}

/// The outermost kind of turn that a step begins.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Begins {
    Nothing,
    CalledTurn,
    Turn,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    /// Its position in `Graph::edges`.
    pub id: u32,
    pub from: Node,
    pub to: To,
    /// The position of the answered request among the open ones.
    pub action: u32,
    /// The probability of this edge, given its action.
    pub probability: f64,
    /// A position in `Graph::picks`.
    pub picks: u32,
    /// A position in `Graph::cause_lists`.
    pub causes: u32,
    pub calls: u32,
    /// What this step adds to the count of `limits.turns`. It is an upper bound where teams are nested.
    pub turns: u32,
    /// An upper bound on how much this step adds to any counter.
    pub load: u32,
    /// The agent whose request is answered.
    pub agent: AgentId,
    pub begins: Begins,
    pub is_postponed: bool,
}

impl Edge {
    /// The run ends here, and has not completed.
    pub(crate) fn fails(&self) -> bool {
        matches!(self.to, To::End(kind) if kind != OutcomeKind::Completed)
    }
}

/// What a step has done, in the scenario's own terms.
#[derive(Default)]
pub(crate) struct StepRecord {
    pub applied: Vec<Place>,
    /// Each team that has begun waves, and how many.
    pub waves: Vec<(TeamId, u32)>,
}

impl StepRecord {
    pub(crate) fn of(facts: &[Fact]) -> StepRecord {
        let mut waves = IndexMap::new();
        for fact in facts {
            if let Fact::Wave(team) = *fact {
                *waves.entry(team).or_default() += 1;
            }
        }
        StepRecord {
            applied: facts.iter().filter_map(Fact::applied).collect(),
            waves: waves.into_iter().collect(),
        }
    }
}

/// The first occurrence of a cause.
pub(crate) struct FirstOccurrence {
    pub occurrence: Occurrence,
    pub edge: usize,
    /// The agents of this occurrence and of all later ones.
    pub agents: IndexSet<AgentId>,
}

#[derive(Default)]
pub(crate) struct Graph {
    /// Sorted by source, then by action.
    pub edges: Vec<Edge>,
    /// Where each node's edges begin, and where the last one's end.
    pub starts: Vec<u32>,
    /// The edge by which each node was found.
    pub found_by: Vec<u32>,
    /// One for each edge, if the model asks for them.
    pub records: Vec<StepRecord>,
    /// One for each edge, if the model sizes texts.
    pub sizes: Vec<StepSize>,
    pub picks: IndexSet<Picks>,
    /// Positions in `causes`.
    pub cause_lists: IndexSet<Vec<usize>>,
    pub causes: IndexMap<Cause, FirstOccurrence>,
    pub is_complete: bool,
    pub has_unknown_odds: bool,
    /// Some node has more than one request that may go next.
    pub has_orders: bool,
    /// The pairs of open requests whose turns were tried in one order, though the other may reorder a list.
    pub untried_swaps: Vec<(Node, [usize; 2])>,
}

/// The strongly connected components, in reverse topological order.
pub(crate) struct Components {
    pub of: Vec<u32>,
    nodes: Vec<Node>,
    ends: Vec<u32>,
}

impl Components {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[Node]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts
            .zip(&self.ends)
            .map(|(&start, &end)| &self.nodes[start as usize..end as usize])
    }

    pub(crate) fn is_inside(&self, edge: &Edge) -> bool {
        matches!(edge.to, To::Node(to) if self.of[to as usize] == self.of[edge.from as usize])
    }
}

impl Graph {
    pub(crate) fn node_count(&self) -> usize {
        self.found_by.len()
    }

    pub(crate) fn range(&self, node: Node) -> Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    pub(crate) fn out_of(&self, node: Node) -> &[Edge] {
        &self.edges[self.range(node)]
    }

    pub(crate) fn actions(&self, node: Node) -> impl DoubleEndedIterator<Item = &[Edge]> {
        self.out_of(node).chunk_by(|a, b| a.action == b.action)
    }

    pub(crate) fn causes_of(&self, edge: &Edge) -> impl Iterator<Item = &Cause> {
        self.cause_lists[edge.causes as usize]
            .iter()
            .filter_map(|&index| Some(self.causes.get_index(index)?.0))
    }

    /// The edges of a shortest run to a node.
    pub(crate) fn path_to(&self, mut node: Node) -> Vec<usize> {
        let mut path = Vec::new();
        while node != 0 {
            path.push(self.found_by[node as usize] as usize);
            node = self.edges[self.found_by[node as usize] as usize].from;
        }
        path.reverse();
        path
    }

    pub(crate) fn path_through(&self, edge: usize) -> Vec<usize> {
        let mut path = self.path_to(self.edges[edge].from);
        path.push(edge);
        path
    }

    /// A shortest path along `allowed` edges whose last one is a `goal`.
    pub(crate) fn shortest_path(
        &self,
        start: Node,
        allowed: impl Fn(&Edge) -> bool,
        goal: impl Fn(&Edge) -> bool,
    ) -> Option<Vec<usize>> {
        let (mut came_by, mut waiting) = (HashMap::from([(start, None)]), VecDeque::from([start]));
        while let Some(node) = waiting.pop_front() {
            for index in self
                .range(node)
                .filter(|&index| allowed(&self.edges[index]))
            {
                if goal(&self.edges[index]) {
                    let mut shortest_path: Vec<_> =
                        std::iter::successors(Some(index), |&edge| came_by[&self.edges[edge].from])
                            .collect();
                    shortest_path.reverse();
                    return Some(shortest_path);
                }
                if let To::Node(next) = self.edges[index].to {
                    came_by.entry(next).or_insert_with(|| {
                        waiting.push_back(next);
                        Some(index)
                    });
                }
            }
        }
        None
    }

    /// The components over the `allowed` edges, by Tarjan's algorithm.
    pub(crate) fn components(&self, allowed: impl Fn(&Edge) -> bool) -> Components {
        const NONE: u32 = u32::MAX;
        let count = self.node_count();
        let mut found = Components {
            of: vec![NONE; count],
            nodes: Vec::with_capacity(count),
            ends: Vec::new(),
        };
        let (mut number, mut low, mut numbered) = (vec![NONE; count], vec![0; count], 0);
        let (mut unplaced, mut path) = (Vec::new(), Vec::new());
        for root in 0..count {
            if number[root] == NONE {
                path.push((root, self.range(root as Node)));
            }
            while let Some((node, edges)) = path.last_mut() {
                let node = *node;
                if number[node] == NONE {
                    (number[node], low[node]) = (numbered, numbered);
                    numbered += 1;
                    unplaced.push(node as Node);
                }
                if let Some(edge) = edges.next().map(|index| &self.edges[index]) {
                    match edge.to {
                        To::Node(next) if allowed(edge) && number[next as usize] == NONE => {
                            path.push((next as usize, self.range(next)))
                        }
                        To::Node(next) if allowed(edge) && found.of[next as usize] == NONE => {
                            low[node] = low[node].min(number[next as usize])
                        }
                        _ => {}
                    }
                    continue;
                }
                path.pop();
                if let Some(&(parent, _)) = path.last() {
                    low[parent] = low[parent].min(low[node]);
                }
                if low[node] == number[node] {
                    let first = unplaced
                        .iter()
                        .rposition(|&other| other as usize == node)
                        .unwrap_or(0);
                    for member in unplaced.drain(first..).rev() {
                        found.of[member as usize] = found.ends.len() as u32;
                        found.nodes.push(member);
                    }
                    found.ends.push(found.nodes.len() as u32);
                }
            }
        }
        found
    }

    /// Whether a component is a trap: a bottom component, which no step leads out of.
    pub(crate) fn is_trap(&self, components: &Components, nodes: &[Node]) -> bool {
        nodes
            .iter()
            .flat_map(|&node| self.out_of(node))
            .all(|edge| components.is_inside(edge))
    }

    /// The agents that act within a component, in the order of their ids.
    pub(crate) fn agents_in(&self, components: &Components, nodes: &[Node]) -> Vec<AgentId> {
        let edges = nodes
            .iter()
            .flat_map(|&node| self.out_of(node))
            .filter(|edge| components.is_inside(edge));
        edges
            .map(|edge| edge.agent)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }
}
