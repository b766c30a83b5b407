//! The features that a plan uses, which decide what a search has to distinguish.

use super::liveness::{Liveness, Residue};
use crate::check::reachability::{may_run_in_parallel, reachable_from};
use crate::mapping::construct::{Orchestrator, Role};
use crate::mapping::rules::{
    HandoffHistory, KeyAccess, Publishes, Remembers, Resume, Rules, Sees, Shares, Transfer,
    WriteClash, WritesBack,
};
use crate::scenario::Plan;

use crate::scenario::file::Merge;
use crate::scenario::jinja::{Expression, Var};
use crate::scenario::plan::{
    AgentId, Drawn, Edge, KeyId, Projection, Taint, Team, UNTRUSTED, View,
};
use crate::scenario::quantity::Quantity;
use indexmap::IndexSet;
use std::rc::Rc;

/// A longer window is told apart by only this many of its messages.
const LONGEST_WINDOW: u32 = 64;

#[derive(Clone)]
pub(crate) struct PlanFeatures {
    /// The taint bits that can lead to a hazard.
    pub taint: Taint,
    /// Some view leaves out messages by their author or kind.
    pub filters: bool,
    /// Some view leaves out or rewords messages by their author.
    pub filters_by_author: bool,
    /// Some view never shows a certain author's messages.
    pub hides_authors: bool,
    /// The most messages that a view of the last few keeps.
    pub window: u32,
    /// The authors that each view by author keeps.
    pub author_lists: Vec<Vec<AgentId>>,
    /// An approval starts its turn again.
    pub restarts: bool,
    /// Any call can read what a parallel turn has just written.
    pub has_live_keys: bool,
    /// For each agent: whether it may have a second turn in one request.
    pub may_return: Vec<bool>,
    /// For each key: whether anything reads it or waits for it.
    pub read_keys: Vec<bool>,
    /// For each key: whether two writes can clash.
    pub contested_keys: Vec<bool>,
    /// For each key: what matters of it once nothing can read it.
    pub residues: Vec<Residue>,
    /// `None` keeps every key and count to the end of a run.
    pub liveness: Option<Rc<Liveness>>,
    pub may_run_in_parallel: bool,
    /// Some text prints a key or a message, and so takes its size from it.
    pub prints_values: bool,
    /// Some text prints the last message, which the order of parallel work can decide.
    pub prints_last: bool,
    /// A history can hold one message twice.
    pub repeats_messages: bool,
    /// For each site: whether it draws tokens, rather than a duration.
    pub size_sites: Vec<bool>,
    pub sizes_vary: bool,
    pub durations_vary: bool,
    pub has_windows_to_overflow: bool,
    pub has_size_budget: bool,
    /// A budget or a condition reads a cost that depends on the cache, which a search does not follow.
    pub reads_cached_cost: bool,
}

