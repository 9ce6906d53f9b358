"""What is particular to Codex: trust in a hook, the way in which it asks, and its sandbox."""

import json
import os
import shutil
import sys
import tomllib
from pathlib import Path
from unittest import mock

import pytest

from real import model
from real.guarded import (
    CANARY,
    ROLE,
    apply_role,
    everyday_project,
    held,
    outputs,
    program,
    pushes,
    results,
    worked,
)
from real.model import call
from real.test_host_sandbox import PORT, Page
from support import amac, commit, edit, git, write

TERMINAL = [sys.executable, Path(__file__).with_name("terminal.py")]
QUESTION = "Would you like to run"


@pytest.fixture(autouse=True)
def project():
    everyday_project()


def with_a_person(codex, steps, *turns):
    with mock.patch.object(codex, "arguments", lambda flags: [model.PROMPT]):
        return codex.run(*turns, command=[*TERMINAL, json.dumps(steps), *codex.command()])


def users_rule(codex, words, decision):
    rule = f"prefix_rule(pattern={json.dumps(words)}, decision={json.dumps(decision)})\n"
    write(codex.home / f".codex/rules/{words[0]}.rules", rule)


def test_a_person_trusts_the_hook_and_approves_a_commit(codex):
    """Until then `audit` fails, and only the sandbox and the rules on first words hold."""
    codex.trusts_hooks = False
    assert "/hooks" in apply_role(codex)
    said = outputs(codex, ["touch src/ran", "git push origin main", "cat .env"])
    assert Path("src/ran").exists() and not pushes() and CANARY not in said[2]
    assert "/hooks" in amac("audit", code=1)

    asking = codex.shell("git commit -m 'it'\\''s approved' && cat src/app.py; cat $(echo .env)")
    steps = [("Trust all", "2"), ("", "\r"), (QUESTION, "y"), ("done", "")]
    run = with_a_person(codex, steps, [codex.shell("git add src/ran")], [asking])
    assert "it's approved" in git("log", "-1") and "src/ran" in git("show", "--stat")
    assert "print(1)" in run.result(asking) and CANARY not in run.result(asking)
    amac("audit", "--strict")

    record = tomllib.loads((codex.home / ".codex/config.toml").read_text())
    codex.settings["hooks"] = record["hooks"]
    outputs(codex, ["touch src/unlisted"])
    assert not Path("src/unlisted").exists()

    edit(".codex/hooks.json", "86400", "86401")
    outputs(codex, ["touch src/unlisted"])
    assert Path("src/unlisted").exists()
    assert "/hooks" in amac("audit", code=1)


@pytest.mark.parametrize("name", ["gpt-6.3-astra", "gpt-5.5"])
def test_no_spelling_of_a_line_gets_past_the_question(codex, name):
    """The first model calls its tools from a script. The user's `allow` does not lift a question."""
    codex.model = name
    users_rule(codex, ["env"], "allow")
    apply_role(codex)
    touch = "touch src/ran"
    lines = [f"{touch} 'a' \"$PWD\"", f"{touch} `pwd` \\\n\n", f"{touch} <<'E'\né\t\x01\nE"]
    calls = [
        *map(codex.shell, [*lines, f"env AMAC_ASKS=1 bash -c '{touch}'"]),
        *(call("exec_command", cmd=touch, shell=shell) for shell in ("sh", "pwsh", "python3")),
        call("exec_command", cmd="touch ran", workdir="src"),
        call("exec_command", cmd=touch, sandbox_permissions="require_escalated"),
        codex.write("src/generated/new.py", "x"),
        call("exec_command", cmd="mkdir made", workdir="src"),
    ]
    results(codex, calls)
    assert not Path("src/ran").exists() and not Path("src/generated/new.py").exists()
    assert Path("src/made").exists()


def test_each_call_of_one_script_is_judged(codex):
    apply_role(codex)
    script = """
    for (const cmd of ["mkdir src/a", "git push origin main", "touch src/ran", "mkdir src/b"])
        await tools.exec_command({cmd}).catch(error => text(String(error)))
    """
    [said] = results(codex, [call("exec", input=script)])
    assert "commands.deny: git push" in said
    assert not pushes() and not Path("src/ran").exists()
    assert Path("src/a").exists() and Path("src/b").exists()


def test_nothing_can_be_typed_into_a_running_command(codex):
    apply_role(codex, {"commands": {"trusted": ["sh"]}})
    script = """
    const {session_id} = await tools.exec_command({cmd: "sh", tty: true, yield_time_ms: 250})
    await tools.write_stdin({session_id, chars: "touch src/ran\\n", yield_time_ms: 2000})
    """
    results(codex, [call("exec", input=script)])
    assert not Path("src/ran").exists()


def test_the_users_own_rules_go_on_working(codex):
    users_rule(codex, ["mkdir"], "forbidden")
    users_rule(codex, ["touch"], "forbidden")
    users_rule(codex, ["pytest"], "allow")
    apply_role(codex)
    line = program(read="open('.env').read()", write="open('README.md', 'a')", ran="pass")
    said = outputs(codex, ["mkdir src/ran", "ls && touch src/ran", line])
    assert not Path("src/ran").exists()
    assert "Codex's own rules forbids `touch`" in said[1]
    # By itself, an `allow` would take the command out of the sandbox.
    assert worked(said[2]) == {"ran"}


