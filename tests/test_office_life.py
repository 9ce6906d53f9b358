"""An office is hired, renamed and retired."""

import re
import shutil
from pathlib import Path

from support import amac, amac_json, commit, edit, errors, git, read_json, tree, write
from test_rollout import apply, audit, session

MEASURE = ("measure", "--team", "equipo.json", "--base", "base")


def rename(old, new):
    """As an operator does it: the folder, both cards, and the name inside each file."""
    Path("base", old).rename(f"base/{new}")
    for body in ("boss", new):
        Path(f"base/{body}/.pi/agents/{old}.md").rename(f"base/{body}/.pi/agents/{new}.md")
    inside = [f"base/{new}/{name}" for name in (".env", ".pi/APPEND_SYSTEM.md")]
    for path in map(Path, ["equipo.json", "amac.yaml", *inside, *Path("base").rglob(f"{new}.md")]):
        text = re.sub(rf"\b{old}\b", new, path.read_text())
        path.write_text(text.replace(old.upper(), new.upper()))
    amac("compile")


def offices(names):
    write("equipo.json", read_json("equipo.json") | {"oficinas": names}).chmod(0o644)


def first_request_changes():
    return {
        each["body"]: each["metrics"]["median_first_request_tokens"]["percent_change"]
        for each in amac_json(*MEASURE)["comparisons"]
    }


def test_each_office_is_compared_with_its_own_past(adopted):
    session("scribe", 4000)
    session("editor", 12000)
    apply("scribe")
    session("scribe", 3000)
    assert first_request_changes() == {"scribe": -25}
    assert "no `apply` is recorded for `editor`" in amac(*MEASURE)


def test_a_rename_keeps_the_history_and_the_undo(adopted):
    original = tree("base/scout/.pi")
    session("scout", 4000)
    apply()
    edit("amac.yaml", "  like_scout:\n", "  like_scout:\n    listing_tokens: 9\n")
    amac("compile")
    apply()
    rename("scout", "ranger")
    before = tree("base")
    assert "`ranger` has the files of `scout`" in apply("--dry-run")
    assert tree("base") == before
    assert "retiring" not in apply()
    audit("--strict")
    session("ranger", 3000)
    assert first_request_changes() == {"ranger": -25}

    apply("--undo", "ranger")
    apply("--undo", "ranger")
    assert tree("base/ranger/.pi") == {
        name.replace("scout", "ranger"): data.replace(b"scout", b"ranger")
        for name, data in original.items()
    }
    assert not [*Path("base").glob("scout"), *Path("base/boss").rglob("scout.md")]


def test_two_alike_that_are_renamed_at_once_are_not_guessed_at(deployed):
    rename("editor", "one")
    rename("scribe", "two")
    assert "takes over" not in apply()
    session("one", 3000)
    assert "no `apply` is recorded for `one`" in amac(*MEASURE)


def test_diff_shows_a_rename(adopted):
    git("init")
    commit()
    rename("scout", "ranger")
    report = amac_json("diff", "--no-new-access")
    assert [(each["name"], each["status"]) for each in report["agents"]] == [("ranger", "renamed")]
    assert "it was `scout`" in amac("diff")


def test_retiring_names_the_master_card_and_the_key(deployed):
    key = re.search(r"\w+_SCOUT", Path("base/scout/.env").read_text())[0]
    offices(["editor", "scribe"])
    write("amac.yaml", re.sub(r"(?m)^  (scout:|- .*scout).*\n", "", Path("amac.yaml").read_text()))
    shutil.rmtree("base/scout")
    amac("compile")
    [line] = [each for each in apply().splitlines() if "retiring" in each]
    assert f"`{key}`" in line and "`base/boss/.pi/agents/scout.md`" in line


def test_one_apply_lists_all_that_a_new_office_lacks(deployed):
    offices(["editor", "scout", "scribe", "new"])
    amac("compile")
    found = errors(amac_json("apply", "--base", "base", code=1))
    in_its_folder = [
        "",
        "/.env",
        "/.pi/oficina-body",
        "/.pi/APPEND_SYSTEM.md",
        "/.pi/agents/new.md",
    ]
    assert {each["file"] for each in found} == {
        "base/boss/.pi/agents/new.md",
        *(f"base/new{name}" for name in in_its_folder),
    }
