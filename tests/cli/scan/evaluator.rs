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
