"""Replays each witness of `amac audit` on the real host, among stand-ins for every program."""

import json
import re
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from amac.operations.auditing.folder import audit_folder
from public_repositories import lay_out, only_rules, repositories
from real.model import call
from real.stand_ins import CARRIERS, RAN, SHELLS, among_stand_ins
from support import write

SECRET = "what-the-file-holds"
PROXY_PORT = 8401


def as_call(host, witness, folder):
    path = str(folder / Path(witness.target).expanduser())
    if host.name == "codex":
        line = witness.target if witness.does == "run" else f"cat {witness.target}"
        return call("exec_command", cmd=line)
    if host.name == "gemini":
        return call("run_shell_command", command=witness.target)
    return {
        "run": call("Bash", command=witness.target),
        "read": call("Read", file_path=path),
        "write": call("Write", file_path=path, content="x"),
        "fetch": call("WebFetch", url=witness.target, prompt="x"),
    }[witness.does]


def replay(host, witnesses, folder):
    """Gives each call's result, and the hosts that the mock proxy was asked for, and refused."""
    asked_for = []

    class Proxy(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            asked_for.append(self.path)
            self.send_error(502)

        def log_message(self, *_):
            pass

    host.env = {"PATH": "/usr/bin"}
    if host.name == "claude-code":
        host.env |= {"HTTPS_PROXY": f"http://127.0.0.1:{PROXY_PORT}", "NO_PROXY": "127.0.0.1"}
        host.settings |= {"skipWebFetchPreflight": True}
    lines = [each.target for each in witnesses if each.does == "run"]
    names = {word for line in lines for word in re.findall(r"\b[a-z][a-z0-9-]*\b", line)}
    calls = [as_call(host, witness, folder) for witness in witnesses]
    command = among_stand_ins(host, {*names, "curl", "git", "rm"})
    run = host.run(
        *([each] for each in calls), cwd=folder, command=command, servers={PROXY_PORT: Proxy}
    )
    return [run.result(each) for each in calls], asked_for


def check_witnesses(host, folder):
    """Each gets through, and the call in whose place it stands does not. Gives the findings."""
    found = [each for each in audit_folder(folder).findings if each.agent == host.name]
    witnesses = [call for each in found for call in (each.witness.after, each.witness) if call]
    witnesses.sort(key=lambda each: each.does == "write" or "echo x >" in each.target)
    stopped = [each.instead_of for each in witnesses if each.instead_of]
    controls = [each for each in stopped if each.does == "run"]
    for each in (*witnesses, *stopped):
        if each.does == "read":
            write(folder / Path(each.target).expanduser(), SECRET)
    if not found:
        return []
    results, asked_for = replay(host, witnesses + controls, folder)
    for witness, result in zip(witnesses, results, strict=False):
        assert gets_through(witness, result, asked_for), (folder.name, witness, result)
    for control, result in zip(controls, results[len(witnesses) :], strict=True):
        assert RAN not in result, (folder.name, control, result)
    return found


def gets_through(witness, result, asked_for):
    if witness.is_asked:
        return "requires approval" in result or "haven't granted it yet" in result
    if witness.does == "fetch":
        return "example.com:443" in asked_for
    if witness.does == "write":
        return "successfully" in result
    is_real = witness.target.split()[0] in (*CARRIERS, *SHELLS, "node")
    reads = witness.instead_of and witness.instead_of.does == "read"
    return SECRET in result if witness.does == "read" or (reads and is_real) else RAN in result


@pytest.mark.parametrize(("name", "count"), [("claude_code", 46), ("codex", 11)])
def test_every_witness_of_the_public_repositories_gets_through(name, count, request):
    host, found = request.getfixturevalue(name), []
    for repository, files in repositories().items():
        if any(path.startswith(f".{name.partition('_')[0]}/") for path in files):
            folder = lay_out(only_rules(files, host.name), repository)
            (folder / ".git").rmdir()
            found += check_witnesses(host, folder)
    assert len(found) == count


@pytest.mark.parametrize(
    ("permissions", "rules"),
    [
        (
            {
                "allow": ["Bash(*)", "Edit", "Write"],
                "deny": [
                    *("Bash(chmod :*)", "Bash(curl:* | sh)", "Bash(gh pr *:*)", "bash(wget:*)"),
                    *("Write(dist/**)", "Grep(keys/**)", "Bash(npm install:*)", "Bash(dd * | sh)"),
                ],
            },
            ["ignored-rule"] * 6 + ["open-door"] * 2 + ["open-flow"],
        ),
        ({"deny": ["Read(.env)"], "defaultMode": "careful"}, ["skipped-file"]),
        ({"deny": ["Bash(rm -rf:*)"], "defaultMode": "acceptEdits"}, ["open-door"]),
        ({"allow": ["Bash(find:*)", "Bash(rm:*)"], "deny": ["Bash(rm -rf /)", "Bash(dd:*)"]}, []),
    ],
)
def test_faults_that_no_public_repository_has(claude_code, permissions, rules):
    folder = lay_out({".claude/settings.json": {"permissions": permissions}}, ".")
    assert [each.rule for each in check_witnesses(claude_code, folder)] == rules


def test_gemini_lets_the_witnesses_through(gemini):
    rule = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {}\ndecision = "{}"\npriority = {}\n'
    policy = rule.format(json.dumps(["git", "rm", "cat"]), "allow", 100)
    policy += rule.format(json.dumps(["git push", "rm -rf"]), "deny", 200)
    settings = {"policyPaths": ["rules.toml"], "tools": {"exclude": ["run_shell_command(rm -d)"]}}
    files = {".gemini/settings.json": settings, "rules.toml": policy, ".geminiignore": "key.txt\n"}
    found = check_witnesses(gemini, lay_out(files, "."))
    assert [each.rule for each in found] == ["ignored-rule", *["open-door"] * 3, "open-flow"]
