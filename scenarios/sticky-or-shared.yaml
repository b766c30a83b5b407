# A support desk whose replicas crash. Sticky state is quicker, and loses conversations; a shared
# store keeps them, and its retries repeat refunds. Try
#   --arrivals 2/s --runs 20000 --sweep state=sticky,shared
name: sticky-or-shared
input:
  - Where is my order?
  - It came broken. Refund it, please.
params:
  state: sticky
  replicas: 4

deployment:
  state: params.state
  store_delay: 150ms
  crashes: {every: 10m, recovery: 30s}
  timeout: 30s
  retries: 2
  backoff: {between: [200ms, 1s]}

models:
  default:
    price: {input: 3.00, output: 15.00}
    latency: {median: 1.5s, p95: 4s}

tools:
  find_order: {tokens: 300, latency: 400ms}
  refund: {tokens: 40, latency: {median: 2s, p95: 5s}, effect: true}

agents:
  support:
    prompt_tokens: 800
    replicas: params.replicas
    slots: 8
    policy:
      - {when: request == 1, call: find_order}
      - {when: request == 2, call: refund}
      - {say: That is done., tokens: 80}
