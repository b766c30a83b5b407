# A supervisor picks each speaker from what it has heard so far, at one model call a pick.
# Try --seed 1 for the other cause, and `compare --as none,autogen,maf`.
name: incident
input: Checkout has been slow since noon.
orchestrator: selector

lead:
  name: commander
  prompt: Choose who works on the incident next.
  policy:
    - {when: last.from == 'user', handoff: monitor}
    - {when: last.from == 'monitor' and 'query' in last.text, handoff: database}
    - {when: last.from == 'monitor', handoff: release}
    - say: The incident is closed.

tools:
  dashboards: {returns: Latency by service., tokens: 900, latency: 1s}

agents:
  monitor:
    prompt: Find where the time goes.
    policy:
      - call: dashboards
      - {chance: 0.6, say: One query takes four seconds.}
      - say: It began with the noon release.
  database:
    prompt: Fix slow queries.
    policy:
      - {say: I added the missing index., done: true}
  release:
    prompt: Roll releases back.
    policy:
      - {say: I rolled it back., done: true}
