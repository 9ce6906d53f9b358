"""`compile` and `apply`, killed at each write, and with a disk that is full from each write on."""

import errno
import itertools
import os
import shutil
import sys
from pathlib import Path

import pytest

from amac.cli.main import main
from amac.deploy.changes import FileChange
from amac.deploy.ledger import Ledger
from amac.deploy.records import Share
from amac.deploy.restore import Undo, newest
from amac.formats.text import read_if_present
from amac.operations.deploying.write import undo_interrupted, write_plans
from support import amac, policy, tree, write

KILLED, FINISHED = 9, 77
CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod"}
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def interrupted(step, how, run):
    """Calls `run` in a child that fails at its step-th change to the disk. False if it made fewer."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (KILLED, FINISHED, 0, 2)
        return status != FINISHED
    seen, status = 0, 1

    def hook(event, details):
        nonlocal seen
        creates = event == "open" and not isinstance(details[0], int) and details[2] & os.O_CREAT
        if (
            not (creates or event in CHANGES)
            or "__pycache__" in str(details[0])
            or (str(details[0]).endswith(".lock") and creates)
        ):
            return
        seen += 1
        if seen > step and how == "kill":
            if creates:
                # As if it died between opening the file and writing to it.
                seen = -1000
                os.close(os.open(details[0], details[2]))
            os._exit(KILLED)
        needs_room = creates or (event == "os.mkdir" and not os.path.exists(details[0]))
        if seen > step and (needs_room or (seen == step + 1 and event == "os.rename")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(details[0]))

    try:
        sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115
        sys.addaudithook(hook)
        run()
        status = 0 if seen > step else FINISHED
    except OSError:
        status = 2
    except SystemExit as stop:
        status = stop.code if seen > step else FINISHED
    finally:
        os._exit(status)


def each_interruption(how, run):
    """Yields after each, in a fresh copy of the working folder."""
    start = Path.cwd()
    for step in itertools.count():
        os.chdir(shutil.copytree(start, start.with_name(f"step-{step}"), symlinks=True))
        if not interrupted(step, how, run):
            assert step > 5
            return
        yield step


def assert_whole(now, old, new):
    """Each file is the old one or the new one. What is half written has a hidden name."""
    for name, data in now.items():
        assert data in (old.get(name), new.get(name)) or "/." in f"/{name}", name
    assert old.keys() & new.keys() <= now.keys()


def outcome(run):
    start = Path.cwd()
    os.chdir(shutil.copytree(start, start.with_name("outcome")))
    run()
    result = files()
    os.chdir(start)
    return result


def files():
    return tree(without=[".amac"])


def agents(**roles):
    listed = ", ".join(f"{name}: {{role: {role}, runtime: mcp}}" for name, role in roles.items())
    policy(f"roles: {{none: {{}}}}\nagents: {{{listed}}}")


@pytest.mark.parametrize("how", ["kill", "full"])
@pytest.mark.parametrize("then", ["again", "after reverting the policy"])
def test_compile(how, then):
    agents(changed="amm", removed="amm")
    amac("compile")
    first = tree()
    agents(changed="none", added="amm")
    old, new = tree(), outcome(lambda: amac("compile"))
    for _ in each_interruption(how, lambda: main(["compile"])):
        assert_whole(tree(), old, new)
        if then != "again":
            write("amac.yaml", first["amac.yaml"])
        amac("compile")
        assert tree() == (new if then == "again" else first)


WANTED = {"a": {"a/changed": b"new", "a/removed": None}, "b": {"b/folder/added": b"new"}}


@pytest.fixture
def bodies():
    write("a/changed", "old")
    write("a/removed", "old")


def recovered_ledger():
    ledger = Ledger(Path.cwd(), Path("artifacts"))
    undo_interrupted(ledger, dry_run=False)
    return ledger


def apply():
    """The part of `amac apply` that writes. `test_users_files.py` kills the whole command."""
    ledger, plans = recovered_ledger(), {}
    for agent, wanted in WANTED.items():
        plans[agent] = [
            FileChange(Path.cwd() / name, read_if_present(Path(name)), new, Share(agents=(agent,)))
            for name, new in wanted.items()
        ]
    write_plans(ledger, plans, dict.fromkeys(WANTED, "digest"), {})


def undo(*only):
    ledger = recovered_ledger()
    if restoration := newest(ledger, only):
        Undo(ledger, restoration).run(keep_edits=False)


def applied_to():
    return {share.agents[0] for share in recovered_ledger().shares().values()}


@pytest.mark.parametrize("how", ["kill", "full"])
@pytest.mark.parametrize("then", ["again", "undo"])
def test_apply(bodies, how, then):
    old, new = files(), outcome(apply)
    for _ in each_interruption(how, apply):
        assert_whole(files(), old, new)
        if then == "again":
            apply()
            assert (files(), applied_to()) == (new, {"a", "b"})
        undo()
        assert (files(), applied_to()) == (old, set())


@pytest.mark.parametrize("how", ["kill", "full"])
@pytest.mark.parametrize("only", [(), ("a",)])
def test_undo(bodies, how, only):
    apply()
    old, new = outcome(lambda: undo(*only)), files()
    for _ in each_interruption(how, lambda: undo(*only)):
        assert_whole(files(), old, new)
        undo(*only)
        assert (files(), applied_to()) == (old, {"b"} if only else set())
