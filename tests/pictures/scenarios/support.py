"""A support desk, for `scan` to draw. It is never run."""

from agents import Agent, Runner

lookup = Agent(name="order_lookup", model="gpt-4.1-mini")
refunds = Agent(name="refunds", tools=[lookup.as_tool("lookup", "Finds an order")])
shipping = Agent(name="shipping", tools=[lookup.as_tool("lookup", "Finds an order")])
chinese = Agent(name="中文客服")
triage = Agent(name="triage", model="gpt-4.1", handoffs=[refunds, shipping, chinese])
refunds.handoffs = [triage, shipping]
shipping.handoffs = [triage, shipping]

Runner.run_sync(triage, "Where is my parcel?")
