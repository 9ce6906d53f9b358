"""A policy that is split over files is the same policy."""

import shutil
from pathlib import Path

import pytest
import yaml

from support import amac, amac_json, commit, edit, errors, git, policy, tree, use_example, write


def split():
    """One file a role, and the rules two includes down."""
    whole = yaml.safe_load(Path("amac.yaml").read_text())
    for name, role in whole.pop("roles").items():
        write(f"roles/{name}.yaml", yaml.safe_dump({"version": 1, "roles": {name: role}}))
    write("more/index.yaml", "include: [checks/**/*.yaml, ../roles/*.yaml]")
    write("more/checks/deep/rules.yaml", yaml.safe_dump({"rules": whole.pop("rules")}))
    write("more/checks/catalogs.yaml", yaml.safe_dump({"catalogs": whole.pop("catalogs")}))
    write("amac.yaml", yaml.safe_dump(whole | {"include": ["roles/*.yaml", "more/index.yaml"]}))


def test_splitting_changes_no_byte_and_no_safeguard():
    use_example("large-team")
    git("init")
    commit()
    before = tree("artifacts")
    split()
    amac("check", "--strict")
    shutil.rmtree("artifacts")
    amac("compile")
    assert tree("artifacts") == before
    assert "no surface has changed" in amac("diff", "--no-weakening")
    amac("validate", "amac.yaml", "roles/reviewer.yaml", "more/checks/deep/rules.yaml")
    assert "not in the policy" not in amac(
        "catalog", "classify", "tickets", "list", "--effect", "read"
    )


def test_every_location_is_in_the_right_file(compiled):
    split()
    edit("roles/author.yaml", "- edit", "- cb_task_review")
    found = errors(amac_json("compile", code=1))
    assert {(each["file"], each["line"]) for each in found} == {("roles/author.yaml", 4)}
    assert "--> more/checks/deep/rules.yaml:" in amac("compile", code=1)
    edit("roles/author.yaml", "allow:", "alow:")
    assert [
        (each["file"], each["line"]) for each in errors(amac_json("validate", "amac.yaml", code=1))
    ] == [("roles/author.yaml", 3)]


def test_diff_and_rollback_read_the_files_of_that_revision(repository):
    split()
    commit()
    Path("more/checks/deep/rules.yaml").unlink()
    edit("roles/author.yaml", "- edit", "- ls")
    amac("compile")
    commit()
    assert amac("diff", "HEAD~", "--no-weakening", code=1).count("is removed") == 2
    git("checkout", "HEAD~", "--", "artifacts/demo-author")
    assert "rolled back" in amac("check")


@pytest.mark.parametrize(
    ("main", "other", "file", "says"),
    [
        (
            "include: other.yaml\nroles: {r: {}}",
            "roles: {r: {}}",
            "other.yaml",
            "role `r` is defined twice",
        ),
        (
            "include: other.yaml\nagents: {demo: lider}",
            "agents: {demo: lider}",
            "other.yaml",
            "agent `demo`",
        ),
        (
            "include: other.yaml",
            "include: amac.yaml",
            "other.yaml",
            "amac.yaml -> other.yaml -> amac.yaml",
        ),
        ("include: other.yaml", "include: ./other.yaml", "other.yaml", "includes itself"),
        ("include: r*.yaml", "", "amac.yaml", "no file matches `r*.yaml`"),
        ("include: roles/*.yaml", "", "amac.yaml", "cannot read `roles`"),
        ("include: missing.yaml", "", "amac.yaml", "cannot read `missing.yaml`"),
        ("include: .", "", "amac.yaml", "is a directory"),
        ("include: other.yaml", "version: 2", "other.yaml", "must be `1`"),
        ("include: other.yaml", "roles: [", "other.yaml", "YAML"),
    ],
)
def test_a_faulty_include(team, main, other, file, says):
    policy(main)
    write("other.yaml", other)
    [error] = errors(amac_json("compile", code=1))
    assert (error["file"], says in error["message"]) == (file, True), error


@pytest.mark.parametrize(
    ("pattern", "link"),
    [("p/*.yaml", "p/org.yaml"), ("p/*/own.yaml", "p/org"), ("p/**/*.yaml", "p/a/org")],
)
def test_a_glob_fails_on_a_symlink_that_leads_nowhere(team, pattern, link):
    policy(f"include: {pattern}")
    for file in ("p/own.yaml", "p/a/own.yaml"):
        write(file, "roles: {}")
    Path(link).symlink_to("missing")
    assert f"cannot read `{link}`" in amac("compile", code=1)


def test_a_glob_fails_on_a_submodule_that_is_not_checked_out(team):
    policy("include: p/**/*.yaml")
    write("p/own.yaml", "roles: {}")
    Path("p/org").mkdir()
    git("init")
    amac("compile")
    write(".gitmodules", '[submodule "org"]\n\tpath = p/org\n')
    assert "the submodule is not checked out" in amac("compile", code=1)


def test_a_double_star_follows_symlinks_and_visits_each_folder_once():
    policy("include: packages/**/agents.yaml")
    write("elsewhere/agents.yaml", "agents: {far: {runtime: mcp}}")
    for name in "abc":
        write(f"packages/{name}/agents.yaml", f"agents: {{{name}: {{runtime: mcp}}}}")
        for other in "abc":
            Path(f"packages/{name}/{other}").symlink_to(f"../{other}")
    Path("packages/far").symlink_to("../elsewhere")
    assert {each["name"] for each in amac_json("compile")["agents"]} == {"a", "b", "c", "far"}
