# Agents that hand off. docs/conformance.md explains the layout.

handoff_chain:
  scenario:
    orchestrator: handoff
    agents:
      researcher: {policy: [handoff: writer]}
      writer: {policy: [handoff: reviewer]}
      reviewer: &last {policy: [&answer {say: "[[{{ agent }}#{{ nth }}]]", done: true}]}
  recordings:
    swarm agents-sdk ag2 autogen crewai adk maf langgraph langchain:
    agents-sdk/limit_exactly_met: {settings: {max_turns: 3}}
    langgraph/second_turn_no_checkpointer: {input: &twice ["[[user#1]]", "[[user#2]]"], settings: {checkpointer: false}}

second_turn:
  scenario:
    orchestrator: handoff
    input: *twice
    agents:
      researcher: {policy: [{handoff: writer, once: true}]}
      writer: {policy: [{handoff: reviewer, once: true}]}
      reviewer: *last
  recordings:
    swarm agents-sdk ag2 autogen crewai adk maf langgraph langchain:
    agents-sdk/second_turn_session: {settings: {session: true}}
    adk/second_turn_no_parent: {agents: {reviewer: {settings: {disallow_transfer_to_parent: true}}}}

handoff_early_finish:
  scenario:
    orchestrator: handoff
    agents:
      researcher: {handoffs: [writer], policy: [*answer]}
      writer: &could_hand_on {handoffs: [reviewer], policy: [*answer]}
      reviewer: *last
  recordings:
    swarm agents-sdk ag2 autogen crewai adk maf langgraph langchain:
    autogen/handoff_early_finish_no_stop: {agents: &no_stop {researcher: {policy: []}}}
    maf/handoff_autonomous: {agents: *no_stop, settings: {with_autonomous_mode: true}}

handoff_with_text:
  scenario:
    orchestrator: handoff
    agents:
      researcher: {policy: [{say: "[[researcher#1]]", handoff: writer}]}
      writer: *could_hand_on
      reviewer: *last
  recordings:
    swarm autogen:
    agents-sdk:
      agents:
        researcher: {policy: [{say: "[[researcher#1]]", handoff: {to: writer, payload: "[[task:writer]]"}}]}

search_then_handoffs_with_text:
  scenario:
    orchestrator: handoff
    agents:
      researcher:
        policy:
          - call: &search {name: search, input: "[[arg:search#1]]"}
          - {say: "[[researcher#2]]", handoff: writer}
      writer: {policy: [{say: "[[writer#1]]", handoff: reviewer}]}
      reviewer: *last
  recordings:
    adk/handoff_with_text maf/handoff_with_text:

tool_then_handoff:
  scenario:
    orchestrator: handoff
    agents:
      researcher: {policy: [call: *search, handoff: writer]}
      writer: *last
  recordings:
    autogen swarm/tool_then_next agents-sdk/tool_then_next:
    langgraph langchain/tool_then_next: &with_a_reviewer {agents: {writer: *could_hand_on, reviewer: *last}}
    autogen/tool_then_handoff_iterations: {agents: {researcher: {settings: {max_tool_iterations: 10}}}}
    langchain/tool_then_next_subgraphs: {framework: {construct: subgraphs}}

tool_with_handoff:
  scenario:
    orchestrator: handoff
    agents:
      researcher: {policy: [{call: *search, handoff: writer}]}
      writer: *last
  recordings:
    swarm agents-sdk autogen:
    langgraph: *with_a_reviewer

prompt_from_state:
  scenario:
    orchestrator: handoff
    agents:
      researcher:
        policy:
          - &save {call: {name: save, input: "[[arg:save#1]]"}, set: {context.notes: "[[arg:save#1]]"}}
          - handoff: writer
      writer: {prompt: "[[prompt:writer]] {{ context.notes }}"}
  recordings:
    agents-sdk:
    swarm: {agents: {researcher: {policy: [{<<: *save, handoff: writer}]}}}

double_handoff:
  scenario:
    orchestrator: handoff
    agents:
      researcher: {policy: [handoff: [writer, reviewer]]}
      writer: *last
      reviewer: *last
  recordings:
    swarm agents-sdk ag2 autogen crewai adk maf langgraph langchain:

review_by_handoffs:
  scenario:
    orchestrator: handoff
    agents:
      researcher: {policy: [handoff: writer]}
      writer: {policy: [handoff: reviewer]}
      reviewer: {policy: [{handoff: writer, once: true}]}
  recordings:
    swarm/review_loop agents-sdk/review_loop ag2/review_loop langchain/review_loop:

endless_handoff:
  scenario:
    orchestrator: handoff
    agents:
      researcher: {policy: [{handoff: writer, repeat: true}]}
      writer: {policy: [{handoff: researcher, repeat: true}]}
  recordings:
    swarm agents-sdk ag2 autogen crewai adk maf langgraph langchain:
    swarm/endless_handoff_limit agents-sdk/endless_handoff_limit: &five_turns {settings: {max_turns: 5}}
    ag2/endless_handoff_limit autogen/endless_handoff_limit: *five_turns
    autogen/endless_handoff_message_limit: {settings: {MaxMessageTermination: 5}}
    crewai/endless_handoff_limit: {settings: {max_iter: 3}}
    adk/endless_handoff_limit: {settings: {max_llm_calls: 5}}
    langgraph/endless_handoff_limit langchain/endless_handoff_limit: {settings: {recursion_limit: 5}}
    maf/endless_handoff_limit_silent: {until: &five_messages messages | length >= 5}
    maf/endless_handoff_limit:
      until: *five_messages
      agents:
        researcher: {policy: [{say: "[[researcher#{{ nth }}]]", handoff: writer}]}
        writer: {policy: [{say: "[[writer#{{ nth }}]]", handoff: researcher}]}
    maf/endless_handoff_second_turn:
      input: *twice
      agents: {writer: {policy: [{when: request > 1, handoff: researcher}]}}

unknown_handoff:
  scenario:
    orchestrator: handoff
    agents:
      researcher: {handoffs: [writer], policy: [invent: {handoff: nobody}, *answer]}
      writer: *could_hand_on
      reviewer: *last
  recordings:
    langgraph swarm/unknown_tool agents-sdk/unknown_tool ag2/unknown_tool autogen/unknown_tool:
    crewai adk: {agents: {researcher: {policy: [invent: {handoff: missing}]}}}
    maf adk/unoffered_handoff langchain/handoff_not_offered:
      agents: {researcher: {policy: [invent: {handoff: reviewer}]}}

handoff_to_missing_node:
  refused_with: "`nobody`"
  scenario:
    orchestrator: handoff
    agents:
      researcher: {policy: [handoff: nobody]}
      writer:
  recordings:
    langgraph:
