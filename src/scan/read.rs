//! Evaluates the code, and lets each framework's reader say what the recorded calls mean.

use std::collections::HashSet;
use std::rc::Rc;

use super::common::Reader;
use super::frameworks::{READERS, VOCABULARY};
use super::{Depth, Scan, Unknown};
use crate::code::eval::{Evaluator, Object};
use crate::code::tree::Tree;
use crate::code::{FileId, Span};
use crate::settings::ProjectSettings;

/// What Anthropic's, Bedrock's and LiteLLM's clients call a cache breakpoint.
const CACHE_MARKS: [&str; 5] = [
    "cache_control",
    "cacheControl",
    "cachePoint",
    "create_cache_point",
    "cache_control_injection_points",
];

/// Reads the teams of the code that starts at `entries`, and those of all configuration files.
pub(crate) fn read(
    tree: &Tree,
    entries: &[FileId],
    settings: ProjectSettings,
    depth: Depth,
) -> Scan {
    let mut ev = Evaluator::new(tree, &VOCABULARY, |ev, class| {
        READERS
            .iter()
            .for_each(|framework| framework.on_class(ev, class))
    });
    ev.explore(entries);
    READERS
        .iter()
        .for_each(|framework| framework.declare_objects(&mut ev));
    let objects = ev.objects.clone();
    let mut reader = Reader::new(ev, &READERS);
    reader.scan.settings = settings;
    objects.iter().for_each(|object| reader.index(object));
    for object in &objects {
        if let Some(framework) = reader.reader_of(object.framework) {
            framework.read_team(&mut reader, object);
        }
    }
    READERS
        .iter()
        .for_each(|framework| framework.read_other_teams(&mut reader, &objects));
    reader.read_linked_teams(&objects);
    READERS
        .iter()
        .for_each(|framework| framework.read_requests(&mut reader, &objects));
    if depth == Depth::Functions {
        READERS
            .iter()
            .for_each(|framework| framework.read_functions(&mut reader, &objects));
    }
    note_cache_marks(&mut reader);
    note_untraced_builders(&mut reader, &objects);
    note_abandoned_code(&mut reader);

    let mut scan = std::mem::take(&mut reader.scan);
    scan.imported = reader.ev.imported.iter().copied().collect();
    let files: Vec<FileId> = (0..tree.files.len())
        .filter(|id| tree.files[*id].scanned)
        .collect();
    scan.teams.extend(
        READERS
            .iter()
            .flat_map(|framework| framework.read_config(tree, &files)),
    );
    for team in &mut scan.teams {
        if let Some(framework) = reader.reader_of(Some(team.framework)) {
            team.semantics = framework.semantics(team);
        }
    }
    // Its values refer to one another in cycles and long chains, and a process scans only once.
    std::mem::forget(reader);
    scan
}

/// A mark can reach a request in many ways, so any mention of one counts for every agent.
fn note_cache_marks(reader: &mut Reader) {
    let mut agents = reader.scan.teams.iter().flat_map(|team| &team.agents);
    let is_mentioned = |word: &&str| !reader.occurrences(word).is_empty();
    if agents.any(|agent| agent.family().is_some_and(|family| family.needs_marks))
        && CACHE_MARKS.iter().any(is_mentioned)
    {
        let agents = reader
            .scan
            .teams
            .iter_mut()
            .flat_map(|team| &mut team.agents);
        agents.for_each(|agent| agent.request.may_mark_cache = true);
    }
}

/// Graph-building calls on something that was never traced back to a graph.
fn note_untraced_builders(reader: &mut Reader, objects: &[Rc<Object>]) {
    let (traced, stray): (Vec<_>, Vec<_>) = objects
        .iter()
        .filter(|call| reader.is_listed(|api| api.graph_methods, call.word()))
        .partition(|call| call.framework.is_some());
    let traced: HashSet<Span> = traced.iter().map(|call| call.at).collect();
    for call in stray {
        if call.root().path.starts_with('?') && !traced.contains(&call.at) {
            let why = format!(
                "`{}` is called on a builder that could not be traced",
                call.word()
            );
            reader
                .scan
                .unknown
                .push(Unknown::new(reader.site(call.at), why));
        }
    }
}

fn note_abandoned_code(reader: &mut Reader) {
    for at in &reader.ev.abandoned {
        let unknown = Unknown::new(
            reader.site(*at),
            "this code takes too many steps to follow to its end",
        );
        for team in &mut reader.scan.teams {
            if team.site.file == unknown.site.file {
                team.unknown.push(unknown.clone());
            }
        }
        reader.scan.unknown.push(unknown);
    }
}
