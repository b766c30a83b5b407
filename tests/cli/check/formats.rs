//! The formats of findings, and `explain`.

use super::CONFLICT;
use crate::harness::{Outcome, agentprim, repository};
use agentprim::{Kind, manual};
use serde_json::json;

/// Checks from a folder inside a repository.
fn checked(name: &str, text: &str, format: &str) -> Outcome {
    let top = agentprim("--version")
        .file(".git/HEAD", "")
        .file(&format!("src/{name}"), text)
        .run();
    let mut check = top.then(&format!("check --format {format}"));
    check.command().current_dir(top.path("src"));
    check.run().exits(1)
}

#[test]
fn code_gets_its_findings_and_one_closing_line() {
    for format in ["table", "concise", "github"] {
        insta::assert_snapshot!(format, checked("app.py", CONFLICT, format));
    }
}

#[test]
fn a_github_command_keeps_names_as_text() {
    let text = CONFLICT
        .replace("add_node(web)", "add_node('w%0A\\n##error', web)")
        .replace("START, \"web\"", "START, 'w%0A\\n##error'");
    let printed = checked("a,b.py", &text, "github").stdout;
    assert_eq!(printed.lines().count(), 2, "{printed}");
    assert!(
        printed.contains("file=src/a%2Cb.py,line=") && printed.contains("w%250A"),
        "{printed}"
    );
}

#[test]
fn sarif_has_what_github_requires() {
    let sarif = |text: &str| checked("app.py", text, "sarif").json()["runs"][0].clone();
    let run = sarif(&CONFLICT.replace("\"notes\"", "\"{0}\"").replace(
        "class State(TypedDict):\n    notes: list",
        "State = TypedDict('State', {'{0}': list})",
    ));
    assert!(
        run["results"][0]["message"]["text"]
            .as_str()
            .unwrap()
            .contains("{{0}}"),
        "{run}"
    );
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        for field in ["shortDescription", "fullDescription", "help"] {
            let text = rule[field]["text"].as_str().unwrap();
            assert!(
                !text.is_empty() && (field == "help" || text.chars().count() <= 1_024),
                "{rule}"
            );
            assert!(
                !text
                    .replace("{{", "")
                    .replace("}}", "")
                    .contains(['{', '}']),
                "{rule}"
            );
        }
    }
    let [result, moved] = [CONFLICT.to_owned(), format!("\n\n{CONFLICT}")]
        .map(|text| sarif(&text)["results"][0].clone());
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "src/app.py");
    assert_eq!(
        place["region"],
        json!({"startLine": 5, "startColumn": 5, "endLine": 5, "endColumn": 16})
    );
    assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_string());
    assert_eq!(result["partialFingerprints"], moved["partialFingerprints"]);
}

#[test]
fn the_html_page_quotes_the_lines_of_each_finding_as_text() {
    let page = checked(
        "app.py",
        &CONFLICT.replace("[\"web\"]", "['</pre><script>']"),
        "html",
    )
    .stdout;
    let beside = page.split("<div class=\"beside\">").nth(1).unwrap();
    assert!(
        beside.contains("return {&quot;notes&quot;: [&#39;&lt;/pre&gt;&lt;script&gt;&#39;]}"),
        "{beside}"
    );
    assert!(!page.contains("<script>"));
}

#[test]
fn the_examples_of_explain_give_their_kind_and_then_nothing() {
    let all = agentprim("explain --format json").run().success().json();
    assert_eq!(all["kinds"].as_array().unwrap().len(), Kind::ALL.len());
    for (&kind, entry) in Kind::ALL.iter().zip(all["kinds"].as_array().unwrap()) {
        let fixture = repository(&format!("tests/findings/{kind}/{}", manual(kind).example));
        let name = format!("example.{}", fixture.extension().unwrap().to_str().unwrap());
        for (side, is_faulty) in [("faulty", true), ("fixed", false)] {
            let check = agentprim(&format!("check {name} --format concise"));
            let printed = check.file(&name, entry[side].as_str().unwrap()).run();
            assert!(
                printed.status < 2 && printed.stdout.contains(&format!("[{kind}]")) == is_faulty,
                "{kind}: {printed}"
            );
        }
    }
}

#[test]
fn explain_prints_an_entry_and_suggests_a_kind() {
    assert!(
        agentprim("explain conflict")
            .run()
            .exits(2)
            .stderr
            .contains("`write-conflict`")
    );
    insta::assert_snapshot!(agentprim("explain unused_ignore").run());
    assert!(
        agentprim("explain dedlock")
            .run()
            .exits(2)
            .stderr
            .contains("did you mean `deadlock`?")
    );
}
