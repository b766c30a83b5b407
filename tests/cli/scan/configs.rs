//! Systems that are configured rather than coded.

use super::{place, scan, text, within};

pub const HOMES: &str = r#"
=== .openclaw/openclaw.json
// JSON5
{
  gateway: { auth: { token: "SECRET-1" } },
  agents: {
    defaults: { model: { primary: 'big' }, subagents: { maxSpawnDepth: 2 } },
    entries: { $include: "./roster.json5" },
  },
  bindings: [{ agentId: "home", match: { channel: "mail" } }],
}
=== .openclaw/roster.json5
{
  home: { subagents: { allowAgents: ["*"] }, apiKey: "SECRET-2" },
  work: { model: "small" },
}
=== .hermes/config.yaml
model: {default: big, api_key: SECRET-3}
agent: {max_turns: 40}
=== .hermes/.env
KEY=SECRET-4
=== .hermes/profiles/coder/SOUL.md
You write code.
=== .hermes/profiles/coder/config.yaml
toolsets: [terminal]
=== web/config.yaml
port: 80
=== paw/config.json
{"agents": {"active_agent": "pal", "profiles": {"pal": {"id": "pal"}, "off": {"id": "off", "enabled": false}}}}
=== paw/workspaces/pal/agent.json
{"id": "pal", "active_model": {"model": "qwen"}, "channels": {"chat": {"client_secret": "SECRET-5"}}}
=== paw/workspaces/off/agent.json
{"id": "off", "workspace_dir": "off"}
=== site/.well-known/agent.json
{"name": "Weather", "url": "https://user:SECRET-6@weather.example", "capabilities": {}, "skills": [{"id": "forecast"}]}
"#;

#[test]
fn each_kind_of_configuration_is_told_from_its_lookalikes() {
    let scan = scan(HOMES)
        .agents("home, work, default, coder, pal, Weather")
        .handoffs("home>work")
        .unknown("");
    assert_eq!(
        scan.0["frameworks"],
        serde_json::json!(["a2a", "hermes", "openclaw", "qwenpaw"])
    );
    scan.has("handoffs", ".openclaw/roster.json5:2", place)
        .has("agents", "big, small, qwen, none", |agent| {
            agent["model"].as_str().unwrap_or("none").to_owned()
        })
        .has(
            "orchestrators",
            "AgentCard, profile, sessions_spawn, chat_with_agent",
            |team| text(&team["construct"]),
        );
}

#[test]
fn credentials_are_never_printed() {
    let broken = format!("{HOMES}=== old/openclaw.json\n{{ token: 'SECRET-7' oops }}\n");
    for command in [
        "scan",
        "scan --format json",
        "scan --team gateway --scenario -",
        "scan --team profiles --scenario -",
    ] {
        let outcome = within(command, &broken).run().success();
        assert!(outcome.stderr.contains("old/openclaw.json:1"), "{outcome}");
        assert!(!outcome.to_string().contains("SECRET"), "{outcome}");
    }
}

#[test]
fn openclaw_has_an_older_list_and_a_default_agent() {
    scan("\n=== a/openclaw.json\n{agents: {list: [{id: 'old'}]}}\n=== b/openclaw.json\n{}")
        .agents("old, main");
}

#[test]
fn a_declarative_workflow_is_a_sequence_until_it_branches() {
    scan(
        "
=== workflow.yaml
kind: Workflow
trigger:
  actions:
    - {kind: InvokeAzureAgent, agent: {name: first}}
    - {kind: InvokeAzureAgent, agent: {name: second}}
    - kind: ConditionGroup
      conditions:
        - actions: [{kind: InvokeAzureAgent, agent: {name: third}}]
",
    )
    .agents("first, second, third")
    .handoffs("first>second")
    .unknown("workflow.yaml:6");
}

#[test]
fn openclaw_files_are_told_by_what_they_hold() {
    scan(
        r#"
=== openclaw.local.json
{"agents": {"list": [{"id": "home"}]}}
=== plugin/openclaw.plugin.json
{"id": "mail", "about": "for agents"}
=== skill/openclaw.json
{"name": "weather", "tools": []}
"#,
    )
    .agents("home");
}

#[test]
fn a_crew_in_json_has_a_file_for_each_agent() {
    let files = r#"
=== crew.jsonc
{
  // the order of the tasks counts, not this one
  "agents": ["packer", "picker", "driver"],
  "tasks": [
    {"name": "pick", "agent": "picker"},
    {"name": "pack", "agent": "packer"},
    {"name": "drive", "agent": "driver", "context": ["pick"]},
  ],
}
=== agents/picker.jsonc
{"role": "Picker", "llm": {"model": "small", "api_key": "SECRET"}, "settings": {"max_iter": 4}}
=== agents/packer.jsonc
{"role": "Packer", "settings": {"allow_delegation": true}}
=== game/crew.json
{"agents": ["pilot"], "tasks": []}
"#;
    scan(files)
        .agents("picker, packer, driver")
        .handoffs("picker>packer, packer>driver, picker>driver, packer>picker")
        .unknown("crew.jsonc:3");
    let written = within("scan --scenario out.yaml", files).run().success();
    let scenario = written.read("out.yaml");
    assert!(
        scenario.contains("max_iter: 4")
            && scenario.contains("model: small")
            && !scenario.contains("SECRET")
    );
    written.then("simulate out.yaml").run().success();
}
