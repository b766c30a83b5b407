//! The files of a codebase, each read and parsed at most once, and only when needed.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, bail};
use ignore::gitignore::Gitignore;
use ignore::overrides::OverrideBuilder;
use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashMap;

use super::syntax::{self, Language, Parsed, TextRange, notebook};
use super::{FileId, STACK_BYTES, Span};
use crate::source::Location;
use crate::source::files::{is_dash, repository_top, unreadable};
use crate::source::{Source, decode::decode};

const MAX_SOURCE_BYTES: u64 = 2 << 20;
/// A notebook is mostly its outputs.
const MAX_NOTEBOOK_BYTES: u64 = 64 << 20;
const MAX_CONFIG_BYTES: u64 = 256 << 10;
/// How many files around a single scanned file may supply its imports.
const MAX_NEIGHBOURS: usize = 20_000;
const SKIPPED_FOLDERS: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    "node_modules",
    "site-packages",
    "dist-packages",
    "__pycache__",
    ".ipynb_checkpoints",
    ".venv",
    "venv",
    ".tox",
    ".nox",
    ".next",
    ".mypy_cache",
];
const DATA_EXTENSIONS: &[&str] = &[
    "yaml", "yml", "json", "json5", "jsonc", "md", "txt", "j2", "jinja", "jinja2", "prompt",
];

/// What to leave out, by patterns as in `.gitignore`.
#[derive(Clone, Copy)]
pub(crate) struct Excluded<'a> {
    /// These are relative to the scanned folder.
    pub patterns: &'a [String],
    pub of_project: Option<&'a Gitignore>,
}

pub(crate) struct Tree {
    pub root: PathBuf,
    pub files: Vec<File>,
    by_path: FxHashMap<OsString, FileId>,
    warnings: Mutex<Vec<(Location, String)>>,
}

pub(crate) struct File {
    pub path: PathBuf,
    /// As it is printed: relative to the root, with forward slashes.
    pub shown: String,
    pub language: Option<Language>,
    /// False for the neighbours of a single scanned file, which only supply its imports.
    pub scanned: bool,
    content: OnceLock<Content>,
    parsed: OnceLock<Parsed>,
    /// The byte offset at which each line of the text starts.
    line_starts: OnceLock<Vec<u32>>,
}

#[derive(Default)]
struct Content {
    text: String,
    notebook_lines: Vec<u32>,
}

impl Tree {
    pub(crate) fn open(path: &Path, excluded: Excluded) -> Result<Tree> {
        if is_dash(path) {
            bail!("cannot scan standard input\nhelp: name a folder or a file");
        }
        let target = path
            .canonicalize()
            .map_err(|error| unreadable(path, &error))?;
        let single = !target.is_dir();
        let root = if single {
            target.parent().unwrap_or(&target)
        } else {
            &target
        }
        .to_owned();
        let mut tree = Tree {
            root,
            files: Vec::new(),
            by_path: FxHashMap::default(),
            warnings: Mutex::default(),
        };
        let mut paths = if single {
            tree.list(package_top(&tree.root), excluded, true)?
        } else {
            tree.list(&target, excluded, false)?
        };
        paths.extend(single.then(|| target.clone()));
        paths.sort();
        paths.dedup();
        for path in paths {
            tree.by_path.insert(path.clone().into(), tree.files.len());
            let (shown, language, scanned) =
                (tree.show(&path), language(&path), !single || path == target);
            tree.files.push(File {
                path,
                shown,
                language,
                scanned,
                content: OnceLock::new(),
                parsed: OnceLock::new(),
                line_starts: OnceLock::new(),
            });
        }
        Ok(tree)
    }

