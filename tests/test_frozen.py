"""The two promises: what a release stored still opens, and what it answered is still answered.

Never regenerate `frozen/`: add a folder beside the others. In `release-1`, `answers` has what that
release printed for the projects beside it, and the `-applied` projects are as its `apply` left them.
"""

import shutil
import tomllib
from pathlib import Path

import pytest

import amac as api
import released
from amac.artifacts.lock import read_lock
from amac.policy import skills
from support import ROOT, amac, amac_json, commit, git, read_json, tree, write

FROZEN = ROOT / "tests" / "frozen"
RELEASE = FROZEN / "release-1"
COMPILED = sorted(lock.parent for lock in FROZEN.rglob("artifacts.lock"))


def use(project):
    shutil.copytree(project, ".", dirs_exist_ok=True)
    if Path("equipo.json").exists():
        Path("equipo.json").chmod(0o644)


def answers(name):
    return read_json(RELEASE / "answers" / f"{name}.json")


def as_released(now, then):
    """Today's JSON without the fields that later releases added, and with the first token figures.

    Those for Pi were too low. `test_tokens.py` holds today's to real requests.
    """
    if isinstance(now, dict) and isinstance(then, dict):
        if now.get("by_version"):
            return {key: then[key] for key in then if isinstance(now[key], int)}
        if "assumptions" in then and bool(now["assumptions"]) == bool(then["assumptions"]):
            # They are sentences for people, and have been reworded.
            now = now | {"assumptions": then["assumptions"]}
        if "host/shell" in now.get("host_tools", ()):
            # That release did not see the tools of an agent's host.
            unseen = ["bash", *now["host_tools"]]
            now = now | {"indirect": [tool for tool in now["indirect"] if tool not in unseen]}
            now["tools"] = [each for each in now.get("tools", ()) if each["tool"] not in unseen]
        return {key: as_released(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_released(*pair) for pair in zip(now, then, strict=True)]
    return now


@pytest.fixture(params=COMPILED, ids=lambda path: path.name)
def stored(request):
    use(request.param)


@pytest.fixture
def released_skills(monkeypatch):
    """The built-in skills have changed since, and `compile` moves an artifact on to today's."""
    monkeypatch.setattr(skills, "built_in_skills", skills.released_skills)


def test_policy_and_catalogs_open(stored):
    amac(
        "validate", "--strict", "amac.yaml", *Path().glob("equipo.json"), *Path().glob("catalogs/*")
    )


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


def test_the_policy_compiles_to_the_same_bytes(stored, released_skills):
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


def test_a_deployed_team_is_recognised_and_its_backup_restores():
    use(RELEASE / "legacy-team-applied")
    report = amac_json("audit", "--base", "base")
    assert {(each["rule"], each["file"]) for each in report["findings"]} == {
        ("start-script", "base/boss/.pi/start.sh"),
        ("drifted", "base/boss/.pi/start.sh"),
    }
    amac("apply", "--base", "base")
    amac("audit", "--base", "base", "--strict")
    amac("apply", "--base", "base", "--undo")
    amac("apply", "--base", "base", "--undo", "scout")
    amac("apply", "--base", "base", "--undo")
    assert tree("base", without=[".amac", ".env"]) == tree(
        RELEASE / "legacy-team/base", without=[".env"]
    )


def test_deployed_hosts_are_applied_again_and_undone_to_the_start():
    use(RELEASE / "any-host-applied")
    amac("apply")
    amac("audit", "--strict")
    amac("apply", "--undo")
    amac("apply", "--undo")
    assert tree(without=[".amac"]) == tree(RELEASE / "any-host")


@pytest.mark.parametrize("project", ["team", "large-team", "any-host", "legacy-team"])
def test_commands_give_the_released_json_and_exit_status(project, released_skills):
    use(RELEASE / project)
    for name in ("gateway.jsonl", "tools.json"):
        shutil.copy(RELEASE / name, "..")
    for step in answers(project):
        assert as_released(step | released.take_step(step), step) == step
        if step.get("amac", "").startswith("init"):
            # The steps that follow were given a policy without what `init` has added since.
            lines = Path("amac.yaml").read_text().splitlines(keepends=True)
            write("amac.yaml", "".join(line for line in lines if "listing_tokens" not in line))


def test_every_released_flag_is_still_taken():
    today = released.flags()
    for command, flags in answers("flags").items():
        for flag, choices in flags.items():
            assert set(choices) <= set(today[command][flag]), (command, flag)


def test_the_python_api_keeps_its_arguments_and_attributes():
    use(RELEASE / "team")
    git("init")
    commit()
    then, now = answers("python"), released.python_api()
    for name, parameters in then["parameters"].items():
        assert now["parameters"][name][: len(parameters)] == parameters, name
        assert not any(added["required"] for added in now["parameters"][name][len(parameters) :])
    for name, value in then["values"].items():
        assert set(value["attributes"]) <= set(now["values"][name]["attributes"]), name
        assert now["values"][name]["unpacks_to"] == value["unpacks_to"], name


@pytest.mark.parametrize("project", answers("surfaces"))
def test_a_public_surface_holds_what_it_did(project):
    use(RELEASE / project)
    then = answers("surfaces")[project]
    assert as_released(released.surface_sets(api.check().surfaces), then) == then
