# Triage hands a customer to billing, whose refund needs a person's approval.
# Try --set approval=ask, which pauses the run, and `compare --as all`.
name: support-desk
input:
  - I was charged twice for order 1042.
  - When will I see the money?
orchestrator: handoff
params:
  approval: "true"

models:
  default: {price: {input: 1.00, output: 4.00}, latency: 1.5s}

tools:
  find_order: {returns: "Order 1042: two charges of $49.", latency: 200ms}
  refund:
    returns: Refunded $49.
    latency: 800ms
    effect: true
    approval: params.approval

agents:
  triage:
    prompt: Find out what the customer needs, and pass them on.
    policy:
      - when: "'charged' in input or 'money' in input"
        handoff: {to: billing, reason: a payment problem}
      - handoff: {to: technical, reason: a product problem}
  billing:
    prompt: You settle payment problems.
    policy:
      - {when: request > 1, say: A refund takes up to five working days., done: true}
      - call: {name: find_order, input: "1042"}
      - call: {name: refund, input: "1042"}
      - {when: result.failed, say: I cannot refund this myself. A colleague will write., done: true}
      - {say: The second charge is refunded., done: true}
  technical:
    prompt: You fix product problems.
    policy:
      - {say: Please update the app., done: true}

expect:
  - outcome == 'completed'
  - uses.refund <= 1