    fn list(&self, folder: &Path, excluded: Excluded, neighbours: bool) -> Result<Vec<PathBuf>> {
        let mut overrides = OverrideBuilder::new(&self.root);
        for glob in excluded.patterns {
            overrides
                .add(&format!("!{glob}"))
                .context("--exclude takes a pattern as in .gitignore")?;
        }
        let in_repository = repository_top(folder).is_some();
        let of_project = excluded.of_project.cloned();
        let is_excluded = move |entry: &DirEntry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            let matches =
                |patterns: &Gitignore| patterns.matched(entry.path(), is_folder).is_ignore();
            of_project.as_ref().is_some_and(matches)
        };
        let mut walk = WalkBuilder::new(folder);
        walk.hidden(false)
            .git_global(false)
            .parents(in_repository)
            .require_git(in_repository);
        walk.overrides(overrides.build()?)
            .filter_entry(move |entry| !is_vendored(entry) && !is_excluded(entry));
        if neighbours {
            walk.max_depth(Some(6)).sort_by_file_name(Ord::cmp);
        }
        let mut paths = Vec::new();
        for entry in walk.build().take(if neighbours {
            MAX_NEIGHBOURS
        } else {
            usize::MAX
        }) {
            match entry {
                Ok(entry) if self.is_readable(&entry) => paths.push(entry.into_path()),
                Err(ignore::Error::WithPath { path, .. }) if !neighbours => {
                    self.warn_about(&path, 1, "skipped: it cannot be read")
                }
                _ => {}
            }
        }
        Ok(paths)
    }

    /// Links to folders are not followed, and a link to a file of the tree would count it twice.
    fn is_readable(&self, entry: &DirEntry) -> bool {
        let path = entry.path();
        let wanted = language(path).is_some() || DATA_EXTENSIONS.contains(&extension(path));
        wanted
            && match entry.file_type() {
                Some(kind) if kind.is_symlink() => path
                    .canonicalize()
                    .is_ok_and(|real| real.is_file() && !real.starts_with(&self.root)),
                kind => kind.is_some_and(|kind| kind.is_file()),
            }
    }

    fn show(&self, path: &Path) -> String {
        let shared = self
            .root
            .components()
            .zip(path.components())
            .take_while(|(a, b)| a == b)
            .count();
        let ups = self.root.components().skip(shared).map(|_| "..".into());
        let downs = path
            .components()
            .skip(shared)
            .map(|part| part.as_os_str().to_string_lossy());
        ups.chain(downs).collect::<Vec<_>>().join("/")
    }

    pub(crate) fn find(&self, path: &Path) -> Option<FileId> {
        let mut plain = PathBuf::with_capacity(path.as_os_str().len());
        for part in path.components() {
            match part {
                Component::ParentDir => _ = plain.pop(),
                part => plain.push(part),
            }
        }
        self.by_path.get(plain.as_os_str()).copied()
    }

    /// Whether it is small enough to be opened on the chance that it is a configuration.
    pub(crate) fn is_small(&self, id: FileId) -> bool {
        self.files[id]
            .path
            .metadata()
            .is_ok_and(|found| found.len() < MAX_CONFIG_BYTES)
    }

    pub(crate) fn folder(&self, id: FileId) -> &Path {
        self.files[id].path.parent().unwrap_or(&self.root)
    }

    /// Empty, with a warning, if it cannot be read. For a notebook, the code of its cells.
    pub(crate) fn text(&self, id: FileId) -> &str {
        let file = &self.files[id];
        let skip = |why: String| {
            self.warn_about(&file.path, 1, &format!("skipped: {why}"));
            Content::default()
        };
        let warn = |line, why: &str| self.warn_about(&file.path, line, why);
        &file
            .content
            .get_or_init(|| read(&file.path, warn).unwrap_or_else(skip))
            .text
    }

    pub(crate) fn parsed(&self, id: FileId) -> &Parsed {
        self.files[id].parsed.get_or_init(|| {
            let parsed = syntax::parse(
                self.text(id),
                self.files[id].language.unwrap_or(Language::Python),
            );
            if let Some(range) = parsed.broken_at {
                let location = self.locate(Span { file: id, range });
                self.warn(
                    location,
                    "cannot be parsed here; the rest of the file was read",
                );
            }
            parsed
        })
    }

    /// The comments that hold a word, in the source files that have been read.
    pub(crate) fn comments_with(&self, word: &str) -> Vec<Span> {
        let of_file = |(file, entry): (FileId, &File)| {
            let text = Some(&entry.content.get()?.text).filter(|text| text.contains(word))?;
            let comments = syntax::comments(text, entry.language?).into_iter();
            Some(comments.map(move |range| Span { file, range }))
        };
        let comments = self.files.iter().enumerate().filter_map(of_file).flatten();
        comments
            .filter(|&span| self.quote(span).contains(word))
            .collect()
    }

    /// In a notebook, a location is a whole line of the notebook's JSON.
    pub(crate) fn locate(&self, span: Span) -> Location {
        let (text, starts) = (self.text(span.file), self.line_starts(span.file));
        let position = |offset: u32| {
            let line = starts.partition_point(|start| *start <= offset);
            let before = text.get(starts[line - 1] as usize..offset as usize);
            (line, before.map_or(0, |before| before.chars().count()) + 1)
        };
        let file = &self.files[span.file];
        let (line, column) = position(span.range.start);
        let in_notebook = file
            .content
            .get()
            .and_then(|content| content.notebook_lines.get(line - 1));
        Location {
            file: file.shown.clone(),
            line: in_notebook.map_or(line, |line| *line as usize),
            column: in_notebook.map_or(column, |_| 1),
            end: (in_notebook.is_none() && span.range.end > span.range.start)
                .then(|| position(span.range.end)),
        }
    }

    /// The text of a span.
    pub(crate) fn quote(&self, span: Span) -> &str {
        self.text(span.file)
            .get(span.range.bytes())
            .unwrap_or_default()
    }

    /// A line, counted from 1, without its indentation.
    pub(crate) fn line_span(&self, file: FileId, line: u32) -> Span {
        let start = self
            .line_starts(file)
            .get(line.saturating_sub(1) as usize)
            .copied()
            .unwrap_or(0);
        let rest = &self.text(file)[start as usize..];
        let end = self
            .line_starts(file)
            .get(line.max(1) as usize)
            .map_or(start + rest.len() as u32, |next| next - 1);
        let indent = rest.len() - rest.trim_start_matches([' ', '\t']).len();
        Span {
            file,
            range: TextRange {
                start: start + indent as u32,
                end,
            },
        }
    }

    pub(crate) fn site(&self, file: FileId, line: u32) -> Location {
        self.locate(self.line_span(file, line))
    }

    fn line_starts(&self, id: FileId) -> &[u32] {
        self.files[id].line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text(id).as_bytes());
            std::iter::once(0)
                .chain(breaks.map(|at| at as u32 + 1))
                .collect()
        })
    }

    fn warn_about(&self, path: &Path, line: u32, why: &str) {
        self.warn(
            Location {
                file: self.show(path),
                line: line as usize,
                column: 1,
                end: None,
            },
            why,
        );
    }

    pub(crate) fn warn(&self, site: Location, why: &str) {
        if let Ok(mut warnings) = self.warnings.lock() {
            warnings.push((site, why.to_owned()));
        }
    }

    pub(crate) fn warnings(&self) -> Vec<(Location, String)> {
        let mut warnings = self
            .warnings
            .lock()
            .map(|all| all.clone())
            .unwrap_or_default();
        warnings.sort();
        warnings.dedup();
        warnings
    }
}

