//! `--write-baseline` and `--baseline`.

use super::{CONFLICT, findings};
use crate::harness::{Outcome, agentprim, repository};
use std::fs;

fn written() -> Outcome {
    agentprim("check --write-baseline known.json")
        .file("src/app.py", CONFLICT)
        .run()
        .success()
}

#[test]
fn a_known_finding_survives_moved_and_reformatted_lines() {
    let first = written();
    assert!(
        first.stderr.contains("wrote 1 finding to known.json"),
        "{first}"
    );
    let moved = format!(
        "# A new header.\n\nimport os\n{}",
        CONFLICT.replace('"', "'").replace("return {", "return  { ")
    );
    let later = first
        .then("check --baseline known.json")
        .file("src/app.py", moved)
        .run()
        .success();
    assert_eq!(later.stdout, "No findings in 1 team (1 in the baseline).\n");
    first.then("check").run().exits(1);
}

#[test]
fn a_baseline_holds_from_any_folder_and_for_any_way_of_naming_the_code() {
    let first = written();
    first
        .then("check --baseline known.json")
        .arg(first.path("src/app.py"))
        .run()
        .success();
    let mut inside = first.then("check --baseline ../known.json");
    inside.command().current_dir(first.path("src"));
    inside.run().success();
}

#[test]
fn a_new_finding_fails_even_if_it_is_a_copy_of_a_known_one() {
    let first = written();
    let twice = format!(
        "{CONFLICT}\n{}",
        CONFLICT
            .replace("builder", "other")
            .replace("graph =", "second =")
    );
    for (name, text) in [("src/app.py", &twice[..]), ("src/copy.py", CONFLICT)] {
        fs::write(first.path("src/app.py"), CONFLICT).unwrap();
        let report = first
            .then("check --baseline known.json --format json")
            .file(name, text)
            .run()
            .exits(1)
            .json();
        assert_eq!(
            (findings(&report).len(), report["baselined"].as_u64()),
            (1, Some(1)),
            "{name}"
        );
    }
}

#[test]
fn writing_again_replaces_only_an_untouched_baseline_without_a_backup() {
    let first = written();
    first
        .then("check --write-baseline known.json --allow write-conflict")
        .run()
        .success();
    assert!(!first.path("known.json.1.bak").exists());
    first
        .then("check --write-baseline notes.json")
        .file("notes.json", "Mine.")
        .run()
        .success();
    assert_eq!(first.read("notes.json.1.bak"), "Mine.");
}

#[test]
fn a_missing_or_damaged_baseline_says_how_to_write_one() {
    let first = written();
    let conflicted = first
        .read("known.json")
        .replacen("    {", "<<<<<<< HEAD\n    {", 1);
    for (text, cause) in [
        (None, "there is no baseline"),
        (Some("{}"), "is not a baseline"),
        (Some(&conflicted), "b.json:4:"),
    ] {
        text.inspect(|text| fs::write(first.path("b.json"), text).unwrap());
        let refused = first.then("check --baseline b.json").run().exits(2);
        assert!(
            refused.stderr.contains(cause) && refused.stderr.contains("--write-baseline b.json"),
            "{refused}"
        );
    }
}

#[test]
fn the_frozen_baseline_still_hides_its_finding() {
    let folder = repository("tests/compatibility/baseline-1");
    agentprim("check").arg(&folder).run().exits(1);
    agentprim("check")
        .arg(&folder)
        .arg("--baseline")
        .arg(folder.join("baseline.json"))
        .run()
        .success();
}

#[test]
fn a_finding_stays_known_when_its_key_changes_type_and_not_when_it_names_another_writer() {
    let first = written();
    let check = |text: String| {
        first
            .then("check --baseline known.json")
            .file("src/app.py", text)
            .run()
    };
    check(CONFLICT.replace("notes: list", "notes: list[str]")).success();
    for writer in ["web", "papers"] {
        check(CONFLICT.replace(writer, "wiki")).exits(1);
    }
}

#[test]
fn writing_for_one_folder_keeps_the_entries_of_the_others_and_never_replaces_code() {
    let first = written();
    first
        .then("check more --write-baseline known.json")
        .file("more/app.py", CONFLICT)
        .run()
        .success();
    first.then("check --baseline known.json").run().success();
    first
        .then("check --write-baseline src/app.py")
        .run()
        .exits(2);
    assert_eq!(first.read("src/app.py"), CONFLICT);
}