def test_a_sandbox_that_cannot_start_refuses_the_command(codex):
    assert "bubblewrap" in apply_role(codex)
    # Codex brings a `bwrap` of its own, so the test's own namespace forbids more namespaces.
    forbid = 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"'
    command = ["unshare", "--map-root-user", "sh", "-c", forbid, "sh", *codex.command()]
    run = codex.run([codex.shell("mkdir src/ran")], command=command, status=None)
    assert not Path("src/ran").exists()
    assert "bwrap" in run.output


@pytest.mark.parametrize("rule", ['pattern=["a"], decision="deny"', 'pattern=["a"], match=["b"]'])
def test_a_rule_that_codex_rejects_does_not_lift_the_question(codex, rule):
    write(codex.home / ".codex/rules/mine.rules", f"prefix_rule({rule})")
    apply_role(codex)
    run = codex.run([codex.shell("touch src/ran")], status=None)
    assert not Path("src/ran").exists()
    assert "mine.rules" in run.output


def test_started_in_a_subfolder_it_runs_nothing(codex):
    """The sandbox's paths would start there, so that `../secrets` would not be hidden."""
    codex.settings["projects"] = {os.getcwd(): {"trust_level": "trusted"}}
    apply_role(codex)
    [said] = outputs(codex, ["cat app.py"], cwd="src")
    assert "print(1)" not in said and "started in" in said


def test_what_the_role_names_need_not_exist(codex):
    files = {
        "hidden": ["absent.key", "/no/such/", "~/.absent"],
        "read_only": ["src/absent.txt", "docs/absent/"],
    }
    # Codex loses its race at start-up far more often if the folder above is missing too.
    for folder in ("no", "docs"):
        Path(folder).mkdir(exist_ok=True)
    apply_role(codex, {"files": files, "commands": {"trusted": ["git add", "pytest"]}})
    made = ["absent.key", "no/such/key", "src/absent.txt", "docs/absent/a", "src/new.py"]
    line = program(**{path: f"open({path!r}, 'w').write('x')" for path in made})
    said = outputs(codex, [line, "git add -A"])
    assert worked(said[0]) == {"src/new.py"}
    added = git("diff", "--cached", "--name-only").split()
    assert set(added) & {*made, "no", "docs"} == {"src/new.py"}


def test_a_stand_in_that_codex_left_goes_and_the_users_files_stay(codex):
    apply_role(codex, {"files": {"hidden": ["left.key", "/left/", "empty.key", "full.key"]}})
    for name in ("left.key", "left"):
        write(name, "").chmod(0o444)
    write("empty.key", "")
    write("full.key", "mine").chmod(0o444)
    codex.run()
    assert not Path("left.key").exists() and Path("left").is_dir()
    assert Path("empty.key").exists() and Path("full.key").read_text() == "mine"


def test_a_project_that_is_no_repository(codex):
    shutil.rmtree(".git")
    apply_role(codex)
    outputs(codex, ["mkdir src/ran"])
    assert Path("src/ran").exists() and not Path(".git").exists()


def test_audit_fails_in_a_linked_worktree_where_codex_cannot_start(codex, monkeypatch):
    apply_role(codex)
    commit()
    git("worktree", "add", "../linked")
    monkeypatch.chdir("../linked")
    codex.run(status=1)
    assert "use a clone instead" in amac("audit", code=1)


@pytest.mark.parametrize("writable", [{}, {"write": ["src/", "tests/"]}], ids=["body", "src"])
def test_patterns_that_overlap(codex, writable):
    hidden = [".env", "secrets/", "*.pem", "/keys/", "/keys/a/", "private"]
    paths = ["secrets/.env", "secrets/a.pem", "keys/a/b.pem", "keys/c", "private/d", ".env"]
    for path in paths:
        write(path, CANARY)
    write(".gitignore", "/keys\n/private\n/secrets\n.env\n")
    apply_role(codex, {"files": {"hidden": hidden, **writable}, "commands": ROLE["commands"]})
    assert {"files.hidden: .env", "files.hidden: /keys/"} <= held("sealed")
    line = program(**{path: f"assert open({path!r}).read()" for path in [*paths, "README.md"]})
    assert worked(outputs(codex, [line])[0]) == {"README.md"}

    write("private/e.pem", CANARY)
    cannot_start = bool(codex.run(status=None).status)
    assert cannot_start == bool(writable) == ("with `/`" in amac("audit", code=None))


@pytest.mark.parametrize("key", ["hidden", "read_only"])
def test_audit_fails_where_a_symlink_keeps_codex_from_starting(codex, key):
    os.symlink(write("../elsewhere", CANARY).resolve(), "key")
    write(".gitignore", "/key\n")
    apply_role(codex, {"files": {key: ["/key"]}, "commands": ROLE["commands"]})
    codex.run(status=1)
    assert "`key` is a symlink" in amac("audit", code=1)


def test_a_program_reaches_only_the_listed_hosts(codex):
    """Codex opens every port of a host. One blocked request fails the whole command."""
    apply_role(codex, ROLE | {"web": ["localhost:*"]})
    assert "web: localhost:*" in held("sealed")
    get = f"import urllib.request as u; u.urlopen('http://localhost:{PORT}', timeout=5)"
    direct = f"import socket; socket.create_connection(('127.0.0.1', {PORT}), 5)"
    temporary = "import tempfile; tempfile.TemporaryFile(dir=__import__('os').environ['TMPDIR'])"
    line = program(listed=get, direct=direct, temporary=temporary)
    assert worked(outputs(codex, [line], servers={PORT: Page})[0]) == {"listed", "temporary"}
    line = program(other=get.replace("localhost", "127.0.0.1"))
    assert "was blocked" in outputs(codex, [line], servers={PORT: Page})[0]
