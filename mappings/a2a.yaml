version: 1
id: a2a
name: A2A protocol
summary: A wire protocol with which a client finds a remote agent by its card, sends it a message and follows the task that results.
describes: A2A 1.0 (specification release 1.0.1), a2a-sdk 1.4.1
evidence: docs
sources:
  - https://github.com/a2aproject/A2A (specification/a2a.proto, docs/specification.md)
  - https://a2a-protocol.org/

primitives:
  agent:
    kinds: [service]
    brief: AgentCard
    api: [AgentCard, /.well-known/agent-card.json, supportedInterfaces, skills]
    about: An opaque service, known by the card that it publishes.
  handoff:
    kinds: [call, task]
    brief: SendMessage, Task
    api: [SendMessage, SendStreamingMessage, Task, GetTask, CancelTask]
    about: The answer is a message or a task. Control stays with the caller.
  state:
    kinds: [projected]
    brief: parts sent, contextId
    api: [Message.parts, Artifact, contextId, taskId]
    about: Only what is sent is shared. A server need not remember anything under a `contextId`.
  orchestrator:
    kinds: [code, model]
    brief: left to the client
    api: []
    about: The protocol defines none. The client decides, by code or by model.

prompts:
  kind: fixed
  about: A remote agent's prompt is hidden from its callers.

operations:
  checkpoints: A task has an id and a state, which `GetTask` returns. Storage is the server's affair.
  approval: A task pauses as `INPUT_REQUIRED` or `AUTH_REQUIRED`, and a message with its `taskId` resumes it.
  budgets: None.
  tracing: None beyond a task's history and status updates.

other_limits:
  - The protocol sets no limit on depth, turns or time.

failures:
  - A request without the `A2A-Version` header is read as 0.3, so 1.0 methods fail.
  - Errors arrive with HTTP status 200.
  - A finished task takes no more messages; a follow-up must start a new one.
  - Agents that call each other can loop, and no party sees the whole chain.
suits:
  - Agents that belong to different teams, vendors or frameworks.
