//! The `{key}` placeholders of a crew's agents and tasks, and the `inputs` that its callers give.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;

use super::api::CREWAI;
use super::arguments::{configured, written_at};
use super::tasks::{as_task, name_of};
use crate::code::eval::{Class, Object, Value};
use crate::scan::common::{Reader, keys_of};
use crate::scan::versions::python_pin;
use crate::scan::{EntryPoint, Explanation, Filling, Placeholder, Prompts, Team};

const OF_AGENT: &[&str] = &["role", "goal", "backstory"];
const OF_TASK: &[&str] = &["description", "expected_output", "output_file"];

/// A placeholder, and whether it stands in running text, where braces are rarely meant literally.
type Found = (Placeholder, bool);

/// `outsiders` are the agents that work for the crew without being among its `agents`.
pub(crate) fn read_prompts(
    reader: &mut Reader,
    crew: &Object,
    class: Option<&Rc<Class>>,
    members: &[Value],
    outsiders: &[Value],
) -> Prompts {
    let filled: Vec<Found> = members
        .iter()
        .flat_map(|member| placeholders(reader, member))
        .collect();
    let mut prompts = Prompts::default();
    let hooks = hooks(reader, crew, class);
    for call in crew.chain() {
        let position = match call.word() {
            "train" | "test" => 2,
            word if word.trim_start_matches('a').starts_with("kickoff") => 0,
            _ => continue,
        };
        let is_written = call.syntax.as_ref().is_none_or(|call| {
            call.args.len() > position
                || call.args.iter().any(|arg| arg.is_spread())
                || call
                    .named
                    .iter()
                    .any(|(name, _)| name.as_deref().is_none_or(|name| name == "inputs"))
        });
        if !is_written && hooks.is_empty() {
            prompts
                .placeholders
                .extend(without_inputs(reader, &call, &filled));
            continue;
        }
        let inputs = call.arg(position, &["inputs"]).unwrap_or_default();
        for inputs in if call.word().contains("for_each") {
            inputs.leaves()
        } else {
            vec![inputs]
        } {
            let mut entry = reader.entry_point(&call, Some(inputs));
            hooks
                .iter()
                .for_each(|hook| apply_hook(reader, hook, &call, &mut entry));
            // With empty inputs nothing is looked up.
            entry.is_open |= entry.keys.is_empty();
            prompts.entry_points.push(entry);
        }
    }
    for (placeholder, _) in outsiders
        .iter()
        .flat_map(|agent| placeholders(reader, agent))
    {
        let is_given = prompts
            .entry_points
            .iter()
            .any(|entry| entry.keys.contains(&placeholder.key));
        let why = format!(
            "`inputs` are filled in only for the crew's `agents`, and `{}` is not among them",
            placeholder.owner
        );
        let filling = Filling::Never(Explanation::new(
            why,
            "fill in the text yourself, with an f-string or `str.format`, when you make the agent",
        ));
        prompts.placeholders.extend(is_given.then_some(Placeholder {
            filling,
            ..placeholder
        }));
    }
    prompts
        .placeholders
        .extend(filled.into_iter().map(|(placeholder, _)| placeholder));
    prompts
}

/// One line may build crews with different prompts, which are later taken as one team. A caller owes nothing to the
/// prompts of another build.
pub(crate) fn keep_builds_apart(teams: &mut [Team]) {
    let keys = |team: &Team| {
        IndexSet::<String>::from_iter(
            team.prompts
                .placeholders
                .iter()
                .map(|placeholder| placeholder.key.clone()),
        )
    };
    let mut by_site = HashMap::<_, IndexSet<String>>::new();
    for team in teams.iter().filter(|team| team.framework == CREWAI) {
        by_site
            .entry(team.site.clone())
            .or_default()
            .extend(keys(team));
    }
    for team in teams.iter_mut().filter(|team| team.framework == CREWAI) {
        let own = keys(team);
        for entry in &mut team.prompts.entry_points {
            entry
                .keys
                .extend(by_site[&team.site].difference(&own).cloned());
        }
    }
}

