"""A whole runtime in one class. This toy one goes through compile, check, apply and audit."""

from dataclasses import replace
from pathlib import Path

import pytest

from amac.deploy.targets import WholeFile
from amac.formats.schema import schema
from amac.formats.text import read_if_present, shown
from amac.hosts.base import Installation, Live
from amac.hosts.registry import RUNTIMES
from amac.hosts.restrict import refuse
from amac.hosts.tokens import declared_tokens
from amac.model.findings import Location
from amac.model.limits import Terms
from amac.model.runtime import RuntimeFacts
from amac.model.surface import Access, Surface
from support import agent, amac, amac_json, commit, edit, errors, git, policy, rules, write

FILE = "tools.txt"


class Toy:
    """It reads one tool a line from `tools.txt`, and asks a person about those that say so."""

    facts = RuntimeFacts(name="toy", tokens=declared_tokens, main_file=FILE, required_files=[FILE])

    def restrict(self, agent, toolbox):
        role = agent.role
        on_servers = [name for name in role.grants if toolbox.tools[name].on_server]
        if not on_servers:
            return agent, []
        findings = refuse(on_servers, role.grants, "has no servers, so not {}", "remove it")
        kept = {name: grant for name, grant in role.grants.items() if name not in on_servers}
        return replace(agent, role=replace(role, grants=kept)), findings

    def write(self, agent, toolbox):
        lines = []
        for name in sorted(agent.role.grants):
            is_risky = toolbox.tools[name].effect == "destructive"
            lines.append(f"{name} if a person agrees\n" if is_risky else f"{name}\n")
        return {FILE: "".join(lines).encode()}

    def read(self, files, agent, toolbox):
        accesses = set()
        for line in files.get(FILE, b"").decode().splitlines():
            name, _, condition = line.partition(" if ")
            accesses.add(Access(name, name, "direct", terms=Terms(asks=bool(condition))))
        return Surface(accesses=frozenset(accesses))

    def assumptions(self, graph, live):
        return ["the toy obeys `tools.txt`"]

    def config_files(self, body):
        return [body.folder / FILE]

    def install(self, body, files, take_over):
        return Installation(targets=[WholeFile(path=body.folder / FILE, content=files[FILE])])

    def read_body(self, body, artifact):
        files = {FILE: read_if_present(body.folder / FILE) or b""}
        surface = self.read(files, body.agent, body.toolbox)
        return Live(surface, files, body.folder, {FILE: Location(shown(body.folder / FILE))})

    def restart_hint(self, body, deployed):
        return "restart it"


ROLE = "roles: {r: {allow: [read, bash], deny: write}}\n"


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setitem(RUNTIMES, "toy", Toy())
    Path("desk").mkdir()
    policy(ROLE + "agents: {a: {role: r, runtime: toy, body: desk}}")


def test_compile_and_check(toy):
    assert "the toy obeys `tools.txt`" in amac("compile")
    assert Path("artifacts/a/tools.txt").read_text() == "bash if a person agrees\nread\n"
    assert agent(amac_json("check", "--strict"), "a")["direct"] == ["bash", "read"]
    edit("artifacts/a/tools.txt", "read", "write")
    assert rules(amac_json("check", code=1)) == {
        "edited",
        "denied-tool",
        "ungranted-tool",
        "unreachable",
    }


def test_apply_audit_and_undo(toy):
    amac("compile")
    assert "a: restart it" in amac("apply")
    assert agent(amac_json("audit", "--strict"), "a")["state"] == "in sync"
    write("desk/tools.txt", "bash\nread\ncb_agent_revoke\n")
    found = errors(amac_json("audit", code=1))
    assert ("privileged-route", "desk/tools.txt") in {
        (each["rule"], each["file"]) for each in found
    }
    amac("apply", "--undo", "--force")
    assert not Path("desk/tools.txt").exists()


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("roles: {r: {allow: cb_task_get}}\nagents: {a: {role: r, runtime: toy}}", "unenforceable"),
        (ROLE + "agents: {a: {role: r, runtime: toy, helper: r}}", "policy"),
    ],
)
def test_what_it_cannot_do_is_refused(toy, text, rule):
    policy(text)
    assert rules(amac_json("compile", code=1)) == {rule}


def test_a_condition_shows_in_explain_and_losing_it_is_new_access(toy):
    amac("compile")
    assert "; only if a person agrees" in amac("explain", "a", "bash")
    git("init")
    commit()
    edit("artifacts/a/tools.txt", " if a person agrees", "")
    assert "`bash` no longer needs that a person agrees" in amac("diff", "--no-new-access", code=1)
    commit()
    amac("compile", "--force")
    assert "`bash` now needs that a person agrees" in amac("diff", "--no-new-access")


def test_the_published_schemas_name_every_runtime():
    agents = schema("policy")["properties"]["agents"]["additionalProperties"]
    for published in (agents, schema("manifest")):
        assert set(published["properties"]["runtime"]["enum"]) == set(RUNTIMES)
