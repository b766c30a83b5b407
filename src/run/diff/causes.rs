//! Finds the framework rules behind a divergence by experiment: one run is made again with the
//! other's value of a rule, and the rule is named only if the two then agree at that point.

use super::Divergence;
use crate::engine::OutcomeKind;
use crate::mapping::construct::Role;
use crate::mapping::rules::{RuleName, Rules};
use crate::run::{Run, Script, simulate};
use crate::scenario::Plan;
use crate::scenario::setup::Borrowed;
use indexmap::IndexSet;
use serde::Serialize;

/// The model calls that the experiments on one pair of runs may add up to.
const MOST_CALLS: u64 = 300_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Cause {
    /// The letter of the run that has this value of the rule.
    pub run: String,
    pub rule: String,
    pub message: String,
}

/// Fills in each divergence's causes. That needs runs that hold their scenarios.
pub fn explain(runs: [(&str, &Run); 2], divergences: &mut [Divergence]) {
    if divergences.is_empty() || runs.iter().all(|(_, run)| run.framework.is_none()) {
        return;
    }
    let [Some(a), Some(b)] = runs.map(|(letter, run)| Side::new(letter, run)) else {
        return;
    };
    let sides = [a, b];
    let suspects = suspects(&sides);
    let mut lab = Lab {
        sides: &sides,
        divergences,
        calls_left: MOST_CALLS,
    };
    let guilty = lab.convict(&suspects);
    for (divergence, rules) in divergences.iter_mut().zip(guilty) {
        let causes = rules.into_iter().flat_map(|rule| causes_of(rule, &sides));
        divergence.causes = causes.collect();
    }
}

struct Side<'a> {
    letter: &'a str,
    run: &'a Run,
    plan: Plan,
    rules: Borrowed,
}

impl<'a> Side<'a> {
    fn new(letter: &'a str, run: &'a Run) -> Option<Self> {
        let plan = run.replay.as_ref()?.plan().ok()?;
        let rules = Borrowed::from_plan(&plan);
        Some(Side {
            letter,
            run,
            plan,
            rules,
        })
    }

    fn notes(&self, rule: RuleName) -> Vec<String> {
        let notes = self.run.notes.iter();
        let notes = notes.filter(|note| note.rule == rule.name());
        let outcome = &self.run.outcome;
        let ending = match rule {
            RuleName::Limits => outcome.kind == OutcomeKind::Limit && self.run.framework.is_some(),
            RuleName::GraphNeeds => self.plan.refusal.is_some(),
            _ => false,
        };
        let messages = notes.map(|note| note.message.clone());
        let messages: IndexSet<_> = messages
            .chain(ending.then(|| outcome.detail.clone()))
            .collect();
        messages.into_iter().collect()
    }

    /// This side's rules for the first team, agent and role in which `rule` is not the other's.
    fn differing(&self, other: &Side, rule: RuleName) -> Option<&Rules> {
        self.rules.by_owner.iter().find_map(|(owner, own)| {
            let of_team = || other.rules.by_owner.get(&(owner.0.clone(), None));
            let theirs = other.rules.by_owner.get(owner).or_else(of_team)?;
            let roles = Role::ALL.iter().map(|&role| role as usize);
            let mut pairs = roles.map(|role| (&own[role], &theirs[role]));
            pairs.find_map(|(own, theirs)| (!own.agrees_on(rule, theirs)).then_some(own))
        })
    }
}

/// The rules whose values differ and that have acted. A few act without leaving a note.
fn suspects([a, b]: &[Side; 2]) -> Vec<RuleName> {
    use RuleName::{Adds, Merge, NextRequest};
    let has_acted = |rule| {
        matches!(rule, Adds | Merge | NextRequest)
            || [a, b].iter().any(|side| !side.notes(rule).is_empty())
    };
    let rules = RuleName::ALL.iter().copied();
    rules
        .filter(|&rule| has_acted(rule) && a.differing(b, rule).or(b.differing(a, rule)).is_some())
        .collect()
}

