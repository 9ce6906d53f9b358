"""The published hooks, installed by the real pre-commit from a local git URL."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import ROOT, amac, commit, edit, git, write


@pytest.fixture
def hooked(repository, monkeypatch):
    source = Path("../source").resolve()
    for name in ("compiler", "schemas", "catalogs"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, source)
    for args in (["init"], ["add", "-A"], ["commit", "-m", "release"], ["tag", "v0"]):
        git("-C", source, *args)
    # pip needs the user's own configuration to find its packages.
    monkeypatch.setenv("PRE_COMMIT_HOME", str(Path.home() / "pre-commit"))
    monkeypatch.setenv("HOME", os.environ["REAL_HOME"])
    published = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    hooks = [{"id": hook["id"]} for hook in published]
    # The team's bodies are not on this machine, so there is nothing of theirs to audit.
    next(hook for hook in hooks if hook["id"] == "amac-audit")["args"] = ["."]
    write(
        ".pre-commit-config.yaml",
        {"repos": [{"repo": source.as_uri(), "rev": "v0", "hooks": hooks}]},
    )
    write("catalogs/ext.yaml", "version: 1\ncatalog: ext\nkind: host\n")
    write("web/catalogs/spring.yaml", "title: Spring sale\n")
    edit("amac.yaml", "catalogs: []", "catalogs: [catalogs/ext.yaml]")
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True)
    assert commit().count("Passed") == 4


def refused():
    git("add", "-A")
    output = git("commit", "-m", "bad", ok=False)
    git("reset", "--hard")
    git("clean", "-fd")
    return output


def test_the_daily_loop(hooked):
    edit("amac.yaml", "[edit,", "[plan_submit, edit,")
    assert "error[policy-rule]" in refused()

    edit("amac.yaml", "[edit,", "[ls, edit,")
    assert "error[stale]" in refused()

    Path("catalogs/ext.yaml").unlink()
    assert "cannot read catalog" in refused()

    edit("equipo.json", '"demo-reviewer"', '"demo-reviewer", "demo-new"')
    assert "have been rewritten" in refused()

    write("body/.pi/cerebro-surface.json", {"$schema": "x", "mode": "ama"})
    assert "falls back to traditional mode" in refused()

    edit("equipo.json", '"demo-reviewer"', '"demo-reviewer", "demo-new"')
    amac("compile")
    assert git("commit", "-am", "without the new folder", ok=False).count("error[untracked]") == 2
    commit()

    edit("amac.yaml", "[edit,", "[ls, edit,")
    amac("compile")
    commit()
    git("checkout", "HEAD~", "--", "artifacts/demo-author")
    assert "warning[rolled-back]" in commit("roll back")
