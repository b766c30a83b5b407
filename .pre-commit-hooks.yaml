# A fault can span files, so both hooks check all of the project's code whenever a file that matters has changed.
- id: agentprim
  name: agentprim
  description: Find faults in multi-agent code. The first run builds agentprim, which needs Rust.
  entry: agentprim check
  language: python
  types_or: [python, jupyter, ts, tsx, javascript, jsx, yaml, json, toml]
  pass_filenames: false
  minimum_pre_commit_version: 2.9.2

- id: agentprim-installed
  name: agentprim
  description: Find faults in multi-agent code, with the agentprim that is on the PATH.
  entry: agentprim check
  language: system
  types_or: [python, jupyter, ts, tsx, javascript, jsx, yaml, json, toml]
  pass_filenames: false
  minimum_pre_commit_version: 2.9.2
