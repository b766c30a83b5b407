//! What is worked out during a run, and where in a plan it stands.

use super::{AgentId, Plan, Rule, Team, Text};
use crate::scenario::jinja::{Expression, Var};
use minijinja::Value;

pub enum Template {
    Fixed(Text),
    Varying(Box<Expression>),
}

impl Default for Template {
    fn default() -> Self {
        Template::Fixed(Text::EMPTY)
    }
}

pub enum Condition {
    Fixed(bool),
    Varying(Box<Expression>),
}

/// What a `set` writes.
pub enum Formula {
    Fixed(Value),
    Varying(Box<Expression>),
    List(Vec<Formula>),
    Map(Vec<(String, Formula)>),
}

impl Template {
    pub fn expression(&self) -> Option<&Expression> {
        match self {
            Template::Varying(expression) => Some(expression),
            Template::Fixed(_) => None,
        }
    }
}

impl Condition {
    pub fn expression(&self) -> Option<&Expression> {
        match self {
            Condition::Varying(expression) => Some(expression),
            Condition::Fixed(_) => None,
        }
    }

    pub fn reads(&self, wanted: impl Fn(Var) -> bool) -> bool {
        self.expression()
            .is_some_and(|expression| expression.reads.iter().any(|read| wanted(read.var)))
    }
}

impl Formula {
    pub fn expressions(&self) -> Vec<&Expression> {
        match self {
            Formula::Fixed(_) => Vec::new(),
            Formula::Varying(expression) => vec![expression],
            Formula::List(items) => items.iter().flat_map(Formula::expressions).collect(),
            Formula::Map(fields) => fields
                .iter()
                .flat_map(|(_, field)| field.expressions())
                .collect(),
        }
    }
}

impl Rule {
    /// What it says and passes on.
    pub fn texts(&self) -> impl Iterator<Item = &Expression> {
        let inputs = self.calls.iter().map(|call| &call.input);
        let handoffs = self
            .handoffs
            .iter()
            .flat_map(|handoff| [&handoff.payload, &handoff.reason]);
        self.say
            .iter()
            .chain(inputs)
            .chain(handoffs)
            .filter_map(Template::expression)
    }
}

impl Team {
    /// Those of its edges, and `until`.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.graph
            .edges
            .iter()
            .map(|edge| &edge.when)
            .chain(&self.until)
    }
}

impl Plan {
    pub fn team_conditions(&self) -> impl Iterator<Item = &Condition> {
        self.teams.iter().flat_map(Team::conditions)
    }

    /// Every expression that is evaluated in an agent's turn, those of its tools too.
    pub fn expressions_of(&self, id: AgentId) -> Vec<&Expression> {
        let agent = &self[id];
        let tools = agent
            .tools
            .iter()
            .flat_map(|&tool| [&self[tool].returns, &self[tool].error]);
        let texts = [&agent.prompt, &agent.task].into_iter().chain(tools);
        let mut all: Vec<_> = texts.filter_map(Template::expression).collect();
        for rule in &agent.policy {
            all.extend(rule.when.expression().into_iter().chain(rule.texts()));
            all.extend(rule.sets.iter().flat_map(|set| set.value.expressions()));
        }
        all
    }

    /// Those of the agents, the teams and `expect`.
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let expected = self.expectations.iter().map(|line| &line.condition);
        let conditions = self
            .team_conditions()
            .chain(expected)
            .filter_map(Condition::expression);
        self.agent_ids()
            .flat_map(|id| self.expressions_of(id))
            .chain(conditions)
    }
}
