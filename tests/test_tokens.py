"""What a request costs on Pi: the estimate beside real requests, and `listing_tokens`."""

import json
from pathlib import Path

import pytest

from support import agent, amac, amac_json, commit, edit, git, policy, read_json, rules, tree, write

PROMPT, SETTINGS = "base/scribe/.pi/APPEND_SYSTEM.md", "base/scribe/.pi/settings.json"
# Tokens in real requests: traditional mode, Pi 1.4 with its own budget and with 0, and 1.10.
OBSERVED = {
    ("demo-author", "extends: subagente"): (2333, 2982, 2015, 1825),
    ("demo", "extends: lider"): (3125, 3884, 3444, 3124),
    ("demo-author", "extends: subagente, allow: cerebro/all"): (9347, 5002, 2015, 2057),
}


def tokens(name, role):
    policy(f"roles: {{r: {{{role}}}}}\nagents: {{{name}: r}}")
    return agent(amac_json("compile"), name)["tokens"]


@pytest.mark.parametrize(("name", "role"), OBSERVED)
def test_the_estimate_is_within_5_percent_of_real_requests(team, name, role):
    listed, usual = tokens(name, f"{role}, listing_tokens: 3000"), tokens(name, role)
    our_prompt = len(Path(f"artifacts/{name}/prompt.txt").read_text().strip()) / 4
    estimates = (
        usual["traditional"],
        listed["estimated"] - our_prompt,
        usual["estimated"] - our_prompt,
        usual["by_version"]["Pi 1.9 and later"],
    )
    assert estimates == pytest.approx(OBSERVED[name, role], rel=0.05)
    assert usual["by_version"]["Pi 1.4"] == usual["estimated"]


def test_a_budget_lists_the_cheapest_tools_that_fit(team):
    none, some, usual = (
        tokens("demo-author", f"extends: subagente, listing_tokens: {budget}")["estimated"]
        for budget in (0, 200, 3000)
    )
    assert none < some <= none + 200 < usual


def test_compile_says_in_one_line_who_costs_more_and_why(team):
    [line] = amac_json("compile")["advice"]
    assert "`demo` (on Pi 1.4, too few optional tools" in line
    assert "`mode: lean`" in line and "demo-author" not in line
    assert line in amac("compile")
    tokens("demo-author", "extends: subagente, listing_tokens: 3000")
    assert "`demo-author` (Pi 1.4 lists optional tools in full" in amac("compile")


def test_it_is_inherited_by_minimum(team):
    roles = "a: {extends: subagente, listing_tokens: 200}, b: {listing_tokens: 900}"
    policy(
        f"roles: {{{roles}, c: {{extends: [b, a], listing_tokens: 500}}}}\nagents: {{demo-author: c}}"
    )
    amac("compile")
    assert read_json("artifacts/demo-author/settings.json") == {"codemode": {"inlineBudget": 200}}
    assert "listing_tokens: 200 (amac.yaml:2)" in amac("explain", "demo-author")
    edit("amac.yaml", "200", "-1")
    assert rules(amac_json("compile", code=1)) == {"schema"}


def test_apply_merges_the_budget_and_the_names_and_takes_them_out_again(adopted):
    own_settings = '{\r\n\t"theme": "dark",\r\n\t"codemode": {"mode": "on"}\r\n}\r\n'
    write(SETTINGS, own_settings)
    before = tree("base/scribe/.pi")
    amac("apply", "--base", "base")
    assert read_json(SETTINGS) == {"theme": "dark", "codemode": {"mode": "on", "inlineBudget": 0}}
    prompt = Path(PROMPT).read_bytes()
    assert prompt.startswith(before["APPEND_SYSTEM.md"])
    optional = agent(amac_json("audit", "--base", "base", "--strict"), "scribe")["on_demand"]
    assert len(optional) == 7
    assert ", ".join(optional).encode() in prompt

    write(PROMPT, prompt + b"Written later.\n")
    edit("amac.yaml", "scribe: like_editor", "scribe: {role: like_editor, mode: traditional}")
    amac("compile")
    amac("apply", "--base", "base")
    assert Path(SETTINGS).read_bytes() == own_settings.encode()
    assert Path(PROMPT).read_bytes() == before["APPEND_SYSTEM.md"] + b"Written later.\n"
    assert not Path("base/boss/.pi/APPEND_SYSTEM.md").exists()


def test_audit_reads_the_budget_and_the_names_back(adopted):
    edit("amac.yaml", "  like_editor:\n", "  like_editor:\n    listing_tokens: 0\n")
    amac("compile")
    amac("apply", "--base", "base")

    def scribe():
        report = amac_json("audit", "--base", "base", "--agent", "scribe")
        said = [each["message"] for each in report["findings"] if each["rule"] == "listing"]
        return agent(report, "scribe")["tokens"]["estimated"], said

    lean, said = scribe()
    assert said == []
    edit(PROMPT, "cb_task_block, ", "")
    assert scribe()[1] == ["`scribe` is not told the names of `cb_task_block`"]
    write(SETTINGS, json.dumps({"codemode": {"inlineBudget": 3000}}))
    costly, [said] = scribe()
    assert costly > lean + 900
    assert "`codemode.inlineBudget` of 3,000" in said
    assert "edited by hand" in amac("apply", "--base", "base", code=1)


def test_half_a_block_is_refused(deployed):
    edit(PROMPT, "<!-- /amac -->", "Notes of my own.")
    before = tree()
    assert "two marks" in amac("apply", "--base", "base", "--force", code=1)
    assert tree() == before


def test_diff_and_rollback_know_it(team):
    tokens("demo-author", "extends: subagente, listing_tokens: 900")
    git("init")
    commit()
    tokens("demo-author", "extends: subagente, listing_tokens: 0")
    assert "`listing_tokens` goes from 900 to 0" in amac("diff", "--no-new-access")
    git("checkout", "HEAD", "--", "artifacts/demo-author")
    assert "rolled back: its `listing_tokens` goes from 0" in amac("check")
