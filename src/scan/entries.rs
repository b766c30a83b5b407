//! Picks the files worth evaluating: those that import a framework, and those that import one of these.
//! Any other file is parsed only if one of its names is used.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use super::Framework;
use super::packages::COMMON_NAMES;
use super::syntax::Language;
use super::tree::{FileId, Tree, in_parallel};

const MAX_IMPORTS_AWAY: usize = 4;

/// Also gives the frameworks that are imported.
pub fn entries(tree: &Tree, sources: &[FileId]) -> (Vec<FileId>, BTreeSet<Framework>) {
    let imports: Vec<OnceLock<Vec<&str>>> = tree.files.iter().map(|_| OnceLock::new()).collect();
    in_parallel(sources, |id| _ = imports[id].set(imported(tree, id)));
    let mut importers: HashMap<(bool, &str), Vec<FileId>> = HashMap::new();
    let mut pending = Vec::new();
    for &id in sources {
        let paths = imports[id].get().map_or(&[][..], Vec::as_slice);
        if paths.iter().any(|path| is_framework(tree, id, path)) || sources.len() == 1 {
            pending.push(id);
        }
        for word in paths.iter().flat_map(|path| path.split(['.', '/'])) {
            importers
                .entry((is_python(tree, id), word))
                .or_default()
                .push(id);
        }
    }
    let mut chosen = BTreeSet::new();
    for _ in 0..=MAX_IMPORTS_AWAY {
        pending.retain(|id| chosen.insert(*id));
        let modules = pending
            .iter()
            .map(|id| (is_python(tree, *id), module_name(tree, *id)));
        pending = modules
            .filter_map(|module| importers.remove(&module))
            .flatten()
            .filter(|id| !is_test(&tree.files[*id].shown))
            .collect();
    }
    let unmistakable = |path: &&&str| {
        !COMMON_NAMES
            .iter()
            .any(|(name, _)| path.split('.').next() == Some(name))
    };
    let paths = imports
        .iter()
        .filter_map(OnceLock::get)
        .flat_map(|paths| paths.iter().filter(unmistakable));
    (
        chosen.into_iter().collect(),
        paths
            .filter_map(|path| Framework::of_import(path))
            .collect(),
    )
}

/// A test that imports no framework declares no agent, and only calls factories with made-up arguments.
fn is_test(path: &str) -> bool {
    path.split('/').any(|part| {
        matches!(part, "tests" | "test" | "__tests__")
            || part.starts_with("test_")
            || part.contains(".test.")
    })
}

fn is_python(tree: &Tree, id: FileId) -> bool {
    tree.files[id].language == Some(Language::Python)
}

fn is_framework(tree: &Tree, id: FileId, path: &str) -> bool {
    Framework::of_import(path).is_some() || (is_python(tree, id) && path == "adk")
}

/// The modules and names on the file's import lines.
fn imported(tree: &Tree, id: FileId) -> Vec<&str> {
    let lines = tree.text(id).lines().map(str::trim_start);
    if is_python(tree, id) {
        let imports = lines.filter(|line| {
            line.starts_with("import ") || (line.starts_with("from ") && line.contains("import"))
        });
        imports
            .flat_map(|line| line.split([' ', '\t', ',', '(', ')', ';']).skip(1))
            .filter(|word| !word.is_empty())
            .collect()
    } else {
        let openers = ["from ", "require(", "import("];
        let rests = lines.filter_map(|line| {
            openers
                .iter()
                .find_map(|opener| Some(line.split_once(opener)?.1))
        });
        rests
            .filter_map(|rest| rest.strip_prefix(['"', '\''])?.split(['"', '\'']).next())
            .collect()
    }
}

/// The word by which other files import this one.
fn module_name(tree: &Tree, id: FileId) -> &str {
    let name = match tree.files[id].path.file_stem() {
        Some(stem) if stem == "__init__" || stem == "index" => tree.folder(id).file_name(),
        stem => stem,
    };
    name.and_then(|name| name.to_str()?.split('.').next())
        .unwrap_or_default()
}
