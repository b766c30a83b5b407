//! `check` with no path, and with several.

use super::{CONFLICT, findings};
use crate::harness::{Invocation, agentprim};

fn project(paths: &str) -> Invocation {
    agentprim(&format!("check {paths}"))
        .file("a/app.py", CONFLICT)
        .file("b/app.py", CONFLICT)
        .file("plain/util.py", "x = 1")
        .file("team.yaml", "agents: {a: {policy: {raises: No.}}}")
}

#[test]
fn several_paths_make_one_report_with_each_finding_once() {
    for (paths, expected) in [
        ("", &["a/app.py", "b/app.py"][..]),
        ("a b/app.py", &["a/app.py", "b/app.py"]),
        ("a ./a a/app.py", &["a/app.py"]),
        ("plain a team.yaml", &["a/app.py", "team.yaml"]),
    ] {
        let report = project(&format!("{paths} --format json"))
            .run()
            .exits(1)
            .json();
        let files = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["file"].as_str().unwrap());
        assert_eq!(Vec::from_iter(files), expected, "{paths}");
        assert_eq!(
            report["teams"].as_array().unwrap().len(),
            expected.len(),
            "{paths}"
        );
    }
}

#[test]
fn a_path_that_is_missing_and_paths_with_no_agent_are_errors() {
    assert!(
        project("a missing")
            .run()
            .exits(2)
            .stderr
            .contains("no such file")
    );
    assert!(
        project("plain plain/util.py")
            .run()
            .exits(2)
            .stderr
            .contains("no agent was found")
    );
}

#[test]
fn a_scenario_that_was_not_searched_completely_leaves_the_whole_report_incomplete() {
    let command = project("a long.yaml --max-states 3 --allow write-conflict --format json");
    let report = command
        .file("long.yaml", "agents: {a: , b: , c: , d: , e: }")
        .run()
        .json();
    assert_eq!(
        (findings(&report), report["complete"].as_bool()),
        (vec![], Some(false))
    );
    assert!(report["not_followed"].to_string().contains("long.yaml"));
}
