//! Finds the values that can reach a condition, and how precisely each has to be kept.

use crate::scenario::Plan;
use crate::scenario::file::Merge;
use crate::scenario::jinja::{Expression, ValueUsage, Var};
use crate::scenario::plan::{AgentId, Call, Edge, Formula, KeyId, Rule, Target, Template, ToolId};
use indexmap::IndexSet;

/// How much of a value matters.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Precision {
    pub exact: bool,
    /// No condition distinguishes the numbers above this.
    pub up_to: Option<f64>,
    /// Conditions test which constants the value contains or equals, and whether it is empty.
    pub searched: bool,
    /// A number is searched too, as the text of its digits.
    pub as_text: bool,
    /// Conditions test the length of a list.
    pub counted: bool,
}

impl Precision {
    pub(crate) const EXACT: Precision = Precision {
        exact: true,
        up_to: None,
        searched: false,
        as_text: false,
        counted: false,
    };

    pub(crate) fn is_any(self) -> bool {
        self != Precision::default()
    }

    fn add(&mut self, other: Precision) {
        self.exact |= other.exact;
        self.searched |= other.searched;
        self.as_text |= other.as_text;
        self.counted |= other.counted;
        self.up_to = self.up_to.into_iter().chain(other.up_to).reduce(f64::max);
    }

    /// The least count that no condition can tell from `count`.
    pub(crate) fn saturate(self, count: u64) -> u64 {
        match self.up_to {
            _ if self.exact => count,
            Some(bound) => count.min((bound as u64).saturating_add(1)),
            None => count.min(self.searched.into()),
        }
    }
}

/// The values that are relevant from the start, besides the conditions that direct a run.
#[derive(Clone, Copy)]
pub(crate) struct Roots<'a> {
    pub expectations: bool,
    /// The keys whose exact values matter.
    pub keys: &'a [KeyId],
}

impl Roots<'_> {
    pub(crate) const FLOW: Self = Roots {
        expectations: false,
        keys: &[],
    };
    pub(crate) const EXPECTATIONS: Self = Roots {
        expectations: true,
        keys: &[],
    };
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct RelevantValues {
    pub visits: Vec<Precision>,
    pub calls: Vec<Precision>,
    pub uses: Vec<Precision>,
    pub keys: Vec<Precision>,
    /// One precision for replies, results and tasks, since each can become the others.
    pub texts: Precision,
    /// Some text matters to more than the router of the turn that has said it.
    pub texts_beyond_routers: bool,
    pub needles: IndexSet<String>,
    pub last_from: bool,
    /// Something reads the last message of a history, which another agent may have written.
    pub last_in_log: bool,
    pub result_failed: bool,
    /// Whether a run of an effect tool repeats another depends on inputs that vary.
    pub effect_inputs: bool,
    pub messages: bool,
    pub message_count: Precision,
    pub speakers: bool,
    pub model_calls: Precision,
    pub tokens: Precision,
    pub cost: Precision,
    pub seconds: Precision,
}

/// The part of the plan that holds an expression.
#[derive(Clone, Copy)]
enum Owner<'p> {
    Agent(AgentId),
    Rule(AgentId, &'p Rule),
    Tool(ToolId),
    /// An edge, which reads the turn just ended.
    After(AgentId),
    /// A case or a payload, for which `last` is always that turn's own reply.
    Router(AgentId),
    Until,
    Expect,
}

impl RelevantValues {
    /// Whether the tokens, the cost or the time that a run has spent can matter.
    pub(crate) fn has_totals(&self) -> bool {
        self.tokens.is_any() || self.cost.is_any() || self.seconds.is_any()
    }

    pub(crate) fn of(plan: &Plan, roots: Roots) -> RelevantValues {
        let none = |count| vec![Precision::default(); count];
        let mut relevant = RelevantValues {
            visits: none(plan.agents.len()),
            calls: none(plan.agents.len()),
            uses: none(plan.tools.len()),
            keys: none(plan.keys.len()),
            ..RelevantValues::default()
        };
        for key in roots.keys {
            relevant.keys[key.index()] = Precision::EXACT;
        }
        loop {
            let before = relevant.clone();
            relevant.follow_conditions(plan, roots);
            relevant.follow_texts(plan);
            relevant.follow_writes(plan);
            if roots.expectations {
                relevant.follow_effects(plan);
            }
            if relevant == before {
                return relevant;
            }
        }
    }

    fn follow_conditions(&mut self, plan: &Plan, roots: Roots) {
        let mut conditions = Vec::new();
        for id in plan.agent_ids() {
            for edge in plan.edges_from(id) {
                conditions.push((&edge.when, Owner::After(id)));
                conditions.extend(
                    edge.cases
                        .iter()
                        .map(|case| (&case.when, Owner::Router(id))),
                );
            }
            conditions.extend(
                plan[id]
                    .policy
                    .iter()
                    .map(|rule| (&rule.when, Owner::Agent(id))),
            );
        }
        conditions.extend(
            plan.teams
                .iter()
                .flat_map(|team| &team.until)
                .map(|until| (until, Owner::Until)),
        );
        if roots.expectations {
            conditions.extend(
                plan.expectations
                    .iter()
                    .map(|line| (&line.condition, Owner::Expect)),
            );
        }
        for (condition, owner) in conditions {
            if let Some(expression) = condition.expression() {
                self.follow(
                    plan,
                    expression,
                    owner,
                    Precision {
                        searched: true,
                        ..Precision::default()
                    },
                );
            }
        }
    }

