"""Stale, edited, orphaned and rolled-back artifacts, in real repositories."""

import hashlib
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from support import (
    AMAC,
    agent,
    allowlist,
    amac,
    amac_json,
    commit,
    edit,
    git,
    read_json,
    rules,
    tree,
    write,
)

AUTHOR = "artifacts/demo-author"


def change(old, new):
    edit("amac.yaml", old, new)
    amac("compile")
    commit()


def roll_back(path=AUTHOR):
    git("checkout", "HEAD~", "--", path)


def forge(name, file, old, new):
    edit(f"artifacts/{name}/{file}", old, new)
    manifest = read_json(f"artifacts/{name}/manifest.json")
    manifest["files"][file] = hashlib.sha256(
        Path(f"artifacts/{name}/{file}").read_bytes()
    ).hexdigest()
    write(f"artifacts/{name}/manifest.json", manifest)


def test_a_forgotten_compile_is_stale_and_check_writes_nothing(compiled):
    edit("amac.yaml", "[edit, write,", "[edit,")
    before = tree()
    assert rules(amac_json("check", code=1)) == {"stale", "ungranted-tool"}
    assert tree() == before
    amac("compile", "--fail-on-change", code=1)
    amac("check")
    assert set(tomllib.loads(Path("artifacts.lock").read_text())["agents"]) == {
        "demo",
        "demo-author",
        "demo-reviewer",
    }


@pytest.mark.parametrize(
    "path",
    [AUTHOR, f"{AUTHOR}/allowlist.txt", f"{AUTHOR}/manifest.json", "artifacts.lock", "artifacts"],
)
def test_missing(compiled, path):
    before = tree()
    shutil.rmtree(path) if Path(path).is_dir() else Path(path).unlink()
    assert rules(amac_json("check", code=1)) == {"stale"}
    amac("compile")
    assert tree() == before


def test_an_edit_stops_compile_until_forced(compiled):
    before = tree()
    for name in ("demo-author", "demo-reviewer"):
        edit(f"artifacts/{name}/allowlist.txt", "read,", "read,cb_agent_revoke,")
    edited = tree()
    assert rules(amac_json("check", code=1)) >= {"edited", "privileged-route"}
    amac("compile", code=1)
    amac("compile", "--force", "--agent", "demo-author", code=1)
    amac("compile", "--agent", "demo-author", code=2)
    assert tree() == edited
    amac("compile", "--force")
    assert tree() == before


def test_the_bytes_are_judged_whatever_the_manifest_says(compiled):
    forge("demo", "allowlist.txt", "read,", "read,cb_agent_revoke,")
    assert rules(amac_json("check", code=1)) == {"privileged-route"}
    manifest = read_json("artifacts/demo/manifest.json")
    del manifest["files"]["allowlist.txt"]
    write("artifacts/demo/manifest.json", manifest)
    assert rules(amac_json("check", code=1)) == {"edited", "privileged-route", "ungranted-tool"}


def test_another_agents_artifact_is_no_rollback(compiled):
    shutil.copytree("artifacts/demo-reviewer", AUTHOR, dirs_exist_ok=True)
    assert "edited" in rules(amac_json("check", code=1))


def test_an_orphan_goes_and_the_users_own_files_stay(compiled):
    write("artifacts/demo-reviewer/notes.md", "mine")
    write("artifacts/mine/manifest.json", "{}")
    edit("equipo.json", ', "demo-reviewer"', "")
    edit("amac.yaml", "  demo-reviewer: reviewer\n", "")
    assert rules(amac_json("check", code=1)) == {"orphaned"}
    amac("compile")
    assert (tree("artifacts/demo-reviewer"), tree("artifacts/mine")) == (
        {"notes.md": b"mine"},
        {"manifest.json": b"{}"},
    )
    amac("check")


def test_a_manifest_cannot_make_compile_delete_elsewhere(compiled):
    files = {"../../amac.yaml": "0" * 64}
    write(
        "artifacts/x/manifest.json",
        {"format_version": 1, "agent": "x", "role": "r", "runtime": "pi", "files": files},
    )
    amac("compile", "--force")
    assert Path("amac.yaml").exists()


