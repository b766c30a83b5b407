"""scenarios/pipeline.yaml in the OpenAI Agents SDK, with an in-process model. Usage: RUNS. Prints JSON."""

import asyncio
import json
import sys
import time
from typing import Any, NoReturn

from agents import Agent, Model, ModelResponse, Runner, Usage, set_tracing_disabled
from openai.types.responses import ResponseOutputMessage, ResponseOutputText

set_tracing_disabled(True)


class FixedModel(Model):
    def __init__(self, text: str) -> None:
        part = ResponseOutputText(type="output_text", text=text, annotations=[])
        self.message = ResponseOutputMessage(id=text, type="message", role="assistant", status="completed", content=[part])

    async def get_response(self, *_: Any, **__: Any) -> ModelResponse:
        return ModelResponse(output=[self.message], usage=Usage(), response_id=None)

    def stream_response(self, *_: Any, **__: Any) -> NoReturn:
        raise NotImplementedError


async def main(runs: int) -> None:
    team = [Agent(name, instructions=name, model=FixedModel(name)) for name in ("researcher", "writer", "reviewer")]
    start = time.process_time()
    for _ in range(runs):
        text = "task"
        for agent in team:
            text = (await Runner.run(agent, text)).final_output
        assert text == "reviewer"
    print(json.dumps({"runs_per_cpu_s": runs / (time.process_time() - start)}))


asyncio.run(main(int(sys.argv[1])))
