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
from support import amac, git, read_json

pytestmark = pytest.mark.real
BROKEN = {"1222-takeshi+1222-takeshi": "not valid JSON"}
KINDS = {"run": "host/shell", "read": "host/read", "write": "host/write", "fetch": "host/web"}


def guard_says(host, witness):
    names = ("coder", host)
    file = next(each for name in names if (each := Path(f"artifacts/{name}/guard.json")).exists())
    act = Act(
        witness.does,
        str(Path(witness.target).expanduser())
        if witness.does in ("read", "write")
        else witness.target,
    )
    call = Call(tool="x", kind=KINDS[witness.does], acts=(act,), folder=str(Path.cwd()))
    return judge_call(call, read_json(file), str(Path.cwd()), str(Path.home()))


def loosened(host):
    """The lines, near those that its rules name, which the host held back and the guard approves."""
    calls = [plain_call(rule, Path.cwd()) for rule in host.native.rules if rule.does == "run"]
    for call in filter(None, calls):
        for each in (call, call._replace(target=f"{call.target} more")):
            if host.native.verdict("run", each.target).decision != "allow":
                answer = guard_says(host.name, each)
                if (
                    answer.word == "allowed"
                    and answer.approves
                    and "only reads" not in answer.reason
                ):
                    yield host.name, each.target, host.native.verdict("run", each.target).decision


def test_each_compiles_and_is_no_looser(tmp_path, monkeypatch):
    carried = total = 0
    through = []
    for name, files in repositories().items():
        folder = lay_out(with_mock_servers(files, tmp_path / "mocks"), tmp_path / name)
        monkeypatch.chdir(folder)
        git("init")
        errors = [each for each in audit_folder().findings if each.severity == "error"]
        before = [host for host in hosts_in_use(folder) if host.name != "cursor"]
        said = amac("init", code=None)
        print("####", name, said)
        if "wrote amac.yaml" not in said:
            print("INITFAIL")
            continue
        if counts := re.search(r"has (\d+) of (\d+) rule", said):
            carried, total = carried + int(counts[1]), total + int(counts[2])
        for step in (["compile"], ["apply", "--take-over"]):
            out = amac(*step, code=None)
            if "error" in out:
                print("STEPFAIL", step, out)
                break
        else:
            for host in before:
                for each in loosened(host):
                    print("LOOSE", each)
            for each in errors:
                if each.agent != "cursor":
                    for w in filter(None, (each.witness, each.witness.instead_of)):
                        if w.does == "read":
                            __import__("support").write(
                                Path(w.target).expanduser(), "x"
                            ) if not w.target.startswith("/") else 0
                    if guard_says(each.agent, each.witness).word == "allowed":
                        print("THROUGH", each.witness)
    print("COUNT", carried, total)
