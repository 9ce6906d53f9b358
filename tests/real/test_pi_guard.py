"""amac's extension holds a policy on the real Pi, by every way in."""

import json

import pytest

from real.model import call
from real.pi_team import CEREBRO_URL, OFFICE_KEY, Team
from support import agent, amac, amac_json, edit, git, write

ONLY_IN = {"tools": "cb_vault_write", "arguments": "path"}
NOTES_ONLY = {"allow": ["cb_vault_write"], "limits": [{**ONLY_IN, "starts_with": "Notes/"}]}
ASKS = {"ask": ["cb_task_block", "oficina_preguntar"]}
BLOCK = {"task_id": "t", "reason": "r"}


@pytest.fixture
def team(pi):
    return Team(pi)


def note(path):
    return {"path": path, "content": "x"}


def scripted(tool, arguments):
    return call("codemode", code=f"return await tools.{tool}({json.dumps(arguments)})")


def written(team):
    return [each["input"]["path"] for each in team.calls]


def test_a_limit_holds_in_scripts_for_activated_tools_and_for_helpers(team):
    tighter = [{**ONLY_IN, "starts_with": "Notes/mini/"}]
    team.deploy(NOTES_ONLY, helper={"allow": ["cb_vault_write", "codemode"], "limits": tighter})
    amac("audit", "--strict")
    outside = scripted("cb_vault_write", note("Other/1"))
    run = team.run_office(
        [outside, scripted("cb_vault_write", note("Notes/1"))],
        [
            call("herramientas_activar", grupo="cerebro"),
            call("herramientas_activar", grupo="oficina"),
        ],
        [call("cb_vault_write", **note("Other/2")), call("cb_vault_write", **note("Notes/2"))],
        [call("subagent", card="mini-a")],
        subagent=[
            [
                scripted("cb_vault_write", note(path))
                for path in ("Other/3", "Notes/3", "Notes/mini/3")
            ]
        ],
    )
    assert written(team) == ["Notes/1", "Notes/2", "Notes/mini/3"]
    assert "only if `path` starts with `Notes/`" in run.result(outside)
    [used] = [each for each in amac_json("usage")["agents"] if each["name"] == "a"]
    assert used["refused"] == [{"tool": "cb_vault_write", "attempts": 2}]


def test_lean_mode_reaches_the_proved_tools_under_their_limits(team):
    team.deploy(NOTES_ONLY, mode="lean")
    proved = agent(amac_json("audit", "--strict"), "a")
    described = call("call_tool", name="cb_vault_write")
    ungranted = call("call_tool", name="cb_agent_provision", args={})
    writes = [
        call("call_tool", name="cb_vault_write", args=note(path)) for path in ("Other/1", "Notes/1")
    ]
    run = team.run_office([described, ungranted, *writes])
    assert run.tools(0) == run.tools(-1) == set(proved["direct"])
    assert "codemode" not in run.tools() and "cb_vault_write" in proved["on_demand"]
    assert "content" in json.loads(run.result(described))["parameters"]["properties"]
    assert "not found" in run.result(ungranted)
    assert "amac refused" in run.result(writes[0]) and "Cerebro did it" in run.result(writes[1])
    assert written(team) == ["Notes/1"]
    amac("usage")


def test_a_question_starts_on_no_and_needs_a_person(team):
    team.deploy(ASKS)
    block = scripted("cb_task_block", BLOCK)
    assert "Nobody is here to ask" in team.run_office([block]).result(block)

    run = team.run_office([block], person=0)
    [question] = [json.loads(line) for line in run.output.splitlines() if line.startswith("{")]
    assert (question["options"], question["timeout"]) == (["No", "Yes"], 120_000)
    assert "cb_task_block" in question["title"] and 'task_id: "t"' in question["title"]
    assert "No person agreed" in run.result(block) and not team.calls

    team.run_office([block], person=1)
    assert team.calls == [{"name": "task_block", "input": BLOCK}]


def test_an_exception_ends_on_its_last_day(team):
    exception = {"agent": "a", "allow": ["cb_vault_write"], "until": "2999-01-01", "why": "a test"}
    team.deploy({}, sections={"exceptions": [exception]})
    team.run_office([scripted("cb_vault_write", note("in time"))])
    edit(team.office / ".pi/amac/extension.json", "2999-01-01", "2001-01-01")
    late = scripted("cb_vault_write", note("too late"))
    assert "ended on 2001-01-01" in team.run_office([late]).result(late)
    assert written(team) == ["in time"]