def test_losing_the_policy_is_an_error(compiled):
    Path("amac.yaml").unlink()
    assert "there is none now" in amac("check", code=1)
    assert "there is none now" in amac("compile", code=1)
    amac("compile", "--force")
    amac("check")


@pytest.mark.parametrize(
    ("file", "old"), [("artifacts.lock", "version = 1"), (f"{AUTHOR}/manifest.json", 'version": 1')]
)
def test_a_later_format_is_refused_not_rewritten(compiled, file, old):
    edit(file, old, old[:-1] + "2")
    assert "upgrade amac" in amac("compile", "--force", code=1)


def test_a_clone_with_autocrlf_passes(repository):
    git("clone", "-c", "core.autocrlf=true", ".", "../clone")
    assert b"\r\n" in Path(f"../clone/{AUTHOR}/allowlist.txt").read_bytes()
    amac("check", "--strict", "--team", "../clone/equipo.json")
    amac("compile", "--fail-on-change", "--team", "../clone/equipo.json")


@pytest.mark.parametrize("path", [AUTHOR, "artifacts"])
def test_a_rollback_warns_and_survives_other_compiles(repository, path):
    change("[edit, write,", "[grep, write,")
    roll_back(path)
    [warning] = amac_json("check")["findings"]
    assert "has `edit`, which the policy no longer grants; it lacks `grep`" in warning["message"]
    amac("check", "--strict", code=1)
    edit("amac.yaml", "allow: [cb_task_review]", "allow: [cb_task_review, ls]")
    assert agent(amac_json("compile"), "demo-author")["state"] == "rolled back"
    assert "edit" in allowlist("demo-author")
    assert "does not grant" in amac("explain", "demo-author", "edit")
    amac("compile", "--force", "--agent", "demo")
    assert "back: `grep`; gone: `edit`" in amac("compile", "--force", "--agent", "demo-author")
    amac("check", "--strict")


def test_a_change_to_the_agent_ends_its_rollback(repository):
    change("[edit, write,", "[grep, write,")
    roll_back()
    edit("amac.yaml", "[grep,", "[grep, ls,")
    assert "ended the rollback of `demo-author`; back: `grep`, `ls`" in amac("compile")


@pytest.mark.parametrize(
    ("rule", "edits"),
    [
        ("denied-tool", [("allow: [edit, write,", "deny: edit\n    allow: [write,")]),
        (
            "cap",
            [
                ("allow: [edit,", "cap: 7\n    deny: []\n    allow: [edit,"),
                ("extends: subagente  ", "extends: lean  "),
                ("roles:", "roles:\n  lean: {allow: [read, codemode]}"),
            ],
        ),
        (
            "policy-rule",
            [
                ("[edit, write,", "[write,"),
                ("rules:", "rules:\n  - {name: n, reach: edit, only: []}"),
            ],
        ),
        ("privileged-route", [("[edit, write,", "[write,"), ("catalogs: []", "catalogs: pi.yaml")]),
    ],
)
def test_a_rollback_that_breaks_todays_policy_is_refused(repository, rule, edits):
    write("pi.yaml", "version: 1\ncatalog: pi\ntools: {edit: {access: admin}}")
    for old, new in edits[:-1]:
        edit("amac.yaml", old, new)
    change(*edits[-1])
    roll_back()
    assert rules(amac_json("check", code=1)) == {rule}
    assert "ended the rollback" in amac("compile")
    amac("check", "--strict")


def test_half_a_rollback_prints_the_whole_folder_command(repository):
    change("[edit, write,", "[write,")
    roll_back(f"{AUTHOR}/allowlist.txt")
    assert f"git checkout REV -- {AUTHOR}`" in amac("check", code=1)
    amac("compile", code=1)
    roll_back(f"{AUTHOR}/manifest.json")
    assert f"git checkout REV -- {AUTHOR}`" in amac("check", code=1)


