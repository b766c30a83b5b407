//! Names, imports, constants, factories and loops, whatever the framework.

use super::{place, scan};

#[test]
fn imports_are_followed_through_aliases_packages_and_stars() {
    scan(
        r#"
=== src/shop/__init__.py
=== src/shop/names.py
TILL = "till"
=== src/shop/staff/__init__.py
from .porter import root as porter
from .clerk import *
=== src/shop/staff/porter.py
import agents as sdk
root = sdk.Agent(name="porter")
=== src/shop/staff/clerk.py
from agents import Agent as Person
from .. import names
def hire():
    return Person(name=names.TILL)
clerk = hire()
=== scripts/run.py
import shop.staff
from agents import Agent
from shop.staff import porter
Agent(name="owner", handoffs=[porter, shop.staff.clerk])
"#,
    )
    .agents("owner, porter, till")
    .handoffs("owner>porter, owner>till")
    .unknown("");
}

#[test]
fn a_package_that_was_copied_under_another_name_still_finds_itself() {
    scan(
        r#"
=== agent.py
from google.adk import Agent
from ferry.crew.deck import deckhand
Agent(name="captain", sub_agents=[deckhand])
=== crew/deck.py
from google.adk import Agent
deckhand = Agent(name="deckhand")
"#,
    )
    .handoffs("captain>deckhand");
}

#[test]
fn a_local_package_called_agents_does_not_hide_the_framework() {
    scan(
        r#"
=== app/agents/__init__.py
=== app/agents/cook.py
from agents import Agent
cook = Agent(name="cook")
=== app/main.py
from agents import Agent
from .agents.cook import cook
class WaiterAgent: ...
WaiterAgent()
Agent(name="host", handoffs=[cook])
"#,
    )
    .agents("cook, host")
    .handoffs("host>cook");
}

#[test]
fn factories_bind_arguments_and_return_agents_tuples_or_mappings() {
    scan(
        r#"
=== team.py
from functools import partial
from agents import Agent

def make(name="default", *, to=(), **rest):
    return Agent(name=name.title(), handoffs=list(to), **rest)

def pair():
    return make("left"), make(name="right")

class Office:
    def __init__(self, floor):
        self.floor = floor

    def staff(self):
        return {"desk": make(f"desk {self.floor}")}

def main():
    left, right = pair()
    partial(make, to=[left, right, Office(2).staff()["desk"]])()
"#,
    )
    .handoffs("Default>Left, Default>Right, Default>Desk 2")
    .unknown("");
}

