//! Findings in SARIF 2.1.0, for code scanning.

use crate::check::identity::fingerprint;
use crate::check::{Finding, Kind, Label, Report, manual};
use crate::source::Location;
use crate::source::diagnostic::Sources;
use crate::source::files::from_repository_top;
use crate::source::text::shortened;
use serde_json::{Value as Json, json};
use std::collections::HashMap;

/// GitHub refuses a longer description of a rule.
const LONGEST_DESCRIPTION: usize = 1_000;

/// One run of the tool.
pub(crate) fn document(report: &Report, sources: &mut Sources) -> Json {
    let gaps = (!report.complete).then(|| {
        let text = format!(
            "The search of {} is not complete: {}",
            report.scenario,
            report.caveats.join("; ")
        );
        json!({"level": "warning", "message": {"text": as_plain_text(&text)}})
    });
    let mut counts = HashMap::new();
    let results = report.findings.iter().map(|finding| {
        let hash = fingerprint(finding, sources);
        let count = counts
            .entry((&finding.location.file, hash.clone()))
            .and_modify(|count| *count += 1)
            .or_insert(1);
        result(finding, &format!("{hash}:{count}"), sources)
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "agentprim",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Kind::ALL.iter().map(rule).collect::<Json>(),
            }},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": Json::from_iter(gaps)}],
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Json>(),
        }],
    })
}

fn rule(&kind: &Kind) -> Json {
    let entry = manual(kind);
    let help = as_plain_text(&format!(
        "{}\n\nFix: {}.\n\n`agentprim explain {kind}` shows a faulty and a fixed example.",
        entry.details, entry.fix
    ));
    json!({
        "id": kind,
        "name": kind,
        "shortDescription": {"text": as_plain_text(entry.summary)},
        "fullDescription": {"text": as_plain_text(&shortened(entry.details, LONGEST_DESCRIPTION))},
        "help": {"text": help, "markdown": help},
        "defaultConfiguration": {"level": entry.level},
    })
}

fn result(finding: &Finding, fingerprint: &str, sources: &mut Sources) -> Json {
    let own = physical_location(&finding.location, sources);
    let notes: String = finding
        .notes
        .iter()
        .map(|note| format!("\nNote: {note}"))
        .collect();
    let text = format!("{}{notes}\nFix: {}", finding.message, finding.help);
    let related = |(id, label): (usize, &Label)| {
        json!({
            "id": id,
            "physicalLocation": physical_location(&label.location, sources),
            "message": {"text": as_plain_text(&label.message)},
        })
    };
    json!({
        "ruleId": finding.kind,
        "ruleIndex": finding.kind as usize,
        "level": finding.level,
        "message": {"text": as_plain_text(&text)},
        "locations": [{"physicalLocation": own}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "relatedLocations": (1..).zip(&finding.labels).map(related).collect::<Json>(),
        "properties": {"certain": finding.certain, "probability": finding.probability, "agents": finding.agents, "witness": finding.witness},
    })
}

fn physical_location(location: &Location, sources: &mut Sources) -> Json {
    let (end_line, end_column) = sources.end_of(location);
    let region = json!({
        "startLine": location.line.max(1),
        "startColumn": location.column.max(1),
        "endLine": end_line,
        "endColumn": end_column,
    });
    json!({"artifactLocation": {"uri": uri(&location.file)}, "region": region})
}

/// In a message, `[text](target)` would be a link, and `{0}` a placeholder.
fn as_plain_text(message: &str) -> String {
    message
        .replace("](", "\\](")
        .replace('{', "{{")
        .replace('}', "}}")
}

/// A path as a reference that is relative to the top of its repository.
fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    from_repository_top(path).bytes().map(encode).collect()
}
