# A router sends each question only to the sources that it needs, and merges their answers.
# Try `compare --orchestrator router,subagents,skills`.
name: knowledge-router
input:
  - {text: "How do I rotate an API key?", needs: handbook}
  - {text: "Why did we drop the v1 API?", needs: [repository, chat]}
orchestrator: router

lead: {name: router, prompt: Choose the sources for this question., prompt_tokens: 300}

tools:
  lookup: {returns: Three passages., tokens: 1200, latency: 600ms}

agents:
  handbook: &source
    prompt: Answer from your own source only.
    policy:
      - call: {name: lookup, input: "{{ input }}"}
      - {say: "What the {{ agent }} says.", tokens: 200}
  repository: *source
  chat: *source
