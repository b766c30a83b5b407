//! A list of known findings, with which a codebase fails only on new ones.

use super::finding::Finding;
use super::identity::fingerprint;
use crate::source::diagnostic::{Diagnostic, Diagnostics, Sources};
use crate::source::files::{folder_of, read_source, relative_to};
use crate::source::{Location, Source};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const FORMAT: &str = "agentprim.baseline/1";
const MAX_BYTES: u64 = 64 << 20;

#[derive(Deserialize, Serialize)]
pub(crate) struct Baseline {
    format: String,
    /// Sorted, so that the file changes only where the findings do.
    findings: Vec<Entry>,
}

#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// It is relative to the baseline's folder.
    file: String,
    kind: String,
    fingerprint: String,
    /// Only people read it.
    #[serde(default)]
    message: String,
}

impl Entry {
    fn of(finding: &Finding, baseline: &Path, sources: &mut Sources) -> Entry {
        Entry {
            file: relative_to(folder_of(baseline), &finding.location.file),
            kind: finding.kind.to_string(),
            fingerprint: fingerprint(finding, sources),
            message: finding.message.clone(),
        }
    }
}

impl Baseline {
    /// The baseline that is to be written to `path`.
    pub(crate) fn of(findings: &[Finding], path: &Path, sources: &mut Sources) -> Baseline {
        let entries = findings
            .iter()
            .map(|finding| Entry::of(finding, path, sources));
        let mut findings = Vec::from_iter(entries);
        findings.sort();
        Baseline {
            format: FORMAT.into(),
            findings,
        }
    }

    /// Takes over what the baseline at `path` lists for files that still exist, and lie outside the `checked` paths.
    pub(crate) fn keep_others(&mut self, path: &Path, checked: &[PathBuf]) {
        let checked = Vec::from_iter(checked.iter().filter_map(|path| path.canonicalize().ok()));
        let is_elsewhere = |entry: &Entry| {
            let file = folder_of(path).join(&entry.file).canonicalize();
            file.is_ok_and(|file| !checked.iter().any(|path| file.starts_with(path)))
                && !self
                    .findings
                    .iter()
                    .any(|new| new.file == entry.file && new.fingerprint == entry.fingerprint)
        };
        let old = Baseline::read(path).map_or(Vec::new(), |old| old.findings);
        let kept = Vec::from_iter(old.into_iter().filter(is_elsewhere));
        self.findings.extend(kept);
        self.findings.sort();
    }

    pub(crate) fn read(path: &Path) -> Result<Baseline> {
        let help = format!(
            "write it with `agentprim check --write-baseline {}`",
            path.display()
        );
        ensure!(
            path.exists(),
            "there is no baseline at `{}`\nhelp: {help}",
            path.display()
        );
        let source = read_source(path, MAX_BYTES)?;
        ensure!(
            source.text.contains(&format!("\"{FORMAT}\"")),
            "`{}` is not a baseline in the format `{FORMAT}`\nhelp: {help}",
            source.name
        );
        serde_json::from_str(&source.text).map_err(|error| damaged(&source, &error, &help).into())
    }

    /// For each finding, whether this baseline, which is at `path`, lists it. An entry stands for only one.
    pub(crate) fn lists(
        mut self,
        findings: &[Finding],
        path: &Path,
        sources: &mut Sources,
    ) -> Vec<bool> {
        let own = Vec::from_iter(
            findings
                .iter()
                .map(|finding| Entry::of(finding, path, sources)),
        );
        let mut listed = vec![false; own.len()];
        // Of several findings with one fingerprint, the new one is likely to be that with a new message.
        for needs_message in [true, false] {
            for (entry, is_listed) in own
                .iter()
                .zip(&mut listed)
                .filter(|(_, is_listed)| !**is_listed)
            {
                let position = self.findings.iter().position(|known| {
                    (&known.fingerprint, &known.file) == (&entry.fingerprint, &entry.file)
                        && (!needs_message || known.message == entry.message)
                });
                *is_listed = position
                    .map(|position| self.findings.swap_remove(position))
                    .is_some();
            }
        }
        listed
    }
}

fn damaged(source: &Source, error: &serde_json::Error, help: &str) -> Diagnostics {
    let at = Location {
        file: source.name.clone(),
        line: error.line().max(1),
        column: error.column().max(1),
        end: None,
    };
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    Diagnostic::error(format!("this baseline is damaged: {cause}"))
        .at(source, &at)
        .help(help)
        .into()
}
