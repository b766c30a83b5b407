//! What the pictures say. How they look and behave in a browser is checked in `tests/pictures`.

use crate::harness::agentprim;

const LAUNCH: &str = "tests/pictures/scenarios/launch.yaml";
const SUPPORT: &str = "tests/pictures/scenarios/support.py";

fn printed(arguments: &str, scenario: &str) -> String {
    let outcome = agentprim(arguments).stdin(scenario).run();
    assert!(outcome.status < 2, "{outcome}");
    outcome.stdout
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap();
    rest.split_once(end).unwrap().0
}

fn long_run(turns: usize) -> String {
    format!("{{orchestrator: round-robin, limits: {{turns: {turns}}}, agents: {{a: , b: }}}}")
}

#[test]
fn a_run_is_a_sequence_diagram() {
    insta::assert_snapshot!(agentprim(&format!("simulate {LAUNCH} --format mermaid")).run());
}

#[test]
fn a_scan_is_a_flowchart() {
    insta::assert_snapshot!(agentprim(&format!("scan {SUPPORT} --format mermaid")).run());
}

#[test]
fn a_long_sequence_keeps_its_ends_unless_it_is_asked_for_in_full() {
    let short = printed("simulate - --format mermaid", &long_run(1000));
    // Each turn is an arrow and a note.
    assert!(short.contains("1,880 steps left out"), "{short}");
    let full = agentprim("simulate - --format mermaid --full")
        .stdin(long_run(1000))
        .run();
    assert_eq!(full.stdout.matches("->>").count(), 1000);
    assert!(full.stderr.contains("maxTextSize"));
}

#[test]
fn a_run_page_grows_in_step_with_the_run_although_each_call_sees_everything() {
    let [small, large] =
        [500, 2000].map(|turns| printed("simulate - --format html", &long_run(turns)).len());
    assert!(large < small * 42 / 10, "{small} and {large} bytes");
}

#[test]
fn a_timeline_puts_work_at_its_share_of_the_time_and_underlines_the_slower_branch() {
    let scenario = "
agents:
  split:
  quick: {policy: [{say: x, latency: 1s}]}
  slow: {policy: [{say: x, latency: 2s}]}
  join:
graph: [{from: split, to: [quick, slow]}, {from: [quick, slow], to: join}]";
    let page = printed("simulate - --format html", scenario);
    let spans = |class: &str, first: &str, second: &str| -> Vec<String> {
        let group = between(&page, &format!("<g class=\"{class}\">"), "</g>");
        let span = |shape| {
            [first, second]
                .map(|name| between(shape, &format!(" {name}=\""), "%"))
                .join(" ")
        };
        group.trim().split_terminator("/>").map(span).collect()
    };
    assert_eq!(
        spans("work", "x", "width"),
        ["0 25", "25 25", "25 50", "75 25"]
    );
    assert_eq!(spans("critical", "x1", "x2"), ["0 25", "25 75", "75 100"]);
    assert_eq!(spans("arrows", "x1", "x2"), ["25 25", "25 25", "75 75"]);
}

#[test]
fn a_radar_follows_its_mapping() {
    let saved = agentprim("map swarm --save mine.yaml")
        .in_temp_folder()
        .run();
    let wider =
        saved
            .read("mine.yaml")
            .replacen("kinds: [object]", "kinds: [object, node, service]", 1);
    let page = agentprim("map mine.yaml --format html")
        .file("mine.yaml", wider)
        .run()
        .success();
    assert!(
        page.stdout
            .contains("aria-label=\"Agent 3 of 4, Handoff 1 of 4, ")
    );
    let without_rules = printed("map a2a --format html", "");
    assert!(without_rules.contains("Orchestrator unknown, State unknown\""));
}

#[test]
fn a_result_without_a_diagram_is_refused() {
    for arguments in [
        "map".to_owned(),
        format!("simulate {LAUNCH} --runs 2"),
        format!("simulate {LAUNCH} --view lead"),
    ] {
        let outcome = agentprim(&format!("{arguments} --format mermaid"))
            .run()
            .exits(2);
        assert!(
            outcome.stdout.is_empty() && outcome.stderr.contains("html"),
            "{outcome}"
        );
    }
}

#[test]
fn the_same_input_gives_the_same_page() {
    for arguments in [
        format!("simulate {LAUNCH}"),
        format!("simulate {LAUNCH} --runs 50"),
        format!("scan {SUPPORT}"),
    ] {
        let page = || printed(&format!("{arguments} --format html"), "");
        let first = page();
        assert!(
            first == page() && first.contains("<figure>") && !first.contains("NaN"),
            "{arguments}"
        );
    }
}

#[test]
fn a_check_draws_the_declared_graph_with_the_paths_of_its_findings() {
    insta::assert_snapshot!(
        agentprim("check tests/pictures/scenarios/faulty.yaml --format mermaid").run()
    );
}

#[test]
fn the_declared_graph_follows_the_orchestrator() {
    let edges = |orchestrator: &str| {
        let arguments = format!("check - --format mermaid --orchestrator {orchestrator}");
        let chart = printed(
            &arguments,
            "agents: {a: {policy: [{handoff: b}]}, b: {policy: [{done: true}]}}",
        );
        let edges = chart
            .lines()
            .map(str::trim)
            .filter(|line| line.contains("->"));
        edges.collect::<Vec<_>>().join("; ")
    };
    // The nodes are the start, a, b and the lead.
    assert_eq!(edges("static"), "n0 --> n1; n1 --> n2");
    assert_eq!(edges("handoff"), "n0 --> n1; n1 -.-> n2");
    assert_eq!(edges("round-robin"), "n0 --> n1; n1 --> n2; n2 --> n1");
    assert_eq!(edges("subagents"), "n0 --> n3; n3 <--> n1; n3 <--> n2");
}

#[test]
fn a_comparison_shows_the_turns_around_a_late_divergence() {
    let outcome = agentprim("compare a.yaml b.yaml --format html")
        .file("a.yaml", long_run(300))
        .file("b.yaml", long_run(200));
    let page = outcome.run().success().stdout;
    assert!(page.contains(">198 turns …<") && page.contains(">90 more turns, then limit<"));
    assert_eq!(page.matches("<g class=\"turn ending parting\">").count(), 1);
}

#[test]
fn each_dot_of_a_study_is_the_run_with_its_seed() {
    let page = printed(
        "simulate scenarios/review-loop.yaml --runs 20 --seed 5 --format html",
        "",
    );
    let dot = between(&page, "seed 24: ", "</title>");
    let run = printed(
        "simulate scenarios/review-loop.yaml --seed 24 --format html",
        "",
    )
    .replace('\u{a0}', " ");
    assert!(
        run.contains(&format!(" · {}</p>", dot.replace(", ", " · "))),
        "{dot}"
    );
}
