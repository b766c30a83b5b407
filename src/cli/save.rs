//! Writes a command's result to a file. What was there is kept as a backup, unless that command wrote it and nobody has
//! changed it since, which a checksum at the end of the file shows.

use super::{interrupt, output};
use crate::mapping::Mapping;
use crate::render::json;
use crate::run::MAX_SAVED_BYTES;
use crate::source::files;
use crate::source::text::short_hash;
use anyhow::Result;
use serde::Serialize;
use std::path::Path;

const CHECKSUM_FIELD: &str = ",\n  \"checksum\": \"";

/// A JSON document with a checksum as its last field.
#[derive(Serialize)]
pub(crate) struct Stamped<'a, T> {
    #[serde(flatten)]
    document: &'a T,
    checksum: String,
    #[serde(skip)]
    command: &'static str,
}

impl<'a, T: Serialize> Stamped<'a, T> {
    pub(crate) fn new(command: &'static str, document: &'a T) -> Result<Self> {
        let text = json::render(document)?;
        Ok(Self {
            document,
            checksum: checksum(command, text.trim_end().trim_end_matches('}').trim_end()),
            command,
        })
    }

    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        write(path, &json::render(self)?, |old| {
            is_stamped(self.command, old)
        })
    }
}

/// Writes a generated scenario. In a file, its last line is a comment with a checksum.
pub(crate) fn scenario(command: &str, path: &Path, yaml: &str) -> Result<()> {
    if files::is_stream(path) {
        return files::write_atomically(path, yaml.as_bytes());
    }
    let label = format!("# Written by `agentprim {command}`, checksum ");
    let stamp = |body: &str| checksum(command, body) + "\n";
    write(path, &format!("{yaml}{label}{}", stamp(yaml)), |old| {
        let parts = old.rsplit_once(&label);
        old == yaml || parts.is_some_and(|(body, rest)| rest == stamp(body))
    })
}

/// Writes a profile, with a checksum as its last field.
pub(crate) fn profile(path: &Path, json: &str) -> Result<()> {
    let fields = json.trim_end().trim_end_matches('}').trim_end();
    let text = format!(
        "{fields}{CHECKSUM_FIELD}{}\"\n}}\n",
        checksum("import", fields)
    );
    write(path, &text, |old| is_stamped("import", old))
}

fn is_stamped(command: &str, json: &str) -> bool {
    let parts = json.rsplit_once(CHECKSUM_FIELD);
    parts.is_some_and(|(fields, rest)| rest == checksum(command, fields) + "\"\n}\n")
}

/// Writes a mapping exactly as it is. Only a copy of a built-in one is replaced without a backup.
pub(crate) fn mapping(path: &Path, yaml: &str) -> Result<()> {
    write(path, yaml, |old| {
        Mapping::builtin_ids().any(|id| Mapping::find_source(id).is_ok_and(|own| own.text == old))
    })
}

fn write(path: &Path, text: &str, is_own: impl Fn(&str) -> bool) -> Result<()> {
    let write = || files::write_atomically(path, text.as_bytes());
    if files::is_stream(path) {
        return write();
    }
    let is_disposable = |old: &str| old.is_empty() || old == text || is_own(old);
    let needs_backup = path.metadata().is_ok_and(|found| {
        let read = || std::fs::read_to_string(path);
        found.len() > MAX_SAVED_BYTES || !read().is_ok_and(|old| is_disposable(&old))
    });
    if !needs_backup {
        return interrupt::deferring(write);
    }
    interrupt::deferring(|| {
        let backup = files::write_with_backup(path, text.as_bytes())?;
        output::note(format_args!(
            "the previous `{}` is kept as `{}`",
            path.display(),
            backup.display()
        ));
        Ok(())
    })
}

fn checksum(command: &str, text: &str) -> String {
    short_hash(&[command, text])
}