def test_a_helper_left_behind_does_not_count(repository):
    change("demo-reviewer: reviewer", "demo-reviewer: {role: reviewer, helper: mini}")
    roll_back("artifacts/demo-reviewer")
    write("artifacts/demo-reviewer/helper.txt", "bash\n")
    assert [each["rule"] for each in amac_json("check")["findings"]] == ["rolled-back"]


def test_revert_gives_back_the_old_bytes(repository):
    before = tree()
    change("{role: author, helper: mini}", "reviewer")
    assert not Path(f"{AUTHOR}/helper.txt").exists()
    git("revert", "--no-edit", "HEAD")
    amac("compile", "--fail-on-change")
    assert tree() == before


def test_branches_that_change_different_agents_merge(repository):
    git("switch", "-c", "other")
    change("[edit, write,", "[edit, ls, write,")
    git("switch", "main")
    change("allow: [cb_task_review]", "allow: [cb_task_review, grep]")
    git("merge", "--no-edit", "other")
    amac("check", "--strict")


def test_compile_settles_a_conflict_and_keeps_other_rollbacks(repository):
    change("allow: [cb_task_review]", "allow: [cb_task_review, grep]")
    roll_back("artifacts/demo-reviewer")
    commit()
    git("switch", "-c", "other")
    change("[edit, write,", "[edit, ls, write,")
    git("switch", "main")
    change("[web_search,", "[find, web_search,")
    assert "CONFLICT" in git("merge", "other", ok=False)
    assert "merge conflict" in amac("check", code=1)
    amac("compile")
    assert {"ls", "find"} <= allowlist("demo-author")
    assert [each["agent"] for each in amac_json("check")["findings"]] == ["demo-reviewer"]


def test_compiles_at_the_same_time_take_turns_wherever_they_were_started(compiled):
    expected = tree()
    shutil.rmtree("artifacts")
    runs = []
    for number in range(4):
        temporary = write(f"../tmp-{number}/.keep", "").parent.resolve()
        environment = os.environ | {"TMPDIR": str(temporary)}
        runs.append(
            subprocess.Popen([*AMAC, "compile"], stdout=subprocess.DEVNULL, env=environment)
        )
    assert [run.wait() for run in runs] == [0] * 4
    assert tree() == expected


@pytest.mark.parametrize("file", ["artifacts.lock", "artifacts/demo/manifest.json"])
def test_a_byte_order_mark_in_amacs_own_records_changes_nothing(compiled, file):
    write(file, b"\xef\xbb\xbf" + Path(file).read_bytes())
    amac("check", "--strict")


@pytest.mark.parametrize("folder", ["artifacts/demo-reviewer", "artifacts", "."])
def test_a_folder_that_cannot_be_written_stops_compile_before_it_writes(compiled, folder):
    edit("amac.yaml", "  reviewer:\n", "  reviewer:\n    listing_tokens: 1\n")
    before = tree()
    # Root may write anywhere, unless it gives that up.
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    Path(folder).chmod(0o555)
    done = subprocess.run([*as_a_user, *AMAC, "compile"], capture_output=True, text=True)
    Path(folder).chmod(0o755)
    assert (done.returncode, tree()) == (2, before)
    assert f"{Path(folder).resolve().name}`: permission denied" in done.stderr


def test_a_path_that_the_locale_cannot_write_is_a_plain_error():
    write("amac.yaml", "version: 1\nagents: {a: {role: amm, runtime: mcp, body: diseño}}")
    amac("compile")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*AMAC, "audit"], capture_output=True, text=True, env=ascii_only)
    assert (done.returncode, "PYTHONUTF8=1" in done.stderr) == (2, True)


def test_the_lock_records_a_team_file_of_another_name(team):
    shutil.copy("equipo.json", 'the "first".json')
    amac("compile", "--team", 'the "first".json')
    assert tomllib.loads(Path("artifacts.lock").read_text())["team"] == 'the "first".json'
    amac("check")
    write("equipo.json", read_json("equipo.json") | {"oficinas": ["demo-author"]})
    assert rules(amac_json("compile", code=1)) == {"other-team"}
    Path('the "first".json').unlink()
    assert "removed the artifact of" in amac("compile")
    assert "team" not in tomllib.loads(Path("artifacts.lock").read_text())
