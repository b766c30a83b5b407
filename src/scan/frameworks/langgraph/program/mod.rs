//! Reads each `StateGraph` as a program: its schema, its functions, its wiring and its callers.

mod calls;
mod nodes;
mod refusals;
mod results;
mod routes;
mod runs;
mod schema;
mod wiring;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;

use super::api::{LANGGRAPH, START};
use crate::code::Span;
use crate::code::eval::{Object, Value};
use crate::code::syntax::Language;
use crate::scan::Unknown;
use crate::scan::common::Reader;
use crate::scan::program::{Edge, Join, Node, Program, Target};
use crate::scan::versions::{Pin, python_pin};
use wiring::{Build, End};

/// The release that the mapping describes, which is assumed where a project pins none.
const LATEST: [u32; 3] = [1, 3, 6];
const MAX_NESTING: usize = 4;

/// Gives each graph's team its program. The builds of one graph share a program, which has all their callers.
pub(super) fn read_programs(reader: &mut Reader, objects: &[Rc<Object>]) {
    let is_graph = |object: &&Rc<Object>| {
        object.is(LANGGRAPH, &["StateGraph", "MessageGraph", "Graph"]) && object.owner.is_none()
    };
    let builds: Vec<Rc<Build>> = objects
        .iter()
        .filter(is_graph)
        .map(|graph| Rc::new(Build::of(graph)))
        .collect();
    let agents: Vec<Rc<Build>> = objects
        .iter()
        .filter(|object| nodes::is_prebuilt_agent(object))
        .filter_map(Build::of_agent)
        .map(Rc::new)
        .collect();
    if builds.is_empty() && agents.is_empty() {
        return;
    }
    let mut programs = Programs::new(reader, objects, &[&builds[..], &agents].concat());
    let agents: HashMap<_, _> = agents
        .iter()
        .map(|agent| {
            (
                programs.reader.site(agent.graph.at),
                programs.program_of(&agent.graph),
            )
        })
        .collect();
    let read: Vec<_> = builds
        .iter()
        .map(|build| programs.program_of(&build.graph))
        .collect();
    let teams = reader
        .scan
        .teams
        .iter_mut()
        .filter(|team| team.framework == LANGGRAPH && team.construct == "StateGraph");
    for (team, program) in teams.zip(read) {
        team.program = program;
    }
    for team in reader
        .scan
        .teams
        .iter_mut()
        .filter(|team| team.program.is_none())
    {
        team.program = agents.get(&team.site).cloned().flatten();
    }
}

struct Programs<'a, 't> {
    reader: &'a mut Reader<'t>,
    objects: &'a [Rc<Object>],
    /// The builds that are wired alike, and for each builder's id, its position among them.
    groups: Vec<Vec<Rc<Build>>>,
    group_of: HashMap<u64, usize>,
    /// `None` while a program is being read, so that a graph inside itself is not followed.
    read: HashMap<usize, Option<Arc<Program>>>,
    depth: usize,
    /// The functions that are nodes of some graph.
    node_functions: HashSet<Span>,
    /// The graphs that are nodes of another, and those that are given to code which was not followed.
    nested: HashSet<u64>,
    escaped: HashSet<u64>,
    has_server: bool,
    pins: HashMap<std::path::PathBuf, Option<Pin>>,
}

