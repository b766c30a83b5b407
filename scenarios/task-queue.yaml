# Nobody is in charge: a planner posts tasks, and idle workers claim them.
# Try taking `waits_for` from the publisher, and compare with queue-deadlock.yaml.
name: task-queue
input: Publish the launch post in English and French.
orchestrator: queue

tools:
  upload: {returns: Published., effect: true, latency: 500ms}

agents:
  planner:
    prompt: Break the work into tasks.
    policy:
      - {say: Four tasks., post: [write, draw, translate, publish]}
  writer:
    serves: write
    policy:
      - {say: The post., tokens: 800, latency: 6s, set: {artifacts.english: "{{ reply }}"}}
  illustrator:
    serves: draw
    policy:
      - {say: The picture., latency: 9s, set: {artifacts.picture: launch.png}}
  translator:
    serves: translate
    waits_for: artifacts.english
    prompt: "Translate into French: {{ artifacts.english }}"
    policy:
      - {say: Le billet., tokens: 900, latency: 5s, set: {artifacts.french: "{{ reply }}"}}
  publisher:
    serves: publish
    waits_for: [artifacts.french, artifacts.picture]
    prompt: "Publish {{ artifacts.french }} with {{ artifacts.picture }}."
    policy:
      - call: upload
      - {say: Both versions are live., done: true}