#[test]
fn names_come_from_records_enums_tables_and_data_files() {
    scan(r#"
=== roles.yaml
roles:
  - {name: scout}
=== team.py
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
import yaml
from agents import Agent

@dataclass
class Spec:
    key: str
    suffix: str = "bot"

class Side(str, Enum):
    NORTH = "north"

with open(Path(__file__).parent / "roles.yaml") as file:
    roles = yaml.safe_load(file)["roles"]
names = ["{}-{}".format(spec.key, spec.suffix) for spec in [Spec("a"), Spec("b", suffix="aide")]]
names += [side.value for side in Side] + [role["name"] for role in roles] + ["n%d" % i for i in range(2) if i != 0]
for name in names:
    Agent(name=name)
"#).agents("a-bot, b-aide, north, scout, n1").unknown("");
}

#[test]
fn what_is_not_literal_is_reported_and_never_named() {
    scan(
        r#"
=== team.py
import os
from agents import Agent
# Agent(name="comment")
"""Agent(name="docstring")"""
known = Agent(name="known", model=os.environ["MODEL"], instructions=load('Agent(name="prompt")'))
Agent(name=f"worker-{os.getpid()}")
def spawn(name):
    return Agent(name=name)
Agent(name="boss", handoffs=[known, *discover()])
"#,
    )
    .agents("known, boss")
    .handoffs("boss>known")
    .unknown("team.py:6, team.py:8, team.py:9");
}

#[test]
fn a_long_function_that_only_calls_a_factory_is_still_reached() {
    scan(
        r#"
=== hire.py
from agents import Agent
def hire(name):
    return Agent(name=name)
=== main.py
from hire import hire as engage
async def serve(
    port,
):
    banner = """
this text starts at the margin: def nothing():
"""
# and so does this comment
    for name in ("day", "night"):
        print(banner, port, "starting the shift of", name, "and waiting for the first customer")
        engage(name)
"#,
    )
    .agents("day, night")
    .unknown("");
}

#[test]
fn one_variable_may_hold_different_agents_in_different_scopes() {
    let scan = scan(
        r#"
=== team.py
from agents import Agent
def first():
    helper = Agent(name="a")
    return Agent(name="lead", handoffs=[helper])
def second():
    helper = Agent(name="b")
    return Agent(name="lead", handoffs=[helper])
"#,
    )
    .handoffs("lead>a, lead>b");
    assert_eq!(scan.0["orchestrators"].as_array().unwrap().len(), 2);
}

#[test]
fn a_notebook_is_read_cell_by_cell_and_located_in_its_file() {
    scan(
        r#"
=== demo.ipynb
{
 "cells": [
  {
   "cell_type": "markdown",
   "source": [
    "Agent(name='prose')"
   ]
  },
  {
   "cell_type": "code",
   "source": [
    "%pip install openai-agents\n",
    "!ls \\\n",
    "  -l\n",
    "from agents import Agent, Runner\n",
    "first = Agent(name='first')"
   ]
  },
  {
   "cell_type": "code",
   "source": "await Runner.run(Agent(name='second', handoffs=[first]))"
  }
 ]
}
"#,
    )
    .handoffs("second>first")
    .has("agents", "demo.ipynb:16, demo.ipynb:21", place)
    .has("warnings", "", place);
}

#[test]
fn a_field_keeps_what_is_put_in_its_default() {
    scan(
        "
=== a.py
from dataclasses import dataclass, field
from agents import Agent
@dataclass
class Plan:
    desks: list = field(default_factory=list)
plan = Plan()
plan.desks.append('tax')
[Agent(name=desk) for desk in plan.desks]
",
    )
    .agents("tax");
}

#[test]
fn a_name_from_a_table_gives_each_agent_but_no_handoff() {
    scan(
        "
=== a.py
from agents import Agent
x, y = Agent(name='x'), Agent(name='y')
DESKS = {1: {'name': 'tax', 'to': [x]}, 2: {'name': 'law', 'to': [y]}}
def hire(number):
    return Agent(name=DESKS[number]['name'], handoffs=DESKS[number]['to'])
",
    )
    .agents("tax, law, x, y")
    .handoffs("")
    .unknown("a.py:5");
}

#[test]
fn a_branch_that_no_caller_here_takes_is_still_read() {
    scan(
        "
=== a.py
from agents import Agent
def hire(kind):
    if kind == 'day':
        return Agent(name='porter')
    return Agent(name='guard')
hire('day')
",
    )
    .agents("porter, guard");
}

#[test]
fn agents_are_found_again_in_a_registry_or_a_session() {
    scan(
        "
=== a.py
import streamlit as st
from agents import Agent
MAKERS = {}
def known_as(key):
    def keep(maker):
        MAKERS[key] = maker
        return maker
    return keep
@known_as('t')
def tax(): return Agent(name='tax')
if 'law' not in st.session_state:
    st.session_state.law = Agent(name='law')
Agent(name='desk', handoffs=[MAKERS['t'](), st.session_state['law']])
",
    )
    .handoffs("desk>tax, desk>law");
}

#[test]
fn what_is_left_out_before_parsing_moves_no_line_and_hides_no_agent() {
    scan(
        r#"
=== a.py
from agents import Agent  # it's (unbalanced
def hire(
    name: "tuple[str,  # ]" = "tax",
    *rest: dict[
        str, int],
    pick=lambda a, b: a,
) -> Agent:
    """Agent(name="in a docstring")
    """
    if not name:
        logger.warning(f"no name in {len(rest)}",
                       name)
    else:
        assert name, (
            "gone")
    if name == "law": raise ValueError(
        name)
    return Agent(name=pick(name, "no"))
hire()
print(Agent(name="printed"))
print("a"); Agent(name="after")
"#,
    )
    .agents("tax, printed, after")
    .has("agents", "a.py:18, a.py:20, a.py:21", place)
    .has("warnings", "", place);
}

#[test]
fn a_name_from_the_environment_is_its_default_and_is_marked() {
    let found = scan(
        r#"
=== a.py
import os
from agents import Agent
clerk = Agent(name=os.getenv("CLERK", "clerk"))
Agent(name=os.environ.get("DESK") or "desk", handoffs=[clerk])
Agent(name=os.getenv("BARE"))
Agent(name=input() or "guess")
=== b.ts
import { Agent } from "@openai/agents";
new Agent({ name: process.env.PORTER ?? "porter" });
"#,
    )
    .agents("clerk, desk, porter")
    .handoffs("desk>clerk")
    .unknown("a.py:3, a.py:4, a.py:5, a.py:6, b.ts:2");
    assert_eq!(
        found.0["unknown"][0]["why"],
        "`clerk` is a default name, which the environment variable `CLERK` replaces"
    );
}
