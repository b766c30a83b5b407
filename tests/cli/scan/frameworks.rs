//! The frameworks other than LangGraph.

use super::scan;

#[test]
fn agents_sdk_late_wiring_clones_and_tools() {
    scan(r#"
=== desk.py
from agents import Agent, Runner, handoff
class Trip:
    seat: str
triage, seats, faq, lookup = [Agent[Trip](name=name) for name in ("triage", "seats", "faq", "lookup")]
triage.handoffs = [handoff(agent=seats)]
triage.handoffs.append(faq)
def wire():
    seats.handoffs.extend([triage])
async def main():
    tool = lookup.as_tool(tool_name="look", tool_description="")
    faq.clone(tools=[tool])
    await Runner.run(triage, "hi", max_turns=4)
"#).handoffs("triage>seats, triage>faq, seats>triage, faq>lookup").state("seat").limits("max_turns=4");
}

#[test]
fn agents_sdk_in_typescript() {
    scan(r#"
=== sales.ts
import { RealtimeAgent } from '@openai/agents/realtime';
export default new RealtimeAgent({ name: `sales`, handoffs: [] });
=== index.ts
import { Agent, handoff } from '@openai/agents';
import sales from './sales';
export function build() {
  const stock = new Agent({ name: 'stock' });
  const door = Agent.create({ name: 'door', handoffs: [handoff(sales)], tools: [stock.asTool({})] });
  (sales.handoffs as any).push(door);
}
"#).handoffs("door>sales, door>stock, sales>door").unknown("");
}

#[test]
fn swarm_goes_by_what_a_function_returns() {
    scan(
        r#"
=== desk.py
from swarm import Agent, Swarm
from swarm.types import Result
def escalate(): return boss
def transfer_money(): return "sent"
def back(): return Result(value="", agent=clerk)
clerk = Agent(name="clerk", functions=[escalate, transfer_money])
boss = Agent(name="boss")
boss.functions.append(back)
Swarm().run(agent=clerk, messages=[], context_variables={"account": 1})
"#,
    )
    .handoffs("clerk>boss, boss>clerk")
    .state("account");
}

#[test]
fn crewai_reads_its_yaml_and_orders_tasks_by_method() {
    scan(
        r#"
=== news/config/agents.yaml
reporter:
  role: >
    Senior Reporter
editor: {role: Editor}
printer: {role: Printer}
unused: {role: Nobody}
=== news/config/tasks.yaml
run_off: {agent: printer, context: [gather]}
gather: {agent: reporter}
verify: {agent: reporter}
edit: {description: Edit.}
=== news/crew.py
from crewai import Agent, Crew, Task
from crewai.project import CrewBase, agent, crew, task
@CrewBase
class News:
    @agent
    def reporter(self): return Agent(config=self.agents_config["reporter"])
    @agent
    def editor(self): return Agent(config=self.agents_config["editor"])
    @agent
    def printer(self): return Agent(config=self.agents_config["printer"])
    @task
    def gather(self): return Task(config=self.tasks_config["gather"])
    @task
    def verify(self): return Task(config=self.tasks_config["verify"])
    @task
    def edit(self): return Task(config=self.tasks_config["edit"], agent=self.editor())
    @task
    def run_off(self): return Task(config=self.tasks_config["run_off"])
    @crew
    def crew(self): return Crew(agents=self.agents, tasks=self.tasks)
"#,
    )
    .agents("reporter, editor, printer")
    .handoffs("reporter>editor, editor>printer, reporter>printer")
    .unknown("");
}

#[test]
fn crewai_by_role_with_managers_and_delegation() {
    scan(r#"
=== crews.py
from crewai import Agent, Crew, Process, Task
a, b, c = Agent(role="A"), Agent(role="B", allow_delegation=True), Agent(role="C")
Crew(agents=[a, b], tasks=[Task(agent=a), Task(agent=b)])
Crew(agents=[a, c], tasks=[Task(agent=a), Task(agent=c)], process=Process.hierarchical, manager_agent=Agent(role="M"))
Crew(agents=[c, b], tasks=[Task(agent=c), mystery(), Task(agent=a)])
"#).handoffs("A>B, B>A, M>A, M>C, B>C").unknown("crews.py:5");
}

#[test]
fn crewai_flows() {
    scan(
        r#"
=== flow.py
from crewai.flow.flow import Flow, and_, listen, or_, router, start
class Post:
    text: str
class Posting(Flow[Post]):
    @start("again")
    def write(self): ...
    @start()
    def draw(self): ...
    @router(and_(write, draw))
    def judge(self):
        return "fine" if self.state.text else "again"
    @listen(or_("fine", draw))
    def send(self): ...
class Sorting(Flow):
    @start()
    def ask(self): ...
    @router(ask)
    def sort(self): return self.state.kind
    @listen("letter")
    def post(self): ...
"#,
    )
    .handoffs("write>judge, draw>judge, judge>write, judge>send, draw>send, ask>sort, sort>post")
    .state("text")
    .unknown("flow.py:18");
}

#[test]
fn adk_sub_agents_mean_what_their_parent_says() {
    scan(r#"
=== agent.py
from google.adk.agents import Agent, LoopAgent, ParallelAgent, SequentialAgent
from google.adk.tools.agent_tool import AgentTool
def leaf(name, **more): return Agent(name=name, **more)
db = leaf("db")
async def query(question, tool_context):
    tool_context.state["rows"] = await AgentTool(agent=db if tool_context.state["on"] else None).run_async()
both = ParallelAgent(name="both", sub_agents=[leaf("x", output_key="xs"), leaf("y")])
polish = LoopAgent(name="polish", sub_agents=[leaf("p", instruction="Use {xs} and {style?}."), leaf("q")], max_iterations=3)
line = SequentialAgent(name="line", sub_agents=[both, polish])
root_agent = leaf("root", sub_agents=[line, leaf("chat")], tools=[query])
"#).handoffs("root>line, root>chat, root>db, both>polish, both>x, both>y, p>q, q>p").state("rows, xs, style").unknown("");
}

#[test]
fn adk_workflows() {
    scan(r#"
=== agent.py
from google.adk import Agent, Workflow
from google.adk.workflow import JoinNode
a, b, c = (Agent(name=name) for name in ("a", "b", "c"))
def verdict(ctx): ...
Workflow(name="w", edges=[("START", a, (b, c), JoinNode(name="join"), verdict), (verdict, {"again": a})])
"#).handoffs("a>b, a>c, b>join, c>join, join>verdict, verdict>a").unknown("");
}

#[test]
fn autogen_teams() {
    scan(r#"
=== teams.py
from autogen_agentchat.agents import AssistantAgent as A
from autogen_agentchat.base import Handoff
from autogen_agentchat.conditions import MaxMessageTermination, TextMentionTermination
from autogen_agentchat.teams import *
RoundRobinGroupChat([A("a"), A("b"), A("c")], termination_condition=MaxMessageTermination(7) | TextMentionTermination("x"))
Swarm([A("d", handoffs=["e", "user"]), A("e", handoffs=[Handoff(target="d")])])
SelectorGroupChat([A("f"), A("g")])
h, i = A("h"), A("i")
builder = DiGraphBuilder().add_node(h).add_node(i).add_edge(h, i)
GraphFlow(builder.get_participants(), builder.build())
"#)
    .agents("a, b, c, d, e, f, g, h, i")
    .handoffs("a>b, b>c, c>a, d>e, e>d, h>i")
    .limits("MaxMessageTermination=7, max_turns=null, max_tool_iterations=1")
    .unknown("");
}

#[test]
fn ag2_classic_patterns() {
    scan(r#"
=== tools.py
from autogen.agentchat.group import AgentNameTarget, ReplyResult, StayTarget
def sign_in(name):
    return ReplyResult(target=AgentNameTarget("orders") if name else StayTarget())
=== main.py
from autogen import ConversableAgent, UserProxyAgent
from autogen.agentchat.group import *
from autogen.agentchat.group.patterns import DefaultPattern
from tools import sign_in
door, login, orders = ConversableAgent("door"), ConversableAgent("login", functions=[sign_in]), ConversableAgent(name="orders")
door.handoffs.add_many([OnCondition(target=AgentTarget(login))]).set_after_work(RevertToUserTarget())
orders.handoffs.set_after_work(TerminateTarget())
DefaultPattern(initial_agent=door, agents=[door, login, orders], user_agent=UserProxyAgent("guest"), context_variables=ContextVariables({"cart": []}))
"#).handoffs("door>login, door>guest, login>orders").state("cart").unknown("");
}

#[test]
fn ag2_speaker_selection_is_a_state_machine() {
    scan(r#"
=== main.py
import autogen
init, coder, tester, runner, closer = [autogen.AssistantAgent(name) for name in ["init", "coder", "tester", "runner", "closer"]]
def choose(last, chat):
    if last is init:
        return coder
    if last in [coder, tester]:
        return runner
    if last.name == "runner":
        return chat.agent_by_name("tester") if len(chat.messages) < 9 else closer
chat = autogen.GroupChat(agents=[init, coder, tester, runner, closer], messages=[], speaker_selection_method=choose, max_round=20)
init.initiate_chat(autogen.GroupChatManager(chat))
"#).handoffs("init>coder, coder>runner, tester>runner, runner>tester, runner>closer").limits("max_round=20").unknown("");
}

#[test]
fn ag2_transition_graphs() {
    scan(r#"
=== main.py
from ag2 import Agent
from ag2.network import AgentTarget, FromSpeaker, Handoff, Hub, ToolCalled, Transition, TransitionGraph
def to_c(): return Handoff("c")
def finish(): ...
async def main():
    hub = await Hub.open()
    a, b, c = [await hub.register(agent) for agent in (Agent("a"), Agent("b", tools=[to_c]), Agent("c", tools=[finish]))]
    TransitionGraph(a.agent_id, [
        Transition(FromSpeaker(a.agent_id), AgentTarget(b.agent_id)),
        Transition(when=ToolCalled("finish"), then=AgentTarget(a.agent_id)),
    ])
"#).handoffs("a>b, b>c, c>a").unknown("");
}

#[test]
fn maf_executors_go_by_their_ids() {
    scan(r#"
=== flow.py
from agent_framework import *
from agent_framework import executor
from agent_framework.openai import OpenAIChatClient, OpenAIResponsesClient
from agent_framework.orchestrations import HandoffBuilder, SequentialBuilder
client = OpenAIChatClient() if input() else OpenAIResponsesClient()
def agent(name): return client.as_agent(name=name)
@executor(id="intake")
async def take(text, ctx): ctx.set_state("mail", text)
class Sum(Executor):
    def __init__(self, id):
        self.agent = agent("inside")
        super().__init__(id=id)
x, y, total, spam = AgentExecutor(agent("x")), AgentExecutor(agent("why"), id="y"), Sum("total"), agent("spam")
(WorkflowBuilder(start_executor=take).add_fan_out_edges(take, [x, y]).add_fan_in_edges([x, y], total)
    .add_switch_case_edge_group(total, [Case(condition=bool, target=spam), Default(target=take)]).build())
p, q = agent("p"), agent("q")
builder = HandoffBuilder(participants=[p, q])
builder.add_handoff(q, [p])
SequentialBuilder(participants=[p, q]).build()
"#)
    .agents("intake, x, y, total, spam, p, q")
    .handoffs("intake>x, intake>y, x>total, y>total, total>spam, total>intake, q>p, p>q")
    .state("mail")
    .unknown("");
}

#[test]
fn ag2_queues_of_chats() {
    scan(
        "
=== chats.py
from autogen import ConversableAgent, initiate_chats
a, b, c, d, e = (ConversableAgent(name) for name in 'a b c d e'.split())
a.initiate_chats([{'recipient': b}, {'sender': b, 'recipient': c}])
initiate_chats([dict(sender=c, recipient=d)])
d.register_nested_chats([{'recipient': e}], trigger=a)
e.run(recipient=a)
",
    )
    .handoffs("a>b, b>c, c>d, d>e, e>a");
}

#[test]
fn autogen_selector_functions_go_by_the_last_speaker() {
    scan(
        "
=== team.py
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import SelectorGroupChat
a, b, c = AssistantAgent('a'), AssistantAgent('b'), AssistantAgent('c')
def choose(messages):
    if 'again' in messages[-1].content:
        return 'a'
    return {'a': 'b', b.name: c.name}.get(messages[-1].source)
SelectorGroupChat([a, b, c], selector_func=choose)
",
    )
    .handoffs("a>b, b>c")
    .unknown("team.py:8");
}