    fn follow_texts(&mut self, plan: &Plan) {
        for id in plan.agent_ids() {
            for prompt in [&plan[id].prompt, &plan[id].task]
                .into_iter()
                .filter_map(Template::expression)
            {
                self.follow(plan, prompt, Owner::Agent(id), Precision::default());
            }
            for payload in plan.edges_from(id).flat_map(Edge::payloads) {
                self.follow(plan, payload, Owner::Router(id), self.texts);
            }
            for text in plan[id].policy.iter().flat_map(Rule::texts) {
                self.follow(plan, text, Owner::Agent(id), self.texts);
            }
        }
        for (id, tool) in (0..).map(ToolId).zip(&plan.tools) {
            for text in [&tool.returns, &tool.error]
                .into_iter()
                .filter_map(Template::expression)
            {
                self.follow(plan, text, Owner::Tool(id), self.texts);
            }
        }
    }

    fn follow_effects(&mut self, plan: &Plan) {
        for (agent, input) in varying_effect_inputs(plan) {
            self.effect_inputs = true;
            self.follow(plan, input, Owner::Agent(agent), Precision::EXACT);
        }
    }

    fn follow_writes(&mut self, plan: &Plan) {
        for (agent, rule) in plan
            .agent_ids()
            .flat_map(|id| plan[id].policy.iter().map(move |rule| (id, rule)))
        {
            for set in &rule.sets {
                let need = &mut self.keys[set.key.index()];
                let only_grows = matches!(&set.value, Formula::Fixed(value) if f64::try_from(value.clone()).is_ok_and(|step| step >= 0.0));
                need.exact |=
                    plan[set.key].merge == Some(Merge::Add) && need.is_any() && !only_grows;
                let need = *need;
                let is_text = matches!(set.value, Formula::Varying(_));
                for expression in set.value.expressions() {
                    if !self.counts_up(plan, set.key, expression) {
                        let need = Precision {
                            exact: need.exact
                                || need.up_to.is_some()
                                || (need.searched && !is_text)
                                || (need.counted && may_be_list(expression)),
                            counted: false,
                            ..need
                        };
                        self.follow(plan, expression, Owner::Rule(agent, rule), need);
                    }
                }
            }
        }
    }

    /// Whether the expression is `KEY + CONSTANT`, which cannot bring a saturated number back under its bound.
    fn counts_up(&self, plan: &Plan, key: KeyId, expression: &Expression) -> bool {
        let step = expression
            .source
            .strip_prefix(&plan[key].to_string())
            .and_then(|rest| rest.trim().strip_prefix('+'));
        step.is_some_and(|step| step.trim().parse::<u64>().is_ok()) && !self.seeks_digits_in(key)
    }

    /// Whether a condition can tell any two numbers in this key apart, by their digits.
    pub(crate) fn seeks_digits_in(&self, key: KeyId) -> bool {
        self.keys[key.index()].as_text && self.seeks_digits()
    }

    pub(crate) fn exact_keys(&self) -> impl Iterator<Item = KeyId> {
        (0..)
            .map(KeyId)
            .zip(&self.keys)
            .filter_map(|(key, need)| need.exact.then_some(key))
    }

    pub(crate) fn seeks_digits(&self) -> bool {
        self.needles
            .iter()
            .any(|needle| needle.contains(|letter: char| letter.is_ascii_digit()))
    }

    /// Notes what an expression reads, given how much of its own value matters.
    fn follow(&mut self, plan: &Plan, expression: &Expression, owner: Owner, output: Precision) {
        if !output.is_any() && !may_fail_for_some_values(plan, expression) {
            return;
        }
        for read in &expression.reads {
            let need = match &read.usage {
                Some(usage) => self.precision_of(usage, read.var, expression, output),
                None if read.only_length && is_list(plan, read.var) => Precision {
                    counted: true,
                    ..Precision::default()
                },
                None => Precision::EXACT,
            };
            if need.is_any() {
                self.require(plan, read.var, owner, need);
            }
        }
    }

    fn precision_of(
        &mut self,
        usage: &ValueUsage,
        var: Var,
        expression: &Expression,
        output: Precision,
    ) -> Precision {
        self.needles.extend(usage.sought.iter().cloned());
        let is_count = matches!(
            var,
            Var::Visit
                | Var::Nth
                | Var::Turns(_)
                | Var::Uses(_)
                | Var::MessageCount
                | Var::ModelCalls
        );
        let shows = usage.printed && output.is_any();
        let may_complete_needle = || {
            self.needles
                .iter()
                .any(|needle| straddles(needle, &expression.source))
        };
        let shows_all = match is_count {
            true => output.exact || self.seeks_digits(),
            false => output.exact || (shows && may_complete_needle()),
        };
        let is_only_printed =
            usage.printed && usage.sought.is_empty() && usage.compared_up_to.is_none();
        Precision {
            exact: shows && shows_all,
            up_to: usage.compared_up_to,
            as_text: !is_count && (shows || !usage.sought.is_empty()),
            searched: !is_count || (!is_only_printed && usage.compared_up_to.is_none()),
            counted: false,
        }
    }

