name: faulty
models: {default: {price: {input: 2, output: 8}, latency: {between: [1s, 2s]}}}
context: {total: {initial: 0}}
limits: {turns: 8}
agents:
  planner:
  left: {policy: [{set: {context.total: "{{ context.total + 1 }}"}}]}
  right: {same_as: left}
  judge:
graph:
  - {from: planner, to: [left, right]}
  - {from: [left, right], to: judge}
  - {from: judge, one_of: {planner: 0.1, end: 0.9}}
expect: context.total >= 2
