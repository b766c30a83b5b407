agents:
  writer:
    policy: {handoff: reviewer}
  reviewer:
    policy:
      - {when: visit < 3, chance: 0.3, handoff: writer}
      - {done: true}
orchestrator: handoff