/// Runs `work` on every file, on all cores.
pub(crate) fn in_parallel<T: Sync>(items: &[T], work: impl Fn(&T) + Sync) {
    let next = AtomicUsize::new(0);
    let drain = || {
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            work(item);
        }
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for _ in 1..cores.min(items.len()).min(8) {
            // If a thread cannot be had, the others do its share.
            _ = std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, drain);
        }
        drain();
    });
}

/// The folder from which absolute imports of this package start.
fn package_top(folder: &Path) -> &Path {
    folder
        .ancestors()
        .find(|folder| !folder.join("__init__.py").exists())
        .unwrap_or(folder)
}

fn is_vendored(entry: &DirEntry) -> bool {
    entry.depth() > 0
        && entry.file_type().is_some_and(|kind| kind.is_dir())
        && (SKIPPED_FOLDERS
            .iter()
            .any(|name| entry.file_name() == *name)
            || ["pyvenv.cfg", "conda-meta"]
                .iter()
                .any(|mark| entry.path().join(mark).exists()))
}

pub(crate) fn extension(path: &Path) -> &str {
    path.extension()
        .and_then(|extension| extension.to_str())
        .unwrap_or_default()
}

pub(crate) fn language(path: &Path) -> Option<Language> {
    let name = path.file_name()?.to_str()?;
    match extension(path) {
        _ if name.ends_with(".d.ts") || name.ends_with(".min.js") => None,
        "py" | "ipynb" => Some(Language::Python),
        "ts" | "mts" | "cts" => Some(Language::TypeScript),
        "tsx" | "js" | "jsx" | "mjs" | "cjs" => Some(Language::Tsx),
        _ => None,
    }
}

fn read(path: &Path, warn: impl Fn(u32, &str)) -> Result<Content, String> {
    let is_notebook = extension(path) == "ipynb";
    let limit = if is_notebook {
        MAX_NOTEBOOK_BYTES
    } else {
        MAX_SOURCE_BYTES
    };
    let metadata = path.metadata().map_err(|error| error.kind().to_string())?;
    if !metadata.is_file() {
        return Err("not a regular file".to_owned());
    }
    if metadata.len() > limit {
        return Err(format!("larger than {} MB", limit >> 20));
    }
    let bytes = std::fs::read(path).map_err(|error| error.kind().to_string())?;
    let (text, malformed) = decode(&bytes);
    if text.contains('\0') {
        return Err("it holds a NUL character; if it is text, save it as UTF-8".to_owned());
    }
    if let Some(malformed) = malformed {
        let cause = malformed.message();
        let why = format!("{cause}, so names may be garbled; save the file as UTF-8");
        warn(malformed.line as u32, &why);
    }
    let text = Source::new("", text).text;
    if !is_notebook {
        return Ok(Content {
            text,
            notebook_lines: Vec::new(),
        });
    }
    let notebook = notebook::read(&text).map_err(|_| "not a valid notebook")?;
    Ok(Content {
        text: notebook.code,
        notebook_lines: notebook.lines,
    })
}
