# A lead sends three researchers out in parallel, and has their notes fact-checked.
# Try --view lead, which never sees the pages, and --runs 10000 for the slow tail.
name: deep-research
input: How do heat pumps fare in cold climates?
orchestrator: subagents

models:
  default: {price: {input: 1.00, output: 5.00}, latency: {median: 3s, p95: 8s}}
  large: {price: {input: 5.00, output: 25.00}, latency: {median: 6s, p95: 15s}}

tools:
  search: {returns: Ten results., tokens: 800, latency: {median: 1s, p95: 3s}}
  read: {returns: A long page., tokens: {between: [3000, 9000]}, latency: 2s}

lead:
  model: large
  prompt: Split the question, delegate, and write a report with sources.
  policy:
    - call:
        - {name: field_trials, input: measured efficiency below freezing}
        - {name: running_costs, input: running costs against gas}
        - {name: adoption, input: adoption in the Nordic countries}
    - call: {name: fact_checker, input: "{{ result.text }}"}
    - {say: The report., tokens: 1500}

agents:
  field_trials: &researcher
    prompt: Research one question, and return short notes.
    policy:
      - call: {name: search, input: "{{ task }}"}
      - call: read
      - {chance: 0.4, call: read}
      - {say: "Notes on {{ task }}.", tokens: 400}
  running_costs: *researcher
  adoption: *researcher
  fact_checker:
    prompt: Check each claim against its source.
    policy:
      - {say: The claims hold., tokens: 200}
