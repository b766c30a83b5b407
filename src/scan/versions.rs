//! The release of a package that a project pins, from its settings, its lock file or its requirements.

use std::path::Path;

use crate::settings::ProjectSettings;
use crate::source::files::{read_source, repository_top};

const MAX_BYTES: u64 = 16 << 20;
/// The nearest folder that names the package decides, and in it the first of these files.
const FILES: [&str; 6] = [
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "requirements.txt",
    "pyproject.toml",
    "requirements.in",
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pin {
    /// The release, or the last one that an upper bound allows.
    pub release: [u32; 3],
    /// As the file has it, such as `0.2.60` or `<1.0`.
    pub written: String,
    pub file: &'static str,
}

/// Unless the settings state it, this looks in `folder` and above it, up to the top of its repository, or else up to `root`.
pub(crate) fn python_pin(
    settings: &ProjectSettings,
    folder: &Path,
    root: &Path,
    package: &str,
) -> Option<Pin> {
    if let Some(written) = settings.versions.get(package) {
        return Some(Pin {
            release: release(written, 0)?,
            written: written.clone(),
            file: settings.file,
        });
    }
    let top = repository_top(folder).unwrap_or(root);
    let mut folders = folder
        .ancestors()
        .take_while(|folder| folder.starts_with(top));
    folders.find_map(|folder| {
        FILES.into_iter().find_map(|file| {
            let path = Some(folder.join(file)).filter(|path| path.is_file())?;
            let (release, written) = pin_in(&read_source(&path, MAX_BYTES).ok()?.text, package)?;
            Some(Pin {
                release,
                written,
                file,
            })
        })
    })
}

fn pin_in(text: &str, package: &str) -> Option<([u32; 3], String)> {
    if let Some((_, rest)) = text.split_once(&format!("\nname = \"{package}\"\nversion = \"")) {
        let version = rest.split('"').next()?;
        return Some((release(version, 0)?, version.to_owned()));
    }
    let lines = text
        .lines()
        .map(|line| line.split('#').next().unwrap_or_default());
    lines
        .filter_map(|line| specifier(line, package))
        .find_map(|specifier| {
            let limit = specifier
                .split(',')
                .find_map(|clause| highest_allowed(clause.trim()))?;
            Some((limit, specifier.trim_start_matches(['=', ' ']).to_owned()))
        })
}

/// What follows the package's name, in a requirement or in Poetry's `name = "version"`.
fn specifier<'a>(line: &'a str, package: &str) -> Option<&'a str> {
    let is_name = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    let (at, _) = line.match_indices(package).find(|(at, _)| {
        !line[..*at].ends_with(is_name) && !line[at + package.len()..].starts_with(is_name)
    })?;
    let rest = &line[at + package.len()..];
    let rest = rest
        .strip_prefix('[')
        .and_then(|extras| Some(extras.split_once(']')?.1))
        .unwrap_or(rest)
        .trim_start_matches([' ', '(']);
    let rest = if rest.starts_with("= ") {
        rest.split('"').nth(1)?
    } else {
        rest
    };
    rest.split(['"', '\'', ';', ')', '\\'])
        .next()
        .map(str::trim)
}

fn highest_allowed(clause: &str) -> Option<[u32; 3]> {
    let (operator, version) = clause.split_at(clause.find(|letter: char| letter.is_ascii_digit())?);
    let [major, minor, patch] = release(version, 0)?;
    Some(match operator.trim() {
        "" | "==" | "===" | "<=" if version.ends_with('*') => release(version, u32::MAX)?,
        "" | "==" | "===" | "<=" => [major, minor, patch],
        "^" if major > 0 => [major, u32::MAX, 0],
        "~=" if version.matches('.').count() == 1 => [major, u32::MAX, 0],
        "^" | "~" | "~=" => [major, minor, u32::MAX],
        "<" if patch > 0 => [major, minor, patch - 1],
        "<" if minor > 0 => [major, minor - 1, u32::MAX],
        "<" => [major.checked_sub(1)?, u32::MAX, 0],
        _ => return None,
    })
}

fn release(version: &str, missing: u32) -> Option<[u32; 3]> {
    let mut parts = version.split('.').map(|part| {
        part.split(|letter: char| !letter.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    });
    Some([
        parts.next()??,
        parts.next().flatten().unwrap_or(missing),
        parts.next().flatten().unwrap_or(missing),
    ])
}

#[cfg(test)]
mod tests {
    use super::pin_in;

    #[test]
    fn a_pin_is_the_highest_release_that_a_file_allows() {
        const ANY: u32 = u32::MAX;
        for (text, expected) in [
            ("graph-sdk==9.0\ngraph==0.2.60 \\\n", Some([0, 2, 60])),
            (
                "[[package]]\nname = \"graph\"\nversion = \"1.0.5\"\n",
                Some([1, 0, 5]),
            ),
            (
                "dependencies = [\"graph[cli]>=0.6,<1.0\"]",
                Some([0, ANY, 0]),
            ),
            ("  \"graph (>=0.4.1,<0.5.0)\",", Some([0, 4, ANY])),
            ("graph = \"^0.2.3\"", Some([0, 2, ANY])),
            ("graph = {version = \"^1.0\"}", Some([1, ANY, 0])),
            ("graph~=1.0.1", Some([1, 0, ANY])),
            ("graph==0.3.*", Some([0, 3, ANY])),
            ("graph>=0.2  # not graph==0.1", None),
            ("graph\nsubgraph==1", None),
        ] {
            assert_eq!(
                pin_in(text, "graph").map(|(release, _)| release),
                expected,
                "{text}"
            );
        }
    }
}
