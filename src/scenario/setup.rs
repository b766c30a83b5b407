//! What a plan is loaded from: the scenario's text and the options that change it.

use super::plan::Plan;
use super::prices::Prices;
use crate::mapping::construct::{Orchestrator, Role};
use crate::mapping::rules::{RuleName, Rules};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// A file's name and text, as a saved run holds them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Embedded {
    pub file: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Options {
    /// Overrides the outermost orchestrator.
    pub orchestrator: Option<Orchestrator>,
    /// Overrides the framework: a mapping's name or path, then optionally `:CONSTRUCT`.
    pub framework: Option<String>,
    /// A mapping that is not built in, once it has been read.
    pub mapping: Option<Embedded>,
    /// Each param's value, as it was typed.
    pub params: IndexMap<String, String>,
    pub prices: Prices,
    pub max_calls: Option<u64>,
    /// Real endpoints answer for the agents and tools that have one.
    pub live: bool,
    #[serde(skip)]
    pub borrowed: Option<Borrowed>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Setup {
    pub scenario: Embedded,
    pub options: Options,
}

/// Another plan's values for some rules, to find out what those rules cause.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Borrowed {
    pub rules: Vec<RuleName>,
    /// By the name of a team and, for a member's own rules, of that member: the rules for each role.
    pub by_owner: IndexMap<(String, Option<String>), Vec<Rules>>,
}

impl Borrowed {
    /// All of a plan's values, none of them borrowed yet.
    pub fn from_plan(plan: &Plan) -> Borrowed {
        let teams = plan.teams.iter().map(|team| (team, None, team.rules));
        let members = plan.agent_ids().map(|id| &plan[id]);
        let members = members
            .map(|agent| {
                (
                    &plan[agent.member_of],
                    Some(agent.name.clone()),
                    agent.rules,
                )
            })
            .filter(|&(team, _, rules)| rules != team.rules);
        let by_owner = teams.chain(members).map(|(team, member, rules)| {
            (
                (plan[team.agent].name.clone(), member),
                plan[rules].0.to_vec(),
            )
        });
        Borrowed {
            rules: Vec::new(),
            by_owner: by_owner.collect(),
        }
    }

    pub fn apply(&self, team: &str, member: Option<&str>, role: Role, rules: &mut Rules) {
        let of = |member: Option<&str>| {
            self.by_owner
                .get(&(team.to_owned(), member.map(Into::into)))
        };
        if let Some(theirs) = of(member).or_else(|| of(None)) {
            for &rule in &self.rules {
                rules.take_over(rule, &theirs[role as usize]);
            }
        }
    }
}
