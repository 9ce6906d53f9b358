"""What a pull request's checks and a commit's hooks rely on."""

import json
import re
import shlex
from importlib.metadata import version
from pathlib import Path

import jsonschema
import pytest
import yaml

from amac.model.ids import DESCRIPTIONS
from support import ROOT, amac, amac_json, commit, edit, errors, git, use_example, write

SARIF_SCHEMA = (
    ROOT / ".ci/node/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
)


def sarif_run(*args, code=1):
    [run] = json.loads(amac(*args, "--format", "sarif", code=code))["runs"]
    return run


@pytest.fixture
def in_a_subfolder(monkeypatch):
    """A team that breaks a rule, two folders below the repository's root."""
    git("init")
    Path("teams/my team").mkdir(parents=True)
    monkeypatch.chdir("teams/my team")
    use_example("team")
    edit("amac.yaml", "[edit,", "[cb_task_update, edit,")


@pytest.mark.parametrize(
    ("folder", "team"),
    [
        (".", "equipo.json"),
        ("../..", "teams/my team/equipo.json"),
        ("artifacts", "../equipo.json"),
        ("../../..", "work/teams/my team/equipo.json"),
    ],
)
def test_paths_start_at_the_repositorys_root(in_a_subfolder, monkeypatch, folder, team):
    monkeypatch.chdir(folder)
    files = {"teams/my team/amac.yaml", "teams/my team/artifacts/demo-author/manifest.json"}
    uris = re.findall(r'"uri": "(.*?)"', json.dumps(sarif_run("check", "--team", team)))
    assert set(uris) == {file.replace(" ", "%20") for file in files}
    annotations = amac("check", "--team", team, "--format", "github", code=1)
    assert set(re.findall(r"file=(.*?),", annotations)) == files


def test_sarif_describes_the_driver_and_each_rule(in_a_subfolder):
    driver = sarif_run("check")["tool"]["driver"]
    assert driver["version"] == version("amac-compiler")
    assert "stale" in [rule["id"] for rule in driver["rules"]]
    for rule in driver["rules"]:
        description = DESCRIPTIONS[rule["id"]]
        assert rule["shortDescription"]["text"] == description.title
        assert rule["fullDescription"]["text"] == description.explanation
        assert f"amac explain --rule {rule['id']}" in rule["help"]["text"]


@pytest.mark.parametrize(
    ("args", "code"),
    [(["check"], 1), (["validate", "amac.yaml"], 0), (["check", "--policy", "absent.yaml"], 2)],
)
def test_sarif_fits_its_schema(in_a_subfolder, args, code):
    if not SARIF_SCHEMA.exists():
        pytest.skip("the SARIF schema comes with @microsoft/jest-sarif, which `tests/run` installs")
    log = json.loads(amac(*args, "--format", "sarif", code=code))
    jsonschema.validate(log, json.loads(SARIF_SCHEMA.read_bytes()))


@pytest.mark.parametrize("command", ["check", "compile"])
@pytest.mark.parametrize(
    "file", ["artifacts/demo/allowlist.txt", "artifacts/demo/manifest.json", "artifacts.lock"]
)
def test_an_untracked_file_fails(repository, command, file):
    write("artifacts/notes.txt", "The user's own file need not be tracked.")
    amac(command, "--tracked")
    git("rm", "--cached", file)
    amac(command)
    [found] = errors(amac_json(command, "--tracked", code=1))
    assert (found["rule"], found["file"]) == ("untracked", file)
    git(*shlex.split(re.search(r"`git (.*?)`", found["help"])[1]))
    amac(command, "--tracked")


def test_an_ignored_or_only_announced_artifact_is_untracked(in_a_subfolder):
    edit("amac.yaml", "[cb_task_update, edit,", "[edit,")
    write(".gitignore", "*.txt\n")
    commit()
    assert "failed: 1 error" in amac("check", "--tracked", code=1)
    git("add", "--force", "--intent-to-add", "artifacts")
    assert len(errors(amac_json("check", "--tracked", code=1))) == 3
    git("add", "--force", "artifacts")
    amac("check", "--tracked")


def test_tracked_needs_a_repository(compiled):
    assert "not a git repository" in amac("check", "--tracked", code=2)
    write(".git/HEAD", "")
    assert "git refuses: not a git repository" in amac("check", "--tracked", code=2)


def test_artifacts_outside_the_repository_are_said_to_be(repository):
    amac("compile", "--out", "../elsewhere")
    assert "outside this git repository" in amac("check", "--tracked", "--out", "../elsewhere")


@pytest.mark.parametrize(
    "text",
    [
        "apiVersion: backstage.io/v1alpha1\nkind: Component\n---\nkind: API\n",
        "version: 1\ncatalog:\n  react: ^18\n",
        "catalog: sales\nversion: 1.2\n",
        "{{ a template }}: [",
        "",
    ],
)
def test_another_tools_catalog_is_left_alone(compiled, text):
    write("catalogs/theirs.yaml", text)
    assert "was skipped" in amac("validate", "--skip-foreign", "catalogs/theirs.yaml")
    amac("validate", "catalogs/theirs.yaml", code=1)


@pytest.mark.parametrize(
    "text", ["version: 1\ncatalog: x\ntools: [", "catalog: x\ntools: {a: {access: nobody}}\n"]
)
def test_a_broken_catalog_of_ours_is_still_refused(text):
    write("catalogs/x.yaml", text)
    amac("validate", "--skip-foreign", "catalogs/x.yaml", code=1)


def test_a_catalog_that_the_policy_lists_is_ours_whatever_it_holds(compiled):
    write("catalogs/x.yaml", "version: 1\ncatalogue: x\n")
    edit("amac.yaml", "catalogs: []", "catalogs: [catalogs/x.yaml]")
    amac("validate", "--skip-foreign", "catalogs/x.yaml", code=1)


def test_the_documented_workflow_fits_githubs_schema():
    from check_jsonschema.builtin_schemas import get_builtin_schema

    page = (ROOT / "docs" / "ci.md").read_text(encoding="utf-8")
    [text] = re.findall(r"(?ms)^```yaml file=\S+\n(.*?)^```", page)
    # YAML 1.1 reads the key `on` as true.
    workflow = yaml.safe_load(text.replace("\non:", '\n"on":'))
    jsonschema.validate(workflow, get_builtin_schema("vendor.github-workflows"))
