//! Settings in `pyproject.toml` and `agentprim.toml`.

use super::{CONFLICT, findings};
use crate::harness::{Invocation, agentprim, repository};

fn project(arguments: &str, settings: &str) -> Invocation {
    let pyproject = format!("[project]\nname = \"app\"\n\n[tool.agentprim]\n{settings}\n");
    agentprim(arguments)
        .file("pyproject.toml", pyproject)
        .file("src/app.py", CONFLICT)
}

#[test]
fn settings_are_found_above_the_checked_path_and_flags_win() {
    let allow = r#"allow = ["write-conflict"]"#;
    for arguments in [
        "check",
        "check src",
        "check src/app.py",
        "check --deny warnings",
    ] {
        assert!(
            project(arguments, allow)
                .run()
                .success()
                .stdout
                .contains("(1 allowed)"),
            "{arguments}"
        );
    }
    project("check --deny write-conflict", allow).run().exits(1);
    project("check --isolated", allow).run().exits(1);
    project("check --allow write-conflict", r#"deny = "write-conflict""#)
        .run()
        .success();
}

#[test]
fn the_nearest_file_decides_and_in_one_folder_the_tools_own_does() {
    let allow = r#"allow = ["write-conflict"]"#;
    project("check", allow)
        .file("agentprim.toml", "")
        .run()
        .exits(1);
    project("check src", allow)
        .file("src/agentprim.toml", "")
        .run()
        .exits(1);
    project("check src", allow)
        .file("src/pyproject.toml", "[broken")
        .run()
        .success();
    project("check src", allow)
        .file("src/.git/HEAD", "")
        .run()
        .exits(1);
    project("check", "")
        .file("agentprim.toml", format!("[tool.agentprim]\n{allow}"))
        .run()
        .success();
}

#[test]
fn an_excluded_pattern_is_relative_to_its_file_and_applies_to_every_command() {
    let teams = |arguments: &str| {
        let command = project(
            &format!("{arguments} --format json"),
            r#"exclude = ["./src/old"]"#,
        );
        let field = if arguments.starts_with("scan") {
            "orchestrators"
        } else {
            "teams"
        };
        command.file("src/old/app.py", CONFLICT).run().json()[field]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(
        [
            "check",
            "check src",
            "scan src",
            "check src/old",
            "check --isolated"
        ]
        .map(teams),
        [1, 1, 1, 1, 2]
    );
}

#[test]
fn a_stated_release_wins_over_a_pinned_one() {
    // Forty steps fit the default recursion limit of 1.1, and not that of 0.6.
    let code = "from typing import TypedDict
from langgraph.graph import END, START, StateGraph
class State(TypedDict):
    n: int
builder = StateGraph(State)
builder.add_node('step', lambda state: {'n': state['n'] + 1})
builder.add_edge(START, 'step')
builder.add_conditional_edges('step', lambda state: END if state['n'] >= 40 else 'step')
builder.compile().invoke({'n': 0})";
    let report = |settings| {
        let command = project("check --format json", settings).file("src/app.py", code);
        command
            .file("requirements.txt", "langgraph==1.1.0")
            .run()
            .json()
    };
    assert_eq!(findings(&report("")), [""; 0]);
    for settings in [
        r#"versions = { langgraph = "0.6.11" }"#,
        "versions.langgraph = 0.6",
    ] {
        let report = report(settings);
        assert_eq!(findings(&report), ["error limit-reachable"]);
        assert!(
            report["findings"][0]["notes"]
                .to_string()
                .contains("from pyproject.toml")
        );
    }
}

#[test]
fn the_profile_and_the_baseline_of_the_settings_stand_for_their_flags() {
    let example = repository("examples/report");
    let with_files = |arguments: &str| {
        let copy = |command: Invocation, name| {
            command.file(name, std::fs::read(example.join(name)).unwrap())
        };
        ["graph.py", "agents.profile.json"]
            .into_iter()
            .fold(agentprim(arguments), copy)
    };
    for command in ["simulate . --runs 20", "compare . . --runs 20"] {
        let by_flag = with_files(&format!(
            "{command} --format json --measured agents.profile.json"
        ))
        .run()
        .success();
        let by_settings = with_files(&format!("{command} --format json"))
            .file("agentprim.toml", "profile = 'agents.profile.json'");
        assert_eq!(
            by_settings.run().success().stdout,
            by_flag.stdout,
            "{command}"
        );
    }
    let checked =
        with_files("check --format json").file("agentprim.toml", "profile = 'agents.profile.json'");
    assert_eq!(checked.run().json()["sampled"]["runs"], 1000);
    let missing = project("check", "baseline = 'known.json'").run().exits(2);
    missing
        .then("check --write-baseline known.json")
        .run()
        .success();
    missing.then("check src").run().success();
}

#[test]
fn every_mistake_in_the_settings_is_located() {
    let settings = r#"alow = ["deadlock"]
deny = ["write-conflit", 3]
exclude = ["a{"]
profile = true
versions = { langraph = "1.0", crewai = ">=1" }"#;
    insta::assert_snapshot!(project("check", settings).run());
    for (pasted, cause) in [
        ("```toml", "remove the lines"),
        ("allow\u{a0}= []", "no-break space"),
    ] {
        assert!(
            project("check", pasted)
                .run()
                .exits(2)
                .stderr
                .contains(cause),
            "{pasted}"
        );
    }
    let broken = project("check", "allow = [deadlock]").run().exits(2);
    assert!(broken.stderr.contains("pyproject.toml:5:10"), "{broken}");
}

#[test]
fn settings_further_down_are_named_and_not_used() {
    let nested = project("check", "")
        .file("src/agentprim.toml", "allow = 'write-conflict'")
        .run()
        .exits(1);
    assert!(nested.stderr.contains("`agentprim check src`"), "{nested}");
    assert_eq!(nested.then("check src").run().success().stderr, "");
}
