//! Where a scenario starts, and its edges.

use indexmap::{IndexMap, IndexSet};

use super::{Writer, one_or_many};
use crate::mapping::construct::SettingPlace;
use crate::scan::{Framework, HandoffKind, Pattern, Pick, Route, Team};

impl Writer<'_> {
    /// A scenario's `start` cannot be a choice, so a code step makes it.
    pub(super) fn needs_entry_step(&self) -> bool {
        self.team
            .routes
            .iter()
            .any(|route| route.from.is_empty() && route.pick != Pick::All)
    }

    pub(super) fn order(&mut self, steps: &[String], entry_step: Option<String>) {
        let team = self.team;
        let mut entries: IndexSet<String> = team.entries().map(|name| self.name(name)).collect();
        entries.retain(|name| !self.nested.contains(name));
        let mut entries = entry_step
            .clone()
            .map_or(Vec::from_iter(entries), |step| vec![step]);
        if team.is_configured() {
            self.section("input:  # each agent takes requests of its own");
            for agent in &team.agents {
                self.line(
                    1,
                    format_args!("- {{text: Begin., start: {}}}", self.name(&agent.name)),
                    &agent.site,
                );
            }
        } else if !matches!(self.pattern, Pattern::Selector | Pattern::Subagents) {
            if entries.is_empty() && team.agents.len() > 1 {
                self.doubt(
                    &team.site,
                    "where a run starts was not found, so it starts with the first agent",
                );
            }
            entries.extend(
                self.agent_names
                    .values()
                    .find(|name| !self.nested.contains(*name))
                    .filter(|_| entries.is_empty())
                    .cloned(),
            );
            self.section(format_args!("start: {}", one_or_many(&entries)));
        }
        if self.pattern != Pattern::Static {
            return;
        }
        let heading = self.lines.len();
        self.line(0, "graph:", &team.site);
        for pair in steps.windows(2) {
            self.cited(
                1,
                format_args!("- {{from: {}, to: {}}}", pair[0], pair[1]),
                &team.site,
            );
        }
        if steps.is_empty() && team.agents.iter().all(|agent| agent.nested.is_none()) {
            self.edges(entry_step);
        }
        if self.lines.len() == heading + 1 {
            self.lines[heading].0 += " []";
        }
    }

    fn edges(&mut self, entry_step: Option<String>) {
        let routes = self.routes();
        let mut transfers: IndexMap<&[String], Route> = IndexMap::new();
        for route in &routes {
            match (route.from.is_empty(), &entry_step) {
                (true, None) => {}
                (true, Some(step)) => self.edge(step, route),
                _ if route.kind == HandoffKind::Transfer => {
                    let all = transfers.entry(&route.from).or_insert_with(|| Route {
                        to: Vec::new(),
                        may_end: true,
                        ..route.clone()
                    });
                    all.to.extend(route.to.iter().cloned());
                }
                _ => self.edge(&self.names(&route.from), route),
            }
        }
        transfers
            .iter()
            .for_each(|(from, route)| self.edge(&self.names(from), route));
    }

    /// Where every message is a turn of its own, an executor that could send into several loops at once would double
    /// the work on each round. Such code nearly always addresses one of them.
    fn routes(&mut self) -> Vec<Route> {
        let team = self.team;
        let mut routes: Vec<Route> = team
            .routes
            .iter()
            .filter(|route| !route.kind.returns())
            .cloned()
            .collect();
        for agent in team
            .agents
            .iter()
            .filter(|_| team.framework == Framework::Maf)
        {
            let may_loop = |route: &Route| {
                route.pick == Pick::Some
                    && route.from == [agent.name.as_str()]
                    && leads_to(team, route, &agent.name)
            };
            let looping: Vec<&Route> = team.routes.iter().filter(|route| may_loop(route)).collect();
            let to: Vec<String> = looping.iter().flat_map(|route| route.to.clone()).collect();
            if let [first, ..] = looping[..]
                && to.len() > 1
            {
                self.doubt(
                    &first.site,
                    format!("`{}` is taken to send to one agent at a time", agent.name),
                );
                routes.retain(|route| !may_loop(route));
                routes.push(Route {
                    to,
                    pick: Pick::One,
                    ..first.clone()
                });
            }
        }
        routes
    }

    fn names(&self, agents: &[String]) -> String {
        one_or_many(
            &agents
                .iter()
                .map(|agent| self.name(agent))
                .collect::<Vec<_>>(),
        )
    }

    fn edge(&mut self, from: &str, route: &Route) {
        let settings = self.known_settings(&route.settings, SettingPlace::Edge);
        let settings: Vec<String> = settings.into_iter().map(|(text, _)| text).collect();
        let settings = if settings.is_empty() {
            String::new()
        } else {
            format!(", settings: {{{}}}", settings.join(", "))
        };
        let named: IndexSet<String> = route.to.iter().map(|name| self.name(name)).collect();
        let ends = (route.may_end || named.is_empty()).then(|| "end".to_owned());
        let targets: Vec<String> = named.iter().cloned().chain(ends).collect();
        let edges = match route.pick {
            _ if targets.len() == 1 => vec![format!("to: {}", targets[0])],
            Pick::All => vec![format!("to: {}", one_or_many(&targets))],
            Pick::One => vec![format!("one_of: {}", one_or_many(&targets))],
            Pick::Some => named
                .iter()
                .map(|target| format!("one_of: [{target}, end]"))
                .collect(),
        };
        edges.iter().for_each(|edge| {
            self.cited(
                1,
                format_args!("- {{from: {from}, {edge}{settings}}}"),
                &route.site,
            )
        });
    }
}

/// Whether a run that takes the route can come to this agent.
fn leads_to(team: &Team, route: &Route, agent: &String) -> bool {
    let mut reached: IndexSet<&String> = route.to.iter().collect();
    let mut next = 0;
    while let Some(&from) = reached.get_index(next) {
        let onward = team.routes.iter().filter(|route| route.from.contains(from));
        reached.extend(onward.flat_map(|route| &route.to));
        next += 1;
    }
    reached.contains(agent)
}