impl<'a, 't> Programs<'a, 't> {
    fn new(reader: &'a mut Reader<'t>, objects: &'a [Rc<Object>], builds: &[Rc<Build>]) -> Self {
        let mut groups: IndexMap<u64, Vec<Rc<Build>>> = IndexMap::new();
        let mut group_of = HashMap::new();
        for build in builds {
            let group = groups.entry(build.fingerprint());
            group_of.insert(build.graph.id, group.index());
            group.or_default().push(build.clone());
        }
        let actions = || {
            builds
                .iter()
                .flat_map(|build| &build.nodes)
                .flat_map(|node| node.action.options())
        };
        let function = |action: &Value| match wiring::function_of(action)? {
            Value::Function(function) => Some(function.at()),
            _ => None,
        };
        let mut escaped = HashSet::new();
        for call in objects
            .iter()
            .filter(|call| call.root().path.starts_with('?'))
        {
            let args = call.args.borrow();
            let given = args
                .positional
                .iter()
                .chain(args.named.values())
                .filter_map(Value::as_object);
            escaped.extend(
                given
                    .filter(|object| object.framework == Some(LANGGRAPH))
                    .map(|object| object.id),
            );
        }
        let has_server = reader
            .ev
            .tree
            .files
            .iter()
            .any(|file| file.path.ends_with("langgraph.json"));
        Programs {
            objects,
            groups: groups.into_values().collect(),
            group_of,
            read: HashMap::new(),
            depth: 0,
            node_functions: actions().filter_map(function).collect(),
            nested: builds
                .iter()
                .filter(|build| !nodes::is_prebuilt_agent(&build.graph))
                .flat_map(|build| &build.nodes)
                .flat_map(|node| node.action.options())
                .filter_map(Value::as_object)
                .map(|node| node.root().id)
                .collect(),
            escaped,
            has_server,
            pins: HashMap::new(),
            reader,
        }
    }

    fn program_of(&mut self, graph: &Object) -> Option<Arc<Program>> {
        let group = *self.group_of.get(&graph.id)?;
        if let Some(known) = self.read.get(&group) {
            return known.clone();
        }
        if self.depth >= MAX_NESTING {
            return None;
        }
        self.read.insert(group, None);
        self.depth += 1;
        let program = Arc::new(self.read_program(&self.groups[group].clone()));
        self.depth -= 1;
        self.read.insert(group, Some(program.clone()));
        Some(program)
    }

    fn read_program(&mut self, builds: &[Rc<Build>]) -> Program {
        let build = builds
            .iter()
            .find(|build| !build.compiles.is_empty())
            .unwrap_or(&builds[0]);
        let graph = &build.graph;
        let is_python = self.reader.ev.tree.files[graph.at.file].language == Some(Language::Python);
        let (release, version) = self.version(graph.at, is_python);
        let is_prebuilt = nodes::is_prebuilt_agent(graph);
        let limit = match release {
            _ if !is_python || release <= [1, 0, 5] => 25,
            _ if release <= [1, 1, 3] => 10_000,
            _ => 10_007,
        };
        let is_nested = builds
            .iter()
            .any(|build| self.nested.contains(&build.graph.id));
        // A build that stops short of its function's `compile`, as at a `raise`, may lack edges.
        let is_abandoned = build.compiles.is_empty()
            && (self.reader.ev.functions_around(graph.at))
                .any(|function| function.def.calls.iter().any(|name| &**name == "compile"));
        let mut program = Program {
            at: self.reader.site(graph.at),
            is_python,
            is_prebuilt,
            version,
            default_limit: (!is_nested).then_some(limit),
            compiled_at: build.compiles.first().map(|call| self.reader.site(call.at)),
            may_be_saved: is_nested || self.has_server,
            has_one_tool_call_at_a_time: self.objects.iter().any(|call| {
                call.named("parallel_tool_calls")
                    .is_some_and(|allowed| allowed.truth() != Some(true))
            }) || self
                .reader
                .ev
                .tree
                .text(graph.at.file)
                .contains("parallel_tool_calls"),
            is_wired_exactly: build.gaps.is_empty()
                && !self.escaped.contains(&graph.id)
                && !is_abandoned,
            unknown: build
                .gaps
                .iter()
                .map(|(at, why)| Unknown::new(self.reader.site(*at), why))
                .collect(),
            ..Program::default()
        };
        let start = Node {
            name: START.into(),
            at: program.at.clone(),
            ..Node::default()
        };
        program.nodes.push(start);
        let team = (self.reader.scan.teams.iter()).find(|team| team.site == program.at);
        for node in build.distinct_nodes() {
            let (name, at) = (node.name.clone(), self.reader.site(node.at));
            program.nodes.push(Node {
                agent: team.and_then(|team| team.agent(&name)).cloned(),
                name,
                at,
                is_deferred: node.call.flag("defer"),
                ..Node::default()
            });
        }
        let views = self.read_state(&mut program, build);
        self.connect(&mut program, build);
        let pending = self.read_functions(&mut program, build, views);
        self.read_runs(&mut program, builds, limit);
        routes::resolve(&mut program, pending);
        if !is_prebuilt {
            program.refusals = self.refusals(&program, build, release);
        }
        note_gaps(&mut program);
        program
    }

