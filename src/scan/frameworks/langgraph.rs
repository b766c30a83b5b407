//! LangGraph, in Python and TypeScript, and LangChain's agents.

use std::rc::Rc;

use super::draft::Draft;
use super::members::{Link, Member};
use super::{Reader, literals, texts};
use crate::scan::eval::{At, Object, Probe, Value};
use crate::scan::packages::{END, START};
use crate::scan::{Agent, AgentKind, Framework, HandoffKind, Pattern, Pick, Route, Write};

/// Where a node or a router may send control, before the names are checked.
struct Jump {
    from: Value,
    to: Vec<Value>,
    kind: HandoffKind,
    pick: Pick,
    at: At,
}

/// The target of a `Command` or a `Send`.
pub fn goto(call: &Object) -> Option<Value> {
    if call.word() == "Send" {
        call.arg(0, &["node"])
    } else {
        call.given(&["goto"])
    }
}

fn is_command(call: &Object) -> bool {
    call.is(Framework::LangGraph, &["Command"])
}

impl Reader<'_> {
    pub(super) fn langgraph(&mut self, object: &Rc<Object>) {
        let mut draft = match object.word() {
            "StateGraph" | "MessageGraph" | "Graph" if object.owner.is_none() => {
                self.state_graph(object)
            }
            "create_swarm" => {
                let mut draft = self.draft(object, "create_swarm", Pattern::Handoff);
                self.seat_all(
                    &mut draft,
                    object
                        .arg(0, &[])
                        .filter(|list| list.get("agents").is_none())
                        .or(object.named("agents")),
                    object.at,
                );
                draft.start_at(
                    object
                        .named("default_active_agent")
                        .and_then(|name| name.as_str().map(str::to_owned))
                        .filter(|name| draft.has(name)),
                );
                draft
            }
            "create_supervisor" => self.supervisor(object),
            _ => return,
        };
        if draft.team.pattern != Pattern::Static {
            let schema = object
                .given(&["state_schema"])
                .unwrap_or(Value::Symbol(None, "MessagesState".into()));
            self.read_state(&mut draft.team, &schema, object.at);
        }
        self.read_graph_runs(&mut draft, object);
        self.finish(draft);
    }

    fn supervisor(&mut self, object: &Rc<Object>) -> Draft {
        let mut draft = self.draft(object, "create_supervisor", Pattern::Selector);
        let Value::Str(lead) = object
            .given(&["supervisor_name"])
            .unwrap_or(Value::text("supervisor"))
        else {
            draft.team.doubt(
                self.site(object.at),
                "the supervisor's name is only known at run time",
            );
            return draft;
        };
        let prompt = super::members::longest_text(&object.named("prompt").unwrap_or_default());
        let prompt_tokens = (!prompt.is_empty()).then(|| super::members::tokens(&prompt));
        draft.add(Agent {
            name: lead.to_string(),
            site: self.site(object.at),
            model: super::members::model_of(object),
            prompt_tokens,
            ..Agent::default()
        });
        for worker in self.positions(&mut draft, object.arg(0, &["agents"]), object.at) {
            let mut calls = std::iter::successors(worker.as_object(), |call| call.owner.as_ref());
            let name =
                match calls.find(|call| call.word() == "compile" && call.named("name").is_some()) {
                    Some(team) => team
                        .named("name")
                        .as_ref()
                        .and_then(Value::as_str)
                        .map(|name| {
                            draft.add(Agent {
                                name: name.to_owned(),
                                site: self.site(team.at),
                                runs: Some(self.site(team.root().at)),
                                ..Agent::default()
                            });
                            name.to_owned()
                        }),
                    None => self.seat(&mut draft, &worker, object.at),
                };
            draft.team.routes.extend(name.map(|name| {
                Route::between(&lead, &name, HandoffKind::Selection, self.site(object.at))
            }));
        }
        draft.team.lead = Some(lead.to_string());
        draft
    }

    /// The checkpointer, and the limit given where the graph is run.
    pub(super) fn read_graph_runs(&mut self, draft: &mut Draft, graph: &Rc<Object>) {
        if !matches!(
            graph.framework,
            Some(Framework::LangGraph | Framework::LangChain)
        ) {
            return;
        }
        for call in graph.chain().into_iter().chain([graph.clone()]) {
            let store = call.given(&["checkpointer"]).or(call
                .arg(0, &[])
                .filter(|first| call.word() == "compile" && !matches!(first, Value::Dict(_))));
            draft.team.persistence = self
                .persistence(store, call.at)
                .or(draft.team.persistence.take());
            if call
                .given(&["interrupt_before", "interrupt_after"])
                .is_some()
            {
                draft
                    .team
                    .agents
                    .iter_mut()
                    .for_each(|agent| agent.may_stop = true);
            }
            let config = call
                .arg(usize::from(call.word() != "with_config"), &["config"])
                .unwrap_or_default();
            let in_config = config.options().iter().find_map(|config| {
                config
                    .get("recursion_limit")
                    .or(config.get("recursionLimit"))
            });
            if let Some(limit) = call.named("recursion_limit").or(in_config) {
                draft
                    .team
                    .settings
                    .insert("recursion_limit".to_owned(), self.setting(&limit, call.at));
            }
        }
    }

    fn state_graph(&mut self, graph: &Rc<Object>) -> Draft {
        let mut draft = self.draft(graph, "StateGraph", Pattern::Static);
        let schema = graph
            .arg(0, &["state_schema"])
            .unwrap_or(Value::Symbol(None, graph.path.clone()));
        self.read_state(&mut draft.team, &schema, graph.at);
        let mut jumps = Vec::new();
        for call in graph.chain() {
            let arg = |position, names: &[&str]| call.arg(position, names).unwrap_or_default();
            let edge = |from: Value, to: Value| Jump {
                from,
                to: vec![to],
                kind: HandoffKind::Edge,
                pick: Pick::All,
                at: call.at,
            };
            match call.word() {
                "add_node" => {
                    _ = self.add_nodes(
                        &mut draft,
                        &call,
                        &arg(0, &["node"]),
                        call.arg(1, &["action"]),
                        &mut jumps,
                    )
                }
                "add_sequence" => {
                    let names =
                        self.add_nodes(&mut draft, &call, &arg(0, &["nodes"]), None, &mut jumps);
                    jumps.extend(names.windows(2).map(|pair| Jump {
                        kind: HandoffKind::Sequence,
                        ..edge(pair[0].clone(), pair[1].clone())
                    }));
                }
                "add_edge" => jumps.push(edge(arg(0, &["start_key"]), arg(1, &["end_key"]))),
                "set_entry_point" => jumps.push(edge(Value::text(START), arg(0, &["key"]))),
                "set_finish_point" => jumps.push(edge(arg(0, &["key"]), Value::text(END))),
                "add_conditional_edges" => {
                    jumps.push(self.router(&mut draft, &call, arg(0, &["source", "start_key"]), 1))
                }
                "set_conditional_entry_point" => {
                    jumps.push(self.router(&mut draft, &call, Value::text(START), 0))
                }
                _ => continue,
            }
            if call.is_optional_for(graph) {
                draft.team.doubt(
                    self.site(call.at),
                    format!(
                        "whether this `{}` happens depends on a condition",
                        call.word()
                    ),
                );
            }
        }
        jumps
            .into_iter()
            .for_each(|jump| self.add_jump(&mut draft, jump));
        draft
    }

    /// One node, or a list or mapping of them. Gives their names.
    fn add_nodes(
        &mut self,
        draft: &mut Draft,
        call: &Rc<Object>,
        nodes: &Value,
        action: Option<Value>,
        jumps: &mut Vec<Jump>,
    ) -> Vec<Value> {
        let unnamed = |node: Value| match (&node, node.positions().as_slice()) {
            (Value::List(_), [name, action, ..]) => (name.clone(), action.clone()),
            (Value::Function(function), _) => (Value::Str(function.def.name.clone()), node),
            _ if node.word() == Some("ToolNode") => {
                (node.get("name").unwrap_or(Value::text("tools")), node)
            }
            _ => (node.get("name").unwrap_or_default(), node),
        };
        let pairs = match (nodes, action) {
            (Value::Dict(_), _) => nodes.entries(),
            (Value::Function(_), _) => vec![unnamed(nodes.clone())],
            (Value::Object(node), _) if node.is_instance() => vec![unnamed(nodes.clone())],
            (_, Some(action)) => vec![(nodes.clone(), action)],
            (Value::Str(_), None) => vec![(nodes.clone(), Value::Unknown)],
            (_, None) => nodes.positions().into_iter().map(unnamed).collect(),
        };
        for (name, action) in &pairs {
            let (names, unresolved) = texts(name);
            if unresolved || names.len() != 1 {
                draft.team.doubt(
                    self.site(call.at),
                    "this node's name is only known at run time",
                );
            }
            for name in &names {
                let mut node = Agent {
                    name: name.to_string(),
                    site: self.site(call.at),
                    settings: self.settings(call, &["defer"]),
                    ..Agent::default()
                };
                jumps.extend(self.read_node(
                    draft,
                    &mut node,
                    if names.len() == 1 {
                        action
                    } else {
                        &Value::Unknown
                    },
                    call,
                ));
                draft.add(node);
            }
        }
        pairs.into_iter().map(|(name, _)| name).collect()
    }

    fn read_node(
        &mut self,
        draft: &mut Draft,
        node: &mut Agent,
        action: &Value,
        call: &Rc<Object>,
    ) -> Option<Jump> {
        let declared = call.given(&["destinations", "ends"]).unwrap_or(Value::None);
        let mut to = if let Value::Dict(_) = declared {
            declared
                .entries()
                .into_iter()
                .map(|(name, _)| name)
                .collect()
        } else {
            declared.leaves()
        };
        let (mut at, mut pick, mut bodies) = (call.at, Pick::One, Vec::new());
        for action in action.options() {
            if let Some(member) = self.member(action) {
                self.absorb(draft, node, &member);
            } else if let Some(tools) = action
                .as_object()
                .map(Object::root)
                .filter(|made| made.word() == "ToolNode")
            {
                self.read_tool_node(draft, node, tools);
            } else if let Some(graph) = action
                .as_object()
                .map(Object::root)
                .filter(|made| made.framework == Some(Framework::LangGraph))
            {
                node.runs = Some(self.site(graph.at));
                to.extend(
                    self.escapes
                        .get(&graph.id)
                        .into_iter()
                        .flatten()
                        .map(|(target, _)| target.clone()),
                );
            } else if let Some(function) = super::tools::function_of(action) {
                bodies.push(function);
            } else if to.is_empty()
                && action
                    .as_object()
                    .is_none_or(|made| made.root().path.starts_with('?'))
            {
                draft.team.doubt(
                    self.site(call.at),
                    format!("the code of `{}` could not be traced", node.name),
                );
            }
        }
        for body in &bodies {
            let probe = self.ev.probe(body, Vec::new(), call.at);
            self.read_body(&probe, node);
            node.writes = writes(&probe.returns);
            self.adopt_agents(draft, node, &probe);
            let annotation = if let Value::Function(function) = body {
                self.ev.return_annotation(function)
            } else {
                Value::Unknown
            };
            to.extend(
                annotation
                    .objects()
                    .iter()
                    .filter(|kind| mentions_command(kind))
                    .flat_map(|kind| literals(&Value::Object(kind.clone()))),
            );
            let is_declared = !to.is_empty();
            for (command, target) in probe
                .calls
                .iter()
                .filter(|call| is_command(call))
                .filter_map(|call| Some((call, goto(call)?)))
            {
                let targets = self
                    .targets(&target)
                    .into_iter()
                    .filter(|target| target.as_str().is_some() || !is_declared);
                if command.given(&["graph"]).is_some() {
                    self.escapes
                        .entry(call.root().id)
                        .or_default()
                        .extend(targets.map(|target| (target, command.at)));
                    continue;
                }
                to.extend(targets);
                at = if at == call.at { command.at } else { at };
                pick = if may_be_several(&target) {
                    Pick::Some
                } else {
                    pick
                };
            }
            let always_jumps = probe.returns.options().iter().all(|result| {
                result
                    .as_object()
                    .is_some_and(|call| is_command(call) && goto(call).is_some())
            });
            to.extend((!to.is_empty() && !always_jumps).then(|| Value::text(END)));
        }
        to.extend((!to.is_empty() && bodies.is_empty()).then(|| Value::text(END)));
        (!to.is_empty()).then(|| Jump {
            from: Value::text(&node.name),
            to,
            kind: HandoffKind::Command,
            pick,
            at,
        })
    }

    /// An agent that a node's body runs is that node, unless it has a name of its own.
    fn adopt_agents(&mut self, draft: &mut Draft, node: &mut Agent, probe: &Probe) {
        for agent in probe
            .calls
            .iter()
            .filter_map(|call| {
                self.agent_run_by(call)
                    .or_else(|| self.agent_framework(call).map(|_| call.clone()))
            })
            .collect::<Vec<_>>()
        {
            if let Some(member) = self
                .member(&Value::Object(agent))
                .filter(|member| member.agent.unnamed || member.agent.name == node.name)
            {
                self.absorb(draft, node, &member);
            }
        }
    }

    fn read_tool_node(&mut self, draft: &mut Draft, node: &mut Agent, tools: &Rc<Object>) {
        let agent = Agent {
            kind: AgentKind::Code,
            ..Agent::default()
        };
        let mut member = Member {
            object: tools.clone(),
            framework: Framework::LangGraph,
            agent,
            links: Vec::new(),
            state: Vec::new(),
            unknown: Vec::new(),
        };
        for tool in tools.arg(0, &["tools"]).unwrap_or_default().leaves() {
            self.read_tool(&mut member, &tool, tools.at);
        }
        self.absorb(draft, node, &member);
    }

    /// The targets are the values of the path map. Without one, they are what the router may return.
    fn router(&mut self, draft: &mut Draft, call: &Object, from: Value, position: usize) -> Jump {
        let from = from.get("source").unwrap_or(from);
        let path = call
            .arg(position, &["path", "condition"])
            .unwrap_or_default();
        let path_map = call
            .arg(position + 1, &["path_map", "conditional_edge_mapping"])
            .filter(|map| map.as_str().is_none());
        let returns = match path.word() {
            Some("tools_condition" | "toolsCondition") if !matches!(path, Value::Function(_)) => {
                Value::one_of(["tools", END].map(Value::text))
            }
            _ => {
                self.ev
                    .probe(
                        &super::tools::function_of(&path).unwrap_or(path.clone()),
                        Vec::new(),
                        call.at,
                    )
                    .returns
            }
        };
        let sends: Vec<_> = returns
            .objects()
            .into_iter()
            .filter(|made| made.is(Framework::LangGraph, &["Send"]))
            .map(Value::Object)
            .collect();
        let mut to = match &path_map {
            Some(map)
                if map
                    .options()
                    .iter()
                    .any(|map| matches!(map, Value::Dict(_))) =>
            {
                let is_open = !map.is_exact() || map.truth().is_none();
                if is_open {
                    draft
                        .team
                        .doubt(self.site(call.at), "this path map may hold other targets");
                }
                map.entries()
                    .into_iter()
                    .flat_map(|(_, target)| target.leaves())
                    .collect()
            }
            Some(list) => list.leaves(),
            None => {
                let annotated = if let Value::Function(function) = &path {
                    literals(&self.ev.return_annotation(function))
                } else {
                    Vec::new()
                };
                let returned = self
                    .targets(&returns)
                    .into_iter()
                    .filter(|target| target.as_str().is_some() || annotated.is_empty());
                returned
                    .collect::<Vec<_>>()
                    .into_iter()
                    .chain(annotated)
                    .collect()
            }
        };
        to.extend(
            sends
                .iter()
                .flat_map(|send| self.targets(send))
                .filter(|target| target.as_str().is_some()),
        );
        to.extend(
            returns
                .leaves()
                .into_iter()
                .filter(|target| target.as_str() == Some(END)),
        );
        let kind = if sends.is_empty() {
            HandoffKind::Conditional
        } else {
            HandoffKind::Send
        };
        let is_opaque = returns.options().iter().any(|result| !result.is_definite());
        let feeds_join = is_opaque && call.root_has_join();
        Jump {
            from,
            to,
            kind,
            pick: if may_be_several(&returns) || feeds_join {
                Pick::Some
            } else {
                Pick::One
            },
            at: call.at,
        }
    }

    fn add_jump(&mut self, draft: &mut Draft, jump: Jump) {
        let site = self.site(jump.at);
        let mut resolve = |values: &[Value], sentinel: &str| {
            let (mut names, mut has_sentinel) = (Vec::<String>::new(), false);
            for value in values.iter().flat_map(Value::leaves) {
                match value.as_str() {
                    Some(name) if name == sentinel => has_sentinel = true,
                    Some(name) if names.iter().any(|known| known == name) => {}
                    Some(name) if draft.has(name) => names.push(name.to_owned()),
                    Some(name) => draft.team.doubt(
                        site.clone(),
                        format!("`{name}` names no node that was found in this graph"),
                    ),
                    None => draft.team.doubt(
                        site.clone(),
                        "an end of this edge is only known at run time",
                    ),
                }
            }
            (names, has_sentinel)
        };
        let ((from, starts), (to, may_end)) = (
            resolve(std::slice::from_ref(&jump.from), START),
            resolve(&jump.to, END),
        );
        let is_join = matches!(jump.from, Value::List(_)) && from.len() > 1;
        let is_unsure = |value: &Value| value.options().len() > 1;
        if jump.kind == HandoffKind::Edge
            && (is_unsure(&jump.from) || jump.to.iter().any(is_unsure))
        {
            draft
                .team
                .doubt(site.clone(), "an end of this edge depends on a condition");
        }
        // Alternatives at both ends usually go together, and crossing them would invent edges.
        if is_unsure(&jump.from) && jump.to.iter().any(is_unsure) {
            return;
        }
        let mut sources: Vec<Vec<String>> = if is_join {
            vec![from]
        } else {
            from.into_iter().map(|name| vec![name]).collect()
        };
        sources.extend(starts.then(Vec::new));
        for from in sources.into_iter().filter(|_| may_end || !to.is_empty()) {
            let kind = if is_join {
                HandoffKind::Join
            } else {
                jump.kind
            };
            let route = Route {
                pick: jump.pick,
                may_end,
                ..Route::new(from, to.clone(), kind, site.clone())
            };
            draft.team.routes.push(route);
        }
    }

    pub(super) fn langchain_member(&mut self, member: &mut Member) {
        let object = member.object.clone();
        for middleware in object
            .listed("middleware")
            .iter()
            .filter_map(|(item, _)| item.as_object())
        {
            match middleware.word() {
                "ModelCallLimitMiddleware" => member
                    .agent
                    .settings
                    .extend(self.settings(middleware, &["run_limit"])),
                "ToolErrorMiddleware" => {
                    _ = member.agent.settings.insert(
                        middleware.word().to_owned(),
                        self.setting(&Value::Bool(true), middleware.at),
                    )
                }
                _ => {}
            }
        }
        for (subagent, at) in object.listed("subagents") {
            member.links.push(Link::new(
                subagent.get("runnable").unwrap_or(subagent),
                HandoffKind::Tool,
                at,
            ));
        }
    }
}

