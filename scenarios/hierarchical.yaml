# A director picks between two teams, and each team has an orchestrator of its own.
# Try --orchestrator static, which changes only the top level, and --as langgraph.
name: hierarchical
input: Write a briefing on the market for home batteries.
orchestrator: selector

lead: {name: director, prompt: Choose the team that works next.}

tools:
  search: {returns: Five market reports., tokens: 1500, latency: 1s}

agents:
  research:
    orchestrator: selector
    lead: {name: research_lead, prompt: Choose the researcher that works next.}
    agents:
      scout:
        prompt: Find sources.
        policy:
          - call: search
          - {say: The sources., tokens: 300}
      analyst:
        prompt: Draw figures from the sources.
        policy:
          - {say: Prices fell by a fifth., set: {artifacts.findings: "{{ reply }}"}}
  writing:
    orchestrator: static
    agents:
      writer:
        prompt: "Write a briefing on: {{ artifacts.findings }}"
        policy:
          - {say: The briefing., tokens: 900}
      editor:
        prompt: Cut it to one page.
        policy:
          - {say: The edited briefing., tokens: 500}
