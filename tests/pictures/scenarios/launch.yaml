# A lead with specialists that work side by side, each with a narrow view.
name: product-launch
orchestrator: subagents
input: Plan the launch of our note-taking app.

models:
  default:
    price: {input: 3.00, output: 15.00}
    latency: {between: [1.4s, 2.6s]}

tools:
  search: {returns: Five rival apps and their prices., tokens: 1800, latency: 2.2s}
  analytics: {returns: Weekly use by country., tokens: 900, latency: 1.4s}

lead:
  prompt: You plan launches. Ask the specialists, then have the writer draft.
  prompt_tokens: 700
  policy:
    - call:
        - {name: market, input: Who are the rivals?}
        - {name: usage, input: Who uses the beta?}
    - call: {name: writer, input: Draft the announcement for students.}
    - {say: "Launch in September, to students first.", tokens: 200}

agents:
  market:
    prompt: You study competitors. Search before you answer, and give prices.
    prompt_tokens: 500
    policy:
      - call: {name: search, input: note-taking apps}
      - {say: "Five rivals, none of them offline.", tokens: 600}
  usage:
    prompt_tokens: 400
    policy:
      - call: analytics
      - {say: Most beta users are students., tokens: 400}
  writer:
    prompt_tokens: 900
    policy:
      - {say: Notes that work without a signal., tokens: 700}
