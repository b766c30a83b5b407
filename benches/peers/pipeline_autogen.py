"""scenarios/pipeline.yaml in AutoGen, with an in-process model. Usage: RUNS. Prints JSON."""

import asyncio
import json
import sys
import time

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.models.replay import ReplayChatCompletionClient

NAMES = ("researcher", "writer", "reviewer")


async def main(runs: int) -> None:
    start = time.process_time()
    for _ in range(runs):
        agents = [AssistantAgent(name, ReplayChatCompletionClient([name]), system_message=name) for name in NAMES]
        result = await RoundRobinGroupChat(list(agents), max_turns=3).run(task="task")
        assert [message.source for message in result.messages] == ["user", *NAMES]
    print(json.dumps({"runs_per_cpu_s": runs / (time.process_time() - start)}))


asyncio.run(main(int(sys.argv[1])))
