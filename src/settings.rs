//! A project's settings, from `agentprim.toml` or from `[tool.agentprim]` in `pyproject.toml`.

use crate::findings::{Denied, Kind};
use crate::source::Source;
use crate::source::diagnostic::{Diagnostic, Diagnostics};
use crate::source::files::{from_working_folder, read_source, repository_top};
use crate::source::text::{same_word, suggestion};
use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const OWN_FILE: &str = "agentprim.toml";
const PYTHON_FILE: &str = "pyproject.toml";
const MAX_BYTES: u64 = 4 << 20;
const KEYS: [&str; 6] = [
    "allow", "deny", "exclude", "versions", "profile", "baseline",
];
/// The packages whose defaults differ between releases in a way that a rule knows.
const VERSIONED: [&str; 2] = ["langgraph", "crewai"];

#[derive(Clone, Debug, Default)]
pub(crate) struct ProjectSettings {
    /// The name of the file that they come from.
    pub file: &'static str,
    folder: PathBuf,
    pub allow: Vec<Kind>,
    pub deny: Vec<Denied>,
    /// It matches absolute paths.
    pub exclude: Option<Gitignore>,
    /// By package, the release that the project runs on.
    pub versions: BTreeMap<&'static str, String>,
    pub profile: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
}

impl ProjectSettings {
    /// Those of the nearest folder, at or above this path, that has any. The search ends at the top of a repository.
    pub(crate) fn nearest(path: &Path) -> Result<ProjectSettings> {
        let Ok(path) = path.canonicalize() else {
            return Ok(ProjectSettings::default());
        };
        let top = repository_top(&path).unwrap_or(Path::new(""));
        for folder in path
            .ancestors()
            .take_while(|folder| folder.starts_with(top))
        {
            for file in [OWN_FILE, PYTHON_FILE] {
                if let Some(settings) = ProjectSettings::read(folder, file)? {
                    return Ok(settings);
                }
            }
        }
        Ok(ProjectSettings::default())
    }

    /// Whether the profile is of the code at this path: it is, if the path is the project's folder or holds the profile.
    pub(crate) fn measure(&self, path: &Path) -> bool {
        let profile = self
            .profile
            .as_ref()
            .map(|profile| profile.canonicalize().unwrap_or_default());
        let path = path.canonicalize().ok();
        profile
            .zip(path)
            .is_some_and(|(profile, path)| path == self.folder || profile.starts_with(path))
    }

    /// The folder that these come from, unless the other settings come from it too.
    pub(crate) fn folder_other_than(&self, other: &ProjectSettings) -> Option<PathBuf> {
        (!self.file.is_empty() && self.folder != other.folder)
            .then(|| from_working_folder(&self.folder))
    }

    fn read(folder: &Path, file: &'static str) -> Result<Option<ProjectSettings>> {
        let path = from_working_folder(&folder.join(file));
        let mentions_tool = |bytes: Vec<u8>| {
            crate::source::decode::decode(&bytes)
                .0
                .contains("agentprim")
        };
        // A `pyproject.toml` with nothing for this tool is not its business, even if it is broken.
        if !path.is_file()
            || (file == PYTHON_FILE && !std::fs::read(&path).is_ok_and(mentions_tool))
        {
            return Ok(None);
        }
        let source = read_source(&path, MAX_BYTES)?;
        let mut reader = Reader {
            source: &source,
            folder,
            errors: Vec::new(),
            settings: ProjectSettings {
                file,
                folder: folder.to_owned(),
                ..ProjectSettings::default()
            },
        };
        let document = DeTable::parse(&source.text)
            .map_err(|error| Diagnostics::from(reader.syntax_error(&error)))?;
        let tool = document.get_ref().get("tool").map(Spanned::get_ref);
        match tool
            .and_then(DeValue::as_table)
            .and_then(|tools| tools.get("agentprim"))
        {
            Some(own) => reader
                .table(own)
                .into_iter()
                .for_each(|table| reader.keys(table)),
            None if file == OWN_FILE => reader.keys(document.get_ref()),
            None => return Ok(None),
        }
        match reader.errors.is_empty() {
            true => Ok(Some(reader.settings)),
            false => Err(Diagnostics::from_iter(reader.errors).into()),
        }
    }
}

type Value<'t> = Spanned<DeValue<'t>>;

struct Reader<'a> {
    source: &'a Source,
    /// The folder to which paths and patterns are relative.
    folder: &'a Path,
    errors: Vec<Diagnostic>,
    settings: ProjectSettings,
}

