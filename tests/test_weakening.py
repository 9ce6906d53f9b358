"""`diff` shows each safeguard that is removed or loosened, whether or not a surface changes."""

from pathlib import Path

import pytest

from support import amac, amac_json, commit, edit, git, policy, write

DIGEST = "sha256:" + "a" * 64
CATALOG = f"""\
version: 1
catalog: t
prefix: t_
server: {{command: t}}
tools:
  list: {{access: agent, effect: read, digest: "{DIGEST}"}}
  close: {{access: agent, effect: write}}
  sweep: {{access: agent, effect: write, reaches: [t_close]}}
  purge: {{access: admin, effect: destructive}}
  fresh: {{effect: read}}
"""
POLICY = """\
catalogs: [t.yaml]
profiles: {small: {cap: 2}}
sets: {risky: [t_close, t_purge]}
roles:
  worker: {profile: small, cap: 1, allow: t_list, deny: [t_sweep, t_purge]}
  boss: {allow: t_list, ask: t_close}
  spare: {deny: t_close}
agents:
  a: {role: worker, runtime: mcp}
  b: {role: worker, runtime: mcp}
  c: {role: boss, runtime: mcp}
rules:
  - {name: risky, reach: policy/risky, only: [boss]}
  - {name: apart, separate: [t_list, t_sweep, t_close]}
  - {name: trio, never_all: [t_list, t_close]}
  - {name: flow, no_flow: {from: t_list, to: [t_sweep, t_purge]}}
tests:
  - {agent: a, can: t_list, cannot: [t_close, t_sweep]}
"""


@pytest.fixture(autouse=True)
def project(scratch):
    write("t.yaml", CATALOG)
    policy(POLICY)
    amac("compile")
    git("init", "-b", "main")
    commit()


def change(old, new):
    edit("t.yaml" if old in CATALOG and old not in POLICY else "amac.yaml", old, new)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (
            "deny: [t_sweep, t_purge]",
            "deny: [t_purge]",
            "no longer denied: `t_sweep`, for `a`, `b`",
        ),
        ("{deny: t_close}", "{}", "no longer denied: `t_close`, for role `spare`"),
        (", ask: t_close", "", "no longer under `ask`"),
        ("cap: 1,", "", "the cap goes up from 1 to 2"),
        ("{cap: 2}", "{cap: 2, privileged: true}", "now permits privileged tools"),
        (
            "  - {name: apart, separate: [t_list, t_sweep, t_close]}\n",
            "",
            "rule `apart` is removed",
        ),
        ("[t_list, t_sweep, t_close]", "[t_list, [t_sweep, t_close]]", "rule `apart` asks less"),
        ("only: [boss]", "only: [boss, a]", "rule `risky` now exempts `a`"),
        ("b: {role: worker", "b: {role: boss", "rule `risky` now exempts `b`"),
        (
            "risky: [t_close, t_purge]",
            "risky: [t_purge]",
            "rule `risky` no longer covers `t_close`",
        ),
        (
            "never_all: [t_list, t_close]",
            "never_all: [t_list, t_close, t_purge]",
            "rule `trio` asks less",
        ),
        ("to: [t_sweep, t_purge]", "to: t_sweep", "rule `flow` no longer covers `t_purge`"),
        (
            "cannot: [t_close, t_sweep]",
            "cannot: t_close",
            "no test expects any more that `a` cannot reach `t_sweep`",
        ),
        (
            "access: admin",
            "access: leader",
            "the class goes from `admin` to `leader`, for `t_purge`",
        ),
        ("fresh: {", "fresh: {access: agent, ", "from unreviewed to `agent`"),
        ("effect: destructive", "effect: write", "the effect goes from `destructive` to `write`"),
        (", reaches: [t_close]", "", "`reaches` loses `t_close`, for `t_sweep`"),
        ("a" * 64, "b" * 64, "the definition is pinned anew, for `t_list`"),
        (f', digest: "{DIGEST}"', "", "no longer pinned"),
        ("ask: t_close", "ask: t_close, trusted: t_sweep", "newly trusted: `t_sweep`, for `c`"),
        ("{command: t}", "{command: t, args: [/]}", "counts as wider than that of `t`"),
        ("prefix: t_", "prefix: t_\nstateless: true", "taken to carry nothing"),
    ],
    ids=lambda value: value[:20],
)
def test_each_weakening_is_shown_and_fails_the_gate(old, new, says):
    change(old, new)
    output = amac("diff")
    assert says in output and "no surface has changed" not in output
    assert "### Weakened safeguards" in amac("diff", "--format", "markdown")
    commit()
    report = amac_json("diff", "HEAD~..HEAD", "--no-weakening", code=1)
    assert any(says in each["message"] for each in report["weakened"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("name: apart", "name: renamed"),
        ("worker", "renamed"),
        ("boss", "renamed"),
        ("deny: [t_sweep, t_purge]", "deny: [t_s*, t/destructive, t_close]"),
        ("only: [boss]", "only: []"),
        ("cap: 1", "cap: 0"),
        ("[t_list, t_sweep, t_close]", "[t_close, t_purge, t_list, t_sweep]"),
        ("can: t_list, cannot", "can: t_list}\n  - {agent: a, cannot"),
        ("close: {access: agent", "close: {access: admin"),
    ],
)
def test_a_rewording_or_a_tightening_is_none(old, new):
    change(old, new)
    assert amac_json("diff", "--no-weakening")["weakened"] == []


def test_an_earlier_policy_that_cannot_be_read_fails_the_gate():
    text = Path("amac.yaml").read_text()
    write("amac.yaml", text + "typo: 1")
    commit()
    write("amac.yaml", text)
    assert "cannot be read" in amac("diff", "--no-weakening", code=1)


def test_two_commits_are_compared_whatever_the_working_tree_holds():
    git("checkout", "-b", "topic")
    change("boss: {allow: t_list", "boss: {allow: [t_list, t_close]")
    commit("not compiled")
    git("checkout", "main")
    change("cap: 1", "cap: 0")
    commit()
    write("amac.yaml", "[")
    report = amac_json("diff", "main...topic", "--no-new-access", code=1)
    assert [(each["name"], each["gained"]) for each in report["agents"]] == [("c", ["t_close"])]
    assert report["weakened"] == []
    assert "the cap goes up" in amac("diff", "main..topic")
    assert "git has no revision `nope`" in amac("diff", "main..nope", code=2)


def test_the_markdown_for_many_agents_fits_a_comment():
    def fleet(grant):
        roles = {f"r{n}": {"allow": grant(n)} for n in range(100)}
        agents = {f"agent-{n}": {"role": f"r{n % 100}", "runtime": "mcp"} for n in range(200)}
        tools = {f"tool_{n}": {"access": "agent"} for n in range(120)}
        write("t.yaml", {"version": 1, "catalog": "t", "server": {"command": "t"}, "tools": tools})
        write("amac.yaml", {"version": 1, "catalogs": ["t.yaml"], "roles": roles, "agents": agents})

    fleet(lambda n: [f"tool_{n}"])
    amac("compile")
    commit()
    fleet(lambda n: [f"tool_{n}", "tool_119"])
    assert amac("diff", "--format", "markdown").count("tool_119") == 1
    fleet(lambda n: [f"tool_{other}" for other in range(n, n + 20)])
    markdown = amac("diff", "--format", "markdown")
    assert len(markdown) < 65_536 and "did not fit here" in markdown
