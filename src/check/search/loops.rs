//! The loops of a design, seen with the limits that would end them left out.

use super::graph::{Begins, Edge, Node, To};
use super::space::StateSpace;
use super::stepper::Stepper;
use super::witness::Route;
use crate::check::abstraction::state::SearchState;
use crate::scenario::plan::AgentId;
use indexmap::IndexMap;

/// Following a loop costs one run up to its limit, so only this many are followed.
const MOST_LOOPS_FOLLOWED: usize = 16;

pub(crate) struct Loops<'p> {
    pub explored: StateSpace<'p>,
    /// For each component from which no run ends: a position in `traps`.
    trap_of: Vec<Option<usize>>,
    /// The agents of each loop that nothing leads out of.
    traps: Vec<Vec<AgentId>>,
}

/// A path into a loop and once round it.
pub(crate) struct Lasso {
    pub route: Route,
    /// If no run ends from there: the agents of the loop that it stays in.
    pub trap: Option<Vec<AgentId>>,
    /// The outermost kind of turn that a step of the loop begins.
    pub begins: Begins,
}

impl<'p> Loops<'p> {
    pub(crate) fn new(explored: StateSpace<'p>) -> Self {
        let (graph, components, relevant) = (
            &explored.graph,
            &explored.components,
            &explored.model.relevant,
        );
        let may_end_by_totals = relevant.has_totals();
        let (mut trap_of, mut traps) = (Vec::<Option<usize>>::new(), Vec::new());
        for nodes in components.iter() {
            let exits = nodes
                .iter()
                .flat_map(|&node| graph.out_of(node))
                .filter(|edge| !components.is_inside(edge));
            let next_traps = exits.map(|edge| match edge.to {
                To::Node(next) => trap_of[components.of[next as usize] as usize],
                To::End(_) | To::Unexplored => None,
            });
            let trap = next_traps.reduce(|a, b| b.and(a)).unwrap_or_else(|| {
                traps.push(graph.agents_in(components, nodes));
                (!may_end_by_totals).then_some(traps.len() - 1)
            });
            trap_of.push(trap);
        }
        Loops {
            explored,
            trap_of,
            traps,
        }
    }

    fn trap_at(&self, node: Node) -> Option<&[AgentId]> {
        Some(&self.traps[self.trap_of[self.explored.components.of[node as usize] as usize]?])
    }

    /// The trap that a state of another search must end up in, if there is one.
    pub(crate) fn trap_around(
        &self,
        stepper: &mut Stepper,
        current: &SearchState,
    ) -> Option<&[AgentId]> {
        if self.traps.is_empty() {
            return None;
        }
        let (model, mut current) = (&self.explored.model, current.clone());
        model
            .counters
            .forget_others(&mut current.state, &current.turns, &model.relevant);
        let node = if current.open.is_empty() {
            0
        } else {
            *self.explored.nodes.get(&stepper.key_in(model, &current))?
        };
        self.trap_at(node)
    }

    /// One lasso for each set of agents that can loop: as a team, inside one turn, or inside a called agent's turn.
    pub(crate) fn lassos(&self) -> Vec<Lasso> {
        let graph = &self.explored.graph;
        let mut found = IndexMap::new();
        for begins in [Begins::Turn, Begins::CalledTurn, Begins::Nothing] {
            let components = graph.components(|edge| edge.begins <= begins);
            let is_on_loop = |edge: &Edge| edge.begins <= begins && components.is_inside(edge);
            let members: Vec<_> = components.iter().collect();
            let mut seen = vec![false; members.len()];
            for (index, edge) in graph
                .edges
                .iter()
                .enumerate()
                .filter(|(_, edge)| edge.begins == begins && is_on_loop(edge))
            {
                let component = components.of[edge.from as usize] as usize;
                if std::mem::replace(&mut seen[component], true)
                    || found.len() >= MOST_LOOPS_FOLLOWED
                {
                    continue;
                }
                let (agents, trap) = (
                    graph.agents_in(&components, members[component]),
                    self.trap_at(edge.from),
                );
                found
                    .entry((agents, trap, begins as u8))
                    .or_insert_with(|| {
                        let back = match edge.to {
                            To::Node(next) if next != edge.from => {
                                graph.shortest_path(next, is_on_loop, |last| {
                                    last.to == To::Node(edge.from)
                                })
                            }
                            _ => None,
                        };
                        let round: Vec<_> = std::iter::once(index)
                            .chain(back.into_iter().flatten())
                            .collect();
                        Lasso {
                            route: Route::new(graph, &graph.path_to(edge.from), &round),
                            trap: trap.map(<[_]>::to_vec),
                            begins,
                        }
                    });
            }
        }
        found.into_values().collect()
    }
}
