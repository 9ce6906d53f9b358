"""What the real Pi sends a model: each optional tool's name once, and as many tokens as amac says."""

import re

import pytest

from real.model import call
from real.pi_team import Team, before_the_conversation
from support import agent, amac, amac_json, write


@pytest.fixture
def team(pi):
    return Team(pi)


@pytest.mark.parametrize("mode", ["ama", "lean"])
def test_each_optional_tool_is_named_once(team, mode):
    team.deploy({"allow": ["cerebro/all"]}, mode=mode)
    optional = agent(amac_json("audit", "--strict"), "a")["on_demand"]
    words = re.findall(r"\w+", before_the_conversation(team.run_office().requests[0]))
    assert len(optional) > 40
    assert {words.count(name) for name in optional} == {1}


def test_the_users_own_prompt_still_reaches_the_leader(team):
    write(team.pi.home / ".pi/agent/APPEND_SYSTEM.md", "The user's words.")
    team.deploy({}, name="boss")
    sent = before_the_conversation(team.run_leader().requests[0])
    assert (sent.count("The user's words."), sent.count("cb_task_block")) == (1, 1)

    write(team.leader / ".pi/APPEND_SYSTEM.md", "The project's words.")
    sent = before_the_conversation(team.run_leader().requests[0])
    assert "The project's words." in sent and "The user's words." not in sent


@pytest.mark.parametrize("mode", ["ama", "lean"])
def test_the_way_back_leaves_the_optional_tools_direct(team, mode):
    team.deploy({}, mode=mode)
    amac("apply", "--traditional")
    block = call("cb_task_block", task_id="t", reason="r")
    assert team.run_office([block]).result(block) == "Cerebro did it"
