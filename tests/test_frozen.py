"""The two promises: what a release stored still opens, and what it answered is still answered.

Never regenerate `frozen/`: add a folder beside the others. In each release's folder, `answers` has
what that release printed for the projects beside it, and the `-applied` projects are as its `apply`
left them. Their exceptions end in the year 2999, and their login is to the tests' own mock server.
"""

import asyncio
import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest

import amac as api
import released
from amac.artifacts.lock import read_lock
from amac.client.logins import stored_login
from amac.hosts import compiler, registry
from amac.hosts.emit import pinned_skills
from amac.hosts.mcp import committed
from amac.policy import skills
from support import ROOT, amac, amac_json, edit, errors, read_json, tree, write

FROZEN = ROOT / "tests" / "frozen"
RELEASES = ["release-1", "release-2"]
COMPILED = sorted(
    lock.parent.relative_to(FROZEN).as_posix() for lock in FROZEN.rglob("artifacts.lock")
)
ANSWERED = [
    *(f"release-1/{name}" for name in ("team", "large-team", "any-host", "legacy-team")),
    *(f"release-2/{name}" for name in ("repository", "repository-applied", "pi-team-applied")),
]
# What the user docs name. The first release's answers also list attributes that they never did.
FUNCTIONS = ["audit", "check", "compile_team", "diff", "explain", "validate", "who_can"]
TOOL_SETS = ["direct", "on_demand", "activatable", "hidden"]
# Sentences for people, which may be reworded.
PROSE = {"assumptions", "notes", "advice", "message", "help", "reason"}
# The open doors of the second release's `repository`, which are errors now.
TRUSTED = {"reviewer": "n_list_notes", "researcher": "host/web"}


def use(project, upgraded=True):
    """Copies a stored project here. `upgraded` takes the changelog's step for open doors."""
    shutil.copytree(FROZEN / project, ".", dirs_exist_ok=True)
    if upgraded and project.startswith("release-2/repository"):
        for role, tool in TRUSTED.items():
            edit("roles/hosts.yaml", f"  {role}:\n", f"  {role}:\n    trusted: [{tool}]\n")
    if Path("equipo.json").exists():
        Path("equipo.json").chmod(0o644)
    # Git does not keep this mode.
    for store in Path().rglob("agentmemory.json"):
        store.chmod(0o600)


def answers(name):
    release, _, project = name.partition("/")
    return read_json(FROZEN / release / "answers" / f"{project}.json")


