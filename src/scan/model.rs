//! What a scan finds, as plain data.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, bail};
use indexmap::IndexSet;
use serde::Serialize;

use super::agent::{Agent, Setting, Settings};
use super::listeners::Listeners;
use super::messages::MessageGraph;
use super::misuse::Misuses;
use super::program::Program;
use super::prompts::Prompts;
use super::routes::{Handoff, HandoffKind, Route};
use super::semantics::Semantics;
use super::tasks::Task;
use super::unknown::Unknown;
use super::unsupported::Unsupported;
use crate::code::Framework;
use crate::named::named;
use crate::settings::ProjectSettings;
use crate::source::Location;

#[derive(Clone, Debug, Default)]
pub(crate) struct Scan {
    /// The folder or file that was scanned, as the user named it.
    pub path: std::path::PathBuf,
    pub teams: Vec<Team>,
    /// What could not be resolved and belongs to no team.
    pub unknown: Vec<Unknown>,
    /// Files that were skipped, or read only in part.
    pub warnings: Vec<Unknown>,
    /// Frameworks that are imported, whether or not an agent was found.
    pub imported: Vec<Framework>,
    pub unsupported: Vec<Unsupported>,
    pub source_files: usize,
    /// How many source files were left out as tests.
    pub skipped_tests: usize,
    pub settings: ProjectSettings,
    /// The comments that name this tool, and so may be meant for it.
    pub comments: Vec<Comment>,
}

#[derive(Clone, Debug)]
pub(crate) struct Comment {
    pub site: Location,
    /// It begins with the comment's marker.
    pub text: String,
    /// Its file is among those to check, and does not only supply an import.
    pub is_in_scope: bool,
}

/// How much of the code a scan reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Depth {
    /// The agents and how they are wired, which is all that a listing shows.
    Wiring,
    /// What their functions do as well, which a scenario and a check need.
    Functions,
}

/// One graph, crew or chat, or a set of agents that can reach one another.
#[derive(Clone, Debug)]
pub(crate) struct Team {
    /// Unique in a scan.
    pub name: String,
    pub framework: Framework,
    /// The framework's own word for it, such as `StateGraph`.
    pub construct: String,
    pub pattern: Pattern,
    pub site: Location,
    pub agents: Vec<Agent>,
    pub routes: Vec<Route>,
    pub misuses: Misuses,
    /// For a sequence, who takes each step. An agent may take several.
    pub steps: Vec<String>,
    /// Its tasks in order. It is empty unless all are known.
    pub tasks: Vec<Task>,
    pub listeners: Listeners,
    pub messages: MessageGraph,
    /// The agent that picks speakers, if the code declares one.
    pub lead: Option<String>,
    pub state: Vec<StateKey>,
    pub prompts: Prompts,
    pub settings: Settings,
    /// What keeps state between runs.
    pub persistence: Option<Setting>,
    /// Where a condition that ends the conversation is given.
    pub stop_condition: Option<Location>,
    /// No construct lists its agents: they were gathered by their links.
    pub is_gathered: bool,
    pub semantics: Semantics,
    /// For a graph of functions, what those functions do.
    pub program: Option<Arc<Program>>,
    /// What could not be resolved.
    pub unknown: Vec<Unknown>,
    /// What was read, but has no counterpart in a scenario.
    pub omitted: Vec<Unknown>,
}

