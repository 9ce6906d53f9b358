"""Files as people type and save them: the same result, or a message that names the cause."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from amac.cli.main import main
from support import (
    agent,
    allowlist,
    amac,
    amac_json,
    edit,
    errors,
    policy,
    tree,
    use_example,
    write,
)

BOMB = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 9)}]\n" for n in range(10))
DEEP_ALIASES = "".join(f"a{n}: &a{n} [{f'*a{n - 1}' if n else 'x'}]\n" for n in range(100))


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("roles:\n  r:\n    deny: [bash]\n    deny: [edit]\n", 5, "given twice"),
        ("roles:\n  a: &base {deny: [bash]}\n  r:\n    <<: *base\n", 5, "extends"),
        ("roles: &a [*a]\n", 2, "contains itself"),
        (BOMB, 7, "aliases expand"),
        (DEEP_ALIASES, 65, "deeper"),
        ("roles: " + "[" * 50_000, 2, "deeper than 64"),
        ("roles:\n  r:\n    deny: [*_revoke]\n", 4, "in quotes"),
        ("roles:\n  r:\n    deny: [*]\n", 4, "in quotes"),
        ("roles:\n  r:\n    allow:\n      - edit\n        write\n", 5, "no such tool `edit write`"),
        ("roles:\n  r:\n    allow: edit, write\n", 4, "brackets"),
        ("roles:\n  r:\n    alow: [edit]\n", 4, "did you mean `allow`"),
        ("roles:\n  r:\n    deny: [cb_agent_revok]\n", 4, "did you mean `cb_agent_revoke`"),
        ("roles:\n  r:\n    deny: [pi/shel]\n", 4, "did you mean `pi/shell`"),
        ("roles:\n  r:\n    deny: [cb_tsak_*]\n", 4, "no tool matches"),
        ("roles:\n  r:\n    allow: [!bash x]\n", 4, "under `deny`"),
        ('roles:\n  "r\\n": {}\n', 3, "not a valid name"),
        ('agents:\n  "x\\n": {runtime: pi}\n', 3, "not a valid name"),
        ('agents:\n  "../x": {runtime: pi}\n', 3, "not a valid name"),
        ("agents:\n  demo-author:\n", 3, "not nothing"),
        ("roles:\n\tr: {}\n", 3, "spaces, not tabs"),
        ("roles:\n  r:\n    cap: many\n", 4, "whole number"),
        ("roles:\n  r:\n    cap: -1\n", 4, "at least 0"),
        ("roles: {}\n---\nroles: {}\n", 3, "second YAML document"),
        ("roles: {}\n\x07\n", 3, "control character"),
        ("<<<<<<< HEAD\nroles: {}\n=======\n>>>>>>> other\n", 2, "merge conflict"),
        ("catalogs: [gone.yaml]\n", 2, "cannot read catalog"),
        ("rules:\n  - {name: r, reach: [bash]}\n", 3, "either `reach` with `only`"),
        ("rules:\n  - {name: r, reach: [], only: []}\n", 3, "at least one tool"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_policy(team, text, line, says):
    policy(text)
    before = tree()
    first = errors(amac_json("compile", code=1))[0]
    assert (first["file"], first["line"]) == ("amac.yaml", line)
    assert says in f"{first['message']} {first['help']}"
    assert tree() == before


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (b"", "empty"),
        (b"# only a comment\n", "empty"),
        (b"- a\n", "must be a mapping"),
        (b"roles: {}\n", "add `version: 1`"),
        (b'version: "1"\n', "not the text `1`"),
        ("version:\xa01\nroles:\n".encode(), "no-break space"),
        (b"```yaml\nversion: 1\n```\n", "Markdown fence"),
        (b"version: 2\n", "reads only `1`"),
        (b"version: 1\n# caf\xe9\n", "save it as UTF-8"),
        ("version: 1\n".encode("utf-16"), "save it as UTF-8"),
        (b"version: 1\n" + b"#" * (8 << 20), "limit of 8 MiB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_file(team, data, says):
    write("amac.yaml", data)
    assert says in amac("compile", code=1)


@pytest.mark.parametrize("name", ["no", "on", "null", "2024", "1.5", "true"])
def test_words_that_yaml_would_convert_are_names(name):
    who = name.replace(".", "-")
    roles = f"roles:\n  {name}: {{extends: amm}}\n  child: {{extends: {name}}}\n"
    policy(
        f"{roles}agents:\n  {who}: {{role: {name}, runtime: mcp}}\n  b: {{role: child, runtime: mcp}}\n"
    )
    report = amac_json("compile")
    assert agent(report, who)["role"] == name
    assert agent(report, "b")["on_demand"] == ["memory_recall", "memory_save"]


@pytest.mark.parametrize("allow", ["allow: []", "allow:\n    # - bash", "allow: null", "allow: ~"])
def test_an_empty_list_grants_nothing(team, allow):
    amac("compile")
    plain = allowlist("demo-author")
    policy(f"roles:\n  r:\n    extends: subagente\n    {allow}\nagents: {{demo-author: r}}\n")
    amac("compile")
    assert allowlist("demo-author") == plain


def test_one_name_is_a_list_and_plain_aliases_work(team):
    roles = "  a: {extends: subagente, allow: &files [edit, bash], deny: bash}\n"
    roles += "  b: {extends: subagente, allow: *files}\n"
    policy(f"roles:\n{roles}agents: {{demo-author: a, demo-reviewer: b}}\n")
    assert [each["rule"] for each in amac_json("compile")["findings"]] == ["cancelled-grant"]
    assert allowlist("demo-author") & {"edit", "bash"} == {"edit"}
    assert allowlist("demo-reviewer") >= {"edit", "bash"}


SAVED_AS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no final newline": str.rstrip,
    "blank lines": lambda text: text.replace("\n", "\n\n"),
}
SAVED_AS_YAML = {
    "leading dashes": lambda text: "---\n" + text,
    "closing dashes": lambda text: text + "---\n",
}


@pytest.mark.parametrize("way", [*SAVED_AS, *SAVED_AS_YAML])
def test_other_editors_give_the_same_bytes(way):
    use_example("large-team")
    amac("compile")
    before = tree("artifacts")
    for path in [
        *Path().glob("*.yaml"),
        *Path().glob("catalogs/*"),
        *(Path().glob("*.json") if way in SAVED_AS else ()),
    ]:
        write(path, (SAVED_AS | SAVED_AS_YAML)[way](path.read_text()))
    amac("check")
    amac("compile", "--fail-on-change")
    assert tree("artifacts") == before


def test_order_and_comments_change_nothing(compiled):
    edit(
        "amac.yaml",
        "[edit, write, cb_vault_write, cb_checkpoint_*]",
        "[cb_checkpoint_*, write, edit, cb_vault_write] # x",
    )
    assert {each["state"] for each in amac_json("compile")["agents"]} == {"unchanged"}


def test_a_team_key_twice_shows_both(team):
    edit("equipo.json", '"lider": "demo",', '"lider": "demo",\n  "lid\\u0065r": "other",')
    output = amac("compile", code=1)
    assert "equipo.json:3:3" in output
    assert "equipo.json:4:3" in output


def test_a_team_file_with_a_bom_is_read_with_a_warning(team):
    write("equipo.json", b"\xef\xbb\xbf" + Path("equipo.json").read_bytes())
    assert "adapter refuses" in amac("compile")
    amac("check", "--strict", code=1)


@pytest.mark.parametrize("depth", [100, 900, 100_000])
def test_deep_json(team, depth):
    edit("equipo.json", '"demo-author"', "[" * depth + "]" * depth)
    assert "deeper than 64" in amac("compile", code=1)


def test_shell_completion(monkeypatch):
    monkeypatch.setenv("_AMAC_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", "amac wh")
    monkeypatch.setenv("COMP_CWORD", "1")
    assert amac() == "plain,who-can\n"


def test_team_and_policy_faults_come_together(team):
    edit("equipo.json", '"version": 2', '"version": 1')
    policy("roles: {r: {allow: [bahs]}}")
    assert {each["file"] for each in amac_json("compile", code=1)["findings"]} == {
        "equipo.json",
        "amac.yaml",
    }


def test_a_bad_name_among_many_agents_is_found():
    agents = "".join(f"  a{n}: {{role: amm, runtime: mcp}}\n" for n in range(100))
    policy(
        f"agents:\n  Bad: {{role: amm, runtime: mcp}}\n{agents}  z: {{role: amm, runtime: mpc}}\n"
    )
    assert [each["line"] for each in errors(amac_json("compile", code=1))][:2] == [3, 104]


def test_nothing_to_prove_is_never_proved():
    assert "no `amac.yaml`" in amac("check", code=2)
    assert amac_json("check", code=2)["ok"] is False
    policy("roles: {r: {}}")
    assert "no agents" in amac("compile", code=1)
    assert "no such file" in amac("compile", "--team", "absent.json", code=2)


def test_both_policy_spellings(compiled):
    Path("amac.yaml").rename("amac.yml")
    amac("check")
    policy("")
    assert "keep one" in amac("check", code=1)


def test_colour_only_on_a_terminal_and_users_text_stays_text(team):
    policy('roles: {r: {allow: ["\\e[31mx"]}}\n')
    assert "\x1b" not in amac("compile", code=1)
    coloured = CliRunner().invoke(main, ["compile"], color=True).output
    assert "\x1b[31m\x1b[1merror" in coloured
    assert "`\\x1b[31mx`" in coloured


def test_validate_says_what_the_adapter_would_do():
    write("cerebro-surface.json", json.dumps({"$schema": "x", "mode": "ama"}))
    assert "falls back to traditional mode: unknown key `$schema`" in amac(
        "validate", "cerebro-surface.json", code=1
    )
    use_example("large-team")
    assert (
        amac("validate", "amac.yaml", "equipo.json", *Path("catalogs").iterdir()).count(
            "is a valid"
        )
        == 5
    )
    assert "cannot tell" in amac("validate", write("notes.txt", "hello"), code=1)


@pytest.mark.parametrize(
    "roles", ["roles:\n  catalog: {allow: read}", "roles: {catalog: {}, kind: {}}"]
)
def test_a_role_may_have_the_name_of_a_catalogs_key(roles):
    assert "is a valid policy file" in amac("validate", write("other.yaml", f"version: 1\n{roles}"))
