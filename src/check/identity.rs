//! What identifies a finding from one version of a file to the next.

use super::finding::Finding;
use crate::source::Location;
use crate::source::diagnostic::Sources;
use crate::source::text::short_hash;

/// A hash of the kind, the agents, and the key or else the words at fault. Moving or reformatting those leaves it the same.
pub(crate) fn fingerprint(finding: &Finding, sources: &mut Sources) -> String {
    let is_in_word = |letter: &char| letter.is_alphanumeric() || *letter == '_';
    let words: String = match finding
        .key
        .clone()
        .or_else(|| marked_text(&finding.location, sources))
    {
        Some(text) => text.chars().filter(is_in_word).collect(),
        // A notebook has no ranges, and a configuration file is never read for this. A message may name a line.
        None => finding
            .message
            .chars()
            .filter(|letter| letter.is_alphabetic())
            .collect(),
    };
    let mut agents = finding.agents.clone();
    agents.sort();
    short_hash(&[
        finding.kind.name(),
        "\n",
        &agents.join("\n"),
        "\n\n",
        &words,
    ])
}

/// The text of a range, without trailing comments.
fn marked_text(at: &Location, sources: &mut Sources) -> Option<String> {
    let (last_line, end) = at.end?;
    let mut text = String::new();
    for number in at.line..=last_line {
        let line = sources.line(&at.file, number)?.chars();
        let line = line.take(if number == last_line {
            end - 1
        } else {
            usize::MAX
        });
        let line: String = line
            .skip(if number == at.line {
                at.column.saturating_sub(1)
            } else {
                0
            })
            .collect();
        text += [" #", " //"].iter().fold(&line[..], |line, marker| {
            line.split(marker).next().unwrap_or(line)
        });
    }
    Some(text)
}
