"""The examples' artifacts and messages, pinned."""

import shutil

import pytest

import amac as api
from support import EXAMPLES, agent, amac, amac_json, edit, tree, upstream, use_example

COMPILED = ["team", "large-team", "any-host", "repository", "everyday"]


@pytest.mark.parametrize("name", COMPILED)
def test_checked_in_artifacts_are_current(name, snapshot):
    use_example(name)
    amac("check", "--strict")
    shutil.rmtree("artifacts")
    assert amac("compile") == snapshot(name="output")
    assert tree("artifacts") == tree(EXAMPLES / name / "artifacts")
    assert (EXAMPLES / name / "artifacts.lock").read_text() == snapshot(name="lock")


@pytest.mark.parametrize("name", ["repository", "everyday"])
def test_a_repository_is_deployed_as_it_is_checked_in(name):
    use_example(name)
    before = tree(".")
    amac("audit", "--strict")
    amac("apply")
    assert {name: tree(".")[name] for name in before} == before


def test_artifacts_of_the_small_team(compiled, snapshot):
    assert {name: data.decode() for name, data in tree("artifacts").items()} == snapshot


@pytest.mark.parametrize(
    "command",
    [
        "explain",
        "explain demo-author",
        "explain demo-reviewer bash",
        "explain demo-reviewer edit",
        "explain demo-reviewer web_search",
        "explain demo cb_task_cancel",
        "explain demo cb_agent_revoke",
        "explain demo --format mermaid",
        "who-can cb_task_review",
        "who-can pi/shell",
        "--help",
    ],
)
def test_messages(compiled, command, snapshot):
    assert amac(*command.split()) == snapshot


def test_every_problem_in_one_run(compiled, snapshot):
    edit("amac.yaml", "allow: [cb_task_review]", "alow: [cb_task_review]")
    edit("amac.yaml", "pi/shell", "cb_agent_revok")
    edit("amac.yaml", "demo-reviewer: reviewer", "demo-reveiwer: reviewer")
    edit("amac.yaml", "[edit, write,", "[cb_agent_provision, write,")
    edit("amac.yaml", "    extends: lider\n", "    extends: lider\n    extends: mini\n")
    assert amac("compile", code=1) == snapshot


def test_an_indirect_leak(snapshot):
    use_example("large-team")
    edit("catalogs/tickets.yaml", "reaches: [tk_close]", "reaches: [cb_agent_provision]")
    edit("amac.yaml", "allow: [cb_task_create, ", "allow: [cb_task_update, ")
    assert amac("compile", code=1) == snapshot


def test_audit_of_the_legacy_team(legacy, snapshot):
    assert amac("audit", "--base", "base", code=1) == snapshot


@pytest.mark.parametrize(
    "file", ["pi/pi-oficinas/equipo.json", "pi/pi-cerebro-ama/equipo.example.json"]
)
def test_upstream_team_files_compile_with_no_policy(file):
    report = amac_json("compile", "--team", upstream(file), "--out", "out")
    assert "no policy" in report["notes"][0]
    assert [each["role"] for each in report["agents"]][:2] == ["lider", "subagente"]
    assert all(
        len([tool for tool in each["direct"] if tool[:3] == "cb_"]) == each["cap"]
        for each in report["agents"]
    )


def test_explain_tells_the_reasons_apart(compiled):
    def status(name, tool):
        [found] = agent(amac_json("explain", name, tool), name)["tools"]
        return found["status"], found["line"]

    assert status("demo-reviewer", "bash") == ("denied", 13)
    assert status("demo-reviewer", "edit") == ("never-granted", None)
    assert status("demo-reviewer", "web_search") == ("launcher", None)
    assert status("demo-author", "cb_checkpoint_save") == ("granted", 7)
    assert status("demo", "cb_task_cancel")[0] == "indirect"
    assert [each["name"] for each in amac_json("who-can", "cb_task_cancel")["agents"]] == ["demo"]
    assert "did you mean `demo-author`" in amac("explain", "demo-autor", code=2)
    assert "did you mean `bash`" in amac("who-can", "bahs", code=2)


def test_public_api(compiled):
    assert all(getattr(api, name) for name in api.__all__)
    result = api.compile_team("equipo.json")
    assert result.ok
    assert "edit" in result.surfaces["demo-author"].direct
    edit("amac.yaml", "allow:", "alow:")
    with pytest.raises(api.AmacError) as error:
        api.check()
    assert (error.value.findings[0].file, error.value.findings[0].line) == ("amac.yaml", 7)