/// What the runs have noted about a rule; failing that, what each framework's value means.
fn causes_of(rule: RuleName, [a, b]: &[Side; 2]) -> Vec<Cause> {
    let is_noted = [a, b].iter().any(|side| !side.notes(rule).is_empty());
    let of = |(side, other): (&Side, &Side)| {
        let meaning = || {
            let mapping = side.plan.framework.as_ref()?;
            Some(mapping.explain(rule, side.differing(other, rule)?))
        };
        let messages = match is_noted {
            true => side.notes(rule),
            false => meaning().into_iter().collect(),
        };
        let cause = |message| Cause {
            run: side.letter.to_owned(),
            rule: rule.to_string(),
            message,
        };
        messages.into_iter().map(cause).collect::<Vec<_>>()
    };
    [(a, b), (b, a)].into_iter().flat_map(of).collect()
}

struct Lab<'a> {
    sides: &'a [Side<'a>; 2],
    divergences: &'a [Divergence],
    calls_left: u64,
}

impl Lab<'_> {
    /// For each divergence, the rules that mend it alone, or else a smallest set that does.
    fn convict(&mut self, suspects: &[RuleName]) -> Vec<Vec<RuleName>> {
        let mut guilty = vec![Vec::new(); self.divergences.len()];
        for &rule in suspects {
            let mended = self.mended_by(&[rule]).unwrap_or_default();
            for (rules, _) in guilty.iter_mut().zip(mended).filter(|&(_, mended)| mended) {
                rules.push(rule);
            }
        }
        if suspects.len() > 1 && guilty.iter().any(Vec::is_empty) {
            let together = self.mended_by(suspects).unwrap_or_default();
            for (position, mended) in together.into_iter().enumerate() {
                if mended && guilty[position].is_empty() {
                    guilty[position] = self.pared_down(suspects, position).unwrap_or_default();
                }
            }
        }
        guilty
    }

    fn pared_down(&mut self, suspects: &[RuleName], divergence: usize) -> Option<Vec<RuleName>> {
        let mut needed = suspects.to_vec();
        for rule in suspects {
            let others: Vec<_> = needed.iter().copied().filter(|own| own != rule).collect();
            if self.mended_by(&others)?[divergence] {
                needed = others;
            }
        }
        Some(needed)
    }

    /// Whether each divergence goes away when either side borrows these rules from the other.
    /// `None` once the experiments have taken too long.
    fn mended_by(&mut self, rules: &[RuleName]) -> Option<Vec<bool>> {
        let mut mended = vec![false; self.divergences.len()];
        let [a, b] = self.sides;
        for (side, other) in [(a, b), (b, a)] {
            let longest = side.run.calls.len().max(other.run.calls.len());
            self.calls_left = self.calls_left.checked_sub(longest as u64)?;
            let Some(again) = run_borrowing(side, other, rules, longest as u64) else {
                continue;
            };
            for (mended, divergence) in mended.iter_mut().zip(self.divergences) {
                *mended |= agrees_past(divergence, &again, other.run);
            }
        }
        Some(mended)
    }
}

/// Prompts and views are compared only while all before them is alike, so that must hold too.
fn agrees_past(divergence: &Divergence, again: &Run, other: &Run) -> bool {
    use super::Aspect::{Prompt, View};
    let index = divergence.index.unwrap_or(0);
    let is_same_call = || {
        let seen = |run: &Run| {
            let call = run.calls.get(index)?;
            let view = (divergence.aspect == View).then(|| run.seen_by(index));
            Some((call.agent.clone(), view))
        };
        seen(again) == seen(other)
    };
    let first = divergence.aspect.first_difference(again, other);
    first.is_none_or(|first| first > index)
        && (!matches!(divergence.aspect, Prompt | View) || is_same_call())
}

fn run_borrowing(side: &Side, other: &Side, rules: &[RuleName], longest: u64) -> Option<Run> {
    let mut replay = side.run.replay.clone()?;
    replay.setup.options.borrowed = Some(Borrowed {
        rules: rules.to_vec(),
        ..other.rules.clone()
    });
    let plan = replay.plan().ok()?;
    let mut tape = replay.tape;
    tape.stop_after = tape.stop_after.or(Some(2 * longest + 100));
    let seed = side.run.seed.unwrap_or(0);
    simulate(&plan, &Script { seed, tape }, &mut |_| None).ok()
}