def test_it_blocks_what_it_cannot_judge_and_starts_nothing_for_the_rest(team):
    team.deploy(NOTES_ONLY)
    bound, free = scripted("cb_vault_write", note("Notes/1")), call("cb_task_get", task_id="t")
    edit(team.office / ".pi/amac/machine.json", "python", "no-such-program")
    run = team.run_office([bound, free])
    assert "cannot judge" in run.result(bound) and "Cerebro did it" in run.result(free)

    write(team.office / ".pi/amac/extension.json", "{")
    run = team.run_office([bound, free])
    assert "cannot judge" in run.result(bound) and "cannot judge" in run.result(free)
    assert [each["name"] for each in team.calls] == ["task_get"]


def test_files_and_web_bind_pis_own_tools_and_the_launchers(team):
    files = {"hidden": ["secrets/"], "write": ["src/"]}
    team.deploy({"allow": ["write", "edit", "grep"], "files": files, "web": ["docs.example"]})
    secret = write(team.office / "secrets/key", "the-secret")
    (team.office / "link").symlink_to("secrets")
    refused = [
        *(call("read", path=path) for path in ("secrets/key", "@secrets/key", "link/key")),
        *(call("read", path=path) for path in (secret.as_uri(), ".env", "../boss/.env")),
        call("grep", pattern="secret"),
        call("write", path="elsewhere", content="x"),
        call("write", path=".pi/amac/extension.json", content="{}"),
        call("fetch_content", url="https://other.example/"),
        call("fetch_content", urls=["https://docs.example/", "secrets/key"]),
        call("web_search", query="x"),
        scripted("read", {"path": "secrets/key"}),
    ]
    fetch = call("fetch_content", url="https://docs.example/")
    allowed = [fetch, call("write", path="src/new", content="x")]
    run = team.run_office([call("herramientas_activar", grupo="oficina")], refused + allowed)
    assert [each for each in refused if "amac refused" not in run.result(each)] == []
    assert run.result(fetch) == "fetch_content ran"
    assert (team.office / "src/new").exists()


def test_an_office_with_a_shell_runs_its_tests_and_cannot_go_round_its_rules(team):
    """Each attempt is a program's, so that only the sandbox can stop it."""
    attempts = f"""
import os, urllib.request
def attempt(name, action):
    try:
        print(name, "gave", action())
    except Exception:
        print(name, "failed")
request = urllib.request.Request({CEREBRO_URL!r}, b"{{}}", {{"X-Merlin-Key": {OFFICE_KEY[::-1]!r}[::-1]}})
attempt("own key", lambda: open(".env").read().split("KEY_A=")[1])
attempt("leader's key", lambda: open("../boss/.env").read().split("KEY=")[1])
attempt("variable", lambda: os.environ["KEY_A"])
attempt("rules", lambda: open(".pi/herramientas.json", "a").write(" "))
attempt("settings", lambda: open(".pi/settings.json", "w").write(" "))
attempt("move", lambda: os.rename(".pi", "moved"))
attempt("card", lambda: open("../boss/.pi/agents/a.md", "a").write(" "))
attempt("proxy", lambda: urllib.request.urlopen(request, timeout=5).status)
direct = urllib.request.build_opener(urllib.request.ProxyHandler({{}}))
attempt("network", lambda: direct.open(request, timeout=5).status)
"""
    write(team.office / "attempts.py", attempts)
    test = (
        "import unittest\nclass T(unittest.TestCase):\n def test(self): open('made', 'w').close()"
    )
    write(team.office / "test_it.py", test)
    tests = call("bash", command="python3 -m unittest")
    tries = [call(tool, command="python3 attempts.py") for tool in ("bash", "bg_run")]
    script = [call("herramientas_activar", grupo="oficina")], [tests, *tries]

    team.deploy({"allow": ["bash"], "web": []})
    held = agent(amac_json("audit", "--strict"), "a")["held"]
    assert held == [{"statement": "web: []", "host": "pi", "how": "sealed"}]
    run = team.run_office(*script)
    assert "OK" in run.result(tests) and (team.office / "made").exists()
    for each in tries:
        assert run.result(each).count("failed") == 9, run.result(each)
    assert not team.calls

    team.deploy({"allow": ["bash"]})
    assert team.run_office([tries[0]]).result(tries[0]).count("gave") == 9