    /// The release whose defaults apply, and a sentence that says why.
    fn version(&mut self, at: Span, is_python: bool) -> ([u32; 3], String) {
        if !is_python {
            return (
                LATEST,
                "the defaults of @langchain/langgraph 1.x are assumed".to_owned(),
            );
        }
        let (tree, folder) = (self.reader.ev.tree, self.reader.ev.tree.folder(at.file));
        match self.pins.entry(folder.to_owned()).or_insert_with(|| {
            python_pin(&self.reader.scan.settings, folder, &tree.root, "langgraph")
        }) {
            Some(pin) => (
                pin.release,
                format!("langgraph {} is assumed, from {}", pin.written, pin.file),
            ),
            None => {
                let latest = LATEST.map(|part| part.to_string()).join(".");
                (
                    LATEST,
                    format!("langgraph {latest} is assumed, since the project pins no release"),
                )
            }
        }
    }

    fn connect(&self, program: &mut Program, build: &Build) {
        for edge in &build.edges {
            let find = |end: &End| program.nodes.iter().position(|node| node.name == end.name);
            let from: Option<Vec<_>> = edge.from.iter().map(find).collect();
            let (to, at) = (
                find(&edge.to).filter(|to| *to != Program::START),
                self.reader.site(edge.call.at),
            );
            match (from.as_deref(), to) {
                (Some(&[from]), _) => program.nodes[from].edges.push(Edge {
                    to,
                    at,
                    branch: edge.branch,
                }),
                (Some(from @ [_, ..]), Some(to)) => program.joins.push(Join {
                    from: from.to_vec(),
                    to,
                    at,
                }),
                _ => {}
            }
        }
        for call in &build.compiles {
            for setting in ["interrupt_before", "interrupt_after"] {
                let Some(names) = call.given(&[setting]) else {
                    continue;
                };
                let (names, at) = (
                    names.leaves(),
                    self.reader.site(call.arg_span(usize::MAX, &[setting])),
                );
                let is_named = |node: &&mut Node| {
                    names.iter().any(|name| {
                        name.as_str()
                            .is_none_or(|name| name == "*" || *name == *node.name)
                    })
                };
                program
                    .nodes
                    .iter_mut()
                    .skip(1)
                    .filter(is_named)
                    .for_each(|node| node.breakpoint = Some(at.clone()));
            }
        }
    }
}

/// Lists what was not followed in the functions, each with its node.
fn note_gaps(program: &mut Program) {
    let mut gaps = Vec::new();
    for (id, function) in program.functions() {
        let name = &program.nodes[id].name;
        let mut note = |at: &crate::source::Location, why: String| {
            gaps.push(Unknown::new(at.clone(), why).about([name]))
        };
        if let Some((event, why)) = function.summary.not_followed_at() {
            note(
                event.own_location(),
                format!("`{}` was not followed to its end: {why}", function.name),
            );
        } else if function.writes_anything.is_possible() {
            note(
                &function.at,
                format!("the keys that `{name}` writes are only known at run time"),
            );
        } else if let Some(jump) = function
            .jumps
            .iter()
            .find(|jump| jump.is_guess || jump.to == Target::Unknown)
        {
            note(
                &jump.at,
                format!("where the run goes after `{name}` is only known at run time"),
            );
        }
    }
    program.unknown.extend(gaps);
    if !program.state.is_closed {
        program.unknown.push(Unknown::omission(
            program.at.clone(),
            "the keys of this graph's state are not all known",
        ));
    }
}