impl PlanFeatures {
    /// With `reduced`, states are merged that differ only in what nothing can read any more.
    pub(crate) fn of(plan: &Plan, reduced: bool) -> PlanFeatures {
        let (contested_keys, may_run_in_parallel) =
            (contested_keys(plan), may_run_in_parallel(plan));
        let residues = residues(plan, |key| {
            may_run_in_parallel && contested_keys[key.index()]
        });
        let in_use: Vec<_> = plan
            .agent_ids()
            .zip(&roles(plan)[1..])
            .flat_map(|(id, roles)| {
                roles
                    .iter()
                    .map(move |&role| (id, plan.rules(plan[id].rules, role)))
            })
            .collect();
        let rules = || in_use.iter().copied();
        let views = || {
            plan.agents.iter().filter_map(|agent| match &agent.view {
                Some(View::Projection(view)) => Some(view),
                _ => None,
            })
        };
        let rule_windows = rules()
            .filter_map(|(id, rules)| rules.window.size(plan[plan[id].member_of].order.len()));
        let expressions: Vec<_> = plan
            .agent_ids()
            .flat_map(|id| plan.expressions_of(id))
            .chain(plan.edges().flat_map(Edge::payloads))
            .collect();
        let prints = |wanted: fn(Var) -> bool| {
            let mut reads = expressions.iter().flat_map(|expression| &expression.reads);
            reads.any(|read| {
                read.usage.as_ref().is_none_or(|usage| usage.printed) && wanted(read.var)
            })
        };
        let (sizes, durations) = quantities(plan);
        let varies = |drawn: &&Drawn| !matches!(drawn.quantity, Quantity::Fixed(_));
        let mut size_sites = vec![false; plan.sites.len()];
        sizes
            .iter()
            .copied()
            .filter(varies)
            .for_each(|drawn| size_sites[drawn.site.index()] = true);
        let budgets = plan
            .agents
            .iter()
            .flat_map(|agent| &agent.budget)
            .chain([&plan.limits.budget]);
        let may_be_poisoned = plan
            .tools
            .iter()
            .any(|tool| tool.effect && tool.approval.is_none());
        let has_branches = plan.agents.iter().any(|agent| !agent.branch.is_empty());
        let filters_by_author = rules().any(|(_, rules)| filters_by_author(rules))
            || has_branches
            || views().any(|view| view.from.is_some());
        PlanFeatures {
            has_live_keys: rules().any(|(_, rules)| rules.key_access == KeyAccess::Live),
            taint: if may_be_poisoned { !0 } else { !UNTRUSTED },
            filters: filters_by_author
                || rules().any(|(_, rules)| filters_by_kind(rules))
                || plan.agents.iter().any(|agent| agent.shares.is_some())
                || views().any(|view| view.hides_tools),
            filters_by_author,
            hides_authors: rules().any(|(_, rules)| rules.remembers == Remembers::None)
                || has_branches
                || views().any(|view| view.from.is_some()),
            window: views()
                .filter_map(|view| view.last)
                .chain(rule_windows)
                .max()
                .unwrap_or(0)
                .min(LONGEST_WINDOW),
            author_lists: views()
                .filter_map(|view: &Projection| view.from.clone())
                .collect(),
            restarts: rules().any(|(_, rules)| rules.resume == Resume::Restart),
            may_return: may_return(plan),
            read_keys: read_keys(plan),
            contested_keys,
            liveness: reduced
                .then(|| Liveness::of(plan, residues.clone()))
                .flatten()
                .map(Rc::new),
            residues,
            may_run_in_parallel,
            prints_values: prints(|var| matches!(var, Var::Key(_) | Var::LastText)),
            prints_last: prints(|var| var == Var::LastText),
            repeats_messages: plan.teams.iter().any(|team| team.carries)
                || rules().any(|(_, rules)| repeats_messages(plan, rules)),
            size_sites,
            sizes_vary: sizes.iter().any(varies),
            durations_vary: durations.iter().any(varies),
            has_windows_to_overflow: plan
                .agents
                .iter()
                .flat_map(|agent| agent.model)
                .any(|model| plan[model].context.is_some()),
            has_size_budget: (budgets.clone())
                .any(|budget| budget.tokens.or(budget.cost).is_some()),
            reads_cached_cost: plan.cache_groups > 0
                && (budgets.clone().any(|budget| budget.cost.is_some())
                    || plan
                        .expressions()
                        .flat_map(|it| &it.reads)
                        .any(|read| read.var == Var::Cost)),
        }
    }
}

/// For each agent, the roles in which it may have a turn.
fn roles(plan: &Plan) -> Vec<Vec<Role>> {
    use Orchestrator::*;
    let mut roles: Vec<_> = plan
        .agents
        .iter()
        .map(|agent| {
            if agent.is_lead {
                Vec::new()
            } else {
                vec![Role::Member]
            }
        })
        .collect();
    let mut add = |id: AgentId, role| {
        if !roles[id.index()].contains(&role) {
            roles[id.index()].push(role);
        }
    };
    let hands_off_by_calling = |id: AgentId| {
        Role::ALL
            .iter()
            .any(|&role| plan.rules(plan[id].rules, role).handoff == Transfer::Call)
    };
    let has_calls = plan
        .agent_ids()
        .any(|id| !plan[id].helpers.is_empty() || hands_off_by_calling(id))
        || plan.teams.iter().any(|team| team.orchestrator == Subagents);
    for id in plan.agent_ids() {
        let team = &plan[plan[id].member_of];
        let is_addressed = || {
            team.needs.iter().any(|needs| !needs.is_empty())
                || plan.agents.iter().any(|other| other.handoffs.contains(&id))
        };
        match team.orchestrator {
            Static | RoundRobin | Queue if plan[id].is_lead => continue,
            Handoff if plan[id].is_lead && !is_addressed() => continue,
            _ if plan[id].is_lead => add(id, Role::Lead),
            Router => add(id, Role::Branch),
            _ => {}
        }
        if has_calls {
            add(id, Role::Called);
        }
    }
    for inlet in plan.edges().flat_map(Edge::inlets) {
        add(inlet.agent, inlet.role);
    }
    roles
}

/// Any agent may have a second turn, except a member of the outermost team with a single trigger that fires once.
fn may_return(plan: &Plan) -> Vec<bool> {
    let team = &plan.teams[0];
    let mut ways_in = vec![0; plan.agents.len()];
    let starts = plan
        .requests
        .iter()
        .flat_map(|request| &request.start)
        .chain(&team.start);
    let starts: IndexSet<_> = starts.copied().collect();
    let by_edges = team
        .graph
        .edges
        .iter()
        .flat_map(Edge::inlets)
        .map(|inlet| inlet.agent);
    let once_each: Vec<_> = match team.orchestrator {
        Orchestrator::Static => starts.iter().copied().chain(by_edges).collect(),
        Orchestrator::Router | Orchestrator::Subagents if plan[team.lead].routes_ideally() => {
            team.order.clone()
        }
        _ => Vec::new(),
    };
    once_each.iter().for_each(|id| ways_in[id.index()] += 1);
    let named = plan
        .agent_ids()
        .filter(|&id| !plan[id].is_lead || !plan[id].routes_ideally());
    for id in named.flat_map(|id| plan[id].helpers.iter().chain(&plan[id].handoffs)) {
        ways_in[id.index()] += 2;
    }
    let others = plan
        .agent_ids()
        .filter(|id| (ways_in[id.index()] != 1 || plan[*id].has_tasks) && !plan[*id].is_lead);
    let again = reachable_from(plan, others);
    (0..plan.agents.len() as u32)
        .map(AgentId)
        .map(|id| plan[id].is_lead || again.contains(&id))
        .collect()
}

fn filters_by_kind(rules: &Rules) -> bool {
    rules.shares != Shares::All || rules.handoff_history == HandoffHistory::Text
}

fn filters_by_author(rules: &Rules) -> bool {
    rules.remembers != Remembers::Shared
        || rules.sees == Sees::Outputs
        || rules.adds.retold > 0
        || rules.publishes == Publishes::All
}

fn repeats_messages(plan: &Plan, rules: &Rules) -> bool {
    let may_relay =
        || plan.teams.len() > 1 || plan.agents.iter().any(|agent| !agent.helpers.is_empty());
    (rules.remembers == Remembers::Own && !matches!(rules.sees, Sees::Log | Sees::Outputs))
        || (rules.publishes == Publishes::All && may_relay())
}

