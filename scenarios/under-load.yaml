# Three services share one rate-limited model. Try --arrivals 2/s --runs 20000, then 3/s, or
#   --arrivals 2/s --runs 20000 --sweep balancing=round-robin,random,least-busy,fastest-response
name: under-load
input: Answer this ticket.
params:
  balancing: least-busy
  writers: 4

deployment:
  network_delay: {between: [10ms, 40ms]}
  balancing: params.balancing

models:
  default:
    price: {input: 3.00, output: 15.00}
    latency: {median: 1s, p95: 3s}
    rate_limit: {requests: 500/min, tokens: 450000/min}

agents:
  triage:
    prompt_tokens: 300
    slots: 8
    policy:
      - {say: A billing question., tokens: 20}
  writer:
    prompt_tokens: 900
    replicas: params.writers
    slots: 4
    deployment:
      speeds: [0.7]  # The first replica is an older machine.
    policy:
      - {say: A reply., tokens: {between: [200, 600]}, latency: {median: 4s, p95: 10s}}
  checker:
    prompt_tokens: 400
    slots: 8
    policy:
      - {say: Approved., tokens: 10}
