//! What every command shares: help, usage errors, pipes, completions and the manual.

use crate::harness::agentprim;

fn commands() -> Vec<String> {
    let help = agentprim("--help").run().success().stdout;
    let listed = help
        .lines()
        .skip_while(|&line| line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names
        .filter(|&name| !name.is_empty() && name != "help")
        .map(str::to_owned)
        .collect()
}

#[test]
fn every_command_has_examples_and_a_part_of_the_manual() {
    let manual = agentprim("man").run().success().stdout;
    assert!(manual.contains(".TH agentprim 1"));
    assert!(commands().contains(&"completions".to_owned()));
    for command in commands() {
        let help = agentprim(&command).arg("--help").run().success().stdout;
        assert!(help.contains("Examples:"), "{help}");
        assert!(manual.contains(&format!(".SS {command}\n")), "{command}");
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "ZSH", "fish", "powershell", "elvish"] {
        assert!(
            agentprim("completions")
                .arg(shell)
                .run()
                .success()
                .stdout
                .contains("color"),
            "{shell}"
        );
    }
}

#[test]
fn bad_usage_exits_with_2_and_prints_no_control_characters() {
    assert!(agentprim("").run().exits(2).stderr.contains("Usage:"));
    insta::assert_snapshot!(agentprim("completions ba\u{9b}sh").run());
}

#[test]
fn colour_is_off_in_a_pipe_unless_it_is_asked_for() {
    let has_colour = |arguments| {
        let outcome = agentprim(arguments).env("NO_COLOR", "1").run();
        (outcome.stdout + &outcome.stderr).contains('\x1b')
    };
    assert!(!has_colour("--help") && !has_colour("completions"));
    assert!(has_colour("--color always --help") && has_colour("completions --color=ALWAYS"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = agentprim("man").command().stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn no_result_is_written_over_its_input() {
    const SCENARIO: &str = "agents: {a: }";
    for command in [
        "simulate s.yaml --save ./s.yaml",
        "compare s.yaml --orchestrator all --save s.yaml",
    ] {
        let refused = agentprim(command).file("s.yaml", SCENARIO).run().exits(2);
        assert_eq!(refused.read("s.yaml"), SCENARIO);
    }
}
