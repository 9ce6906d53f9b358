"""The guard's answer about whole tools, helpers, searches and folders."""

import os

import pytest

from amac.enforce.call import Act, Call
from amac.enforce.guard import judge_call
from gateway_host import catalog, stdio_server, tool
from support import amac, read_json, write

NAMES = ["look", "note", "wipe"]


def judge_under(role, helper=None, body="."):
    """Gives the function that answers a call, with the word and the deciding statement."""
    catalog("t", stdio_server("t", [tool(name) for name in NAMES]), NAMES)
    agent = {"role": "r", "host": "claude-code", "body": body}
    agent |= {"helpers": {"aide": "h"}} if helper else {}
    roles = {"r": role, "h": helper or {}}
    policy = {"version": 1, "catalogs": ["catalogs/t.yaml"], "roles": roles, "agents": {"a": agent}}
    write("amac.yaml", policy)
    amac("compile")
    guard, folder = read_json("artifacts/a/guard.json"), os.path.abspath(body)

    def judge(*acts, tool="", kind=None, helper=None):
        call = Call(tool, kind, acts, folder, helper)
        answer = judge_call(call, guard, folder, os.path.expanduser("~"), os.getcwd())
        return answer.word, answer.statement

    return judge


def test_a_kind_of_tool_is_denied_or_asked_about_for_the_helper_alone():
    judge = judge_under({}, helper={"deny": ["host/shell"], "ask": ["host/web"]})
    assert judge(kind="host/shell", helper="aide") == ("refused", "deny: host/shell")
    assert judge(kind="host/web", helper="aide") == ("asks", "ask: host/web")
    assert judge(kind="host/agents", helper="aide") == ("refused", "deny: host/agents")
    for caller in (None, "another"):
        assert judge(kind="host/shell", helper=caller) == ("allowed", "")


@pytest.mark.parametrize("joint", ["/", "-"])
def test_a_helper_calls_only_the_servers_tools_of_its_own_role(joint):
    judge = judge_under({"allow": "t/all"}, helper={"allow": ["t_look", "t_note"], "ask": "t_note"})
    words = [judge(tool=f"t{joint}{name}", kind="server", helper="aide")[0] for name in NAMES]
    assert words == ["allowed", "asks", "refused"]
    assert judge(tool=f"t{joint}wipe", kind="server") == ("allowed", "")


def test_only_a_role_with_web_loses_searches_and_other_hosts():
    acts = [Act("search_web"), Act("fetch", "https://a.test/"), Act("run", "curl https://a.test/")]
    judge = judge_under({})
    assert [judge(act)[0] for act in acts] == ["allowed"] * 3
    judge = judge_under({"web": []})
    assert [judge(act)[0] for act in acts] == ["refused"] * 3


def test_a_folder_is_read_through_its_links_and_an_unclear_path_needs_a_person():
    write("desk/keys/.env", "")
    write("desk/src/a.py", "")
    os.symlink("../keys", "desk/src/link")
    judge = judge_under({"files": {"hidden": ["keys/.env"]}}, body="desk")
    assert judge(Act("read", "keys/.env")) == ("refused", "files.hidden: keys/.env")
    assert judge(Act("read_all", "src"))[0] == "refused"
    assert judge(Act("read", "/proc/self/environ"))[0] == "asks"


def test_a_role_with_no_commands_still_asks_about_the_projects_rules():
    write("desk/a.py", "")
    judge = judge_under({}, body="desk")
    assert judge(Act("write", "../amac.yaml"))[0] == "asks"
    assert judge(Act("run", "amac apply")) == ("asks", "commands.ask: amac apply")
    assert judge(Act("run", "make")) == ("allowed", "")
