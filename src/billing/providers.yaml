# How providers size and cache a request. docs/billing.md gives the sources, and docs/measurements.md how the sizes and `hits` are fitted.

# These hold for a model that no entry below names.
defaults:
  # Request size, in tokens.
  scale: 1              # The provider's tokens for each o200k token.
  per_request: 0
  per_message: 0
  per_tool_call: 0      # For each call in the history.
  schemas: json         # How tool definitions are shown to the model: as `json` or `typescript`.
  schema_scale: 1       # As `scale`, for those definitions.
  per_tool: 0
  preamble: 0           # Once, if any tool is offered.
  chat_preamble: 0      # On top of that, under Chat Completions.

  # Caching.
  mechanism: blocks
  needs_marks: false    # Nothing is cached unless the request asks for it.
  marks: [tools, prompt, last]   # The breakpoints, unless the framework or the scenario sets others.
  minimum: 1024         # A shorter prefix is not cached.
  block: 128
  look_back: 20         # A breakpoint finds an earlier one that is at most this many messages back.
  ttl_minutes: 5        # Each read renews it.
  write: 1              # A write's price as a multiple of fresh input, where the price does not state it.
  long_write: null      # The same for a longer `ttl`, if that costs more.
  hits: 0.5             # The probability that a call finds what is cached.
  is_measured: false    # If not, cost is given as a range, from every hit to none.
  reads_count: true     # Cached tokens count towards rate limits.
  caches_instructions: true   # The `instructions` field of the Responses API is part of the cached prefix.

  keeps_reasoning: "false"
  chat_keeps_reasoning: true  # Reasoning is also sent back by a framework that uses Chat Completions for OpenAI.
  input_windows: []     # Listed windows that include the output, each with the most input that it takes.

# A model takes the facts of every entry that has the start of its name, the later over the earlier.
# A dot in a name is written as a hyphen.
families:
  - models: [gpt-3, gpt-35, gpt-4, gpt-5, gpt-6, chatgpt-4o, o1, o3, o4]
    per_request: 3
    per_message: 4
    per_tool_call: 9
    schemas: typescript
    schema_scale: 1.05
    preamble: 12
    hits: 0.92
    is_measured: true
    keeps_reasoning: turn
    chat_keeps_reasoning: false
  - models: [gpt-4-1, gpt-5, gpt-6]
    ttl_minutes: 30
  - models: [gpt-5]
    chat_preamble: 75
    input_windows: [[400000, 272000]]
  - models: [gpt-5-5]
    block: 2048
  - models: [gpt-5-6, gpt-6]
    preamble: 22
    mechanism: breakpoints
    marks: [last]
    write: 1.25
    long_write: 2.5
    keeps_reasoning: "true"
  - models: [gpt-6-2]
    caches_instructions: false

  - models: [claude]
    scale: 1.45
    schema_scale: 1.45
    per_request: 7
    per_tool_call: 46
    per_tool: 25
    preamble: 286
    mechanism: breakpoints
    needs_marks: true
    minimum: 512
    write: 1.25
    long_write: 2
    hits: 0.98
    is_measured: true
    reads_count: false
    keeps_reasoning: "true"
  - models: [claude-2, claude-3, claude-4, claude-haiku-4, claude-sonnet-4, claude-opus-4]
    scale: 1.14
    schema_scale: 1.14
    preamble: 313
    minimum: 1024
    keeps_reasoning: turn
  - models: [claude-3-haiku, claude-3-5-haiku]
    preamble: 264
    minimum: 2048
  - models: [claude-3-5-haiku]
    reads_count: true
  - models: [claude-haiku-4-5, claude-sonnet-4-5, claude-sonnet-4-6, claude-opus-4-5, claude-opus-4-6]
    preamble: 496
  - models: [claude-haiku-4-5, claude-opus-4-5, claude-opus-4-6]
    minimum: 4096
  - models: [claude-sonnet-4-6, claude-opus-4-5, claude-opus-4-6, claude-opus-4-7, claude-opus-4-8]
    keeps_reasoning: "true"
  - models: [claude-opus-4-7]
    scale: 1.45
    schema_scale: 1.45
    preamble: 675
    minimum: 2048
  - models: [claude-opus-4-8]
    scale: 1.45
    schema_scale: 1.45
    preamble: 290
  - models: [claude-sonnet-5]
    preamble: 354
    minimum: 1024
  - models: [claude-sonnet-5-5]
    minimum: 512
  - models: [claude-haiku]
    keeps_reasoning: turn

  - models: [gemini]
    per_message: 1
    schemas: typescript
    schema_scale: 1.2
    minimum: 4096
    block: 1
  - models: [gemini-2-5]
    minimum: 2048