/// The plan's random sizes in tokens, and its random durations in milliseconds.
fn quantities(plan: &Plan) -> (Vec<&Drawn>, Vec<&Drawn>) {
    let (mut sizes, mut durations) = (Vec::new(), Vec::new());
    for agent in &plan.agents {
        sizes.extend(
            agent
                .policy
                .iter()
                .flat_map(|rule| &rule.tokens)
                .chain(&agent.prompt_tokens)
                .chain(&agent.task_tokens),
        );
        durations.extend(
            agent
                .policy
                .iter()
                .flat_map(|rule| &rule.latency)
                .chain(&agent.latency),
        );
        sizes.extend(agent.policy.iter().flat_map(|rule| &rule.reasoning));
        sizes.extend(agent.metering.iter().flat_map(|metering| metering.sizes()));
        durations.extend(agent.compaction().map(|compaction| &compaction.latency));
        durations.extend(agent.approval.iter().flat_map(|approval| &approval.latency));
    }
    for request in &plan.requests {
        sizes.extend(&request.tokens);
        durations.extend(&request.pause);
    }
    for tool in &plan.tools {
        sizes.extend(&tool.tokens);
        durations.extend(
            tool.approval
                .iter()
                .flat_map(|approval| &approval.latency)
                .chain(&tool.latency),
        );
    }
    (sizes, durations)
}

fn read_keys(plan: &Plan) -> Vec<bool> {
    let mut read = vec![false; plan.keys.len()];

    let awaited = plan
        .agents
        .iter()
        .flat_map(|agent| agent.waits_for.iter().copied());
    plan.expressions()
        .flat_map(Expression::keys)
        .chain(awaited)
        .for_each(|key| read[key.index()] = true);
    read
}

/// The keys whose writes can clash. A key that accumulates has no clashes, and a single writer clashes only if it can run twice at once.
fn contested_keys(plan: &Plan) -> Vec<bool> {
    let mut writers = vec![0; plan.keys.len()];
    let after_tasks = reachable_from(plan, plan.agent_ids().filter(|&id| plan[id].has_tasks));
    let mut ways_in = vec![0; plan.agents.len()];
    for inlet in plan.edges().flat_map(Edge::inlets) {
        ways_in[inlet.agent.index()] += 1;
    }
    for id in plan
        .agents
        .iter()
        .flat_map(|agent| agent.helpers.iter().chain(&agent.handoffs))
    {
        ways_in[id.index()] += 2;
    }
    let may_run_twice_at_once =
        |id: AgentId| plan.teams.len() > 1 || ways_in[id.index()] > 1 || after_tasks.contains(&id);
    for id in plan.agent_ids() {
        let mut keys: Vec<_> = plan[id]
            .policy
            .iter()
            .flat_map(|rule| &rule.sets)
            .map(|set| set.key)
            .collect();
        keys.sort();
        keys.dedup();
        let count = if !keys.is_empty() && may_run_twice_at_once(id) {
            2
        } else {
            1
        };
        keys.iter().for_each(|key| writers[key.index()] += count);
    }
    let keys = plan.keys.iter().zip(writers);
    keys.map(|(key, writers)| writers > 1 && !key.accumulates())
        .collect()
}

fn residues(plan: &Plan, may_clash: impl Fn(KeyId) -> bool) -> Vec<Residue> {
    let rules = |id: AgentId| &plan[plan[id].rules].0;
    let framework_raises = plan
        .agent_ids()
        .flat_map(rules)
        .all(|rules| rules.write_clash == WriteClash::Raise);
    let writes_back = |team: &&Team| {
        rules(team.agent)
            .iter()
            .any(|rules| rules.writes_back == WritesBack::All)
    };
    let writing_back: Vec<_> = plan.teams[1..].iter().filter(writes_back).collect();
    let residue = |key: KeyId| {
        let raises = plan[key]
            .merge
            .map_or(framework_raises, |merge| merge == Merge::Reject);
        match () {
            _ if !may_clash(key) => Residue::Nothing,
            _ if !raises => Residue::Value,
            _ if writing_back.iter().any(|team| team.has_output(key)) => Residue::Presence,
            _ => Residue::Nothing,
        }
    };
    (0..plan.keys.len() as u32)
        .map(KeyId)
        .map(residue)
        .collect()
}
