# One agent reasons, acts and observes: the second search needs the first one's answer.
# Try --view analyst, and `compare --set outage=1 --as all` for a day when search is down.
name: react
input: What is the population of the city where the Rhine meets the Moselle?
orchestrator: handoff
params:
  outage: 0

tools:
  search:
    description: Looks a fact up.
    returns: "{{ 'Koblenz' if 'Rhine' in task else 'about 115,000' }}"
    latency: 400ms
    fails: params.outage
    error: The search service is down.

agents:
  analyst:
    prompt: Think, search, and answer only from what you have found.
    policy:
      - say: First I need the city.
        call: {name: search, input: where the Rhine meets the Moselle}
      - {when: result.failed, say: I cannot search just now.}
      - say: "It is {{ result.text }}. Now its population."
        call: {name: search, input: "population of {{ result.text }}"}
      - {when: result.failed, say: I found the city but not its population.}
      - say: "It has {{ result.text }} inhabitants."
        done: true
