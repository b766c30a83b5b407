# Runs this repository's own action on the example application.
name: Example

on: pull_request

permissions:
  contents: read

jobs:
  agentprim:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          path: examples/support
          args: --deny warnings
          profile: examples/support/agents.profile.json
          fail-if: b.cost > 1.1 * a.cost
