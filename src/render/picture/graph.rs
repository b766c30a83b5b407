//! A graph of which agents can pass work to which.

use indexmap::IndexMap;
use std::collections::HashSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Graph {
    pub title: String,
    pub nodes: Vec<Node>,
    /// The edges, keyed by the indexes of their two nodes.
    pub edges: IndexMap<(usize, usize), Edge>,
    pub routes: Vec<Route>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub label: String,
    /// A smaller second line.
    pub detail: String,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Agent,
    /// A step without a model.
    Code,
    Team,
    /// No agent at all: the start, the end, or a place where edges meet.
    Junction,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Edge {
    pub labels: Vec<String>,
    pub line: Line,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Line {
    Always,
    /// A model, a condition or chance decides.
    Sometimes,
    /// Control comes back.
    Call,
    /// Nobody declared it, but it can happen.
    Implied,
}

/// A way through the graph, such as the one that leads to a fault.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Route {
    pub label: String,
    pub detail: String,
    /// The lines of the user's files that it is about, with their marks.
    pub source: String,
    pub is_error: bool,
    /// The route's edges in order, as keys of `edges`.
    pub hops: Vec<(usize, usize)>,
    /// The nodes that the route's finding is about.
    pub marked: Vec<usize>,
}

/// When this many nodes all lead to one another, their edges meet in one junction.
const SMALLEST_CLIQUE: usize = 5;

impl Graph {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..Self::default()
        }
    }

    pub(crate) fn node(&mut self, label: &str, detail: &str, shape: Shape) -> usize {
        self.nodes.push(Node {
            label: label.to_owned(),
            detail: detail.to_owned(),
            shape,
        });
        self.nodes.len() - 1
    }

    /// The junction with this label, which is added if it is new.
    pub(crate) fn junction(&mut self, label: &str) -> usize {
        let is_it = |node: &Node| node.shape == Shape::Junction && node.label == label;
        let known = self.nodes.iter().position(is_it);
        known.unwrap_or_else(|| self.node(label, "", Shape::Junction))
    }

    /// A second edge between the same nodes adds its label to the first.
    pub(crate) fn edge(&mut self, from: usize, to: usize, line: Line, label: &str) {
        let labels = Vec::new();
        let edge = self.edges.entry((from, to));
        let edge = edge.or_insert(Edge { labels, line });
        edge.line = edge.line.min(line);
        if !label.is_empty() && !edge.labels.iter().any(|known| known == label) {
            edge.labels.push(label.to_owned());
        }
    }

    /// Adds a route along the edges there are, and an implied edge for a hop that has none.
    pub(crate) fn route(&mut self, mut route: Route) {
        let mut hops = Vec::new();
        for (from, to) in std::mem::take(&mut route.hops) {
            let has = |from, to| self.edges.contains_key(&(from, to));
            let is_between = |&node: &usize| {
                self.nodes[node].shape == Shape::Junction && has(from, node) && has(node, to)
            };
            let is_answer = self
                .edges
                .get(&(to, from))
                .is_some_and(|edge| edge.line == Line::Call);
            if has(from, to) {
                hops.push((from, to));
                continue;
            }
            match (0..self.nodes.len()).find(is_between) {
                _ if is_answer => {}
                Some(junction) => hops.extend([(from, junction), (junction, to)]),
                _ => hops.push((from, to)),
            }
        }
        for &(from, to) in &hops {
            self.edge(from, to, Line::Implied, "");
        }
        self.routes.push(Route { hops, ..route });
    }

    /// Replaces each clique of nodes with a star, which is equivalent and has fewer edges.
    pub(crate) fn collapse_cliques(&mut self) {
        let mut gathered = HashSet::new();
        for first in 0..self.nodes.len() {
            let Some((clique, edge)) = self.clique_around(first, &gathered) else {
                continue;
            };
            let members: HashSet<usize> = clique.iter().copied().collect();
            self.edges.retain(|(from, to), _| {
                from == to || !members.contains(from) || !members.contains(to)
            });
            let hub = self.node("any other", &edge.labels.join(", "), Shape::Junction);
            for member in clique {
                self.edge(member, hub, edge.line, "");
                self.edge(hub, member, edge.line, "");
            }
            gathered.extend(members);
        }
    }

    /// Finds a clique of nodes, from `first` on, that are joined by the same kind of edge.
    fn clique_around(&self, first: usize, taken: &HashSet<usize>) -> Option<(Vec<usize>, Edge)> {
        let (mut clique, mut kind) = (vec![first], None);
        for node in (first + 1..self.nodes.len()).filter(|node| !taken.contains(node)) {
            let Some(edge) = kind.or_else(|| self.edges.get(&(first, node))) else {
                continue;
            };
            let is_mutual = |&member: &usize| {
                [(member, node), (node, member)]
                    .iter()
                    .all(|ends| self.edges.get(ends) == Some(edge))
            };
            if clique.iter().all(is_mutual) {
                clique.push(node);
                kind = Some(edge);
            }
        }
        let is_crowd = clique.len() >= SMALLEST_CLIQUE && !taken.contains(&first);
        Some((clique, kind.filter(|_| is_crowd)?.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn everyone_to_everyone(count: usize) -> Graph {
        let mut graph = Graph::default();
        for from in 0..count {
            graph.node("agent", "", Shape::Agent);
            for to in (0..count).filter(|&to| to != from) {
                graph.edge(from, to, Line::Sometimes, "handoff");
            }
        }
        graph
    }

    #[test]
    fn a_clique_becomes_a_star_and_a_route_passes_through_its_centre() {
        let mut graph = everyone_to_everyone(6);
        graph.collapse_cliques();
        assert_eq!((graph.nodes.len(), graph.edges.len()), (7, 12));
        let outsider = graph.node("outsider", "", Shape::Agent);
        graph.route(Route {
            label: String::new(),
            detail: String::new(),
            source: String::new(),
            is_error: true,
            hops: vec![(0, 3), (3, outsider)],
            marked: Vec::new(),
        });
        assert_eq!(graph.routes[0].hops, [(0, 6), (6, 3), (3, outsider)]);
        assert_eq!(graph.edges[&(3, outsider)].line, Line::Implied);
    }

    #[test]
    fn a_star_never_claims_an_edge_that_is_missing() {
        let mut graph = everyone_to_everyone(5);
        graph.edges.shift_remove(&(4, 2));
        let before = graph.clone();
        graph.collapse_cliques();
        assert_eq!(graph, before);
    }
}