impl Object {
    fn root_has_join(&self) -> bool {
        let is_join = |call: &Rc<Object>| {
            call.word() == "add_edge" && matches!(call.arg(0, &["start_key"]), Some(Value::List(_)))
        };
        self.owner
            .as_ref()
            .is_some_and(|owner| owner.root().chain().iter().any(is_join))
    }
}

fn mentions_command(annotation: &Rc<Object>) -> bool {
    is_command(annotation)
        || annotation
            .subscript
            .iter()
            .flat_map(Value::objects)
            .any(|inner| is_command(&inner))
}

fn may_be_several(targets: &Value) -> bool {
    targets.options().iter().any(|option| matches!(option, Value::List(list) if list.inexact.get() || list.items.borrow().len() != 1))
}

/// The keys of the updates that a node may return.
fn writes(returns: &Value) -> Vec<Write> {
    let update = |result: &Value| {
        result
            .as_object()
            .filter(|call| is_command(call))
            .and_then(|call| call.named("update"))
            .unwrap_or(result.clone())
    };
    let updates: Vec<Value> = returns.options().iter().map(update).collect();
    let mut writes: Vec<Write> = Vec::new();
    for (key, _) in updates.iter().flat_map(Value::entries) {
        if let Some(key) = key
            .as_str()
            .filter(|key| !writes.iter().any(|write| write.key == *key))
        {
            let always = updates
                .iter()
                .all(|update| update.truth().is_some() && update.get(key).is_some());
            writes.push(Write {
                key: key.to_owned(),
                always,
            });
        }
    }
    writes
}