fn without_inputs(reader: &Reader, call: &Object, filled: &[Found]) -> Option<Placeholder> {
    let (first, _) = filled.iter().find(|(_, is_in_prose)| *is_in_prose)?;
    let keys: IndexSet<String> = filled
        .iter()
        .map(|(placeholder, _)| format!("\"{}\": ...", placeholder.key))
        .collect();
    let fix = format!("pass `inputs={{{}}}`", Vec::from_iter(keys).join(", "));
    let why = Explanation::new(format!("`{}` is called without `inputs`", call.word()), fix);
    Some(Placeholder {
        filling: Filling::Never(why.label(reader.site(call.at), "this call gives no `inputs`")),
        ..first.clone()
    })
}

/// The functions that may change the inputs before they are filled in.
fn hooks(reader: &mut Reader, crew: &Object, class: Option<&Rc<Class>>) -> Vec<Value> {
    let mut hooks = crew
        .named("before_kickoff_callbacks")
        .map(|given| given.leaves())
        .unwrap_or_default();
    hooks.extend((crew.class.is_some() || crew.args.borrow().open).then_some(Value::Unknown));
    if let Some(class) = class {
        let methods = class
            .methods()
            .into_iter()
            .filter(|method| method.decorator("before_kickoff").is_some());
        hooks.extend(methods.map(|method| method.bound_to(reader.ev.instance(class))));
    }
    hooks
}

fn apply_hook(reader: &mut Reader, hook: &Value, call: &Object, entry: &mut EntryPoint) {
    let given = reader.ev.dict(
        entry
            .keys
            .iter()
            .map(|key| (Value::text(key), Value::Unknown))
            .collect(),
    );
    let (keys, is_open) = keys_of(&reader.ev.trace_call(hook, vec![given], call.at).returns);
    entry.keys = keys;
    entry.is_open |= is_open;
}

fn placeholders(reader: &Reader, member: &Value) -> Vec<Found> {
    let (object, owner, arguments) = match (as_task(member), reader.agent_object(member)) {
        (Some(task), _) => (task.clone(), name_of(task), OF_TASK),
        (_, Some(agent)) => (
            agent.clone(),
            reader.runtime_name(&agent).unwrap_or("Agent".to_owned()),
            OF_AGENT,
        ),
        _ => return Vec::new(),
    };
    let mut found = Vec::new();
    if object.class.is_some()
        || object
            .uses
            .borrow()
            .iter()
            .any(|call| call.word().starts_with("interpolate"))
    {
        return found;
    }
    for argument in arguments {
        let Some(value @ (Value::Str(_) | Value::PartialStr(_))) = configured(&object, argument)
        else {
            continue;
        };
        let (Value::Str(text) | Value::PartialStr(text)) = &value else {
            continue;
        };
        let given = written_at(reader.ev.tree, &object, argument);
        let mut seen = IndexSet::new();
        for part in braces(text).filter(|part| seen.insert(&text[part.clone()])) {
            let before = text[..part.start].chars().next_back();
            if before == Some('{') && has_escapes(reader, &object) {
                continue;
            }
            let is_in_prose = before
                .is_none_or(|before| before.is_whitespace() || "\"'(".contains(before))
                && value.as_str().is_some()
                && !text.contains("```");
            let placeholder = Placeholder {
                key: text[part.start + 1..part.end - 1].to_owned(),
                text: text[part.clone()].to_owned(),
                owner: owner.clone(),
                argument: (*argument).to_owned(),
                filling: Filling::Required,
                site: reader.locate_in_prompt(text, part, given),
            };
            found.push((placeholder, is_in_prose));
        }
    }
    found
}

/// Whether the project pins a release that may still fill in with `str.format`, where doubled braces are literal.
fn has_escapes(reader: &Reader, object: &Object) -> bool {
    let tree = reader.ev.tree;
    python_pin(
        &reader.scan.settings,
        tree.folder(object.at.file),
        &tree.root,
        "crewai",
    )
    .is_some_and(|pin| pin.release < [0, 120, 0])
}

/// The matches of `\{[A-Za-z_][A-Za-z0-9_\-]*\}`. Doubled braces are no escape.
fn braces(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('{').filter_map(|(start, _)| {
        let rest = &text[start + 1..];
        let length =
            rest.find(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter))?;
        let starts_name =
            rest.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_');
        (starts_name && rest[length..].starts_with('}')).then_some(start..start + length + 2)
    })
}