named! {
    /// The orchestrator of a scenario that runs the same way.
    Pattern {
        Static = "static",
        Handoff = "handoff",
        Selector = "selector",
        RoundRobin = "round-robin",
        Subagents = "subagents",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct StateKey {
    pub key: String,
    pub reducer: Option<String>,
    #[serde(flatten)]
    pub site: Location,
}

impl Scan {
    /// The folder that every location is relative to.
    pub(crate) fn folder(&self) -> &std::path::Path {
        self.path
            .parent()
            .filter(|_| !self.path.is_dir())
            .unwrap_or(&self.path)
    }

    pub(crate) fn require_agents(&self) -> Result<()> {
        let path = self.path.display();
        match (&self.teams[..], &self.unsupported[..]) {
            ([], _) if let Some(unknown) = self.unknown.first() => bail!(
                "no agent could be resolved in `{path}`: {}: {}\nhelp: `agentprim scan` lists all that is unknown",
                unknown.site.under(self.folder()).file_and_line(),
                unknown.why
            ),
            ([], []) if self.skipped_tests > 0 => {
                bail!(
                    "no agent was found in `{path}`; its tests were not read\nhelp: to check tests, name their folder or file"
                )
            }
            ([], []) => bail!(
                "no agent was found in `{path}`\nhelp: `agentprim scan` shows what was read; a scenario is checked by its file's name"
            ),
            ([], unsupported) => {
                let names = Vec::from_iter(unsupported.iter().map(|framework| framework.name))
                    .join(" and ");
                bail!(
                    "`{path}` uses {names}, which agentprim does not read\nhelp: describe the design as a scenario, which `agentprim init` starts, and check that"
                )
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn frameworks(&self) -> Vec<Framework> {
        let mut frameworks: Vec<_> = self.teams.iter().map(|team| team.framework).collect();
        if frameworks.is_empty() {
            frameworks.clone_from(&self.imported);
        }
        frameworks.sort();
        frameworks.dedup();
        frameworks
    }

    /// Everything unresolved, in the order of the files.
    pub(crate) fn all_unknown(&self) -> Vec<&Unknown> {
        let mut all: Vec<_> = self
            .teams
            .iter()
            .flat_map(|team| &team.unknown)
            .chain(&self.unknown)
            .collect();
        all.sort();
        all.dedup_by_key(|unknown| (&unknown.site, &unknown.why));
        all
    }
}

impl Team {
    pub(crate) fn new(
        name: &str,
        framework: Framework,
        construct: &str,
        pattern: Pattern,
        site: Location,
    ) -> Team {
        Team {
            name: name.to_owned(),
            framework,
            construct: construct.to_owned(),
            pattern,
            site,
            agents: Vec::new(),
            routes: Vec::new(),
            misuses: Misuses::default(),
            steps: Vec::new(),
            tasks: Vec::new(),
            listeners: Listeners::default(),
            messages: MessageGraph::default(),
            lead: None,
            state: Vec::new(),
            prompts: Prompts::default(),
            settings: Settings::new(),
            persistence: None,
            stop_condition: None,
            is_gathered: false,
            semantics: Semantics::default(),
            program: None,
            unknown: Vec::new(),
            omitted: Vec::new(),
        }
    }

    pub(crate) fn agent(&self, name: &str) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.name == name)
    }

    /// Whether another agent runs this one in a fixed way.
    pub(crate) fn is_nested(&self, name: &String) -> bool {
        let mut nested = self.agents.iter().flat_map(|agent| &agent.nested);
        nested.any(|(_, inner)| inner.contains(name))
    }

    /// An agent, and all that it runs in a fixed way.
    pub(crate) fn with_nested<'a>(&'a self, name: &'a String) -> IndexSet<&'a String> {
        let (mut all, mut next) = (IndexSet::from([name]), 0);
        while let Some(&name) = all.get_index(next) {
            let nested = self.agent(name).and_then(|agent| agent.nested.as_ref());
            all.extend(nested.into_iter().flat_map(|(_, inner)| inner));
            next += 1;
        }
        all
    }

    /// One agent that is in no graph, crew or chat, and hands off to nobody.
    pub(crate) fn is_lone(&self) -> bool {
        matches!(&self.agents[..], [agent] if agent.site == self.site) && self.handoffs().is_empty()
    }

    /// Each declared pair of agents, once for each kind of handoff between them.
    pub(crate) fn handoffs(&self) -> Vec<Handoff<'_>> {
        let mut seen = HashSet::new();
        let declared = self.routes.iter().filter(|route| !route.implied);
        declared
            .flat_map(Route::pairs)
            .filter(|pair| seen.insert((pair.from, pair.to, pair.route.kind)))
            .collect()
    }

    /// The agents at which a run may start.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &str> {
        self.routes
            .iter()
            .filter(|route| route.from.is_empty())
            .flat_map(|route| &route.to)
            .map(String::as_str)
    }

    /// Whether a run that takes the route can come to this agent.
    pub(crate) fn leads_to(&self, route: &Route, agent: &String) -> bool {
        let mut reached: IndexSet<&String> = route.to.iter().collect();
        let mut next = 0;
        while let Some(&from) = reached.get_index(next) {
            let onward = self.routes.iter().filter(|route| route.from.contains(from));
            reached.extend(onward.flat_map(|route| &route.to));
            next += 1;
        }
        reached.contains(agent)
    }

    /// Each agent to the next, and with `wraps` the last to the first.
    pub(crate) fn chain(&mut self, names: &[Option<String>], wraps: bool) {
        let site = self.site.clone();
        self.routes.extend(
            names
                .first()
                .cloned()
                .flatten()
                .map(|first| Route::entry(vec![first], site.clone())),
        );
        let next = names.iter().skip(1).chain(names.first().filter(|_| wraps));
        for pair in names.iter().zip(next) {
            if let (Some(from), Some(to)) = pair
                && from != to
            {
                self.routes.push(Route::between(
                    from,
                    to,
                    HandoffKind::Sequence,
                    site.clone(),
                ));
            }
        }
        self.steps = names.iter().flatten().cloned().collect();
    }

    /// Lets `from` delegate to each of the other agents.
    pub(crate) fn delegate(&mut self, from: &str, agents: &[Option<String>], site: &Location) {
        let others = agents.iter().flatten().filter(|to| *to != from);
        self.routes.extend(
            others.map(|to| Route::between(from, to, HandoffKind::Delegation, site.clone())),
        );
    }

    /// Records an unknown that concerns the whole team.
    pub(crate) fn add_unknown(&mut self, site: Location, why: impl Into<String>) {
        self.record(Unknown::new(site, why));
    }

    pub(crate) fn record(&mut self, unknown: Unknown) {
        if !self.unknown.contains(&unknown) {
            self.unknown.push(unknown);
        }
    }

    pub(crate) fn share(&mut self, key: &str, reducer: Option<String>, site: Location) {
        if !self.state.iter().any(|known| known.key == key) {
            self.state.push(StateKey {
                key: key.to_owned(),
                reducer,
                site,
            });
        }
    }
}
