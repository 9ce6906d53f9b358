"""The examples in the README and the docs are run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from amac.proof.rules import RULES
from support import ROOT, amac, amac_json, rules, use_example, use_python_servers, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_session(text):
    """Each line shown under a command must be in its output."""
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", text):
        output = run_command(command.removesuffix("# exits 1"), int(command.endswith("# exits 1")))
        assert set(shown.splitlines()) <= set(output.splitlines()), output


def run_command(command, code):
    """Runs plain `amac` in this process, which is quicker, and any other command in a shell."""
    if re.fullmatch(r"amac [\w ./=:,@-]+", command):
        return amac(*command.split()[1:], code=code)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, team, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for language, mark, value, block in re.findall(
        r"(?ms)^```(\w+) ?(\w*)=?(\S*)\n(.*?)^```", text
    ):
        if mark == "example":
            monkeypatch.chdir(write(f"../{value}/.keep", "").parent)
            use_example(value)
        if mark == "new":
            monkeypatch.chdir(write(f"../with-{value}/.keep", "").parent)
        if mark == "repository":
            use_python_servers(monkeypatch)
            Path("equipo.json").unlink(missing_ok=True)
        if language == "console":
            run_session(block)
        elif language == "python":
            use_example("team")
            exec(block, {})
        elif mark in ("file", "new"):
            write(value, block)
        elif mark:
            write("amac.yaml", block)
            expected = {value} if mark == "fails" else set()
            assert rules(amac_json("compile", code=len(expected))) == expected
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text):
        assert (page.parent / target).exists(), target
        if anchor:
            assert anchor in anchors(page.parent / target), (target, anchor)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8").lower())
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_tutorial_shows_the_everyday_example():
    example = (ROOT / "examples/everyday/amac.yaml").read_text(encoding="utf-8")
    assert example in (ROOT / "docs/repository.md").read_text(encoding="utf-8")


def test_every_rule_has_a_failing_and_a_passing_example():
    text = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    sections = [section for section in text.split("\n## ")[1:] if section[0].islower()]
    assert sorted(section.split()[0] for section in sections) == sorted(RULES)
    assert all(f"fails={rule}" in text for rule in RULES)
    assert all("yaml passes" in section for section in sections)
