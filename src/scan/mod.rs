//! Reads a codebase into the four primitives, without running it.
//!
//! `code` parses and evaluates the files, the readers in `frameworks` say what the recorded calls mean, and
//! `lower` turns a team into a scenario. What cannot be resolved is listed, never guessed.

mod agent;
mod common;
mod dedup;
mod defects;
mod entries;
mod frameworks;
pub(crate) mod json;
pub(crate) mod limits;
pub(crate) mod listeners;
pub(crate) mod lower;
pub(crate) mod messages;
mod misuse;
mod model;
pub(crate) mod program;
mod prompts;
mod read;
mod request;
mod routes;
mod semantics;
pub(crate) mod tasks;
mod unknown;
mod unsupported;
mod versions;

use std::borrow::Cow;
use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::{Result, anyhow};

pub(crate) use crate::code::Framework;
use crate::code::STACK_BYTES;
use crate::code::tree::{self, Excluded, Tree};
use crate::settings::ProjectSettings;
pub(crate) use agent::*;
pub(crate) use defects::*;
use frameworks::{READERS, VOCABULARY};
pub(crate) use lower::Detail;
pub(crate) use misuse::*;
pub(crate) use model::*;
pub(crate) use prompts::*;
pub(crate) use request::*;
pub(crate) use routes::*;
pub(crate) use semantics::Semantics;
pub(crate) use unknown::{Impact, Unknown};
pub(crate) use unsupported::Unsupported;

/// Whether a scan reads a codebase's tests.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tests {
    Always,
    /// Only if the scanned path is a test, or a folder of tests.
    IfNamed,
}

/// Scans a folder or one file, leaving out what matches an `excluded` pattern or one of the settings.
pub(crate) fn scan(
    path: &Path,
    excluded: &[String],
    settings: ProjectSettings,
    tests: Tests,
    depth: Depth,
) -> Result<Scan> {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        let reading = worker.spawn_scoped(scope, move || {
            // A process scans only once, so the syntax trees are not worth freeing.
            let excluded = Excluded {
                patterns: excluded,
                of_project: settings.exclude.as_ref(),
            };
            let mut tree = ManuallyDrop::new(Tree::open(path, excluded)?);
            let is_named = !path.is_dir()
                || entries::is_test(&path.to_string_lossy())
                || tree
                    .root
                    .file_name()
                    .is_some_and(|name| entries::is_test(&name.to_string_lossy()));
            let skipped_tests = if tests == Tests::IfNamed && !is_named {
                skip_tests(&mut tree)
            } else {
                0
            };
            Ok(Scan {
                path: path.to_owned(),
                skipped_tests,
                ..read(&tree, settings, depth)
            })
        })?;
        reading
            .join()
            .map_err(|_| anyhow!("the scan of {} failed; please report this", path.display()))?
    })
}

/// Whether `scan` is the reader for this path, rather than the scenario loader.
pub(crate) fn is_code(path: &Path) -> bool {
    path.is_dir() || tree::language(path).is_some()
}

/// Turns a team into a scenario, in the way that its framework's reader chooses.
pub(crate) fn lower_team(
    team: &Team,
    mappings: &limits::Mappings,
    detail: Detail,
) -> lower::Lowered {
    if let Some(program) = team.program.as_ref().filter(|program| !program.is_prebuilt) {
        return lower::lower_program(team, program, detail);
    }
    let mut team = Cow::Borrowed(team);
    if detail == Detail::Control {
        for agent in &mut team.to_mut().agents {
            *agent = std::mem::take(agent).without_requests();
            // The lowering gives tools no effect, so any number of calls of one stands for those of all.
            agent.tools.truncate(1);
        }
    }
    match READERS
        .iter()
        .find(|reader| reader.api().library.framework == team.framework)
    {
        Some(reader) => reader.lower(&team, mappings),
        None => lower::lower(&team, mappings),
    }
}

/// Returns how many source files it leaves out. They still supply the imports of other files.
fn skip_tests(tree: &mut Tree) -> usize {
    let mut skipped = 0;
    for file in tree
        .files
        .iter_mut()
        .filter(|file| entries::is_test(&file.shown))
    {
        file.scanned = false;
        skipped += usize::from(file.language.is_some());
    }
    skipped
}

fn read(tree: &Tree, settings: ProjectSettings, depth: Depth) -> Scan {
    let is_source = |id: &usize| tree.files[*id].scanned && tree.files[*id].language.is_some();
    let sources: Vec<_> = (0..tree.files.len()).filter(is_source).collect();
    let entries::Entries {
        files: entries,
        imported,
        unsupported,
    } = entries::entries(tree, &sources, &VOCABULARY);
    tree::in_parallel(&entries, |&id| _ = tree.parsed(id));
    let mut scan = read::read(tree, &entries, settings, depth);
    scan.imported.extend(imported);
    scan.unsupported = unsupported;
    scan.source_files = sources.len();
    scan.warnings = tree
        .warnings()
        .into_iter()
        .map(|(site, why)| Unknown::new(site, why))
        .collect();
    let comment = |span| Comment {
        site: tree.locate(span),
        text: tree.quote(span).to_owned(),
        is_in_scope: tree.files[span.file].scanned,
    };
    scan.comments = tree
        .comments_with("agentprim")
        .into_iter()
        .map(comment)
        .collect();
    dedup::dedup_teams(&mut scan);
    scan
}
