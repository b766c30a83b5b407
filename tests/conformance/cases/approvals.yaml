# A person is asked. docs/conformance.md explains the layout.

approval:
  scenario:
    tools: &guarded
      publish: {approval: true}
    agents:
      writer: &publisher
        policy:
          - call: &publish {name: publish, input: "[[arg:publish#1]]"}
  recordings:
    swarm ag2:
    langchain/approval_rejected: &rejected {tools: {publish: {approval: {grants: 0}}}}

approval_in_tool:
  scenario:
    tools: *guarded
    agents:
      researcher: *publisher
  recordings:
    langgraph:
    langgraph/approval_in_branch:
      start: [researcher, writer]
      agents: {writer: {}, reviewer: {}}
      graph: [{from: [researcher, writer], to: reviewer}]

approval_beside_a_tool:
  scenario:
    tools: *guarded
    agents:
      writer:
        policy:
          - call: [&search {name: search, input: "[[arg:search#1]]"}, *publish]
  recordings:
    langchain/approval:
    agents-sdk/approval: &after_a_handoff
      orchestrator: handoff
      start: researcher
      agents: {researcher: {policy: [handoff: writer]}}
    agents-sdk/approval_rejected: {<<: [*after_a_handoff, *rejected]}

approval_in_a_pipeline:
  scenario:
    tools:
      search: {approval: true}
    agents:
      researcher:
        policy: [call: *search]
      writer:
  recordings:
    maf/approval:
    maf/approval_rejected: &search_rejected {tools: {search: {approval: {grants: 0}}}}
    adk/approval: &after_a_planner
      start: planner
      agents: {planner: {}}
      graph: [{from: planner, to: researcher}, {from: researcher, to: writer}]
    adk/approval_rejected: {<<: [*after_a_planner, *search_rejected]}

approval_in_subagent:
  scenario:
    orchestrator: subagents
    tools: *guarded
    lead:
      name: manager
      policy: [call: {name: writer, input: "[[task:writer]]"}]
    agents:
      writer: *publisher
  recordings:
    langchain:

approval_of_an_agent:
  scenario:
    agents:
      researcher:
      writer: {approval: true}
  recordings:
    langgraph/approval:
      orchestrator: handoff
      agents:
        researcher: {settings: {interrupt: node}, policy: [{say: "[[researcher#{{ nth }}]]", handoff: {to: writer}}]}
    langgraph/approval_between_nodes: {agents: {reviewer: {}}}

feedback_in_a_flow:
  scenario:
    framework: {construct: Flow}
    agents:
      researcher:
      person: {model: none, policy: [say: "{{ last.text }} [[user#2]]"]}
      writer:
  recordings:
    crewai/approval:

handoff_to_a_person:
  scenario:
    orchestrator: handoff
    agents:
      researcher:
        policy:
          - {when: nth == 1, handoff: person}
          - handoff: writer
      writer:
        policy: [{say: "[[writer#1]]", done: true}]
      person: {model: none, policy: [{say: "[[user#2]]", handoff: researcher}]}
  recordings:
    autogen/approval:

approval_user_proxy:
  scenario:
    orchestrator: round-robin
    until: "'APPROVE' in last.text"
    agents:
      writer:
      human:
        model: none
        policy:
          - {when: visit == 1, say: "[[human#1]] REVISE"}
          - say: "[[human#2]] APPROVE"
  recordings:
    autogen:
