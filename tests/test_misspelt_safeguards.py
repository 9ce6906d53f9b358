"""A path or a command that is spelt as a shell or a host would spell it binds nothing, and fails."""

from pathlib import Path

import pytest

from support import amac, amac_json, errors, write


def with_role(**role):
    agents = {"a": {"role": "r", "host": "claude-code"}}
    write("amac.yaml", {"version": 1, "roles": {"r": {"commands": {}, **role}}, "agents": agents})


def verdict(path, agent="a"):
    return amac_json("explain", agent, "--read", str(path))["verdict"]


@pytest.mark.parametrize(
    ("path", "says"),
    [
        ("$HOME/.ssh", "has a variable in it"),
        ("~root/.ssh", "is not expanded"),
        ("../other/", "has `..` in it"),
        ("*.{pem,key}", "has braces"),
        ("secrets\\keys", "is a Windows path"),
        ("Read(.env)", "is a host's rule"),
        ("!public", "takes paths out again"),
        (".env, secrets/", "has a stray blank"),
        (".env secrets/", "seems to be several paths"),
        ("secrets/ keys/", "seems to be several paths"),
        ("secrets *.pem", "seems to be several paths"),
        ("/etc/passwd", "could be the machine's folder"),
        ("/home/me/project/.env", "could be the machine's folder"),
        ("/tmp/", "could be the machine's folder"),
        (".env/", "matches only a folder"),
        ("/.env/", "matches only a folder"),
    ],
)
@pytest.mark.parametrize("key", ["hidden", "read_only"])
def test_a_path(key, path, says):
    write(".env", "")
    with_role(files={key: [path]})
    [error] = errors(amac_json("compile", code=1))
    assert says in error["message"] and error["help"]


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("My Documents/", "My Documents/a"),
        (".old\\ keys", ".old keys"),
        ("./tmp/", "tmp/a"),
        ("/templates/", "templates/a"),
        ("//etc/passwd", "/etc/passwd"),
    ],
)
def test_the_spelling_that_the_help_gives_hides_the_file(pattern, path):
    with_role(files={"hidden": [pattern]})
    amac("compile")
    assert verdict(path) == "refused"


def test_init_keeps_a_rule_on_the_projects_own_tmp():
    Path("tmp").mkdir()
    write(".claude/settings.json", {"permissions": {"deny": ["Read(./tmp/**)"]}})
    amac("init")
    amac("compile")
    assert [verdict(path, "coder") for path in ("tmp/a", "src/tmp/a")] == ["refused", "allowed"]


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("Bash(git push:*)", "is a host's rule"),
        ("git push:*", "ends in `:*`"),
        ("curl | sh", "joins commands"),
        ("git push, curl", "seems to be several commands"),
        ("git psuh", "binds nothing"),
        ("FOO=1 make", "starts with a variable"),
    ],
)
def test_a_command(command, says):
    with_role(commands={"deny": [command]})
    [error] = errors(amac_json("compile", code=1))
    assert says in error["message"] and error["help"]
