# A lead that picks speakers or calls agents. docs/conformance.md explains the layout.

selector:
  scenario:
    orchestrator: selector
    lead:
      name: manager
      policy:
        - {when: nth == 1, handoff: researcher}
        - {when: nth == 2, handoff: writer}
        - {when: nth == 3, handoff: reviewer}
    agents: &trio {researcher: , writer: , reviewer: }
  recordings:
    crewai adk langgraph:
    autogen: {until: last.from == 'reviewer'}
    autogen/selector_invalid_pick: {settings: {max_turns: 2}, lead: {policy: [{invent: {handoff: nobody}, repeat: true}]}}
    autogen/selector_repeat_pick: {settings: {max_turns: 2}, lead: {policy: [handoff: writer]}}
    maf:
      lead:
        policy:
          - {when: nth == 1, say: &reason "[[manager#{{ nth }}]]", handoff: researcher}
          - {when: nth == 2, say: *reason, handoff: writer}
          - {when: nth == 3, say: *reason, handoff: reviewer}
    maf/selector_magentic:
      framework: {construct: MagenticBuilder}
      lead:
        policy:
          - {once: true, handoff: {to: researcher, payload: "[[task:researcher]]"}}
          - {once: true, handoff: {to: writer, payload: "[[task:writer]]"}}
          - {once: true, handoff: {to: reviewer, payload: "[[task:reviewer]]"}}

selector_of_two:
  scenario:
    orchestrator: selector
    lead:
      name: manager
      policy:
        - {when: nth is odd, say: *reason, handoff: researcher}
        - {say: *reason, handoff: writer}
    agents: {researcher: , writer: }
  recordings:
    maf/endless_selector:
    maf/endless_selector_limit: {settings: {max_rounds: 3}}
    autogen/selector_two_agents: {settings: {max_turns: 4}, lead: {policy: [handoff: researcher]}}
    langgraph/selector_double_handoff: {lead: {policy: [{once: true, handoff: [researcher, writer]}]}}
    langgraph/selector_tool_then_next:
      lead: {policy: [{once: true, handoff: researcher}, {once: true, handoff: writer}]}
      agents: {researcher: {policy: [call: &search {name: search, input: "[[arg:search#1]]"}]}}

endless_selector_limit:
  scenario:
    orchestrator: selector
    settings: {recursion_limit: 7}
    lead: {name: manager, policy: [handoff: researcher]}
    agents: {researcher: }
  recordings:
    langgraph:

selector_no_return:
  scenario:
    orchestrator: handoff
    agents:
      manager: {handoffs: [researcher, writer, reviewer], policy: [handoff: researcher]}
      researcher: {handoffs: [manager, writer, reviewer]}
      writer:
      reviewer:
  recordings:
    adk:

nested_selectors:
  scenario:
    orchestrator: selector
    lead: {name: manager, policy: [{once: true, handoff: lead}]}
    agents:
      lead:
        orchestrator: selector
        lead: {policy: [{once: true, handoff: worker}]}
        agents: {worker: }
  recordings:
    langgraph/hierarchy:

subagents:
  scenario:
    orchestrator: subagents
    lead:
      name: manager
      policy:
        - call:
            - &researcher {name: researcher, input: "[[task:researcher]]"}
            - &writer {name: writer, input: "[[task:writer]]"}
    agents:
      researcher: {policy: [{say: "[[researcher#1]]", latency: 0.3s}]}
      writer:
  recordings:
    agents-sdk ag2 autogen crewai adk maf langgraph langchain:
    autogen/subagents_iterations: &iterating {lead: {settings: {max_tool_iterations: 10}}}
    adk/subagents_single_turn: {framework: {construct: single_turn}}

subagents_in_sequence:
  scenario:
    orchestrator: subagents
    lead:
      name: manager
      policy: [call: *researcher, call: *writer, call: {name: reviewer, input: "[[task:reviewer]]"}]
    agents: *trio
  recordings:
    langchain:

hierarchy:
  scenario:
    orchestrator: subagents
    lead: {name: manager, policy: [call: {name: lead, input: "[[task:lead]]"}]}
    agents:
      lead: {policy: [call: {name: worker, input: "[[task:worker]]"}]}
      worker:
  recordings:
    agents-sdk ag2 autogen crewai adk maf langchain:
    autogen/hierarchy_iterations: {<<: *iterating, agents: {lead: {settings: {max_tool_iterations: 10}}}}
    crewai/hierarchy_explicit_tools: {agents: {lead: {settings: {AgentTools: true}}}}

subagent_twice:
  scenario:
    orchestrator: subagents
    lead:
      name: manager
      policy:
        - call: {name: researcher, input: "[[task:researcher#1]]"}
        - call: {name: researcher, input: "[[task:researcher#2]]"}
    agents: {researcher: }
  recordings:
    agents-sdk:
    autogen: *iterating
    crewai/repeat_delegation: {lead: {policy: [call: *researcher, call: *researcher]}}

one_subagent:
  scenario:
    orchestrator: subagents
    lead: {name: manager, policy: [call: *researcher]}
    agents: {researcher: }
  recordings:
    agents-sdk/subagent_endless:
      lead: {settings: {max_turns: 3}}
      agents: {researcher: {policy: [{call: {name: search, input: "[[arg:search#{{ nth }}]]"}, repeat: true}]}}
    langchain/subagent_limit:
      lead: {settings: {recursion_limit: 5}}
      agents: {researcher: {policy: [{call: *search, repeat: true}]}}
    langchain/subagent_tool_error:
      tools: {search: {fails: 1}}
      agents: {researcher: {policy: [call: *search]}}
    adk/endless_subagent_limit:
      settings: {max_llm_calls: 3}
      lead: {policy: [{call: *researcher, repeat: true}]}
