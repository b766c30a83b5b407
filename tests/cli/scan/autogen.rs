//! AutoGen's teams within teams, and the runtime under them.

use super::{runs_and_is_sound, scan};

const NESTED: &str = r#"
=== teams.py
from autogen_agentchat.agents import AssistantAgent, SocietyOfMindAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_agentchat.tools import TeamTool

def pair(a, b, **more):
    return RoundRobinGroupChat([AssistantAgent(a), AssistantAgent(b)], max_turns=2, **more)

kitchen = pair("cook", "taster", name="kitchen")
cellar = SocietyOfMindAgent("cellar", team=pair("pick", "pour"))
host = AssistantAgent("host", tools=[TeamTool(team=pair("add", "audit"), name="till")])
house = RoundRobinGroupChat([host, kitchen, cellar], max_turns=3)
"#;

#[test]
fn an_inner_team_is_one_agent_of_the_outer_and_a_team_of_its_own() {
    scan(NESTED)
        .agents("host, kitchen, cellar, till, cook, taster, pick, pour, add, audit")
        .handoffs(
            "host>kitchen, kitchen>cellar, cellar>host, host>till, \
             cook>taster, taster>cook, pick>pour, pour>pick, add>audit, audit>add",
        )
        .unknown("");
    runs_and_is_sound(NESTED);
}

const ROUTED: &str = r#"
=== staff.py
from autogen_core import AgentId, RoutedAgent, TopicId, message_handler, type_subscription

@type_subscription(topic_type="orders")
class Relay(RoutedAgent):
    def __init__(self, onward):
        super().__init__("A description, and not a name")
        self.onward = onward

    @message_handler
    async def take(self, message, ctx):
        await self.publish_message(message, topic_id=TopicId(self.onward, source=self.id.key))

class Packer(RoutedAgent):
    @message_handler
    async def pack(self, message, ctx):
        await self.send_message(message, AgentId("ledger", "default"))
        await self.publish_message(message, TopicId(message.reply_to, "default"))

class Ledger(RoutedAgent): ...
=== main.py
from autogen_core import SingleThreadedAgentRuntime, TopicId, TypeSubscription
from staff import Ledger, Packer, Relay

async def main(extra):
    runtime = SingleThreadedAgentRuntime()
    packer = await Packer.register(runtime, "packer", lambda: Packer("Packs"))
    await Relay.register(runtime, type="intake", factory=lambda: Relay("parcels"))
    await Ledger.register(runtime, "ledger", lambda: Ledger("Counts"))
    await Ledger.register(runtime, extra, lambda: Ledger("Counts"))
    await runtime.add_subscription(TypeSubscription("parcels", packer.type))
    await runtime.publish_message("go", TopicId("orders", "default"))
"#;

#[test]
fn routed_agents_are_linked_only_by_topics_and_names_that_are_written_out() {
    let found = scan(ROUTED)
        .agents("intake, packer, ledger")
        .handoffs("intake>packer, packer>ledger")
        .unknown("main.py:5, main.py:9, staff.py:17");
    assert_eq!(found.0["orchestrators"][0]["start"][0], "intake");
    runs_and_is_sound(ROUTED);
}