    fn require(&mut self, plan: &Plan, var: Var, owner: Owner, need: Precision) {
        let of_owner = |needs: &mut [Precision]| match owner {
            Owner::Agent(id) | Owner::Rule(id, _) | Owner::After(id) | Owner::Router(id) => {
                needs[id.index()].add(need)
            }
            _ => needs.iter_mut().for_each(|each| each.add(need)),
        };
        let reads_log = !matches!(owner, Owner::After(_) | Owner::Router(_) | Owner::Until);
        self.texts_beyond_routers |= match var {
            Var::LastText => !matches!(owner, Owner::Router(_)),
            Var::Reply => !matches!(owner, Owner::Rule(..)),
            _ => matches!(var, Var::Task | Var::ResultText | Var::Messages),
        };
        match (var, owner) {
            (Var::Nth, Owner::Tool(tool)) | (Var::Uses(tool), _) => {
                self.uses[tool.index()].add(need)
            }
            (Var::Visit, _) => of_owner(&mut self.visits),
            (Var::Nth, _) => of_owner(&mut self.calls),
            (Var::Turns(agent), _) => self.visits[agent.index()].add(need),
            (Var::Key(key), _) => self.keys[key.index()].add(need),
            (Var::Reply, Owner::Rule(agent, rule)) => {
                if let Some(say) = rule.say.as_ref().and_then(Template::expression) {
                    self.follow(plan, say, Owner::Agent(agent), need);
                }
            }
            (Var::Task | Var::ResultText | Var::Reply, _) => self.texts.add(need),
            (Var::LastText, _) => {
                self.texts.add(need);
                self.last_in_log |= reads_log;
            }
            (Var::LastFrom, _) => {
                self.last_from = true;
                self.last_in_log |= reads_log;
            }
            (Var::Messages, _) => {
                self.texts.add(Precision::EXACT);
                (self.messages, self.last_in_log) = (true, true);
            }
            (Var::Speakers, _) if need.exact => self.speakers = true,
            (Var::Speakers, _) => self.visits.iter_mut().for_each(|each| each.add(need)),
            (Var::ResultFailed, _) => self.result_failed = true,
            (Var::MessageCount, _) => self.message_count.add(need),
            (Var::ModelCalls, _) => self.model_calls.add(need),
            (Var::Tokens, _) => self.tokens.add(need),
            (Var::Cost, _) => self.cost.add(need),
            (Var::Seconds, _) => self.seconds.add(need),
            (
                Var::Params
                | Var::Input
                | Var::Request
                | Var::Item
                | Var::Agent
                | Var::Handoff
                | Var::Done
                | Var::Outcome,
                _,
            ) => {}
        }
    }
}

/// The varying inputs of the effect tools that can fail, each with its agent.
pub(crate) fn varying_effect_inputs(plan: &Plan) -> impl Iterator<Item = (AgentId, &Expression)> {
    let may_be_retried = |call: &&Call| matches!(call.target, Target::Tool(id) if plan[id].effect && plan[id].may_fail());
    plan.agent_ids().flat_map(move |id| {
        let calls = plan[id]
            .policy
            .iter()
            .flat_map(|rule| &rule.calls)
            .filter(may_be_retried);
        calls.filter_map(move |call| Some((id, call.input.expression()?)))
    })
}

fn is_list(plan: &Plan, var: Var) -> bool {
    matches!(var, Var::Key(key) if plan[key].is_list())
}

fn may_be_list(expression: &Expression) -> bool {
    let holds_list = |var| matches!(var, Var::Key(_) | Var::Speakers | Var::Messages);
    let mut reads = expression.reads.iter();
    expression.source.contains('[')
        || reads.any(|read| read.usage.is_none() || holds_list(read.var))
}

/// Whether an expression divides, or conditionally reads a key that may be unset.
fn may_fail_for_some_values(plan: &Plan, expression: &Expression) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| expression.source.contains(word));
    let computes = expression.reads.iter().any(|read| read.usage.is_none());
    let may_be_unset = expression.keys().any(|key| plan[key].initial.is_none());
    (computes && has(&[" / ", " // ", " % "]))
        || (may_be_unset && (has(&["{%"]) || computes && has(&[" if ", " and ", " or "])))
}

/// Whether a needle could begin in a template's own words and end in a value that it prints, or the reverse.
fn straddles(needle: &str, template: &str) -> bool {
    let (needle, template) = (needle.to_lowercase(), template.to_lowercase());
    needle.char_indices().skip(1).any(|(split, _)| {
        let (head, tail) = needle.split_at(split);
        template.contains(&format!("{head}{{{{"))
            || template.contains(&format!("}}}}{tail}"))
            || template.contains("}}{{")
    })
}