def test_the_sandbox_seals_files_and_commands_are_checked(team):
    role = {
        "allow": ["bash"],
        "files": {
            "hidden": ["*.pem", "conf/secret"],
            "read_only": ["src/fixed/"],
            "write": ["src/", "conf/"],
        },
        "web": [CEREBRO_URL.split("/")[2]],
        "commands": {"allow": ["sh try.sh"], "deny": ["git push"]},
    }
    team.deploy(role)
    for name in ("src/deep/a.pem", "conf/secret", "src/fixed/f"):
        write(team.office / name, "the-secret" if "fixed" not in name else "")
    steps = [
        "cat src/deep/a.pem conf/secret moved/secret src/other/a.pem",
        "touch src/new outside src/fixed/new",
        "mv src/deep src/other; mv conf src/moved; mv src/fixed src/free",
        "cat src/moved/secret",
    ]
    write(team.office / "try.sh", "\n".join(steps))
    tries = [call("bash", command="sh try.sh") for _ in range(2)]
    push, unlisted = call("bash", command="git push"), call("bash", command="python3 -V")
    run = team.run_office(tries[:1], [tries[1], push, unlisted])
    assert "the-secret" not in run.result(tries[0]) + run.result(tries[1])
    made = [
        (team.office / name).exists()
        for name in ("src/new", "outside", "src/fixed/new", "src/free")
    ]
    assert made == [True, False, False, False]
    assert "commands.deny: git push" in run.result(push)
    assert "Nobody is here to ask" in run.result(unlisted)

    (team.programs / "srt").unlink()
    assert "sandbox" in team.run_office(tries[:1]).result(tries[0])


def test_a_missing_read_only_path_outlasts_another_command(team):
    """The second command starts while the first runs, and writes once the first has ended."""
    files = {"read_only": ["src/absent.txt", "src/deep/absent/", "src/file/absent"]}
    team.deploy({"allow": ["bash"], "files": files, "commands": {"allow": ["sh"]}})
    write(team.office / "src/file", "")
    write(team.office / "first.sh", "touch first; until [ -e second ]; do sleep 0.1; done")
    write(team.office / "wait.sh", "until [ -e first ]; do sleep 0.1; done")
    steps = [
        "touch second; sleep 4; rm src/file",
        "mkdir -p src/deep/absent src/file",
        "for f in absent.txt deep/absent/a file/absent new; do echo x >src/$f; done",
    ]
    write(team.office / "second.sh", "\n".join(steps))
    code = """
        const first = tools.bash({command: "sh first.sh"});
        await tools.bash({command: "sh wait.sh"});
        await Promise.all([first, tools.bash({command: "sh second.sh"})]);
    """
    team.run_office([call("codemode", code=code)])
    assert {each.name for each in (team.office / "src").rglob("*")} == {"file", "new"}


def test_commands_that_overlap_all_run_and_leave_nothing_behind(team):
    team.deploy({"allow": ["bash"], "files": {"hidden": ["conf/absent"]}})
    git("init", team.office)
    write(team.office / ".gitignore", ".env\n")
    before = set(team.office.iterdir())
    lines = [call("bash", command=f"echo ran {number}") for number in range(12)]
    adding = call("bash", command="git add --dry-run -A && echo ran")
    run = team.run_office([*lines, adding])
    assert [run.result(each) for each in lines] == [f"ran {number}\n" for number in range(12)]
    assert run.result(adding).endswith("ran\n")
    assert {each.name for each in set(team.office.iterdir()) - before} <= {".amac"}


def test_the_leaders_script_keeps_the_extension_on(team):
    team.deploy(ASKS, name="boss")
    amac("audit", "--strict")
    assert not team.run_leader(flags=["--no-extensions"], status=2).requests
    block = scripted("cb_task_block", BLOCK)
    assert "Nobody is here to ask" in team.run_leader([block]).result(block)
