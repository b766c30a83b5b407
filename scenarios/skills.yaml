# One assistant loads a skill's instructions when a request needs them, and keeps them.
# Try --view assistant, and `compare --orchestrator skills,subagents`.
name: skills
input:
  - {text: "Which region sold most in May?", needs: sql}
  - {text: "And in June?", needs: sql}
  - {text: Chart both months., needs: charts}
orchestrator: skills

lead: {name: assistant, prompt: Load a skill when you need it., prompt_tokens: 400}

tools:
  query: {returns: Twelve rows., tokens: 300, latency: 400ms}
  plot: {returns: sales.png, latency: 1s}

agents:
  sql:
    prompt: The schema, and how to query it.
    prompt_tokens: 2500
    policy:
      - call: query
      - say: The north did.
  charts:
    prompt: The house style for charts.
    prompt_tokens: 1500
    policy:
      - call: plot
      - say: "Here it is: {{ result.text }}"
