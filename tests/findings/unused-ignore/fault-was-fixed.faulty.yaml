# The loop has been given a bound, and the comment has stayed.
agents:
  writer:
    policy: {handoff: reviewer}
  reviewer:
    policy:
      - {when: visit < 3, chance: 0.3, handoff: writer}  # agentprim: ignore[limit-reachable]
      - {done: true}
orchestrator: handoff