impl Reader<'_> {
    fn located(&self, span: Range<usize>, message: String) -> Diagnostic {
        let (mut location, end) = (self.source.locate(span.start), self.source.locate(span.end));
        location.end = Some((end.line, end.column)).filter(|_| !span.is_empty());
        Diagnostic::error(message).at(self.source, &location)
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Diagnostic {
        let span = error.span().unwrap_or_default();
        let line = self
            .source
            .line(self.source.locate(span.start).line)
            .unwrap_or_default();
        let located = self.located(span, format!("this is not valid TOML: {}", error.message()));
        match line {
            _ if line.starts_with("```") => located.help("remove the lines that start with ```"),
            _ if line.contains('\u{a0}') => {
                located.help("this line has a no-break space; type a plain one")
            }
            _ => located,
        }
    }

    fn error(&mut self, span: Range<usize>, message: String, help: impl Into<String>) {
        self.errors.push(self.located(span, message).help(help));
    }

    fn keys(&mut self, table: &DeTable) {
        for (key, value) in table {
            match KEYS
                .into_iter()
                .find(|known| same_word(known, key.get_ref()))
            {
                Some("allow") => self.settings.allow = self.kinds(value, Kind::typed),
                Some("deny") => self.settings.deny = self.kinds(value, Denied::typed),
                Some("exclude") => self.exclude(value),
                Some("versions") => self.versions(value),
                Some("profile") => self.settings.profile = self.path(value),
                Some("baseline") => self.settings.baseline = self.path(value),
                _ => {
                    let help = suggestion(key.get_ref(), KEYS).unwrap_or_default();
                    self.error(
                        key.span(),
                        format!("unknown setting `{}`", key.get_ref()),
                        help,
                    );
                }
            }
        }
        let ProjectSettings { allow, deny, .. } = &self.settings;
        let both = allow
            .iter()
            .find(|&&kind| deny.contains(&Denied::Kind(kind)));
        if let Some((kind, denied)) = both.zip(table.get("deny")) {
            self.error(
                denied.span(),
                format!("`{kind}` is both denied and allowed"),
                "keep it in one of the two lists",
            );
        }
    }

    fn table<'v, 't>(&mut self, value: &'v Value<'t>) -> Option<&'v DeTable<'t>> {
        let table = value.get_ref().as_table();
        if table.is_none() {
            self.mismatch(
                value,
                "a table",
                "write it as `{ name = \"value\" }`, or under a `[header]`",
            );
        }
        table
    }

    fn text<'v>(&mut self, value: &'v Value) -> Option<&'v str> {
        let text = value.get_ref().as_str();
        if text.is_none() {
            self.mismatch(value, "a string", "write it in quotes");
        }
        text
    }

    fn mismatch(&mut self, value: &Value, wanted: &str, help: &str) {
        let found = value.get_ref().type_str();
        self.error(
            value.span(),
            format!("expected {wanted}, but this is of type {found}"),
            help,
        );
    }

    /// The strings of an array, or the one that stands in its place.
    fn texts<'v>(&mut self, value: &'v Value) -> Vec<(&'v str, Range<usize>)> {
        let items = value
            .get_ref()
            .as_array()
            .map_or(std::slice::from_ref(value), |items| &items[..]);
        items
            .iter()
            .filter_map(|item| Some((self.text(item)?, item.span())))
            .collect()
    }

    fn kinds<T>(&mut self, value: &Value, parse: fn(&str) -> Result<T, String>) -> Vec<T> {
        let mut kinds = Vec::new();
        for (names, span) in self.texts(value) {
            for name in names.split(',') {
                match parse(name) {
                    Ok(kind) => kinds.push(kind),
                    Err(help) => self.error(
                        span.clone(),
                        format!("unknown kind of finding `{}`", name.trim()),
                        help,
                    ),
                }
            }
        }
        kinds
    }

    fn exclude(&mut self, value: &Value) {
        let mut patterns = GitignoreBuilder::new(self.folder);
        for (pattern, span) in self.texts(value) {
            let pattern = pattern
                .strip_prefix('.')
                .filter(|rest| rest.starts_with('/'))
                .unwrap_or(pattern);
            if let Err(error) = patterns.add_line(None, pattern) {
                self.error(
                    span,
                    error.to_string(),
                    "write the pattern as in .gitignore",
                );
            }
        }
        self.settings.exclude = patterns.build().ok();
    }

    fn versions(&mut self, value: &Value) {
        for (name, version) in self.table(value).into_iter().flatten() {
            let Some(package) = VERSIONED
                .into_iter()
                .find(|known| same_word(known, name.get_ref()))
            else {
                let message = format!("no rule depends on the release of `{}`", name.get_ref());
                self.error(
                    name.span(),
                    message,
                    suggestion(name.get_ref(), VERSIONED).unwrap_or_default(),
                );
                continue;
            };
            // A number such as `0.10` is taken as it is written.
            let written = version
                .get_ref()
                .as_str()
                .unwrap_or(&self.source.text[version.span()]);
            match written.trim().trim_start_matches(['=', 'v']) {
                release
                    if release.starts_with(|first: char| first.is_ascii_digit())
                        && !release.contains([',', ' ']) =>
                {
                    self.settings.versions.insert(package, release.to_owned());
                }
                _ => self.error(
                    version.span(),
                    format!("`{written}` is not a release"),
                    "name one release, such as \"1.0.5\"",
                ),
            }
        }
    }

    fn path(&mut self, value: &Value) -> Option<PathBuf> {
        let path = self.folder.join(self.text(value)?);
        Some(from_working_folder(&path))
    }
}
