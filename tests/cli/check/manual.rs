//! Generates `docs/findings.md` from the rules' manual entries and their example fixtures.

use super::fixtures::twin;
use crate::harness::repository;
use agentprim::{Kind, manual};
use similar::TextDiff;
use std::path::Path;
use std::{env, fs};

const INTRODUCTION: &str = "\
<!-- Generated from src/check/rules/. To refresh it: UPDATE_DOCS=1 cargo test --test cli check::manual -->

# Findings

These are the kinds of fault that [`agentprim check`](check.md) reports. An error makes the exit status 1, and a warning does not.
`--deny KIND` makes a kind an error, `--allow KIND` leaves it out, and `agentprim explain KIND` prints its entry.
An error that a caller catches, and an ending that an `expect`
line on `outcome` accepts, are warnings whatever their kind.

In each example, the lines marked `-` are those of a faulty file, and the lines marked `+` fix it.

| Kind | Level | Meaning |
|---|---|---|
";

#[test]
fn the_page_of_findings_is_up_to_date() {
    let rows = Kind::ALL.iter().map(|&kind| {
        let entry = manual(kind);
        format!(
            "| [`{kind}`](#{kind}) | {} | {} |\n",
            entry.level, entry.summary
        )
    });
    let sections = Kind::ALL.iter().map(|&kind| section(kind));
    let page = INTRODUCTION.to_owned() + &rows.chain(sections).collect::<String>();
    let path = repository("docs/findings.md");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let written = fs::read_to_string(&path).unwrap();
    let diff = TextDiff::from_lines(&written, &page);
    assert!(
        written == page,
        "docs/findings.md is stale:\n{}\nTo accept this, set UPDATE_DOCS=1.",
        diff.unified_diff()
    );
}

fn section(kind: Kind) -> String {
    let entry = manual(kind);
    let level = entry.level_in_words();
    let (summary, details, fix, example) = (entry.summary, entry.details, entry.fix, entry.example);
    let path = format!("tests/findings/{kind}/{example}");
    let faulty = repository(&path);
    let fixed = twin(&faulty).expect("an example is named CASE.faulty.EXT");
    let (faulty, fixed) = (example_text(&faulty), example_text(&fixed));
    let diff = TextDiff::from_lines(&faulty, &fixed);
    let lines = diff.iter_all_changes().map(|change| {
        format!("{}{}", change.tag(), change.value())
            .trim_end()
            .to_owned()
            + "\n"
    });
    format!(
        "\n## {kind}\n\n{summary}.\n\n{details}\n\n\
         - **Level:** {level}.\n- **Fix:** {fix}.\n- **Example:** [`{example}`](../{path})\n\n\
         ```diff\n{}```\n",
        lines.collect::<String>()
    )
}

/// A fixture without the comments that mark its findings and script its model.
fn example_text(path: &Path) -> String {
    let text =
        fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let is_script = |line: &&str| line.starts_with("# model:") || line.starts_with("// model:");
    let lines = text.lines().filter(|line| !is_script(line)).map(|line| {
        let marked = line
            .rsplit_once("# expect:")
            .or(line.rsplit_once("// expect:"));
        let code = marked.map_or(line, |(code, _)| code.trim_end());
        code.replace("# real: ", "# When it is run: ")
            .replace("// real: ", "// When it is run: ")
            + "\n"
    });
    lines.collect()
}
