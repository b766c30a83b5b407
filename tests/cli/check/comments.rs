//! `agentprim: ignore[KIND]` comments.

use super::{CONFLICT, findings};
use crate::harness::agentprim;
use serde_json::{Value as Json, json};

fn with_comment(line: usize, comment: &str) -> String {
    let commented = |(number, text): (usize, &str)| match number == line {
        true => format!("{text}  {comment}\n"),
        false => format!("{text}\n"),
    };
    (1..).zip(CONFLICT.lines()).map(commented).collect()
}

fn checked(name: &str, text: &str, flags: &str) -> Json {
    agentprim(&format!("check {name} --format json {flags}"))
        .file(name, text)
        .run()
        .json()
}

#[test]
fn a_comment_works_on_the_finding_and_on_each_of_its_labels() {
    // These are the declaration and the two writes.
    for line in [5, 8, 11] {
        let report = checked(
            "app.py",
            &with_comment(line, "# agentprim: ignore[write-conflict]"),
            "",
        );
        assert_eq!(
            (findings(&report), &report["ignored"]),
            (vec![], &json!(1)),
            "{line}"
        );
        assert_eq!(report["teams"][0]["findings"], json!([]));
    }
}

#[test]
fn a_comment_may_be_typed_loosely_and_stand_among_other_remarks() {
    for comment in [
        "#agentprim:ignore[write-conflict]",
        "# noqa: E501, agentprim: ignore[write-conflict]",
        "# noqa: E501  # agentprim: ignore[ Write_Conflict, ] since only one of them runs",
        "# agentprim ignore ['write-conflict']",
    ] {
        assert_eq!(
            findings(&checked("app.py", &with_comment(8, comment), "")),
            [""; 0],
            "{comment}"
        );
    }
}

#[test]
fn a_comment_that_is_unused_or_misspelt_is_reported_and_hides_nothing() {
    for (line, comment, message, help) in [
        (
            14,
            "# agentprim: ignore[write-conflict]",
            "no such finding",
            "move it",
        ),
        (
            8,
            "# agentprim: ignore[deadlock]",
            "ignores `deadlock`",
            "remove",
        ),
        (
            8,
            "# agentprim: ignore[write-conflit]",
            "unknown kind",
            "did you mean `write-conflict`?",
        ),
        (8, "# agentprim: ignore", "names no kind", "ignore[KIND]"),
        (
            8,
            "# agentprim: ignroe[write-conflict]",
            "`ignroe`",
            "ignore[KIND]",
        ),
        (
            8,
            "# agentprim: disable=write-conflict",
            "`disable`",
            "ignore[KIND]",
        ),
    ] {
        let report = checked("app.py", &with_comment(line, comment), "");
        assert_eq!(
            findings(&report),
            ["error write-conflict", "warning unused-ignore"],
            "{comment}"
        );
        let finding = &report["findings"][1];
        assert_eq!(finding["line"], line);
        assert!(
            finding["message"].as_str().unwrap().contains(message),
            "{finding}"
        );
        assert!(
            finding["help"].as_str().unwrap().contains(help),
            "{finding}"
        );
    }
}

#[test]
fn of_several_kinds_only_the_unused_one_is_underlined() {
    let text = with_comment(8, "# agentprim: ignore[write-conflict, deadlock]");
    let report = checked("app.py", &text, "--deny warnings");
    assert_eq!(findings(&report), ["error unused-ignore"]);
    let start = text.lines().nth(7).unwrap().find("deadlock").unwrap() + 1;
    assert_eq!(
        [
            &report["findings"][0]["column"],
            &report["findings"][0]["end_column"]
        ],
        [start, start + 8]
    );
    assert_eq!(
        findings(&checked("app.py", &text, "--allow deadlock")),
        [""; 0]
    );
}

