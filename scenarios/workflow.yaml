# A graph reviews a patch: a fan-out, a join, a code step, and a loop with a way out.
# Try --format mermaid, and --set bug=1 with --as langgraph.
name: workflow
input: Fix the crash on an empty cart.
params:
  bug: 0.25

graph:
  - {from: coder, to: [security, tester]}
  - {from: [security, tester], to: gate}
  - {from: gate, to: coder, when: not context.passed and turns.coder < 3}
  - {from: gate, to: summary, when: context.passed or turns.coder >= 3}

agents:
  coder:
    prompt: Write or revise the patch.
    policy:
      - {say: "Patch {{ visit }}.", tokens: 700, latency: 8s}
  security:
    prompt: Look for unsafe input handling.
    policy:
      - {say: Nothing unsafe., latency: 3s}
  tester:
    prompt: Look for cases that the patch misses.
    policy:
      - {chance: params.bug, say: A case is missed., latency: 5s, set: {context.passed: false}}
      - {say: All cases pass., latency: 5s, set: {context.passed: true}}
  gate:
    model: none
  summary:
    prompt: Describe the patch for its reviewer.
    policy:
      - say: "{{ 'Ready to merge.' if context.passed else 'This needs a person.' }}"
