//! The abstraction that one search uses: which states it distinguishes, and at which sizes and durations.

use super::counters::Counters;
use super::features::PlanFeatures;
use super::relevance::{Precision, RelevantValues, Roots};
use super::resumption::Resumptions;
use super::state::SearchState;
use crate::engine::state::Ledger;
use crate::mapping::construct::{Orchestrator, Role};
use crate::mapping::rules::{MergeOrder, Remembers, Schedule};
use crate::scenario::Plan;
use crate::scenario::jinja::Expression;
use crate::scenario::plan::{AgentId, Drawn, KeyId, TeamId};
use std::rc::Rc;

/// The quantile that serves as the maximum of an unbounded quantity.
pub(crate) const TAIL: f64 = 0.999;
pub(crate) const NEGLIGIBLE_TAIL: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Amounts {
    Least,
    Mean,
    /// A value near the mean that a real run can draw.
    Typical,
    Most,
    /// Beyond all but `NEGLIGIBLE_TAIL` of the samples.
    Farthest,
}

impl Amounts {
    pub(crate) fn of(self, drawn: &Drawn) -> f64 {
        match (self, drawn.quantity.most()) {
            (Amounts::Least, _) => drawn.quantity.least(),
            (Amounts::Mean, _) => drawn.quantity.mean(),
            (Amounts::Most, f64::INFINITY) => drawn.quantity.quantile(TAIL),
            (Amounts::Farthest, f64::INFINITY) => drawn.quantity.quantile(1.0 - NEGLIGIBLE_TAIL),
            (Amounts::Most | Amounts::Farthest, most) => most,
            (Amounts::Typical, _) => drawn.quantity.typical(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Model<'p> {
    pub plan: &'p Plan,
    pub features: Rc<PlanFeatures>,
    pub relevant: Rc<RelevantValues>,
    pub counters: Counters,
    pub amounts: Amounts,
    /// Sizes, spend and time are part of a state.
    pub with_ledger: bool,
    /// The sizes of the texts that later messages are made of are part of a state, and the search keeps what each step adds.
    pub sizes_texts: bool,
    pub resumptions: Rc<Resumptions>,
    /// Only one order of independent work is tried.
    pub reduced: bool,
    pub tests_expectations: bool,
    /// The search keeps what each step has done.
    pub records_steps: bool,

    /// The order in which parallel turns have ended can reach a condition or a hazard.
    pub order_shows: bool,
    pub reads_last: bool,
    pub ignores_case: bool,
    pub carries: bool,
    /// For each agent: whether it keeps a private history.
    pub remembers: Rc<[bool]>,
    /// For each agent: if its turn may begin in a step of its own, the most options of any of its choices.
    pub postponable: Rc<[Option<usize>]>,
}

impl<'p> Model<'p> {
    pub(crate) fn new(
        plan: &'p Plan,
        features: &Rc<PlanFeatures>,
        roots: Roots,
        counters: Counters,
        amounts: Amounts,
    ) -> Self {
        let relevant = RelevantValues::of(plan, roots);
        let most_options = |id: AgentId| {
            let odds = plan[id].policy.iter().flat_map(|rule| {
                let of_handoffs = rule.handoffs.iter().flat_map(|handoff| &handoff.odds);
                of_handoffs.chain(&rule.chance)
            });
            odds.map(|odds| odds.weights.len()).max().unwrap_or(0)
        };
        // A later step could decide a value that a real run has decided as the turn began.
        let decides_values = |id: AgentId| {
            let keys = || {
                plan.expressions_of(id)
                    .into_iter()
                    .flat_map(Expression::keys_used)
            };
            plan.has_unknowns && keys().any(|key| plan[key].domain.is_some())
        };
        let ids = || (0..plan.agents.len() as u32).map(AgentId);
        let remembers = |id: AgentId| {
            Role::ALL
                .iter()
                .any(|&role| plan.rules(plan[id].rules, role).remembers == Remembers::Own)
        };

        let has_taint = plan.agents.iter().any(|agent| !agent.reads.is_empty())
            || plan.tools.iter().any(|tool| tool.effect);
        Model {
            plan,
            counters,
            amounts,
            with_ledger: false,
            sizes_texts: false,
            resumptions: Rc::default(),
            reduced: true,
            records_steps: false,
            tests_expectations: roots.expectations,

            order_shows: relevant.last_in_log
                || features.contested_keys.contains(&true)
                || relevant.keys.iter().any(|need| need.exact)
                || (features.window > 0 && has_taint),
            reads_last: reads_last(plan, &relevant),
            ignores_case: plan.expressions().any(|expression| {
                ["lower", "upper"]
                    .iter()
                    .any(|name| expression.source.contains(name))
            }),
            carries: plan.teams.iter().any(|team| team.carries),
            remembers: ids().map(remembers).collect(),
            postponable: ids()
                .map(|id| {
                    (plan[id].approval.is_none() && !relevant.speakers && !decides_values(id))
                        .then(|| most_options(id))
                })
                .collect(),
            features: features.clone(),
            relevant: Rc::new(relevant),
        }
    }

    /// A model that distinguishes two states if they can end with different values in these keys.
    pub(crate) fn of_keys(&self, keys: &[KeyId]) -> Self {
        let count = self.plan.keys.len();
        let features = PlanFeatures {
            read_keys: vec![true; count],
            contested_keys: vec![false; count],
            liveness: None,
            ..PlanFeatures::clone(&self.features)
        };
        let roots = Roots {
            keys,
            ..Roots::FLOW
        };
        Model::new(
            self.plan,
            &Rc::new(features),
            roots,
            self.counters.clone(),
            self.amounts,
        )
    }

    /// Whether the key is a list that grows, and no condition can tell the order of its items.
    pub(crate) fn is_unordered_list(&self, key: KeyId) -> bool {
        self.plan[key].is_list() && !self.relevant.keys[key.index()].exact
    }

    pub(crate) fn reducing(self, reduced: bool) -> Self {
        Model { reduced, ..self }
    }

    pub(crate) fn with_ledger_at(&self, amounts: Amounts) -> Self {
        let model = Model {
            amounts,
            with_ledger: true,
            ..self.clone()
        };
        Model {
            reduced: model.reduced && !model.follows_clock(),
            ..model
        }
    }

    pub(crate) fn sizes_decide(&self, ledger: &Ledger) -> bool {
        self.with_ledger
            && (self.features.has_windows_to_overflow
                || self.features.has_size_budget
                || is_open(self.relevant.tokens, ledger.total.tokens() as f64)
                || (is_open(self.relevant.cost, ledger.total.priced_usd) && !ledger.total.unpriced))
    }

    pub(crate) fn time_decides(&self, ledger: &Ledger) -> bool {
        self.with_ledger
            && (self.plan.limits.time_ms.is_some()
                || is_open(self.relevant.seconds, ledger.now_ms / 1e3))
    }

    /// Where time counts, work finishes when it is due and in no other order.
    pub(crate) fn follows_clock(&self) -> bool {
        self.with_ledger && (self.plan.limits.time_ms.is_some() || self.relevant.seconds.is_any())
    }

    /// Shortens keys that are only printed. One that grows in a loop would make each step slower than the last.
    pub(crate) fn forget_long_values(&self, current: &mut SearchState) {
        let unneeded = (0..)
            .map(KeyId)
            .zip(&self.relevant.keys)
            .filter(|(_, need)| !need.is_any());
        for (key, _) in unneeded.filter(|(key, _)| self.features.read_keys[key.index()]) {
            for &id in &current.turns {
                current.state.control.turns[id].values.shorten(key);
            }
        }
    }

    pub(crate) fn runs_in_waves(&self, team: TeamId) -> bool {
        let (team, plan) = (&self.plan[team], self.plan);
        team.orchestrator == Orchestrator::Router
            || (team.orchestrator == Orchestrator::Static
                && plan.rules(team.rules, Role::Member).schedule == Schedule::Waves)
    }

    pub(crate) fn lands_in_finishing_order(&self, team: TeamId) -> bool {
        let merge = |role| self.plan.rules(self.plan[team].rules, role).merge;
        !self.runs_in_waves(team)
            || [Role::Member, Role::Branch].into_iter().any(|role| {
                matches!(
                    merge(role),
                    MergeOrder::Finish | MergeOrder::Time | MergeOrder::Latest
                )
            })
    }
}

/// Whether further growth of a total can still change the value of a condition.
fn is_open(need: Precision, total: f64) -> bool {
    need.is_any() && (need.exact || need.up_to.is_none_or(|bound| total <= bound))
}

/// Whether a condition can tell the last message of a history. A team answers with its own, and a silent code step with the one before.
fn reads_last(plan: &Plan, relevant: &RelevantValues) -> bool {
    let has_code_step = plan
        .agents
        .iter()
        .any(|agent| agent.model.is_none() && !agent.policy.is_empty());
    let team_has_router = plan.teams.iter().any(|team| plan[team.agent].has_router);
    relevant.last_in_log
        || (relevant.texts_beyond_routers && (plan.teams.len() > 1 || has_code_step))
        || (team_has_router && (relevant.last_from || relevant.texts.is_any()))
}