def as_released(now, then):
    """Today's JSON without the fields that later releases added, and in the released wording."""
    if isinstance(now, dict) and isinstance(then, dict):
        reworded = {key for key in PROSE & now.keys() & then.keys() if now[key] and then[key]}
        now = now | {key: then[key] for key in reworded}
        if "host/shell" in now.get("host_tools", ()) and "host_tools" not in then:
            # The first release did not see the tools of an agent's host.
            unseen = ["bash", *now["host_tools"]]
            now = now | {"indirect": [tool for tool in now["indirect"] if tool not in unseen]}
            now["tools"] = [each for each in now.get("tools", ()) if each["tool"] not in unseen]
        return {key: as_released(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_released(*pair) for pair in zip(now, then, strict=True)]
    return now


def without_deliberate_changes(step, after_traditional):
    """A step's answer, then or now, without what the changelog says has changed."""
    if "json" not in step:
        return step
    # `at_most` has a floor.
    text = json.dumps(step["json"]).replace(" and at least `1`", "")
    # The line that names optional tools has a file of its own.
    text = text.replace("keeper/.pi/APPEND_SYSTEM.md", "keeper/.pi/amac/prompt.txt")
    # The `trusted` lines have moved the others down.
    report = json.loads(re.sub(r'(?<="file": "roles/hosts.yaml"), "line": \d+', "", text))
    for agent in report["agents"]:
        # No order of the changed files was ever promised.
        if isinstance(agent.get("files"), list):
            agent["files"].sort()
        # An estimate is of today's requests. `test_tokens.py` holds those.
        for key in ("tokens", "tokens_before"):
            agent[key] = bool(agent.get(key))
    ignored = set()
    if after_traditional:
        # `--traditional` makes the on-demand tools direct, so other files drift, and the cap is passed.
        ignored |= {"cap", "drifted"}
        for agent in report["agents"]:
            for key in ("files", "changes", "direct", "activatable", "tokens"):
                agent.pop(key, None)
    if "--take-over" in step["amac"]:
        # The gateway takes a server's place, which is noted, where a warning left it there.
        ignored.add("beside-gateway")
        del report["notes"]
    if step["amac"].startswith("catalog accept"):
        # A changed tool is unreviewed until it is classified, and `accept` says so.
        ignored.add("drift")
    findings = [each for each in report["findings"] if each["rule"] not in ignored]
    # This door was a warning, and is trusted now.
    report["findings"] = [each for each in findings if "with `host/web`" not in each["message"]]
    if "--strict" in step["amac"] and findings and not report["findings"]:
        return step | {"exit": 0, "json": report | {"ok": True}}
    return step | {"json": report}


def emit_as_released(project, monkeypatch):
    """`compile` now moves an artifact on to the guard, and to today's built-in skills with their text."""
    emit = compiler.Compiler.emit
    monkeypatch.setattr(
        compiler.Compiler,
        "emit",
        lambda self, agent: registry.as_released(emit(self, agent), agent),
    )

    def without_text(role):
        return pinned_skills(role.skills.values(), with_text=False) if role.skills else {}

    monkeypatch.setattr(compiler, "skills_file", without_text)
    if not project.startswith("release-2"):
        monkeypatch.setattr(skills, "built_in_skills", skills.first_release_skills)


@pytest.fixture(params=COMPILED)
def stored(request):
    use(request.param)
    return request.param


def test_open_doors_fail_until_the_lines_that_the_errors_give_are_added():
    use("release-2/repository", upgraded=False)
    found = errors(amac_json("check", code=1))
    assert {each["rule"] for each in found} == {"limit-bypass"}
    assert {each["help"].partition("add ")[2] for each in found} == {
        f"`trusted: [{tool}]` to role `{role}`" for role, tool in TRUSTED.items()
    }
    use("release-2/repository")
    amac("check", "--strict")


def test_policy_and_catalogs_open(stored):
    files = ["amac.yaml", *Path().glob("equipo.json"), *Path().glob("catalogs/*.yaml")]
    amac("validate", "--strict", *files)


def test_artifacts_are_read_whole_and_proved(stored):
    report = amac_json("check", "--strict")
    assert {each["name"] for each in report["agents"]} == {
        path.name for path in Path("artifacts").iterdir()
    }
    for each in report["agents"]:
        folder = Path("artifacts", each["name"])
        if each["runtime"] == "mcp":
            listed = set(read_json(folder / "gateway.json")["tools"])
        else:
            listed = set((folder / "allowlist.txt").read_text().strip().split(",")) - {"mcp__none"}
        assert {*each["direct"], *each["on_demand"], *each["activatable"]} == listed


def test_the_policy_compiles_to_the_same_bytes(stored, monkeypatch):
    emit_as_released(stored, monkeypatch)
    before = tree()
    shutil.rmtree("artifacts")
    Path("artifacts.lock").unlink()
    amac("compile")
    assert tree() == before


def test_the_lock_is_read_whole(stored):
    lock = read_lock(Path("artifacts"))
    written = tomllib.loads(Path("artifacts.lock").read_text())
    assert {name: entry._asdict() for name, entry in lock.entries.items()} == written["agents"]
    assert lock.used_policy


def files_in(folder="."):
    return tree(folder, without=[".amac", ".env", "old-store.json"])


def test_a_deployed_team_is_recognised_and_its_backup_restores():
    use("release-1/legacy-team-applied")
    report = amac_json("audit", "--base", "base", code=None)
    assert {(each["rule"], each["file"]) for each in report["findings"]} == {
        ("start-script", "base/boss/.pi/start.sh"),
        ("drifted", "base/boss/.pi/start.sh"),
    }
    amac("apply", "--base", "base")
    amac("audit", "--base", "base", "--strict")
    amac("apply", "--base", "base", "--undo")
    amac("apply", "--base", "base", "--undo", "scout")
    amac("apply", "--base", "base", "--undo")
    assert files_in("base") == files_in(FROZEN / "release-1/legacy-team/base")


def test_deployed_hosts_are_applied_again_and_undone_to_the_start():
    use("release-1/any-host-applied")
    amac("apply")
    amac("audit", "--strict")
    amac("apply", "--undo")
    amac("apply", "--undo")
    assert files_in() == files_in(FROZEN / "release-1/any-host")


@pytest.mark.parametrize(
    ("project", "options"), [("repository", ()), ("pi-team", ("--base", "base"))]
)
def test_every_backup_restores(project, options):
    use(f"release-2/{project}-applied", upgraded=False)
    for _ in range(3):
        amac("apply", "--undo", *options)
    assert "no `apply` to undo" in amac("apply", "--undo", *options, code=2)
    assert files_in() == files_in(FROZEN / "release-2" / project)


def test_applied_bodies_are_recognised():
    use("release-2/repository-applied")
    report = amac_json("apply")
    changed = [file for each in report["agents"] for file in each["files"]]
    assert {".mcp.json", ".codex/config.toml", "planner/.mcp.json"} <= set(changed)
    entries = read_json(".mcp.json")["mcpServers"]
    assert {name: each["args"][2:] for name, each in entries.items()} == {
        "notes": ["--server", "notes"]
    }
    assert {each["state"] for each in amac_json("audit", code=None)["agents"]} == {"in sync"}


@pytest.mark.parametrize("known_from", ["the ledger", "the receipts"])
def test_amacs_settings_are_told_from_the_users(known_from, monkeypatch):
    use("release-2/repository-applied")
    emit_as_released("release-2", monkeypatch)
    if known_from == "the receipts":
        shutil.rmtree(".amac")
    agents = {
        name: {"role": "plain", "runtime": "mcp", "host": host, "body": ".", "portable": True}
        for name, host in [
            ("coder", "claude-code"),
            ("reviewer", "codex"),
            ("researcher", "gemini"),
        ]
    }
    write("amac.yaml", {"version": 1, "roles": {"plain": {}}, "agents": agents})
    amac("compile")
    amac("apply")
    before = FROZEN / "release-2/repository"
    assert read_json(".claude/settings.json") == read_json(before / ".claude/settings.json")
    codex = Path(".codex/config.toml").read_text()
    assert codex.partition("\n[mcp_servers.amac]")[0] == (before / ".codex/config.toml").read_text()
    assert "policyPaths" not in Path(".gemini/settings.json").read_text()
    assert not [*Path().glob(".amac-*"), *Path().glob(".gemini/amac.toml")]
    if known_from == "the ledger":
        assert files_in("keeper") == files_in(before / "keeper")
        assert files_in("planner") == files_in(before / "planner")


def test_memory_stores_stay_whole():
    use("release-2/repository-applied")
    amac("apply")
    for name, folder in [("planner", "."), ("keeper", "keeper")]:
        assert "had 1 more already" in amac("memory", "import", name, "--from", "old-store.json")
        store = read_json(f"{folder}/.amac/stores/{name}/agentmemory.json")
        assert store == read_json("old-store.json")


def test_saved_definitions_show_what_changed():
    use("release-2/repository")
    tools = (FROZEN / "release-2/tools.json").read_text().replace("Reads a note", "Reads any note")
    source = write("../tools.json", tools)
    assert "Reads a note" in amac("catalog", "verify", "notes", "--diff", "--from", source, code=1)


def test_a_login_is_found():
    shutil.copytree(FROZEN / "release-2/home", Path.home(), dirs_exist_ok=True)
    next(Path.home().rglob("oauth.sqlite3")).chmod(0o600)
    then = answers("release-2/login")
    tokens = asyncio.run(stored_login(then["url"]).get_tokens())
    assert tokens.access_token == then["access_token"]
    assert tokens.refresh_token == then["refresh_token"]


@pytest.mark.parametrize("project", ANSWERED)
def test_commands_give_the_released_json_and_exit_status(project, monkeypatch):
    use(project)
    emit_as_released(project, monkeypatch)
    for path in (FROZEN / project).parent.glob("*.json*"):
        shutil.copy(path, "..")
    if project.endswith("pi-team-applied"):
        # The changelog's step, which gives the leader today's start script.
        amac("apply", "--base", "base")
    after_traditional = False
    # `check` now fails on a portable agent that was never applied, as the changelog says.
    if not project.endswith("-applied"):
        monkeypatch.setattr(committed, "as_committed", lambda body, live, tracked: live)
    for step in answers(project):
        after_traditional |= "--traditional" in step.get("amac", "")
        now = without_deliberate_changes(step | released.take_step(step), after_traditional)
        then = without_deliberate_changes(step, after_traditional)
        assert as_released(now, then) == then, step


@pytest.mark.parametrize("release", RELEASES)
def test_every_released_flag_is_still_taken(release):
    today = released.flags()
    # This positional argument has a new name, which no user types.
    today["amac audit"]["body"] = today["amac audit"]["folder"]
    for command, flags in answers(f"{release}/flags").items():
        for flag, choices in flags.items():
            assert set(choices) <= set(today[command][flag]), (command, flag)


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_python_function_keeps_its_arguments(release, name):
    then = answers(f"{release}/python")["parameters"][name]
    now = released.parameters(getattr(api, name))
    assert now[: len(then)] == then
    assert not any(added["required"] for added in now[len(then) :])


def test_the_python_api_keeps_its_names_and_documented_attributes():
    assert all(hasattr(api, name) for name in answers("release-2/python")["names"])
    use("release-2/pi-team")
    surface = api.check().surfaces["scout"]
    assert isinstance(surface, api.Surface)
    assert surface.direct <= {access.name for access in surface.accesses}
    write("amac.yaml", "version: 1\nrole: {}\n")
    with pytest.raises(api.AmacError) as raised:
        api.check()
    finding = raised.value.findings[0]
    assert (finding.file, finding.line, "`role`" in finding.message) == ("amac.yaml", 2, True)


def released_surfaces():
    for project, surfaces in answers("release-1/surfaces").items():
        yield pytest.param(f"release-1/{project}", surfaces, id=project)
    yield pytest.param("release-2/repository", answers("release-2/python")["surfaces"], id="hosts")


@pytest.mark.parametrize(("project", "surfaces"), list(released_surfaces()))
def test_a_public_surface_has_the_tools_that_it_had(project, surfaces):
    use(project)
    result = api.check()
    assert result.ok
    for name, then in surfaces.items():
        for tools in TOOL_SETS:
            assert sorted(getattr(result.surfaces[name], tools)) == then[tools]
