//! AG2: the classic group chats, patterns and swarms, and the transition graphs of 1.x.

use std::rc::Rc;

use super::Reader;
use super::draft::Draft;
use super::members::{Link, Member};
use crate::scan::eval::{Object, Value};
use crate::scan::limits::CLASSIC;
use crate::scan::{Agent, AgentKind, HandoffKind, Pattern, Pick, Route};

const MAX_CALLS_BACK: usize = 2000;
/// Stands for "back to the user" until the team says who that is.
pub const USER: &str = "\0user";

impl Reader<'_> {
    /// Classic agents are wired after they are made.
    pub(super) fn ag2_member(&mut self, member: &mut Member) {
        let agent = member.object.clone();
        let is_own = |value: Option<Value>| {
            value.is_some_and(|value| {
                value
                    .options()
                    .iter()
                    .any(|it| it.same(&Value::Object(agent.clone())))
            })
        };
        for call in agent.chain() {
            let first = call
                .arg(
                    0,
                    &[
                        "conditions",
                        "condition",
                        "target",
                        "hand_to",
                        "recipient",
                        "tool",
                    ],
                )
                .unwrap_or_default();
            match call.word() {
                "add"
                | "add_many"
                | "add_llm_condition"
                | "add_llm_conditions"
                | "add_context_condition"
                | "add_context_conditions"
                | "set_after_work"
                | "add_after_work"
                | "add_after_works"
                | "register_hand_off"
                | "register_handoff"
                | "register_handoffs" => {
                    self.link_to(member, &first, HandoffKind::Transfer, call.at);
                }
                "initiate_chat" | "a_initiate_chat" if self.agent_object(&first).is_some() => {
                    member
                        .links
                        .push(Link::new(first, HandoffKind::Message, call.at));
                }
                "__call__"
                    if call
                        .owner
                        .as_ref()
                        .is_some_and(|owner| owner.word() == "register_for_llm") =>
                {
                    self.read_tool(member, &first, call.at)
                }
                "add_tool" => self.read_tool(member, &first, call.at),
                _ => {}
            }
        }
        for call in self.passed_to(&agent) {
            match call.word() {
                "register_hand_off" if is_own(call.arg(0, &["agent"])) => {
                    self.link_to(
                        member,
                        &call.arg(1, &["hand_to"]).unwrap_or_default(),
                        HandoffKind::Transfer,
                        call.at,
                    );
                }
                "register_function" if is_own(call.named("caller")) => {
                    self.read_tool(member, &call.arg(0, &["f"]).unwrap_or_default(), call.at)
                }
                _ => {}
            }
        }
        for function in self.ev.decorated_by(&agent, &["register_for_llm", "tool"]) {
            self.read_tool(member, &function, agent.at);
        }
    }

    pub(super) fn ag2(&mut self, object: &Rc<Object>) {
        let draft = match object.word() {
            "GroupChat" => self.group_chat(object),
            "AutoPattern" => self.pattern(object, Pattern::Selector, 1),
            "RoundRobinPattern" => self.pattern(object, Pattern::RoundRobin, 1),
            "DefaultPattern" | "ManualPattern" | "RandomPattern" => {
                self.pattern(object, Pattern::Handoff, 1)
            }
            "initiate_swarm_chat" | "a_initiate_swarm_chat" | "run_swarm" | "a_run_swarm" => {
                self.pattern(object, Pattern::Handoff, 2)
            }
            "TransitionGraph" => self.transitions(object),
            "sequence" | "round_robin" if object.path.contains("TransitionGraph.") => {
                let wraps = object.word() == "round_robin";
                let mut draft = self.draft(
                    object,
                    "TransitionGraph",
                    if wraps {
                        Pattern::RoundRobin
                    } else {
                        Pattern::Static
                    },
                );
                let steps = self.positions(
                    &mut draft,
                    object.arg(0, &["steps", "participants"]),
                    object.at,
                );
                let names: Vec<_> = steps
                    .iter()
                    .map(|step| self.participant(&mut draft, step, object))
                    .collect();
                draft.chain(&names, wraps);
                draft
                    .team
                    .settings
                    .extend(self.settings(object, &["max_turns"]));
                draft
            }
            _ => return,
        };
        self.finish(draft);
    }

    fn pattern(&mut self, object: &Rc<Object>, pattern: Pattern, agents_at: usize) -> Draft {
        let mut draft = self.draft(object, &format!("{}{CLASSIC}", object.word()), pattern);
        let first = self.seat(
            &mut draft,
            &object.arg(0, &["initial_agent"]).unwrap_or_default(),
            object.at,
        );
        let mut names = self.seat_all(&mut draft, object.arg(agents_at, &["agents"]), object.at);
        draft.user = object
            .given(&["user_agent"])
            .and_then(|user| self.seat(&mut draft, &user, object.at));
        if pattern == Pattern::RoundRobin {
            names.retain(|name| *name != first);
            names.insert(0, first);
            names.extend(draft.user.clone().map(Some));
            draft.chain(&names, true);
        } else {
            draft.start_at(first);
        }
        if let Some(context) = object.given(&["context_variables"]) {
            self.read_state(&mut draft.team, &context, object.at);
        }
        for call in self.passed_to(object).iter().chain([object]) {
            draft.team.settings.extend(
                call.named("max_rounds")
                    .map(|limit| ("max_round".to_owned(), self.setting(&limit, call.at))),
            );
        }
        draft
    }

    fn group_chat(&mut self, chat: &Rc<Object>) -> Draft {
        let method = chat
            .given(&["speaker_selection_method"])
            .unwrap_or(Value::text("auto"));
        let pattern = match &method {
            Value::Function(_) => Pattern::Static,
            _ if method.as_str() == Some("round_robin") => Pattern::RoundRobin,
            _ => Pattern::Selector,
        };
        let mut draft = self.draft(chat, &format!("GroupChat{CLASSIC}"), pattern);
        let agents = chat.arg(0, &["agents"]);
        let names = self.seat_all(&mut draft, agents.clone(), chat.at);
        match &method {
            Value::Function(function) => {
                draft.start_at(names.first().cloned().flatten());
                for (agent, name) in agents
                    .unwrap_or_default()
                    .positions()
                    .into_iter()
                    .zip(&names)
                {
                    let next = self
                        .ev
                        .probe(
                            &method,
                            vec![agent, Value::Object(chat.clone())],
                            function.at(),
                        )
                        .returns;
                    let Some(from) = name else { continue };
                    let route = Route::new(
                        vec![from.clone()],
                        Vec::new(),
                        HandoffKind::Selection,
                        self.site(function.at()),
                    );
                    self.add_selection(&mut draft, route, &next, chat);
                }
            }
            _ if pattern == Pattern::RoundRobin => draft.chain(&names, true),
            _ => {}
        }
        let is_allowed = chat
            .named("speaker_transitions_type")
            .is_some_and(|kind| kind.as_str() == Some("allowed"));
        for (from, to) in chat
            .named("allowed_or_disallowed_speaker_transitions")
            .filter(|_| is_allowed)
            .unwrap_or_default()
            .entries()
        {
            for to in to.leaves() {
                draft.link(
                    "",
                    Link {
                        from: Some(from.clone()),
                        ..Link::new(to, HandoffKind::Selection, chat.at)
                    },
                );
            }
        }
        draft
            .team
            .settings
            .extend(self.settings(chat, &["max_round"]));
        draft
    }

    /// A selection function returns an agent, `None` to end the chat, or the name of a built-in method.
    fn add_selection(&mut self, draft: &mut Draft, mut route: Route, next: &Value, chat: &Object) {
        route.may_end = next.options().iter().any(Value::is_none);
        for target in self.targets(next) {
            match target.as_str() {
                Some(method) if !draft.has(method) => draft.team.doubt(
                    route.site.clone(),
                    format!("this function may leave the choice to `{method}`"),
                ),
                _ => route.to.extend(self.named_or_seated(draft, &target, chat)),
            }
        }
        draft.team.routes.push(route);
    }

    fn transitions(&mut self, graph: &Rc<Object>) -> Draft {
        let mut draft = self.draft(graph, "Handoff", Pattern::Handoff);
        let first = self.participant(
            &mut draft,
            &graph.arg(0, &["initial_speaker"]).unwrap_or_default(),
            graph,
        );
        draft.start_at(first);
        for transition in self.positions(&mut draft, graph.arg(1, &["transitions"]), graph.at) {
            let Some(transition) = transition
                .as_object()
                .filter(|made| made.word() == "Transition")
            else {
                draft
                    .team
                    .doubt(self.site(graph.at), "a transition could not be resolved");
                continue;
            };
            let targets = self.targets(&transition.arg(1, &["then"]).unwrap_or_default());
            let to: Vec<_> = targets
                .iter()
                .filter_map(|target| self.participant(&mut draft, target, transition))
                .collect();
            let when = transition.arg(0, &["when"]).unwrap_or_default();
            let subject = when
                .as_object()
                .and_then(|when| when.arg(0, &["agent_id", "tool_name"]))
                .unwrap_or_default();
            let (from, kind): (Vec<String>, _) = match when.word() {
                Some("FromSpeaker") => (
                    self.participant(&mut draft, &subject, transition)
                        .into_iter()
                        .collect(),
                    HandoffKind::Edge,
                ),
                Some("ToolCalled") => (
                    self.offering(&mut draft, &subject, graph),
                    HandoffKind::Transfer,
                ),
                _ => (Vec::new(), HandoffKind::Transfer),
            };
            if from.is_empty() && !to.is_empty() {
                draft
                    .team
                    .doubt(self.site(transition.at), "this transition names no source");
            }
            for from in from.into_iter().filter(|_| !to.is_empty()) {
                draft.team.routes.push(Route::new(
                    vec![from],
                    to.clone(),
                    kind,
                    self.site(transition.at),
                ));
            }
        }
        self.resolve_links(&mut draft);
        if draft
            .team
            .routes
            .iter()
            .all(|route| route.pick == Pick::All || route.kind.returns())
        {
            (draft.team.pattern, draft.team.construct) =
                (Pattern::Static, "TransitionGraph".to_owned());
        }
        draft
            .team
            .settings
            .extend(self.settings(graph, &["max_turns"]));
        draft
    }

    /// The agents that have this tool, among those registered by the code that builds the graph.
    fn offering(&mut self, draft: &mut Draft, tool: &Value, graph: &Object) -> Vec<String> {
        let made = &self.ev.objects[..self
            .ev
            .objects
            .partition_point(|object| object.id < graph.id)];
        let nearby = made.iter().rev().take(MAX_CALLS_BACK).filter(|call| {
            call.word() == "register"
                && call.origin == graph.origin
                && call.at.file == graph.at.file
        });
        let registered: Vec<_> = nearby.cloned().map(Value::Object).collect();
        let members: Vec<_> = registered
            .iter()
            .rev()
            .filter_map(|call| self.member(call))
            .collect();
        let offering = members.iter().filter(|member| {
            member
                .agent
                .tools
                .iter()
                .any(|name| tool.as_str() == Some(name))
        });
        offering
            .filter_map(|member| self.seat_member(draft, member))
            .collect()
    }

    /// An agent's id on a hub, or a person's.
    fn participant(&mut self, draft: &mut Draft, id: &Value, call: &Object) -> Option<String> {
        if let Value::Symbol(Some(client), _) = id
            && client.word() == "register_human"
            && let Some(Value::Str(name)) = client
                .arg(0, &["passport"])
                .and_then(|passport| passport.get("name"))
        {
            draft.add(Agent {
                name: name.to_string(),
                site: self.site(client.at),
                kind: AgentKind::Person,
                ..Agent::default()
            });
            return Some(name.to_string());
        }
        draft.open = true;
        self.named_or_seated(draft, id, call)
    }
}
