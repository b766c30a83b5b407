version: 1
name: every-key
description: A support desk that uses nearly every key of the format.
tokenizer: estimate
params: {rounds: 2, thorough: true}
input:
  - Where is order 7?
  - {text: Refund order 7., needs: [triage], start: triage, untrusted: true}
models:
  default: {price: {input: 2, output: 8}, latency: {median: 1s, p95: 3s}, context: 100000}
  small:
    price: {input: 0.5, output: 1}
    latency: 300ms
    name: small-1
    endpoint: http://localhost:8000/v1
    key_env: SMALL_API_KEY
    replicas: 2
    slots: 4
    rate_limit: {requests: 500/min, tokens: 200000/min}
tools:
  lookup:
    description: Finds an order.
    returns: "found {{ task }}"
    tokens: {between: [100, 300]}
    latency: {mean: 200ms}
    fails: 0.3
    error: The index is down.
    timeout: 5s
    untrusted: true
    mcp: {command: [orders, serve], name: find_order}
  refund: {effect: true, lock: ledger, approval: {grants: 0.9, latency: 2m}}
  notify: {approval: ask}
artifacts:
  notes: {initial: [], merge: append}
  answer: {merge: replace}
context:
  lookups: {initial: 0, merge: add}
  owner: {merge: reject}
limits: {turns: 60, calls_per_turn: 10, calls: 200, tokens: 1000000, cost: 5, time: 2h}
deployment: {balancing: round-robin, state: shared, store_delay: 5ms, network_delay: 10ms}
orchestrator: static
start: triage
agents:
  triage:
    prompt: "You sort requests. Notes: {{ artifacts.notes | length }}"
    task: Sort the request.
    replicas: 2
    slots: 2
    deployment: {speeds: [2], crashes: {every: 1h, recovery: 30s}, timeout: 1m, retries: 2, backoff: 1s}
    model: small
    tools: [lookup, clerk]
    budget: {calls: 30, tokens: 100000, cost: 1}
    policy:
      - {once: true, invent: guess}
      - {when: nth < 3, repeat: true, call: {name: lookup, input: order 7}, set: {context.lookups: 1}}
      - {when: params.thorough, call: [clerk, lookup]}
      - {say: Sorted., tokens: {one_of: [20, 40]}, latency: 2s, set: {artifacts.notes: "{{ reply }}"}}
  clerk: {prompt_tokens: 500, view: task}
  research:
    orchestrator: router
    lead: {name: dispatcher, merge: editor}
    agents:
      archive: {view: last, reads: [triage]}
      ledger: {same_as: archive}
      editor: {a2a: http://localhost:9000}
  backlog:
    orchestrator: queue
    agents:
      planner: {policy: [{post: [chores], set: {context.owner: planner}}]}
      worker: {serves: chores, waits_for: context.owner}
  billing:
    orchestrator: handoff
    until: turns.checker >= params.rounds * request
    agents:
      cashier:
        handoffs: [checker]
        view: {from: [user, triage, checker], last: 4, tools: false, keys: [artifacts.notes]}
        policy:
          - {when: request == 2, once: true, call: [refund, notify]}
          - {handoff: {to: checker, reason: A second look., payload: order 7}}
      checker:
        approval: true
        policy:
          - {chance: 0.2, say: Agreed., done: true}
          - {handoff: {one_of: [cashier]}}
  closer:
    model: none
    policy: [{say: Closed., set: {artifacts.answer: "closed {{ request }}"}}]
graph:
  - {from: triage, to: [research, backlog]}
  - {from: [research, backlog], to: billing, when: context.lookups > 0}
  - {from: billing, one_of: {closer: 0.9, end: 0.1}}
expect: [outcome == 'completed', uses.lookup >= 2]
