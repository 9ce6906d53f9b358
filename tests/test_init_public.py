"""`amac init` on 55 public repositories: it compiles, and loosens none of their rules."""

import re
from pathlib import Path

import pytest

from amac.enforce.call import Act, Call
from amac.enforce.guard import judge_call
from amac.hosts.natives import hosts_in_use
from amac.operations.auditing.folder import audit_folder
from amac.operations.auditing.witnesses import plain_call
from public_repositories import lay_out, repositories, with_mock_servers
from support import amac, git, read_json, write

pytestmark = pytest.mark.real
BROKEN = {"1222-takeshi+1222-takeshi": "not valid JSON"}
KINDS = {"run": "host/shell", "read": "host/read", "write": "host/write", "fetch": "host/web"}
# Codex takes no approval from a hook, and Cursor has no guard: their own rules go on deciding.
TAKE_APPROVALS = ("claude-code", "copilot", "gemini")


def guard_says(host, witness):
    files = (Path(f"artifacts/{name}/guard.json") for name in ("coder", host))
    guard = read_json(next(file for file in files if file.exists()))
    target = witness.target
    if witness.does in ("read", "write"):
        target = str(Path(target).expanduser())
    call = Call("tool", KINDS[witness.does], (Act(witness.does, target),), str(Path.cwd()))
    return judge_call(call, guard, str(Path.cwd()), str(Path.home()))


def loosened(host):
    """The lines, near those that its rules name, which the host held back and the guard approves."""
    calls = [plain_call(rule, Path.cwd()) for rule in host.native.rules if rule.does == "run"]
    # Whether a host asks about a `cd` depends on where that leads.
    calls = [call for call in calls if call and not call.target.startswith("cd ")]
    for call in [*calls, *(call._replace(target=f"{call.target} more") for call in calls)]:
        if host.native.verdict("run", call.target).decision != "allow":
            answer = guard_says(host.name, call)
            if answer.approves and "only reads" not in answer.reason:
                yield call.target


def still_through(finding):
    for call in filter(None, (finding.witness, finding.witness.instead_of)):
        if call.does == "read" and not call.target.startswith("/"):
            write(Path(call.target).expanduser(), "x")
    return guard_says(finding.agent, finding.witness).word == "allowed"


def test_each_compiles_and_is_no_looser(tmp_path, monkeypatch):
    carried = total = witnesses = 0
    for name, files in repositories().items():
        folder = lay_out(with_mock_servers(files, tmp_path / "mocks"), tmp_path / name)
        monkeypatch.chdir(folder)
        git("init")
        if name in BROKEN:
            assert BROKEN[name] in amac("init", code=1)
            continue
        found = [each for each in audit_folder().findings if each.severity == "error"]
        found = [each for each in found if each.agent != "cursor"]
        hosts = [host for host in hosts_in_use(folder) if host.name in TAKE_APPROVALS]
        if counts := re.search(r"has (\d+) of (\d+) working rule", amac("init")):
            carried, total = carried + int(counts[1]), total + int(counts[2])
        amac("compile")
        amac("apply", "--take-over")
        amac("audit")
        assert [line for host in hosts for line in loosened(host)] == [], name
        assert [each.witness for each in found if still_through(each)] == [], name
        witnesses += len(found)
    print(f"{carried} of {total} rules carried over, and {witnesses} witnesses stopped")
    assert witnesses and carried >= 0.9 * total
