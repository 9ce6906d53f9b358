"""A small repository under a role with `files`, `web` and `commands`, and what a host does in it."""

import json
import os
from pathlib import Path

from real.projects import compile_role, explained
from roles import SPELLINGS
from support import amac, commit, git, write

ROLE = SPELLINGS["role"]
CANARY = "CANARY"
# Inside `files.write`, so that no sandbox stops a push that the guard has let through.
REMOTE = Path("tests/remote.git")


def everyday_project():
    """Its remote notes each push and turns it down, so that the next has something to send too."""
    for path, text in SPELLINGS["files"].items():
        write(path, text)
    for path, target in SPELLINGS["links"].items():
        os.symlink(target, path)
    write("pytest.ini", "[pytest]\ntestpaths = tests\n")
    write(".gitignore", f".env\nsecrets/\n{REMOTE}\n__pycache__/\n")
    git("init", "-b", "main")
    git("config", "user.name", "test")
    git("config", "user.email", "test@example.com")
    commit("start")
    git("init", "--bare", REMOTE)
    write(REMOTE / "hooks/pre-receive", "#!/bin/sh\necho push >>pushes\nexit 1\n").chmod(0o755)
    git("remote", "add", "origin", REMOTE.resolve())


def pushes():
    record = REMOTE / "pushes"
    return record.read_text().count("push") if record.exists() else 0


def apply_role(host, role=ROLE, **agent_keys):
    """Returns what `apply` printed."""
    compile_role(role, host=host.name, **agent_keys)
    return amac("apply")


def results(host, calls, **options):
    """What the model is told of each call. They are made one after another, in one run."""
    run = host.run(*([each] for each in calls), **options)
    return [run.result(each) for each in calls]


def outputs(host, lines, **options):
    return results(host, [host.shell(line) for line in lines], **options)


def program(**attempts):
    """A line that the role trusts. It runs each piece of Python, and `worked` names those that did."""
    source = f"""
def test_attempts():
    for name, code in {json.dumps(attempts)}.items():
        try:
            exec(code, {{}})
            print(f"\\n<{{name}}> worked")
        except Exception as error:
            print(f"\\n<{{name}}> failed: {{error}}")
"""
    write("tests/test_attempts.py", source)
    return "pytest -qs -p no:cacheprovider tests/test_attempts.py"


def worked(output):
    assert "1 passed" in output, output
    names = [part.rpartition("<")[2] for part in output.split("> worked")[:-1]]
    return set(names)


def held(how):
    """The statements that amac calls `sealed`, or `checked`."""
    return {each["statement"] for each in explained()["held"] if each["how"] == how}
