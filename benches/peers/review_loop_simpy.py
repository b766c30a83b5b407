"""scenarios/review-loop.yaml as a user would model it in SimPy. Usage: RUNS. Prints JSON."""

import json
import math
import random
import sys
import time
from collections.abc import Generator

import simpy

SIGMA = math.log(6 / 2) / 1.6448536
rng = random.Random(0)


def conversation(env: simpy.Environment, totals: list[float]) -> Generator[simpy.Event, None, None]:
    pool, agent = 6, "researcher"
    while agent:
        if agent == "researcher":
            prompt, out, agent = 400, rng.randint(300, 900), "writer"
        elif agent == "writer":
            prompt, out, agent = 600, rng.randint(500, 1500), "reviewer"
        elif rng.random() < 0.3:
            prompt, out, agent = 300, 150, "writer"
        else:
            prompt, out, agent = 300, 20, ""
        yield env.timeout(rng.lognormvariate(math.log(2), SIGMA))
        totals[0] += 1
        totals[1] += ((prompt + pool) * 3 + out * 15) / 1e6
        pool += out


runs = int(sys.argv[1])
start = time.process_time()
rows: list[tuple[float, ...]] = []
for _ in range(runs):
    env, totals = simpy.Environment(), [0, 0.0]
    env.process(conversation(env, totals))
    env.run()
    rows.append((*totals, env.now))
cpu = time.process_time() - start
calls, cost, seconds = (sum(column) / runs for column in zip(*rows, strict=True))
print(json.dumps({"runs_per_cpu_s": runs / cpu, "model_calls": calls, "cost_usd": cost, "seconds": seconds}))
