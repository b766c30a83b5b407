# A writer and a reviewer. Nothing here calls a model: each `policy` stands in for one.
# Try `simulate`, then `simulate --runs 10000`, `check`, and `compare --orchestrator all`.
name: starter
input: Write the release notes for version 2.0.

# Who goes next: static, handoff, selector, round-robin, queue, subagents, router or skills.
orchestrator: handoff

# Change these without editing the file: --set revisions=5
params:
  revisions: 2

# Put in your own model's figures. Prices are US dollars per million tokens.
models:
  default:
    price: {input: 3.00, output: 15.00}
    latency: {median: 2s, p95: 6s}

tools:
  changelog: {returns: 41 merged changes., tokens: 1200, latency: 300ms}

# A turn reads its policy from the top. Each rule that applies is one model call.
agents:
  writer:
    prompt: You write release notes.
    policy:
      - {when: visit == 1, call: changelog}
      - say: "Draft {{ visit }}."
        tokens: {between: [400, 800]} # the size of the real reply
        set: {artifacts.notes: "{{ reply }}"}
        handoff: reviewer
  reviewer:
    prompt: You check release notes for accuracy.
    policy:
      - when: visit <= params.revisions
        chance: 0.3
        say: Please revise.
        handoff: writer
      - {say: Approved., done: true}

# If one of these is false at the end, the exit status is 1.
expect:
  - outcome == 'completed'
  - turns.reviewer >= 1