#[test]
fn a_string_and_prose_are_no_such_comment() {
    let in_string = CONFLICT.replace(
        r#"["web"]"#,
        r##"[" # agentprim: ignore[write-conflict]"]"##,
    );
    let prose = with_comment(
        8,
        "# agentprim ignores none of this; see `# agentprim: ignore[KIND]`",
    );
    for text in [in_string, prose] {
        assert_eq!(
            findings(&checked("app.py", &text, "")),
            ["error write-conflict"]
        );
    }
}

#[test]
fn typescript_and_scenarios_have_such_comments_too() {
    let code = |comment: &str| {
        format!(
            "import {{ Annotation, START, StateGraph }} from '@langchain/langgraph';
const State = Annotation.Root({{ notes: Annotation<string[]> }});
const graph = new StateGraph(State)
  .addNode('web', () => ({{ notes: ['web'] }})) {comment}
  .addNode('papers', () => ({{ notes: ['papers'] }}))
  .addEdge(START, 'web')
  .addEdge(START, 'papers')
  .compile();"
        )
    };
    assert_eq!(
        findings(&checked("app.ts", &code(""), "")),
        ["error write-conflict"]
    );
    for comment in [
        "// agentprim: ignore[write-conflict]",
        "/* agentprim: ignore[write-conflict] */",
    ] {
        assert_eq!(checked("app.ts", &code(comment), "")["ignored"], 1);
    }
    let scenario = "agents:\n  a: {policy: {raises: No.}}  # agentprim: ignore[run-error]\n";
    let outcome = agentprim("check s.yaml")
        .file("s.yaml", scenario)
        .run()
        .success();
    assert!(
        outcome.stdout.contains("Nothing to report (1 ignored)"),
        "{outcome}"
    );
}

#[test]
fn a_comment_in_an_imported_file_counts_however_the_code_is_named() {
    let text = with_comment(8, "# agentprim: ignore[write-conflict]");
    let (nodes, wiring) = text.split_once("builder =").unwrap();
    let wiring = format!("from nodes import *\nbuilder ={wiring}");
    for paths in ["", "graph.py", "nodes.py graph.py"] {
        let check = agentprim(&format!("check {paths} --format json"));
        let report = check
            .file("nodes.py", nodes)
            .file("graph.py", &wiring)
            .run()
            .success()
            .json();
        assert_eq!(
            (findings(&report), &report["ignored"]),
            (vec![], &json!(1)),
            "{paths}"
        );
    }
}

#[test]
fn a_comment_is_not_called_unused_where_its_finding_was_not_looked_for() {
    let text = with_comment(8, "# agentprim: ignore[write-conflict]");
    let (nodes, wiring) = text.split_once("builder =").unwrap();
    for arguments in ["nodes.py other.py", "--exclude graph.py", "--max-states 1"] {
        let report = agentprim(&format!("check {arguments} --format json"))
            .file("nodes.py", nodes)
            .file(
                "graph.py",
                format!("from nodes import *\nbuilder ={wiring}"),
            )
            .file(
                "other.py",
                "from agents import Agent\nagent = Agent(name='a')",
            )
            .run();
        assert_eq!(findings(&report.json()), [""; 0], "{arguments}");
    }
}

#[test]
fn the_comment_for_a_yaml_block_stands_on_its_first_line_and_not_in_its_text() {
    let comment = "  # agentprim: ignore[read-before-write]";
    let scenario = |[first, last]: [&str; 2]| {
        format!(
            "artifacts: {{draft: {{}}}}\nagents:\n  a:\n    prompt: >-{first}\n      Improve this:\n\n      {{{{ artifacts.draft }}}}{last}\n  b:"
        )
    };
    assert_eq!(
        checked("s.yaml", &scenario([comment, ""]), "")["ignored"],
        1
    );
    let inside = checked("s.yaml", &scenario(["", comment]), "");
    assert_eq!(inside["ignored"], 0);
    assert!(
        inside["findings"][1]["message"]
            .as_str()
            .unwrap()
            .contains("no comment")
    );
}
