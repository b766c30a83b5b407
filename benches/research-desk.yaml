# For the speed benchmark: conditions, templates, tools, shared state and parallel work.
name: research-desk
input: What changed in battery chemistry this year?

models:
  default:
    price: {input: 3.00, output: 15.00}
    latency: {median: 2s, p95: 6s}

tools:
  search: {returns: "Results for {{ task }}", latency: {mean: 800ms}, fails: 0.1}
  fetch: {tokens: {between: [500, 3000]}, latency: {median: 400ms, p95: 2s}}

artifacts:
  notes: {initial: [], merge: append}
context:
  rounds: {initial: 0, merge: add}

graph:
  - {from: planner, to: [web, papers]}
  - {from: [web, papers], to: editor}
  - {from: editor, to: planner, when: "last.text == 'More.' and context.rounds < 3"}

agents:
  planner:
    prompt: "Plan round {{ context.rounds + 1 }} of the research on: {{ input }}"
    policy:
      - {say: "Plan {{ visit }}", set: {context.rounds: 1}}
  web:
    policy:
      - call: {name: search, input: "{{ last.text }}"}
      - {when: result.failed, call: {name: search, input: again}}
      - {say: "From the web: {{ result.text }}", set: {artifacts.notes: "{{ reply }}"}}
  papers:
    policy:
      - call: [fetch, fetch]
      - {say: Two papers., tokens: {between: [200, 400]}, set: {artifacts.notes: papers}}
  editor:
    prompt: "Edit these {{ artifacts.notes | length }} notes."
    policy:
      - {chance: 0.4, say: More.}
      - {say: The report., tokens: 900}

expect:
  - context.rounds <= 3
