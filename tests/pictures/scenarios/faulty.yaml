# A join behind an either-or, and a review that may never be satisfied.
name: faulty-review
agents:
  classify:
  legal:
  finance:
  merge: {model: none}
  writer:
  reviewer:
  archivist:
graph:
  - {from: classify, one_of: {legal: 0.4, finance: 0.3, writer: 0.3}}
  - {from: [legal, finance], to: merge}
  - {from: merge, to: archivist}
  - {from: writer, to: reviewer}
  - {from: reviewer, one_of: {writer: 0.9, end: 0.1}}
