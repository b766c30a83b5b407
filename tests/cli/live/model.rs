//! What a live model is sent, and what becomes of its replies.

use std::sync::Barrier;

use super::*;

const TEAM: &str = "
input: Write it.
orchestrator: handoff
tools: {search: {description: Find facts., returns: 'Facts on {{ task }}.'}}
agents:
  researcher:
    prompt: Gather facts.
    policy: [{call: search}, {handoff: writer, set: {context.score: 1}}]
  writer:
    prompt: 'Write. The score is {{ context.score }}.'
    policy: [{say: A draft., done: true}]
context: {score: {initial: 0}}
";

#[test]
fn an_agent_is_sent_its_prompt_view_and_offers() {
    let server = replies([
        call(&[("search", r#"{"input": "bees"}"#)]),
        call(&[("set", r#"{"context.score": 9}"#)]),
        call(&[("transfer_to_writer", r#"{"payload": "Bees dance."}"#)]),
        call(&[("done", r#"{"answer": "The article."}"#)]),
    ]);
    let run = live(&with_model(TEAM), &server, "").run().success().json();
    assert_eq!(run["speakers"], json!(["researcher", "writer"]));
    assert_eq!(run["handoffs"][0]["payload"], "Bees dance.");
    assert_eq!(run["pool"]["context"], json!({"score": 9}));
    assert_eq!(pool(&run).last().unwrap(), "writer: The article.");
    assert_eq!(
        json!([
            run["totals"]["input_tokens"],
            run["totals"]["output_tokens"]
        ]),
        json!([400, 28])
    );
    let requests = server.requests();
    assert_eq!(requests[0].path, "/v1/chat/completions");
    assert_eq!(
        requests[0].headers["authorization"],
        format!("Bearer {KEY}")
    );
    insta::assert_snapshot!(format!("{:#}", json!([requests[2].body, requests[3].body])));
}

#[test]
fn nothing_is_sent_without_the_flag_or_without_consent() {
    let server = replies([]);
    let scenario = with_model(&TEAM.replace("returns:", "mcp: [no-such-program, 'a b'], returns:"))
        .replace("URL", &server.url);
    let scripted = agentprim("simulate s.yaml")
        .file("s.yaml", scenario)
        .run()
        .success();
    let unasked = scripted.then("simulate s.yaml --live").run();
    let keyless = scripted.then("simulate s.yaml --live --yes").run();
    let unwritable = scripted
        .then("simulate s.yaml --live --yes --save no/run.json")
        .env("TEST_KEY", KEY)
        .run();
    insta::assert_snapshot!(format!("{unasked}{keyless}{unwritable}").replace(&server.url, "URL"));
    assert!(server.requests().is_empty());
}

#[test]
fn a_bad_address_or_a_pasted_key_is_refused() {
    let server = replies([]);
    let models = [
        "{}",
        "{endpoint: localhost:8080}",
        "{endpoint: 'http://me:secret@127.0.0.1'}",
        "{endpoint: URL, key_env: sk-abc}",
    ];
    let errors = models.map(|model| {
        live(
            &format!("models:\n  default: {model}\nagents: {{a: }}"),
            &server,
            "",
        )
        .run()
        .exits(2)
        .stderr
    });
    insta::assert_snapshot!(errors.concat());
}

#[test]
fn an_agent_without_an_endpoint_stays_scripted_and_takes_no_real_time() {
    let scenario = "
models: {real: {endpoint: URL, price: {input: 10, output: 100}}, default: {latency: 3600s, price: {input: 0, output: 0}}}
agents: {a: {policy: {say: Notes.}}, b: {model: real}, c: {policy: {say: 'Got {{ last.text }}'}}}";
    let server = replies([say("Real.")]);
    let run = live(scenario, &server, "").run().success().json();
    assert_eq!(pool(&run), ["a: Notes.", "b: Real.", "c: Got Real."]);
    assert!(run["totals"]["duration_ms"].as_f64().unwrap() > 7_200_000.0);
    assert_eq!(run["totals"]["cost_usd"], 0.0017);
    assert!(!server.requests()[0].headers.contains_key("authorization"));
}

#[test]
fn a_live_lead_really_picks() {
    let scenario = "models: {real: {endpoint: URL}}\norchestrator: selector\nlead: {model: real}\nagents: {a: , b: , c: }";
    let server = replies([
        call(&[("transfer_to_c", "")]),
        call(&[("transfer_to_a", "{}")]),
        say("Finished."),
    ]);
    let run = live(scenario, &server, "").run().success().json();
    assert_eq!(run["speakers"], json!(["c", "a"]));
    assert_eq!(
        offered(&server.requests()[0].body),
        ["transfer_to_a", "transfer_to_b", "transfer_to_c"]
    );
}

#[test]
fn a_live_lead_has_the_tools_of_the_skills_that_it_plays() {
    let scenario = "
models: {real: {endpoint: URL}}
orchestrator: skills
lead: {model: real}
tools: {search: {returns: Bees dance.}, refund: }
agents:
  finder: {policy: [{call: search}, {set: {context.found: true}}]}
  clerk: {policy: {call: refund}}";
    let server = replies([
        call(&[("transfer_to_finder", "{}")]),
        call(&[("search", "{}"), ("set", r#"{"context.found": true}"#)]),
        say("They dance."),
    ]);
    let run = live(scenario, &server, "").run().success().json();
    let (requests, skills) = (
        server.requests(),
        ["transfer_to_finder", "transfer_to_clerk"],
    );
    assert_eq!(offered(&requests[0].body), skills);
    assert_eq!(
        offered(&requests[1].body),
        ["search", skills[0], skills[1], "set"]
    );
    assert_eq!(run["steps"][0]["name"], "search");
    assert!(requests[2].body.to_string().contains("Bees dance."));
    assert_eq!(run["pool"]["context"], json!({"found": true}));
}

#[test]
fn a_pasted_key_that_is_spelt_like_a_name_is_not_printed() {
    let key = "gsk_0123456789abcdefghijKLMN";
    let scenario =
        format!("models: {{default: {{endpoint: URL, key_env: {key}}}}}\nagents: {{a: }}");
    let stderr = live(&scenario, &replies([]), "").run().exits(2).stderr;
    assert!(
        stderr.contains("never the key itself") && !stderr.contains(key),
        "{stderr}"
    );
}

/// Uses every function that it is offered, two in a reply, and then answers.
fn eager(request: &Request) -> Value {
    let names = offered(&request.body);
    let has_results = last_message(request)["role"] == "tool";
    let wanted = names.iter().filter(|name| {
        name.starts_with("transfer_to_") == has_results || !names.contains(&"look_up")
    });
    let calls: Vec<_> = wanted.take(2).map(|name| (*name, "{}")).collect();
    if calls.is_empty() || request.nth > 8 {
        say("Enough.")
    } else {
        call(&calls)
    }
}

#[test]
fn histories_are_valid_under_every_view_and_orchestrator() {
    let views = [
        "full",
        "last",
        "task",
        "{last: 2}",
        "{last: 3}",
        "{tools: false}",
        "{from: [a b]}",
        "{from: [é]}",
    ];
    let orchestrators = [
        "static",
        "selector",
        "round-robin",
        "queue",
        "subagents",
        "router",
        "skills",
    ];
    let frameworks =
        ["agents-sdk", "autogen", "langgraph", "adk"].map(|name| format!("--as {name}"));
    let others = orchestrators
        .map(|name| format!("--orchestrator {name}"))
        .into_iter()
        .chain(frameworks);
    for (view, flags) in views
        .map(|view| (view, String::new()))
        .into_iter()
        .chain(others.map(|flags| ("{last: 3}", flags)))
    {
        let agent = |to| format!("{{view: {view}, tools: [look up, look_up], handoffs: [{to}]}}");
        let scenario = format!(
            "input: [One., Two.]\norchestrator: handoff\nlimits: {{turns: 6}}\ntools: {{look up: , look_up: }}\nagents: {{a b: {}, é: {}}}",
            agent("é"),
            agent("a b")
        );
        let server = strict(eager);
        let run = live(&with_model(&scenario), &server, &flags).run().json();
        assert!(
            !run["outcome"].to_string().contains("HTTP"),
            "{view} {flags}: {}",
            run["outcome"]
        );
        assert!(server.requests().len() > 1, "{view} {flags}");
    }
}

#[test]
fn malformed_calls_go_back_to_the_model_and_run_nothing() {
    let bad = [
        ("search", "{\"input\": "),
        ("transfer_to_writer", "[1]"),
        ("set", r#"{"context.score": "high"}"#),
        ("made.up", "{"),
    ];
    let server = replies([call(&bad), say("Sorry.")]);
    let run = live(&with_model(TEAM), &server, "").run().success().json();
    assert_eq!(
        json!([run["steps"], run["handoffs"], run["pool"]["context"]]),
        json!([[], [], {"score": 0}])
    );
    let requests = server.requests();
    let results = requests[1].body["messages"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|message| message["role"] == "tool");
    insta::assert_snapshot!(
        results
            .map(|result| result["content"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join("\n")
    );
}

#[test]
fn a_write_beside_the_last_words_costs_no_further_call() {
    let scenario = "orchestrator: queue\nagents: {a: {policy: {post: b, set: {artifacts.plan: x}}}, b: {waits_for: artifacts.plan}}";
    let mut first = call(&[
        ("set", r#"{"artifacts.plan": "Go."}"#),
        ("post", r#"{"topics": ["b"]}"#),
    ]);
    first["content"] = "Planned.".into();
    let run = live(&with_model(scenario), &replies([first, say("Done.")]), "")
        .run()
        .success()
        .json();
    assert_eq!(pool(&run), ["a: Planned.", "b: Done."]);
}

#[test]
fn parallel_branches_are_under_way_together() {
    let all_three = Barrier::new(3);
    let server = strict(move |_| {
        all_three.wait();
        say("Here.")
    });
    let scenario = with_model("start: [a, b, c]\ngraph: []\nagents: {a: , b: , c: }");
    assert_eq!(
        live(&scenario, &server, "--timeout 30")
            .run()
            .success()
            .json()["totals"]["model_calls"],
        3
    );
}

#[test]
fn limits_hold_on_the_servers_counts() {
    for (limits, calls) in [("{tokens: 300}", 3), ("{turns: 2}", 2), ("{calls: 4}", 4)] {
        let server = strict(|_| say("Again."));
        let scenario = with_model(&format!(
            "orchestrator: round-robin\nlimits: {limits}\nagents: {{a: , b: }}"
        ));
        let run = live(&scenario, &server, "").run().exits(1).json();
        assert_eq!(
            (&run["outcome"]["kind"], server.requests().len()),
            (&json!("limit"), calls),
            "{limits}"
        );
    }
}

#[test]
fn a_time_limit_cuts_a_call_short() {
    let server = Server::start(|_| Reply::never());
    let outcome = live(
        &with_model("limits: {time: 300ms}\nagents: {a: }"),
        &server,
        "--save run.json",
    )
    .run()
    .exits(1);
    assert_eq!(outcome.json()["outcome"]["kind"], "limit");
    assert_eq!(
        outcome
            .then("simulate --replay run.json --format json")
            .run()
            .stdout,
        outcome.stdout
    );
}

#[test]
fn usage_that_the_server_leaves_out_is_unknown() {
    let server = Server::start(|_| {
        Reply::ok(json!({"choices": [{"message": {"content": [{"type": "text", "text": "Hi."}]}}]}))
    });
    let run = live(&with_model("agents: {a: }"), &server, "")
        .run()
        .success()
        .json();
    assert_eq!(
        json!([pool(&run), run["totals"]["input_tokens"]]),
        json!([["a: Hi."], null])
    );
}
