# LangChain's comparison of four patterns on three requests. docs/conformance.md explains the layout.

coffee:
  scenario:
    lead: {name: manager}
    agents:
      coffee:
        policy:
          - call: {name: buy_coffee, input: "[[arg:buy_coffee#{{ request }}]]"}
  recordings:
    langchain/subagents_one_shot:
      <<: &subagents
        orchestrator: subagents
        lead: {policy: [call: {name: coffee, input: "[[task:coffee]]"}]}
      input: &once [{text: "[[user#1]]", needs: coffee}]
    langchain/subagents_repeat:
      <<: *subagents
      input: &twice [{text: "[[user#1]]", needs: coffee}, {text: "[[user#2]]", needs: coffee}]
    langchain/handoffs_one_shot:
      <<: &handoffs {orchestrator: handoff, lead: {policy: [handoff: coffee]}}
      input: *once
    langchain/handoffs_repeat: {<<: *handoffs, input: *twice}
    langchain/skills_one_shot:
      <<: &skills {orchestrator: skills, agents: {coffee: {prompt: "[[docs:coffee]]"}}}
      input: *once
    langchain/skills_repeat: {<<: *skills, input: *twice}
    langchain/router_one_shot:
      <<: &router {orchestrator: router, lead: {name: router, policy: [handoff: coffee]}}
      input: *once
    langchain/router_repeat: {<<: *router, input: *twice}
    langchain/router_one_shot_with_synthesis:
      orchestrator: router
      lead: {name: router, policy: [handoff: coffee], merge: synthesiser}
      agents: {synthesiser: {}}
      input: *once

three_languages:
  scenario:
    input: [{text: "[[user#1]]", needs: [python, javascript, rust]}]
    lead: {name: manager}
    agents:
      python: &specialist {prompt: "[[prompt:{{ agent }}]] [[docs:{{ agent }}]]"}
      javascript: *specialist
      rust: *specialist
  recordings:
    langchain/subagents_multi_domain:
      orchestrator: subagents
      lead:
        policy:
          - call:
              - {name: python, input: "[[task:python]]"}
              - {name: javascript, input: "[[task:javascript]]"}
              - {name: rust, input: "[[task:rust]]"}
    langchain/router_multi_domain:
      orchestrator: router
      lead: {name: router, policy: [handoff: [python, javascript, rust]], merge: synthesiser}
      agents: {synthesiser: {}}
    langchain/skills_multi_domain_no_search:
      orchestrator: skills
      agents: {python: &skill {prompt: "[[docs:{{ agent }}]]"}, javascript: *skill, rust: *skill}
    langchain/skills_multi_domain:
      orchestrator: skills
      agents:
        python: {<<: *skill, policy: [call: {name: search, input: "[[arg:search#1]]"}]}
        javascript: &silent {<<: *skill, policy: [say: ""]}
        rust: *silent

three_languages_in_turn:
  scenario:
    orchestrator: handoff
    params: {search: false, load: false}
    tools:
      load_skill: {returns: "[[docs:{{ task }}]]"}
    agents:
      manager: {policy: [handoff: python]}
      python:
        prompt: &prompt "[[prompt:{{ agent }}]]{% if not params.load %} [[docs:{{ agent }}]]{% endif %}"
        policy:
          - {when: params.search, call: {name: search, input: "[[arg:search#1]]"}}
          - &load {when: params.load, call: {name: load_skill, input: "{{ agent }}"}}
          - handoff: javascript
      javascript:
        prompt: *prompt
        policy:
          - {when: params.search, call: {name: search, input: "[[arg:search#2]]"}}
          - *load
          - handoff: rust
      rust:
        prompt: *prompt
        policy:
          - {when: params.search, call: {name: search, input: "[[arg:search#3]]"}}
          - *load
  recordings:
    langchain/handoffs_multi_domain_no_search:
    langchain/handoffs_multi_domain: {params: {search: true}}
    langchain/handoffs_multi_domain_docs_in_history: {params: {load: true}}

routed_fan_out:
  scenario:
    orchestrator: router
    lead: {name: router, policy: [handoff: [writer, researcher]], merge: synthesiser}
    agents:
      writer: {policy: [{say: "[[writer#1]]", latency: 0.5s}]}
      researcher:
      synthesiser:
  recordings:
    langchain/fan_out:
